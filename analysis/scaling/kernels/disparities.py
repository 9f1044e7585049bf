"""Disparities: the least-squares fit to the distances that the level of measurement allows."""

import numpy as np

from analysis.compiled.jit import kernel
from analysis.compiled.lanes import LaneArray, any_lane, by_lane, filled, larger, smaller, where
from analysis.scaling.kernels.layout import INTERVAL, PRIMARY, SECONDARY, Pairs, Workspace

_INERTIA = 1e-9  # holds a cut in place when no distance presses on it
_MAX_NEWTON_STEPS = 200
_UNDAMPED_STEPS = 12


@kernel
def weight_of(weights: np.ndarray, pair: int) -> float:
    return weights[pair] if len(weights) else 1.0


@kernel
def fit_disparities(pairs: Pairs, work: Workspace, slack: float) -> None:
    """Write the disparities for `work.distances`. `slack` is the error allowed in fitting primary ties."""
    if pairs.model == PRIMARY:
        fit_cuts(pairs, work, slack)
        clip_between_cuts(pairs.edges, work.cuts, work.distances, work.disparities)
    elif pairs.model == SECONDARY:
        fit_block_means(pairs, work)
    else:
        fit_line(pairs, work.distances, work.disparities)


@kernel
def pool_adjacent_violators(levels: LaneArray, masses: LaneArray, count: int, pool_ends: np.ndarray) -> None:
    """Weighted isotonic regression of the first `count` blocks, in place.

    On entry `levels` holds mass × value for each block; on exit, the fitted value. Pooling goes lane by lane. A pool's
    sums move to its last block, and leave the others without mass.
    """
    total, mass, one = by_lane(levels), by_lane(masses), np.uint64(1)
    for lane in range(total.shape[1]):
        pools = np.uint64(0)
        for block in range(np.uint64(count)):
            pooled_total, pooled_mass = total[block, lane], mass[block, lane]
            while pools > 0:
                end = pool_ends[pools - one]
                if total[end, lane] * pooled_mass <= pooled_total * mass[end, lane]:
                    break
                pooled_total += total[end, lane]
                pooled_mass += mass[end, lane]
                mass[end, lane] = 0
                pools -= one
            total[block, lane], mass[block, lane], pool_ends[pools] = pooled_total, pooled_mass, block
            pools += one
    value = filled(levels, 0)
    for block in range(count - 1, -1, -1):
        value = where(masses[block] > 0, levels[block] / masses[block], value)
        levels[block] = value


@kernel
def fit_block_means(pairs: Pairs, work: Workspace) -> None:
    """Secondary ties: one disparity per tie block, the isotonic regression of the blocks' mean distances."""
    edges, weights, distances, disparities = pairs.edges, pairs.weights, work.distances, work.disparities
    level, masses, blocks = disparities, work.mass, len(pairs.edges) - 1
    for block in range(blocks):
        total, mass = filled(distances, 0), 0.0
        for pair in range(edges[block], edges[block + 1]):
            total += weight_of(weights, pair) * distances[pair]
            mass += weight_of(weights, pair)
        level[block], masses[block] = total, filled(distances, mass)
    pool_adjacent_violators(level, masses, blocks, work.pool_ends)
    for block in range(blocks - 1, -1, -1):  # backwards, as the levels sit at the front of the same array
        value = level[block]
        for pair in range(edges[block], edges[block + 1]):
            disparities[pair] = value


@kernel
def fit_cuts(pairs: Pairs, work: Workspace, slack: float) -> None:
    """Primary ties without sorting: find the rising cuts c between consecutive tie blocks.

    Cut b costs Σ w (d − c)₊² over block b, plus Σ w (c − d)₊² over block b + 1. That is convex and piecewise
    quadratic, so a Newton step for all cuts is an isotonic regression. Steps start from the last evaluation's
    cuts, and stop when one gains less than `slack` times the squared residuals.
    """
    edges, weights, distances = pairs.edges, pairs.weights, work.distances
    cuts, masses, count = work.cuts, work.mass, len(pairs.edges) - 2
    level = work.disparities  # free until the cuts are known
    zero = filled(cuts, 0)
    for step in range(_MAX_NEWTON_STEPS):
        residuals = zero
        for block in range(count):
            cut, push, mass, squares = cuts[block], zero, zero + _INERTIA, zero
            for pair in range(edges[block], edges[block + 1]):
                excess, weight = larger(distances[pair] - cut, 0), weight_of(weights, pair)
                push += weight * excess
                squares += weight * excess * excess
                mass += where(excess > 0, weight, zero)
            for pair in range(edges[block + 1], edges[block + 2]):
                excess, weight = smaller(distances[pair] - cut, 0), weight_of(weights, pair)
                push += weight * excess
                squares += weight * excess * excess
                mass += where(excess < 0, weight, zero)
            level[block], masses[block] = mass * cut + push, mass
            residuals += squares
        pool_adjacent_violators(level, masses, count, work.pool_ends)
        damping = 0.5 if step >= _UNDAMPED_STEPS and step % 2 else 1.0  # breaks a cycle of Newton steps
        gain = zero
        for block in range(count):
            move = level[block] - cuts[block]
            gain += move * move * (edges[block + 2] - edges[block]) * 0.25  # about a quarter of these press on a cut
            cuts[block] = damping * level[block] + (1 - damping) * cuts[block]
        if not any_lane(gain > slack * residuals):
            return


@kernel
def clip_between_cuts(edges: np.ndarray, cuts: LaneArray, distances: LaneArray, disparities: LaneArray) -> None:
    """Each distance, held between the cuts below and above its tie block."""
    blocks, low = len(edges) - 1, filled(cuts, 0)
    for block in range(blocks):
        high = cuts[block] if block < blocks - 1 else filled(cuts, np.inf)
        for pair in range(edges[block], edges[block + 1]):
            disparities[pair] = smaller(larger(distances[pair], low), high)
        low = high


@kernel
def fit_line(pairs: Pairs, distances: LaneArray, disparities: LaneArray) -> None:
    """Ratio: b·δ. Interval: a + b·δ with b ≥ 0.

    The values δ arrive with Σ w δ² = 1, and centred for the interval level, so both terms are projections.
    """
    values, weights = pairs.values, pairs.weights
    slope, total = filled(distances, 0), filled(distances, 0)
    for pair in range(len(values)):
        slope += weight_of(weights, pair) * values[pair] * distances[pair]
        total += weight_of(weights, pair) * distances[pair]
    slope = larger(slope, 0)
    mean = total / len(values) if pairs.model == INTERVAL else filled(distances, 0)
    for pair in range(len(values)):
        disparities[pair] = mean + slope * values[pair]
