"""Choices from any files, as one table of trials whose items stand in the order of choosing."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.readers.answers import answers_in, positions_of
from analysis.readers.cells import with_lists_spread, with_whole_numbers
from analysis.readers.choice_columns import Roles, roles_of
from analysis.readers.errors import MAX_RATINGS, StudyError, Undecided, within_limit
from analysis.readers.grid import Grid, Table
from analysis.readers.groups import group_column
from analysis.readers.headings import OPTION_LIST
from analysis.readers.names import heading_key
from analysis.readers.numbers import numbers_in
from analysis.readers.pair_lists import note_unused
from analysis.readers.reading import AS_SHOWN, IN_ORDER, RANKS, Account, Reading
from analysis.readers.rows import kept_rows, only_trials, refuse_mixed_trials
from analysis.readers.sources import name_of, pooled, table_of, with_places
from analysis.readers.tables import Source
from analysis.readers.tidying import Tidier
from analysis.scaling.choice_table import ODD_ONE_OUT
from analysis.wording import counted, listing

_TRIALS_TO_SHOW_NO_ORDER = 10
_COUNT = {"count", "counts", "n", "votes", "frequency", "freq", "times"}


class TrialTable(NamedTuple):
    """`table` has the `ends`, and each trial's `rater`, `file` and `line`."""

    table: pd.DataFrame
    ends: list[str]  # the anchor, the chosen options in turn, and the others; or a, b and the odd one
    ranked: int


def read_choices(sources: Sequence[Source], reading: Reading, account: Account) -> TrialTable:
    first, *others = pooled(sources, partial(_trials_in, reading=reading, account=account), reading, account)
    for table in others:
        if list(table.columns) != list(first.columns):
            raise StudyError(
                f"{table['file'].iloc[0]}: its trials differ from those of {first['file'].iloc[0]} in how many options"
                " were offered or chosen. Analyse one kind, and make the other a variant."
            )
    ends = [column for column in first.columns if column not in ("rater", "group", "file", "line")]
    table = pd.concat([first, *others], ignore_index=True)
    table = Tidier(name_of(sources, account.of), ends, "trial", reading, account).tidied(table)
    _refuse_repeats(table, [end for end in ends if end != "anchor"])
    return TrialTable(table, ends, sum(end.startswith("chosen") for end in ends))


def _trials_in(grid: Grid, reading: Reading, account: Account) -> pd.DataFrame:
    table = table_of(grid)
    account.set_aside(table.rows_above, "row", "above the headings")
    table = kept_rows(table, reading, account)
    lists = OPTION_LIST | set(map(heading_key, reading.columns.get("options", ())))
    for heading in [heading for heading in table.headings if heading_key(heading) in lists]:
        table = with_lists_spread(table, table.headings.index(heading))
    table = with_whole_numbers(table)
    roles = roles_of(table, reading)
    table = only_trials(table, roles.options if len(roles.options) > 1 else roles.items, account)
    if not len(table.body.cells):
        return pd.DataFrame()
    is_answered, answers = answers_in(table, roles, reading)
    account.set_aside((~is_answered).sum(), "trial", "without an answer")
    if not is_answered.any():
        return pd.DataFrame()
    table = table.with_rows(is_answered)
    count = _count_column(table, reading, account)
    spare = [at for at in range(len(table.headings)) if at not in (*roles.items, *roles.chosen, roles.rater, count)]
    group = group_column(table, roles.rater, spare, reading)
    _check_spare_columns(table, roles, [at for at in spare if at != group], reading, account)
    items = [table.body.names(column, "item") for column in roles.items]
    anchor = {} if roles.anchor is None else {"anchor": items.pop(0)}
    options = np.column_stack(items)
    picked = positions_of(table, roles, options, answers, reading, account)
    _record(table, roles, IN_ORDER if picked is None else reading.layout or AS_SHOWN, account)
    rows = np.arange(len(options))
    if picked is None:
        chosen, others = answers, options
    else:
        chosen, others = _split(table, options, picked)
        if reading.layout != RANKS and _have_no_order(picked, options.shape[1]):
            account.use(f"each of a trial's {picked.shape[1]} answers as a choice of its own, as they come in no order")
            rows = np.repeat(rows, picked.shape[1])
            chosen, others = chosen.reshape(-1, 1), others[rows]
    if not others.shape[1]:  # the last of a full ranking is no choice
        chosen, others = chosen[:, :-1], chosen[:, -1:]
    columns = {name: own[rows] for name, own in anchor.items()} | _in_turn(table, chosen, others, reading)
    rater = "" if roles.rater is None else table.body.names(roles.rater, "rater")[rows]
    who = {"rater": rater, "group": "" if group is None else table.body.cells[rows, group]}
    trials = with_places(columns | who, table.body, rows)
    return trials if count is None else trials.iloc[np.repeat(trials.index, _counts(table, count, reading)[rows])]


def _count_column(table: Table, reading: Reading, account: Account) -> int | None:
    """A row may stand for several trials with the same answer."""
    named = reading.columns.get("count")
    if named == "" or (column := table.find("count", named, _COUNT)) is None:
        return None
    heading = table.headings[column]
    if named is None:
        problem = f"{table.body.source}: {heading!r} could say how many trials each row stands for."
        raise Undecided(problem, [{"columns.count": heading}, {"columns.count": ""}])
    account.use(f"each row as often as {heading!r} says")
    return column


def _counts(table: Table, column: int, reading: Reading) -> np.ndarray:
    counts = numbers_in(table.body.part(columns=[column]), reading)[:, 0]
    if (faulty := ~((counts >= 0) & (counts % 1 == 0))).any():
        raise table.body.error(int(faulty.argmax()), column, "a count must be a whole number, and not negative.")
    within_limit(table.body.source, counts.sum(), MAX_RATINGS, "trials")
    return counts.astype(int)


def _split(table: Table, options: np.ndarray, picked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The chosen options in turn, and the others."""
    is_left = np.ones(options.shape, bool)
    np.put_along_axis(is_left, picked, False, axis=1)
    if (twice := (~is_left).sum(axis=1) < picked.shape[1]).any():
        raise table.body.error(int(twice.argmax()), None, "one option is chosen twice. Correct it, or delete the row.")
    return np.take_along_axis(options, picked, axis=1), options[is_left].reshape(len(options), -1)


def _have_no_order(picked: np.ndarray, options: int) -> bool:
    """Ticked boxes are saved in the order in which they were shown, which is no ranking."""
    are_several = 1 < picked.shape[1] < options and len(picked) >= _TRIALS_TO_SHOW_NO_ORDER
    return are_several and bool((np.diff(picked) > 0).all() and (picked != picked[0]).any())


def _in_turn(table: Table, chosen: np.ndarray, others: np.ndarray, reading: Reading) -> dict[str, np.ndarray]:
    first = {f"chosen {at}": column for at, column in enumerate(chosen.T)}
    rest = {f"other {at}": column for at, column in enumerate(others.T)}
    if reading.choices_are != ODD_ONE_OUT:
        return first | rest
    if (len(first), len(rest)) != (1, 2):
        raise StudyError(
            f"{table.body.source}: the odd one out is one of three items, but these trials have"
            f" {counted(len(first), 'answer')} among {len(first) + len(rest)} items. Name the items' columns in"
            ' study.toml under [columns], such as options = ["a", "b", "c"].'
        )
    return rest | first


def _check_spare_columns(table: Table, roles: Roles, spare: list[int], reading: Reading, account: Account) -> None:
    design = roles.items if roles.rater is None else [*roles.items, roles.rater]
    if spare and not table.has_headings and "rater" not in reading.columns:
        options = [{"columns.rater": heading} for heading in [*(table.headings[at] for at in spare), ""]]
        raise Undecided(f"{table.body.source}: another column could name the raters.", options)
    refuse_mixed_trials(table, np.ones(len(table.body.cells), bool), [*design, *roles.chosen], spare, reading)
    note_unused(table, spare, reading, account)


def _record(table: Table, roles: Roles, layout: str, account: Account) -> None:
    anchor, rater = (None if at is None else table.headings[at] or None for at in (roles.anchor, roles.rater))
    options, chosen = ([table.headings[at] for at in own] for own in (roles.options, roles.chosen))
    account.decide("layout", layout)
    account.decide("columns.anchor", anchor)
    account.decide("columns.options", options if all(options) and len(set(options)) == len(options) else None)
    account.decide("columns.chosen", chosen if len(chosen) > 1 else chosen[0])
    account.decide("columns.rater", rater)
    if roles.anchor is not None:
        account.use(
            f"anchors in {anchor!r}" if anchor else "where no heading says so, anchors in the one further column"
        )
    account.use(f"{'the other items' if layout == IN_ORDER else 'options'} in {listing(map(repr, options), 4)}")
    account.use(f"what was chosen in {listing(map(repr, chosen))}")
    if rater:
        account.use(f"raters in {rater!r}")


def _refuse_repeats(table: pd.DataFrame, options: list[str]) -> None:
    """The anchor may be among the options, as that is a catch trial."""
    codes = pd.factorize(table[options].to_numpy(object).ravel())[0].reshape(-1, len(options))
    if (repeats := (np.diff(np.sort(codes)) == 0).any(axis=1)).any():
        row = table.iloc[repeats.argmax()]
        twice = row[options][row[options].duplicated()].iloc[0]
        raise StudyError(
            f"{row['file']}, row {row['line']}: {twice!r} is offered twice. Correct it, or delete the row."
        )
