"""How far the judgements' own noise leaves each item's place open.

Each function gives items × shown × shown: an item's posterior covariance on the first axes, were all others known.
`points` have a radius of 1. The weight of each pair comes from a likelihood fit that starts at them.
"""

import numpy as np

from analysis.scaling.choice_likelihood import fit_choices_from, information_by_pair
from analysis.scaling.choice_table import NumberedChoices
from analysis.scaling.diagnostics import radius
from analysis.scaling.likelihood import fit_likelihood
from analysis.scaling.rating_start import Starts
from analysis.scaling.rating_table import NumberedRatings


def errors_of_ratings(ratings: NumberedRatings, points: np.ndarray, shown: int) -> np.ndarray:
    fit = fit_likelihood(ratings, Starts(points.shape[1], n_init=1, seed=0, given=points))
    slopes = fit.link.at(fit.space.distances)[1] * radius(fit.space.points)
    return _covariances(ratings.first, ratings.second, fit.weights * slopes**2, points, shown)


def errors_of_choices(choices: NumberedChoices, points: np.ndarray, shown: int) -> np.ndarray:
    fit = fit_choices_from(choices, points)
    precision = information_by_pair(choices, fit) * radius(fit.space.points) ** 2
    return _covariances(choices.first, choices.second, precision, points, shown)


def _covariances(
    first: np.ndarray, second: np.ndarray, precision: np.ndarray, points: np.ndarray, shown: int
) -> np.ndarray:
    """`precision` is that of each pair's distance."""
    items, axes = points.shape
    gaps = points[first] - points[second]
    strength = precision / (gaps**2).sum(axis=1).clip(min=1e-12)
    information = np.tile(axes * np.eye(shown), (items, 1, 1))
    for one, other in np.ndindex(shown, shown):
        for end in (first, second):
            information[:, one, other] += np.bincount(end, strength * gaps[:, one] * gaps[:, other], items)
    return np.linalg.inv(information)
