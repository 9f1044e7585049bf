"""What the two halves and the diagonal of a square matrix say about it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

_BAND = 256  # rows at a time, so that no temporary is as large as the matrix
_ROUNDING = 1e-5  # a little more than single precision leaves
_PAIRS_LOOKED_AT = 100_000
_HIGH_DIAGONAL, _LOW_DIAGONAL = 0.75, 0.15  # the share of the other values that lie below it
_RELATED_HALVES = 0.9  # their correlation


def dense_pairs(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The two items and the value of each pair that has one. Halves that are both filled in are averaged."""
    count, found = len(matrix), 0
    first, second, values = (np.empty(count * (count - 1) // 2, kind) for kind in (np.uint32, np.uint32, float))
    combine = _filled_side if _zeros_are_unfilled(matrix) else _mean_of_sides
    for top, above, below in _bands(matrix):
        combined = combine(above, below)
        rows, columns = np.nonzero(np.triu(~np.isnan(combined), 1))
        into = slice(found, found + len(rows))
        first[into], second[into], values[into] = rows + top, columns + top, combined[rows, columns]
        found += len(rows)
    return first[:found], second[:found], values[:found]


def is_mirrored(matrix: np.ndarray) -> bool:
    """Whether the two halves agree wherever neither is zero or blank."""
    for _, above, below in _bands(matrix):
        both = (np.abs(above) > 0) & (np.abs(below) > 0)
        if not np.allclose(above[both], below[both], rtol=_ROUNDING, atol=0):
            return False
    return True


def _zeros_are_unfilled(matrix: np.ndarray) -> bool:
    """Whether some values face a zero while all the rest are mirrored, as in `np.triu(d)`."""
    if np.count_nonzero(matrix == 0) == np.count_nonzero(matrix.diagonal() == 0):
        return False
    return bool(((matrix == 0) & (matrix.T != 0) & ~np.isnan(matrix.T)).any()) and is_mirrored(matrix)


def filled_in(matrix: np.ndarray) -> np.ndarray:
    """A square matrix, with a half that was left at zero taken from the other. Any other array is left as it is."""
    is_triangle = matrix.shape == matrix.T.shape and _zeros_are_unfilled(matrix)
    return _filled_side(matrix, matrix.T) if is_triangle else matrix


def _bands(matrix: np.ndarray) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    for top in range(0, len(matrix), _BAND):
        yield top, matrix[top : top + _BAND, top:].astype(float), matrix[top:, top : top + _BAND].T.astype(float)


def _filled_side(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """An unfilled zero that faces NaN leaves the pair missing."""
    return np.where(above == 0, below, np.where(below == 0, above, _mean_of_sides(above, below)))


def _mean_of_sides(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        mean = above / 2 + below / 2
    if np.isfinite(mean).all():
        return mean
    mean = np.where(np.isnan(above), below, np.where(np.isnan(below), above, mean))
    return np.where(np.isinf(above) | np.isinf(below), np.inf, mean)


def sparse_pairs(matrix: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A stored entry is a rated pair, even if it is zero."""
    entries = sparse.coo_array(matrix)
    kept = (entries.row != entries.col) & ~np.isnan(entries.data)
    rows, columns, count = entries.row[kept].astype(np.int64), entries.col[kept].astype(np.int64), matrix.shape[0]
    pairs, pair_of = np.unique(np.minimum(rows, columns) * count + np.maximum(rows, columns), return_inverse=True)
    values = np.bincount(pair_of, entries.data[kept]) / np.bincount(pair_of)
    return (pairs // count).astype(np.uint32), (pairs % count).astype(np.uint32), values


def refuse_other_tables(matrix: Any, first: np.ndarray, second: np.ndarray, values: np.ndarray) -> None:
    """Refuse similarities, and a table of features that happens to be square. The diagonal gives both away.

    A diagonal that is blank or zero shows nothing.
    """
    diagonal = matrix.diagonal()
    diagonal = diagonal[~np.isnan(diagonal)]
    if not diagonal.any():
        return
    some = slice(None, None, 1 + len(values) // _PAIRS_LOOKED_AT)
    first, second, values = first[some], second[some], values[some]
    if is_ordinary_among(diagonal, values):
        _refuse_unmirrored(matrix, first, second)
    if is_high_among(diagonal, values):
        raise ValueError(
            "The diagonal is above most other values, so these look like similarities. Reverse them first, or"
            " set the diagonal to 0 if they are dissimilarities."
        )


def _height_among(selves: np.ndarray, others: np.ndarray) -> float:
    """The share of the other pairs' values that lie below those of items against themselves. Ties count half."""
    ordered = np.sort(others)
    places = np.searchsorted(ordered, selves, "left") + np.searchsorted(ordered, selves, "right")
    return float(places.mean() / 2 / len(ordered))


def is_ordinary_among(selves: np.ndarray, others: np.ndarray) -> bool:
    return _LOW_DIAGONAL < _height_among(selves, others) < 1 - _LOW_DIAGONAL


def correlates_below(halves: np.ndarray, level: float) -> bool:
    """For 2 × pairs without blanks. A half that never varies has no correlation."""
    return bool(np.ptp(halves, axis=1).all() and np.corrcoef(halves)[0, 1] < level)


def is_high_among(selves: np.ndarray, others: np.ndarray) -> bool:
    """Where most pairs share the top value, even values at the top rank no higher than the middle."""
    return _height_among(selves, others) > _HIGH_DIAGONAL or bool(np.median(selves) >= others.max())


def _refuse_unmirrored(matrix: Any, first: np.ndarray, second: np.ndarray) -> None:
    """For a matrix whose diagonal looks like any other of its values."""
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(matrix)
    halves = np.array([matrix[first, second], matrix[second, first]], float)
    if not np.nan_to_num(halves).any(axis=1).all() and np.nanstd(matrix.diagonal()) > 0:
        raise ValueError(
            "The diagonal of this triangle holds ordinary values, so it seems to lack one item's row and another's"
            " column. Add them, with a diagonal of zeros."
        )
    halves = halves[:, np.isfinite(halves).all(axis=0)]
    if halves.shape[1] > 2 and correlates_below(halves, _RELATED_HALVES):
        raise ValueError(
            "This is not a matrix of dissimilarities: its two halves differ, and its diagonal is no lower than the"
            " rest. If it is a table of features, pass its distances, such as squareform(pdist(X))."
        )
