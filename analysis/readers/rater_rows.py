"""Tables with a rater to a row and a pair to a column, as surveys save them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.readers.errors import StudyError, Undecided
from analysis.readers.grid import Grid, Table
from analysis.readers.groups import group_column, headed_as_group
from analysis.readers.names import folded, heading_key
from analysis.readers.numbers import numbers_in
from analysis.readers.pair_headings import Pairs, pairs_of, patterns_of, unread_pair
from analysis.readers.pair_lists import note_unused, rater_column
from analysis.readers.reading import MATRIX, ROW_PER_RATER, Account, Reading
from analysis.readers.rows import kept_rows, without_summaries
from analysis.readers.scale import answered, ratings_table

# Qualtrics' Status of previews, tests and spam, as text and as numbers.
_NOT_RESPONSES = ("preview", "test", "spam")
_NOT_RESPONSE_CODES = ("1", "2", "8", "9", "12", "17")


class Survey(NamedTuple):
    table: Table
    pairs: Pairs
    pattern: str | None


def is_qualtrics(grid: Grid) -> bool:
    """Its first row names the fields and its second gives their text. A text file has a third, of import ids."""
    top = grid.cells[grid.first_full_row() :][:3]
    return len(top) > 1 and (
        any(heading_key(one) == heading_key(other) == "responseid" for one, other in top[:2].T)
        or any(cell.startswith('{"ImportId"') for cell in top[1:, :2].ravel())
    )


def find_survey(grid: Grid, reading: Reading) -> Survey | None:
    """The table and the pair of each column, if its headings name pairs."""
    top = grid.first_full_row()
    names, *texts = grid.from_row(top).cells[:2].tolist()
    wordings = [*texts, names] if is_qualtrics(grid) else [names]
    if reading.pairs:
        table = grid.table(top)
        return Survey(table, {table.require("pair", name, ()): (a, b) for name, (a, b) in reading.pairs.items()}, None)
    for headings in wordings:
        patterns = [reading.pair_heading] if reading.pair_heading else patterns_of(headings)
        if len(patterns) > 1:
            problem = f"{grid.source}: several questions were asked about the pairs."
            raise Undecided(problem, [{"pair_heading": pattern} for pattern in patterns])
        if patterns and (pairs := pairs_of(headings, patterns[0])):
            table = grid.table(top)
            if (stray := unread_pair(headings, pairs)) is not None:
                problem = (
                    f"{headings[stray]!r} names a pair, but unlike the other headings. Write it as {patterns[0]!r}."
                )
                raise StudyError(f"{grid.source}, column {table.body.column_numbers[stray]}: {problem}")
            if len(pairs) == len(headings) == len(table.body.cells) and reading.layout is None:
                problem = f"{grid.source}: each heading could be a pair, or an item of a square matrix."
                raise Undecided(problem, [{"layout": ROW_PER_RATER}, {"layout": MATRIX}])
            return Survey(table, pairs, patterns[0])
    return None


def read_survey(survey: Survey, from_qualtrics: bool, reading: Reading, account: Account) -> pd.DataFrame:
    table, columns = survey.table, list(survey.pairs)
    account.set_aside(table.rows_above, "row", "above the headings")
    if from_qualtrics:
        table = _responses(table, account)
        reading = replace(reading, columns={"rater": _response_id(table)} | reading.columns)
    table = kept_rows(table, reading, account)
    rater = rater_column(table, reading)
    table = without_summaries(table, rater or 0, account)
    values = numbers_in(
        table.body.part(columns=columns),
        reading,
        lambda _, at: f" under {table.headings[columns[at]]!r}",
        labelled=True,
    )
    raters = np.array([f"row {line}" for line in table.body.lines], object)
    if rater is not None:
        raters = table.body.names(rater, "rater")
    account.decide("layout", ROW_PER_RATER)
    account.decide("pair_heading", survey.pattern)
    account.decide("columns.rater", None if rater is None else table.headings[rater])
    account.use(f"{len(columns):,} columns of pairs" + (f", headed like {survey.pattern!r}" if survey.pattern else ""))
    account.use("a rater to a row" if rater is None else f"raters in {table.headings[rater]!r}")
    spare = [at for at in range(len(table.headings)) if at != rater and at not in survey.pairs]
    group = headed_as_group(table, spare, reading) if rater is None else group_column(table, rater, spare, reading)
    note_unused(table, [at for at in spare if at != group], reading, account)
    one, other = np.tile(np.array(list(survey.pairs.values()), object).T, len(values))
    found = ratings_table(one, other, np.repeat(raters, len(columns)), values.ravel())
    if group is not None:
        found["group"] = np.repeat(table.body.cells[:, group], len(columns))
    return answered(found, table.body.source, reading, account)


def _response_id(table: Table) -> str:
    return next((heading for heading in table.headings if heading_key(heading) == "responseid"), "")


def _responses(table: Table, account: Account) -> Table:
    """Without Qualtrics' further heading rows, previews, tests and spam."""
    cells = table.body.cells
    is_heading = np.array([at == 0 or cell.startswith('{"ImportId"') for at, cell in enumerate(cells[:, 0])])
    column = table.find("status", None, {"status"})
    statuses = [""] * len(cells) if column is None else map(folded, cells[:, column])
    unreal = np.array([one in _NOT_RESPONSE_CODES or any(word in one for word in _NOT_RESPONSES) for one in statuses])
    account.set_aside(is_heading.sum(), "row", "of further headings")
    account.set_aside(unreal.sum(), "row", "that Qualtrics marks as a preview, a test or spam")
    return table.with_rows(~is_heading & ~unreal)
