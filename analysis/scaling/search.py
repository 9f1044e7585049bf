"""The search for the lowest stress: screen every start, refine and shake the best, settle the winner."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from analysis.parallel import generator, run_tasks
from analysis.scaling.classical import classical_start
from analysis.scaling.descent import FEW_STARTS, FINE, ROUGH, SETTLED, Batch, Fits, descend, normalised
from analysis.scaling.kernels.layout import SCREENING, Pairs
from analysis.scaling.problem import Problem
from analysis.scaling.procrustes import canonical, procrustes_distance

_LANES = SCREENING.width
_HEAT = 4 * _LANES  # starts per task
_SAME_CONFIGURATION = 0.02  # Procrustes distance
_CLOSE_FIT = 0.1**2  # below this loss, the error of the screening likeness would pick the winner
_RIVALS = 5
_SCREENING_NOISE = 1e-4  # of the loss
_PAIR_VISITS_TO_SETTLE = 1.5e9
_SETTLED_IF_LARGE = 1e-8  # of the loss; with so many pairs, no coordinate is known to the digits that more would fix
_ANNEALING = np.linspace(0.2, 0, 12)


class Solution(NamedTuple):
    points: np.ndarray  # canonical, with rows in the input's order
    stress: float
    starts_agreeing: int


def search(
    problem: Problem,
    dimensions: Sequence[int],
    n_init: int,
    seed: int,
    n_jobs: int | None = 1,
    first_starts: Mapping[int, np.ndarray] | None = None,
    quick: bool = False,
) -> dict[int, Solution]:
    """The best configuration found in each dimensionality. Stress never rises from one to the next.

    The first start is taken from `first_starts` (random where that has none), or by default from classical scaling.
    A `quick` search does not look around the best starts, and settles them less finely, which is enough for a refit.
    """
    dimensions = sorted(set(dimensions))
    if first_starts is None:
        classical = classical_start(problem, dimensions[-1])
        firsts = {axes: classical[:, :axes] for axes in dimensions}
    else:
        firsts = {axes: start[problem.rank.argsort()] for axes, start in first_starts.items()}
    slowest_first = sorted(dimensions, key=lambda axes: (axes > 1, -axes))
    heats = [(axes, at) for axes in slowest_first for at in range(0, n_init, _HEAT)]
    tasks = [(problem.screening, axes, at, n_init, seed, firsts.get(axes)) for axes, at in heats]
    screened = list(zip(heats, run_tasks(_screen, tasks, n_jobs), strict=True))
    entrants = [Fits.ranked([fits for heat, fits in screened if heat[0] == axes]) for axes in slowest_first]
    finals = run_tasks(_final, [(problem, fits, seed, quick) for fits in entrants], n_jobs)
    found, lower = dict(zip(slowest_first, finals, strict=True)), None
    for axes in dimensions:
        if lower and found[axes].stress > lower.stress:
            found[axes] = _lift(problem, lower, axes, seed, quick)
        lower = found[axes]
    return {axes: found[axes]._replace(points=canonical(found[axes].points)[problem.rank]) for axes in dimensions}


def _screen(pairs: Pairs, axes: int, offset: int, n_init: int, seed: int, first: np.ndarray | None) -> Fits:
    """One heat of starts, each taken only far enough to see where it leads."""
    rng = generator(seed, axes, offset)
    starts = rng.normal(size=(min(_HEAT, n_init - offset), pairs.items, axes))
    if offset == 0 and first is not None:
        starts[0] = normalised(first) + 1e-4 * starts[0]  # descent cannot leave a flat or coincident start
    if n_init == 1:
        return descend(pairs, starts, ROUGH._replace(tolerance=1e-4))
    if axes > 1:
        return descend(pairs, starts, ROUGH)
    batch = Batch(pairs, 1, SCREENING)
    fits = Fits.ranked([_anneal(batch, starts[at : at + _LANES], rng) for at in range(0, len(starts), _LANES)])
    # A line has so many local minima that each heat explores for itself. The find replaces the heat's best.
    found = _explore(batch, fits, len(starts) ** 2 // _HEAT, rng)
    fits.losses[0], fits.points[0] = found.losses[0], found.points[0]
    return fits


def _anneal(batch: Batch, starts: np.ndarray, rng: np.random.Generator) -> Fits:
    """On a line, alternate a few steps of descent with jumps that are less and less random."""
    for temperature in _ANNEALING:
        batch.descend(starts, ROUGH._replace(max_steps=3))
        starts = batch.relocate(len(starts), temperature, rng)
    return batch.descend(starts, ROUGH)


def _final(problem: Problem, entrants: Fits, seed: int, quick: bool) -> Solution:
    """Refine the best entrants, look around them, and settle those that could still win."""
    count, _, axes = entrants.points.shape
    leaders = finalists = entrants
    if count > 1 and quick and axes == 2:  # a plane has the most local minima that annealing does not cross
        leaders = finalists = descend(problem.screening, entrants.points[:_LANES], FINE)
    elif count > (FEW_STARTS if problem.is_large else 1) and not quick:
        close = bool(entrants.losses[0] < _CLOSE_FIT)
        pairs = problem.refining if close else problem.screening
        finalists = descend(pairs, entrants.points[:_LANES], FINE)
        rounds = count // 8 if axes == 1 else (count + _HEAT // 2) // _HEAT + 2 * close
        leaders = _explore(Batch(pairs, axes, SCREENING), finalists, rounds, generator(seed, axes))
    winner = _settle(problem, leaders, quick)
    ends = np.concatenate([finalists.points[:_LANES], entrants.points[_LANES:]])
    agreeing = int((procrustes_distance(ends, winner.points[0]) < _SAME_CONFIGURATION).sum()) if count > 1 else 1
    return Solution(winner.points[0], float(np.sqrt(winner.losses[0])), max(agreeing, 1))


def _explore(batch: Batch, leaders: Fits, rounds: int, rng: np.random.Generator) -> Fits:
    """Shake the leaders and descend again, keeping the best distinct fits."""
    for _ in range(rounds):
        leaders = _distinct(Fits.ranked([leaders, batch.descend(_shaken(leaders, rng), FINE)]))
    return leaders


def _shaken(leaders: Fits, rng: np.random.Generator) -> np.ndarray:
    """Copies of the leaders with some items thrown a random way, from a little to far."""
    parents = normalised(leaders.points)[np.arange(_LANES) % min(len(leaders.points), _LANES // 4)]
    _, items, axes = parents.shape
    reach = rng.permutation(np.linspace(0.2, 1.0, _LANES))[:, None, None] ** 2
    thrown = rng.random((_LANES, items, 1)) < 0.06 / reach
    return parents + thrown * reach * rng.normal(size=parents.shape) * (1 if axes == 1 else 2 / np.sqrt(axes))


def _distinct(fits: Fits) -> Fits:
    new = np.r_[True, np.diff(fits.losses) > 5e-6 * fits.losses[1:]]
    return Fits(fits.losses[new], fits.points[new]).best(_LANES)


def _settle(problem: Problem, leaders: Fits, quick: bool) -> Fits:
    """Descend on the exact problem from each leader that screening cannot tell from the best.

    How far screening was wrong about the best is the measure of how far it may be wrong about the others.
    """
    pairs, leaders = problem.exact, _distinct(leaders)
    fully = SETTLED._replace(max_steps=int(np.clip(_PAIR_VISITS_TO_SETTLE / len(pairs.first), 30, SETTLED.max_steps)))
    nearly = fully._replace(tolerance=1e-5 if quick else 1e-7, slack=1e-3, max_steps=min(fully.max_steps, 300))
    if problem.is_large and not quick:
        return descend(pairs, _near_end(problem, leaders.points[:1]), fully._replace(tolerance=_SETTLED_IF_LARGE))
    if len(problem.screening.first) < len(pairs.first):
        return descend(pairs, leaders.points[:1], nearly)
    if quick:  # a given start is far ahead after screening, and would win even where another ends lower
        return descend(pairs, leaders.points[:2], nearly)
    fits = descend(pairs, leaders.points[:1], nearly)
    reach = leaders.losses[0] * (1 + _SCREENING_NOISE) + abs(fits.losses[0] - leaders.losses[0]) / 2
    apart = procrustes_distance(leaders.points, leaders.points[0]) > _SAME_CONFIGURATION / 20
    rivals = leaders.points[apart & (leaders.losses <= reach)]
    if len(rivals):
        fits = Fits.ranked([fits, descend(pairs, rivals[:_RIVALS], nearly)])
    return descend(pairs, fits.points[:1], fully)


def _near_end(problem: Problem, starts: np.ndarray) -> np.ndarray:
    """A step on the close likeness takes a quarter as long as one on a large exact problem, unless that is sampled."""
    if len(problem.refining.first) < len(problem.exact.first) or problem.refining is problem.exact:
        return starts
    return descend(problem.refining, starts, FINE._replace(tolerance=_SETTLED_IF_LARGE)).points


def _lift(problem: Problem, lower: Solution, axes: int, seed: int, quick: bool) -> Solution:
    """Start from the solution in fewer dimensions, which fits in this space too."""
    flat = np.pad(lower.points, ((0, 0), (0, axes - lower.points.shape[1])))
    start = flat + generator(seed, axes, 0, 0).normal(scale=0.01, size=flat.shape)
    fit = _settle(problem, Fits(np.zeros(1), start[None]), quick)
    stress = float(np.sqrt(fit.losses[0]))
    return Solution(fit.points[0], stress, 1) if stress < lower.stress else Solution(flat, lower.stress, 1)
