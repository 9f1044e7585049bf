"""The fewest links that hold some items together."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree


def first_to_span(items: int, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The positions of those links that join items which no earlier links have joined."""
    earliest = np.unique(one.astype(np.int64) * items + other, return_index=True)[1]
    graph = sparse.coo_array((earliest + 1.0, (one[earliest], other[earliest])), shape=(items, items))
    return minimum_spanning_tree(graph).data.astype(int) - 1
