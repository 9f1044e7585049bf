"""Does distance predict dissimilarity? The spaces are scored beside simpler accounts."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.fitting.model import SpaceModel
from analysis.fitting.selection import model_of
from analysis.parallel import run_tasks
from analysis.stats.correlation import tau
from analysis.stats.metrics import GIVEN, Metric
from analysis.stats.streams import deal, stream
from analysis.steps.dimensionality import measure_of
from analysis.steps.held_out import first_folds
from analysis.steps.predictors import Predictor, feature_predictors, named_predictors
from analysis.steps.spaces import Spaces, points_of
from analysis.steps.uncertainty import intervals
from analysis.study.model import Study
from analysis.study.ratings import PairValues
from analysis.study.settings import BASELINES
from analysis.study.tasks import RATINGS

MOST_PAIRS = 100_000
_MOST_WEIGHTS = 1024  # a wider description gets equal weights only
_PAIRS_FOR_WEIGHTS = 25_000  # in each fold
_COLUMNS = ["predictor", "detail", "dimensions", "metric", "weights"]


class _Split(NamedTuple):
    train: PairValues
    test: SpaceModel
    units: int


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
    For sorts and arrangements, tau is the mean of each person's own. For choices, `accuracy` takes its place.
    The study's own predictors are scored too, with 95% intervals in `tau_low` and `tau_high`.
    """
    study = study.under(n_folds=n_folds, seed=seed)
    predictors = space_predictors(spaces, study.items) + feature_predictors(study) + named_predictors(study)
    table = pd.concat([score_predictors(study, predictors, n_jobs), picture_baselines], ignore_index=True)
    if dimensionality is not None:
        column = f"{study.task.measure}_held_out"
        held_out = dimensionality.set_index("dimensions")[column]
        table[column] = table["dimensions"].map(held_out).where(_is_plain_space(table))
    if study.predictors:
        named = table[table["predictor"].isin(study.predictors)]
        table = table.join(intervals(study, named, predictors).add_prefix(f"{study.task.measure}_"))
    return table


def score_predictors(study: Study, predictors: list[Predictor], n_jobs: int = -1) -> pd.DataFrame:
    """Fitted weights are not negative, and are scored on judgements that they were not fitted to."""
    used = study.parameters
    if study.task == RATINGS:
        return score_on_pairs(study.pairs, predictors, n_folds=used.n_folds, seed=used.seed, n_jobs=n_jobs)
    return score_on_folds(model_of(study), predictors, n_folds=used.n_folds, seed=used.seed, n_jobs=n_jobs)


@cached
def score_on_pairs(
    pairs: PairValues, predictors: list[Predictor], *, n_folds: int, seed: int, n_jobs: int = -1
) -> pd.DataFrame:
    rng = stream(seed, "weights")
    first, second, values = pairs.subset(np.sort(rng.permutation(len(pairs.values))[:MOST_PAIRS]))
    values = values - min(pairs.values.min(), 0)
    fold = deal(len(values), n_folds, rng)
    tasks = [
        (predictor, metric, PairValues(first, second, values), fold)
        for predictor in predictors
        for metric in predictor.metrics
    ]
    rows = [row for own in run_tasks(_score_on_pairs, tasks, n_jobs) for row in own]
    return pd.DataFrame(rows, columns=[*_COLUMNS, "tau"])


@cached
def score_on_folds(
    model: SpaceModel, predictors: list[Predictor], *, n_folds: int, seed: int, n_jobs: int = -1
) -> pd.DataFrame:
    rng = stream(seed, "weights")
    model = model.sample(np.ones(len(model.items), bool), rng)
    fold, usable = first_folds(model, n_folds, seed)
    splits = []
    for at in usable:
        pairs = model.subset(np.flatnonzero(fold != at)).pairs
        few = pairs.subset(np.sort(rng.permutation(len(pairs.values))[:_PAIRS_FOR_WEIGHTS]))
        splits.append(_Split(few, model.subset(np.flatnonzero(fold == at)), int((fold == at).sum())))
    tasks = [(predictor, metric, model, splits) for predictor in predictors for metric in predictor.metrics]
    rows = [row for own in run_tasks(_score_on_folds, tasks, n_jobs) for row in own]
    return pd.DataFrame(rows, columns=[*_COLUMNS, model.task.measure])


def space_predictors(spaces: Spaces, items: pd.Index) -> list[Predictor]:
    return [Predictor("space", "", points) for points in points_of(spaces, items).values()]


def plain_space_scores(distances: pd.DataFrame) -> pd.DataFrame:
    """The spaces' rows under the metric that they were fitted with, by dimensionality."""
    plain = distances[_is_plain_space(distances)]
    return plain.set_index(plain["dimensions"].astype(int)).filter(regex=f"^{measure_of(distances)}(_held_out)?$")


def best_baselines(distances: pd.DataFrame) -> pd.DataFrame:
    """The best row of the features, the pixels and the networks. A study's own predictors are no baselines."""
    measure = measure_of(distances)
    others = distances[distances["predictor"].isin(BASELINES)].dropna(subset=measure)
    in_order = others.sort_values(measure, ascending=False, kind="stable")
    return in_order.drop_duplicates("predictor").set_index("predictor")


def _is_plain_space(table: pd.DataFrame) -> pd.Series:
    return (table["predictor"] == "space") & (table["metric"] == "Euclidean") & (table["weights"] == "fixed")


def _score_on_pairs(predictor: Predictor, name: str, pairs: PairValues, fold: np.ndarray) -> list[tuple[Any, ...]]:
    metric = Metric(name, predictor.values)
    about = predictor.name, predictor.detail, metric.width, name
    rows = [(*about, "fixed", tau(pairs.values, metric.between(pairs.first, pairs.second)))]
    if metric.width > _MOST_WEIGHTS or name == GIVEN:
        return rows
    folds = [np.flatnonzero(fold == at) for at in np.unique(fold)]
    moments = np.array([metric.moments(*pairs.subset(own)) for own in folds])
    predicted = np.empty(len(pairs.values))
    for own, own_moments in zip(folds, moments, strict=True):
        weights = metric.fit_weights(moments.sum(axis=0) - own_moments)
        predicted[own] = metric.between(pairs.first[own], pairs.second[own], weights)
    return [*rows, (*about, "fitted", tau(pairs.values, predicted))]


def _score_on_folds(predictor: Predictor, name: str, model: SpaceModel, splits: list[_Split]) -> list[tuple[Any, ...]]:
    metric = Metric(name, predictor.values)
    about = predictor.name, predictor.detail, metric.width, name
    rows = [(*about, "fixed", model.score(metric.between(model.pairs.first, model.pairs.second)))]
    if metric.width > _MOST_WEIGHTS or name == GIVEN or not splits:
        return rows
    scores = []
    for train, test, _ in splits:
        weights = metric.fit_weights(metric.moments(*train), has_zero=False)
        scores.append(test.score(metric.between(test.pairs.first, test.pairs.second, weights)))
    mean = np.ma.average(np.ma.masked_invalid(scores), weights=[split.units for split in splits])
    return [*rows, (*about, "fitted", float(mean))]
