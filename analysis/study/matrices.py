"""Square matrices and triangles, with labels on both sides, one side or neither."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from analysis.study.errors import MAX_ITEMS, StudyError, suggestion, within_limit
from analysis.study.grid import HEADER_SEARCH_ROWS, Grid, is_number, is_word
from analysis.study.names import folded, heading_key, positions


class Matrix(NamedTuple):
    source: str
    labels: list[str]
    values: np.ndarray
    rater: str | None = None


def numbered(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def parse_matrix(grid: Grid) -> Matrix:
    within_limit(grid.source, grid.cells.shape[1] - 2, MAX_ITEMS, "items")
    grid = _with_r_headings_restored(_with_labels_first(grid))
    header = _header_row(grid)
    return _partly_labelled(grid) if header is None else _labelled(grid.from_row(header))


def _with_labels_first(grid: Grid) -> Grid:
    """Row labels may stand in the last column, and a last column of remarks is no part of the matrix."""
    last, headings = grid.cells[1:, -1], set(map(folded, grid.cells[0]))
    if grid.cells.shape[1] < 4 or not any(map(is_word, last)) or any(map(is_number, last)):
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
    if not all(
        heading_key(one) in (prefix + heading_key(other) for prefix in ("", "x", "v"))
        for one, other in zip(across, down, strict=True)
    ):
        return grid
    return replace(grid, cells=np.vstack([["item", *down], grid.cells[1:]]))


def _header_row(grid: Grid) -> int | None:
    """The row whose cells come again down the first column, unless those are the matrix's own numbers."""
    for row in range(min(len(grid.cells) - 2, HEADER_SEARCH_ROWS)):
        across = [folded(cell) for cell in grid.cells[row] if cell]
        down = set(map(folded, grid.cells[row + 1 :, 0]))
        if len(across) >= 2 and 2 * sum(cell in down for cell in across) >= max(len(across), len(down), 3):
            return row if _holds_labels(grid.from_row(row)) else None
    return None


def _holds_labels(grid: Grid) -> bool:
    """A symmetric matrix also repeats its first row down its first column, so numbers as labels need evidence."""
    corner, labels, inner = grid.cells[0, 0], grid.cells[0, 1:], grid.cells[1:, 1:]
    if is_word(corner) or 2 * sum(map(is_word, labels)) > len(labels):
        return True
    if grid.ends[0] + 1 == grid.ends[1:].max() and len(grid.cells) == grid.cells.shape[1]:
        return is_number(corner) and list(grid.cells[0, :-1]) == list(grid.cells[1:, 0])  # R's heading, one cell short
    if is_number(corner) or not all(map(is_number, labels)) or len(set(labels)) < len(labels):
        return bool(corner == "" and any(map(is_number, inner.diagonal())))
    if any(map(is_number, inner.diagonal())) or list(labels) != list(grid.cells[1:, 0]):
        return True
    edge, body = grid.part([0], slice(1, None)).numbers()[0], grid.part(slice(1, None), slice(1, None)).numbers()
    whole = all(label.isdigit() for label in labels)
    if whole and ((np.diff(edge) == 1).all() or np.nansum(body % 1) or edge.min() > 3 * np.nanmax(body)):
        return True
    if not whole and edge.min() <= np.nanmax(body):
        return False
    raise grid.error(0, 0, "the first row and column could be labels or ratings. Write `item` here for labels, or 0.")


def _labelled(grid: Grid) -> Matrix:
    body = grid.part(slice(1, None))
    rows, columns = list(body.names(0, "item's name")), list(grid.cells[0, 1:])
    corner = grid.cells[0, 0]
    if corner and (columns[-1] == "" or corner == rows[0]) and np.count_nonzero(grid.cells[0] != "") == len(rows):
        columns = list(grid.cells[0, : len(rows)])  # there is no cell above the row labels
    if "" in columns:
        at = columns.index("") + 1
        row = int((grid.cells[:, at] != "").argmax())
        raise grid.error(row, at, "this cell has no label above it, so the matrix is ragged. Check the row's length.")
    for labels, where in ((rows, "row"), (columns, "column")):
        _refuse_repeats(grid.source, labels, where)
    _refuse_ragged(body, rows)
    inner = body.part(columns=np.arange(1, body.cells.shape[1]))
    for row, column in enumerate(positions(rows, columns)):
        if 0 <= column < inner.cells.shape[1] and not inner.cells[row, column].strip("-–—.xX*"):
            inner.cells[row, column] = ""  # a mark for the diagonal
    numbers = inner.numbers(lambda row, column: f" ({rows[row]}, {columns[column]})")
    numbers = np.pad(numbers, ((0, 0), (0, len(columns) - numbers.shape[1])), constant_values=np.nan)
    # A triangle printed without its diagonal lacks one item's row and another's column.
    if list(positions(columns[1:], rows)) == list(range(len(rows) - 1)) and np.isnan(numbers[0, 1:]).all():
        rows, numbers = [columns[0], *rows], np.pad(numbers, ((1, 0), (0, 1)), constant_values=np.nan)
        return Matrix(grid.source, rows, numbers)
    if list(positions(rows[1:], columns)) == list(range(len(columns) - 1)) and np.isnan(numbers[1:, 0]).all():
        return Matrix(grid.source, [rows[0], *columns], np.pad(numbers, ((0, 1), (1, 0)), constant_values=np.nan))
    for these, those, has, lacks in ((rows, columns, "row", "column"), (columns, rows, "column", "row")):
        if ((found := positions(these, those)) < 0).any():
            name = these[int(found.argmin())]
            raise StudyError(
                f"{grid.source}: the {has} {name!r} has no {lacks} of that name. {suggestion(name, those)}"
            )
    if len(rows) != len(columns):
        raise StudyError(
            f"{grid.source}: two labels differ only in case on one side. Give each item one row and column."
        )
    numbers = numbers[:, positions(rows, columns)]
    if folded(rows[-1]) in ("mean", "average", "total", "sum") and _sums_up(numbers):
        raise body.error(
            len(rows) - 1, 0, f"{rows[-1]!r} sums up the other rows, and is no item. Delete its row and column."
        )
    return Matrix(grid.source, rows, numbers)


def _sums_up(numbers: np.ndarray) -> bool:
    last, sums = np.nan_to_num(numbers[-1, :-1]), np.nansum(numbers[:-1, :-1], axis=0)
    return bool(np.ptp(last) and np.ptp(sums) and np.corrcoef(last, sums)[0, 1] > 0.98)


def _partly_labelled(grid: Grid) -> Matrix:
    """Labels above, labels on the left, or none."""
    top = 0
    while top < len(grid.cells) and _is_prose(grid.cells[top]):
        top += 1
    if len(grid.cells) - top < 2:
        raise _neither_shape(grid, "no block of numbers")
    body, labels = grid.from_row(top), []
    if top and grid.ends[top - 1] >= (named := grid.cells[top - 1] != "").sum() == len(body.cells):
        labels = list(grid.cells[top - 1, named])
    if 2 * sum(map(is_word, body.cells[:, 0])) > len(body.cells):
        if top and body.cells.shape[1] > 2 and sum(grid.cells[top - 1] != "") >= body.cells.shape[1] - 1:
            raise _neither_shape(grid, "column headings that are not the rows' labels")
        labels, body = list(body.names(0, "item's name")), body.part(columns=slice(1, None))
    elif len(body.cells) - 1 == body.cells.shape[1] and _counts_up(body.cells[0]):
        labels, body = list(body.cells[0]), body.part(slice(1, None))
    _refuse_repeats(grid.source, labels, "label")
    if len(body.cells) > 2 * body.cells.shape[1] + 2 or not body.cells.size:
        raise _neither_shape(grid, f"{len(body.cells)} rows of {body.cells.shape[1]} cells")
    _refuse_ragged(body, labels)
    values = body.numbers()
    if len(values) == values.shape[1] + 1 and np.isnan(values[np.triu_indices(values.shape[1])]).all():
        values = np.pad(values, ((0, 0), (0, 1)), constant_values=np.nan)
    if len(values) == values.shape[1] - 1 and not np.nan_to_num(np.tril(values)).any():
        values = np.pad(values, ((0, 1), (0, 0)), constant_values=np.nan)
    if len(values) != values.shape[1]:
        raise _neither_shape(grid, f"{len(values)} rows of {values.shape[1]} numbers")
    values = _with_diagonal(values)
    if labels and len(values) > len(labels):  # the first item of a lower triangle has a label and no numbers
        if not top or (grid.cells[top - 1] != "").sum() != 1 or not np.isnan(values[0]).all():
            raise _neither_shape(grid, "a triangle with one label too few")
        labels = [max(grid.cells[top - 1]), *labels]
    return Matrix(grid.source, labels or numbered(len(values)), values)


def _with_diagonal(values: np.ndarray) -> np.ndarray:
    """A triangle with a blank diagonal loses its empty row and column in reading. This puts them back."""
    diagonal, off = values.diagonal(), values[~np.eye(len(values), dtype=bool)]
    if np.isnan(diagonal).all() or np.isnan(off).all():
        return values
    stands_apart = np.nanmin(diagonal) >= np.nanmax(off) or np.nanmax(diagonal) <= np.nanmin(off)
    if np.ptp(diagonal) == 0 or (stands_apart and len(values) > 4):
        return values
    for half, padding in ((values, ((1, 0), (0, 1))), (values.T, ((0, 1), (1, 0)))):
        if np.isnan(half[np.triu_indices(len(values), 1)]).all():
            return np.pad(values, padding, constant_values=np.nan)
    return values


def _is_prose(cells: np.ndarray) -> bool:
    """A title or a row of labels, rather than numbers with at most a label or a stray word."""
    words, numbers = sum(map(is_word, cells)), sum(map(is_number, cells))
    return (is_word(cells[0]) and (words > max(numbers, 1) or not numbers)) or words > 2


def _counts_up(cells: np.ndarray) -> bool:
    return all(cell.isdigit() for cell in cells) and bool((np.diff(cells.astype(int)) == 1).all())


def _refuse_repeats(source: str, labels: list[str], where: str) -> None:
    if len(set(labels)) < len(labels):
        repeated = next(label for label in labels if labels.count(label) > 1)
        raise StudyError(f"{source}: the {where} {repeated!r} is duplicated. Give each item its own name.")


def _refuse_ragged(body: Grid, labels: list[str]) -> None:
    """Rows are all as long, or each one longer than the last, as in a lower triangle."""
    ends = np.minimum(body.ends, body.column_numbers.max())
    if np.ptp(ends) and not (np.diff(body.ends) == 1).all():
        usual = np.bincount(ends).argmax()
        row = int((ends != usual).argmax())
        name = f" ({labels[row]})" if labels else ""
        cure = "Write a blank cell or NA for each missing pair."
        raise body.error(row, None, f"the matrix is ragged: this row{name} has {ends[row]} cells, not {usual}. {cure}")


def _neither_shape(grid: Grid, found: str) -> StudyError:
    first = ", ".join(repr(cell) for cell in grid.cells[0, :6] if cell)
    return StudyError(
        f"{grid.source}: neither a square matrix nor a pair list: it starts {first}, and has {found}. A pair list "
        "needs the headings item_a, item_b and rating, or its own headings named in study.toml under [columns]."
    )
