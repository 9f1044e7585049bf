"""Square matrices and triangles with labels above, labels on the left, or none."""

import re

import numpy as np

from analysis.readers.errors import StudyError
from analysis.readers.grid import Grid
from analysis.readers.matrices import refuse_ragged, refuse_repeats
from analysis.readers.matrix_pairs import Matrix, numbered
from analysis.readers.numbers import is_number, is_word, numbers_in
from analysis.readers.reading import Account, Reading


def read_bare(grid: Grid, reading: Reading, account: Account) -> Matrix:
    top = next((row for row, cells in enumerate(grid.cells) if not _is_prose(cells)), len(grid.cells))
    if len(grid.cells) - top < 2:
        raise _neither_shape(grid, "no block of numbers")
    body, above = grid.from_row(top), [cell for cell in grid.cells[top - 1] if cell] if top else []
    labels = above if len(above) == len(body.cells) else []
    if _starts_with_labels(body):
        if body.cells.shape[1] > 2 and len(above) >= body.cells.shape[1] - 1:
            raise _neither_shape(grid, "column headings that are not the rows' labels")
        labels, body = list(body.names(0, "item's name")), body.part(columns=slice(1, None))
    elif len(body.cells) - 1 == body.cells.shape[1] and _counts_up(body.cells[0]):
        labels, body = list(body.cells[0]), body.part(slice(1, None))
    refuse_repeats(grid.source, labels, "label")
    if len(body.cells) > 2 * body.cells.shape[1] + 2 or not body.cells.size:
        raise _neither_shape(grid, f"{len(body.cells)} rows of {body.cells.shape[1]} cells")
    refuse_ragged(body, labels)
    values = _with_blank_edges(numbers_in(body, reading))
    if len(values) != values.shape[1]:
        raise _neither_shape(grid, f"{len(values)} rows of {values.shape[1]} numbers")
    values = _with_diagonal(values)
    if labels and len(values) > len(labels):  # the first item of a lower triangle has a label and no numbers
        if len(above) != 1 or not np.isnan(values[0]).all():
            raise _neither_shape(grid, "a triangle with one label too few")
        labels = [*above, *labels]
    account.set_aside(top - bool(above and labels[: len(above)] == above), "row", "above the matrix")
    return Matrix(grid.source, labels or numbered(len(values)), values)


def _is_prose(cells: np.ndarray) -> bool:
    """A title or a row of labels, rather than numbers with at most a label or a stray word."""
    words, numbers = sum(map(is_word, cells)), sum(map(is_number, cells))
    return (is_word(cells[0]) and (words > max(numbers, 1) or not numbers)) or words > 2


def _starts_with_labels(body: Grid) -> bool:
    """Mostly words, or a name such as 007, or NA at the tip of a triangle whose diagonal is not otherwise blank."""
    first = body.cells[:, 0]
    is_triangle = (
        not body.cells[np.triu_indices(len(first), 1, body.cells.shape[1])].any() if len(first) < 6000 else False
    )
    named_tip = (
        is_triangle and not is_number(first[0]) and first[0] != "" and all(map(is_number, body.cells.diagonal()[1:]))
    )
    return 2 * sum(map(is_word, first)) > len(first) or any(re.fullmatch(r"0\d+", cell) for cell in first) or named_tip


def _counts_up(cells: np.ndarray) -> bool:
    return all(cell.isdigit() for cell in cells) and bool((np.diff(cells.astype(int)) == 1).all())


def _with_blank_edges(values: np.ndarray) -> np.ndarray:
    """A triangle's last row or column may be blank, and is then not in the file."""
    if len(values) == values.shape[1] + 1 and np.isnan(values[np.triu_indices(values.shape[1])]).all():
        return np.pad(values, ((0, 0), (0, 1)), constant_values=np.nan)
    if len(values) == values.shape[1] - 1 and not np.nan_to_num(np.tril(values)).any():
        return np.pad(values, ((0, 1), (0, 0)), constant_values=np.nan)
    return values


def _with_diagonal(values: np.ndarray) -> np.ndarray:
    """A triangle's long edge is its diagonal if it is constant or stands apart. Otherwise the diagonal was left out."""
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


def _neither_shape(grid: Grid, found: str) -> StudyError:
    first = ", ".join(repr(cell) for cell in grid.cells[0, :6] if cell)
    return StudyError(
        f"{grid.source}: neither a square matrix nor a table of pairs: it starts {first}, and has {found}. If two"
        ' columns name the items, give them in study.toml under [columns], as item_a = "..." and item_b = "...".'
    )
