"""The hard-margin SVM."""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import nnls

from analysis.hyperplanes.svm import linear_svms

_NO_SLACK = 1e8  # a C so large that separable points need none
_FIRM = 1e4  # the weight with which each class's shares are held to a sum of 1
_TOUCHING = 1e-9  # a gap, in units of the points' spread


class MaxMargin(NamedTuple):
    coef: np.ndarray
    intercept: float
    margin: float  # the distance from the hyperplane to the nearest point
    support: np.ndarray  # the rows that lie on the margin


def separable(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each problem, whether a hyperplane parts the classes."""
    return margins(points, labels, *linear_svms(points, labels, _NO_SLACK, n_jobs=1)) > 0


def margins(points: np.ndarray, labels: np.ndarray, coef: np.ndarray, intercept: np.ndarray) -> np.ndarray:
    """For each problem, the least signed distance of a labelled point from the hyperplane: negative if one is wrong."""
    signed = labels * (points @ coef.T + intercept) / np.linalg.norm(coef, axis=1).clip(min=1e-300)
    return np.where(labels != 0, signed, np.inf).min(axis=0)


def max_margin(points: Any, labels: Any) -> MaxMargin:
    """The separating hyperplane farthest from both classes. `labels` holds +1, -1, or 0 for a point left out.

    It halves the shortest line between the classes' convex hulls, which non-negative least squares finds exactly.
    """
    points, labels = np.asarray(points, float), np.asarray(labels)
    used = np.flatnonzero(labels)
    is_high = labels[used] > 0
    if is_high.all() or not is_high.any():
        raise ValueError("A margin needs at least one item labelled +1 and one labelled -1.")
    centred = points[used] - points[used].mean(axis=0)
    size = centred.std(axis=0).max() or 1
    signed = centred.T * labels[used] / size
    target = np.r_[np.zeros(len(signed)), _FIRM, _FIRM]
    shares = nnls(np.vstack([signed, _FIRM * is_high, _FIRM * ~is_high]), target, maxiter=100 * len(used))[0]
    normal = signed @ shares
    along = points[used] @ (normal := normal / max(np.linalg.norm(normal), 1e-300))
    low, high = along[~is_high].max(), along[is_high].min()
    if high - low <= _TOUCHING * size:
        raise ValueError("No hyperplane separates these classes, so there is no hard margin.")
    margin = (high - low) / 2
    return MaxMargin(normal / margin, -(high + low) / 2 / margin, margin, used[shares > 0])
