"""Are the rated features directions in the space?"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.hyperplanes.kappa import best_threshold_kappa
from analysis.hyperplanes.learners import linear_hyperplanes
from analysis.hyperplanes.svm import linear_svms
from analysis.measures.correlation import spearman
from analysis.measures.spaces import Spaces, axis_names, set_apart
from analysis.measures.trends import score_trends
from analysis.study.chance import chance_level
from analysis.study.model import Study
from analysis.wording import ROUNDING

FOUND = 0.8  # the kappa from which Bechberger and Scheibel count a direction as found
HOLDS, WEAK, NOT_SHOWN = GRADES = ("holds", "weak", "not shown")
KEYS = ["feature", "condition", "dimensions"]


class Directions(NamedTuple):
    directions: pd.DataFrame
    normals: pd.DataFrame


class NamedCoordinates(NamedTuple):
    named_coordinates: pd.DataFrame
    angles: pd.DataFrame


def score_directions(study: Study, spaces: Spaces, item_stress: pd.DataFrame | None = None) -> Directions:
    """Find each feature's direction by an SVM, by regression, and by the `learner` if that is another.

    Kappa is taken at the best threshold on the two classes; Spearman's correlation uses every rated item.
    Where the classes cannot be separated there is no hard margin, and the SVM stands in for that learner.
    `trend_r2` and `trend_p` test whether the feature changes across the space at all, whatever the condition or model,
    and without the items that `item_stress` sets apart.
    """
    features, parameters = study.require("features")[study.classes.columns].to_numpy(), study.parameters
    labels, scores, normals = study.classes.to_numpy(), [], []
    for axes, space in spaces.items():
        points = space.loc[study.items].to_numpy()
        learners: list[str] = list(dict.fromkeys(["svm", parameters.learner]))
        models = {name: linear_hyperplanes(name, points, labels, parameters.C, parameters.seed)[0] for name in learners}
        models["regression"] = np.array([_slopes(points, values) for values in features.T])
        trends = score_trends(study, points, set_apart(study, item_stress))
        for model, coef in models.items():
            about = study.classes.columns.to_frame(index=False).assign(dimensions=axes, model=model)
            lacking = np.isnan(coef[:, 0])
            coef = np.where(lacking[:, None], models["svm"], coef)
            along = points @ unit(coef).T
            ranks = [spearman(x[~np.isnan(y)], y[~np.isnan(y)]) for x, y in zip(along.T, features.T, strict=True)]
            scored = about.assign(kappa=best_threshold_kappa(along, labels), spearman=ranks, svm_stands_in=lacking)
            scores.append(scored.join(trends, on="feature"))
            normals.append(about.join(pd.DataFrame(unit(coef), columns=axis_names(axes))))
    return Directions(
        *(pd.concat(part).sort_values(KEYS, kind="stable", ignore_index=True) for part in (scores, normals))
    )


def grade_directions(study: Study, directions: pd.DataFrame, axes: int, model: str = "svm") -> pd.DataFrame:
    """By feature: its mean kappa and trend in one space, and whether it holds, is weak or is not shown."""
    rows = directions[(directions["dimensions"] == axes) & (directions["model"] == model)]
    table = rows.groupby("feature").agg({"kappa": "mean", "trend_r2": "first", "trend_p": "first"})
    strength = np.where(reaches(table["kappa"], FOUND), HOLDS, WEAK)
    beats_chance = table["trend_p"] <= chance_level(study.claims)
    return table.assign(grade=np.where(beats_chance, strength, NOT_SHOWN))


def reaches(kappa: Any, mark: float) -> Any:
    return kappa >= mark - ROUNDING


def svm_kappas(points: np.ndarray, labels: np.ndarray, C: float) -> np.ndarray:
    """The published score: best-threshold kappa along each SVM's normal, on its own training items."""
    return best_threshold_kappa(points @ linear_svms(points, labels, C, n_jobs=1)[0].T, labels)


def feature_directions(normals: pd.DataFrame, axes: int, model: str = "svm") -> pd.DataFrame:
    """Features × axes: each feature's unit direction, averaged over its conditions."""
    chosen = normals[(normals["dimensions"] == axes) & (normals["model"] == model)]
    mean = chosen.groupby("feature", sort=False)[axis_names(axes)].mean()
    return pd.DataFrame(unit(mean.to_numpy()), mean.index, mean.columns)


def name_coordinates(study: Study, spaces: Spaces, normals: pd.DataFrame) -> NamedCoordinates:
    """Every item's position along each feature's direction, and the angles between the directions in degrees."""
    positions, angles = [], []
    for axes, space in spaces.items():
        directions = feature_directions(normals, axes, study.parameters.learner)
        along = (space @ directions.T).reset_index().melt("item", var_name="feature", value_name="position")
        positions.append(along.assign(dimensions=axes)[["dimensions", "item", "feature", "position"]])
        names, between = directions.index, degrees_between(directions.to_numpy()[:, None], directions.to_numpy())
        angles += [
            (axes, names[i], names[j], between[i, j]) for i, j in zip(*np.triu_indices(len(names), 1), strict=True)
        ]
    columns = ["dimensions", "feature", "other_feature", "angle"]
    return NamedCoordinates(pd.concat(positions, ignore_index=True), pd.DataFrame(angles, columns=columns))


def mean_kappas(table: pd.DataFrame, column: str = "kappa", model: str = "svm") -> pd.DataFrame:
    """Features × dimensionalities, averaged over conditions."""
    rows = table[table["model"] == model] if "model" in table else table
    return rows.groupby(["feature", "dimensions"])[column].mean().unstack().rename(columns=int)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scaled to length 1 along the last axis. A zero vector stays zero."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-300)


def degrees_between(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    one, other = unit(one), unit(other)
    return np.degrees(2 * np.arctan2(np.linalg.norm(one - other, axis=-1), np.linalg.norm(one + other, axis=-1)))


def _slopes(points: np.ndarray, values: np.ndarray) -> np.ndarray:
    rated = ~np.isnan(values)
    return np.linalg.lstsq(points[rated] - points[rated].mean(axis=0), values[rated] - values[rated].mean())[0]
