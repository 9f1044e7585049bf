"""Does distance predict dissimilarity? Kendall's tau for the spaces and for simpler accounts."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from analysis.cache import cached
from analysis.parallel import run_tasks
from analysis.stats.correlation import tau
from analysis.stats.streams import deal, stream
from analysis.steps.directions import usable_features
from analysis.steps.spaces import Spaces, points_of
from analysis.study.model import Study
from analysis.study.ratings import PairValues

METRICS = ("Euclidean", "Manhattan", "inner product")
MOST_PAIRS = 100_000
_MOST_WEIGHTS = 1024  # a wider description gets equal weights only
_CELLS_AT_ONCE = 4_000_000
_COLUMNS = ["predictor", "detail", "dimensions", "metric", "weights", "tau"]


class Predictor(NamedTuple):
    name: str
    detail: str
    values: np.ndarray  # items × dimensions


def score_distances(
    study: Study,
    spaces: Spaces,
    dimensionality: pd.DataFrame | None = None,
    picture_baselines: pd.DataFrame | None = None,
    n_jobs: int = -1,
    *,
    n_folds: int | None = None,
    seed: int | None = None,
) -> pd.DataFrame:
    """Tau of each space and of the rated features, under three metrics, with fixed (equal) and fitted weights.

    `dimensionality` adds the spaces' tau on pairs held out of the MDS. A blank feature value counts as the mean.
    """
    study = study.under(n_folds=n_folds, seed=seed)
    used = study.parameters
    predictors = space_predictors(spaces, study.items)
    if study.has("features"):
        predictors += _feature_predictors(usable_features(study))
    scores = score_predictors(study.pairs, predictors, n_folds=used.n_folds, seed=used.seed, n_jobs=n_jobs)
    table = pd.concat([scores, picture_baselines], ignore_index=True)
    if dimensionality is not None:
        held_out = dimensionality.set_index("dimensions")["tau_held_out"]
        table["tau_held_out"] = table["dimensions"].map(held_out).where(_is_plain_space(table))
    return table


@cached
def score_predictors(
    pairs: PairValues, predictors: list[Predictor], *, n_folds: int, seed: int, n_jobs: int = -1
) -> pd.DataFrame:
    """Fitted weights are not negative, and are scored on pairs that they were not fitted to."""
    rng = stream(seed, "weights")
    first, second, values = pairs.subset(np.sort(rng.permutation(len(pairs.values))[:MOST_PAIRS]))
    values = values - min(pairs.values.min(), 0)
    fold = deal(len(values), n_folds, rng)
    tasks = [(predictor, metric, first, second, values, fold) for predictor in predictors for metric in METRICS]
    return pd.DataFrame([row for rows in run_tasks(_score, tasks, n_jobs) for row in rows], columns=_COLUMNS)


def space_predictors(spaces: Spaces, items: pd.Index) -> list[Predictor]:
    return [Predictor("space", "", points) for points in points_of(spaces, items).values()]


def plain_space_taus(distances: pd.DataFrame) -> pd.DataFrame:
    """The spaces' rows under the metric that they were fitted with, by dimensionality."""
    plain = distances[_is_plain_space(distances)]
    return plain.set_index(plain["dimensions"].astype(int)).filter(like="tau")


def best_baselines(distances: pd.DataFrame) -> pd.DataFrame:
    """Each other predictor's best row."""
    others = distances[distances["predictor"] != "space"].dropna(subset="tau")
    return others.sort_values("tau", ascending=False, kind="stable").drop_duplicates("predictor").set_index("predictor")


def _is_plain_space(table: pd.DataFrame) -> pd.Series:
    return (table["predictor"] == "space") & (table["metric"] == "Euclidean") & (table["weights"] == "fixed")


def _feature_predictors(features: pd.DataFrame) -> list[Predictor]:
    filled = features.fillna(features.mean())
    return [
        Predictor("features", condition, filled.xs(condition, axis=1, level="condition").to_numpy())
        for condition in features.columns.unique("condition")
    ]


def _score(
    predictor: Predictor, metric: str, first: np.ndarray, second: np.ndarray, values: np.ndarray, fold: np.ndarray
) -> list[tuple[Any, ...]]:
    width = predictor.values.shape[1]
    power = 2 if metric == "Euclidean" else 1

    def terms(pairs: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each dimension's part in the distance, for a few pairs at a time."""
        for part in np.array_split(pairs, 1 + len(pairs) * width // _CELLS_AT_ONCE):
            one, other = predictor.values[first[part]], predictor.values[second[part]]
            yield part, -one * other if metric == "inner product" else np.abs(one - other) ** power

    about = predictor.name, predictor.detail, width, metric
    equally_weighted = np.concatenate([part.sum(axis=1) for _, part in terms(np.arange(len(values)))])
    rows = [(*about, "fixed", tau(values, equally_weighted))]
    if width > _MOST_WEIGHTS:
        return rows
    folds = [np.flatnonzero(fold == at) for at in np.unique(fold)]
    moments = []
    for pairs in folds:
        designs = (np.column_stack([part, values[at] ** power, np.ones(len(at))]) for at, part in terms(pairs))
        moments.append(sum(design.T @ design for design in designs))
    predicted = np.empty(len(values))
    for pairs, own in zip(folds, moments, strict=True):
        weights, offset = _fit_weights(np.array(moments).sum(axis=0) - own, with_offset=metric == "inner product")
        for at, part in terms(pairs):
            predicted[at] = part @ weights + offset
    return [*rows, (*about, "fitted", tau(values, predicted))]


def _fit_weights(moments: np.ndarray, with_offset: bool) -> tuple[np.ndarray, float]:
    """NNLS from the cross-products of [terms, target, 1]. An inner product, having no zero, gets an offset."""
    means = moments[-1] / moments[-1, -1] if with_offset else np.zeros(len(moments))
    centred = moments - moments[-1, -1] * np.outer(means, means)
    gram, target = centred[:-2, :-2], centred[:-2, -2]
    sizes = np.sqrt(moments.diagonal()[:-2]).clip(min=1e-150)  # columns of one size, so that one cut-off suits all
    values, vectors = np.linalg.eigh(gram / sizes / sizes[:, None])
    if not (kept := values > 1e-10).any():
        return np.zeros(len(gram)), means[-2]
    root = np.sqrt(values[kept])
    vectors = vectors[:, kept]
    weights = nnls((vectors * root).T, vectors.T @ (target / sizes) / root, maxiter=100 * len(gram))[0] / sizes
    return weights, means[-2] - means[:-2] @ weights
