"""From a user's matrix to a checked list of rated pairs."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analysis.scaling.halves import dense_pairs, is_mirrored, refuse_other_tables, sparse_pairs
from analysis.scaling.labels import in_order_of, is_default, label_positions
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
    first, second, values = sparse_pairs(matrix) if sparse.issparse(matrix) else dense_pairs(matrix)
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
    refuse_other_tables(matrix, first, second, values)
    return RatedPairs(labels, first, second, values, pair_weights)


def square_matrix(table: Any, name: str) -> tuple[Any, pd.Index]:
    """The numbers and item labels of a square array, sparse matrix or DataFrame. Columns are matched by label."""
    labels = None
    if isinstance(table, pd.DataFrame):
        table = _with_matched_columns(table, name) if len(table) == table.shape[1] else table
        labels = table.index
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


def _with_matched_columns(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """The columns in the order of the rows, whose labels name the items."""
    rows, columns = table.index, table.columns
    if rows.has_duplicates:
        raise ValueError(f"The {name} have the label {rows[rows.duplicated()][0]!r} twice.")
    found = label_positions(rows, columns)
    if (found >= 0).all():
        return table.iloc[:, found]
    # Without labels to match, only the numbers can show that row i and column i are the same item.
    if is_default(rows) or is_default(columns) or (found < 0).all():
        if not is_mirrored(table.to_numpy(float, na_value=np.nan)):
            raise ValueError(
                f"The rows and columns of the {name} have different labels, and the two halves differ. Label both"
                " sides alike. If this is a table of features, pass its distances, such as squareform(pdist(X))."
            )
        return table.set_axis(columns) if is_default(rows) else table
    raise ValueError(f"The {name} have a row {rows[found.argmin()]!r}, but no such column.")


def why_disconnected(labels: pd.Index, first: np.ndarray, second: np.ndarray, link: str = "rated pair") -> str | None:
    """What keeps these distinct pairs from tying all items into one space, if anything does."""
    count = len(labels)
    if len(first) > (count - 1) * (count - 2) // 2:  # too many pairs to leave any item out
        return None
    group_of = linked_groups(count, first, second)
    sizes = np.bincount(group_of)
    if len(sizes) == 1:
        return None
    if np.sort(sizes)[-2] == 1:
        return f"These items have no {link}: {listing(labels[sizes[group_of] == 1])}. Rate them or remove them."
    largest = group_of == sizes.argmax()
    return (
        f"The items are not connected: no {link} links {listing(labels[largest])} with {listing(labels[~largest])}."
        f" They fall into {len(sizes):,} groups, of {listing(np.sort(sizes)[::-1], 10)} items. Rate some pairs across"
        " the groups, or analyse the largest alone."
    )


def linked_groups(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each item, the number of the group that rated pairs tie it into."""
    graph = sparse.coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def _weights_at(weights: Any, labels: pd.Index, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    matrix, own_labels = square_matrix(weights, "weights")
    if len(own_labels) != len(labels):
        raise ValueError(f"The weights are for {len(own_labels)} items, and the dissimilarities for {len(labels)}.")
    if isinstance(weights, pd.DataFrame):
        position = in_order_of(labels, own_labels, "the weights")
        first, second = position[first], position[second]
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(matrix)
    above, below = (np.nan_to_num(side, posinf=np.inf) for side in (matrix[first, second], matrix[second, first]))
    if not (np.isfinite(above + below) & (np.minimum(above, below) >= 0)).all():
        raise ValueError("The weights must be finite and not negative.")
    return np.where((above > 0) & (below > 0), (above + below) / 2, above + below).astype(float)


def checked_search(n_components: Any, n_init: Any, items: int) -> tuple[int, int]:
    """The axes and the starts that a likelihood estimator was asked for."""
    if not isinstance(n_components, Integral) or not 1 <= int(n_components) < items:
        raise ValueError(f"n_components must be a whole number from 1 to {items - 1}; got {n_components!r}.")
    if not isinstance(n_init, Integral) or n_init < 1:
        raise ValueError(f"n_init must be a whole number of at least 1; got {n_init!r}.")
    return int(n_components), int(n_init)
