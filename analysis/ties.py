"""When two values count as equal."""

import numpy as np


def tie_edges(ascending: np.ndarray) -> np.ndarray:
    """Where each run of tied values starts, and where the last ends.

    Values that differ by rounding error are tied. The gap allowed is too small for others to meet by chance.
    """
    rounding = 8 * np.finfo(float).eps * max(-ascending[0], ascending[-1])
    gap = max(rounding, (ascending[-1] - ascending[0]) * min(1e-9, 0.01 / len(ascending) ** 2))
    return np.flatnonzero(np.r_[True, np.diff(ascending) > gap, True]).astype(np.uint32)


def mid_ranks(edges: np.ndarray) -> np.ndarray:
    """The rank of each ascending value, from its `tie_edges`. Tied values share the middle of their run."""
    return np.repeat((edges[:-1] + edges[1:]) / 2, np.diff(edges))


def with_exact_ties(values: np.ndarray) -> np.ndarray:
    """A copy in which tied values are identical."""
    order = np.argsort(values)
    edges = tie_edges(values[order])
    snapped = np.empty_like(values)
    snapped[order] = np.repeat(values[order[edges[:-1]]], np.diff(edges))
    return snapped
