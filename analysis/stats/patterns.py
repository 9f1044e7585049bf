"""How strongly values on pairs follow any layout of the items."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh

_MOST_ITEMS_FOR_DENSE = 150


def strongest_pattern(items: int, first: np.ndarray, second: np.ndarray, values: np.ndarray, axes: int) -> float:
    """The most that Σ value × distance² can be, over layouts with so many orthogonal axes of length 1.

    That is the sum of the leading eigenvalues of the Laplacian whose edges weigh `values`. A pair may occur repeatedly.
    """
    if not values.any():
        return 0.0
    edges = sparse.csr_array((values, (first, second)), shape=(items, items))
    edges = edges + edges.T
    laplacian = sparse.diags_array(edges.sum(axis=0)) - edges
    if items <= _MOST_ITEMS_FOR_DENSE:
        return float(np.linalg.eigvalsh(laplacian.toarray())[-axes:].sum())
    start = np.random.default_rng(0).normal(size=items)
    return float(eigsh(laplacian, axes, which="LA", v0=start, tol=1e-6, return_eigenvectors=False).sum())
