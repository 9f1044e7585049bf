"""Every member of the family behind one call, for many two-class problems on one set of points."""

from contextlib import suppress

import numpy as np

from analysis.hyperplanes.margin import max_margin, separable
from analysis.hyperplanes.online import (
    MIRA_CAP,
    Kernel,
    Schedule,
    train_miras,
    train_perceptrons,
    voted_scores,
    weighted_scores,
)
from analysis.hyperplanes.svm import linear_svms

LINEAR = ("svm", "hard-margin", "perceptron", "averaged", "mira")
ORDER_DEPENDENT = LINEAR[2:]
WITHOUT_NORMAL = ("voted", "averaged poly", "averaged rbf", "voted rbf", "mira poly", "mira rbf")


def linear_hyperplanes(
    learner: str, points: np.ndarray, labels: np.ndarray, C: float = 1.0, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """`coef` and `intercept` as from `linear_svms`, by any learner in LINEAR. NaN where there is no hard margin."""
    if learner not in LINEAR:
        raise ValueError(f"learner must be one of {', '.join(LINEAR)}; got {learner!r}.")
    if learner == "svm":
        return linear_svms(points, labels, C, n_jobs=1)
    if learner == "hard-margin":
        weights = np.full((labels.shape[1], points.shape[1] + 1), np.nan)
        for problem in np.flatnonzero(separable(points, labels)):
            with suppress(ValueError):  # a gap that is lost in rounding is none
                weights[problem] = np.r_[max_margin(points, labels[:, problem])[:2]]
    else:
        weights = _online_weights(learner, points, labels, seed, None)
    return weights[:, :-1], weights[:, -1]


def learner_scores(learner: str, points: np.ndarray, labels: np.ndarray, C: float = 1.0, seed: int = 0) -> np.ndarray:
    """Points × problems, by any learner in LINEAR or WITHOUT_NORMAL. Positive means the class +1."""
    if learner in LINEAR:
        coef, intercept = linear_hyperplanes(learner, points, labels, C, seed)
        return points @ coef.T + intercept
    from analysis.hyperplanes.classifiers import kernel_for

    name, _, kernel_name = learner.partition(" ")
    kernel = kernel_for(kernel_name or "linear", points)
    if name == "voted":
        trained = train_perceptrons(
            points, labels.T, Schedule(rng=np.random.default_rng(seed), kernel=kernel), keep_votes=True
        )
        return voted_scores(points, trained.votes, points, kernel, intercept=True)
    return weighted_scores(points, _online_weights(name, points, labels, seed, kernel), points, kernel)


def _online_weights(name: str, points: np.ndarray, labels: np.ndarray, seed: int, kernel: Kernel | None) -> np.ndarray:
    schedule = Schedule(rng=np.random.default_rng(seed), kernel=kernel)
    if name == "mira":
        prototypes = train_miras(points, np.where(labels == 0, -1, labels > 0).T, MIRA_CAP, schedule).weights
        return prototypes[:, 1] - prototypes[:, 0]
    trained = train_perceptrons(points, labels.T, schedule)
    return trained.weights if name == "perceptron" else trained.averaged
