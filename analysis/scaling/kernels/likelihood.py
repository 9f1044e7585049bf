"""The fit of pooled ratings: its loss and gradient, and how well it fixes each coordinate."""

import numpy as np

from analysis.compiled.jit import entry_point, kernel
from analysis.compiled.lanes import LaneArray, Lanes, by_lane, filled
from analysis.scaling.kernels.layout import Coordinates, PooledPairs


@kernel
def loss_and_gradient(
    pairs: PooledPairs, work: Coordinates, position: LaneArray, gradient: LaneArray, slack: float
) -> Lanes:
    """L = (Σ w (link(d) − mean)² + Σ precision x²) / items, on one lane.

    `position` holds each coordinate in units of its own uncertainty, in which the curvature is the same for all.
    """
    loss = unpack_with_prior(pairs.precision, work, position)
    # In three passes: in one, each pair would wait for the last one's root and divisions, and take twice as long.
    by_pair, means, weights, link, step = work.by_pair, pairs.means, pairs.weights, pairs.link, pairs.link_step
    measure_pairs(pairs.first, pairs.second, work.points, pairs.apart, by_pair)
    for pair in range(len(by_pair)):
        fitted, slope = link_at(link, step, by_pair[pair])
        pull = weights[pair] * (fitted - means[pair])
        loss += pull * (fitted - means[pair])
        by_pair[pair] = pull * slope / by_pair[pair]
    add_pulls(pairs.first, pairs.second, work.points, by_pair, work.forces)
    write_gradient(work, gradient)
    return filled(position, loss / pairs.items)


@kernel
def unpack_with_prior(precision: np.ndarray, work: Coordinates, position: LaneArray) -> float:
    """Set the points, and the prior's forces on them. Returns the prior's part of the loss."""
    points, forces, units, _ = work
    items, axes = points.shape
    steps = by_lane(position)
    loss = 0.0
    for item in range(items):
        for axis in range(axes):
            value = steps[item * axes + axis, 0] * units[item, axis]
            points[item, axis] = value
            forces[item, axis] = precision[axis] * value
            loss += precision[axis] * value * value
    return loss


@kernel
def add_pulls(
    first: np.ndarray, second: np.ndarray, points: np.ndarray, tensions: np.ndarray, forces: np.ndarray
) -> None:
    axes = np.uint64(points.shape[1])
    for pair in range(len(first)):
        i, j, tension = first[pair], second[pair], tensions[pair]
        for axis in range(axes):
            force = tension * (points[i, axis] - points[j, axis])
            forces[i, axis] += force
            forces[j, axis] -= force


@kernel
def write_gradient(work: Coordinates, gradient: LaneArray) -> None:
    items, axes = work.points.shape
    slopes = by_lane(gradient)
    for item in range(items):
        for axis in range(axes):
            slopes[item * axes + axis, 0] = 2 * work.forces[item, axis] * work.units[item, axis] / items


@kernel
def link_at(pieces: np.ndarray, step: float, distance: float) -> tuple[float, float]:
    """The value and the slope of a quadratic spline. Each piece has its value, slope and bend at its start."""
    piece = np.int32(min(distance / step, len(pieces) - 1))
    at, beyond = np.uint32(piece), distance - piece * step
    slope = pieces[at, 1] + pieces[at, 2] * beyond
    return pieces[at, 0] + beyond * (pieces[at, 1] + slope) / 2, slope


@entry_point
def apply_link(pieces: np.ndarray, step: float, distances: np.ndarray, values: np.ndarray, slopes: np.ndarray) -> None:
    for at in range(len(distances)):
        values[at], slopes[at] = link_at(pieces, step, distances[at])


@entry_point
def measure_pairs(
    first: np.ndarray, second: np.ndarray, points: np.ndarray, apart: float, distances: np.ndarray
) -> None:
    axes = np.uint64(points.shape[1])
    for pair in range(len(first)):
        i, j, square = first[pair], second[pair], apart * apart
        for axis in range(axes):
            gap = points[i, axis] - points[j, axis]
            square += gap * gap
        distances[pair] = square
    for pair in range(len(first)):
        distances[pair] = np.sqrt(distances[pair])


@entry_point
def add_information(pairs: PooledPairs, points: np.ndarray, distances: np.ndarray, information: np.ndarray) -> None:
    """Measure each pair, and add what it says about each coordinate of its items: w (∂ link / ∂ x)²."""
    measure_pairs(pairs.first, pairs.second, points, pairs.apart, distances)
    for pair in range(len(pairs.first)):
        i, j, distance = pairs.first[pair], pairs.second[pair], distances[pair]
        slope = link_at(pairs.link, pairs.link_step, distance)[1] / distance
        strength = pairs.weights[pair] * slope * slope
        for axis in range(np.uint64(points.shape[1])):
            gap = points[i, axis] - points[j, axis]
            information[i, axis] += strength * gap * gap
            information[j, axis] += strength * gap * gap


@entry_point
def distance_variances(
    pairs: PooledPairs, points: np.ndarray, variances: np.ndarray, distances: np.ndarray, found: np.ndarray
) -> None:
    """How uncertain each pair's distance is, given the variance of each coordinate."""
    for pair in range(len(pairs.first)):
        i, j = pairs.first[pair], pairs.second[pair]
        total = 0.0
        for axis in range(np.uint64(points.shape[1])):
            gap = points[i, axis] - points[j, axis]
            total += gap * gap * (variances[i, axis] + variances[j, axis])
        found[pair] = total / distances[pair] ** 2
