"""Are the rated features directions in the space?"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.hyperplanes.kappa import best_threshold_kappa
from analysis.hyperplanes.learners import linear_hyperplanes
from analysis.hyperplanes.svm import linear_svms
from analysis.stats.correlation import spearman
from analysis.stats.streams import stream
from analysis.stats.trends import score_trends
from analysis.stats.vectors import unit
from analysis.steps.spaces import Spaces, axis_names, points_of, set_apart
from analysis.study.chance import FEWEST_SHUFFLES
from analysis.study.model import Study

KEYS = ["feature", "condition", "dimensions"]


class Directions(NamedTuple):
    directions: pd.DataFrame
    normals: pd.DataFrame


def score_directions(
    study: Study,
    spaces: Spaces,
    item_stress: pd.DataFrame | None = None,
    *,
    C: float | None = None,
    class_share: float | None = None,
    learner: str | None = None,
    n_permutations: int | None = None,
    seed: int | None = None,
) -> Directions:
    """Find each feature's direction by an SVM, by regression, and by the `learner` if that is another.

    Kappa is taken at the best threshold on the two classes; Spearman's correlation uses every rated item.
    Where the classes cannot be separated there is no hard margin, and the SVM stands in for that learner.
    `trend_r2` and `trend_p` test whether the feature changes across the space at all, whatever the condition or model,
    and without the items that `item_stress` sets apart.
    """
    study = study.under(C=C, class_share=class_share, learner=learner, n_permutations=n_permutations, seed=seed)
    used = study.parameters
    return find_directions(
        spaces,
        usable_features(study),
        study.classes,
        set_apart(study, item_stress),
        C=used.C,
        learner=used.learner,
        shuffles=max(used.n_permutations, FEWEST_SHUFFLES),
        seed=used.seed,
    )


@cached
def find_directions(
    spaces: Spaces,
    features: pd.DataFrame,
    classes: pd.DataFrame,
    apart: np.ndarray,
    *,
    C: float,
    learner: str,
    shuffles: int,
    seed: int,
) -> Directions:
    values = features.to_numpy()
    labels = classes.to_numpy()
    pooled = pooled_features(features)[~apart]
    scores, normals = [], []
    for axes, points in points_of(spaces, classes.index).items():
        r2, p_values = score_trends(points[~apart], pooled.to_numpy(float), shuffles, stream(seed, "trends"))
        trends = pd.DataFrame({"trend_r2": r2, "trend_p": p_values}, pooled.columns)
        models = {"svm": linear_hyperplanes("svm", points, labels, C)[0]}
        if learner != "svm":
            models[learner] = linear_hyperplanes(learner, points, labels, C, seed)[0]
        models["regression"] = np.array([_slopes(points, own) for own in values.T])
        for model, coef in models.items():
            about = classes.columns.to_frame(index=False).assign(dimensions=axes, model=model)
            lacking = np.isnan(coef[:, 0])
            directions = unit(np.where(lacking[:, None], models["svm"], coef))
            along = points @ directions.T
            ranks = [spearman(x[~np.isnan(y)], y[~np.isnan(y)]) for x, y in zip(along.T, values.T, strict=True)]
            scored = about.assign(kappa=best_threshold_kappa(along, labels), spearman=ranks, svm_stands_in=lacking)
            scores.append(scored.join(trends, on="feature"))
            normals.append(about.join(pd.DataFrame(directions, columns=axis_names(axes))))
    return Directions(in_key_order(pd.concat(scores)), in_key_order(pd.concat(normals)))


def usable_features(study: Study) -> pd.DataFrame:
    """The features that have two classes."""
    return study.require("features")[study.classes.columns]


def pooled_features(features: pd.DataFrame) -> pd.DataFrame:
    """Items × features: the mean of the conditions' standard scores. Conditions that run opposite ways cancel out."""
    return ((features - features.mean()) / features.std()).T.groupby("feature").mean().T.round(9)


def in_key_order(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values(KEYS, kind="stable", ignore_index=True)


def svm_kappas(points: np.ndarray, labels: np.ndarray, C: float) -> np.ndarray:
    """The published score: best-threshold kappa along each SVM's normal, on its own training items."""
    return best_threshold_kappa(points @ linear_svms(points, labels, C, n_jobs=1)[0].T, labels)


@cached
def kappa_curves(spaces: Spaces, classes: pd.DataFrame, *, C: float) -> pd.DataFrame:
    """That score for each space, feature and condition."""
    keys = classes.columns.to_frame(index=False)
    parts = [
        keys.assign(dimensions=axes, kappa=svm_kappas(points, classes.to_numpy(), C))
        for axes, points in points_of(spaces, classes.index).items()
    ]
    return pd.concat(parts, ignore_index=True)


def feature_directions(normals: pd.DataFrame, axes: int, model: str = "svm") -> pd.DataFrame:
    """Features × axes: each feature's unit direction, averaged over its conditions."""
    chosen = normals[(normals["dimensions"] == axes) & (normals["model"] == model)]
    mean = chosen.groupby("feature", sort=False)[axis_names(axes)].mean()
    return pd.DataFrame(unit(mean.to_numpy()), mean.index, mean.columns)


def mean_kappas(table: pd.DataFrame, column: str = "kappa", model: str = "svm") -> pd.DataFrame:
    """Features × dimensionalities, averaged over conditions."""
    rows = table[table["model"] == model] if "model" in table else table
    return rows.groupby(["feature", "dimensions"])[column].mean().unstack().rename(columns=int)


def _slopes(points: np.ndarray, values: np.ndarray) -> np.ndarray:
    rated = ~np.isnan(values)
    return np.linalg.lstsq(points[rated] - points[rated].mean(axis=0), values[rated] - values[rated].mean())[0]
