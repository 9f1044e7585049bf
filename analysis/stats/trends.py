"""Does a feature change across a space by more than chance?

Kappa cannot say so in a small study: it sees half of the items, and a plane parts a few points however they are
labelled. This test regresses the feature on the coordinates of every item that has it, as vegan's `envfit` does.
"""

import numpy as np
from scipy.linalg import orth
from scipy.stats import rankdata

from analysis.stats.permutations import item_permutations, westfall_young

_CELLS_AT_ONCE = 4_000_000


def score_trends(
    points: np.ndarray, values: np.ndarray, shuffles: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """R² for each column of `values`, and its p-value, which is corrected over the columns.

    R² is that of the values or of their ranks, whichever is higher, so that neither skew nor a stray value hides a
    trend. The permutations of the items face the same choice.
    """
    patterns, pattern_of = np.unique(~np.isnan(values), axis=1, return_inverse=True)
    at_once = 1 + _CELLS_AT_ONCE // (points.shape[1] * max(values.shape))
    fits = np.zeros((1 + shuffles, values.shape[1]))
    for start in range(0, 1 + shuffles, at_once):
        orders = item_permutations(len(points), min(at_once, 1 + shuffles - start), rng)
        if start == 0:
            orders[0] = np.arange(len(points))  # the first row is the feature as rated
        for number, rated in enumerate(patterns.T):
            if rated.sum() < 3:
                continue
            own = pattern_of == number
            among_rated = (np.cumsum(rated) - 1)[orders[rated[orders]]].reshape(len(orders), -1)
            fits[start : start + at_once, own] = _r_squared(points[rated], values[rated][:, own], among_rated)
    return fits[0], westfall_young(fits[0], fits[1:])


def _r_squared(points: np.ndarray, values: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """orders × columns of `values`."""
    basis = orth(points - points.mean(axis=0))[orders].swapaxes(1, 2)
    fits = []
    for form in (values, rankdata(values, axis=0)):
        centred = form - form.mean(axis=0)
        fits.append(((basis @ (centred / np.linalg.norm(centred, axis=0).clip(min=1e-6))) ** 2).sum(axis=1))
    return np.maximum(*fits).round(9)  # a perfect fit is the same under every order
