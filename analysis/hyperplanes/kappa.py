"""Cohen's kappa for many two-class problems at once. Labels are items × problems: +1, -1, or 0 for left out."""

from typing import Any

import numpy as np


def kappa_of_counts(hits: np.ndarray, called: np.ndarray, positives: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Kappa, when `called` of `total` items are called positive and `hits` of those are among the `positives`."""
    disagreement_by_chance = called * (total - positives) + positives * (total - called)
    return 2 * (hits * total - called * positives) / np.where(disagreement_by_chance > 0, disagreement_by_chance, 1)


def kappa(predicted_positive: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Kappa of given predictions, for each problem."""
    called, positive = predicted_positive & (labels != 0), labels > 0
    counts = (np.count_nonzero(mask, axis=0) for mask in (called & positive, called, positive, labels))
    return kappa_of_counts(*counts)


def best_threshold_kappa(scores: Any, labels: Any) -> np.ndarray:
    """The highest kappa of any rule "positive if score > t", for each problem. Equal scores stay on one side.

    Both arguments are items × problems, and a vector is one problem. A label is +1, -1, or 0 for left out.
    """
    scores = np.asarray(scores).reshape(len(scores), -1)
    labels = np.asarray(labels).reshape(len(labels), -1)
    descending = np.ascontiguousarray(-scores.T)
    order = np.argsort(descending, axis=1)
    ranked, signs = np.take_along_axis(descending, order, 1), np.take_along_axis(labels.T, order, 1)
    hits, called = np.cumsum(signs > 0, axis=1), np.cumsum(signs != 0, axis=1)
    kappas = kappa_of_counts(hits, called, hits[:, -1:], called[:, -1:])[:, :-1]
    return np.max(kappas, axis=1, where=np.diff(ranked, axis=1) > 0, initial=0.0)
