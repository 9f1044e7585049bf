"""Choices in one tidy form."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from analysis.scaling.choice_scores import beaten_shares, by_chance
from analysis.scaling.choice_table import (
    ODD_ONE_OUT,
    ROLES,
    NumberedChoices,
    counted_choices,
    in_one_order,
    pair_ends,
    row_keys,
)
from analysis.stats.patterns import strongest_pattern
from analysis.study.ratings import PairValues, same_items
from analysis.study.tasks import CHOICES, Task
from analysis.ties import with_exact_ties


@dataclass(frozen=True)
class Choices:
    """One entry per trial. Items and raters are numbered."""

    task: ClassVar[Task] = CHOICES
    items: pd.Index
    raters: pd.Index  # empty where the source names none
    shown: np.ndarray  # trials × items: the anchor and the options from the first chosen on; or a, b and the odd one
    rater: np.ndarray
    are: str  # "most alike" or "odd one out"
    ranked: int  # how many choices a trial holds. The last option of a full ranking is no choice.
    checks: np.ndarray = field(default_factory=lambda: np.empty((0, 2), int))  # each catch trial's rater, 1 if passed

    @property
    def options(self) -> np.ndarray:
        """Trials × the items to choose from, from the first chosen on."""
        return self.shown[:, ::-1] if self.are == ODD_ONE_OUT else self.shown[:, 1:]

    @cached_property
    def question(self) -> np.ndarray:
        """For each trial, a number that it shares with those that put the same options beside the same anchor."""
        anchors = [] if self.are == ODD_ONE_OUT else [self.shown[:, 0]]
        return np.unique(row_keys([*anchors, *np.sort(self.options).T]), return_inverse=True)[1]

    @cached_property
    def counted(self) -> NumberedChoices:
        """As the fit takes them."""
        return counted_choices(self.items, self.raters, self.shown, self.rater, self.are, self.ranked)

    @property
    def rated_pairs(self) -> int:
        """How many pairs were on offer."""
        return len(self.counted.first)

    @property
    def offers(self) -> np.ndarray:
        """How often each of those pairs was."""
        return self._by_pair(np.ones(len(self.beaten)))

    @property
    def chance(self) -> tuple[float, float]:
        """The accuracy and the log-loss of guessing."""
        return by_chance(self.options.shape[1], self.ranked)

    @property
    def beaten(self) -> np.ndarray:
        """For each place in a trial, the share of the other options that went before it."""
        return beaten_shares(self.options.shape[1], self.ranked)

    def table(self) -> pd.DataFrame:
        """As `ChoiceMDS` takes it."""
        options = self.options.shape[1]
        headings = list(ROLES[self.are])
        if self.are != ODD_ONE_OUT and options > 2:
            headings = ["anchor", *(f"chosen_{at + 1}" for at in range(self.ranked))]
            headings += [f"other_{at + 1}" for at in range(options - self.ranked)]
        rater = {"rater": self.raters[self.rater]} if len(self.raters) else {}
        return pd.DataFrame(rater | {name: self.items[own] for name, own in zip(headings, self.shown.T, strict=True)})

    def in_order(self) -> "Choices":
        """In an order that depends neither on the file's rows nor on where the options were shown."""
        shown = in_one_order(self.shown, self.are, self.ranked)
        order = np.argsort(row_keys([*shown.T, self.rater]))
        return replace(self, shown=shown[order], rater=self.rater[order])

    def on_items(self, items: pd.Index, source: str) -> "Choices":
        """The same choices, numbered by another source's spelling of the same items."""
        return replace(self, items=items, shown=same_items(self.items, items, source)[self.shown]).in_order()

    def subset(self, kept: np.ndarray) -> "Choices":
        return replace(self, shown=self.shown[kept], rater=self.rater[kept])

    def with_options(self, options: np.ndarray) -> "Choices":
        """The same questions, with other answers."""
        shown = options[:, ::-1] if self.are == ODD_ONE_OUT else np.column_stack([self.shown[:, 0], options])
        return replace(self, shown=shown)

    def strongest_pattern(self, axes: int) -> float:
        """How strongly any layout on so many axes puts the chosen pairs closer than the others."""
        one, other = np.broadcast_arrays(*pair_ends(self.shown, self.are))
        values = np.tile(self.beaten - 0.5, len(one))
        return strongest_pattern(len(self.items), one.ravel(), other.ravel(), values, axes)

    def aggregate(self, how: str = "mean") -> PairValues:
        """For each pair that was on offer, the mean share of its rivals that went before it. No fit uses this."""
        shares = self._by_pair(self.beaten) / self.offers
        return PairValues(self.counted.first, self.counted.second, with_exact_ties(shares))

    def _by_pair(self, by_place: np.ndarray) -> np.ndarray:
        """For each pair, the sum over the trials that offer it of a value for its place there."""
        own = self.counted
        return np.bincount(own.offered.ravel(), np.outer(own.counts, by_place).ravel())
