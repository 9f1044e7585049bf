"""Squared stress-1 and its gradient."""

import numpy as np

from analysis.compiled.jit import kernel
from analysis.compiled.lanes import LaneArray, Lanes, filled, sqrt
from analysis.scaling.kernels.disparities import fit_disparities, weight_of
from analysis.scaling.kernels.layout import Pairs, Workspace

_RUN = 512  # sums go run by run, which keeps single precision accurate
_APART = 1e-30  # keeps coincident points from dividing by zero


@kernel
def loss_and_gradient(pairs: Pairs, work: Workspace, position: LaneArray, gradient: LaneArray, slack: float) -> Lanes:
    """L = Σ w (d − d̂)² / Σ w d². The disparities d̂ minimise L, so they need no derivative."""
    measure_distances(pairs, position, work.distances)
    fit_disparities(pairs, work, slack)
    residuals, squares = sum_squares(pairs.weights, work.distances, work.disparities)
    loss = residuals / squares
    accumulate_gradient(pairs, work, position, gradient, loss, squares)
    return loss


@kernel
def measure_distances(pairs: Pairs, position: LaneArray, distances: LaneArray) -> None:
    """The Euclidean distance of every rated pair."""
    first, second, axes = pairs.first, pairs.second, np.uint64(len(position) // pairs.items)
    for pair in range(len(first)):
        i, j, square = first[pair] * axes, second[pair] * axes, filled(position, _APART)
        for axis in range(axes):
            gap = position[i + axis] - position[j + axis]
            square += gap * gap
        distances[pair] = sqrt(square)


@kernel
def sum_squares(weights: np.ndarray, distances: LaneArray, disparities: LaneArray) -> tuple[Lanes, Lanes]:
    """Σ w (d − d̂)² and Σ w d²."""
    residuals = squares = zero = filled(distances, 0)
    for start in range(0, len(distances), _RUN):
        run_residuals = run_squares = zero
        for pair in range(np.uint64(start), np.uint64(min(start + _RUN, len(distances)))):
            weight, residual = weight_of(weights, pair), distances[pair] - disparities[pair]
            run_residuals += weight * residual * residual
            run_squares += weight * distances[pair] * distances[pair]
        residuals += run_residuals
        squares += run_squares
    return residuals, squares


@kernel
def accumulate_gradient(
    pairs: Pairs, work: Workspace, position: LaneArray, gradient: LaneArray, loss: Lanes, squares: Lanes
) -> None:
    """∂L/∂xᵢ = 2 Σⱼ w (1 − L − d̂/d) (xᵢ − xⱼ) / Σ w d²."""
    first, second, axes = pairs.first, pairs.second, np.uint64(len(position) // pairs.items)
    weights, distances, disparities, factor = pairs.weights, work.distances, work.disparities, 2 / squares
    for at in range(len(gradient)):
        gradient[at] = filled(gradient, 0)
    for pair in range(len(first)):
        i, j = first[pair] * axes, second[pair] * axes
        tension = weight_of(weights, pair) * factor * (1 - loss - disparities[pair] / distances[pair])
        for axis in range(axes):
            force = tension * (position[i + axis] - position[j + axis])
            gradient[i + axis] += force
            gradient[j + axis] -= force
