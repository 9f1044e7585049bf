"""Kappa on items that the classifier never saw."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from analysis.hyperplanes.kappa import kappa

Scorer = Callable[[np.ndarray, np.ndarray], np.ndarray]  # points and training labels to every item's scores
_LABELS_AT_ONCE = 4_000_000


def held_out_scores(points: np.ndarray, labels: np.ndarray, folds: np.ndarray, scorer: Scorer) -> np.ndarray:
    """Items × problems: each labelled item's score from the classifier trained without its fold.

    Where leaving out a fold leaves one class, that class is the prediction.
    """
    item, problem = np.nonzero(labels)
    jobs, job_of = np.unique(np.column_stack([problem, folds[item]]), axis=0, return_inverse=True)
    scores = np.zeros(labels.shape)
    size = 1 + _LABELS_AT_ONCE // len(points)
    for start in range(0, len(jobs), size):
        problems, left_out = jobs[start : start + size].T
        training = labels[:, problems] * (folds[:, None] != left_out)
        both = (training > 0).any(axis=0) & (training < 0).any(axis=0)
        found = np.tile(np.sign(training.sum(axis=0, dtype=float)), (len(points), 1))
        if both.any():
            found[:, both] = scorer(points, training[:, both])
        now = (job_of >= start) & (job_of < start + size)
        scores[item[now], problem[now]] = found[item[now], job_of[now] - start]
    return scores


def held_out_kappas(points: np.ndarray, labels: np.ndarray, folds: np.ndarray, scorer: Scorer) -> np.ndarray:
    """Kappa of the predictions pooled over folds, each by the sign of its own classifier. NaN if one had none."""
    scores = held_out_scores(points, labels, folds, scorer)
    return np.where(np.isnan(scores).any(axis=0), np.nan, kappa(scores > 0, labels))


def category_numbers(categories: pd.Series) -> np.ndarray:
    """A number for each item's category. An item without one is a category of its own."""
    codes = pd.factorize(categories)[0]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)
