"""What L-BFGS minimises. The type of the problem picks the loss when the optimiser is compiled, so it costs no time.

The losses are plain functions, which are compiled from here.
"""

from typing import Any

from numba.extending import overload

from analysis.compiled.jit import OPTIONS
from analysis.scaling.kernels import choices, likelihood, stress
from analysis.scaling.kernels.layout import CountedChoices, Pairs, PooledPairs

_LOSSES = {
    Pairs: stress.loss_and_gradient,
    PooledPairs: likelihood.loss_and_gradient,
    CountedChoices: choices.loss_and_gradient,
}


def loss_and_gradient(problem: Any, work: Any, position: Any, gradient: Any, slack: float) -> Any:
    """The loss at `position`, with its gradient written to `gradient`. Its curvature is about 2 / `problem.items`."""
    raise TypeError("Only kernels can call this.")


@overload(loss_and_gradient, jit_options=OPTIONS, strict=False)
def _for_kind_of(problem: Any, work: Any, position: Any, gradient: Any, slack: float) -> Any:
    return _LOSSES[problem.instance_class]
