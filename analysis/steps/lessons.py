"""Small experiments that show how the hyperplane learners differ."""

import warnings
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

from analysis.cache import cached
from analysis.hyperplanes.classifiers import Perceptron, kernel_for
from analysis.hyperplanes.learners import learner_scores
from analysis.hyperplanes.margin import max_margin, separable
from analysis.hyperplanes.online import MIRA_CAP, Schedule, train_miras, train_perceptrons, weighted_scores
from analysis.stats.streams import stream
from analysis.stats.vectors import degrees_between
from analysis.steps.directions import svm_kappas
from analysis.steps.learners import MOST_ITEMS
from analysis.steps.spaces import Spaces, map_dimensions, points_of
from analysis.study.model import Study

_PATIENCE = 5000  # epochs
_SMALLEST_MARGIN = 0.02  # below this, a perceptron would need more than that
_DRAWS = 40


class Example(NamedTuple):
    """Two classes on a plane."""

    title: str
    points: np.ndarray
    labels: np.ndarray
    key: tuple[str, str] | None  # the feature and condition; None for simulated points


def examples(study: Study, spaces: Spaces) -> tuple[Example, Example]:
    """The feature with the widest margin on the map, and the one that a line fits worst.

    Simulated points stand in where the study has no separable feature, or none that is not.
    """
    plane = spaces[map_dimensions(spaces)].to_numpy()[:, :2]
    labels = study.classes.to_numpy()
    parted = separable(plane, labels)
    widths = np.array(
        [max_margin(plane, signs).margin if can else 0 for signs, can in zip(labels.T, parted, strict=True)]
    )

    def example(problem: int, suits: bool, gap: float) -> Example:
        if suits and plane.shape[1] == 2:
            key = study.classes.columns[problem]
            labelled = labels[:, problem] != 0
            return Example(study.feature_name(*key), plane[labelled], labels[labelled, problem], key)
        signs = np.resize([1, -1], 30)
        points = stream(0, "example").uniform(-0.6, 0.6, (30, 2)) + gap * np.outer(signs, [1, 0.5])
        return Example("simulated points", points, signs, None)

    worst = int(np.where(parted, np.inf, svm_kappas(plane, labels, study.parameters.C)).argmin())
    easy = example(int(widths.argmax()), suits=widths.max() > _SMALLEST_MARGIN, gap=0.6)
    hard = example(worst, suits=not parted[worst], gap=0.2)
    return easy, hard


def perceptron_path(example: Example, seed: int) -> pd.DataFrame:
    """One row per update: the example that was wrong, and the weights after it."""
    schedule = Schedule(_PATIENCE, np.random.default_rng(seed))
    updates = train_perceptrons(example.points, example.labels[None], schedule, keep_votes=True).votes[0]
    steps = np.c_[example.points, np.ones(len(example.points))][updates.examples] * updates.signs[:, None]
    return pd.DataFrame(steps.cumsum(axis=0), columns=["w1", "w2", "b"]).assign(example=updates.examples)


def orderings(example: Example, count: int = 8) -> pd.DataFrame:
    """Where the perceptron stops under different orders, after how many mistakes, and Novikoff's bound on those."""
    widest = max_margin(example.points, example.labels)
    paths = [perceptron_path(example, seed) for seed in range(count)]
    table = pd.DataFrame([path.iloc[-1, :3] for path in paths]).reset_index(drop=True)
    coef = table[["w1", "w2"]].to_numpy()
    return table.assign(
        mistakes=[len(path) for path in paths],
        # (R / margin)², with the intercept as a weight on a constant 1
        bound=((example.points**2).sum(axis=1).max() + 1) * (widest.coef @ widest.coef + widest.intercept**2),
        margin=(example.labels[:, None] * (example.points @ coef.T + table["b"].to_numpy())).min(axis=0)
        / np.linalg.norm(coef, axis=1),
        angle=degrees_between(coef, widest.coef),
    )


def settling(example: Example, epochs: int = 40) -> pd.DataFrame:
    """Each variant's error on the training items after each pass."""
    points, labels = example.points, example.labels
    rows = [
        (variant, epoch, (Perceptron(variant, max_iter=epoch).fit(points, labels).predict(points) != labels).mean())
        for variant in ("plain", "voted", "averaged")
        for epoch in range(1, epochs + 1)
    ]
    return pd.DataFrame(rows, columns=["variant", "epoch", "error"])


def lifted(model: Perceptron, points: np.ndarray) -> pd.DataFrame:
    """A degree-2 model's score, split into the part from x and y and the part from x², xy and y².

    These are two directions in the lifted space, and there the boundary is straight: their sum is 0.
    """
    here, opposite, centre = (model.decision_function(at) for at in (points, -points, 0 * points))
    return pd.DataFrame({"linear": (here - opposite) / 2 + centre, "quadratic": (here + opposite) / 2 - centre})


@cached
def learning_curves(space: pd.DataFrame, classes: pd.DataFrame, *, seed: int) -> pd.DataFrame:
    """Balanced accuracy on the remaining items, when a few of each class are drawn for training."""
    points = space.to_numpy()
    labels = classes.to_numpy()
    rng = stream(seed, "curves")
    smaller_class = np.minimum((labels > 0).sum(axis=0), (labels < 0).sum(axis=0))
    rows = []
    for size in (size for size in (2, 3, 5, 8, 12, 24, 48) if size < np.median(smaller_class)):
        truth = labels[:, np.resize(np.flatnonzero(smaller_class > size), _DRAWS)]
        training = np.zeros_like(truth)
        for draw, sign in product(range(_DRAWS), (-1, 1)):
            training[rng.choice(np.flatnonzero(truth[:, draw] == sign), size, replace=False), draw] = sign
        predicted = {
            name: np.sign(learner_scores(own, points, training))
            for name, own in (("SVM", "svm"), ("averaged perceptron", "averaged"))
        }
        for name, model in (("naive Bayes", GaussianNB()), ("LDA", LinearDiscriminantAnalysis("lsqr", shrinkage=0.2))):
            with warnings.catch_warnings(action="ignore"):  # two items may coincide
                predicted[name] = np.column_stack(
                    [model.fit(points[own != 0], own[own != 0]).predict(points) for own in training.T]
                )
        for name, calls in predicted.items():
            recalls = [np.mean(calls == sign, axis=0, where=(truth == sign) & (training == 0)) for sign in (1, -1)]
            rows.append((name, size, np.mean(recalls)))
    return pd.DataFrame(rows, columns=["model", "per_class", "accuracy"])


@cached
def mira_on_categories(spaces: Spaces, categories: pd.Series, *, n_folds: int, seed: int) -> pd.DataFrame:
    """The share of items given their own category, with folds that hold out a part of every category."""
    shuffled = categories.dropna().sample(frac=1, random_state=stream(seed, "categories"))
    categories = shuffled[:MOST_ITEMS].sort_values(kind="stable")
    truth = pd.factorize(categories)[0]
    fold = np.arange(len(categories)) % n_folds
    training = np.where(fold == np.arange(n_folds)[:, None], -1, truth)
    chance = np.bincount(truth).max() / len(truth)
    rows = []
    for axes, points in points_of(spaces, categories.index).items():
        for name in ("linear", "rbf"):
            kernel = kernel_for(name, points)
            schedule = Schedule(rng=np.random.default_rng(0), kernel=kernel)
            prototypes = train_miras(points, training, MIRA_CAP, schedule).weights
            calls = np.array([weighted_scores(points, own, points, kernel).argmax(axis=1) for own in prototypes])
            rows.append((name, axes, (calls[fold, np.arange(len(fold))] == truth).mean(), chance))
    return pd.DataFrame(rows, columns=["kernel", "dimensions", "accuracy", "chance"])
