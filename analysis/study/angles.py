"""The dissimilarity of documents: the angle between their weighted term counts."""

import numpy as np
from scipy import sparse

_DENSE_SHARE = 0.03  # a term in more of the documents than this is multiplied faster by BLAS
_ROWS_AT_ONCE = 1000


def ppmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Positive pointwise mutual information: max(0, log p(document, term) / (p(document) p(term)))."""
    entries = sparse.coo_array(counts)
    expected = counts.sum(axis=1)[entries.row] * counts.sum(axis=0)[entries.col] / counts.sum()
    weights = sparse.csr_array((np.log(entries.data / expected).clip(min=0), entries.coords), shape=counts.shape)
    weights.eliminate_zeros()
    return weights


def angular_dissimilarities(vectors: sparse.csr_array) -> np.ndarray:
    """The angle between each two rows, times 2/π. An empty row is at a right angle to all."""
    count = vectors.shape[0]
    units = sparse.diags_array(1 / np.sqrt((vectors**2).sum(axis=1)).clip(min=1e-300)) @ vectors
    frequent = np.bincount(units.indices, minlength=units.shape[1]) > _DENSE_SHARE * count
    dense, rare = units[:, frequent].toarray(), units[:, ~frequent]
    angles = np.empty((count, count))
    for top in range(0, count, _ROWS_AT_ONCE):
        band = slice(top, top + _ROWS_AT_ONCE)
        cosines = dense[band] @ dense[top:].T + (rare[band] @ rare[top:].T).toarray()
        angles[band, top:] = np.arccos(cosines.clip(max=1)) * (2 / np.pi)
        angles[top:, band] = angles[band, top:].T
    np.fill_diagonal(angles, 0)
    return angles
