"""A model's coordinates for each item."""

import numpy as np
import pandas as pd

from analysis.readers.attributes import refuse_repeats
from analysis.readers.errors import StudyError
from analysis.readers.grid import Grid
from analysis.readers.item_tables import item_table
from analysis.readers.names import positions
from analysis.readers.numbers import numbers_in
from analysis.readers.reading import Reading
from analysis.wording import listing


def parse_embedding(grid: Grid, items: pd.Index, reading: Reading, notes: list[str]) -> pd.DataFrame:
    """Items × any number of coordinates. A column without a heading only counts the rows."""
    table, item_column, rows = item_table(grid, items, reading, notes)
    refuse_repeats(table, item_column, rows)
    if len(lacking := items.delete(rows)):
        raise StudyError(f"{grid.source} has no row for {listing(lacking)}. A predictor needs every item.")
    columns = [at for at, heading in enumerate(table.headings) if heading and at != item_column]
    headings = [table.headings[at] for at in columns]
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


def _is_matrix(values: np.ndarray) -> bool:
    """Items and coordinates may both be numbered, so the numbers decide: a half is empty, or mirrors the other."""
    above, below = np.nan_to_num([np.triu(values, 1), np.triu(values.T, 1)])
    return not above.any() or not below.any() or np.abs(above - below).sum() < 0.3 * np.abs(above + below).sum()
