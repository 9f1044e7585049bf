"""The rising curve from distance to dissimilarity, as learnt from the ratings."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from analysis.scaling.kernels.likelihood import apply_link
from analysis.scaling.kernels.pooling import sum_by_distance

_PIECES = 8
_REACH = 3.0  # in a space of radius 1; beyond it the curve is straight
_LEAST_SLOPE = 1e-3
_BINS = 200


class Link(NamedTuple):
    """A quadratic spline."""

    pieces: np.ndarray  # each one's value, slope and bend at its start; the last has no end
    step: float

    def at(self, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values, and the slopes."""
        values, slopes = np.empty((2, len(distances)))
        apply_link(self.pieces, self.step, np.ascontiguousarray(distances, float), values, slopes)
        return values, slopes

    def stretched(self, factor: float) -> "Link":
        """The same curve, for a space that is so many times as large."""
        return Link(self.pieces / factor ** np.arange(3), self.step * factor)


def fit_link(
    distances: np.ndarray,
    variances: np.ndarray,
    means: np.ndarray,
    weights: np.ndarray,
    stiffness: float,
    least_share: float = 0,
) -> Link:
    """The curve with the least expected squared error, where each distance is known only up to its variance.

    Uncertain distances flatten it, and a flatter curve leaves more to the prior. So the data set the prior's strength.
    Its slope is nowhere below `least_share` of the best straight line's. `stiffness` weighs against changes of
    slope from piece to piece.
    """
    sums = np.zeros((_BINS + 1, 4))
    sum_by_distance(distances, variances, means, weights, _BINS / distances.max(), sums)
    mass, *totals = sums[sums[:, 0] > 0].T
    where, doubt, mean = totals / mass
    rises, slopes = _basis_at(where)
    mean_rise = mass @ rises / mass.sum()
    level = mass @ mean / mass.sum()
    misfit = np.sqrt(mass)[:, None] * (rises - mean_rise)
    bends = stiffness * np.diff(np.eye(_PIECES + 1), axis=0)
    penalties = np.r_[np.sqrt(mass * doubt)[:, None] * slopes, bends]
    targets = np.r_[np.sqrt(mass) * (mean - level), np.zeros(len(penalties))]
    design = np.r_[misfit, penalties]
    straight = design.sum(axis=1)
    least = max(least_share * (straight @ targets) / (straight @ straight), _LEAST_SLOPE)
    knot_slopes = least + nnls(design, targets - least * straight, maxiter=1000)[0]
    return _with_slopes(knot_slopes, level - mean_rise @ knot_slopes)


def _with_slopes(knot_slopes: np.ndarray, start: float) -> Link:
    step = _REACH / _PIECES
    pieces = np.zeros((_PIECES + 1, 3))
    pieces[1:, 0] = np.cumsum(step * (knot_slopes[1:] + knot_slopes[:-1]) / 2)
    pieces[:, 0] += start
    pieces[:, 1] = knot_slopes
    pieces[:-1, 2] = (knot_slopes[1:] - knot_slopes[:-1]) / step
    return Link(pieces, step)


_BASIS = np.stack([_with_slopes(unit, 0).pieces for unit in np.eye(_PIECES + 1)], axis=-1)


def _basis_at(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Distances × knots: the value and the slope of the curve that has a slope of 1 at that knot alone."""
    step = _REACH / _PIECES
    piece = np.minimum(distances / step, _PIECES).astype(np.intp)
    beyond = (distances - piece * step)[:, None]
    value, slope, bend = _BASIS[piece].transpose(1, 0, 2)
    return value + beyond * (slope + bend * beyond / 2), slope + bend * beyond
