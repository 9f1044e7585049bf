"""Descriptions of the items, from which their dissimilarities might be foretold."""

from typing import NamedTuple

import numpy as np

from analysis.stats.metrics import GIVEN, METRICS
from analysis.steps.directions import usable_features
from analysis.study.model import Study


class Predictor(NamedTuple):
    name: str
    detail: str
    values: np.ndarray  # items × dimensions, or a square of dissimilarities
    metrics: tuple[str, ...] = METRICS


def named_predictors(study: Study) -> list[Predictor]:
    return [
        Predictor(name, "", own.values.to_numpy(), (GIVEN,) if own.is_matrix else METRICS)
        for name, own in (study.predictors or {}).items()
    ]


def feature_predictors(study: Study) -> list[Predictor]:
    """One for each condition. A blank counts as the mean, and a circular feature as a point on a circle."""
    by_condition = {}
    if study.has("features"):
        features = usable_features(study)
        filled = features.fillna(features.mean())
        for condition in features.columns.unique("condition"):
            by_condition[condition] = filled.xs(condition, axis=1, level="condition").to_numpy()
    if study.angles is not None:
        circles = np.nan_to_num(np.hstack([np.cos(study.angles), np.sin(study.angles)]))
        by_condition = {name: np.hstack([own, circles]) for name, own in by_condition.items()} or {"all": circles}
    return [Predictor("features", condition, values) for condition, values in by_condition.items()]
