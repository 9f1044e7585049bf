"""Drives the kernels: configurations in, better configurations out."""

from typing import NamedTuple

import numpy as np

from analysis.compiled.lanes import LaneArray, Layout
from analysis.scaling.kernels.layout import EXACT, PRIMARY, SCREENING, Descent, Pairs, Workspace, stack_in
from analysis.scaling.kernels.lbfgs import advance
from analysis.scaling.kernels.relocation import relocate

_PAIR_VISITS_PER_CALL = 2e7  # a few tenths of a second, after which Python can see a Ctrl-C
_TYPICAL_DISTANCE = 1.3  # at a root mean squared radius of 1
_PLACES = 16
FEW_STARTS = 4  # so few are quicker one after another than in lanes that stay idle


class Precision(NamedTuple):
    layout: Layout
    tolerance: float
    slack: float
    max_steps: int


ROUGH = Precision(SCREENING, 1e-3, 2e-2, 60)
FINE = Precision(SCREENING, 2e-6, 1e-3, 200)
SETTLED = Precision(EXACT, 1e-13, 1e-5, 3000)


class Fits(NamedTuple):
    """Configurations (fits × items × axes) with their squared stress."""

    losses: np.ndarray
    points: np.ndarray

    @classmethod
    def ranked(cls, parts: list["Fits"]) -> "Fits":
        """All fits of `parts`, best first."""
        losses, points = (np.concatenate(column) for column in zip(*parts, strict=True))
        order = np.argsort(losses, kind="stable")
        return cls(losses[order], points[order])

    def best(self, count: int) -> "Fits":
        return Fits(self.losses[:count], self.points[:count])


def normalised(points: np.ndarray) -> np.ndarray:
    """Centred, with a root mean squared length of 1. Works on one configuration or a stack."""
    centred = points - points.mean(axis=-2, keepdims=True)
    return centred / np.sqrt((centred**2).sum(axis=(-2, -1), keepdims=True) / points.shape[-2])


class Batch:
    """The kernels' memory for up to one configuration per lane."""

    def __init__(self, pairs: Pairs, axes: int, layout: Layout) -> None:
        self.pairs, self.axes, self.layout = pairs, axes, layout
        self.work = Workspace.allocate(pairs, layout)
        self.state = Descent.allocate(pairs.items, axes, layout)
        if pairs.model == PRIMARY:
            self.work.cuts.numbers[:] = _TYPICAL_DISTANCE

    def descend(self, starts: np.ndarray, precision: Precision) -> Fits:
        """Run L-BFGS from each start. Spare lanes repeat a start."""
        self.stack(self.state.trial)[:] = normalised(starts)[np.arange(self.layout.width) % len(starts)]
        stride = max(1, int(_PAIR_VISITS_PER_CALL / len(self.pairs.first)))
        for step in range(0, precision.max_steps, stride):
            stop = min(step + stride, precision.max_steps)
            if advance(self.pairs, self.work, self.state, step, stop, precision.tolerance, precision.slack):
                break
        return Fits(self.state.progress.numbers[0, : len(starts)].astype(float), self._positions(len(starts)))

    def relocate(self, count: int, temperature: float, rng: np.random.Generator) -> np.ndarray:
        """Let each item of the last descent's 1-D configurations jump to a better place on a grid, or nearly so."""
        costs = self.layout.zeros(self.pairs.items, _PLACES + 1)
        rng.random(dtype=np.float32, out=costs.numbers)
        costs.numbers[:] *= temperature * 2 * len(self.pairs.first) / self.pairs.items
        places = np.linspace(-2, 2, _PLACES) + rng.uniform(-0.1, 0.1)
        relocate(self.pairs, self.work, self.state.position, self.state.progress, places.astype(np.float32), costs)
        moved = self._positions(count)
        return moved + rng.normal(scale=0.01, size=moved.shape)  # items on the same spot would never part

    def stack(self, flat: LaneArray) -> np.ndarray:
        return stack_in(flat, self.pairs.items, self.axes, self.layout)

    def _positions(self, count: int) -> np.ndarray:
        return self.stack(self.state.position)[:count].astype(float, order="C")


def descend(pairs: Pairs, starts: np.ndarray, precision: Precision) -> Fits:
    """Descend from any number of starts. The fits come back best first."""
    layout = EXACT if len(starts) <= FEW_STARTS else precision.layout
    batch, width = Batch(pairs, starts.shape[2], layout), layout.width
    return Fits.ranked([batch.descend(starts[at : at + width], precision) for at in range(0, len(starts), width)])


def evaluate(pairs: Pairs, points: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """Stress-1 of one configuration, with the distances and disparities of its normalised form."""
    batch = Batch(pairs, points.shape[1], EXACT)
    # The last Newton step on the cuts leaves an error far below the gain that stopped it.
    loss = batch.descend(points[None], Precision(EXACT, 0.0, 1e-12, 1)).losses[0]
    return float(np.sqrt(loss)), batch.work.distances.numbers[:, 0], batch.work.disparities.numbers[:, 0]
