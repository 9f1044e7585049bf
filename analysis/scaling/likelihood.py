"""A space fitted to single ratings, by turns: the link, the points, their uncertainty, and the raters.

It is expectation-maximisation with a normal approximation to each coordinate's posterior.
docs/methods.md has the model.
"""

from typing import NamedTuple

import numpy as np

from analysis.scaling.classical import classical_start
from analysis.scaling.descent import normalised
from analysis.scaling.diagnostics import radius
from analysis.scaling.kernels.layout import EXACT, Coordinates, Descent, PooledPairs
from analysis.scaling.kernels.lbfgs import advance
from analysis.scaling.kernels.likelihood import add_information, distance_variances, measure_pairs
from analysis.scaling.link import Link, fit_link
from analysis.scaling.problem import Problem
from analysis.scaling.raters import Lines, first_lines, fit_lines
from analysis.scaling.rating_table import NumberedRatings
from analysis.scaling.search import search
from analysis.scaling.validation import RatedPairs

_FEWEST_ROUNDS, _MOST_ROUNDS = 3, 60
_STEPS_PER_ROUND = 8
_SETTLED = 0.02  # the mean squared move of a coordinate in one round, in units of its variance
_NOISE_STILL_FALLING = 0.97  # of the last round's
_VANISHED = 1e-3
_OWN_PRIOR = 0.7  # how far each axis's prior follows that axis alone, and not all of them
_FIRST_DOUBT = 0.05  # the share of the space's variance that is uncertain, before anything is known
_MOST_DOUBT = 0.2  # with more, a small study's points and link would shrink each other to nothing
_NOISE_RANGE = (0.3, 3.0)  # of one part of the scale, against the average
_REVERSED_TO_SPOIL_A_START = 0.1  # a share of the ratings
_AXES_WITH_LOCAL_MINIMA = 3
_STARTS = 16


class Space(NamedTuple):
    points: np.ndarray  # items × axes
    variances: np.ndarray  # of each coordinate
    distances: np.ndarray  # by pair
    distance_variances: np.ndarray

    def at_unit_size(self) -> "Space":
        """The link takes over the scale, so the points and their uncertainty keep a mean square of 1."""
        square = (self.points**2 + self.variances).mean(axis=0).sum()
        size = np.sqrt(square)
        return Space(
            self.points / size, self.variances / square, self.distances / size, self.distance_variances / square
        )

    def prior_precision(self) -> np.ndarray:
        by_axis = (self.points**2 + self.variances).mean(axis=0)
        return 1 / (_OWN_PRIOR * by_axis + (1 - _OWN_PRIOR) * by_axis.mean())

    def through(self, link: Link) -> tuple[np.ndarray, np.ndarray]:
        """By pair: the link's value, and the variance of that."""
        fitted, slopes = link.at(self.distances)
        return fitted, slopes**2 * self.distance_variances


class Posterior(NamedTuple):
    space: Space  # centred, and on its principal axes
    link: Link
    lines: Lines
    rounds: int


def fit_likelihood(ratings: NumberedRatings, axes: int, seed: int, n_jobs: int | None) -> Posterior:
    """`ratings.values` are dissimilarities with a mean of 0 and a variance of 1."""
    fit = _fit_from(first_lines(ratings), ratings, axes, seed, n_jobs)
    if np.mean(fit.lines.slope < 0) > 0.5:  # a few raters with many ratings have turned the space inside out
        fit = _fit_from(fit.lines._replace(slope=-fit.lines.slope), ratings, axes, seed, n_jobs)
    elif np.average(fit.lines.slope < 0, weights=ratings.counts) > _REVERSED_TO_SPOIL_A_START:
        fit = _fit_from(fit.lines, ratings, axes, seed, n_jobs)
    return fit


def _fit_from(lines: Lines, ratings: NumberedRatings, axes: int, seed: int, n_jobs: int | None) -> Posterior:
    by_pair = np.bincount(ratings.pair)
    means, weights, _ = lines.pooled(ratings, np.zeros(len(by_pair)))
    space = _first_guess(ratings, _start(ratings, means, weights, axes, seed, n_jobs))
    link = fit_link(space.distances, space.distance_variances, means, weights, lines.noise.mean())
    for rounds in range(1, _MOST_ROUNDS + 1):
        ends = len(ratings.items), ratings.first, ratings.second
        pairs = PooledPairs(*ends, means, weights, link.pieces, link.step, space.prior_precision())
        if rounds == 1:
            space = _with_uncertainty(pairs, space.points)
        moved = _descend(pairs, space.points, space.variances)
        if radius(moved) < _VANISHED:  # the ratings say nothing, and only the prior pulls
            break
        points_have_settled = np.mean((moved - space.points) ** 2 / space.variances) < _SETTLED
        space = _with_uncertainty(pairs, _on_principal_axes(moved))

        fitted, doubt = space.through(link)
        noise_before = lines.noise.mean()
        lines = fit_lines(ratings, fitted, doubt, lines)
        means, weights, squares = lines.pooled(ratings, fitted)
        weights /= _noise_along_scale(fitted, squares, by_pair)

        space = space.at_unit_size()
        link = fit_link(space.distances, space.distance_variances, means, weights, lines.noise.mean())
        noise_has_settled = lines.noise.mean() > _NOISE_STILL_FALLING * noise_before
        if rounds >= _FEWEST_ROUNDS and points_have_settled and noise_has_settled:
            break
    return Posterior(space, link, lines, rounds)


def _first_guess(ratings: NumberedRatings, points: np.ndarray) -> Space:
    variance = _FIRST_DOUBT / points.shape[1]
    distances = np.empty(len(ratings.first))
    measure_pairs(ratings.first, ratings.second, points, distances)
    return Space(points, np.full(points.shape, variance), distances, np.full(len(distances), 2 * variance))


def _start(
    ratings: NumberedRatings, means: np.ndarray, weights: np.ndarray, axes: int, seed: int, n_jobs: int | None
) -> np.ndarray:
    """Classical scaling of the pairs' means, or in few dimensions the best of many fits by stress."""
    rng = np.random.default_rng(seed)
    if np.ptp(means) < 1e-6:  # the raters cancel out
        return normalised(rng.normal(size=(len(ratings.items), axes)))
    rated = RatedPairs(ratings.items, ratings.first.copy(), ratings.second.copy(), means.round(6), weights.copy())
    problem = Problem.from_pairs(rated, "ranks", "primary")
    if axes <= _AXES_WITH_LOCAL_MINIMA:
        start = search(problem, [axes], _STARTS, seed, n_jobs, quick=True)[axes].points
    else:
        start = classical_start(problem.screening, axes)[problem.rank]
    jitter = 1e-3 * rng.normal(size=start.shape)  # descent cannot leave a flat axis
    return np.ascontiguousarray(normalised(normalised(start) + jitter))


def _descend(pairs: PooledPairs, points: np.ndarray, variances: np.ndarray) -> np.ndarray:
    work = Coordinates(np.empty(points.shape), np.empty(points.shape), np.sqrt(variances))
    state = Descent.allocate(points.size, EXACT)
    state.trial.numbers[:, 0] = (points / work.units).ravel()
    advance(pairs, work, state, 0, _STEPS_PER_ROUND, 1e-9, 0.0)
    return state.position.numbers.reshape(points.shape) * work.units


def _on_principal_axes(points: np.ndarray) -> np.ndarray:
    centred = points - points.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1]


def _with_uncertainty(pairs: PooledPairs, points: np.ndarray) -> Space:
    information = np.tile(pairs.precision, (len(points), 1))
    distances, of_distances = np.empty((2, len(pairs.first)))
    add_information(pairs, points, distances, information)
    variances = 1 / information
    variances *= min(1, _MOST_DOUBT * (points**2).sum() / variances.sum())
    distance_variances(pairs, points, variances, distances, of_distances)
    return Space(points, variances, distances, of_distances)


def _noise_along_scale(fitted: np.ndarray, squares: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """By pair, as a parabola in its fitted value. Ratings vary less near the ends of a scale."""
    centred = fitted - fitted.mean()
    powers = np.array([np.ones(len(fitted)), centred, centred**2])
    terms = np.linalg.lstsq((powers * counts) @ powers.T, powers @ squares)[0]
    return (terms @ powers / max(squares.sum() / counts.sum(), 1e-12)).clip(*_NOISE_RANGE)
