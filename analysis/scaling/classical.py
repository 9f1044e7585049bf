"""Torgerson's classical scaling, as a method and as a start."""

from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import LinearOperator, eigsh

from analysis.scaling.descent import evaluate
from analysis.scaling.halves import dense_pairs, refuse_other_tables
from analysis.scaling.kernels.layout import INTERVAL, RATIO, Pairs
from analysis.scaling.problem import Problem
from analysis.scaling.procrustes import with_fixed_signs
from analysis.scaling.validation import square_matrix
from analysis.ties import mid_ranks

_ITEMS_PER_AXIS_FOR_LANCZOS = 40
_SPARSE, _PIVOTS = 0.25, 30


def classical_scaling(dissimilarities: Any, n_components: int = 2) -> np.ndarray:
    """The coordinates whose inner products best match the double-centred squared dissimilarities.

    Parameters
    ----------
    dissimilarities : square array or DataFrame, with no missing pair
    n_components : int

    Returns
    -------
    ndarray of shape (items, n_components)
        In the units of the input. An axis without a positive eigenvalue is zero.
    """
    if sparse.issparse(dissimilarities):
        raise ValueError("Classical scaling needs every pair. For a sparse matrix, use MDS.")
    matrix, labels = square_matrix(dissimilarities, "dissimilarities")
    if not 1 <= n_components < len(labels):
        raise ValueError(f"n_components must be from 1 to {len(labels) - 1} for {len(labels)} items.")
    first, second, values = dense_pairs(matrix)
    if 2 * len(values) < len(labels) * (len(labels) - 1) or np.isinf(values).any() or values.min() < 0:
        raise ValueError("Classical scaling needs every pair, finite and not negative. MDS takes missing pairs.")
    refuse_other_tables(matrix, first, second, values)
    squares = np.zeros(matrix.shape)
    squares[first, second] = squares[second, first] = np.square(values, out=values)
    return axes_of_squares(squares, n_components)


def classical_start(problem: Problem, axes: int) -> np.ndarray:
    """Classical scaling of the rated pairs, with the others set to the mean.

    Ordinal data enter as ranks, so that the start, like the fit, is the same under any monotone rescaling.
    """
    pairs = problem.screening
    if pairs.model in (INTERVAL, RATIO):
        squares = (pairs.values - (pairs.values[0] if pairs.model == INTERVAL else 0)) ** 2
    else:
        squares = mid_ranks(pairs.edges)
    if problem.is_symmetric:  # among equal eigenvalues, the linear algebra library would choose the axes
        squares = squares * np.random.default_rng(0).uniform(0.99, 1.01, len(squares))
    shape, density = (pairs.items, pairs.items), 2 * len(squares) / (pairs.items * (pairs.items - 1))
    excess = sparse.coo_array(((squares / squares.mean() - 1) / density, (pairs.first, pairs.second)), shape=shape)
    # Centring turns the mean that was taken from every pair into a constant on the diagonal.
    if density > _SPARSE:
        half = excess.toarray()
        np.fill_diagonal(half, -0.5)
    else:
        half = excess.tocsr() - sparse.eye_array(pairs.items) / 2
    points = axes_of_squares(half + half.T, axes)
    if density <= _SPARSE:
        points = min(points, _unfolded(pairs, squares, axes), key=lambda start: evaluate(pairs, start)[0])
    # Rounding hides the last bits, in which linear algebra libraries differ from CPU to CPU.
    return np.round(points / np.abs(points).max(), 3)


def _unfolded(pairs: Pairs, squares: np.ndarray, axes: int) -> np.ndarray:
    """Classical scaling of shortest paths from a few pivots, for when only near neighbours were rated.

    There the missing pairs are all far, and setting them to the mean leaves the configuration crumpled.
    """
    lengths = np.sqrt(squares / squares.mean()) + 1e-6
    graph = sparse.csr_array(
        (lengths, (pairs.first.astype(np.int32), pairs.second.astype(np.int32))), (pairs.items,) * 2
    )
    pivots = np.random.default_rng(0).permutation(pairs.items)[: _PIVOTS + axes]
    paths = np.nan_to_num(dijkstra(graph, directed=False, indices=pivots).T, posinf=lengths.max()) ** 2
    left, singular, _ = np.linalg.svd(
        paths - paths.mean(axis=0) - paths.mean(axis=1)[:, None] + paths.mean(), full_matrices=False
    )
    return with_fixed_signs(left[:, :axes] * np.sqrt(singular[:axes]))


def axes_of_squares(squares: Any, axes: int) -> np.ndarray:
    """The leading eigenvectors of −½ J·squares·J, each scaled by the root of its eigenvalue."""
    count = squares.shape[0]

    def inner_products(vectors: np.ndarray) -> np.ndarray:
        product = squares @ (vectors - vectors.mean(axis=0)).astype(squares.dtype)
        return (product.mean(axis=0) - product) / 2

    if count > max(200, _ITEMS_PER_AXIS_FOR_LANCZOS * axes):
        operator = LinearOperator((count, count), matvec=inner_products, dtype=float)
        start = np.random.default_rng(0).normal(size=count)
        values, vectors = eigsh(operator, axes, which="LA", v0=start, tol=1e-10)
    else:
        dense = squares.toarray() if sparse.issparse(squares) else squares
        means = dense.mean(axis=0)
        centred = (means + means[:, None] - means.mean() - dense) / 2
        values, vectors = linalg.eigh(centred, subset_by_index=(count - axes, count - 1), overwrite_a=True)
    return with_fixed_signs((vectors * np.sqrt(values.clip(min=0)))[:, ::-1])
