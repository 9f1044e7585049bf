"""The two passes that every loss makes over its pairs: from the points to distances, and from tensions to forces.

`points` and `forces` are as from `layout.configurations`, with `size` elements for each item.
"""

from typing import Any

import numpy as np

from analysis.compiled.jit import kernel
from analysis.compiled.lanes import LaneArray, sqrt, summed

_TWO = np.uint64(2)


@kernel
def per_item(pairs: Any, points: LaneArray) -> np.uint64:
    return np.uint64(len(points) // pairs.items)


@kernel
def measure_distances(pairs: Any, points: LaneArray, apart: float, distances: np.ndarray) -> None:
    """The Euclidean distance of every pair, with `apart` as its gap on a further axis."""
    first, second, size = pairs.first, pairs.second, per_item(pairs, points)
    is_alone = distances.itemsize < points.itemsize  # then the roots get their own pass, which takes several at once
    for pair in range(len(first)):
        i, j = first[pair] * size, second[pair] * size
        gap = points[i] - points[j]
        squares = gap * gap
        for at in range(np.uint64(1), size):
            gap = points[i + at] - points[j + at]
            squares += gap * gap
        square = summed(squares, distances) + apart * apart
        distances[pair] = square if is_alone else sqrt(square)
    if is_alone:
        for pair in range(len(first)):
            distances[pair] = sqrt(distances[pair])


@kernel
def add_pulls(pairs: Any, start: int, points: LaneArray, tensions: np.ndarray, forces: LaneArray) -> None:
    """For the pairs from `start` on, add tension times gap to one item's forces, and take it from the other's."""
    first, second, size = pairs.first[start:], pairs.second[start:], per_item(pairs, points)
    half = np.uint64(len(tensions) + 1) // _TWO
    for turn in range(np.uint64(len(tensions))):
        pair = turn // _TWO + turn % _TWO * half  # neighbours share an item, and would wait for each other's sums
        i, j, tension = first[pair] * size, second[pair] * size, tensions[pair]
        for at in range(size):
            force = tension * (points[i + at] - points[j + at])
            forces[i + at] += force
            forces[j + at] -= force
