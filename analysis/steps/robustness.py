"""Would the kappas survive new items, chance and new raters?"""

from functools import partial

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.hyperplanes.learners import learner_scores
from analysis.parallel import run_tasks
from analysis.scaling.descent import normalised
from analysis.stats.held_out import category_numbers, held_out_kappas
from analysis.stats.permutations import category_permutations, item_permutations, plain_p_values, westfall_young
from analysis.stats.streams import stream
from analysis.steps.directions import in_key_order, kappa_curves, svm_kappas
from analysis.steps.resampling import stacked
from analysis.steps.spaces import Spaces, points_of
from analysis.study.model import Study

_LABELS_AT_ONCE = 4_000_000
_INTERVAL = (0.025, 0.975)


def score_robustness(
    study: Study,
    spaces: Spaces,
    refits: pd.DataFrame | None = None,
    n_jobs: int = -1,
    *,
    C: float | None = None,
    class_share: float | None = None,
    n_permutations: int | None = None,
    seed: int | None = None,
) -> pd.DataFrame:
    """For each point of the SVM's kappa curves: held-out kappa, chance level, p-values and an interval.

    Every feature, condition and dimensionality shares each permutation, and `p_value` is corrected over all of
    them. The columns ending in `_category` leave out, or permute, whole categories. The interval needs `refits`.
    """
    study = study.under(C=C, class_share=class_share, n_permutations=n_permutations, seed=seed)
    study.require("features")
    used = study.parameters
    table = challenge_kappas(
        kappa_curves(spaces, study.classes, C=used.C),
        spaces,
        study.classes,
        study.categories,
        C=used.C,
        n_permutations=used.n_permutations,
        seed=used.seed,
        n_jobs=n_jobs,
    )
    table["kappa_low"] = table["kappa_high"] = np.nan
    if refits is not None and len(refits):
        table[["kappa_low", "kappa_high"]] = kappa_intervals(refits, list(spaces), study.classes, C=used.C)
    return in_key_order(table)


@cached
def kappa_intervals(refits: pd.DataFrame, dimensions: list[int], classes: pd.DataFrame, *, C: float) -> np.ndarray:
    """Two ends for each point of the curves. Weibull's quantiles hold their share even with few resamples."""
    labels = classes.to_numpy()
    kappas = np.hstack([refit_kappas(stacked(refits, "warm", axes, len(labels)), labels, C) for axes in dimensions])
    return np.quantile(kappas, _INTERVAL, axis=0, method="weibull").T


@cached
def challenge_kappas(
    curves: pd.DataFrame,
    spaces: Spaces,
    classes: pd.DataFrame,
    categories: pd.Series | None,
    *,
    C: float,
    n_permutations: int,
    seed: int,
    n_jobs: int = -1,
) -> pd.DataFrame:
    labels = classes.to_numpy()
    clouds = points_of(spaces, classes.index).values()
    rng = stream(seed, "labels")
    designs = {"": (np.arange(len(labels)), item_permutations(len(labels), n_permutations, rng))}
    if categories is not None:
        groups = category_numbers(categories)
        designs["_category"] = groups, category_permutations(groups, n_permutations, rng)
    table = curves.copy()
    observed = curves["kappa"].to_numpy()
    scorer = partial(learner_scores, "svm", C=C)
    for suffix, (folds, permutations) in designs.items():
        held_out = run_tasks(held_out_kappas, [(points, labels, folds, scorer) for points in clouds], n_jobs)
        null = np.hstack(run_tasks(null_kappas, [(points, labels, permutations, C) for points in clouds], n_jobs))
        table[f"kappa_held_out{suffix}"] = np.concatenate(held_out)
        table[f"kappa_chance{suffix}"] = null.mean(axis=0)
        table[f"kappa_chance_95{suffix}"] = np.quantile(null, 0.95, axis=0)
        table[f"p_value{suffix}"] = westfall_young(observed, null)
        table[f"p_uncorrected{suffix}"] = plain_p_values(observed, null)
    return table


def null_kappas(points: np.ndarray, labels: np.ndarray, permutations: np.ndarray, C: float) -> np.ndarray:
    """permutations × problems."""
    parts = np.array_split(permutations, min(len(permutations), 1 + len(permutations) * labels.size // _LABELS_AT_ONCE))
    kappas = [svm_kappas(points, labels[part.T].reshape(len(points), -1), C) for part in parts]
    return np.concatenate(kappas).reshape(len(permutations), -1)


def refit_kappas(clouds: np.ndarray, labels: np.ndarray, C: float) -> np.ndarray:
    """resamples × problems."""
    return np.array([svm_kappas(points, labels, C) for points in normalised(clouds)])
