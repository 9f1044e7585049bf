"""Does distance predict dissimilarity? Kendall's tau for the spaces and for simpler accounts."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from analysis.measures.correlation import tau
from analysis.measures.spaces import Spaces
from analysis.measures.streams import deal, stream
from analysis.parallel import run_tasks
from analysis.study.model import Study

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
) -> pd.DataFrame:
    """Tau of each space and of the rated features, under three metrics, with fixed (equal) and fitted weights.

    `dimensionality` adds the spaces' tau on pairs held out of the MDS. A blank feature value counts as the mean.
    """
    predictors = [Predictor("space", "", space.loc[study.items].to_numpy()) for space in spaces.values()]
    if study.features is not None and study.has("features"):
        features = study.features[study.classes.columns]
        for condition in features.columns.unique("condition"):
            values = features.xs(condition, axis=1, level="condition")
            predictors.append(Predictor("features", condition, values.fillna(values.mean()).to_numpy()))
    table = pd.concat([score_predictors(study, predictors, n_jobs), picture_baselines], ignore_index=True)
    table["detail"] = table["detail"].fillna("")
    if dimensionality is not None:
        plain = (table["predictor"] == "space") & (table["metric"] == "Euclidean") & (table["weights"] == "fixed")
        table["tau_held_out"] = (
            table["dimensions"].map(dimensionality.set_index("dimensions")["tau_held_out"]).where(plain)
        )
    return table


def score_predictors(study: Study, predictors: list[Predictor], n_jobs: int) -> pd.DataFrame:
    """Fitted weights are not negative, and are scored on pairs that they were not fitted to."""
    parameters = study.parameters
    first, second, values = study.require("ratings").aggregate(parameters.aggregate)
    rng = stream(parameters.seed, "weights")
    kept = np.sort(rng.permutation(len(values))[:MOST_PAIRS])
    pairs = first[kept], second[kept], values[kept] - min(values.min(), 0), deal(len(kept), parameters.n_folds, rng)
    scores = run_tasks(_score, [(predictor, metric, *pairs) for predictor in predictors for metric in METRICS], n_jobs)
    return pd.DataFrame([row for rows in scores for row in rows], columns=_COLUMNS)


def plain_space_taus(distances: pd.DataFrame) -> pd.DataFrame:
    """The spaces' rows under the metric that they were fitted with, by dimensionality."""
    plain = distances.query("predictor == 'space' and metric == 'Euclidean' and weights == 'fixed'")
    return plain.set_index(plain["dimensions"].astype(int)).filter(like="tau")


def best_baselines(distances: pd.DataFrame) -> pd.DataFrame:
    """Each other predictor's best row."""
    others = distances[distances["predictor"] != "space"].dropna(subset="tau")
    return others.sort_values("tau", ascending=False, kind="stable").drop_duplicates("predictor").set_index("predictor")


def _score(
    predictor: Predictor, metric: str, first: np.ndarray, second: np.ndarray, values: np.ndarray, fold: np.ndarray
) -> list[tuple[Any, ...]]:
    def terms(pairs: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each dimension's part in the distance, for a few pairs at a time."""
        for part in np.array_split(pairs, 1 + len(pairs) * width // _CELLS_AT_ONCE):
            one, other = predictor.values[first[part]], predictor.values[second[part]]
            yield part, -one * other if metric == "inner product" else np.abs(one - other) ** power

    width, power = predictor.values.shape[1], 2 if metric == "Euclidean" else 1
    about = predictor.name, predictor.detail, width, metric
    rows = [
        (*about, "fixed", tau(values, np.concatenate([part.sum(axis=1) for _, part in terms(np.arange(len(values)))])))
    ]
    if width > _MOST_WEIGHTS:
        return rows
    folds, moments = [np.flatnonzero(fold == at) for at in np.unique(fold)], []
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
    means = moments[-1] / moments[-1, -1] * with_offset
    centred = moments - moments[-1, -1] * np.outer(means, means)
    gram, target = centred[:-2, :-2], centred[:-2, -2]
    sizes = np.sqrt(moments.diagonal()[:-2]).clip(min=1e-150)  # columns of one size, so that one cut-off suits all
    values, vectors = np.linalg.eigh(gram / sizes / sizes[:, None])
    if not (kept := values > 1e-10).any():
        return np.zeros(len(gram)), means[-2]
    root, vectors = np.sqrt(values[kept]), vectors[:, kept]
    weights = nnls((vectors * root).T, vectors.T @ (target / sizes) / root, maxiter=100 * len(gram))[0] / sizes
    return weights, means[-2] - means[:-2] @ weights
