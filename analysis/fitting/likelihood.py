"""Ratings, fitted one by one, as `RatingMDS` does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from analysis.fitting.model import Fit, Refit
from analysis.fitting.rated import RatedModel
from analysis.fitting.stress import StressModel
from analysis.parallel import run_tasks
from analysis.scaling.diagnostics import diagnose, strays, stress_of
from analysis.scaling.flags import REVERSED
from analysis.scaling.likelihood import fit_likelihood
from analysis.scaling.procrustes import canonical
from analysis.scaling.rating_start import Starts
from analysis.stats.patterns import strongest_pattern

_STARTS_TO_FIND_A_CLUMP = 16
_STARTS_ON_A_LINE = 16


@dataclass(frozen=True)
class LikelihoodModel(RatedModel):
    """A `SpaceModel`. Its stress is measured on the pairs' means, as for any space, but is not what it minimises."""

    method: ClassVar[str] = "likelihood"
    flags: np.ndarray = field(default_factory=lambda: np.empty(0, str))  # by rater
    ends_of_scale: tuple[float, float] = (0.0, 0.0)

    def candidates(self) -> list[Self]:
        return [self]

    def fit(self, dimensions: Sequence[int], n_init: int, seed: int, n_jobs: int) -> dict[int, Fit]:
        ratings = self._numbered()
        posteriors = run_tasks(fit_likelihood, [(ratings, Starts(axes, n_init, seed)) for axes in dimensions], n_jobs)
        problem = self._problem()
        fits = {}
        for axes, found in zip(dimensions, posteriors, strict=True):
            points = canonical(found.space.points)
            checked = diagnose(problem, points)
            searched = found.start.searched, found.start.agreeing
            fits[axes] = Fit(points, checked.stress, *searched, checked.collapsed, checked.item_stress)
        return fits

    def refit(
        self, n_init: Mapping[int, int], seed: int, starts: Mapping[int, np.ndarray] | None = None
    ) -> dict[int, Refit]:
        ratings = self._numbered()
        problem = self._problem()
        fits, larger = {}, None
        for axes in sorted(n_init, reverse=True):
            found = fit_likelihood(ratings, Starts(axes, n_init[axes], seed, given=(starts or {}).get(axes)), larger)
            fits[axes] = Refit(found.space.points, stress_of(problem, found.space.points), found.loss)
            larger = found
        return {axes: fits[axes] for axes in n_init}

    def starts_for_halves(self, axes: int) -> int:
        """Beside a flattened start and the full solution, further ones help only on a line."""
        return _STARTS_ON_A_LINE if axes == 1 else 1

    def screened(self) -> Self:
        if not any(self.flags):
            return self
        own = self.ratings
        values = np.where((self.flags == REVERSED)[own.rater], sum(self.ends_of_scale) - own.values, own.values)
        is_sound = np.isin(self.flags, ["", REVERSED])
        if not (kept := is_sound[own.rater]).any():
            return self
        renumbered = (np.cumsum(is_sound) - 1)[own.rater[kept]]
        ratings = replace(own.subset(kept), raters=own.raters[is_sound], rater=renumbered, values=values[kept])
        return replace(self._of(ratings), flags=self.flags[:0])

    def set_apart(self, fit: Fit, seed: int) -> np.ndarray:
        """The prior keeps such items near, but an ordinal fit squeezes all others into a clump."""
        axes = fit.points.shape[1]
        return strays(StressModel(self.ratings, self.pairs).refit({axes: _STARTS_TO_FIND_A_CLUMP}, seed)[axes].points)

    def orderliness(self, axes: int, seed: int) -> float:
        """The likelihood's gain as a space unfolds from one point. Stress misses much of it in sparse ratings."""
        group = self._shuffled_together() + 1
        values = self.ratings.dissimilarities
        centred = values - (np.bincount(group, values) / np.bincount(group).clip(min=1))[group]
        centred = (centred / np.ptp(values)).round(12) if np.ptp(values) else 0 * centred
        return strongest_pattern(len(self.items), self.ratings.first, self.ratings.second, centred, axes)
