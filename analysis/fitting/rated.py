"""What ratings can do as a `SpaceModel`, however they are fitted: be dealt, scored, sampled and shuffled."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from analysis.fitting.model import Folds, Refit
from analysis.scaling.leanings import Leaning, Rows, leaning_of_ratings
from analysis.scaling.least_errors import errors_of_ratings
from analysis.scaling.problem import Problem
from analysis.scaling.rating_table import NumberedRatings, by_pair
from analysis.scaling.validation import RatedPairs, why_disconnected
from analysis.stats.correlation import tau
from analysis.stats.links import first_to_span
from analysis.stats.streams import deal
from analysis.study.ratings import PairValues, Ratings
from analysis.study.sizing import FEWEST_TEST_PAIRS, MOST_TEST_PAIRS
from analysis.study.tasks import Task
from analysis.ties import tie_edges

_MOST_RATINGS, _RATINGS_PER_ITEM = 200_000, 100  # a study with more than both is shuffled as a sample
_FEWEST_TO_SHUFFLE = 5


@dataclass(frozen=True)
class RatedModel:
    """`pairs` holds the `aggregate` of each pair's ratings. `level` and `ties` say how stress is measured."""

    ratings: Ratings
    pairs: PairValues
    aggregate: str = "mean"
    level: str = "ordinal"
    ties: str = "primary"

    @property
    def items(self) -> pd.Index:
        return self.ratings.items

    @property
    def raters(self) -> pd.Index:
        return self.ratings.raters

    @property
    def task(self) -> Task:
        return self.ratings.task

    @property
    def questions(self) -> int:
        return len(self.pairs.values)

    @property
    def judgements(self) -> int:
        return len(self.ratings.values)

    def deal(self, n_folds: int, rng: np.random.Generator) -> Folds:
        first, second, values = self.pairs
        folds = min(n_folds, self.questions // FEWEST_TEST_PAIRS)
        fold = deal(self.questions, max(folds, 1), rng)
        if any(why_disconnected(self.items, first[fold != at], second[fold != at]) for at in range(folds)):
            fold[self._spanning_pairs(rng)] = -1
        return Folds(fold, [at for at in range(folds) if (fold == at).sum() > 2 and np.ptp(values[fold != at]) > 0])

    def subset(self, units: np.ndarray) -> Self:
        is_kept = np.zeros(self.questions, bool)
        is_kept[units] = True
        ratings = self.ratings.subset(np.flatnonzero(is_kept[self.ratings.pair]))
        return replace(self, ratings=ratings, pairs=self.pairs.subset(units))

    def score(self, predicted: np.ndarray) -> float:
        return tau(self.pairs.values, predicted)

    def tested(self, fits: Mapping[int, Refit]) -> list[dict[str, float]]:
        test = self.subset(np.arange(0, self.questions, 1 + self.questions // MOST_TEST_PAIRS))
        screened = test.screened()
        pairs = max(round(self.questions * screened.questions / test.questions), 2)
        return [
            {
                "dimensions": axes,
                "tau": test.score(test.pairs.distances(fit.points)),
                "tau_screened": screened.score(screened.pairs.distances(fit.points)),
                "pairs": pairs,
            }
            for axes, fit in fits.items()
        ]

    def screened(self) -> Self:
        return self

    def least_errors(self, points: np.ndarray, shown: int) -> np.ndarray:
        return errors_of_ratings(self._numbered(), points, shown)

    def rows(self) -> Rows:
        own = self.ratings
        order = np.argsort(own.rater, kind="stable")
        return Rows(own.first[order], own.second[order], own.rater[order], own.rater[order], own.dissimilarities[order])

    def lean(self, rows: Rows, distances: np.ndarray) -> Leaning:
        return leaning_of_ratings(rows, distances)

    def rater_blocks(self) -> np.ndarray:
        return self.ratings.rater_blocks()

    def of_raters(self, is_kept: np.ndarray, to_fit: bool = True) -> Self | None:
        """A pair that none of them rated is missing."""
        if not len(kept := np.flatnonzero(is_kept[self.ratings.rater])):
            return None
        model = self._of(self.ratings.subset(kept))
        if model.is_flat() or (to_fit and why_disconnected(self.items, model.pairs.first, model.pairs.second)):
            return None
        return model

    def sample(self, kept_items: np.ndarray, rng: np.random.Generator) -> Self:
        wanted = np.flatnonzero(kept_items[self.ratings.first] & kept_items[self.ratings.second])
        most = max(_MOST_RATINGS, _RATINGS_PER_ITEM * len(self.items))
        if len(wanted) > most:
            wanted = np.sort(rng.choice(wanted, most, replace=False))
        return self._of(self.ratings.subset(wanted) if len(wanted) else self.ratings)

    def shuffled(self, rng: np.random.Generator) -> Self:
        """Within raters, so that a rater's way of using the scale does not count as structure."""
        group = self._shuffled_together()
        values = np.empty_like(self.ratings.values)
        values[np.argsort(group, kind="stable")] = self.ratings.values[np.argsort(group + rng.random(len(group)))]
        return self._of(replace(self.ratings, values=values))

    def is_flat(self) -> bool:
        return len(tie_edges(np.sort(self.pairs.values))) < 3

    def _numbered(self) -> NumberedRatings:
        own = self.ratings
        values = own.dissimilarities
        present, rater = np.unique(own.rater, return_inverse=True)
        keys = own.first.astype(np.int64) * len(own.items) + own.second
        numbered = by_pair(own.items, pd.Index(present), keys, rater, (values - values.mean()) / values.std())
        return numbered._replace(by_person=own.task.by_person)

    def _shuffled_together(self) -> np.ndarray:
        """For each rating, its rater, or -1 if they have too few."""
        rater = self.ratings.rater
        return np.where(np.bincount(rater)[rater] < _FEWEST_TO_SHUFFLE, -1, rater)

    def _of(self, ratings: Ratings) -> Self:
        return replace(self, ratings=ratings, pairs=ratings.aggregate(self.aggregate))

    def _problem(self) -> Problem:
        first, second, values = self.pairs
        rated = RatedPairs(self.items, first.astype(np.uint32), second.astype(np.uint32), values.copy(), np.empty(0))
        return Problem.from_pairs(rated, self.level, self.ties)

    def _spanning_pairs(self, rng: np.random.Generator) -> np.ndarray:
        """A random set of pairs that just holds the items together."""
        order = rng.permutation(self.questions)
        return order[first_to_span(len(self.items), self.pairs.first[order], self.pairs.second[order])]
