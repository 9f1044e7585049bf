"""Finding the headings and the items in a table with a row for each item."""

import re
from difflib import get_close_matches

import numpy as np
import pandas as pd

from analysis.readers.errors import StudyError, suggestion
from analysis.readers.grid import HEADER_SEARCH_ROWS, Grid, Table, keys_for
from analysis.readers.names import folded, heading_key, positions
from analysis.readers.reading import Reading
from analysis.wording import counted, listing

_ITEM = ("item", "items", "itemname", "stimulus", "stim", "document", "object", "name", "word", "image", "label", "id")
COUNTS_ROWS = re.compile(r"|unnamed: \d.*|\.\.\.\d+|index|level_0|row|#", re.IGNORECASE)  # as pandas and R head it
_NEAR = 0.65  # difflib's ratio, which one wrong letter in three still passes


def item_table(grid: Grid, items: pd.Index, reading: Reading, notes: list[str]) -> tuple[Table, int, np.ndarray]:
    """The table, the column that names items, and each row's position among `items`."""
    named = reading.columns.get("item")
    table = grid.table(_heading_row(grid, items, named))
    if named:
        column = table.require("item", named, ())
    elif "item" in (keys := list(map(heading_key, table.headings))):
        column = keys.index("item")
    else:
        found = [len(set(positions(cells, items)) - {-1}) for cells in table.body.cells.T]
        # Where items are numbered, a count of the rows fits as well, so the heading decides.
        is_usual = [key in _ITEM and key != "id" for key in keys]
        is_headed = [not COUNTS_ROWS.fullmatch(heading) for heading in table.headings]
        column = max(range(len(found)), key=lambda at: (found[at], is_usual[at], is_headed[at]))
        if not found[column]:
            raise StudyError(
                f"{grid.source}: no column holds the items' names, such as {items[0]!r}. Add one, headed item."
            )
    table = _without_unrated(table, column, items, notes)
    rows = positions(table.body.cells[:, column], items)
    heading = table.headings[column]
    if heading_key(heading) not in keys_for(named, _ITEM) and positions([heading], items.delete(rows))[0] >= 0:
        raise StudyError(f"{grid.source}: the first row is data. Add a row of headings above it, starting with item.")
    return table, column, rows


def names_items(grid: Grid, items: pd.Index) -> bool:
    return len(set(positions(grid.sample().ravel(), items)) - {-1}) > 2


def _without_unrated(table: Table, column: int, items: pd.Index, notes: list[str]) -> Table:
    """A table may list more items than were rated. One that is spelt nearly like a rated item is taken for a slip."""
    names = table.body.names(column, table.headings[column] or "item")
    found = positions(names, items)
    extra = list(dict.fromkeys(names[found < 0]))
    rowless = {folded(item): item for item in items.delete(np.unique(found[found >= 0]))}
    by_letters = {heading_key(item).rstrip("s"): item for item in items}
    for name in extra:
        near = [rowless[one] for one in get_close_matches(folded(name), rowless, 1, _NEAR)]
        if twin := next(iter(near), None) or (
            len(heading_key(name)) > 2 and by_letters.get(heading_key(name).rstrip("s"))
        ):
            problem = (
                f"{name!r} is not an item that was rated, and looks like a slip for {twin!r}. Correct or delete it."
            )
            raise table.body.error(list(names).index(name), column, problem)
    if len(extra) == len(set(names)):
        problem = f"{names[0]!r} is not an item that was rated, nor is any other here. {suggestion(names[0], items)}"
        raise table.body.error(0, column, problem)
    if extra:
        rows = counted(int((found < 0).sum()), "row")
        notes.append(f"{table.body.source}: {rows} went unused, for items that are not in the study: {listing(extra)}.")
    return table.with_rows(found >= 0)


def _heading_row(grid: Grid, items: pd.Index, named: str | None) -> int:
    """The row with the usual heading for items, or else the first of the full rows above the first known item."""
    top = grid.cells[:HEADER_SEARCH_ROWS]
    is_data = (positions(top.ravel(), items) >= 0).reshape(top.shape).any(axis=1)
    first = int(is_data.argmax())
    above = grid.part(slice(first + 1)) if is_data.any() else grid
    wide = above.part((above.cells != "").sum(axis=1) > 1)
    if (row := wide.header_row(keys_for(named, _ITEM))) is not None:
        return int(np.searchsorted(grid.lines, wide.lines[row]))
    row, last = max(first - 1, 0), np.flatnonzero(top[first] != "")[-1]
    while row and top[row - 1, last]:
        row -= 1
    return row


def known(table: Table, column: int, valid: list[str], what: str) -> np.ndarray:
    names = table.body.names(column, table.headings[column] or "item")
    found = positions(names, valid)
    if (found < 0).any():
        row, article = int(found.argmin()), "an" if what[0] in "aeiou" else "a"
        raise table.body.error(row, column, f"{names[row]!r} is not {article} {what}. {suggestion(names[row], valid)}")
    return found
