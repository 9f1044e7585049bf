"""Ratings, fitted as the paper did: each pair's mean or median, by minimising stress."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from analysis.fitting.model import Fit, Folds, Refit
from analysis.scaling.diagnostics import diagnose
from analysis.scaling.problem import Problem
from analysis.scaling.search import search
from analysis.scaling.validation import RatedPairs, why_disconnected
from analysis.stats.correlation import tau
from analysis.stats.streams import deal
from analysis.study.ratings import PairValues, Ratings
from analysis.study.sizing import FEWEST_TEST_PAIRS
from analysis.ties import tie_edges

_AUTOMATIC_LEVELS = ("ordinal", "interval", "ranks")
_MOST_RATINGS, _RATINGS_PER_ITEM = 200_000, 100  # a study with more than both is shuffled as a sample
_FEWEST_TO_SHUFFLE = 5  # raters with fewer ratings are shuffled together


@dataclass(frozen=True)
class StressModel:
    """A `SpaceModel`. `pairs` is what is fitted, and `ratings` is what resamples and shuffles are drawn from."""

    ratings: Ratings
    pairs: PairValues
    aggregate: str
    level: str
    ties: str

    @property
    def items(self) -> pd.Index:
        return self.ratings.items

    @property
    def units(self) -> int:
        return len(self.pairs.values)

    @property
    def judgements(self) -> int:
        return len(self.ratings.values)

    def candidates(self) -> list[Self]:
        return [replace(self, level=level) for level in _AUTOMATIC_LEVELS] if self.level == "auto" else [self]

    def fit(self, dimensions: Sequence[int], n_init: int, seed: int, n_jobs: int) -> dict[int, Fit]:
        problem = self._problem()
        fits = {}
        for axes, found in search(problem, dimensions, n_init, seed, n_jobs).items():
            checked = diagnose(problem, found.points)
            fits[axes] = Fit(
                found.points, checked.stress, found.starts_agreeing, checked.degenerate, checked.item_stress
            )
        return fits

    def refit(
        self, dimensions: Sequence[int], n_init: int, seed: int, starts: Mapping[int, np.ndarray] | None = None
    ) -> dict[int, Refit]:
        solutions = search(self._problem(), dimensions, n_init, seed, first_starts=starts, quick=True)
        return {axes: Refit(found.points, found.stress) for axes, found in solutions.items()}

    def deal(self, n_folds: int, rng: np.random.Generator) -> Folds:
        first, second, values = self.pairs
        folds = min(n_folds, self.units // FEWEST_TEST_PAIRS)
        fold = deal(self.units, max(folds, 1), rng)
        if any(why_disconnected(self.items, first[fold != at], second[fold != at]) for at in range(folds)):
            fold[self._spanning_pairs(rng)] = -1
        return Folds(fold, [at for at in range(folds) if (fold == at).sum() > 2 and np.ptp(values[fold != at]) > 0])

    def subset(self, units: np.ndarray) -> Self:
        return replace(self, pairs=self.pairs.subset(units))

    def score(self, points: np.ndarray) -> float:
        """Kendall's tau between distance and dissimilarity."""
        first, second, values = self.pairs
        return tau(values, np.linalg.norm(points[first] - points[second], axis=1))

    def rater_blocks(self) -> np.ndarray:
        return self.ratings.rater_blocks()

    def resampled(self, times: np.ndarray) -> Self | None:
        """A pair that the resample loses is missing in it."""
        pairs = self.ratings.aggregate(self.aggregate, times[self.ratings.rater])
        if np.ptp(pairs.values) == 0 or why_disconnected(self.items, pairs.first, pairs.second):
            return None
        return replace(self, pairs=pairs)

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

    def is_flat(self) -> bool:
        return len(tie_edges(np.sort(self.pairs.values))) < 3

    def _of(self, ratings: Ratings) -> Self:
        return replace(self, ratings=ratings, pairs=ratings.aggregate(self.aggregate))

    def _problem(self) -> Problem:
        first, second, values = self.pairs
        rated = RatedPairs(self.items, first.astype(np.uint32), second.astype(np.uint32), values.copy(), np.empty(0))
        return Problem.from_pairs(rated, self.level, self.ties)

    def _spanning_pairs(self, rng: np.random.Generator) -> np.ndarray:
        """A random set of pairs that just holds the items together."""
        order = rng.permutation(self.units)
        ends = self.pairs.first[order], self.pairs.second[order]
        graph = sparse.coo_array((np.arange(1.0, self.units + 1), ends), shape=(len(self.items),) * 2)
        return order[minimum_spanning_tree(graph).data.astype(int) - 1]
