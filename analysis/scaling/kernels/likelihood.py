"""The fit of pooled ratings: its loss and gradient, and how well it fixes each coordinate."""

from typing import Any

import numpy as np

from analysis.compiled.jit import entry_point, kernel
from analysis.compiled.lanes import LaneArray, filled, summed
from analysis.scaling.kernels.layout import Coordinates, Ends, PooledPairs
from analysis.scaling.kernels.pairs import add_pulls, measure_distances, per_item


def loss_and_gradient(
    pairs: PooledPairs, work: Coordinates, position: LaneArray, gradient: LaneArray, slack: float
) -> float:
    """L = (Σ w (link(d) − mean)² + Σ precision x²) / items.

    `position` holds each coordinate in units of its own uncertainty, in which the curvature is the same for all.
    """
    loss = unpack_with_prior(work, position)
    # In three passes: in one, each pair would wait for the last one's root and divisions, and take twice as long.
    by_pair, means, weights, link, step = work.by_pair, pairs.means, pairs.weights, pairs.link, pairs.link_step
    measure_distances(pairs, work.points, pairs.apart, work.by_pair)
    for pair in range(len(by_pair)):
        fitted, slope = link_at(link, step, by_pair[pair])
        pull = weights[pair] * (fitted - means[pair])
        loss += pull * (fitted - means[pair])
        by_pair[pair] = pull * slope / by_pair[pair]
    write_gradient(pairs, work, gradient)
    return loss / pairs.items


@kernel
def unpack_with_prior(work: Coordinates, position: LaneArray) -> float:
    """Set the points, and the prior's forces on them. Returns the prior's part of the loss."""
    points, forces, units, precision, by_pair = work
    loss = filled(points, 0)
    for at in range(len(points)):
        points[at] = position[at] * units[at]
        forces[at] = precision[at] * points[at]
        loss += forces[at] * points[at]
    return summed(loss, by_pair)


@kernel
def write_gradient(pairs: Any, work: Coordinates, gradient: LaneArray) -> None:
    """From the prior's forces, and the tensions in `work.by_pair`."""
    add_pulls(pairs, 0, work.points, work.by_pair, work.forces)
    for at in range(len(gradient)):
        gradient[at] = work.forces[at] * work.units[at] * (2 / pairs.items)


@kernel
def link_at(pieces: np.ndarray, step: float, distance: float) -> tuple[float, float]:
    """The value and the slope of a quadratic spline. Each piece has its value, slope and bend at its start."""
    piece = np.int32(min(distance * (1 / step), len(pieces) - 1))
    at, beyond = np.uint32(piece), distance - piece * step
    slope = pieces[at, 1] + pieces[at, 2] * beyond
    return pieces[at, 0] + beyond * (pieces[at, 1] + slope) / 2, slope


@entry_point
def apply_link(pieces: np.ndarray, step: float, distances: np.ndarray, values: np.ndarray, slopes: np.ndarray) -> None:
    for at in range(len(distances)):
        values[at], slopes[at] = link_at(pieces, step, distances[at])


@entry_point
def measure_pairs(ends: Ends, points: LaneArray, apart: float, distances: np.ndarray) -> None:
    measure_distances(ends, points, apart, distances)


@entry_point
def add_information(pairs: PooledPairs, points: LaneArray, distances: np.ndarray, information: LaneArray) -> None:
    """Add what each pair says about each coordinate of its items: w (∂ link / ∂ x)²."""
    first, second, size = pairs.first, pairs.second, per_item(pairs, points)
    for pair in range(len(first)):
        i, j, distance = first[pair] * size, second[pair] * size, distances[pair]
        slope = link_at(pairs.link, pairs.link_step, distance)[1] / distance
        strength = pairs.weights[pair] * slope * slope
        for at in range(size):
            gap = points[i + at] - points[j + at]
            information[i + at] += strength * gap * gap
            information[j + at] += strength * gap * gap


@entry_point
def distance_variances(
    ends: Ends, points: LaneArray, variances: LaneArray, distances: np.ndarray, found: np.ndarray
) -> None:
    """How uncertain each pair's distance is, given the variance of each coordinate."""
    first, second, size = ends.first, ends.second, per_item(ends, points)
    for pair in range(len(first)):
        i, j, total = first[pair] * size, second[pair] * size, filled(points, 0)
        for at in range(size):
            gap = points[i + at] - points[j + at]
            total += gap * gap * (variances[i + at] + variances[j + at])
        found[pair] = summed(total, found) / distances[pair] ** 2
