"""The passes that pool ratings: into sums by pair, by rater and by distance."""

import numpy as np

from analysis.compiled.jit import entry_point


@entry_point
def sum_by_pair(
    pair: np.ndarray, rater: np.ndarray, values: np.ndarray, lines: np.ndarray, fitted: np.ndarray, sums: np.ndarray
) -> None:
    """Add each rating to its pair's weight, weighted value and squared residual.

    `lines` has each rater's offset, slope, expected squared slope and precision.
    """
    for at in range(len(values)):
        own, p = rater[at], pair[at]
        centred, slope, precision = values[at] - lines[own, 0], lines[own, 1], lines[own, 3]
        sums[0, p] += precision * lines[own, 2]
        sums[1, p] += precision * slope * centred
        sums[2, p] += precision * (centred - slope * fitted[p]) ** 2


@entry_point
def sum_by_rater(
    pair: np.ndarray, rater: np.ndarray, values: np.ndarray, fitted: np.ndarray, doubt: np.ndarray, sums: np.ndarray
) -> None:
    """Add each rating to its rater's sums of f, the expected f², y, f y and y². `doubt` is the variance of f."""
    for at in range(len(values)):
        own, f, y = rater[at], fitted[pair[at]], values[at]
        sums[own, 0] += f
        sums[own, 1] += f * f + doubt[pair[at]]
        sums[own, 2] += y
        sums[own, 3] += f * y
        sums[own, 4] += y * y


@entry_point
def sum_by_distance(
    distances: np.ndarray, variances: np.ndarray, means: np.ndarray, weights: np.ndarray, scale: float, sums: np.ndarray
) -> None:
    """Add each pair to its bin's weight, and to its weighted distance, variance and mean. A bin is 1 / `scale` wide."""
    for pair in range(len(distances)):
        own, weight = min(np.uint64(distances[pair] * scale), np.uint64(len(sums) - 1)), weights[pair]
        sums[own, 0] += weight
        sums[own, 1] += weight * distances[pair]
        sums[own, 2] += weight * variances[pair]
        sums[own, 3] += weight * means[pair]
