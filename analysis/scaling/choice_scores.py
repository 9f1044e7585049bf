"""How well distances predict choices. Each function takes trials × the pairs on offer, from the first chosen on.

A ranking counts as successive choices, each among the options that are left.
"""

import numpy as np
from scipy.special import logsumexp


def hits(distances: np.ndarray, ranked: int) -> np.ndarray:
    """By trial: the share of its choices that went to the nearest pair. Tied pairs share the credit."""
    total = np.zeros(len(distances))
    for rank in range(ranked):
        left = distances[:, rank:]
        is_nearest = left == left.min(axis=1, keepdims=True)
        total += is_nearest[:, 0] / is_nearest.sum(axis=1)
    return total / ranked


def surprises(distances: np.ndarray, consistency: np.ndarray, ranked: int) -> np.ndarray:
    """By trial: minus the log probability of a choice, where `consistency` is that of the trial's rater."""
    odds = -consistency[:, None] * distances
    return np.mean([logsumexp(odds[:, rank:], axis=1) - odds[:, rank] for rank in range(ranked)], axis=0)


def by_chance(options: int, ranked: int) -> tuple[float, float]:
    """The accuracy and the log-loss of guessing."""
    left = options - np.arange(ranked)
    return float(np.mean(1 / left)), float(np.mean(np.log(left)))


def beaten_shares(options: int, ranked: int) -> np.ndarray:
    """For each place in a trial, the share of the other options that went before. Unchosen ones tie, by halves."""
    places = np.arange(options, dtype=float)
    places[ranked:] = places[ranked:].mean()
    return places / (options - 1)
