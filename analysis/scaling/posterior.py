"""A space with the uncertainty of each coordinate, and the steps that every likelihood fit takes with it."""

from typing import NamedTuple

import numpy as np

from analysis.scaling.diagnostics import radius
from analysis.scaling.kernels.layout import (
    EXACT,
    Coordinates,
    CountedChoices,
    Descent,
    Ends,
    PooledPairs,
    packed,
    stack_in,
)
from analysis.scaling.kernels.lbfgs import advance
from analysis.scaling.kernels.likelihood import add_information, distance_variances, measure_pairs
from analysis.scaling.link import Link

VANISHED = 1e-3  # a radius, at which the judgements say nothing and only the prior pulls
AXES_WITH_LOCAL_MINIMA = 3
ROOM = 2  # further axes, in which items can pass each other
_OWN_PRIOR = 0.7  # how far each axis's prior follows that axis alone, and not all of them
_FIRST_DOUBT = 0.05  # the share of the space's variance that is uncertain, before anything is known


class Space(NamedTuple):
    points: np.ndarray  # items × axes
    variances: np.ndarray  # of each coordinate
    distances: np.ndarray  # by pair
    distance_variances: np.ndarray
    apart: float  # the distance between two items on one point, which enters every distance as a further axis

    def size(self) -> float:
        return np.sqrt((self.points**2 + self.variances).mean(axis=0).sum())

    def at_unit_size(self) -> "Space":
        """The link takes over the scale, so the points and their uncertainty keep a mean square of 1."""
        size = self.size()
        square = size**2
        return Space(
            self.points / size,
            self.variances / square,
            self.distances / size,
            self.distance_variances / square,
            self.apart / size,
        )

    def prior_precision(self) -> np.ndarray:
        by_axis = (self.points**2 + self.variances).mean(axis=0)
        return 1 / (_OWN_PRIOR * by_axis + (1 - _OWN_PRIOR) * by_axis.mean())

    def through(self, link: Link) -> tuple[np.ndarray, np.ndarray]:
        """By pair: the link's value, and the variance of that."""
        fitted, slopes = link.at(self.distances)
        return fitted, slopes**2 * self.distance_variances


def first_guess(first: np.ndarray, second: np.ndarray, points: np.ndarray, apart: float) -> Space:
    variance = _FIRST_DOUBT / points.shape[1]
    distances = np.empty(len(first))
    measure_pairs(Ends(len(points), first, second), *packed(points), apart, distances)
    return Space(points, np.full(points.shape, variance), distances, np.full(len(distances), 2 * variance), apart)


def descend(problem: PooledPairs | CountedChoices, space: Space, precision: np.ndarray, steps: int) -> np.ndarray:
    """`precision` is that of the prior, by axis."""
    units = np.sqrt(space.variances)
    state, work = start_at(problem, space.points, units, precision)
    advance(problem, work, state, 0, steps, 1e-9, 0.0)
    return stack_in(state.position, *units.shape)[0] * units


def start_at(
    problem: PooledPairs | CountedChoices, points: np.ndarray, units: np.ndarray, precision: np.ndarray
) -> tuple[Descent, Coordinates]:
    state = Descent.allocate(problem.items, points.shape[1], EXACT)
    stack_in(state.trial, *points.shape)[0] = points / units
    return state, Coordinates._make([*packed(points, 0, units, precision), np.empty(len(problem.first))])


def has_settled(space: Space, moved: np.ndarray, bound: float) -> bool:
    """Whether the coordinates' mean squared move, in units of their variances, is below the bound."""
    same_size = moved * radius(space.points) / radius(moved)  # the link takes over any change of size
    return bool(np.mean((same_size - space.points) ** 2 / space.variances) < bound)


def on_principal_axes(points: np.ndarray) -> np.ndarray:
    centred = points - points.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1]


def with_uncertainty(pairs: PooledPairs, points: np.ndarray, precision: np.ndarray, most_doubt: float) -> Space:
    ends = Ends(*pairs[:3])
    flat, information = packed(points, precision)
    distances, of_distances = np.empty((2, len(pairs.first)))
    measure_pairs(ends, flat, pairs.apart, distances)
    add_information(pairs, flat, distances, information)
    variances = 1 / stack_in(information, *points.shape)[0]
    variances *= min(1, most_doubt * (points**2).sum() / variances.sum())
    distance_variances(ends, flat, *packed(variances), distances, of_distances)
    return Space(points, variances, distances, of_distances, pairs.apart)
