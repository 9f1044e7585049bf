"""Many linear SVMs on one set of points."""

from typing import Any

import numpy as np

from analysis.hyperplanes.kernels.newton import LAYOUT, Workspace, solve_all
from analysis.parallel import run_tasks

_WORK_PER_TASK = 1e9  # problems × points × axes²: a tenth of a second or so


def linear_svms(
    points: Any, labels: Any, C: float = 1.0, class_weight: str | None = None, n_jobs: int | None = -1
) -> tuple[np.ndarray, np.ndarray]:
    """Train one SVM per column of `labels`, each the exact solution of what `LinearSVC(dual=False)` minimises.

    That is the squared hinge loss, with the intercept penalised like a weight.

    Parameters
    ----------
    points : array of shape (items, dimensions)
    labels : array of shape (items, problems)
        +1, -1, or 0 to leave an item out of a problem. A vector is one problem.
    C : float
    class_weight : None or "balanced"
        "balanced" weights the two classes of each problem equally, as scikit-learn does.
    n_jobs : int
        Threads for large batches; -1 uses every core.

    Returns
    -------
    coef : ndarray of shape (problems, dimensions)
    intercept : ndarray of shape (problems,)
    """
    points, signs = _checked(points, labels)
    if not 0 < C < np.inf:
        raise ValueError(f"C must be a positive number; got {C!r}.")
    if class_weight not in (None, "balanced"):
        raise ValueError(f"class_weight must be None or 'balanced'; got {class_weight!r}.")
    counts = np.column_stack([np.count_nonzero(signs < 0, axis=1), np.count_nonzero(signs > 0, axis=1)])
    if (lacking := (counts == 0).any(axis=1)).any():
        raise ValueError(f"Problem {lacking.argmax()} needs at least one item labelled +1 and one labelled -1.")
    costs = C * counts.mean(axis=1, keepdims=True) / counts if class_weight else np.full(counts.shape, float(C))
    padded = np.ones((len(points), points.shape[1] + 1))
    padded[:, :-1] = points
    gram, size = (
        padded.T @ padded,
        LAYOUT.width * int(1 + _WORK_PER_TASK / LAYOUT.width / padded.size / padded.shape[1]),
    )
    tasks = [(padded, gram, signs[at : at + size], costs[at : at + size]) for at in range(0, len(signs) or 1, size)]
    solutions = np.concatenate(run_tasks(_solve, tasks, n_jobs))
    return solutions[:, :-1], solutions[:, -1]


def _solve(points: np.ndarray, gram: np.ndarray, signs: np.ndarray, costs: np.ndarray) -> np.ndarray:
    solutions = np.empty((len(signs), points.shape[1]))
    solve_all(points, gram, signs, costs, Workspace.allocate(*points.shape), solutions)
    return solutions


def _checked(points: Any, labels: Any) -> tuple[np.ndarray, np.ndarray]:
    """The points, and the labels as problems × items."""
    points, labels = np.asarray(points, float), np.asarray(labels)
    if points.ndim != 2 or not points.size or not np.isfinite(points).all():
        raise ValueError("points must be an array of items × dimensions, without NaN or infinity.")
    if labels.ndim not in (1, 2) or len(labels) != len(points):
        raise ValueError(f"labels needs one row for each of the {len(points)} points; got shape {labels.shape}.")
    if labels.dtype.kind not in "iuf" or not ((labels == 1) | (labels == -1) | (labels == 0)).all():
        raise ValueError("labels must be +1, -1, or 0 for an item that is left out.")
    return points, np.array(np.atleast_2d(labels.T), np.int8, order="C")
