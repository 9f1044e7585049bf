"""Ratings, fitted as the paper did: each pair's mean or median, by minimising stress."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from analysis.fitting.model import Fit, Refit
from analysis.fitting.rated import RatedModel
from analysis.scaling.diagnostics import diagnose, strays
from analysis.scaling.search import search

_AUTOMATIC_LEVELS = ("ordinal", "interval", "ranks")
_MOST_AXES_TO_SEARCH, _MOST_IF_LARGE = 4, 3
_STARTS, _STARTS_ON_A_PLANE = 16, 32
_PAIRS_OF_A_SMALL_STUDY = 5000


@dataclass(frozen=True)
class StressModel(RatedModel):
    """A `SpaceModel`."""

    method: ClassVar[str] = "stress"

    def candidates(self) -> list[Self]:
        return [replace(self, level=level) for level in _AUTOMATIC_LEVELS] if self.level == "auto" else [self]

    def fit(self, dimensions: Sequence[int], n_init: int, seed: int, n_jobs: int) -> dict[int, Fit]:
        problem = self._problem()
        fits = {}
        for axes, found in search(problem, dimensions, n_init, seed, n_jobs).items():
            checked = diagnose(problem, found.points)
            fits[axes] = Fit(
                found.points, checked.stress, n_init, found.starts_agreeing, checked.degenerate, checked.item_stress
            )
        return fits

    def refit(
        self, n_init: Mapping[int, int], seed: int, starts: Mapping[int, np.ndarray] | None = None
    ) -> dict[int, Refit]:
        problem = self._problem()
        fits, larger = {}, None
        for axes in sorted(n_init, reverse=True):
            first = starts
            if starts is None and larger is not None and n_init[axes] == 1 and axes > _MOST_AXES_TO_SEARCH:
                first = {axes: larger[:, :axes]}
            found = search(problem, [axes], n_init[axes], seed, first_starts=first, quick=True)[axes]
            fits[axes] = Refit(found.points, found.stress, found.stress)
            larger = found.points
        return {axes: fits[axes] for axes in n_init}

    def starts_for_halves(self, axes: int) -> int:
        if axes == 2:
            return _STARTS_ON_A_PLANE
        is_small = self.questions <= _PAIRS_OF_A_SMALL_STUDY
        return _STARTS if axes <= (_MOST_AXES_TO_SEARCH if is_small else _MOST_IF_LARGE) else 1

    def set_apart(self, fit: Fit, seed: int) -> np.ndarray:
        return strays(fit.points)

    def orderliness(self, axes: int, seed: int) -> float:
        """Minus the stress at the interval level, where near-zero stress is not easily had."""
        return -1.0 if self.is_flat() else -replace(self, level="interval").refit({axes: 1}, seed)[axes].stress
