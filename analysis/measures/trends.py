"""Does a feature change across a space by more than chance?

Kappa cannot say so in a small study: it sees half of the items, and a plane parts a few points however they are
labelled. This test regresses the feature on the coordinates of every item that has it, as vegan's `envfit` does.
"""

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.stats import rankdata

from analysis.measures.permutations import item_permutations, westfall_young
from analysis.measures.streams import stream
from analysis.study.chance import FEWEST_SHUFFLES
from analysis.study.model import Study

_CELLS_AT_ONCE = 4_000_000


def score_trends(study: Study, points: np.ndarray, left_out: np.ndarray) -> pd.DataFrame:
    """By feature: `trend_r2`, and `trend_p`, which is corrected over the features. `left_out` marks items.

    R² is that of the values or of their ranks, whichever is higher, so that neither skew nor a stray value hides a
    trend. The permutations of the items face the same choice.
    """
    features, points = pooled_features(study)[~left_out], points[~left_out]
    values, rng = features.to_numpy(float), stream(study.parameters.seed, "trends")
    patterns, pattern_of = np.unique(~np.isnan(values), axis=1, return_inverse=True)
    shuffles = max(study.parameters.n_permutations, FEWEST_SHUFFLES)
    at_once = 1 + _CELLS_AT_ONCE // (points.shape[1] * max(values.shape))
    fits = np.zeros((1 + shuffles, values.shape[1]))
    for start in range(0, 1 + shuffles, at_once):
        orders = item_permutations(len(points), min(at_once, 1 + shuffles - start), rng)
        if start == 0:
            orders[0] = np.arange(len(points))  # the first row is the feature as rated
        for number, rated in enumerate(patterns.T):
            if rated.sum() < 3:
                continue
            own = pattern_of == number
            among_rated = (np.cumsum(rated) - 1)[orders[rated[orders]]].reshape(len(orders), -1)
            fits[start : start + at_once, own] = _r_squared(points[rated], values[rated][:, own], among_rated)
    return pd.DataFrame({"trend_r2": fits[0], "trend_p": westfall_young(fits[0], fits[1:])}, features.columns)


def pooled_features(study: Study) -> pd.DataFrame:
    """Items × features: the mean of the conditions' standard scores. Conditions that run opposite ways cancel out."""
    features = study.require("features")[study.classes.columns]
    return ((features - features.mean()) / features.std()).T.groupby("feature").mean().T.round(9)


def _r_squared(points: np.ndarray, values: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """orders × columns of `values`."""
    basis = orth(points - points.mean(axis=0))[orders].swapaxes(1, 2)
    fits = []
    for form in (values, rankdata(values, axis=0)):
        centred = form - form.mean(axis=0)
        fits.append(((basis @ (centred / np.linalg.norm(centred, axis=0).clip(min=1e-6))) ** 2).sum(axis=1))
    return np.maximum(*fits).round(9)  # a perfect fit is the same under every order
