"""Sorts and arrangements. They are fitted as ratings are, but are dealt, scored and shuffled by person."""

from collections.abc import Mapping
from typing import Self

import numpy as np
import pandas as pd

from analysis.fitting.likelihood import LikelihoodModel
from analysis.fitting.model import Folds, Refit
from analysis.fitting.rated import RatedModel
from analysis.fitting.stress import StressModel
from analysis.stats.correlation import tau
from analysis.stats.streams import deal


class _ByPerson(RatedModel):
    def deal(self, n_folds: int, rng: np.random.Generator) -> Folds:
        people = len(self.ratings.raters)
        folds = min(n_folds, people)
        fold = deal(people, folds, rng)
        if any(self.of_raters(fold != at) is None for at in range(folds)):
            fold[self._spanning_people(rng)] = -1
        judged = fold[self.ratings.rater]
        return Folds(fold, [at for at in range(folds) if at in judged and self.of_raters(fold != at) is not None])

    def subset(self, units: np.ndarray) -> Self:
        return self._of(self.ratings.subset(np.flatnonzero(np.isin(self.ratings.rater, units))))

    def score(self, predicted: np.ndarray) -> float:
        """The mean of each person's own tau."""
        return float(self._taus(predicted).mean())

    def tested(self, fits: Mapping[int, Refit]) -> list[dict[str, float]]:
        """A row for each person, so that a standard error is one over people."""
        return [
            {"dimensions": axes, "number": person + 1, "tau": own}
            for axes, fit in fits.items()
            for person, own in self._taus(self.pairs.distances(fit.points)).items()
        ]

    def shuffled(self, rng: np.random.Generator) -> Self:
        """Each person's piles or places stay as they are, and the items change places among them."""
        own = self.ratings
        items = len(own.items)
        ends = own.rater.astype(np.int64) * items + np.array([own.first, own.second])
        placed, at = np.unique(ends, return_inverse=True)
        person, item = np.divmod(placed, items)
        moved = item[np.argsort(person + rng.random(len(placed)))].astype(own.first.dtype)
        return self._of(own.renumbered(own.items, *moved[at.reshape(2, -1)]))

    def _taus(self, predicted: np.ndarray) -> pd.Series:
        """By person, for those who told some of their pairs from others. Equal predictions score 0."""
        own = self.ratings
        by_rating = predicted[own.pair]
        rows = pd.Series(own.rater).groupby(own.rater).indices
        taus = {
            person: np.nan_to_num(tau(own.values[at], by_rating[at]))
            for person, at in rows.items()
            if len(at) > 2 and np.ptp(own.values[at])
        }
        return pd.Series(taus, dtype=float)

    def _spanning_people(self, rng: np.random.Generator) -> np.ndarray:
        """A random few whose judgements hold the items together."""
        order = rng.permutation(len(self.ratings.raters))
        earliest = np.full(self.questions, len(order))
        np.minimum.at(earliest, self.ratings.pair, order.argsort()[self.ratings.rater])
        return order[earliest[self._first_to_span(np.argsort(earliest, kind="stable"))]]


class PeopleByLikelihood(_ByPerson, LikelihoodModel):
    """A `SpaceModel`."""


class PeopleByStress(_ByPerson, StressModel):
    """A `SpaceModel`."""
