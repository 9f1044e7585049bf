"""Would the kappas survive new items, chance and new raters?"""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.hyperplanes.learners import learner_scores
from analysis.measures.directions import KEYS, svm_kappas
from analysis.measures.held_out import category_numbers, held_out_kappas
from analysis.measures.permutations import (
    category_permutations,
    item_permutations,
    plain_p_values,
    westfall_young,
)
from analysis.measures.resampling import stacked
from analysis.measures.spaces import Spaces, map_dimensions
from analysis.measures.streams import stream
from analysis.parallel import run_tasks
from analysis.scaling.descent import normalised
from analysis.study.model import Study

_LABELS_AT_ONCE = 4_000_000
_INTERVAL = (0.025, 0.975)


class Stability(NamedTuple):
    ellipses: pd.DataFrame
    warm_start_check: pd.DataFrame


def score_robustness(
    study: Study, spaces: Spaces, refits: pd.DataFrame | None = None, n_jobs: int = -1
) -> pd.DataFrame:
    """For each point of the SVM's kappa curves: held-out kappa, chance level, p-values and an interval.

    Every feature, condition and dimensionality shares each permutation, and `p_value` is corrected over all of
    them. The columns ending in `_category` leave out, or permute, whole categories. The interval needs `refits`.
    """
    study.require("features")
    parameters, labels, count = study.parameters, study.classes.to_numpy(), len(study.items)
    rng, clouds = stream(parameters.seed, "labels"), [space.loc[study.items].to_numpy() for space in spaces.values()]
    keys = study.classes.columns.to_frame(index=False)
    table = pd.concat([keys.assign(dimensions=axes) for axes in spaces], ignore_index=True)
    table["kappa"] = observed = np.concatenate([svm_kappas(points, labels, parameters.C) for points in clouds])
    designs = {"": (np.arange(count), item_permutations(count, parameters.n_permutations, rng))}
    if study.categories is not None:
        groups = category_numbers(study.categories)
        designs["_category"] = groups, category_permutations(groups, parameters.n_permutations, rng)
    scorer = partial(learner_scores, "svm", C=parameters.C)
    for suffix, (folds, permutations) in designs.items():
        held_out = run_tasks(held_out_kappas, [(points, labels, folds, scorer) for points in clouds], n_jobs)
        null = np.hstack(
            run_tasks(null_kappas, [(points, labels, permutations, parameters.C) for points in clouds], n_jobs)
        )
        table[f"kappa_held_out{suffix}"] = np.concatenate(held_out)
        table[f"kappa_chance{suffix}"] = null.mean(axis=0)
        table[f"kappa_chance_95{suffix}"] = np.quantile(null, 0.95, axis=0)
        table[f"p_value{suffix}"] = westfall_young(observed, null)
        table[f"p_uncorrected{suffix}"] = plain_p_values(observed, null)
    table["kappa_low"] = table["kappa_high"] = np.nan
    if refits is not None and len(refits):
        kappas = np.hstack([_refit_kappas(study, stacked(refits, "warm", axes, count)) for axes in spaces])
        table["kappa_low"], table["kappa_high"] = np.quantile(kappas, _INTERVAL, axis=0)
    return table.sort_values(KEYS, kind="stable", ignore_index=True)


def score_stability(study: Study, spaces: Spaces, refits: pd.DataFrame) -> Stability:
    """Each item's covariance over resamples on the map, and how much warm and cold refits vary on the same resamples.

    `spread` is the root mean squared distance of an item from its mean position, in units of the space's radius.
    """
    count, ellipses, checks = len(study.items), pd.DataFrame(columns=["item", "var_1", "var_2", "cov"]), []
    if len(refits) and (axes := map_dimensions(spaces)) > 1:
        x, y = np.moveaxis(stacked(refits, "warm", axes, count)[..., :2], 2, 0)
        x, y = x - x.mean(axis=0), y - y.mean(axis=0)
        moments = {"var_1": x * x, "var_2": y * y, "cov": x * y}
        ellipses = pd.DataFrame(
            {"item": study.items} | {name: product.mean(axis=0) for name, product in moments.items()}
        )
    for axes in refits.loc[refits["start"] == "cold", "dimensions"].unique():
        cold = stacked(refits, "cold", axes, count)
        row = {"dimensions": axes, "resamples": len(cold)}
        for start, clouds in (("warm", stacked(refits, "warm", axes, count)[: len(cold)]), ("cold", cold)):
            row[f"spread_{start}"] = np.sqrt(clouds.var(axis=0).sum(axis=1).mean())
            own = refits[(refits["dimensions"] == axes) & (refits["start"] == start)]
            row[f"stress_{start}"] = own["stress"].iloc[: len(cold) * count].mean()
            if study.has("features"):
                row[f"kappa_sd_{start}"] = _refit_kappas(study, clouds).std(axis=0).mean()
        checks.append(row)
    return Stability(ellipses, pd.DataFrame(checks, columns=None if checks else ["dimensions"]))


def null_kappas(points: np.ndarray, labels: np.ndarray, permutations: np.ndarray, C: float) -> np.ndarray:
    """permutations × problems."""
    parts = np.array_split(permutations, min(len(permutations), 1 + len(permutations) * labels.size // _LABELS_AT_ONCE))
    kappas = [svm_kappas(points, labels[part.T].reshape(len(points), -1), C) for part in parts]
    return np.concatenate(kappas).reshape(len(permutations), -1)


def _refit_kappas(study: Study, clouds: np.ndarray) -> np.ndarray:
    labels = study.classes.to_numpy()
    return np.array([svm_kappas(points, labels, study.parameters.C) for points in normalised(clouds)])
