"""Arrays of numbers without a table round them: a matrix, its upper triangle as a vector, or a stack of either."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from analysis.readers.errors import MAX_ITEMS, StudyError, within_limit
from analysis.readers.matrix_pairs import Matrix, numbered


def items_for(pairs: int) -> int:
    """How many items have this many pairs, or 0 if none do."""
    items = (1 + math.isqrt(1 + 8 * pairs)) // 2
    return items if items * (items - 1) // 2 == pairs else 0


def is_list_of_rows(values: np.ndarray) -> bool:
    """Whether a long, narrow array starts with two columns of item numbers, and so is a table."""
    if values.ndim != 2 or not 3 <= values.shape[1] <= 6 or len(values) <= values.shape[1] + 2:
        return False
    return bool(np.isfinite(values[:, :2]).all() and not (values[:, :2] % 1).any())


def as_matrices(
    source: str, array: Any, labels: list[str] | None = None, rater: str | None = None, vectors: bool = False
) -> Iterator[Matrix]:
    """One matrix for each rater. `vectors` says that the rows of a square array are each a triangle."""
    if np.iscomplexobj(array):
        raise ValueError("the numbers are complex")
    values = np.asarray(array, float)
    for layer in _layers(values, vectors):
        items = items_for(len(layer)) if layer.ndim == 1 else len(layer)
        within_limit(source, items, MAX_ITEMS, "items")
        if not items or layer.shape[1:] not in ((), (items,)) or (labels and len(labels) != items):
            raise StudyError(f"{source}: an array of shape {values.shape} is not a square matrix of the items.")
        if labels and len(set(labels)) < items:
            raise StudyError(f"{source}: the label {max(labels, key=labels.count)!r} is duplicated.")
        matrix = layer if layer.ndim == 2 else np.full((items, items), np.nan)
        if layer.ndim == 1:
            matrix[np.triu_indices(items, 1)] = layer
        if np.isinf(off_diagonal := np.where(np.eye(items), 0, matrix)).any():
            row, column = np.argwhere(np.isinf(off_diagonal))[0] + 1
            raise StudyError(
                f"{source}, row {row}, column {column}: the value is infinite. Use NaN for a missing pair."
            )
        yield Matrix(source, labels or numbered(items), np.where(np.isinf(matrix), np.nan, matrix), rater)


def _layers(values: np.ndarray, vectors: bool) -> np.ndarray:
    """With the raters on the first axis. In a cube, they are on the axis that leaves the matrices most symmetric."""
    if values.ndim < 2 or (values.ndim == 2 and len(values) == values.shape[1] and not vectors):
        return np.atleast_1d(values)[None]
    if values.ndim == 3 and len(set(values.shape)) == 1:
        raters_last = np.nansum(abs(values - values.swapaxes(0, 1))) < np.nansum(abs(values - values.swapaxes(1, 2)))
    else:
        raters_last = values.ndim == 3 and values.shape[0] == values.shape[1]
    return np.moveaxis(values, -1, 0) if raters_last else values
