"""A model's coordinates for each item."""

import numpy as np
import pandas as pd

from analysis.readers.attributes import refuse_repeats
from analysis.readers.errors import StudyError
from analysis.readers.grid import Grid, Table
from analysis.readers.item_tables import COUNTS_ROWS, item_table
from analysis.readers.names import heading_key, positions
from analysis.readers.numbers import is_number, numbers_in
from analysis.readers.reading import Reading
from analysis.wording import listing

_NUMBERS_ITEMS = {"id", "itemid", "no", "nr"}


def parse_embedding(grid: Grid, items: pd.Index, reading: Reading, notes: list[str]) -> pd.DataFrame:
    """Items × any number of coordinates."""
    table, item_column, rows = item_table(grid, items, reading, notes)
    refuse_repeats(table, item_column, rows)
    if len(lacking := items.delete(rows)):
        raise StudyError(f"{grid.source} has no row for {listing(lacking)}. A predictor needs every item.")
    columns = []
    for at, heading in enumerate(table.headings):
        if at == item_column:
            continue
        if not any(map(is_number, table.body.cells[:, at])):
            notes.append(f"{grid.source}: the column {heading!r} holds no numbers, and was left out.")
        elif not _only_counts(table, at, item_column):
            columns.append(at)
        elif heading:
            notes.append(f"{grid.source}: the column {heading!r} only numbers the rows, and was left out.")
    headings = [table.headings[at] or f"column {table.body.column_numbers[at]}" for at in columns]
    if not columns:
        raise StudyError(f"{grid.source}: no column of numbers beside the items. Add one for each coordinate.")
    values = numbers_in(table.body.part(columns=columns), reading, lambda _, at: f" under {headings[at]!r}")
    if ((own := positions(list(items), headings)) >= 0).all() and _is_matrix(values[rows.argsort()][:, own]):
        raise StudyError(
            f"{grid.source} has the items on both sides. Say what its numbers are, as in"
            f' {{ matrix = "{grid.source}", are = "similarities" }}, or "dissimilarities".'
        )
    if np.isnan(values).any():
        row, at = np.argwhere(np.isnan(values))[0]
        raise table.body.error(row, columns[at], f"{items[rows[row]]!r} lacks this coordinate. A predictor needs all.")
    return pd.DataFrame(values, items[rows], headings).loc[items]


def _only_counts(table: Table, column: int, item_column: int) -> bool:
    """Whole numbers, each once, under a heading for those or in rising order ahead of the items."""
    cells, heading = table.body.cells[:, column], table.headings[column]
    if not all(map(str.isdecimal, cells)) or len(set(cells)) < len(cells):
        return False
    if COUNTS_ROWS.fullmatch(heading) or heading_key(heading) in _NUMBERS_ITEMS:
        return True
    return column < item_column and bool((np.diff(cells.astype(float)) > 0).all())


def _is_matrix(values: np.ndarray) -> bool:
    """Items and coordinates may both be numbered, so the numbers decide: a half is empty, or mirrors the other."""
    above, below = np.nan_to_num([np.triu(values, 1), np.triu(values.T, 1)])
    return not above.any() or not below.any() or np.abs(above - below).sum() < 0.3 * np.abs(above + below).sum()
