"""The perceptron family and MIRA as scikit-learn classifiers."""

from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from analysis.hyperplanes.online import (
    EPOCHS,
    MIRA_CAP,
    Kernel,
    Schedule,
    train_miras,
    train_perceptrons,
    voted_scores,
    weighted_scores,
)


def kernel_for(
    name: str, points: np.ndarray, gamma: Any = "scale", degree: int = 3, coef0: float = 1.0
) -> Kernel | None:
    """scikit-learn's kernel of that name, with `gamma="scale"` as in SVC. None stands for the linear form."""
    if name not in ("linear", "poly", "rbf"):
        raise ValueError(f"kernel must be 'linear', 'poly' or 'rbf'; got {name!r}.")
    if name == "linear":
        return None
    gamma = 1 / (points.shape[1] * points.var() or 1) if gamma == "scale" else gamma
    return (
        partial(rbf_kernel, gamma=gamma)
        if name == "rbf"
        else partial(polynomial_kernel, gamma=gamma, degree=degree, coef0=coef0)
    )


def _are_plain(X: Any, y: Any) -> bool:
    """Arrays that scikit-learn's checks would pass as they are. On a few points, those take longer than training."""
    if type(X) is not np.ndarray or type(y) is not np.ndarray or X.dtype != np.float64 or y.dtype.kind not in "iub":
        return False
    is_table = X.ndim == 2 and X.size > 0 and y.shape == X.shape[:1] and X.flags.c_contiguous
    return is_table and bool(np.isfinite(X).all())


class _OnlineClassifier(ClassifierMixin, BaseEstimator):
    """What the perceptron and MIRA share: checks, the schedule, the stored weights and prediction."""

    kernel: str
    gamma: Any
    degree: int
    coef0: float
    max_iter: int
    shuffle: bool
    fit_intercept: bool
    random_state: Any
    _kernel: Kernel | None

    def _prepare(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray, Schedule]:
        if _are_plain(X, y):
            validate_data(self, X, y, skip_check_array=True)
        else:
            X, y = validate_data(self, X, y, dtype=np.float64, order="C")
        if y.dtype.kind not in "iub":
            check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) < 2:
            raise ValueError("Training needs at least two classes; y holds one class.")
        if not isinstance(self.max_iter, Integral) or self.max_iter < 1:
            raise ValueError(f"max_iter must be a whole number from 1 up; got {self.max_iter!r}.")
        self._kernel = kernel_for(self.kernel, X, self.gamma, self.degree, self.coef0)
        rng = np.random.default_rng(self.random_state) if self.shuffle else None
        return X, np.searchsorted(self.classes_, y), Schedule(self.max_iter, rng, self._kernel, self.fit_intercept)

    def _keep(self, X: np.ndarray, weights: np.ndarray) -> None:
        """In the kernel form, keep only the examples that have a weight."""
        used = weights[:, :-1].any(axis=0) | (np.arange(weights.shape[1] - 1) == 0)
        self._support = X[used] if self._kernel else X[:0].copy()
        self._weights: np.ndarray | None = weights[:, np.r_[used, True]] if self._kernel else weights

    def _hyperplane(self) -> np.ndarray:
        check_is_fitted(self)
        if self._kernel or self._weights is None:
            raise AttributeError("Kernel models and the voted perceptron have no single hyperplane.")
        return self._weights

    @property
    def coef_(self) -> np.ndarray:
        """One normal vector per class, or one in all for two classes."""
        return self._hyperplane()[:, :-1]

    @property
    def intercept_(self) -> np.ndarray:
        return self._hyperplane()[:, -1]

    def _scores(self, X: np.ndarray) -> np.ndarray:
        assert self._weights is not None
        return weighted_scores(X, self._weights, self._support, self._kernel)

    def decision_function(self, X: Any) -> np.ndarray:
        """A score per class, or for two classes one score that is positive for `classes_[1]`."""
        check_is_fitted(self)
        scores = self._scores(validate_data(self, X, dtype=np.float64, reset=False))
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]


class Perceptron(_OnlineClassifier):
    """Rosenblatt's perceptron, and Freund and Schapire's voted and averaged forms.

    Several classes go one against the rest.

    Parameters
    ----------
    variant : {"plain", "voted", "averaged"}, default="averaged"
        Predict with the last model; by a vote of every model on the way, weighted by how many examples it
        survived; or with the average of those models.
    kernel : {"linear", "poly", "rbf"}, default="linear"
    gamma, degree, coef0
        Of the kernel, as in `sklearn.svm.SVC`, but with `coef0=1`.
    max_iter : int, default=50
        Passes over the examples.
    shuffle : bool, default=True
    fit_intercept : bool, default=True
    random_state : int, Generator or None, default=0

    Attributes
    ----------
    coef_, intercept_ : for the linear plain and averaged forms
    n_iter_ : passes made; training ends with the first faultless one
    converged_ : whether there was one
    """

    def __init__(
        self,
        variant: str = "averaged",
        kernel: str = "linear",
        *,
        gamma: Any = "scale",
        degree: int = 3,
        coef0: float = 1.0,
        max_iter: int = EPOCHS,
        shuffle: bool = True,
        fit_intercept: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.variant, self.kernel, self.gamma, self.degree, self.coef0 = variant, kernel, gamma, degree, coef0
        self.max_iter, self.shuffle, self.fit_intercept, self.random_state = (
            max_iter,
            shuffle,
            fit_intercept,
            random_state,
        )

    def fit(self, X: Any, y: Any) -> Self:
        if self.variant not in ("plain", "voted", "averaged"):
            raise ValueError(f"variant must be 'plain', 'voted' or 'averaged'; got {self.variant!r}.")
        X, classes, schedule = self._prepare(X, y)
        targets = np.arange(len(self.classes_))[len(self.classes_) == 2 :]
        signs = (classes == targets[:, None]).view(np.int8) * 2 - 1
        trained = train_perceptrons(X, signs, schedule, keep_votes=self.variant == "voted")
        self.n_iter_, self.converged_, self._votes = trained.epochs, trained.converged, trained.votes
        if trained.votes:
            used = np.unique(np.concatenate([own.examples for own in trained.votes]))
            self._votes = tuple(own._replace(examples=np.searchsorted(used, own.examples)) for own in trained.votes)
            self._support, self._weights = X[used], None
        else:
            self._keep(X, trained.weights if self.variant == "plain" else trained.averaged)
        return self

    def _scores(self, X: np.ndarray) -> np.ndarray:
        if self._votes:
            return voted_scores(X, self._votes, self._support, self._kernel, self.fit_intercept)
        return super()._scores(X)


class MIRA(_OnlineClassifier):
    """The margin-infused relaxed algorithm: one prototype per class, moved by the least that gives a margin of 1.

    Parameters
    ----------
    kernel : {"linear", "poly", "rbf"}, default="linear"
    C : float, default=0.1
        The cap on a step, which keeps a mislabelled example from undoing the rest. `numpy.inf` lifts it.
    gamma, degree, coef0, max_iter, shuffle, fit_intercept, random_state
        As for `Perceptron`.

    Attributes
    ----------
    coef_, intercept_ : in the linear form, the prototypes; for two classes, their difference
    n_iter_, converged_ : as for `Perceptron`
    """

    def __init__(
        self,
        kernel: str = "linear",
        *,
        C: float = MIRA_CAP,
        gamma: Any = "scale",
        degree: int = 3,
        coef0: float = 1.0,
        max_iter: int = EPOCHS,
        shuffle: bool = True,
        fit_intercept: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0
        self.max_iter, self.shuffle, self.fit_intercept, self.random_state = (
            max_iter,
            shuffle,
            fit_intercept,
            random_state,
        )

    def fit(self, X: Any, y: Any) -> Self:
        if not self.C > 0:
            raise ValueError(f"C must be positive; got {self.C!r}.")
        X, classes, schedule = self._prepare(X, y)
        trained = train_miras(X, classes[None], self.C, schedule)
        self.n_iter_, self.converged_, prototypes = trained.epochs, trained.converged, trained.weights[0]
        self._keep(X, np.diff(prototypes, axis=0) if len(prototypes) == 2 else prototypes)
        return self
