"""The scikit-learn face of the solver."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.interpolate import make_interp_spline
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from analysis.scaling.diagnostics import coordinates_for, diagnose, radius
from analysis.scaling.halves import filled_in
from analysis.scaling.labels import is_default, label_positions
from analysis.scaling.placement import place
from analysis.scaling.problem import Problem
from analysis.scaling.search import Solution, search
from analysis.scaling.seeds import seed_from
from analysis.scaling.starts import default_starts


class MDS(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Multidimensional scaling that minimises Kruskal's stress-1 over many starts.

    Parameters
    ----------
    n_components : int, default=2
    level : {"ordinal", "interval", "ratio", "ranks"}, default="ordinal"
        Distances should follow the dissimilarities' order, a rising line, a line through zero, or a rising line in
        the dissimilarities' ranks, which no outlier can collapse.
    ties : {"primary", "secondary"}, default="primary"
        At the ordinal level: equal dissimilarities may get different distances, or should get equal ones.
    n_init : int or "auto", default="auto"
        The number of starts. "auto" is 256 up to about 180 items and falls to 16 from about 510; it is 1 when
        `init` is a configuration.
    init : "classical", "random" or array of shape (items, n_components), default="classical"
        The first start. The others are random.
    random_state : int, RandomState, Generator or None, default=None
    n_jobs : int or None, default=-1
        Threads; -1 uses every core. The result does not depend on it.

    Attributes
    ----------
    embedding_ : ndarray of shape (items, n_components)
        Centred and on its principal axes. In the input's units at the ratio level, and otherwise at a root mean
        squared length of 1.
    stress_ : float
        Stress-1 of `embedding_`.
    n_init_, n_best_ : int
        The starts made, and how many came within a Procrustes distance of 0.02 of `embedding_`. Poor starts are
        stopped early, so `n_best_` is a lower bound. If it is 1, raise `n_init`.
    item_stress_ : ndarray of shape (items,)
        Each item's share of the squared residuals.
    degenerate_ : bool
        Points have collapsed onto each other, or an ordinal fit has squeezed most items into a clump or has a
        stress below 0.001: the data do not fix this space.
    labels_ : pandas.Index
        The items, in the order of `embedding_`.
    """

    metric = "precomputed"  # tells scikit-learn's tools that the input holds distances

    def __init__(
        self,
        n_components: int = 2,
        *,
        level: str = "ordinal",
        ties: str = "primary",
        n_init: int | str = "auto",
        init: Any = "classical",
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_components = n_components
        self.level = level
        self.ties = ties
        self.n_init = n_init
        self.init = init
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: None = None, weights: Any = None) -> Self:
        """Fit the space.

        Parameters
        ----------
        X : square array, DataFrame or sparse matrix
            Dissimilarities. NaN, or an entry that a sparse matrix does not store, is a missing pair; 0 is data.
            The two triangles are averaged, unless one was left at zero. A DataFrame's columns are matched to its
            rows by label. The diagonal is not fitted, but one that shows similarities or features is refused.
        y : ignored
        weights : square array, DataFrame or sparse matrix, optional
            One triangle is enough. A pair of weight 0 is missing.
        """
        problem = Problem.of(X, weights, self.level, self.ties)
        return self._adopt(problem, self._search(problem, [self.n_components])[self.n_components])

    def fit_transform(self, X: Any, y: None = None, weights: Any = None) -> np.ndarray:
        """Fit the space and return `embedding_`."""
        return self.fit(X, weights=weights).embedding_

    def sweep(self, X: Any, dimensions: Iterable[int], weights: Any = None) -> dict[int, Self]:
        """Fitted copies of this estimator, one for each of `dimensions`. Stress never rises with dimension."""
        problem = Problem.of(X, weights, self.level, self.ties)
        solutions = self._search(problem, list(dimensions))
        return {axes: clone(self).set_params(n_components=axes)._adopt(problem, fit) for axes, fit in solutions.items()}

    def transform(self, X: Any) -> np.ndarray:
        """Place new items in the fitted space, which stays as it is.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (new items, fitted items)
            Dissimilarities on the scale of those fitted, with missing pairs marked as for `fit`. A DataFrame's
            columns are matched to `labels_`.
        """
        check_is_fitted(self)
        rows = self._rows_for_placing(X)
        rated, fitted = self._curve.T
        if self.level in ("ordinal", "ranks"):
            targets = np.interp(rows, rated, fitted)
        else:
            targets = make_interp_spline(rated[[0, -1]], fitted[[0, -1]], k=1)(rows)
        # At a minimum of stress-1, distances balance these stretched disparities, so an old item lands where it was.
        targets = targets * radius(self.embedding_) / (1 - self.stress_**2)
        placed = [place(self.embedding_[~np.isnan(row)], row[~np.isnan(row)]) for row in targets]
        return np.reshape(placed, (len(rows), self.embedding_.shape[1]))

    def _rows_for_placing(self, X: Any) -> np.ndarray:
        if isinstance(X, pd.DataFrame):
            X = self._by_fitted_item(X)
        if sparse.issparse(X):
            entries, X = sparse.coo_array(X), np.full(X.shape, np.nan)
            X[entries.row, entries.col] = entries.data
        rows, axes = np.asarray(X, float), self.embedding_.shape[1]
        if rows.ndim != 2:
            raise ValueError("Reshape your data to one row per new item and one column per fitted item.")
        if rows.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {rows.shape[1]} features, but MDS is expecting {self.n_features_in_} features as input."
            )
        if np.isinf(rows).any():
            raise ValueError("A dissimilarity is infinite. Use NaN for a missing pair.")
        if (few := (~np.isnan(rows)).sum(axis=1) <= axes).any():
            raise ValueError(f"New item {few.argmax()} needs at least {axes + 1} rated pairs to be placed in {axes}-D.")
        return filled_in(rows)

    def _by_fitted_item(self, table: pd.DataFrame) -> np.ndarray:
        """A column for each fitted item. An item that the table lacks is missing."""
        if table.columns.has_duplicates:
            raise ValueError(f"The column {table.columns[table.columns.duplicated()][0]!r} occurs twice.")
        values, found = table.to_numpy(float, na_value=np.nan), label_positions(table.columns, self.labels_)
        if (found >= 0).all():
            rows = np.full((len(table), len(self.labels_)), np.nan)
            rows[:, found] = values
            return rows
        if is_default(table.columns) or is_default(self.labels_):
            return values
        raise ValueError(f"The column {table.columns[found.argmin()]!r} is not one of the fitted items.")

    def _search(self, problem: Problem, dimensions: list[int]) -> dict[int, Solution]:
        items = len(problem.labels)
        if not dimensions or not all(isinstance(axes, Integral) and 1 <= axes < items for axes in dimensions):
            raise ValueError(f"n_components must be a whole number from 1 to {items - 1}; got {dimensions}.")
        if isinstance(self.init, str):
            if self.init not in ("classical", "random"):
                raise ValueError(f"init must be 'classical', 'random' or a configuration; got {self.init!r}.")
            first_starts: dict[int, np.ndarray] | None = None if self.init == "classical" else {}
        else:
            start = coordinates_for(problem, self.init)
            if start.shape[1] not in dimensions:
                raise ValueError(f"init has {start.shape[1]} columns, but n_components is {dimensions}.")
            first_starts = {start.shape[1]: start}
        return search(
            problem, dimensions, self._starts(problem), seed_from(self.random_state), self.n_jobs, first_starts
        )

    def _starts(self, problem: Problem) -> int:
        if self.n_init == "auto":
            return default_starts(len(problem.exact.first)) if isinstance(self.init, str) else 1
        if not isinstance(self.n_init, Integral) or self.n_init < 1:
            raise ValueError(f"n_init must be 'auto' or a whole number from 1 up; got {self.n_init!r}.")
        return int(self.n_init)

    def _adopt(self, problem: Problem, solution: Solution) -> Self:
        self.stress_, self.item_stress_, self.degenerate_, _, self._curve = diagnose(problem, solution.points)
        rated, fitted = self._curve[-1]
        self.embedding_ = solution.points * (rated / fitted if self.level == "ratio" else 1)
        self.n_init_, self.n_best_ = self._starts(problem), solution.starts_agreeing
        self.labels_, self.n_features_in_ = problem.labels, len(problem.labels)
        self._n_features_out = solution.points.shape[1]
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags
