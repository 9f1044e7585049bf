"""Which predictor comes nearest to the judgements, and by more than chance?"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.fitting.model import SpaceModel
from analysis.fitting.selection import model_of
from analysis.stats.correlation import spearman
from analysis.stats.metrics import GIVEN, Metric
from analysis.stats.streams import stream
from analysis.stats.two_samples import holm
from analysis.steps.distances import best_baselines
from analysis.steps.predictors import Predictor, feature_predictors, named_predictors
from analysis.steps.uncertainty import described, leave_out, predictions
from analysis.study.model import Study
from analysis.study.tasks import RATINGS

_TESTS = ["group", "predictor_a", "predictor_b", "difference", "p_value"]


class Contest(NamedTuple):
    predictors: pd.DataFrame
    predictor_tests: pd.DataFrame


def compare_predictors(
    study: Study, distances: pd.DataFrame, pictures: Sequence[Predictor] = (), *, seed: int | None = None
) -> Contest:
    """Each of the study's predictors as it stands, and each baseline at its best, with 95% intervals and tests.

    Both allow for other items and other raters, and `p_value` is corrected over the pairs of predictors. The study's
    own predictors are also compared within each `group`, which is blank for all raters. There, flagged raters are
    turned round or left out. For ratings, `spearman` is with the mean matrix and `spearman_by_rater` is the mean over
    raters: those are the measures of the table `ceiling`.
    `pictures` come from `picture_predictors`, and without them the pixels and networks are left out.
    """
    study = study.under(seed=seed)
    known = [*named_predictors(study), *feature_predictors(study), *pictures]
    is_plain = distances["metric"].isin(["Euclidean", GIVEN]) & (distances["weights"] == "fixed")
    named = distances[distances["predictor"].isin(study.predictors or ()) & is_plain]
    baselines = best_baselines(distances).reset_index()
    rows = pd.concat([named, baselines[baselines["predictor"].isin([own.name for own in known])]], ignore_index=True)
    model = model_of(study)
    parts = [_contest(study, "", model, rows, known)] if len(rows) else []
    if study.groups is not None and len(named):
        screened = model.screened()
        groups = study.groups[screened.raters]
        for name in sorted(groups.dropna().unique()):
            if (own := screened.of_raters((groups == name).to_numpy(), to_fit=False)) is not None:
                parts.append(_contest(study, name, own, named, known))
    if not parts:
        return Contest(pd.DataFrame(columns=["group", "predictor"]), pd.DataFrame(columns=_TESTS))
    return Contest(*(pd.concat(tables, ignore_index=True) for tables in zip(*parts, strict=True)))


def _contest(study: Study, group: str, model: SpaceModel, rows: pd.DataFrame, known: list[Predictor]) -> Contest:
    measure, seed = study.task.measure, study.parameters.seed
    metrics = described(rows, known)
    jackknife = leave_out(model, metrics, seed=seed)
    scores = jackknife.whole if group else rows[measure].to_numpy(float)
    names = list(rows["predictor"])
    table = rows[["predictor", "metric", "weights"]].assign(**{measure: scores})
    table[["low", "high"]] = [jackknife.interval(at, score) for at, score in enumerate(scores)]
    if study.task == RATINGS:
        table = table.assign(**_spearmans(study, model, metrics))
    table.insert(0, "group", group)
    tests = []
    for a, b in combinations(np.argsort(-scores, kind="stable")[: np.isfinite(scores).sum()], 2):
        tests.append((group, names[a], names[b], scores[a] - scores[b], jackknife.p_value(a, b, scores[a] - scores[b])))
    tested = pd.DataFrame(tests, columns=_TESTS).astype({"difference": float, "p_value": float})
    tested["p_value"] = holm(tested["p_value"].fillna(1).to_numpy())
    return Contest(table.sort_values(measure, ascending=False, kind="stable"), tested)


def _spearmans(study: Study, model: SpaceModel, metrics: list[tuple[Metric, bool]]) -> dict[str, np.ndarray]:
    """Blank for fitted weights, which would be scored on the pairs that they were fitted to."""
    plain = [(metric, False) for metric, _ in metrics]
    predicted = predictions(model, plain, stream(study.parameters.seed, "jackknife"))
    columns = {"spearman": [spearman(model.pairs.values, own) for own in predicted]}
    if study.has("raters"):
        columns["spearman_by_rater"] = list(_by_rater(model, np.array(predicted)))
    is_fitted = np.array([fitted for _, fitted in metrics])
    return {name: np.where(is_fitted, np.nan, values) for name, values in columns.items()}


def _by_rater(model: SpaceModel, predicted: np.ndarray) -> np.ndarray:
    """For each row of predictions, the mean of its correlations with each rater's own mean for a pair."""
    rows = model.rows()
    means = pd.Series(rows.answer).groupby([rows.rater, model.pairs.positions(rows.first, rows.second)]).mean()
    pair, values = means.index.get_level_values(1).to_numpy(), means.to_numpy()
    by_rater = means.groupby(level=0).indices.values()
    return (
        pd.DataFrame([[spearman(values[at], own[pair[at]]) for own in predicted] for at in by_rater]).mean().to_numpy()
    )
