"""A table of trials, checked and numbered."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.scaling.labels import numbered_labels, refuse_misnamed_raters
from analysis.scaling.validation import why_disconnected

MOST_ALIKE, ODD_ONE_OUT = "most alike", "odd one out"
ROLES = {MOST_ALIKE: ("anchor", "chosen", "other"), ODD_ONE_OUT: ("item_a", "item_b", "odd")}
_SIDES = ("left", "right", "top", "bottom", "middle")
_TRIALS_TO_TELL = 30
_LEAST_SHARED = 0.25


class Trials(NamedTuple):
    """In the order in which they were given."""

    shown: list[pd.Series]  # the anchor and then the options from the first chosen on; or a, b and the odd one
    rater: pd.Series | None
    are: str
    ranked: int  # of the options, short of the last, which is no choice


class NumberedChoices(NamedTuple):
    """Each distinct trial once, in an order that neither the rows' nor the unchosen options' order can change."""

    items: pd.Index
    raters: pd.Index  # empty where none are named; all trials then have the rater 0
    first: np.ndarray  # by pair, uint32
    second: np.ndarray
    offered: np.ndarray  # trials × options: the numbers of pairs, with the chosen first
    rater: np.ndarray
    counts: np.ndarray
    ranked: int
    catch_rater: np.ndarray  # by trial that offers the anchor itself
    catch_passed: np.ndarray


def trials_of(table: Any, choices_are: str, ranked: int) -> Trials:
    """Columns count by position, unless they all have their roles' names."""
    if not isinstance(table, pd.DataFrame):
        if np.ndim(table) != 2:
            raise ValueError("Give the trials as a table or an array, with a row for each trial.")
        table = pd.DataFrame(table)
    if table.columns.has_duplicates:
        raise ValueError(f"The column {table.columns[table.columns.duplicated()][0]} occurs twice.")
    names = [name for name in table.columns if name != "rater"]
    refuse_misnamed_raters(table)
    for kind, roles in ROLES.items():
        if set(roles) <= set(names):
            if kind != choices_are:
                raise ValueError(f"The columns {', '.join(roles)} are those of choices_are={kind!r}.")
            names = list(roles)
    if sides := [name for name in names if str(name).strip().lower() in _SIDES]:
        raise ValueError(
            f"The column {sides[0]} says where an option was shown, and not which was chosen. Put the items in the"
            f" columns {', '.join(ROLES[choices_are])}."
        )
    if len(names) < 3 or (choices_are == ODD_ONE_OUT and len(names) > 3):
        raise ValueError(f"The trials need the columns {', '.join(ROLES[choices_are])}; got {len(names)} columns.")
    most = 1 if choices_are == ODD_ONE_OUT else len(names) - 1
    if not isinstance(ranked, int | np.integer) or not 1 <= ranked <= most:
        raise ValueError(f"n_ranked must be a whole number from 1 to {most} for these trials; got {ranked!r}.")
    return Trials([table[name] for name in names], table.get("rater"), choices_are, min(ranked, len(names) - 2))


def is_catch(shown: np.ndarray, rows: pd.Index, choices_are: str) -> np.ndarray:
    """Which trials offer the anchor itself. Any other repeated item is refused."""
    start = 1 if choices_are == MOST_ALIKE else 0
    for one in range(start, shown.shape[1]):
        for other in range(start, one):
            if (repeats := shown[:, one] == shown[:, other]).any():
                raise ValueError(f"The row {rows[repeats.argmax()]} shows one item twice.")
    return (shown[:, 1:] == shown[:, :1]).any(axis=1)


def pair_ends(shown: np.ndarray, choices_are: str) -> tuple[np.ndarray, np.ndarray]:
    """Trials × options, for each end of the pairs on offer. The chosen pair comes first."""
    if choices_are == ODD_ONE_OUT:
        return shown[:, [0, 0, 1]], shown[:, [1, 2, 2]]
    return shown[:, :1], shown[:, 1:]


def numbered_choices(trials: Trials) -> NumberedChoices:
    columns, items = numbered_labels(*trials.shown)
    _refuse_other_columns(trials, columns, len(items))
    shown = np.column_stack([column.astype(np.int32) for column in columns])
    if trials.rater is None:
        rater, raters = np.zeros(len(shown), np.intp), pd.Index([])
    else:
        (rater,), raters = numbered_labels(trials.rater)
    catch = is_catch(shown, trials.shown[0].index, trials.are)
    if catch.all():
        raise ValueError("There is no trial, apart from any that offer the anchor itself.")
    choices = counted_choices(items, raters, shown[~catch], rater[~catch], trials.are, trials.ranked)
    if problem := why_disconnected(items, choices.first, choices.second, "trial"):
        raise ValueError(problem)
    return choices._replace(catch_rater=rater[catch], catch_passed=shown[catch, 1] == shown[catch, 0])


def counted_choices(
    items: pd.Index, raters: pd.Index, shown: np.ndarray, rater: np.ndarray, choices_are: str, ranked: int
) -> NumberedChoices:
    """From numbered trials, of which none is a catch trial."""
    shown = in_one_order(shown, choices_are, ranked)
    kept, counts = _distinct_rows([*shown.T, rater])
    one, other = pair_ends(shown[kept], choices_are)
    keys, offered = _numbered_keys(np.minimum(one, other) * np.int64(len(items)) + np.maximum(one, other), len(items))
    first, second = (ends.astype(np.uint32) for ends in np.divmod(keys, len(items)))
    by_trial = offered, rater[kept].astype(np.uint32), counts.astype(float)
    return NumberedChoices(items, raters, first, second, *by_trial, ranked, np.empty(0, np.intp), np.empty(0, bool))


def in_one_order(shown: np.ndarray, choices_are: str, ranked: int) -> np.ndarray:
    """A copy, in which the items that a trial leaves in no order are sorted."""
    unordered = slice(0, 2) if choices_are == ODD_ONE_OUT else slice(1 + ranked, None)
    shown = shown.copy()
    shown[:, unordered] = np.sort(shown[:, unordered], axis=1)
    return shown


def row_keys(columns: Sequence[np.ndarray]) -> np.ndarray:
    """One number for each row of whole numbers, which sorts as the rows do."""
    keys = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        size = int(column.max()) + 1
        if int(keys.max()) >= 2**62 // size:
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * size + column
    return keys


def _refuse_other_columns(trials: Trials, columns: list[np.ndarray], items: int) -> None:
    """A column of key presses, times or raters would otherwise pass for items. Anchors may be a set of their own."""
    start = 1 if trials.are == MOST_ALIKE else 0
    seen = np.array([np.bincount(column, minlength=items) > 0 for column in columns[start:]])
    for at, column in enumerate(trials.shown[start:] if len(columns[0]) >= _TRIALS_TO_TELL else ()):
        elsewhere = np.delete(seen, at, axis=0).any(axis=0)
        shared = (seen[at] & elsewhere).sum()
        if shared < _LEAST_SHARED * elsewhere.sum() and shared < _LEAST_SHARED * len(column):
            raise ValueError(
                f"The column {column.name} has few items in common with the others. Give each trial's items alone, in"
                " the order that says which was chosen."
            )


def _distinct_rows(columns: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct row stands, in sorted order, and how often it occurs."""
    keys = row_keys(columns)
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return order[starts], np.diff(starts, append=len(keys))


def _numbered_keys(keys: np.ndarray, items: int) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique` with the inverse, but without sorting while a table of every pair is small enough."""
    if items**2 > 20 * keys.size:
        distinct, numbers = np.unique(keys, return_inverse=True)
        return distinct, np.ascontiguousarray(numbers, np.uint32)
    is_offered = np.zeros(items**2, bool)
    is_offered[keys] = True
    distinct = np.flatnonzero(is_offered)
    number = np.empty(items**2, np.uint32)
    number[distinct] = np.arange(len(distinct))
    return distinct, np.ascontiguousarray(number[keys])
