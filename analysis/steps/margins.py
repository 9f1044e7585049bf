"""Is a held-out score above a bar by more than chance?

Each p-value allows for taking the best of several spaces. The variance of a mean over folds is doubled, since each fold
also trains the others.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtr

from analysis.study.sizing import MOST_TEST_PAIRS


def p_above(score: Any, bar: float, held_out: pd.DataFrame) -> Any:
    """From the table of `held_out_pairs`, whose columns show what was held out."""
    spaces = held_out["dimensions"].nunique()
    if "number" in held_out:
        return _over_people(score, bar, held_out, spaces)
    folds = held_out.drop_duplicates("fold")
    if "questions" in held_out:
        return _of_accuracy(score, bar, folds["questions"].sum(), spaces)
    return p_tau_above(score, bar, folds["pairs"].to_numpy(float), spaces)


def p_tau_above(tau: Any, bar: float, sizes: np.ndarray, spaces: int) -> Any:
    """For folds of so many pairs, each with Kendall's variance under chance.

    The taus are compared on Fisher's scale, where their variance hardly depends on their size.
    """
    sizes = sizes.clip(max=MOST_TEST_PAIRS / len(sizes))
    variance = 2 * np.mean(2 * (2 * sizes + 5) / (9 * sizes * (sizes - 1))) / len(sizes)
    ours, theirs = (np.arctanh(np.clip(one, -0.999, 0.999)) for one in (tau, bar))
    return np.minimum(1.0, spaces * ndtr((theirs - ours) / np.sqrt(variance)))


def _of_accuracy(accuracy: Any, bar: float, questions: int, spaces: int) -> Any:
    """On the arcsine scale. All answers to one question count as one, as they need not be independent."""
    ours, theirs = (np.arcsin(np.sqrt(one)) for one in (accuracy, bar))
    return np.minimum(1.0, spaces * ndtr((theirs - ours) / np.sqrt(2 / (4 * questions))))


def _over_people(tau: Any, bar: float, held_out: pd.DataFrame, spaces: int) -> Any:
    """By Student's t, with the spread of the people's own taus."""
    people = held_out["number"].nunique()
    if people < 2:
        return np.ones_like(tau)
    variance = 2 * max(held_out.groupby("dimensions")["tau"].var().mean(), 1e-12) / people
    return np.minimum(1.0, spaces * stdtr(people - 1, (bar - tau) / np.sqrt(variance)))
