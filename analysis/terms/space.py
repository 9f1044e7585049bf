"""From term counts to a space of documents."""

import numpy as np
from scipy import sparse

from analysis.scaling.classical import axes_of_squares
from analysis.study.angles import angular_dissimilarities, ppmi


def document_space(counts: sparse.csr_array, axes: int) -> np.ndarray:
    """Classical scaling of the angles between PPMI vectors. Its first columns are the space in fewer dimensions."""
    angles = angular_dissimilarities(ppmi(counts))
    return axes_of_squares(np.square(angles, out=angles), axes)
