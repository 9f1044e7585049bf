"""Is a point inside the convex hull of others? The shuffles ask millions of times, which rules out one LP call each."""

import numpy as np

from analysis.compiled.jit import entry_point, kernel

_ZERO = 1e-9  # for points at a root mean squared length of 1
_CLEARLY = 1e-4


@entry_point
def count_intruders(
    clouds: np.ndarray, edges: np.ndarray, stride: int, tableau: np.ndarray, outside: np.ndarray, counts: np.ndarray
) -> None:
    """For each cloud, which is axes × points, and each category, count the other points in the category's hull.

    Category c is the points edges[c] to edges[c + 1]. Only every `stride`-th other point is tried. `tableau` is
    scratch of (axes + 2) × (largest category + 1), and `outside` has a place for each point.
    """
    for cloud in range(len(clouds)):
        points = clouds[cloud]
        for category in range(len(edges) - 1):
            start, size = edges[category], edges[category + 1] - edges[category]
            mark_outside_box(points, start, size, outside)
            for other in range(0, points.shape[1] - size, stride):
                point = other + size * (other >= start)
                if not outside[point]:
                    load(points, np.uint64(start), np.uint64(size), point, tableau)
                    if not lie_to_one_side(tableau, np.uint64(size)):
                        counts[cloud, category] += is_feasible(tableau, np.uint64(size))


@kernel
def mark_outside_box(points: np.ndarray, start: int, size: int, outside: np.ndarray) -> None:
    """Which points have all members on one side of them, along some axis."""
    for point in range(len(outside)):
        outside[point] = False
    for axis in range(len(points)):
        own = points[axis]
        low = high = own[start]
        for member in range(start, start + size):
            low, high = min(low, own[member]), max(high, own[member])
        for point in range(len(outside)):
            outside[point] |= (low - own[point] > _ZERO) | (own[point] - high > _ZERO)


@kernel
def load(points: np.ndarray, start: int, size: int, point: int, tableau: np.ndarray) -> None:
    """Write each member minus the point."""
    for axis in range(len(points)):
        row, own, here = tableau[axis], points[axis], points[axis, point]
        for member in range(size):
            row[member] = own[start + member] - here


@kernel
def lie_to_one_side(tableau: np.ndarray, size: int) -> bool:
    """Whether all members lie ahead, as the point looks at their centroid. In many dimensions they mostly do."""
    axes, ahead = len(tableau) - 2, tableau[-1]
    for member in range(size):
        ahead[member] = 0.0
    for axis in range(axes):
        row, towards = tableau[axis], 0.0
        for member in range(size):
            towards += row[member]
        add_row(ahead, towards, row, size)
    clear = 0
    for member in range(size):
        clear += ahead[member] > _CLEARLY
    return clear == size


@kernel
def is_feasible(tableau: np.ndarray, size: int) -> bool:
    """Phase one of the simplex method, for λ ≥ 0 with Σ λ = 1 and Σ λ (member − point) = 0.

    The last row holds the reduced costs, and in its last column the infeasibility that is left.
    """
    axes = len(tableau) - 2
    ones, costs = tableau[axes], tableau[axes + 1]
    for column in range(size):
        ones[column] = costs[column] = 1.0
    for axis in range(axes):
        add_row(costs, 1.0, tableau[axis], size)
        tableau[axis, size] = 1e-12 / (axis + 1.7)  # unequal, so that the method cannot cycle
    ones[size] = costs[size] = 1.0
    for _ in range(100 * (axes + 1)):
        entering, highest = np.uint64(0), costs[0]
        for column in range(size):
            if costs[column] > highest:
                entering, highest = np.uint64(column), costs[column]
        leaving, ratio = -1, np.inf
        for row in range(axes + 1):
            if tableau[row, entering] > _ZERO and tableau[row, size] < ratio * tableau[row, entering]:
                leaving, ratio = row, tableau[row, size] / tableau[row, entering]
        if leaving < 0 or highest < _ZERO or costs[size] < _ZERO:
            break
        pivot(tableau, leaving, entering, size + np.uint64(1))
    return costs[size] < _ZERO


@kernel
def pivot(tableau: np.ndarray, leaving: int, entering: int, width: int) -> None:
    own = tableau[leaving]
    scale = 1 / own[entering]
    for column in range(width):
        own[column] *= scale
    for row in range(len(tableau)):
        if row != leaving:
            add_row(tableau[row], -tableau[row, entering], own, width)


@kernel
def add_row(target: np.ndarray, factor: float, source: np.ndarray, width: int) -> None:
    for column in range(width):
        target[column] += factor * source[column]
