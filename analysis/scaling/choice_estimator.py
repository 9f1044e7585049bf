"""The scikit-learn face of the fit of choices."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from analysis.scaling.choice_likelihood import APART, Consistency, fit_choices
from analysis.scaling.choice_scores import hits
from analysis.scaling.choice_table import (
    MOST_ALIKE,
    ODD_ONE_OUT,
    NumberedChoices,
    Trials,
    is_catch,
    numbered_choices,
    pair_ends,
    trials_of,
)
from analysis.scaling.diagnostics import radius
from analysis.scaling.labels import known_positions
from analysis.scaling.procrustes import with_fixed_signs
from analysis.scaling.seeds import seed_from
from analysis.scaling.starts import STARTS_FOR_CHOICES
from analysis.scaling.validation import checked_search


class ChoiceMDS(BaseEstimator):
    """Multidimensional scaling of choices: which option is most like an anchor, or which of three items is odd.

    A pair is chosen from those on offer in proportion to exp(−consistency × distance). The points have the prior of
    `RatingMDS`, whose strength comes from the data.

    Parameters
    ----------
    n_components : int, default=2
    choices_are : {"most alike", "odd one out"}
        It must be given. For "most alike", a trial is the anchor, the chosen option, and one or more other options.
        For "odd one out", it is the two items that go together, and then the odd one.
    n_ranked : int, default=1
        How many options were chosen in each trial, one after another. They stand first, in that order.
    n_init : int, default=4
        Random starts, in up to 3 dimensions. More have few local minima.
    random_state : int, RandomState, Generator or None, default=None
    n_jobs : int or None, default=-1
        Threads for the starts; -1 uses every core. The result does not depend on it.

    Attributes
    ----------
    embedding_ : ndarray of shape (items, n_components)
        Centred, on its principal axes, and at a root mean squared length of 1.
    labels_ : pandas.Index
        The items, sorted, in the order of `embedding_`.
    raters_ : DataFrame by rater, which is empty where the trials name none
        `trials`, their number; `consistency`, which is 1 for the usual rater, near 0 for one who guesses and negative
        for one who chooses the least alike; and `self_check`, the share of their catch trials in which they chose
        the anchor itself.
    n_iter_ : int
        The rounds of the fit.
    """

    embedding_: np.ndarray
    labels_: pd.Index
    raters_: pd.DataFrame

    def __init__(
        self,
        n_components: int = 2,
        *,
        choices_are: str | None = None,
        n_ranked: int = 1,
        n_init: int = STARTS_FOR_CHOICES,
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_components = n_components
        self.choices_are = choices_are
        self.n_ranked = n_ranked
        self.n_init = n_init
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: None = None) -> Self:
        """Fit the space to an array or a DataFrame of names or numbers, with a row for each trial.

        A DataFrame may have a column `rater`. The others count by position, unless they are called `anchor`, `chosen`
        and `other`, or `item_a`, `item_b` and `odd`. A catch trial, which offers the anchor itself, is not fitted.
        """
        choices = numbered_choices(self._trials(X))
        axes, n_init = checked_search(self.n_components, self.n_init, len(choices.items))
        fit = fit_choices(choices, axes, n_init, seed_from(self.random_state), self.n_jobs)
        size = radius(fit.space.points)
        self.embedding_ = with_fixed_signs(fit.space.points / size)
        self.labels_ = choices.items.rename("item")
        self.raters_ = _describe_raters(choices, fit.consistency)
        self.n_iter_ = fit.rounds
        self._consistency: Consistency = fit.consistency.times(size)
        self._apart: float = APART / size
        return self

    def fit_transform(self, X: Any, y: None = None) -> np.ndarray:
        """Fit the space and return `embedding_`."""
        return self.fit(X).embedding_

    def predict_proba(self, X: Any) -> np.ndarray:
        """For each trial, the probability of each option being chosen first, or of each item being the odd one.

        The columns follow the trial's, without an anchor. A new rater is the usual one.
        """
        trials, shown = self._known(X)
        if (shown < 0).any():
            row, column = np.argwhere(shown < 0)[0]
            raise ValueError(f"{trials.shown[column].iloc[row]!r} is not one of the fitted items.")
        rater = np.full(len(shown), -1) if trials.rater is None else known_positions(trials.rater, self.raters_.index)
        consistency = np.where(rater < 0, self._consistency.usual, self._consistency.by_rater[rater])
        shares = softmax(-consistency[:, None] * np.hypot(self._distances(shown, trials), self._apart), axis=1)
        return shares[:, ::-1] if trials.are == ODD_ONE_OUT else shares

    def score(self, X: Any, y: None = None) -> float:
        """The share of these choices that went to the nearest pair on offer. A ranking counts as successive choices.

        Catch trials are left out, and so are those with an item that was not fitted.
        """
        trials, shown = self._known(X)
        is_known = (shown >= 0).all(axis=1)
        shown = shown[is_known][~is_catch(shown[is_known], trials.shown[0].index[is_known], trials.are)]
        if not len(shown):
            raise ValueError("There is no trial of fitted items.")
        return float(hits(self._distances(shown, trials), trials.ranked).mean())

    def _trials(self, table: Any) -> Trials:
        if self.choices_are not in (MOST_ALIKE, ODD_ONE_OUT):
            raise ValueError(f"choices_are must be {MOST_ALIKE!r} or {ODD_ONE_OUT!r}; got {self.choices_are!r}.")
        return trials_of(table, str(self.choices_are), self.n_ranked)

    def _known(self, table: Any) -> tuple[Trials, np.ndarray]:
        """The trials, and the number of each item in them, or -1 for a new one."""
        check_is_fitted(self)
        trials = self._trials(table)
        return trials, np.column_stack([known_positions(column, self.labels_) for column in trials.shown])

    def _distances(self, shown: np.ndarray, trials: Trials) -> np.ndarray:
        """Trials × the pairs on offer."""
        one, other = np.broadcast_arrays(*pair_ends(shown, trials.are))
        gaps = (self.embedding_[a] - self.embedding_[b] for a, b in zip(one.T, other.T, strict=True))
        return np.column_stack([np.linalg.norm(gap, axis=1) for gap in gaps])


def _describe_raters(choices: NumberedChoices, consistency: Consistency) -> pd.DataFrame:
    raters = len(consistency.by_rater)
    checks, passes = (np.bincount(choices.catch_rater, own, raters) for own in (None, choices.catch_passed))
    columns = {
        "trials": np.bincount(choices.rater, choices.counts, raters).astype(int),
        "consistency": consistency.by_rater / consistency.usual,
        "self_check": np.divide(passes, checks, out=np.full(raters, np.nan), where=checks > 0),
    }
    return pd.DataFrame(columns)[: len(choices.raters)].set_axis(choices.raters.rename("rater"))
