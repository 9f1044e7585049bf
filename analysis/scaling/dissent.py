"""Raters who agree with each other, but not with the space.

A fit gives less weight to raters whom it explains less, and then explains them less still. That is right for careless
raters. But where two groups attend to different things, it ends with one group's space.
"""

import numpy as np

from analysis.scaling.flags import CONSTANT, RANDOM, flags
from analysis.scaling.raters import Lines, correlations, residuals
from analysis.scaling.rating_table import NumberedRatings

_SIDELINED = 0.8  # a slope, of which the usual is 1
_BACKWARDS = -0.5
_FEWEST = 0.1  # a share of the ratings
_WORTH_HEARING = 0.2  # of the variance that the space explains for the usual rater
_CLEAR = 4  # standard errors


def has_sidelined_a_view(ratings: NumberedRatings, lines: Lines, fitted: np.ndarray) -> bool:
    """Whether the raters with low slopes share much with each other that neither the space nor the other raters do."""
    is_low = (np.abs(lines.slope) < _SIDELINED)[ratings.rater]
    if not _FEWEST <= is_low.mean() < 1:
        return False
    right_way = np.where(lines.slope < _BACKWARDS, -1, 1) * np.sqrt(lines.noise)
    left = residuals(ratings, lines, fitted) * right_way[ratings.rater]
    # Ratings are in order of pair, but a rater may repeat one, and must not count as agreeing with themselves.
    cells, cell = np.unique(
        ratings.pair[is_low].astype(np.int64) * len(lines.slope) + ratings.rater[is_low], return_inverse=True
    )
    pair, own = cells // len(lines.slope), np.bincount(cell, left[is_low]) / np.bincount(cell)
    low, low_sum, low_squares = (np.bincount(pair, values, len(fitted)) for values in (None, own, own**2))
    high, high_sum = (np.bincount(ratings.pair[~is_low], values, len(fitted)) for values in (None, left[~is_low]))
    if not (meetings := low @ (low - 1)):
        return False
    with_each_other = (low_sum**2 - low_squares).sum() / meetings
    with_the_rest = low_sum @ high_sum / max(int(low @ high), 1)
    error = np.mean(own**2) * np.sqrt(2 / meetings)
    return with_each_other - max(with_the_rest, 0) > max(_WORTH_HEARING * fitted[ratings.pair].var(), _CLEAR * error)


def equal_slopes(ratings: NumberedRatings, lines: Lines, fitted: np.ndarray, doubt: np.ndarray) -> np.ndarray:
    """1 for every rater who did the task, -1 for those who did it backwards, and their own for the others."""
    agreement = correlations(ratings, lines, fitted, doubt, left := residuals(ratings, lines, fitted))
    is_careless = np.isin(flags(ratings, agreement, left), [RANDOM, CONSTANT])
    return np.select([is_careless, lines.slope < _BACKWARDS], [lines.slope, -1], 1)
