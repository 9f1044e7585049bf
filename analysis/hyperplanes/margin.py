"""The hard-margin SVM, from scikit-learn."""

from typing import Any, NamedTuple

import numpy as np

from analysis.hyperplanes.svm import linear_svms

_NO_SLACK = 1e8  # a C so large that separable points need none


class MaxMargin(NamedTuple):
    coef: np.ndarray
    intercept: float
    margin: float  # the distance from the hyperplane to the nearest point
    support: np.ndarray  # the rows that lie on the margin


def separable(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each problem, whether a hyperplane parts the classes. SVC would take very long to find that none does."""
    return margins(points, labels, *linear_svms(points, labels, _NO_SLACK, n_jobs=1)) > 0


def margins(points: np.ndarray, labels: np.ndarray, coef: np.ndarray, intercept: np.ndarray) -> np.ndarray:
    """For each problem, the least signed distance of a labelled point from the hyperplane: negative if one is wrong."""
    signed = labels * (points @ coef.T + intercept) / np.linalg.norm(coef, axis=1).clip(min=1e-300)
    return np.where(labels != 0, signed, np.inf).min(axis=0)


def max_margin(points: Any, labels: Any) -> MaxMargin:
    """The separating hyperplane farthest from both classes. `labels` holds +1, -1, or 0 for a point left out."""
    from sklearn.svm import SVC

    points, labels = np.asarray(points, float), np.asarray(labels)
    used = np.flatnonzero(labels)
    centre, size = points[used].mean(axis=0), points[used].std(axis=0).max() or 1
    standard = (points - centre) / size
    if not separable(standard, labels[:, None])[0]:
        raise ValueError("No hyperplane separates these classes, so there is no hard margin.")
    machine = SVC(kernel="linear", C=_NO_SLACK, tol=1e-5, max_iter=2_000_000).fit(standard[used], labels[used])
    coef = machine.coef_[0] / size
    return MaxMargin(
        coef, machine.intercept_[0] - coef @ centre, 1 / np.linalg.norm(coef), np.sort(used[machine.support_])
    )
