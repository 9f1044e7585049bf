"""Cohen's kappa for many two-class problems at once. Labels are items × problems: +1, -1, or 0 for left out."""

from typing import Any

import numpy as np

from analysis.hyperplanes.kernels.kappa import best_cuts, kappa_of_counts


def kappa(predicted_positive: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Kappa of given predictions, for each problem."""
    called, positive = predicted_positive & (labels != 0), labels > 0
    counts = (np.count_nonzero(mask, axis=0) for mask in (called & positive, called, positive, labels))
    return kappa_of_counts(*counts)


def best_threshold_kappa(scores: Any, labels: Any) -> np.ndarray:
    """The highest kappa of any rule "positive if score > t", for each problem. Equal scores stay on one side.

    Both arguments are items × problems, and a vector is one problem. A label is +1, -1, or 0 for left out.
    A score of NaN is never above the threshold.
    """
    scores = np.require(np.reshape(np.asarray(scores), (len(scores), -1)).T, float, ["C", "W"])
    labels = np.asarray(labels).reshape(len(labels), -1).T
    signs = np.subtract(labels > 0, labels < 0, dtype=np.int8, order="C")
    if scores.shape[1] != signs.shape[1]:
        raise ValueError(f"There are scores for {scores.shape[1]} items, but labels for {signs.shape[1]}.")
    if scores.shape != signs.shape:  # one vector for many problems
        scores, signs = (np.array(own, order="C") for own in np.broadcast_arrays(scores, signs))
    kappas = np.empty(len(scores))
    best_cuts(scores, signs, np.argsort(-scores, axis=1), kappas)
    return kappas
