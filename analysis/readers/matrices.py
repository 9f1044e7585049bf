"""Square matrices and triangles with labels both above and beside them."""

from dataclasses import replace

import numpy as np

from analysis.readers.errors import StudyError, Undecided, suggestion
from analysis.readers.grid import HEADER_SEARCH_ROWS, Grid
from analysis.readers.headings import item_headings
from analysis.readers.matrix_pairs import Matrix
from analysis.readers.names import folded, heading_key, positions
from analysis.readers.numbers import is_number, is_word, numbers_in
from analysis.readers.reading import Account, Reading

_SUMMARIES = ("mean", "average", "total", "sum")
_DIAGONAL_MARKS = "-–—.xX*"


def labelled_part(grid: Grid) -> Grid | None:
    """The grid from the row whose cells come again down the first column, if there is one."""
    grid = _with_r_headings_restored(_with_labels_first(grid))
    for row in range(min(len(grid.cells) - 2, HEADER_SEARCH_ROWS)):
        across = [folded(cell) for cell in grid.cells[row] if cell]
        if _recur_down(across, grid.cells[row + 1 :]):
            return grid.from_row(row) if _edges_are_labels(grid.from_row(row)) else None
        if item_headings(grid.cells[row]):
            break
    return None


def _recur_down(across: list[str], below: np.ndarray) -> bool:
    """Whether the rows below are labelled with these names, and go on with numbers. A pair list's go on with names."""
    if len(across) < 2 or len(below) > 2 * len(across) + HEADER_SEARCH_ROWS:
        return False
    down = set(map(folded, below[:, 0]))
    recur = 2 * sum(cell in down for cell in across) >= max(len(across), len(down), 3)
    return recur and 2 * sum(map(is_word, below[:, 1])) <= len(below)


def _with_labels_first(grid: Grid) -> Grid:
    """Row labels may stand in the last column, and a last column of remarks is no part of the matrix."""
    last, headings = grid.cells[1:, -1], set(map(folded, grid.cells[0]))
    if not 4 <= grid.cells.shape[1] >= len(last) / 2 or not any(map(is_word, last)) or any(map(is_number, last)):
        return grid
    if headings.issuperset(map(folded, last)) and len(set(last)) == len(last):
        return grid.part(columns=np.roll(np.arange(grid.cells.shape[1]), 1))
    labels_a_row = folded(grid.cells[0, -1]) in set(map(folded, grid.cells[1:, 0]))
    return grid if labels_a_row or not grid.cells[0, -1] else grid.part(columns=slice(-1))


def _with_r_headings_restored(grid: Grid) -> Grid:
    """R heads the columns V1 or X434, or turns `salt shaker` into `salt.shaker`, and leaves the row names alone."""
    across, down = grid.cells[0, 1:], grid.cells[1:, 0]
    if len(across) != len(down) or not all(map(is_word, across)) or set(across) == set(down):
        return grid
    for heading, name in zip(map(heading_key, across), map(heading_key, down), strict=True):
        if heading not in (name, f"x{name}", f"v{name}"):
            return grid
    return replace(grid, cells=np.vstack([["item", *down], grid.cells[1:]]))


def _edges_are_labels(grid: Grid) -> bool:
    """A symmetric matrix also repeats its first row down its first column, so numbers as labels need evidence."""
    corner, across, down = grid.cells[0, 0], list(grid.cells[0, 1:]), list(grid.cells[1:, 0])
    if is_word(corner) or any(is_word(cell) and cell in down for cell in across):
        return True
    if grid.ends[0] + 1 == grid.ends[1:].max() and len(grid.cells) == grid.cells.shape[1]:
        return is_number(corner) and [corner, *across[:-1]] == down  # R's heading row, one cell short
    if is_number(corner):
        return False
    # Without labels, a blank corner would be the start of a blank diagonal.
    has_diagonal = any(map(is_number, grid.cells[1:, 1:].diagonal()))
    if not all(map(is_number, across)) or len(set(across)) < len(across):
        return corner == "" and has_diagonal
    return has_diagonal or across != down or _count_as_labels(grid)


def _count_as_labels(grid: Grid) -> bool:
    """For distinct numbers along both edges of a matrix with a blank diagonal."""
    numbers = numbers_in(grid, Reading())
    edge, body = numbers[0, 1:], numbers[1:, 1:]
    if all(label.isdigit() for label in grid.cells[0, 1:]):
        if (np.diff(edge) == 1).all() or np.nansum(body % 1) or edge.min() > 3 * np.nanmax(body):
            return True
    elif edge.min() <= np.nanmax(body):
        return False
    raise grid.error(0, 0, "the first row and column could be labels or ratings. Write `item` here for labels, or 0.")


def read_labelled(grid: Grid, reading: Reading, account: Account) -> Matrix:
    body = grid.part(slice(1, None))
    rows = list(body.names(0, "item's name"))
    columns = _column_labels(grid, rows)
    refuse_repeats(grid.source, rows, "row")
    refuse_repeats(grid.source, columns, "column")
    if reading.exclude_items is None:
        _ask_about_summaries(grid.source, rows[-1], columns[-1])
    refuse_ragged(body, rows)
    numbers = _numbers(body.part(columns=np.arange(1, body.cells.shape[1])), rows, columns, reading)
    # A summary may have a row and no column, so it has to go before the two are matched.
    for axis, (labels, others) in enumerate(((rows, columns), (columns, rows))):
        lone = (positions(labels, reading.exclude_items or ()) >= 0) & (positions(labels, others) < 0)
        numbers = numbers.compress(~lone, axis)
        labels[:] = np.array(labels, object)[~lone]
        account.set_aside(lone.sum(), ("row", "column")[axis], "by exclude_items")
    return _as_square(grid.source, rows, columns, numbers)


def _column_labels(grid: Grid, rows: list[str]) -> list[str]:
    corner, columns = grid.cells[0, 0], list(grid.cells[0, 1:])
    if corner and (columns[-1] == "" or corner == rows[0]) and np.count_nonzero(grid.cells[0] != "") == len(rows):
        return list(grid.cells[0, : len(rows)])  # there is no cell above the row labels
    if "" in columns:
        at = columns.index("") + 1
        row = int((grid.cells[:, at] != "").argmax())
        raise grid.error(row, at, "this cell has no label above it, so the matrix is ragged. Check the row's length.")
    return columns


def _ask_about_summaries(source: str, *last: str) -> None:
    if names := list(dict.fromkeys(name for name in last if folded(name) in _SUMMARIES)):
        problem = f"{source}: {names[0]!r} could be an item, or could sum up the other rows."
        raise Undecided(problem, [{"exclude_items": names}, {"exclude_items": []}])


def _numbers(inner: Grid, rows: list[str], columns: list[str], reading: Reading) -> np.ndarray:
    for row, column in enumerate(positions(rows, columns)):
        if 0 <= column < inner.cells.shape[1] and not inner.cells[row, column].strip(_DIAGONAL_MARKS):
            inner.cells[row, column] = ""
    numbers = numbers_in(inner, reading, lambda row, column: f" ({rows[row]}, {columns[column]})")
    return np.pad(numbers, ((0, 0), (0, len(columns) - numbers.shape[1])), constant_values=np.nan)


def _as_square(source: str, rows: list[str], columns: list[str], numbers: np.ndarray) -> Matrix:
    # A triangle printed without its diagonal lacks one item's row and another's column.
    if list(positions(columns[1:], rows)) == list(range(len(rows) - 1)) and np.isnan(numbers[0, 1:]).all():
        return Matrix(source, [columns[0], *rows], np.pad(numbers, ((1, 0), (0, 1)), constant_values=np.nan))
    if list(positions(rows[1:], columns)) == list(range(len(columns) - 1)) and np.isnan(numbers[1:, 0]).all():
        return Matrix(source, [rows[0], *columns], np.pad(numbers, ((0, 1), (1, 0)), constant_values=np.nan))
    for these, those, has, lacks in ((rows, columns, "row", "column"), (columns, rows, "column", "row")):
        if ((found := positions(these, those)) < 0).any():
            name = these[int(found.argmin())]
            raise StudyError(f"{source}: the {has} {name!r} has no {lacks} of that name. {suggestion(name, those)}")
    if len(rows) != len(columns):
        raise StudyError(f"{source}: two labels differ only in case on one side. Give each item one row and column.")
    return Matrix(source, rows, numbers[:, positions(rows, columns)])


def refuse_repeats(source: str, labels: list[str], where: str) -> None:
    if len(set(labels)) < len(labels):
        repeated = next(label for label in labels if labels.count(label) > 1)
        raise StudyError(f"{source}: the {where} {repeated!r} is duplicated. Give each item its own name.")


def refuse_ragged(body: Grid, labels: list[str]) -> None:
    """Rows are all as long, or each one longer than the last, as in a lower triangle."""
    ends = np.minimum(body.ends, body.column_numbers.max())
    if np.ptp(ends) and not (np.diff(body.ends) == 1).all():
        usual = np.bincount(ends).argmax()
        row = int((ends != usual).argmax())
        name = f" ({labels[row]})" if labels else ""
        cure = "Write a blank cell or NA for each missing pair."
        raise body.error(row, None, f"the matrix is ragged: this row{name} has {ends[row]} cells, not {usual}. {cure}")
