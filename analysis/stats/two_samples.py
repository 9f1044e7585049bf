"""Do two groups of people have the same mean vector, however they differ in number and in noise?"""

import numpy as np

from analysis.stats.permutations import plain_p_values

_CELLS_AT_ONCE = 2_000_000


def p_same_mean(
    vectors: list[np.ndarray], weights: np.ndarray, is_first: np.ndarray, permutations: int, rng: np.random.Generator
) -> float:
    """Each of `vectors` is people × values, with an expectation of the person's weight times their group's mean.

    The statistic is the largest of their standardised distances, and the people are dealt into the groups anew.
    """
    labels = np.vstack([is_first, rng.permuted(np.tile(is_first, (permutations, 1)), axis=1)])
    parts = np.array_split(labels, 1 + labels.size // _CELLS_AT_ONCE)
    scores = []
    for own in vectors:
        centred = own - np.outer(weights, own.sum(axis=0) / weights.sum())
        products, around_the_mean = own @ own.T, centred @ centred.T
        np.fill_diagonal(products, 0)
        np.fill_diagonal(around_the_mean, 0)
        scores.append(np.concatenate([_distances(products, around_the_mean**2, weights, part) for part in parts]))
    largest = np.max(scores, axis=0)
    return float(plain_p_values(largest[0], largest[1:]))


def _distances(products: np.ndarray, variances: np.ndarray, weights: np.ndarray, is_first: np.ndarray) -> np.ndarray:
    """The squared distance between the means, in standard errors, as in the test of Chen and Qin.

    Nobody is multiplied with themselves, so noise does not add to it.
    """
    one, other = is_first.astype(float), (~is_first).astype(float)
    distance = variance = np.zeros(len(one))
    for left, right, times in ((one, one, 1), (other, other, 1), (one, other, -2)):
        meetings = ((left @ weights) * (right @ weights) - (left * right) @ weights**2).clip(min=1e-12)
        distance = distance + times * (left @ products * right).sum(axis=1) / meetings
        variance = variance + 2 * abs(times) * (left @ variances * right).sum(axis=1) / meetings**2
    return distance / np.sqrt(variance).clip(min=1e-300)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Corrected for their number, by Holm's method."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected
