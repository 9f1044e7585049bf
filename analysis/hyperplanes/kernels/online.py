"""One pass of the perceptron or of MIRA over some examples, for many problems.

Both forms of a learner share each loop. A row is an example's features in the linear form, and its kernel values
in the kernel form, where `slots` says which weight is the example's own. The last weight is the intercept.
"""

from typing import NamedTuple

import numpy as np

from analysis.compiled.jit import entry_point, kernel, summing_kernel
from analysis.compiled.prefetch import prefetch_row

_ROWS_AHEAD = 32
_MARGIN_MET = 1 - 1e-9


class Examples(NamedTuple):
    rows: np.ndarray
    order: np.ndarray  # the rows to visit
    slots: np.ndarray  # empty in the linear form
    bias: float  # 1 with an intercept, else 0


@entry_point
def perceptron_pass(
    examples: Examples,
    signs: np.ndarray,
    weights: np.ndarray,
    delays: np.ndarray,
    clocks: np.ndarray,
    wrong: np.ndarray,
) -> None:
    """On a mistake, add y·x to the weights. `signs` is problems × rows, with 0 for an example to skip.

    `delays` sums each update times the number of examples seen before it, so the average of all the weights so
    far is weights − delays / clock. `wrong` marks the mistakes, by place in the order.
    """
    rows, order, slots, bias = examples
    for problem in range(len(signs)):
        own, delay = weights[problem], delays[problem]
        for place in range(len(order)):
            prefetch_row(rows, order[min(place + _ROWS_AHEAD, len(order) - 1)])
            row = order[place]
            sign = signs[problem, row]
            if sign != 0:
                if sign * score(rows, row, own) <= 0:
                    wrong[problem, place] = True
                    add(rows, row, slots, bias, 1.0 * sign, own)
                    add(rows, row, slots, bias, 1.0 * sign * clocks[problem], delay)
                clocks[problem] += 1


@entry_point
def mira_pass(examples: Examples, classes: np.ndarray, cap: float, prototypes: np.ndarray) -> int:
    """Move the right prototype and its best rival apart by the least that gives a margin of 1. Count the updates.

    The step is τ = min(cap, (1 − margin) / (2 |x|²)). `classes` is problems × rows, with -1 for an example to
    skip; `prototypes` is problems × classes × weights.
    """
    rows, order, slots, bias = examples
    updates = 0
    for problem in range(len(classes)):
        own = prototypes[problem]
        for place in range(len(order)):
            prefetch_row(rows, order[min(place + _ROWS_AHEAD, len(order) - 1)])
            row = order[place]
            right, rival, best = classes[problem, row], 0, -np.inf
            if right < 0:
                continue
            for other in range(len(own)):
                found = score(rows, row, own[other]) if other != right else -np.inf
                if found > best:
                    rival, best = other, found
            margin = score(rows, row, own[right]) - best
            if margin < _MARGIN_MET:
                square = bias + (rows[row, slots[row]] if len(slots) else dot(rows, row, rows[row]))
                if square > 0:
                    step = min(cap, (1 - margin) / (2 * square))
                    add(rows, row, slots, bias, step, own[right])
                    add(rows, row, slots, bias, -step, own[rival])
                    updates += 1
    return updates


@entry_point
def count_votes(
    inner: np.ndarray,
    examples: np.ndarray,
    signs: np.ndarray,
    survival: np.ndarray,
    scores: np.ndarray,
    tally: np.ndarray,
) -> None:
    """Replay a perceptron's updates, and let each model on the way vote. `inner` is examples × points."""
    for update in range(len(examples)):
        row, sign, weight = inner[examples[update]], 1.0 * signs[update], survival[update]
        for point in range(len(row)):
            scores[point] += sign * row[point]
            tally[point] += weight * ((scores[point] > 0) - (scores[point] < 0))


@summing_kernel
def dot(rows: np.ndarray, row: int, vector: np.ndarray) -> float:
    total = 0.0
    for column in range(rows.shape[1]):
        total += rows[row, column] * vector[column]
    return total


@kernel
def score(rows: np.ndarray, row: int, weights: np.ndarray) -> float:
    return dot(rows, row, weights) + weights[-1]


@kernel
def add(rows: np.ndarray, row: int, slots: np.ndarray, bias: float, amount: float, weights: np.ndarray) -> None:
    """Add a multiple of one example to the weights."""
    weights[-1] += amount * bias
    if len(slots):
        weights[slots[row]] += amount
    else:
        for column in range(rows.shape[1]):
            weights[column] += amount * rows[row, column]
