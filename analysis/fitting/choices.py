"""Choices, fitted as `ChoiceMDS` does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from analysis.fitting.model import Fit, Folds, Refit
from analysis.parallel import run_tasks
from analysis.scaling.choice_likelihood import APART, ChoicePosterior, Consistency, fit_choices, fit_choices_from
from analysis.scaling.choice_scores import hits, surprises
from analysis.scaling.choice_table import pair_ends
from analysis.scaling.descent import normalised
from analysis.scaling.diagnostics import strays
from analysis.scaling.leanings import Leaning, Rows, leaning_of_choices
from analysis.scaling.least_errors import errors_of_choices
from analysis.scaling.posterior import AXES_WITH_LOCAL_MINIMA
from analysis.scaling.procrustes import canonical
from analysis.scaling.validation import why_disconnected
from analysis.stats.streams import deal
from analysis.study.choices import Choices
from analysis.study.ratings import PairValues
from analysis.study.tasks import CHOICES, Task

_MOST_TRIALS = 200_000  # in a sample
_FEWEST_TEST_QUESTIONS = 2  # in a fold


@dataclass(frozen=True)
class ChoiceModel:
    """A `SpaceModel`. All repeats of a question are held out together, so that learning it by heart is no gain."""

    task: ClassVar[Task] = CHOICES
    method: ClassVar[str] = "likelihood"
    level: ClassVar[str] = ""
    choices: Choices
    flags: np.ndarray = field(default_factory=lambda: np.empty(0, str))  # by rater

    @property
    def items(self) -> pd.Index:
        return self.choices.items

    @property
    def raters(self) -> pd.Index:
        return self.choices.raters

    @cached_property
    def pairs(self) -> PairValues:
        return self.choices.aggregate()

    @property
    def questions(self) -> int:
        return int(self.choices.question.max()) + 1

    @property
    def judgements(self) -> int:
        return len(self.choices.shown)

    def candidates(self) -> list[Self]:
        return [self]

    def fit(self, dimensions: Sequence[int], n_init: int, seed: int, n_jobs: int) -> dict[int, Fit]:
        found = run_tasks(fit_choices, [(self.choices.counted, axes, n_init, seed, 1) for axes in dimensions], n_jobs)
        return {axes: self._described(fit, n_init) for axes, fit in zip(dimensions, found, strict=True)}

    def refit(
        self, n_init: Mapping[int, int], seed: int, starts: Mapping[int, np.ndarray] | None = None
    ) -> dict[int, Refit]:
        """The largest space has one random start. Each smaller one starts from the last, flattened."""
        counted = self.choices.counted
        fits, points = {}, None
        for axes in sorted(n_init, reverse=True):
            points = starts[axes] if starts else points
            if points is None:
                found = fit_choices(counted, axes, 1, seed, 1)
            else:
                found = fit_choices_from(counted, normalised(points[:, :axes]))
            points = found.space.points
            fits[axes] = Refit(points, np.nan, found.loss, found.consistency)
        return {axes: fits[axes] for axes in n_init}

    def starts_for_halves(self, axes: int) -> int:
        return 1

    def set_apart(self, fit: Fit, seed: int) -> np.ndarray:
        return strays(fit.points)

    def deal(self, n_folds: int, rng: np.random.Generator) -> Folds:
        """An item that a fold takes all trials of is left to the prior, and stays in the middle."""
        folds = min(n_folds, self.questions // _FEWEST_TEST_QUESTIONS)
        return Folds(deal(self.questions, max(folds, 1), rng), list(range(folds if folds > 1 else 0)))

    def subset(self, units: np.ndarray) -> Self:
        return self._of(np.isin(self.choices.question, units))

    def score(self, predicted: np.ndarray) -> float:
        counted = self.choices.counted
        return float(np.average(hits(predicted[counted.offered], counted.ranked), weights=counted.counts))

    def tested(self, fits: Mapping[int, Refit]) -> list[dict[str, float]]:
        chance, chance_log_loss = self.choices.chance
        about = {"chance": chance, "chance_log_loss": chance_log_loss, "questions": self.questions}
        return [
            {"dimensions": axes, **self._scores(fit.points, fit.consistency), **about}
            for axes, fit in fits.items()
            if fit.consistency
        ]

    def screened(self) -> Self:
        """A reversed rater is left out too, as the least alike of several options does not give the most alike."""
        is_sound = self.flags == ""
        if is_sound.all() or not (own := self.of_raters(is_sound)):
            return self
        renumbered = (np.cumsum(is_sound) - 1)[own.choices.rater]
        return type(self)(replace(own.choices, raters=self.choices.raters[is_sound], rater=renumbered))

    def least_errors(self, points: np.ndarray, shown: int) -> np.ndarray:
        return errors_of_choices(self.choices.counted, points, shown)

    def rows(self) -> Rows:
        own = self.choices.subset(np.argsort(self.choices.rater, kind="stable"))
        options = own.options.shape[1]
        turn, option = np.array([(turn, at) for turn in range(own.ranked) for at in range(turn, options)]).T
        first, second = (ends[:, option].ravel() for ends in np.broadcast_arrays(*pair_ends(own.shown, own.are)))
        trials = len(own.shown)
        block = (own.ranked * np.arange(trials)[:, None] + turn).ravel()
        return Rows(first, second, np.repeat(own.rater, len(turn)), block, np.tile(turn == option, trials) * 1.0)

    def lean(self, rows: Rows, distances: np.ndarray) -> Leaning:
        return leaning_of_choices(rows, distances)

    def rater_blocks(self) -> np.ndarray:
        return np.zeros(len(self.choices.raters), int)

    def of_raters(self, is_kept: np.ndarray, to_fit: bool = True) -> Self | None:
        if not (kept := is_kept[self.choices.rater]).any():
            return None
        model = self._of(kept)
        counted = model.choices.counted
        return None if to_fit and why_disconnected(self.items, counted.first, counted.second) else model

    def sample(self, kept_items: np.ndarray, rng: np.random.Generator) -> Self:
        wanted = np.flatnonzero(kept_items[self.choices.shown].all(axis=1))
        if len(wanted) > _MOST_TRIALS:
            wanted = np.sort(rng.choice(wanted, _MOST_TRIALS, replace=False))
        return self._of(wanted) if len(wanted) else self

    def shuffled(self, rng: np.random.Generator) -> Self:
        """The options of each question change places, alike in all its repeats. So favouring a side is no structure."""
        own = self.choices
        options = own.options
        moves = rng.permuted(np.tile(np.arange(options.shape[1]), (self.questions, 1)), axis=1)
        moved = np.take_along_axis(moves[own.question], options.argsort().argsort(), axis=1)
        return replace(self, choices=own.with_options(np.take_along_axis(np.sort(options), moved, axis=1)))

    def orderliness(self, axes: int, seed: int) -> float:
        return self.choices.strongest_pattern(axes)

    def _of(self, kept: np.ndarray) -> Self:
        return replace(self, choices=self.choices.subset(kept))

    def _surprises(self, points: np.ndarray, consistency: Consistency) -> np.ndarray:
        counted = self.choices.counted
        distances = np.hypot(self.pairs.distances(points), APART)
        return surprises(distances[counted.offered], consistency.by_rater[counted.rater], counted.ranked)

    def _scores(self, points: np.ndarray, consistency: Consistency) -> dict[str, float]:
        log_loss = np.average(self._surprises(points, consistency), weights=self.choices.counted.counts)
        return {"accuracy": self.score(self.pairs.distances(points)), "log_loss": float(log_loss)}

    def _described(self, fit: ChoicePosterior, n_init: int) -> Fit:
        """An item's share of the misfit goes by the mean log-loss of its trials, however many they are."""
        counted, points = self.choices.counted, fit.space.points
        loss = self._surprises(points, fit.consistency) * counted.counts
        ends = np.hstack([counted.first[counted.offered], counted.second[counted.offered]])
        losses, trials = (
            np.bincount(ends.ravel(), np.repeat(own, ends.shape[1]), len(points)) for own in (loss, counted.counts)
        )
        mean_loss = losses / trials
        starts = n_init if points.shape[1] <= AXES_WITH_LOCAL_MINIMA else 1
        scores = self._scores(points, fit.consistency)
        return Fit(canonical(points), np.nan, starts, 1, False, mean_loss / mean_loss.sum(), scores)
