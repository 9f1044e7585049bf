"""Is a point inside the convex hull of others? The shuffles ask millions of times, which rules out one LP call each."""

import numpy as np

from analysis.compiled.jit import entry_point, kernel

_ZERO = 1e-9  # for points at a root mean squared length of 1


@entry_point
def count_intruders(clouds: np.ndarray, edges: np.ndarray, tableau: np.ndarray, counts: np.ndarray) -> None:
    """For each cloud of points and each category, count the other points in the category's hull.

    Category c is the points edges[c] to edges[c + 1]. `tableau` is scratch: (axes + 2) × (largest category + 1).
    """
    for cloud in range(len(clouds)):
        points = clouds[cloud]
        for category in range(len(edges) - 1):
            start, stop = edges[category], edges[category + 1]
            for point in range(len(points)):
                if (point < start or point >= stop) and in_box(points, start, stop, point):
                    counts[cloud, category] += in_hull(points, start, stop, point, tableau)


@kernel
def in_box(points: np.ndarray, start: int, stop: int, point: int) -> bool:
    for axis in range(points.shape[1]):
        below = above = False
        for member in range(start, stop):
            below |= points[member, axis] <= points[point, axis] + _ZERO
            above |= points[member, axis] >= points[point, axis] - _ZERO
        if not (below and above):
            return False
    return True


@kernel
def in_hull(points: np.ndarray, start: int, stop: int, point: int, tableau: np.ndarray) -> bool:
    """Phase one of the simplex method, for λ ≥ 0 with Σ λ = 1 and Σ λ (member − point) = 0.

    The last row holds the reduced costs, and in its last column the infeasibility that is left.
    """
    axes, size = points.shape[1], stop - start
    for column in range(size):
        tableau[axes, column] = tableau[axes + 1, column] = 1.0
        for axis in range(axes):
            tableau[axis, column] = points[start + column, axis] - points[point, axis]
            tableau[axes + 1, column] += tableau[axis, column]
    for axis in range(axes):
        tableau[axis, size] = 1e-12 / (axis + 1.7)  # unequal, so that the method cannot cycle
    tableau[axes, size] = tableau[axes + 1, size] = 1.0
    for _ in range(100 * (axes + 1)):
        entering, leaving, ratio = 0, -1, np.inf
        for column in range(size):
            if tableau[axes + 1, column] > tableau[axes + 1, entering]:
                entering = column
        for row in range(axes + 1):
            if tableau[row, entering] > _ZERO and tableau[row, size] < ratio * tableau[row, entering]:
                leaving, ratio = row, tableau[row, size] / tableau[row, entering]
        if leaving < 0 or tableau[axes + 1, entering] < _ZERO or tableau[axes + 1, size] < _ZERO:
            break
        pivot(tableau, leaving, entering, size + 1)
    return tableau[axes + 1, size] < _ZERO


@kernel
def pivot(tableau: np.ndarray, leaving: int, entering: int, width: int) -> None:
    scale = 1 / tableau[leaving, entering]
    for column in range(width):
        tableau[leaving, column] *= scale
    for row in range(len(tableau)):
        factor = tableau[row, entering]
        if row != leaving:
            for column in range(width):
                tableau[row, column] -= factor * tableau[leaving, column]
