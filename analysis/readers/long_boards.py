"""Sorts and arrangements with a row for each item of each person."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.readers.errors import Undecided
from analysis.readers.grid import HEADER_SEARCH_ROWS, Grid, Table
from analysis.readers.groups import group_column
from analysis.readers.headings import ONE_ITEM, PILE, is_bookkeeping, names_an_answer, words_of
from analysis.readers.names import heading_key
from analysis.readers.pair_lists import note_unused, rater_column
from analysis.readers.reading import LONG, Account, Reading
from analysis.readers.rows import is_not_for_real, kept_rows, only_trials, refuse_mixed_trials
from analysis.wording import listing

_TRIAL = re.compile(r"(trial|round|sort|board|session)(id|n|no|nr|number)?")
_OF_A_PLACE = r"(pos|position|coord|final|end|drop|mouse)?"
_MOST_NUMBERED = 0.7  # a share of the headings


class Cells(NamedTuple):
    """One entry for each item of each person."""

    body: Grid
    row: np.ndarray
    columns: np.ndarray  # one row for the pile's column, or one for each coordinate's
    item: np.ndarray
    rater: np.ndarray | str
    trial: np.ndarray | str = ""
    group: np.ndarray | str = ""


def long_header(grid: Grid, place: list[str], reading: Reading) -> int | None:
    """The first row with one heading for each part of the place."""
    for row, cells in enumerate(grid.cells[:HEADER_SEARCH_ROWS]):
        found = [_headed_as(role, list(cells), reading.columns.get(role)) for role in place]
        is_wide = sum(bool(re.search(r"\d", cell)) for cell in cells) > _MOST_NUMBERED * len(cells)
        if all(len(set(own)) == len(own) > 0 for own in found) and not is_wide and np.count_nonzero(cells) > len(place):
            return row
    return None


def long_cells(table: Table, place: list[str], reading: Reading, account: Account) -> Cells:
    table = kept_rows(table, reading, account)
    card = table.require("card", reading.columns.get("card"), _best(table, "card"))
    rater = rater_column(table, reading, 1 + len(place))
    trial = table.find("trial", reading.columns.get("trial"), _best(table, "trial")[:1])
    places = _pile_column(table, card, rater, reading) if place == ["pile"] else _axis_columns(table, reading)
    table = only_trials(table, [card, *places.values()], account)
    design = [at for at in (card, rater, trial) if at is not None]
    spare = [at for at in range(len(table.headings)) if at not in (*design, *places.values())]
    group = group_column(table, rater, spare, reading)
    spare = [at for at in spare if at != group]
    kinds = [at for at in [*spare, trial] if at is not None and _may_mark_practice(table, at)]
    refuse_mixed_trials(table, np.ones(len(table.body.cells), bool), design, kinds, reading)
    note_unused(table, spare, reading, account)
    _record(table, {"card": card, **places, "rater": rater}, account)
    body, rows = table.body, np.arange(len(table.body.cells))
    return Cells(
        body,
        rows,
        np.array([np.full(len(rows), column) for column in places.values()]),
        body.names(card, "item"),
        "" if rater is None else body.names(rater, "rater"),
        "" if trial is None else body.cells[:, trial],
        "" if group is None else body.cells[:, group],
    )


def _headed_as(role: str, headings: list[str], named: str | None = None) -> list[str]:
    usual = {"card": ONE_ITEM, "pile": PILE, "trial": _TRIAL}.get(role) or re.compile(_OF_A_PLACE + role + _OF_A_PLACE)
    return [
        heading
        for heading in headings
        if (heading_key(heading) == heading_key(named) if named else usual.fullmatch(heading_key(heading)))
    ]


def _best(table: Table, role: str) -> list[str]:
    """An item goes by its name, and a pile by its number, as piles may share a name. A `group` may be of people."""
    keys = list(map(heading_key, _headed_as(role, table.headings)))
    keys = [key for key in keys if not key.startswith("group")] or keys
    endings = ("label", "name") if role == "card" else ("id", "number", "no", "nr")
    return [key for key in keys if key.endswith(endings)] or keys


def _pile_column(table: Table, card: int, rater: int | None, reading: Reading) -> dict[str, int]:
    """A `category` may be the item's own and a `group` the person's, so beside a likelier column you are asked."""
    pile = table.require("pile", reading.columns.get("pile"), _best(table, "pile"))
    if "pile" in reading.columns or heading_key(table.headings[pile]).startswith("pile"):
        return {"pile": pile}
    cells = pd.DataFrame(table.body.cells, dtype=object)

    def follows_a_name(column: int) -> bool:
        has_repeats = [at for at in (card, rater) if at is not None and cells[at].duplicated().any()]
        return any(cells.groupby(at)[column].nunique().max() == 1 for at in has_repeats)

    spare = [at for at, own in enumerate(table.headings) if at not in (card, rater, pile) and not is_bookkeeping(own)]
    others = [at for at in spare if names_an_answer(table.headings[at])]
    if not others and follows_a_name(pile):
        others = [at for at in spare if not follows_a_name(at)]
    if others:
        headings = [table.headings[at] for at in [*others, pile]]
        problem = f"{table.body.source}: {listing(map(repr, headings))} could each hold the piles that people made."
        raise Undecided(problem, [{"columns.pile": heading} for heading in headings])
    return {"pile": pile}


def _axis_columns(table: Table, reading: Reading) -> dict[str, int]:
    """`x` may be where an item started, and `z` the order in which items are drawn."""
    named, source = reading.columns, table.body.source
    xs, ys = ([own for own in table.headings if axis in words_of(own) and "start" not in own.lower()] for axis in "xy")
    if "x" not in named and len(xs) == len(ys) > 1:
        problem = f"{source}: {listing(map(repr, xs))} could each be where people left an item."
        raise Undecided(
            problem, [{"columns.x": x, "columns.y": y} for x, y in zip(sorted(xs), sorted(ys), strict=True)]
        )
    if "z" not in named and (depths := _headed_as("z", table.headings)):
        raise Undecided(
            f"{source}: {depths[0]!r} could be a third coordinate.", [{"columns.z": depths[0]}, {"columns.z": ""}]
        )
    return {
        axis: table.require(axis, named.get(axis), _best(table, axis)) for axis in ("xyz" if named.get("z") else "xy")
    }


def _may_mark_practice(table: Table, column: int) -> bool:
    heading = table.headings[column]
    return not PILE.fullmatch(heading_key(heading)) and is_not_for_real(
        heading, *pd.unique(table.body.sample()[:, column])
    )


def _record(table: Table, columns: dict[str, int | None], account: Account) -> None:
    headings = {role: None if at is None else table.headings[at] for role, at in columns.items()}
    account.decide("layout", LONG)
    for role, heading in headings.items():
        account.decide(f"columns.{role}", heading)
    card, *places, rater = headings.values()
    account.use(f"items in {card!r}")
    account.use(f"their {'piles' if 'pile' in columns else 'places'} in {listing(map(repr, places))}")
    if rater:
        account.use(f"raters in {rater!r}")
