"""A space fitted to choices, by turns: the points, their uncertainty, and how consistently people choose.

docs/methods.md has the model.
"""

from typing import NamedTuple

import numpy as np

from analysis.parallel import generator, run_tasks
from analysis.scaling import posterior
from analysis.scaling.choice_table import NumberedChoices
from analysis.scaling.descent import normalised
from analysis.scaling.diagnostics import radius
from analysis.scaling.kernels.choices import sum_choices
from analysis.scaling.kernels.layout import CountedChoices, PooledPairs
from analysis.scaling.posterior import AXES_WITH_LOCAL_MINIMA, ROOM, VANISHED, Space

APART = 0.2
_FEWEST_ROUNDS, _MOST_ROUNDS = 3, 20
_STEPS_PER_ROUND = 8
_SETTLED = 0.1  # the mean squared move of a coordinate in one round, in units of its variance
_STILL_RISING = 1.05  # the consistency, against the last round's
_FIRMNESS = 1.5  # of the prior: the most probable points follow the noise further than the posterior's mean would
_MOST_DOUBT = 0.5
_FIRST_SIZE, _FIRST_CONSISTENCY = 0.3, 3.0
_FIRST_SPREAD, _LEAST_SPREAD = 0.1, 0.01  # the variance among raters, of consistencies whose usual one is 1
_LEAST_CONSISTENCY = 1e-3
_SHARED_INFORMATION = 0.75  # the pairs of one trial share an item, and so tell less about it than separate pairs would
_STRAIGHT = np.array([[0.0, 1.0, 0.0]]), 1.0  # a link that leaves distances as they are


class Consistency(NamedTuple):
    """How sharply people choose the nearest pair: the logarithm of its odds, for each unit by which it is nearer."""

    usual: float
    by_rater: np.ndarray
    spread: float

    def times(self, factor: float) -> "Consistency":
        return Consistency(self.usual * factor, self.by_rater * factor, self.spread)


class ChoicePosterior(NamedTuple):
    space: Space  # centred, and on its principal axes
    consistency: Consistency
    loss: float  # minus the log likelihood
    rounds: int


def fit_choices(choices: NumberedChoices, axes: int, n_init: int, seed: int, n_jobs: int | None) -> ChoicePosterior:
    starts = n_init if axes <= AXES_WITH_LOCAL_MINIMA else 1
    fits = run_tasks(_fit_from_random, [(choices, axes, generator(seed, at)) for at in range(starts)], n_jobs)
    return min(fits, key=lambda fit: fit.loss)


def _fit_from_random(choices: NumberedChoices, axes: int, rng: np.random.Generator) -> ChoicePosterior:
    """A space of few dimensions is first fitted with more, and then flattened."""
    items = len(choices.items)
    roomy = min(axes + ROOM, items - 1) if axes <= AXES_WITH_LOCAL_MINIMA else axes
    by_name = choices.items.argsort().argsort()  # so that the start does not depend on how the items are numbered
    fit = fit_choices_from(choices, _FIRST_SIZE * normalised(rng.normal(size=(items, roomy)))[by_name])
    return fit if roomy == axes else fit_choices_from(choices, normalised(fit.space.points[:, :axes]))


def fit_choices_from(choices: NumberedChoices, points: np.ndarray) -> ChoicePosterior:
    axes = points.shape[1]
    consistency = Consistency(1, np.ones(max(len(choices.raters), 1)), _FIRST_SPREAD).times(_FIRST_CONSISTENCY)
    precision = np.full(axes, float(axes))
    space = posterior.first_guess(choices.first, choices.second, points, APART)
    information, by_rater = _sums(choices, space, consistency)
    space = _with_uncertainty(choices, space.points, information, precision)
    for rounds in range(1, _MOST_ROUNDS + 1):
        problem = _counted(choices, consistency, np.empty(len(choices.first)))
        moved = posterior.descend(problem, space, precision, _STEPS_PER_ROUND)
        if radius(moved) < VANISHED:
            break
        points_have_settled = posterior.has_settled(space, moved, _SETTLED)
        space = _with_uncertainty(choices, posterior.on_principal_axes(moved), information, precision)

        information, by_rater = _sums(choices, space, consistency)
        before, size = consistency.usual, space.size()
        consistency = _fit_consistency(by_rater, consistency).times(size)
        space = space.at_unit_size()
        information *= (consistency.usual / before) ** 2
        precision = _FIRMNESS * space.prior_precision()
        if rounds >= _FEWEST_ROUNDS and points_have_settled and consistency.usual < _STILL_RISING * before:
            break
    return ChoicePosterior(space, consistency, by_rater[:, 0].sum(), rounds)


def information_by_pair(choices: NumberedChoices, fit: ChoicePosterior) -> np.ndarray:
    """The precision that the choices give to each pair's distance."""
    return _sums(choices, fit.space, fit.consistency)[0]


def _fit_consistency(by_rater: np.ndarray, before: Consistency) -> Consistency:
    """One Newton step for each rater, with shrinkage towards the usual one.

    Uncertain distances lower the consistency, which leaves more to the prior. So the data set the prior's strength.
    """
    _, slope, curvature, doubt = by_rater.T
    target = before.by_rater * curvature - slope
    weight = curvature + _SHARED_INFORMATION * doubt
    # Guessing says most about a consistency, so without this a few who guess would be the usual rater.
    say = 1 / (1 + weight * before.spread * before.usual**2)
    usual = max(say @ target / (say @ weight), _LEAST_CONSISTENCY)
    pull = 1 / (before.spread * usual**2)
    own = (target + pull * usual) / (weight + pull)
    spread = np.mean((own - usual) ** 2 + 1 / (weight + pull)) / usual**2
    return Consistency(usual, own, max(spread, _LEAST_SPREAD))


def _counted(choices: NumberedChoices, consistency: Consistency, distances: np.ndarray) -> CountedChoices:
    return CountedChoices(
        len(choices.items),
        choices.first,
        choices.second,
        choices.offered,
        choices.rater,
        choices.counts,
        choices.ranked,
        consistency.by_rater,
        APART,
        distances,
        shares=np.empty(choices.offered.shape[1]),
    )


def _sums(choices: NumberedChoices, space: Space, consistency: Consistency) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's information, and the raters' sums of `sum_choices`."""
    by_pair, by_rater = np.zeros(len(choices.first)), np.zeros((len(consistency.by_rater), 4))
    problem = _counted(choices, consistency, space.distances)
    sum_choices(problem, space.distance_variances, by_pair, by_rater)
    return _SHARED_INFORMATION * by_pair, by_rater


def _with_uncertainty(
    choices: NumberedChoices, points: np.ndarray, information: np.ndarray, precision: np.ndarray
) -> Space:
    ends = len(choices.items), choices.first, choices.second
    pairs = PooledPairs(*ends, np.empty(0), information, *_STRAIGHT, APART)
    return posterior.with_uncertainty(pairs, points, precision, _MOST_DOUBT)
