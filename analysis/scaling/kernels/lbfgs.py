"""L-BFGS, on any loss of `objective`. The lanes step together, and each keeps or rejects its own step."""

from typing import Any

from analysis.compiled.jit import entry_point, kernel
from analysis.compiled.lanes import LaneArray, Lanes, any_lane, filled, larger, summed, where
from analysis.scaling.kernels.layout import MEMORY, Descent
from analysis.scaling.kernels.objective import loss_and_gradient

_ARMIJO = 1e-4
_CALM_STEPS = 3
_UNKNOWN = 1e30  # above any real loss
_PERFECT = 1e-18  # a loss that cannot usefully fall further


@entry_point
def advance(problem: Any, work: Any, state: Descent, start: int, stop: int, tolerance: float, slack: float) -> bool:
    """Take steps `start` to `stop`, and say whether every lane has settled.

    Step 0 evaluates `state.trial`, the starting configuration. A lane has settled once its loss has changed by
    less than `tolerance` of itself three times running. The state lives outside, so that Python gets control
    back often enough for Ctrl-C.
    """
    progress = state.progress
    loss, scale, length, calm = progress[0], progress[1], progress[2], progress[3]
    if start == 0:
        zero = filled(progress, 0)
        loss, scale, length, calm = zero + _UNKNOWN, zero + problem.items / 2, zero + 1, zero
    for step in range(start, stop):
        slope = propose(state, step, scale, length) if step else filled(progress, 0)
        trial_loss = loss_and_gradient(problem, work, state.trial, state.trial_gradient, slack)
        if step:
            scale = remember(state, (step - 1) % MEMORY, scale)
        better = trial_loss <= loss - _ARMIJO * length * slope
        for at in range(len(state.position)):
            state.position[at] = where(better, state.trial[at], state.position[at])
            state.gradient[at] = where(better, state.trial_gradient[at], state.gradient[at])
        still = larger(loss - trial_loss, trial_loss - loss) <= tolerance * loss + _PERFECT
        calm = where(still | (calm >= _CALM_STEPS), calm + 1, 0)
        loss, length = where(better, trial_loss, loss), where(better, 1, length / 2)
        if not any_lane(calm < _CALM_STEPS):
            break
    progress[0], progress[1], progress[2], progress[3] = loss, scale, length, calm
    return not any_lane(calm < _CALM_STEPS)


@kernel
def propose(state: Descent, step: int, scale: Lanes, length: Lanes) -> Lanes:
    """Set trial = position − length · H·gradient by the two-loop recursion, and return gradientᵀ·H·gradient."""
    direction, oldest = state.direction, max(step - 1 - MEMORY, 0)
    for at in range(len(direction)):
        direction[at] = state.gradient[at]
    for past in range(step - 2, oldest - 1, -1):
        slot = past % MEMORY
        state.projection[slot] = state.inverse_curvature[slot] * dot(state, state.moves[slot], direction)
        add_multiple(direction, 0 - state.projection[slot], state.turns[slot])
    for at in range(len(direction)):
        direction[at] *= scale
    for past in range(oldest, step - 1):
        slot = past % MEMORY
        excess = state.inverse_curvature[slot] * dot(state, state.turns[slot], direction)
        add_multiple(direction, state.projection[slot] - excess, state.moves[slot])
    for at in range(len(direction)):
        state.trial[at] = state.position[at] - length * direction[at]
    return dot(state, state.gradient, direction)


@kernel
def remember(state: Descent, slot: int, scale: Lanes) -> Lanes:
    """Store the trial's curvature where it is positive, and return the new scale of the inverse Hessian."""
    move, turn = state.moves[slot], state.turns[slot]
    for at in range(len(move)):
        move[at] = state.trial[at] - state.position[at]
        turn[at] = state.trial_gradient[at] - state.gradient[at]
    curvature, turning = dot(state, move, turn), dot(state, turn, turn)
    convex = (curvature > 1e-25) & (turning > 1e-30)
    state.inverse_curvature[slot] = where(convex, 1 / curvature, 0)
    return where(convex, curvature / turning, scale)


@kernel
def dot(state: Descent, left: LaneArray, right: LaneArray) -> Lanes:
    total = filled(left, 0)
    for at in range(len(left)):
        total += left[at] * right[at]
    return summed(total, state.progress)


@kernel
def add_multiple(target: LaneArray, factor: Lanes, source: LaneArray) -> None:
    for at in range(len(target)):
        target[at] += factor * source[at]
