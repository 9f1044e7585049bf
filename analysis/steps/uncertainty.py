"""How much would a predictor's score change with other items and other raters? Each are left out in turn."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from analysis.cache import cached
from analysis.fitting.model import SpaceModel
from analysis.fitting.selection import model_of
from analysis.parallel import run_tasks
from analysis.stats.metrics import Metric
from analysis.stats.streams import deal, stream
from analysis.steps.predictors import Predictor
from analysis.study.model import Study
from analysis.study.tasks import RATINGS

_MOST_PARTS = 30  # into which the items are dealt, and the raters
_FEWEST_RATERS = 3
_PAIRS_FOR_WEIGHTS = 25_000


class Jackknife(NamedTuple):
    """Rows of predictors' scores."""

    whole: np.ndarray  # one row
    without_items: np.ndarray
    without_raters: np.ndarray

    def error(self, contrast: np.ndarray) -> tuple[float, float]:
        """The standard error of a weighted sum of the scores, and its degrees of freedom."""
        parts = [own[~np.isnan(own).any(axis=1)] @ contrast[contrast != 0] for own in self._of(contrast != 0)]
        freedoms = np.array([len(own) - 1 for own in parts if len(own) > 1])
        variances = np.array([(len(own) - 1) * own.var() for own in parts if len(own) > 1]).clip(min=1e-24)
        if not len(variances):
            return np.nan, np.nan
        return np.sqrt(variances.sum()), variances.sum() ** 2 / (variances**2 / freedoms).sum()

    def interval(self, at: int, score: float) -> tuple[float, float]:
        error, freedom = self.error(np.eye(len(self.whole))[at])
        reach = stdtrit(freedom, 0.975) * error
        return max(score - reach, -1.0), min(score + reach, 1.0)

    def p_value(self, one: int, other: int, difference: float) -> float:
        error, freedom = self.error(np.eye(len(self.whole))[one] - np.eye(len(self.whole))[other])
        return float(2 * stdtr(freedom, -abs(difference) / error))

    def _of(self, columns: np.ndarray) -> list[np.ndarray]:
        return [self.without_items[:, columns], self.without_raters[:, columns]]


def intervals(study: Study, rows: pd.DataFrame, predictors: list[Predictor]) -> pd.DataFrame:
    """`low` and `high` for some rows of the table `distances`."""
    jackknife = leave_out(model_of(study), described(rows, predictors), seed=study.parameters.seed)
    ends = [jackknife.interval(at, score) for at, score in enumerate(rows[study.task.measure])]
    return pd.DataFrame(ends, rows.index, ["low", "high"])


def described(rows: pd.DataFrame, predictors: list[Predictor]) -> list[tuple[Metric, bool]]:
    """The metric that each row was scored with, and whether its weights were fitted."""
    known = {
        (own.name, own.detail, Metric(name, own.values).width, name): Metric(name, own.values)
        for own in predictors
        for name in own.metrics
    }
    keys = rows[["predictor", "detail", "dimensions", "metric"]].itertuples(index=False, name=None)
    return [(known[key], weights == "fitted") for key, weights in zip(keys, rows["weights"], strict=True)]


def predictions(model: SpaceModel, metrics: list[tuple[Metric, bool]], rng: np.random.Generator) -> list[np.ndarray]:
    """For the model's pairs. Any weights are fitted to them, which is near enough for telling how a score varies."""
    pairs = model.pairs
    few = pairs.subset(np.sort(rng.permutation(len(pairs.values))[:_PAIRS_FOR_WEIGHTS]))
    few = few._replace(values=few.values - min(pairs.values.min(), 0))
    weights = [own.fit_weights(own.moments(*few), model.task == RATINGS) if fitted else None for own, fitted in metrics]
    return [metric.between(pairs.first, pairs.second, own) for (metric, _), own in zip(metrics, weights, strict=True)]


@cached
def leave_out(model: SpaceModel, metrics: list[tuple[Metric, bool]], *, seed: int, n_jobs: int = -1) -> Jackknife:
    rng = stream(seed, "jackknife")
    items = len(model.items)
    model = model.sample(np.ones(items, bool), rng)
    predicted = np.array(predictions(model, metrics, rng))
    item_part = deal(items, _MOST_PARTS, rng)
    present = np.unique(model.rows().rater) if len(model.raters) else np.empty(0, int)
    rater_part = np.full(len(model.raters), -1)
    if len(present) >= _FEWEST_RATERS:
        rater_part[present] = deal(len(present), _MOST_PARTS, rng)
    tasks = [(model, predicted, item_part != at, True) for at in range(item_part.max() + 1)]
    tasks += [(model, predicted, rater_part != at, False) for at in range(rater_part.max(initial=-1) + 1)]
    scores = np.array(run_tasks(_scores, tasks, n_jobs))
    return Jackknife(np.array([model.score(own) for own in predicted]), *np.split(scores, [item_part.max() + 1]))


def _scores(model: SpaceModel, predicted: np.ndarray, is_kept: np.ndarray, of_items: bool) -> list[float]:
    part = model.sample(is_kept, np.random.default_rng(0)) if of_items else model.of_raters(is_kept, to_fit=False)
    if part is None:
        return [np.nan] * len(predicted)
    own = model.pairs.positions(part.pairs.first, part.pairs.second)
    return [part.score(values) for values in predicted[:, own]]
