"""The batched SVM and the online learners against scikit-learn."""

import warnings
from typing import Any

import numpy as np
from sklearn import linear_model
from sklearn.datasets import load_digits, make_classification
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC, LinearSVC

import analysis
from benchmarks.harness import heading, row, timed

_PEER_SAMPLE = 200  # problems; a loop's time is in proportion to their number


def svm() -> None:
    heading(
        "Batched SVMs, simulated",
        "problems",
        "points",
        "dimensions",
        "CPU s",
        "LinearSVC loop, CPU s",
        "ratio",
        "largest gap",
    )
    rng = np.random.default_rng(0)
    for problems, count, axes, share, weight in ((10_000, 30, 10, 0.5, None), (1500, 1500, 30, 0.05, "balanced")):
        points = rng.normal(size=(count, axes)) / np.sqrt(axes)
        scores = points @ rng.normal(size=(axes, problems)) + rng.normal(size=(count, problems)) * rng.uniform(
            0.1, 2, problems
        )
        labels = np.where(scores > np.quantile(scores, 1 - share, axis=0), 1, -1)
        seconds, (coef, _) = timed(analysis.linear_svms, points, labels, 1.0, weight, n_jobs=1, repeats=3)
        peer = loop_seconds(LinearSVC(dual=False, class_weight=weight), points, labels)
        tight = LinearSVC(dual=False, class_weight=weight, tol=1e-12)
        gap = max(np.abs(tight.fit(points, labels[:, at]).coef_ - coef[at]).max() for at in range(50))
        row(
            f"{problems:,}", f"{count:,}", axes, f"{seconds:.3f}", f"{peer:.1f}", f"{peer / seconds:.0f}×", f"{gap:.0e}"
        )


def loop_seconds(model: Any, points: np.ndarray, labels: np.ndarray) -> float:
    """The CPU time to fit `model` to every column of labels, scaled up from an even sample of them."""
    sample = labels.T[:: 1 + labels.shape[1] // _PEER_SAMPLE]
    with warnings.catch_warnings(action="ignore"):
        seconds = timed(lambda: [model.fit(points[signs != 0], signs[signs != 0]) for signs in sample])[0]
    return seconds * labels.shape[1] / len(sample)


def _peer(variant: str, **options: Any) -> Any:
    if variant == "plain":
        return linear_model.Perceptron(tol=None, **options)
    constant = {"learning_rate": "constant", "eta0": 1, "penalty": None}
    return linear_model.SGDClassifier(loss="perceptron", average=True, tol=None, **constant, **options)


def learners() -> None:
    heading("Perceptron training", "work", "variant", "CPU s", "scikit-learn, CPU s", "ratio")
    X, y = make_classification(200_000, 50, random_state=0)
    shapes = analysis.load_study("shapes")
    points, classes = shapes.published.spaces[3].to_numpy(), shapes.classes.to_numpy()
    left_out = np.column_stack([signs * (np.arange(60) != at) for signs in classes.T for at in np.flatnonzero(signs)])
    for variant, learner in (("plain", "perceptron"), ("averaged", "averaged")):
        for shuffle in (True, False):
            options = {"max_iter": 10, "shuffle": shuffle}
            seconds, peer = (
                timed(model.fit, X, y, repeats=3)[0]
                for model in (analysis.Perceptron(variant, **options), _peer(variant, **options))
            )
            work = f"200,000 × 50 simulated, 10 passes, {'shuffled' if shuffle else 'in order'}"
            row(work, variant, f"{seconds:.3f}", f"{peer:.2f}", f"{peer / seconds:.1f}×")
        few = X[:30, :3].copy(), y[:30]
        seconds, peer = (
            timed(model.fit, *few, repeats=200)[0]
            for model in (analysis.Perceptron(variant), _peer(variant, max_iter=50))
        )
        row("one fit of 30 points, 50 passes", variant, f"{seconds:.5f}", f"{peer:.4f}", f"{peer / seconds:.1f}×")
        seconds = timed(analysis.linear_hyperplanes, learner, points, left_out, repeats=3)[0]
        peer = loop_seconds(_peer(variant, max_iter=50), points, left_out)
        row(
            "the shapes' 180 leave-one-out problems, 50 passes",
            variant,
            f"{seconds:.4f}",
            f"{peer:.2f}",
            f"{peer / seconds:.0f}×",
        )
    _digits()


def _digits() -> None:
    heading(
        "The family on scikit-learn's digits, half for training",
        "model",
        "kernel",
        "accuracy",
        "training, ms",
        "prediction, ms",
    )
    X, y = load_digits(return_X_y=True)
    train, test, train_y, test_y = train_test_split(X / 16, y, test_size=0.5, random_state=0, stratify=y)
    for kernel in ("linear", "poly", "rbf"):
        models = {
            f"{variant} perceptron": analysis.Perceptron(variant, kernel) for variant in ("plain", "voted", "averaged")
        }
        for name, model in (models | {"MIRA": analysis.MIRA(kernel), "SVC": SVC(kernel=kernel, coef0=1)}).items():
            training = timed(model.fit, train, train_y, repeats=3)[0]
            predicting, predicted = timed(model.predict, test, repeats=3)
            row(
                name,
                kernel,
                f"{(predicted == test_y).mean():.3f}",
                f"{1000 * training:.0f}",
                f"{1000 * predicting:.1f}",
            )
