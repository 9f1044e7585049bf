"""New items in a fixed space."""

import numpy as np
from scipy.optimize import least_squares

_NEAREST_STARTS = 4


def place(anchors: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The point whose distances to `anchors` best match `targets`, in least squares.

    Starts from the linear solution of the squared equations, and from beside each of the nearest anchors.
    """

    def misfit(point: np.ndarray) -> np.ndarray:
        return np.linalg.norm(point - anchors, axis=1) - targets

    def slopes(point: np.ndarray) -> np.ndarray:
        gaps = point - anchors
        return gaps / np.linalg.norm(gaps, axis=1, keepdims=True).clip(min=1e-300)

    excess = (anchors**2).sum(axis=1) - targets**2
    linear = np.linalg.lstsq(2 * (anchors - anchors.mean(axis=0)), excess - excess.mean())[0]
    starts = [linear, *(0.95 * anchors[np.argsort(targets)[:_NEAREST_STARTS]] + 0.05 * linear)]
    fits = [least_squares(misfit, start, slopes, method="lm", xtol=1e-12, ftol=1e-12) for start in starts]
    return min(fits, key=lambda fit: fit.cost).x
