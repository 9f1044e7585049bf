"""From a user's matrix to a checked list of rated pairs."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analysis.wording import listing


class RatedPairs(NamedTuple):
    """Each pair that has a dissimilarity and a positive weight, once. `weights` is empty when none were given."""

    labels: pd.Index
    first: np.ndarray
    second: np.ndarray
    values: np.ndarray
    weights: np.ndarray


def rated_pairs(dissimilarities: Any, weights: Any = None) -> RatedPairs:
    """Average the two triangles, ignore the diagonal and drop what is missing."""
    matrix, labels = square_matrix(dissimilarities, "dissimilarities")
    first, second, values = _sparse_pairs(matrix) if sparse.issparse(matrix) else _dense_pairs(matrix)
    pair_weights = np.empty(0)
    if weights is not None:
        pair_weights = _weights_at(weights, labels, first, second)
        kept = pair_weights > 0
        first, second, values, pair_weights = first[kept], second[kept], values[kept], pair_weights[kept]
    if np.isinf(values).any():
        at = np.isinf(values).argmax()
        raise ValueError(
            f"The dissimilarity of {labels[first[at]]} and {labels[second[at]]} is infinite."
            " Use NaN for a missing pair."
        )
    if problem := why_disconnected(labels, first, second):
        raise ValueError(problem)
    if values.min() == values.max():
        raise ValueError(f"All dissimilarities equal {values[0]:g}, so they say nothing about where items lie.")
    if (matrix.diagonal() > max(values.max(), 0)).all():
        raise ValueError(
            "The diagonal is above every other value, so these look like similarities. Reverse them first."
        )
    return RatedPairs(labels, first, second, values, pair_weights)


def square_matrix(table: Any, name: str) -> tuple[Any, pd.Index]:
    """The numbers and item labels of a square array, sparse matrix or DataFrame. Columns are matched by label."""
    labels = None
    if isinstance(table, pd.DataFrame):
        labels = table.index
        if labels.has_duplicates:
            raise ValueError(f"The {name} have the label {labels[labels.duplicated()][0]!r} twice.")
        if set(labels) == set(table.columns):
            table = table.loc[:, labels]
        elif len(labels) == table.shape[1] and len(labels.intersection(table.columns)):
            raise ValueError(f"The {name} have a row {labels.difference(table.columns)[0]!r}, but no such column.")
    if isinstance(table, np.ma.MaskedArray):
        table = np.ma.filled(table.astype(float), np.nan)
    matrix = table if sparse.issparse(table) else np.asarray(table)
    if matrix.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: the {name} must be real numbers.")
    if matrix.dtype.kind != "f":
        matrix = table.to_numpy(float, na_value=np.nan) if labels is not None else matrix.astype(float)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"The {name} must be a square matrix, items by items; got shape {matrix.shape}.")
    if matrix.shape[0] < 3:
        raise ValueError(f"Scaling needs at least 3 items; got n_samples={matrix.shape[0]}.")
    return matrix, pd.RangeIndex(matrix.shape[0]) if labels is None else labels


def why_disconnected(labels: pd.Index, first: np.ndarray, second: np.ndarray) -> str | None:
    """What keeps these distinct pairs from tying all items into one space, if anything does."""
    count = len(labels)
    if len(first) > (count - 1) * (count - 2) // 2:  # too many pairs to leave any item out
        return None
    graph = sparse.coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    groups, group_of = connected_components(graph, directed=False)
    if groups == 1:
        return None
    sizes = np.bincount(group_of)
    if sizes.min() == 1:
        return f"These items have no rated pair: {listing(labels[sizes[group_of] == 1])}. Rate them or remove them."
    apart = group_of == sizes.argmin()
    return (
        f"The items are not connected: no rated pair links {listing(labels[apart])} with {listing(labels[~apart])}. "
        "Rate some pairs across the groups, or analyse each group alone."
    )


def _mean_of_sides(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    above, below = above.astype(float), below.astype(float)
    with np.errstate(invalid="ignore"):
        mean = np.where(np.isnan(above), below, np.where(np.isnan(below), above, above / 2 + below / 2))
    return np.where(np.isinf(above) | np.isinf(below), np.inf, mean)


def _dense_pairs(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Band by band, so that no temporary is as large as the matrix."""
    count, band, found = len(matrix), 256, 0
    first, second, values = (np.empty(count * (count - 1) // 2, kind) for kind in (np.uint32, np.uint32, float))
    for top in range(0, count, band):
        means = _mean_of_sides(matrix[top : top + band, top:], matrix[top:, top : top + band].T)
        rows, columns = np.nonzero(np.triu(~np.isnan(means), 1))
        into = slice(found, found + len(rows))
        first[into], second[into], values[into] = rows + top, columns + top, means[rows, columns]
        found += len(rows)
    return first[:found], second[:found], values[:found]


def _sparse_pairs(matrix: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A stored entry is a rated pair, even if it is zero."""
    entries = sparse.coo_array(matrix)
    kept = (entries.row != entries.col) & ~np.isnan(entries.data)
    rows, columns, count = entries.row[kept].astype(np.int64), entries.col[kept].astype(np.int64), matrix.shape[0]
    pairs, pair_of = np.unique(np.minimum(rows, columns) * count + np.maximum(rows, columns), return_inverse=True)
    values = np.bincount(pair_of, entries.data[kept]) / np.bincount(pair_of)
    return (pairs // count).astype(np.uint32), (pairs % count).astype(np.uint32), values


def _weights_at(weights: Any, labels: pd.Index, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    matrix, own_labels = square_matrix(weights, "weights")
    if len(own_labels) != len(labels):
        raise ValueError(f"The weights are for {len(own_labels)} items, and the dissimilarities for {len(labels)}.")
    if isinstance(weights, pd.DataFrame) and not isinstance(labels, pd.RangeIndex):
        position = own_labels.get_indexer(labels)
        if (position < 0).any():
            raise ValueError(f"The weights lack these items: {listing(labels[position < 0])}.")
        first, second = position[first], position[second]
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(matrix)
    above, below = (np.nan_to_num(side, posinf=np.inf) for side in (matrix[first, second], matrix[second, first]))
    if not (np.isfinite(above + below) & (np.minimum(above, below) >= 0)).all():
        raise ValueError("The weights must be finite and not negative.")
    return np.where((above > 0) & (below > 0), (above + below) / 2, above + below).astype(float)
