"""Newton's method for linear SVMs with the squared hinge, one problem to a lane.

Each lane minimises f(w) = ½ |w|² + Σ cᵢ (1 − yᵢ w·xᵢ)₊² over shared points x, whose last coordinate is 1. With the
active points (those inside the margin) fixed, f is quadratic, so a few steps reach the exact minimum.
"""

from typing import NamedTuple

import numpy as np

from analysis.compiled.jit import entry_point, kernel
from analysis.compiled.lanes import LaneArray, Lanes, Layout, any_lane, by_lane, filled, larger, sqrt, where

LAYOUT = Layout.of(np.float64, 8)
_MAX_STEPS = 300
_MAX_LINE_STEPS = 40
_SOLVED = 1e-18  # predicted gain, as a share of f


class Workspace(NamedTuple):
    sign: LaneArray  # per point: y
    cost: LaneArray  # per point: 2c
    shortfall: LaneArray  # per point: 1 − y w·x
    approach: LaneArray  # per point: y step·x
    counted: LaneArray  # per point: its weight in the Hessian as that stands
    weights: LaneArray
    gradient: LaneArray
    step: LaneArray
    hessian: LaneArray  # lower triangle
    factor: LaneArray  # its Cholesky factor, with the diagonal inverted
    changed: np.ndarray

    @classmethod
    def allocate(cls, points: int, axes: int) -> "Workspace":
        shapes = [(points,)] * 5 + [(axes,)] * 3 + [(axes, axes)] * 2
        return cls._make([*(LAYOUT.zeros(*shape) for shape in shapes), np.zeros(points + 4, np.int64)])


@entry_point
def solve_all(
    points: np.ndarray, gram: np.ndarray, labels: np.ndarray, costs: np.ndarray, work: Workspace, solutions: np.ndarray
) -> None:
    """Solve each row of `labels`. `costs` holds its c for negatives and for positives; `gram` is pointsᵀ·points."""
    weights = by_lane(work.weights)
    for first in range(0, len(labels), weights.shape[1]):
        load(gram, labels, costs, first, work)
        minimise(points, work)
        for lane in range(min(weights.shape[1], len(labels) - first)):
            for axis in range(len(weights)):
                solutions[first + lane, axis] = weights[axis, lane]


@kernel
def load(gram: np.ndarray, labels: np.ndarray, costs: np.ndarray, first: int, work: Workspace) -> None:
    """Start at w = 0, with the Hessian of all points as negatives. That much is shared, and most points are."""
    sign, cost, counted = by_lane(work.sign), by_lane(work.cost), by_lane(work.counted)
    for lane in range(sign.shape[1]):
        problem = min(first + lane, len(labels) - 1)
        counted[0, lane] = 2 * costs[problem, 0]
        for point in range(len(sign)):
            label = labels[problem, point]
            sign[point, lane], cost[point, lane] = label, 2 * costs[problem, np.int64(label > 0)] * (label != 0)
    common = work.counted[0]
    for point in range(len(sign)):
        work.counted[point], work.shortfall[point] = common, filled(work.sign, 1)
    for row in range(len(gram)):
        work.weights[row] = filled(work.sign, 0)
        for column in range(row + 1):
            work.hessian[row, column] = common * gram[row, column] + (1.0 if row == column else 0.0)


@kernel
def minimise(points: np.ndarray, work: Workspace) -> None:
    for iteration in range(_MAX_STEPS):
        objective = objective_and_gradient(points, work)
        if iteration % 16 == 15:  # slow progress can mean that rounding has built up in the Hessian
            reset_hessian(work)
        if update_hessian(points, work) or iteration == 0:
            cholesky(work.hessian, work.factor)
        gain = solve_for_step(work.factor, work.gradient, work.step)
        unsolved = gain > _SOLVED * objective
        if not any_lane(unsolved):
            return
        project_step(points, work)
        length = where(unsolved, step_length(work, gain), 0)
        for axis in range(len(work.step)):
            work.weights[axis] += length * work.step[axis]
        for point in range(len(points)):
            work.shortfall[point] -= length * work.approach[point]


@kernel
def objective_and_gradient(points: np.ndarray, work: Workspace) -> Lanes:
    """Return f, and write ∇f = w − Σ 2c y (1 − y w·x)₊ x."""
    gradient, twice = work.gradient, filled(work.sign, 0)
    for axis in range(len(gradient)):
        gradient[axis] = work.weights[axis]
        twice += gradient[axis] * gradient[axis]
    for point in range(len(points)):
        pull = work.cost[point] * larger(work.shortfall[point], 0)
        if any_lane(pull > 0):
            twice += pull * work.shortfall[point]
            pull *= work.sign[point]
            for axis in range(len(gradient)):
                gradient[axis] -= pull * points[point, axis]
    return twice / 2


@kernel
def reset_hessian(work: Workspace) -> None:
    for point in range(len(work.counted)):
        work.counted[point] = filled(work.sign, 0)
    for row in range(len(work.hessian)):
        for column in range(row + 1):
            work.hessian[row, column] = filled(work.sign, 1.0 if row == column else 0.0)


@kernel
def update_hessian(points: np.ndarray, work: Workspace) -> int:
    """Keep H = I + Σ 2c x xᵀ over the active points, by adding those that changed, four at a time. Return how many."""
    changed, hessian, count = work.changed, work.hessian, 0
    for point in range(len(points)):
        changed[count] = point
        count += any_lane(where(work.shortfall[point] > 0, work.cost[point], 0) != work.counted[point])
    for at in range(count, count + 3):
        changed[at] = 0  # padding: recounting a point that is up to date adds nothing
    for at in range(0, count, 4):
        a, b, c, d = changed[at], changed[at + 1], changed[at + 2], changed[at + 3]
        by_a, by_b, by_c, by_d = recount(work, a), recount(work, b), recount(work, c), recount(work, d)
        for row in range(len(hessian)):
            p, q, r, s = by_a * points[a, row], by_b * points[b, row], by_c * points[c, row], by_d * points[d, row]
            for column in range(row + 1):
                hessian[row, column] += (p * points[a, column] + q * points[b, column]) + (
                    r * points[c, column] + s * points[d, column]
                )
    return count


@kernel
def recount(work: Workspace, point: int) -> Lanes:
    """Record the weight that a point should have in the Hessian, and return the change."""
    wanted = where(work.shortfall[point] > 0, work.cost[point], 0)
    change = wanted - work.counted[point]
    work.counted[point] = wanted
    return change


@kernel
def cholesky(hessian: LaneArray, factor: LaneArray) -> None:
    """H = L·Lᵀ. As H ⪰ I, no pivot is below 1, whatever rounding says."""
    for row in range(len(hessian)):
        for column in range(row + 1):
            rest = hessian[row, column]
            for earlier in range(column):
                rest -= factor[row, earlier] * factor[column, earlier]
            factor[row, column] = rest * factor[column, column] if column < row else 1 / sqrt(larger(rest, 1))


@kernel
def solve_for_step(factor: LaneArray, gradient: LaneArray, step: LaneArray) -> Lanes:
    """Write step = −H⁻¹∇f, and return ∇fᵀH⁻¹∇f."""
    gain = filled(step, 0)
    for row in range(len(step)):
        rest = 0 - gradient[row]
        for column in range(row):
            rest -= factor[row, column] * step[column]
        step[row] = rest * factor[row, row]
        gain += step[row] * step[row]
    for row in range(len(step) - 1, -1, -1):
        step[row] *= factor[row, row]
        for column in range(row):
            step[column] -= factor[row, column] * step[row]
    return gain


@kernel
def project_step(points: np.ndarray, work: Workspace) -> None:
    step = work.step
    for point in range(len(points)):
        total = filled(step, 0)
        for axis in range(len(step)):
            total += step[axis] * points[point, axis]
        work.approach[point] = work.sign[point] * total


@kernel
def step_length(work: Workspace, gain: Lanes) -> Lanes:
    """The t that minimises f(w + t·step), by Newton's method within a shrinking bracket."""
    along = square = low = filled(work.step, 0)
    for axis in range(len(work.step)):
        along += work.weights[axis] * work.step[axis]
        square += work.step[axis] * work.step[axis]
    length, high = low + 1, low + 1e300
    for _ in range(_MAX_LINE_STEPS):
        slope, curvature = along + length * square, square + 1e-300
        for point in range(len(work.sign)):
            approach = work.approach[point]
            shortfall = work.shortfall[point] - length * approach
            pull = where(shortfall > 0, work.cost[point] * approach, 0)
            slope -= pull * shortfall
            curvature += pull * approach
        far = larger(slope, 0 - slope) > 0.01 * gain + 1e-14 * larger(along, 0 - along)
        if not any_lane(far):
            break
        low, high = where(slope < 0, length, low), where(slope < 0, high, length)
        newton = length - slope / curvature
        length = where(far, where((newton > low) & (newton < high), newton, (low + high) / 2), length)
    return length
