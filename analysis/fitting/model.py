"""What a step may ask of judgements. A new kind of judgement, or a new way to fit one, implements `SpaceModel`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np
import pandas as pd


class Fit(NamedTuple):
    points: np.ndarray  # items × dimensions
    stress: float
    starts: int
    starts_agreeing: int
    degenerate: bool
    item_stress: np.ndarray  # each item's share


class Refit(NamedTuple):
    points: np.ndarray
    stress: float
    loss: float  # what the fit minimises, by which two fits of the same judgements are compared


class Folds(NamedTuple):
    fold: np.ndarray  # for each unit, or -1 if it is never held out
    usable: list[int]  # the folds that can be scored


class SpaceModel(Protocol):
    """Judgements of some items, with the way in which spaces are fitted to them.

    A unit is what can be held out by itself. For ratings, it is a pair. An implementation is a dataclass, so that the
    cache knows it by its fields.
    """

    @property
    def items(self) -> pd.Index: ...

    @property
    def method(self) -> str: ...

    @property
    def level(self) -> str:
        """At which stress is measured. It tells the `candidates` apart."""

    @property
    def units(self) -> int: ...

    @property
    def judgements(self) -> int:
        """How many single judgements were read."""

    def candidates(self) -> Sequence[Self]:
        """The models to try in turn, until one gives sound spaces. Only these can be fitted."""

    def fit(self, dimensions: Sequence[int], n_init: int, seed: int, n_jobs: int) -> dict[int, Fit]:
        """The best space in each dimensionality."""

    def refit(
        self, dimensions: Sequence[int], n_init: int, seed: int, starts: Mapping[int, np.ndarray] | None = None
    ) -> dict[int, Refit]:
        """A quick fit on one core, for a fold, a resample or a shuffle. It goes on from `starts`, if given."""

    def set_apart(self, fit: Fit, seed: int) -> np.ndarray:
        """Which items are so unlike the rest that they would decide a test by themselves, given the map's fit."""

    def deal(self, n_folds: int, rng: np.random.Generator) -> Folds:
        """Folds such that the items hang together without any one of them."""

    def subset(self, units: np.ndarray) -> Self:
        """The model of some units alone, to fit or to score."""

    def score(self, points: np.ndarray) -> float:
        """How well a space predicts these judgements."""

    def screened(self) -> Self:
        """As the method takes the flagged raters: if it allows for them, they are turned round or left out."""

    def least_errors(self, points: np.ndarray, shown: int) -> np.ndarray:
        """Each item's covariance on the first axes, from the noise of its own judgements alone."""

    def rater_blocks(self) -> np.ndarray:
        """For each rater, the number of the group within which they can be resampled."""

    def of_raters(self, is_kept: np.ndarray) -> Self | None:
        """The judgements of some raters alone. None if they cannot be fitted."""

    def for_shuffling(self, kept_items: np.ndarray, rng: np.random.Generator) -> Self:
        """The judgements among some items, or a sample of them if they are very many."""

    def shuffled(self, rng: np.random.Generator) -> Self:
        """The same answers, given to other questions."""

    def orderliness(self, axes: int, seed: int) -> float:
        """How well the judgements suit any space, by a measure that is quick and that noise cannot max out."""
