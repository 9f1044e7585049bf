"""How far the ratings' own noise leaves each item's place open."""

import numpy as np

from analysis.scaling.diagnostics import radius
from analysis.scaling.likelihood import fit_likelihood
from analysis.scaling.rating_start import Starts
from analysis.scaling.rating_table import NumberedRatings


def least_errors(ratings: NumberedRatings, points: np.ndarray, shown: int) -> np.ndarray:
    """Items × shown × shown: each item's posterior covariance on the first axes, were all others known.

    `points` have a radius of 1. The weight of each pair comes from a likelihood fit that starts at them.
    """
    items, axes = points.shape
    fit = fit_likelihood(ratings, Starts(axes, n_init=1, seed=0, given=points))
    slopes = fit.link.at(fit.space.distances)[1] * radius(fit.space.points)
    gaps = points[ratings.first] - points[ratings.second]
    strength = fit.weights * slopes**2 / (gaps**2).sum(axis=1).clip(min=1e-12)
    information = np.tile(axes * np.eye(shown), (items, 1, 1))
    for one, other in np.ndindex(shown, shown):
        for end in (ratings.first, ratings.second):
            information[:, one, other] += np.bincount(end, strength * gaps[:, one] * gaps[:, other], items)
    return np.linalg.inv(information)
