"""Ratings, fitted one by one, as `RatingMDS` does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from analysis.fitting.model import Fit, Refit
from analysis.fitting.rated import RatedModel
from analysis.fitting.stress import StressModel
from analysis.parallel import run_tasks
from analysis.scaling.diagnostics import diagnose, strays, stress_of
from analysis.scaling.likelihood import fit_likelihood
from analysis.scaling.procrustes import canonical
from analysis.scaling.rating_start import Starts
from analysis.scaling.rating_table import NumberedRatings, by_pair

_STARTS_TO_FIND_A_CLUMP = 16


@dataclass(frozen=True)
class LikelihoodModel(RatedModel):
    """A `SpaceModel`. Its stress is measured on the pairs' means, as for any space, but is not what it minimises."""

    method: ClassVar[str] = "likelihood"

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
        self, dimensions: Sequence[int], n_init: int, seed: int, starts: Mapping[int, np.ndarray] | None = None
    ) -> dict[int, Refit]:
        ratings = self._numbered()
        problem = self._problem()
        fits = {}
        for axes in dimensions:
            found = fit_likelihood(ratings, Starts(axes, n_init, seed, given=(starts or {}).get(axes)))
            fits[axes] = Refit(found.space.points, stress_of(problem, found.space.points), found.loss)
        return fits

    def set_apart(self, fit: Fit, seed: int) -> np.ndarray:
        """The prior keeps such items near, but an ordinal fit squeezes all others into a clump."""
        axes = fit.points.shape[1]
        return strays(self._by_stress().refit([axes], _STARTS_TO_FIND_A_CLUMP, seed)[axes].points)

    def for_shuffling(self, kept_items: np.ndarray, rng: np.random.Generator) -> StressModel:
        """By stress, which is quick enough to be refitted a thousand times."""
        return self._by_stress().for_shuffling(kept_items, rng)

    def _by_stress(self) -> StressModel:
        return StressModel(self.ratings, self.pairs)

    def _numbered(self) -> NumberedRatings:
        own = self.ratings
        values = own.dissimilarities
        present, rater = np.unique(own.rater, return_inverse=True)
        keys = own.first.astype(np.int64) * len(own.items) + own.second
        return by_pair(own.items, pd.Index(present), keys, rater, (values - values.mean()) / values.std())
