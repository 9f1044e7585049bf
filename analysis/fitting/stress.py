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
_MOST_RATINGS, _RATINGS_PER_ITEM = 200_000, 100  # a study with more than both is shuffled as a sample
_FEWEST_TO_SHUFFLE = 5  # raters with fewer ratings are shuffled together


@dataclass(frozen=True)
class StressModel(RatedModel):
    """A `SpaceModel`, and a `Shuffleable`."""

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
        self, dimensions: Sequence[int], n_init: int, seed: int, starts: Mapping[int, np.ndarray] | None = None
    ) -> dict[int, Refit]:
        solutions = search(self._problem(), dimensions, n_init, seed, first_starts=starts, quick=True)
        return {axes: Refit(found.points, found.stress, found.stress) for axes, found in solutions.items()}

    def set_apart(self, fit: Fit, seed: int) -> np.ndarray:
        return strays(fit.points)

    def for_shuffling(self, kept_items: np.ndarray, rng: np.random.Generator) -> Self:
        """At the interval level, where near-zero stress is not easily had."""
        wanted = np.flatnonzero(kept_items[self.ratings.first] & kept_items[self.ratings.second])
        most = max(_MOST_RATINGS, _RATINGS_PER_ITEM * len(self.items))
        if len(wanted) > most:
            wanted = np.sort(rng.choice(wanted, most, replace=False))
        sample = self.ratings.subset(wanted) if len(wanted) else self.ratings
        return replace(self._of(sample), level="interval")

    def shuffled(self, rng: np.random.Generator) -> Self:
        """Within raters, so that a rater's way of using the scale does not count as structure."""
        rater = self.ratings.rater
        group = np.where(np.bincount(rater)[rater] < _FEWEST_TO_SHUFFLE, -1, rater)
        values = np.empty_like(self.ratings.values)
        values[np.argsort(group, kind="stable")] = self.ratings.values[np.argsort(group + rng.random(len(group)))]
        return self._of(replace(self.ratings, values=values))
