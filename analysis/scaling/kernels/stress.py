"""Squared stress-1 and its gradient."""

import numpy as np

from analysis.compiled.jit import kernel
from analysis.compiled.lanes import LaneArray, Lanes, filled
from analysis.scaling.kernels.disparities import fit_disparities, weight_of
from analysis.scaling.kernels.layout import RUN, Pairs, Workspace
from analysis.scaling.kernels.pairs import add_pulls, measure_distances

_APART = 1e-15  # keeps coincident points from dividing by zero


def loss_and_gradient(pairs: Pairs, work: Workspace, position: LaneArray, gradient: LaneArray, slack: float) -> Lanes:
    """L = Σ w (d − d̂)² / Σ w d². The disparities d̂ minimise L, so they need no derivative."""
    measure_distances(pairs, position, _APART, work.distances)
    fit_disparities(pairs, work, slack)
    residuals, squares = sum_squares(pairs.weights, work.distances, work.disparities)
    loss = residuals / squares
    accumulate_gradient(pairs, work, position, gradient, loss, squares)
    return loss


@kernel
def sum_squares(weights: np.ndarray, distances: LaneArray, disparities: LaneArray) -> tuple[Lanes, Lanes]:
    """Σ w (d − d̂)² and Σ w d². They go run by run, which keeps single precision accurate."""
    residuals = squares = zero = filled(distances, 0)
    for start in range(0, len(distances), RUN):
        run_residuals = run_squares = zero
        for pair in range(np.uint64(start), np.uint64(min(start + RUN, len(distances)))):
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
    for at in range(len(gradient)):
        gradient[at] = filled(gradient, 0)
    factor = 2 / squares
    for start in range(0, len(pairs.first), RUN):
        weights, distances, disparities = pairs.weights[start:], work.distances[start:], work.disparities[start:]
        tensions = work.tensions[: len(distances)]
        for pair in range(len(tensions)):
            tensions[pair] = weight_of(weights, pair) * factor * (1 - loss - disparities[pair] / distances[pair])
        add_pulls(pairs, start, position, tensions, gradient)
