"""The fit of choices: a pair is chosen from those on offer in proportion to exp(−consistency × distance)."""

import numpy as np

from analysis.compiled.jit import entry_point, kernel
from analysis.compiled.lanes import LaneArray
from analysis.scaling.kernels.layout import Coordinates, CountedChoices
from analysis.scaling.kernels.likelihood import unpack_with_prior, write_gradient
from analysis.scaling.kernels.pairs import measure_distances


def loss_and_gradient(
    choices: CountedChoices, work: Coordinates, position: LaneArray, gradient: LaneArray, slack: float
) -> float:
    """L = (−2 log likelihood + Σ precision x²) / items, in the units of the ratings' loss."""
    loss = unpack_with_prior(work, position)
    distances, pulls, shares, offered = choices.distances, work.by_pair, choices.shares, choices.offered
    measure_distances(choices, work.points, choices.apart, distances)
    for pair in range(len(distances)):
        pulls[pair] = 0.0
    for trial in range(len(offered)):
        consistency, count = choices.consistency[choices.rater[trial]], choices.counts[trial]
        for rank in range(choices.ranked):
            loss += 2 * count * surprise(distances, offered, trial, rank, consistency, shares)
            shares[rank] -= 1
            for option in range(rank, offered.shape[1]):
                pulls[offered[trial, option]] -= count * consistency * shares[option]
    for pair in range(len(distances)):
        pulls[pair] /= distances[pair]
    write_gradient(choices, work, gradient)
    return loss / choices.items


@kernel
def surprise(
    distances: np.ndarray, offered: np.ndarray, trial: int, rank: int, consistency: float, shares: np.ndarray
) -> float:
    """Minus the log probability that the option at `rank` comes next. `shares` gets each remaining option's."""
    chosen, total = distances[offered[trial, rank]], 1.0
    shares[rank] = 1.0
    for option in range(rank + 1, offered.shape[1]):
        shares[option] = np.exp(min(consistency * (chosen - distances[offered[trial, option]]), 300.0))
        total += shares[option]
    part = 1 / total
    for option in range(rank, offered.shape[1]):
        shares[option] *= part
    return np.log(total)


@entry_point
def sum_choices(choices: CountedChoices, doubt: np.ndarray, by_pair: np.ndarray, by_rater: np.ndarray) -> None:
    """At `choices.distances`, whose variances are `doubt`: each pair's information, and four sums for each rater.

    Those are the loss, its slope and its curvature in the rater's consistency, and the curvature that doubt adds.
    """
    distances, shares, offered = choices.distances, choices.shares, choices.offered
    for trial in range(len(offered)):
        rater, count = choices.rater[trial], choices.counts[trial]
        consistency = choices.consistency[rater]
        for rank in range(choices.ranked):
            by_rater[rater, 0] += count * surprise(distances, offered, trial, rank, consistency, shares)
            mean = square = 0.0
            for option in range(rank, offered.shape[1]):
                pair, share = offered[trial, option], shares[option]
                mean += share * distances[pair]
                square += share * distances[pair] ** 2
                by_pair[pair] += count * share * (1 - share) * consistency**2
                by_rater[rater, 3] += count * share * (1 - share) * doubt[pair]
            by_rater[rater, 1] += count * (distances[offered[trial, rank]] - mean)
            by_rater[rater, 2] += count * (square - mean * mean)
