"""Ratings in one tidy form, and their aggregate."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analysis.readers.errors import StudyError
from analysis.readers.names import positions
from analysis.study.tasks import RATINGS, Task
from analysis.ties import with_exact_ties
from analysis.wording import listing


class PairValues(NamedTuple):
    """One dissimilarity for each rated pair, with the numbers of its two items."""

    first: np.ndarray
    second: np.ndarray
    values: np.ndarray

    def subset(self, kept: np.ndarray) -> "PairValues":
        return PairValues(self.first[kept], self.second[kept], self.values[kept])

    def positions(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Where each of these pairs stands among its own, which are in order and include them all."""
        items = np.int64(self.second.max()) + 1
        return np.searchsorted(self.first * items + self.second, first * items + second)

    def distances(self, points: np.ndarray) -> np.ndarray:
        return np.linalg.norm(points[self.first] - points[self.second], axis=1)

    def matrix(self, items: pd.Index) -> pd.DataFrame:
        """Labelled by item. NaN is a missing pair."""
        square = np.where(np.eye(len(items), dtype=bool), 0.0, np.nan)
        square[self.first, self.second] = square[self.second, self.first] = self.values
        return pd.DataFrame(square, items, items.rename(None), copy=False)


@dataclass(frozen=True)
class Ratings:
    """One entry per rating, in an order that does not depend on the file's. Items and raters are numbered.

    A sort or an arrangement stands here as one rating for each pair of its items.
    """

    items: pd.Index
    raters: pd.Index  # empty where the source names none
    first: np.ndarray  # the lower of the two item numbers
    second: np.ndarray
    rater: np.ndarray
    values: np.ndarray  # as given
    are: str  # "similarities" or "dissimilarities"
    checks: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))  # the rater and value of each self-rating
    task: Task = RATINGS

    @property
    def dissimilarities(self) -> np.ndarray:
        """Similarities are taken from the highest rating given."""
        return self.values.max() - self.values if self.are == "similarities" else self.values

    @property
    def pair(self) -> np.ndarray:
        """For each rating, the number of its pair among the rated pairs."""
        return np.r_[0, np.cumsum((np.diff(self.first) != 0) | (np.diff(self.second) != 0))]

    @property
    def rated_pairs(self) -> int:
        return int(self.pair[-1]) + 1

    def table(self) -> pd.DataFrame:
        rater = {"rater": self.raters[self.rater]} if len(self.raters) else {}
        ends = {"item_a": self.items[self.first], "item_b": self.items[self.second]}
        return pd.DataFrame(rater | ends | {"rating": self.values})

    def on_items(self, items: pd.Index, source: str) -> "Ratings":
        """The same ratings, numbered by another source's spelling of the same items."""
        return self.renumbered(items, *same_items(self.items, items, source)[np.array([self.first, self.second])])

    def renumbered(self, items: pd.Index, one: np.ndarray, other: np.ndarray) -> "Ratings":
        """The same ratings, as if they had been given to these pairs."""
        return replace(in_order(items, self.raters, one, other, self.rater, self.values, self.are), task=self.task)

    def subset(self, kept: np.ndarray) -> "Ratings":
        """The ratings at these ascending positions."""
        columns = self.first[kept], self.second[kept], self.rater[kept], self.values[kept]
        return Ratings(self.items, self.raters, *columns, self.are, task=self.task)

    def rater_blocks(self) -> np.ndarray:
        """For each rater, the number of their block: a connected group of raters who share pairs."""
        people = len(self.raters)
        pair = self.pair
        size = people + pair[-1] + 1
        graph = sparse.coo_array((np.ones(len(pair), bool), (self.rater, people + pair)), shape=(size, size))
        return pd.factorize(connected_components(graph, directed=False)[1][:people])[0]

    def aggregate(self, how: str = "mean") -> PairValues:
        """The mean or median dissimilarity of each rated pair."""
        first, second, values = self.first, self.second, self.dissimilarities
        starts = np.flatnonzero(np.r_[True, (np.diff(first) != 0) | (np.diff(second) != 0)])
        counts = np.diff(np.r_[starts, len(values)])
        if how == "mean":
            middle = np.add.reduceat(values, starts) / counts
        else:
            values = values[np.lexsort((values, np.repeat(starts, counts)))]
            middle = (values[starts + (counts - 1) // 2] + values[starts + counts // 2]) / 2
        return PairValues(first[starts], second[starts], with_exact_ties(middle))


def same_items(own: pd.Index, items: pd.Index, source: str) -> np.ndarray:
    """The number of each of a source's `own` items among the study's."""
    found = positions(own, items).astype(np.int32)
    if differing := [*own[found < 0], *items.delete(found[found >= 0])]:
        raise StudyError(f"{source}: its items differ from the study's in {listing(differing)}.")
    return found


def in_order(
    items: pd.Index,
    raters: pd.Index,
    one: np.ndarray,
    other: np.ndarray,
    rater: np.ndarray,
    values: np.ndarray,
    are: str,
) -> Ratings:
    first, second = np.minimum(one, other), np.maximum(one, other)
    order = np.lexsort((rater, values, first.astype(np.int64) * len(items) + second))
    return Ratings(items, raters, first[order], second[order], rater[order], values[order], are)
