"""Moves along a line that descent cannot make, because points would have to pass each other."""

import numpy as np

from analysis.compiled.jit import entry_point, kernel
from analysis.compiled.lanes import LaneArray, Lanes, filled, larger, smaller, where
from analysis.scaling.kernels.disparities import weight_of
from analysis.scaling.kernels.layout import PRIMARY, Pairs, Workspace


@entry_point
def relocate(
    pairs: Pairs, work: Workspace, position: LaneArray, loss: LaneArray, places: np.ndarray, costs: LaneArray
) -> None:
    """Move every item to whichever of `places` is cheapest, unless it is cheaper where it is.

    `costs` is items × (places + 1), the last column for staying, and arrives holding a random handicap. Each
    item is priced with the other items and the disparities held still.
    """
    add_costs(pairs, work, position, loss[0], places, costs)
    for item in range(pairs.items):
        lowest = costs[item, len(places)]
        for place in range(len(places)):
            position[item] = where(costs[item, place] < lowest, places[place], position[item])
            lowest = smaller(costs[item, place], lowest)


@kernel
def add_costs(
    pairs: Pairs, work: Workspace, position: LaneArray, loss: Lanes, places: np.ndarray, costs: LaneArray
) -> None:
    """Add Σⱼ w ((d − d̂)² − L d²), which falls exactly when the ratio L does, for each item at each place."""
    edges, blocks, stay = pairs.edges, len(pairs.edges) - 1, len(places)
    for block in range(blocks):
        floor = work.cuts[block - 1] if block else filled(position, 0)
        ceiling = work.cuts[block] if block < blocks - 1 else filled(position, np.inf)
        for pair in range(edges[block], edges[block + 1]):
            i, j, weight = pairs.first[pair], pairs.second[pair], weight_of(pairs.weights, pair)
            low, high = (floor, ceiling) if pairs.model == PRIMARY else (work.disparities[pair], work.disparities[pair])
            at_i, at_j = position[i], position[j]
            for place in range(stay):
                costs[i, place] += weight * pair_cost(places[place] - at_j, low, high, loss)
                costs[j, place] += weight * pair_cost(places[place] - at_i, low, high, loss)
            staying = weight * pair_cost(at_i - at_j, low, high, loss)
            costs[i, stay] += staying
            costs[j, stay] += staying


@kernel
def pair_cost(gap: Lanes, low: Lanes, high: Lanes, loss: Lanes) -> Lanes:
    distance = larger(gap, 0 - gap)
    residual = distance - smaller(larger(distance, low), high)
    return residual * residual - loss * gap * gap
