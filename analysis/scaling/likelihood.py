"""A space fitted to single ratings, by turns: the link, the points, their uncertainty, and the raters.

It is expectation-maximisation with a normal approximation to each coordinate's posterior.
docs/methods.md has the model.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import hankel

from analysis.scaling.diagnostics import radius
from analysis.scaling.dissent import equal_slopes, has_sidelined_a_view
from analysis.scaling.kernels.layout import PooledPairs
from analysis.scaling.link import Link, fit_link
from analysis.scaling.posterior import (
    AXES_WITH_LOCAL_MINIMA,
    ROOM,
    VANISHED,
    Space,
    descend,
    first_guess,
    has_settled,
    on_principal_axes,
    with_uncertainty,
)
from analysis.scaling.raters import Lines, first_lines, fit_lines
from analysis.scaling.rating_start import Start, Starts
from analysis.scaling.rating_table import NumberedRatings

_FEWEST_ROUNDS, _MOST_ROUNDS = 3, 60
_STEPS_PER_ROUND = 8
_SETTLED = 0.02  # the mean squared move of a coordinate in one round, in units of its variance
_STILL_FALLING = 0.03  # of the loss, in one round
_PATIENCE, _STALLED = 10, 0.002  # so many rounds, and the fall of the loss over them
_MOST_DOUBT = 0.2  # with more, a small study's points and link would shrink each other to nothing
_NOISE_RANGE = (0.3, 3.0)  # of one part of the scale, against the average
_REVERSED_TO_SPOIL_A_START = 0.1  # a share of the ratings
_LEAST_SLOPE = 0.35  # of the link, as a share of the best straight line's
_STIFFNESS = 20.0  # of the link, for each standard deviation of a rating's noise
_STIFFNESS_BY_PERSON = 2.0  # the share who part two items rises steeply, and then not at all
_CLEAR_MISFIT = 0.2  # of the noise's variance
_APART = 0.5  # for each standard deviation of a rating's noise


class Posterior(NamedTuple):
    space: Space  # centred, and on its principal axes
    link: Link
    lines: Lines
    rounds: int
    start: Start
    loss: float  # the mean logarithm of a rating's noise
    weights: np.ndarray  # by pair: the precision of its pooled ratings


def fit_likelihood(ratings: NumberedRatings, starts: Starts, larger: Posterior | None = None) -> Posterior:
    """`ratings.values` are dissimilarities with a mean of 0 and a variance of 1.

    A fit in more dimensions, flattened, is a good start. If there is a `larger` one already, that saves time.
    """
    if larger:
        starts = starts._replace(classical=larger.start.classical)
    if starts.given is not None:
        fit = _right_way_round(ratings, starts)
    elif starts.axes <= AXES_WITH_LOCAL_MINIMA:
        fit = _best_of_two(ratings, starts, larger)
    else:
        fit = _flattened(larger, ratings, starts) if larger else _right_way_round(ratings, starts)
    if ratings.by_person:
        return fit
    fitted, doubt = fit.space.through(fit.link)
    if has_sidelined_a_view(ratings, fit.lines, fitted):
        return _fit_from(fit.lines, ratings, starts, held=equal_slopes(ratings, fit.lines, fitted, doubt))
    return fit


def _best_of_two(ratings: NumberedRatings, starts: Starts, larger: Posterior | None) -> Posterior:
    fit = _right_way_round(ratings, starts)
    if starts.axes + ROOM >= len(ratings.items):
        return fit
    larger = larger or _right_way_round(ratings, starts._replace(axes=starts.axes + ROOM, n_init=1))
    flattened = _flattened(larger, ratings, starts)
    return flattened._replace(start=fit.start) if flattened.loss < fit.loss else fit


def _flattened(larger: Posterior, ratings: NumberedRatings, starts: Starts) -> Posterior:
    return _fit_from(larger.lines, ratings, starts._replace(given=larger.space.points[:, : starts.axes]))


def _right_way_round(ratings: NumberedRatings, starts: Starts) -> Posterior:
    fit = _fit_from(first_lines(ratings), ratings, starts)
    if ratings.by_person:  # there is no scale to use backwards
        return fit
    if np.mean(fit.lines.slope < 0) > 0.5:  # a few raters with many ratings have turned the space inside out
        fit = _fit_from(fit.lines._replace(slope=-fit.lines.slope), ratings, starts)
    elif np.average(fit.lines.slope < 0, weights=ratings.counts) > _REVERSED_TO_SPOIL_A_START:
        fit = _fit_from(fit.lines, ratings, starts)
    return fit


def _fit_from(lines: Lines, ratings: NumberedRatings, starts: Starts, held: np.ndarray | None = None) -> Posterior:
    """The slopes that are `held` weigh the raters in place of their own lines.

    A sort or an arrangement shows only some of what a person sees, so one that fits badly is no worse than the others.
    """
    if ratings.by_person:
        held = np.ones(len(lines.slope))
    by_pair = np.bincount(ratings.pair).astype(float)
    means, weights, _ = lines.weighing(held).pooled(ratings, np.zeros(len(by_pair)))
    start = starts.best(ratings, means, weights)
    space = first_guess(ratings.first, ratings.second, start.points, _apart(lines))
    link = fit_link(space.distances, space.distance_variances, means, weights, _stiffness(ratings, lines))
    losses = []
    for rounds in range(1, _MOST_ROUNDS + 1):
        ends = len(ratings.items), ratings.first, ratings.second
        pairs = PooledPairs(*ends, means, weights, link.pieces, link.step, _apart(lines))
        precision = space.prior_precision()
        if rounds == 1:
            space = with_uncertainty(pairs, space.points, precision, _MOST_DOUBT)
        moved = descend(pairs, space, precision, _STEPS_PER_ROUND)
        if radius(moved) < VANISHED:
            break
        points_have_settled = has_settled(space, moved, _SETTLED)
        space = with_uncertainty(pairs, on_principal_axes(moved), precision, _MOST_DOUBT)

        fitted, doubt = space.through(link)
        fitted -= np.average(fitted, weights=by_pair)  # or the link and the offsets could drift apart
        lines = fit_lines(ratings, fitted, doubt, lines)
        means, weights, squares = lines.weighing(held).pooled(ratings, fitted)
        if not ratings.by_person:  # pairs that everyone parts would count most, though they say only "far"
            weights /= _noise_along_scale(fitted, squares, by_pair)

        space = space.at_unit_size()
        least_share = _least_slope(fitted, means, weights)
        stiffness = _stiffness(ratings, lines)
        link = fit_link(space.distances, space.distance_variances, means, weights, stiffness, least_share)
        losses.append(_loss(ratings, lines))
        if rounds >= _FEWEST_ROUNDS and points_have_settled and losses[-2] - losses[-1] < _STILL_FALLING:
            break
        has_stalled = rounds > _PATIENCE and losses[-_PATIENCE] - losses[-1] < _STALLED
        if has_stalled:  # on a line, the points can go round and round
            break
    return Posterior(space, link, lines, rounds, start, _loss(ratings, lines), weights)


def _loss(ratings: NumberedRatings, lines: Lines) -> float:
    return float(np.log(lines.noise) @ ratings.counts / len(ratings.values))


def _stiffness(ratings: NumberedRatings, lines: Lines) -> float:
    return (_STIFFNESS_BY_PERSON if ratings.by_person else _STIFFNESS) * np.sqrt(lines.noise.mean())


def _least_slope(fitted: np.ndarray, means: np.ndarray, weights: np.ndarray) -> float:
    """With too few dimensions the link would go flat, and nothing would arrange the far items.

    That shows as pairs that miss the link by more than their noise. Where they do not, a flat link is the truth.
    """
    misfit = np.mean(weights * (means - fitted) ** 2) - 1
    return _LEAST_SLOPE * float(np.clip(misfit / _CLEAR_MISFIT, 0, 1))


def _apart(lines: Lines) -> float:
    """Items differ in ways that the space misses. Without that, the cusp of a distance at 0 welds alike items."""
    return _APART * np.sqrt(np.median(lines.noise))


def _noise_along_scale(fitted: np.ndarray, squares: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """By pair, as a parabola in its fitted value. Ratings vary less near the ends of a scale."""
    centred = fitted - fitted.mean()
    square = centred * centred
    once, twice = counts * centred, counts * square
    moments = np.array([counts.sum(), once.sum(), twice.sum(), twice @ centred, twice @ square])
    terms = np.linalg.lstsq(hankel(moments[:3], moments[2:]), [squares.sum(), squares @ centred, squares @ square])[0]
    level, slope, bend = terms / max(squares.sum() / moments[0], 1e-12)
    return (level + slope * centred + bend * square).clip(*_NOISE_RANGE)
