"""Sorts and arrangements. They are fitted as ratings are, but are dealt, scored and shuffled by person."""

from collections.abc import Mapping
from typing import Self

import numpy as np
import pandas as pd

from analysis.fitting.likelihood import LikelihoodModel
from analysis.fitting.model import Folds, Refit
from analysis.fitting.rated import RatedModel
from analysis.fitting.stress import StressModel
from analysis.scaling.validation import linked_groups
from analysis.stats.correlation import somers_d
from analysis.stats.streams import deal

_LEAST_LINKED = 0.6  # a share of the items, without one fold


class _ByPerson(RatedModel):
    def deal(self, n_folds: int, rng: np.random.Generator) -> Folds:
        people = len(self.ratings.raters)
        folds = min(n_folds, people)
        fold = deal(people, folds, rng)
        usable = [at for at in range(folds) if self.subset(np.flatnonzero(fold != at))._can_be_fitted()]
        return Folds(fold, usable)

    def refit(
        self, n_init: Mapping[int, int], seed: int, starts: Mapping[int, np.ndarray] | None = None
    ) -> dict[int, Refit]:
        """Items that only held-out people link to the rest get no place, and their pairs are not scored."""
        if (is_linked := self._linked_items()).all():
            return super().refit(n_init, seed, starts)  # type: ignore[misc]
        own = self.ratings.subset(np.flatnonzero(is_linked[self.ratings.first]))
        number = (np.cumsum(is_linked) - 1).astype(own.first.dtype)
        linked = self._of(own.renumbered(own.items[is_linked], number[own.first], number[own.second]))
        fits = linked.refit(n_init, seed)
        return {
            axes: fit._replace(points=np.where(is_linked[:, None], fit.points[number], np.nan))
            for axes, fit in fits.items()
        }

    def subset(self, units: np.ndarray) -> Self:
        return self._of(self.ratings.subset(np.flatnonzero(np.isin(self.ratings.rater, units))))

    def score(self, predicted: np.ndarray) -> float:
        """The mean of each person's own tau, as Somers' D."""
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
        """By person, for those who told some of their pairs from others."""
        own = self.ratings
        judged = pd.DataFrame({"value": own.values, "predicted": predicted[own.pair]}, own.rater).dropna()
        rows = judged.groupby(level=0).indices
        values, by_pair = judged.to_numpy().T
        return pd.Series(
            {person: somers_d(values[at], by_pair[at]) for person, at in rows.items()}, dtype=float
        ).dropna()

    def _linked_items(self) -> np.ndarray:
        group = linked_groups(len(self.items), self.pairs.first, self.pairs.second)
        return group == np.bincount(group).argmax()

    def _can_be_fitted(self) -> bool:
        return not self.is_flat() and self._linked_items().mean() >= _LEAST_LINKED


class PeopleByLikelihood(_ByPerson, LikelihoodModel):
    """A `SpaceModel`."""


class PeopleByStress(_ByPerson, StressModel):
    """A `SpaceModel`."""
