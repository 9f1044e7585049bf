"""How each rater uses the scale."""

from typing import NamedTuple

import numpy as np

from analysis.scaling.kernels.pooling import sum_by_pair, sum_by_rater
from analysis.scaling.rating_table import NumberedRatings

_RATINGS_IN_NOISE_PRIOR = 30  # a rater's noise is shrunk as if they had given so many more ratings of the usual noise
_LEAST_NOISE = 1e-5  # variances, of ratings that have a variance of 1
_LEAST_SPREAD = 0.01


class Lines(NamedTuple):
    """By rater: a standardised dissimilarity is offset + slope × link(distance) + noise."""

    offset: np.ndarray
    slope: np.ndarray
    slope_variance: np.ndarray
    noise: np.ndarray  # a variance
    offset_spread: float  # the variance among raters, towards which each is shrunk
    slope_spread: float

    def weighing(self, slopes: np.ndarray | None) -> "Lines":
        """With these slopes, if any, and the same noise for all."""
        if slopes is None:
            return self
        return self._replace(slope=slopes, noise=np.full(len(slopes), self.noise.mean()))

    def pooled(self, ratings: NumberedRatings, fitted: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """By pair: the link's value that its ratings point to, its weight, and their squared standard residuals."""
        lines = np.column_stack([self.offset, self.slope, self.slope**2 + self.slope_variance, 1 / self.noise])
        sums = np.zeros((3, len(ratings.first)))
        sum_by_pair(ratings.pair, ratings.rater, ratings.values, lines, fitted, sums)
        weights, totals, squares = sums
        return totals / weights, weights, squares


def first_lines(ratings: NumberedRatings) -> Lines:
    """Before there is a space, raters differ only in their mean, and none counts for much more than the usual one."""
    counts = ratings.counts
    offset = np.bincount(ratings.rater, ratings.values, len(counts)) / (counts + 5)
    ones = np.ones(len(counts))
    noise = 0.6 * (counts / np.median(counts[counts > 0])).clip(min=1)
    return Lines(offset, ones, 0 * ones, noise, offset_spread=0.3, slope_spread=0.1)


def fit_lines(ratings: NumberedRatings, fitted: np.ndarray, doubt: np.ndarray, before: Lines) -> Lines:
    """Regress each rater on the fitted values, whose variance is `doubt`, with shrinkage towards the common line."""
    counts = ratings.counts
    sums = np.zeros((len(counts), 5))
    sum_by_rater(ratings.pair, ratings.rater, ratings.values, fitted, doubt, sums)
    f, ff, y, fy, yy = sums.T
    on_offset = counts / before.noise + 1 / before.offset_spread
    on_slope = ff / before.noise + 1 / before.slope_spread
    on_both = f / before.noise
    determinant = on_offset * on_slope - on_both**2
    to_offset = y / before.noise
    to_slope = fy / before.noise + 1 / before.slope_spread
    offset = (on_slope * to_offset - on_both * to_slope) / determinant
    slope = (on_offset * to_slope - on_both * to_offset) / determinant
    squares = yy - 2 * offset * y - 2 * slope * fy + offset**2 * counts + 2 * offset * slope * f + slope**2 * ff
    usual_noise = squares.sum() / counts.sum()
    noise = (squares + _RATINGS_IN_NOISE_PRIOR * usual_noise) / (counts + _RATINGS_IN_NOISE_PRIOR - 1)
    size = np.average(np.abs(slope), weights=counts)  # which the link takes over
    slope = slope / size
    slope_variance = on_offset / determinant / size**2
    return Lines(
        offset,
        slope,
        slope_variance,
        noise.clip(min=_LEAST_NOISE),
        offset_spread=max(np.mean(offset**2 + on_slope / determinant), _LEAST_SPREAD),
        slope_spread=max(np.mean((slope - 1) ** 2 + slope_variance), _LEAST_SPREAD),
    )


def correlations(
    ratings: NumberedRatings, lines: Lines, fitted: np.ndarray, doubt: np.ndarray, left: np.ndarray
) -> np.ndarray:
    """Each rater's correlation with what the space would have predicted without the rating in question.

    Otherwise a rater whose pairs nobody shares would seem to agree with a space that merely follows them.
    `left` is what `residuals` gives.
    """
    sharpness = (lines.slope / np.sqrt(lines.noise))[ratings.rater]
    own_doubt = doubt[ratings.pair]
    leverage = (own_doubt * sharpness**2).clip(max=0.9)
    without = fitted[ratings.pair] - own_doubt * sharpness * left / (1 - leverage)
    return correlation_by_rater(ratings.rater, without, ratings.values, len(lines.slope))


def residuals(ratings: NumberedRatings, lines: Lines, fitted: np.ndarray) -> np.ndarray:
    """By rating: what the rater's line leaves, in units of their noise."""
    offset, slope, noise = (own[ratings.rater] for own in (lines.offset, lines.slope, lines.noise))
    return (ratings.values - offset - slope * fitted[ratings.pair]) / np.sqrt(noise)


def correlation_by_rater(rater: np.ndarray, one: np.ndarray, other: np.ndarray, raters: int) -> np.ndarray:
    """Pearson's, and NaN where either does not vary."""

    def total(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(rater, values, raters)

    counts = total(None).clip(min=1)
    x, y = (own - (total(own) / counts)[rater] for own in (one, other))
    scale = np.sqrt(total(x * x) * total(y * y))
    return np.divide(total(x * y), scale, out=np.full(raters, np.nan), where=scale > 1e-9)
