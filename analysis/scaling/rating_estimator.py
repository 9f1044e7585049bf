"""The scikit-learn face of the likelihood fit."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.optimize import least_squares
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from analysis.scaling.diagnostics import radius
from analysis.scaling.flags import flags, self_checks
from analysis.scaling.halves import is_high_among
from analysis.scaling.labels import known_positions
from analysis.scaling.likelihood import fit_likelihood
from analysis.scaling.link import Link
from analysis.scaling.procrustes import with_fixed_signs
from analysis.scaling.raters import Lines, correlations, residuals
from analysis.scaling.rating_start import Starts
from analysis.scaling.rating_table import ENDS, NumberedRatings, numbered, rated_rows, with_columns
from analysis.scaling.seeds import seed_from
from analysis.scaling.validation import checked_search

_SIGNS = {"similarities": -1.0, "dissimilarities": 1.0}
_PLACING_STARTS = 4
_SELVES_TO_SHOW_THE_SCALE = 10


class RatingMDS(BaseEstimator):
    """Multidimensional scaling of single ratings, for studies in which a pair has few ratings or raters differ.

    A rating is the rater's offset, plus their slope times a rising function of distance, plus their noise. The points
    have a normal prior, whose strength comes from the data.

    Parameters
    ----------
    n_components : int, default=2
        The prior holds back axes that the ratings do not support, so too many do less harm than too few.
    ratings_are : {"similarities", "dissimilarities"}
        Whether a high rating means alike or unlike. It must be given.
    by_person : bool, default=False
        Whether each rater's values come from one sort (0 within a pile, and 1 between piles) or one arrangement
        (distances at a common scale). All raters then weigh the same, and the function may bend more sharply.
    n_init : int, default=16
        Configurations from which the start is searched for, in up to 3 dimensions. More have few local minima.
    random_state : int, RandomState, Generator or None, default=None
    n_jobs : int or None, default=-1
        Threads for the start in up to 3 dimensions; -1 uses every core. The result does not depend on it.

    Attributes
    ----------
    embedding_ : ndarray of shape (items, n_components)
        Centred, on its principal axes, and at a root mean squared length of 1.
    labels_ : pandas.Index
        The items, sorted, in the order of `embedding_`.
    raters_ : DataFrame by rater, which is empty where the table names none
        `ratings`, their number; `offset` and `noise` (a standard deviation), in the ratings' units; `slope`, which is
        1 for the usual rater and negative for one who uses the scale backwards; `agreement`, the correlation of their
        ratings with the space; `self_check`, the share of their ratings of an item against itself that lie in the
        scale's alike half; and `flag`: blank, "reversed", "random" or "constant". No rater is dropped: a reversed one
        counts turned round, and a random or constant one gets next to no weight.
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
        ratings_are: str | None = None,
        by_person: bool = False,
        n_init: int = 16,
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_components = n_components
        self.ratings_are = ratings_are
        self.by_person = by_person
        self.n_init = n_init
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: pd.DataFrame, y: None = None) -> Self:
        """Fit the space to a DataFrame of `item_a`, `item_b`, `rating` and perhaps `rater`.

        Blank ratings are left out. Those of an item against itself are not fitted, but check the rater's attention.
        """
        if self.ratings_are not in _SIGNS:
            raise ValueError(f"ratings_are must be 'similarities' or 'dissimilarities'; got {self.ratings_are!r}.")
        ratings = numbered(X)._replace(by_person=bool(self.by_person))
        axes, n_init = checked_search(self.n_components, self.n_init, len(ratings.items))
        self._centre: float = ratings.values.mean()
        self._unit: float = _SIGNS[self.ratings_are] * ratings.values.std()
        ratings = ratings._replace(
            values=self._standardised(ratings.values), self_values=self._standardised(ratings.self_values)
        )
        selves = ratings.self_values
        if len(selves) >= _SELVES_TO_SHOW_THE_SCALE and np.ptp(selves) > 0 and is_high_among(selves, ratings.values):
            raise ValueError(f"Items rated against themselves come out unlike, so these are not {self.ratings_are}.")
        fit = fit_likelihood(ratings, Starts(axes, n_init, seed_from(self.random_state), self.n_jobs))
        size = radius(fit.space.points)
        self.embedding_ = with_fixed_signs(fit.space.points / size)
        self.labels_ = ratings.items.rename("item")
        fitted, doubt = fit.space.through(fit.link)
        self.raters_ = self._describe_raters(ratings, fit.lines, fitted, doubt)
        self.n_iter_ = fit.rounds
        self._link: Link = fit.link.stretched(1 / size)
        self._apart: float = fit.space.apart / size
        self._precision: np.ndarray = fit.space.prior_precision() * size**2
        self._lines: np.ndarray = np.column_stack([fit.lines.offset, fit.lines.slope, fit.lines.noise])
        self._usual_value: float = fitted[ratings.pair].mean()
        sound = ratings.counts * (fit.lines.slope > 0)
        self._usual_line: np.ndarray = np.average(self._lines, axis=0, weights=sound if sound.any() else ratings.counts)
        return self

    def fit_transform(self, X: pd.DataFrame, y: None = None) -> np.ndarray:
        """Fit the space and return `embedding_`."""
        return self.fit(X).embedding_

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """The expected rating for each row of `item_a`, `item_b` and perhaps `rater`. A new rater is the usual one."""
        check_is_fitted(self)
        table = with_columns(X, *ENDS)
        one, other = self._items_in(table)
        for end, found in zip(ENDS, (one, other), strict=True):
            if (found < 0).any():
                raise ValueError(f"{table[end].iloc[found.argmin()]!r} is not one of the fitted items.")
        offset, slope, _ = self._lines_for(table).T
        fitted = self._fitted(self.embedding_[one] - self.embedding_[other])
        return self._centre + self._unit * (offset + slope * fitted)

    def score(self, X: pd.DataFrame, y: None = None) -> float:
        """The share of these ratings' variance that the space predicts, beyond each rater's usual rating.

        On held-out ratings that are noise, it is about 0, or less. Ratings of an item against itself, or of one that
        was not fitted, are left out.
        """
        check_is_fitted(self)
        table = rated_rows(X)
        one, other = self._items_in(table)
        table = table[(one >= 0) & (other >= 0) & (one != other)]
        if not len(table):
            raise ValueError("The table has no rating of two fitted items.")
        values = self._standardised(table["rating"].to_numpy(float))
        offset, slope, _ = self._lines_for(table).T
        by_mean = values - (offset + slope * self._usual_value)
        by_space = values - self._standardised(self.predict(table))
        return float(1 - (by_space**2).sum() / max((by_mean**2).sum(), 1e-12))

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        """Place new items in the fitted space, which stays as it is. Returns a row for each, by item.

        `X` is a table as for `fit`. Its ratings of a new item against a fitted one are used, and no others.
        """
        check_is_fitted(self)
        table = rated_rows(X)
        one, other = self._items_in(table)
        new = pd.concat([table[ENDS[0]][one < 0], table[ENDS[1]][other < 0]]).drop_duplicates().sort_values()
        if not len(new):
            raise ValueError("The table has no new item. The fitted ones are in embedding_.")
        item = np.where(one < 0, table[ENDS[0]], table[ENDS[1]])
        anchor = np.maximum(one, other)
        values = self._standardised(table["rating"].to_numpy(float))
        lines = self._lines_for(table)
        axes = self.embedding_.shape[1]
        placed = []
        for name in new:
            own = (item == name) & ((one < 0) != (other < 0))
            if len(set(anchor[own])) <= axes:
                raise ValueError(f"{name!r} needs ratings against at least {axes + 1} fitted items, for {axes}-D.")
            placed.append(self._place(self.embedding_[anchor[own]], values[own], lines[own]))
        return pd.DataFrame(placed, pd.Index(new, name="item"), [f"d{axis + 1}" for axis in range(axes)])

    def _standardised(self, ratings: np.ndarray) -> np.ndarray:
        """As dissimilarities, in standard scores."""
        return (ratings - self._centre) / self._unit

    def _fitted(self, gaps: np.ndarray) -> np.ndarray:
        """The link's value for each row of differences between two points."""
        return self._link.at(np.hypot(np.linalg.norm(gaps, axis=1), self._apart))[0]

    def _place(self, anchors: np.ndarray, values: np.ndarray, lines: np.ndarray) -> np.ndarray:
        """The most probable point, searched for from beside each of the items that it was rated most like."""
        offset, slope, noise = lines.T

        def misfit(point: np.ndarray) -> np.ndarray:
            fitted = self._fitted(anchors - point)
            return np.r_[(offset + slope * fitted - values) / np.sqrt(noise), np.sqrt(self._precision) * point]

        nearest = np.argsort(slope * (values - offset) / noise)[:_PLACING_STARTS]
        return min((least_squares(misfit, 0.9 * start) for start in anchors[nearest]), key=lambda fit: fit.cost).x

    def _lines_for(self, table: pd.DataFrame) -> np.ndarray:
        """Rows × offset, slope and noise."""
        known = self._raters_in(table)
        return np.where(known[:, None] < 0, self._usual_line, self._lines[known])

    def _items_in(self, table: pd.DataFrame) -> list[np.ndarray]:
        """For each end of each row, the number of its item, or -1 for a new one."""
        return [self.labels_.get_indexer(table[end]) for end in ENDS]

    def _raters_in(self, table: pd.DataFrame) -> np.ndarray:
        """For each row, the number of its rater, or -1 for a new one. The rater 7 is also "7"."""
        if "rater" not in table:
            return np.full(len(table), -1)
        return known_positions(table["rater"], self.raters_.index)

    def _describe_raters(
        self, ratings: NumberedRatings, lines: Lines, fitted: np.ndarray, doubt: np.ndarray
    ) -> pd.DataFrame:
        left = residuals(ratings, lines, fitted)
        agreement = correlations(ratings, lines, fitted, doubt, left)
        columns = {
            "ratings": ratings.counts,
            "offset": self._unit * lines.offset,
            "slope": lines.slope,
            "noise": abs(self._unit) * np.sqrt(lines.noise),
            "agreement": agreement,
            "self_check": self_checks(ratings)[1],
            "flag": flags(ratings, agreement, left),
        }
        return pd.DataFrame(columns)[: len(ratings.raters)].set_axis(ratings.raters.rename("rater"))
