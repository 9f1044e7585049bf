"""What a step may ask of judgements. A new kind of judgement, or a new way to fit one, implements `SpaceModel`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np
import pandas as pd

from analysis.scaling.choice_likelihood import Consistency
from analysis.scaling.leanings import Leaning, Rows
from analysis.study.ratings import PairValues
from analysis.study.tasks import Task


class Fit(NamedTuple):
    points: np.ndarray  # items × dimensions
    stress: float  # NaN for choices, which have none
    starts: int
    starts_agreeing: int
    degenerate: bool
    item_stress: np.ndarray  # each item's share of the stress, or of the log-loss
    scores: Mapping[str, float] = {}  # any others, by name


class Refit(NamedTuple):
    points: np.ndarray
    stress: float
    loss: float  # what the fit minimises, by which two fits of the same judgements are compared
    consistency: Consistency | None = None  # which turns distances into the probabilities of choices


class Folds(NamedTuple):
    fold: np.ndarray  # for each unit, or -1 if it is never held out
    usable: list[int]  # the folds that can be scored


class SpaceModel(Protocol):
    """Judgements of some items, with the way in which spaces are fitted to them.

    A unit is what can be held out by itself. It is a pair for ratings, a question for choices, and a person for sorts
    and arrangements. An implementation is a dataclass, so that the cache knows it by its fields.
    """

    @property
    def items(self) -> pd.Index: ...

    @property
    def raters(self) -> pd.Index: ...

    @property
    def task(self) -> Task: ...

    @property
    def pairs(self) -> PairValues:
        """Each pair that was judged, with its dissimilarity."""

    @property
    def method(self) -> str: ...

    @property
    def level(self) -> str:
        """At which stress is measured. It tells the `candidates` apart."""

    @property
    def questions(self) -> int:
        """How many different ones were put: pairs, or sets of options."""

    @property
    def judgements(self) -> int:
        """How many single judgements were read."""

    def candidates(self) -> Sequence[Self]:
        """The models to try in turn, until one gives sound spaces. Only these can be fitted."""

    def fit(self, dimensions: Sequence[int], n_init: int, seed: int, n_jobs: int) -> dict[int, Fit]:
        """The best space in each dimensionality."""

    def refit(
        self, n_init: Mapping[int, int], seed: int, starts: Mapping[int, np.ndarray] | None = None
    ) -> dict[int, Refit]:
        """Quick fits on one core, for a fold, a resample or a shuffle. They go on from `starts`, if given.

        `n_init` has each dimensionality that is wanted, with the most starts to search. A model may instead start
        from its next larger space, flattened, which lies nearer to the end than a fresh start does.
        """

    def starts_for_halves(self, axes: int) -> int:
        """The `n_init` for a fresh refit to half of the raters."""

    def set_apart(self, fit: Fit, seed: int) -> np.ndarray:
        """Which items are so unlike the rest that they would decide a test by themselves, given the map's fit."""

    def deal(self, n_folds: int, rng: np.random.Generator) -> Folds:
        """Folds such that the items hang together without any one of them."""

    def subset(self, units: np.ndarray) -> Self:
        """The model of some units alone, to fit or to score."""

    def score(self, predicted: np.ndarray) -> float:
        """How well a dissimilarity for each of the `pairs` predicts these judgements, by the task's measure."""

    def tested(self, fits: Mapping[int, Refit]) -> list[dict[str, float]]:
        """Rows of scores for spaces that were fitted without these judgements."""

    def screened(self) -> Self:
        """As the method takes the flagged raters: if it allows for them, they are turned round or left out."""

    def least_errors(self, points: np.ndarray, shown: int) -> np.ndarray:
        """Each item's covariance on the first axes, from the noise of its own judgements alone."""

    def rows(self) -> Rows:
        """The single judgements, for asking how raters differ."""

    def lean(self, rows: Rows, distances: np.ndarray) -> Leaning:
        """What those say of these distances."""

    def rater_blocks(self) -> np.ndarray:
        """For each rater, the number of the group within which they can be resampled."""

    def of_raters(self, is_kept: np.ndarray, to_fit: bool = True) -> Self | None:
        """The judgements of some raters alone. None if they cannot be fitted, or failing `to_fit` be scored."""

    def sample(self, kept_items: np.ndarray, rng: np.random.Generator) -> Self:
        """The judgements among some items, or a sample of them if they are very many."""

    def shuffled(self, rng: np.random.Generator) -> Self:
        """The same answers, given to other questions."""

    def orderliness(self, axes: int, seed: int) -> float:
        """How well the judgements suit any space, by a measure that is quick and that noise cannot max out."""
