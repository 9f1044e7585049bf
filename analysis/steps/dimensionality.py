"""How well each space predicts pairs that it was not fitted to, and the dimensionality that follows."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from analysis.cache import cached
from analysis.fitting.model import Folds, SpaceModel
from analysis.fitting.selection import model_of
from analysis.parallel import run_tasks
from analysis.stats.streams import stream
from analysis.steps.spaces import fitted_model
from analysis.study.model import Study

FOLD_STARTS = 16
_MOST_TEST_PAIRS = 100_000


def held_out_pairs(
    study: Study, n_jobs: int = -1, *, n_folds: int | None = None, seed: int | None = None
) -> pd.DataFrame:
    """Refit every space without one fold of the pairs, and give Kendall's tau on that fold."""
    study = study.under(n_folds=n_folds, seed=seed)
    used = study.parameters
    return cross_validate(
        fitted_model(study, n_jobs),
        dimensions=used.dimensions,
        n_init=min(FOLD_STARTS, used.n_init),
        n_folds=used.n_folds,
        seed=used.seed,
        n_jobs=n_jobs,
    )


@cached
def cross_validate(
    model: SpaceModel, *, dimensions: list[int], n_init: int, n_folds: int, seed: int, n_jobs: int = -1
) -> pd.DataFrame:
    fold, usable = _folds(model, n_folds, seed)
    scores = run_tasks(_score_fold, [(model, fold, at, dimensions, n_init, seed) for at in usable], n_jobs)
    return pd.DataFrame([row for rows in scores for row in rows], columns=["fold", "dimensions", "tau"])


def deal_pairs(study: Study) -> Folds:
    """The folds of `held_out_pairs`."""
    return _folds(model_of(study), study.parameters.n_folds, study.parameters.seed)


def p_tau_above(study: Study, held_out_tau: Any, bar: float) -> Any:
    """The p-value for a space's held-out tau being above `bar`, corrected for the choice of space.

    A fold's tau has Kendall's variance under chance. That of their mean is doubled, since each fold also trains the
    others. The taus are compared on Fisher's scale, where their variance hardly depends on their size.
    """
    fold, usable = deal_pairs(study)
    sizes = np.array([min((fold == at).sum(), _MOST_TEST_PAIRS / len(usable)) for at in usable])
    variance = 2 * np.mean(2 * (2 * sizes + 5) / (9 * sizes * (sizes - 1))) / len(sizes)
    ours, theirs = (np.arctanh(np.clip(tau, -0.999, 0.999)) for tau in (held_out_tau, bar))
    return np.minimum(1.0, len(study.parameters.dimensions) * ndtr((theirs - ours) / np.sqrt(variance)))


def choose_dimensions(held_out_taus: pd.DataFrame, stress: pd.DataFrame) -> pd.DataFrame:
    """Choose the fewest dimensions whose mean held-out tau is within one standard error of the best.

    A degenerate space is never chosen, and does not set the bar.
    """
    scores = held_out_taus.astype(float).groupby("dimensions")["tau"].agg(tau_held_out="mean", standard_error="sem")
    table = stress[["dimensions", "degenerate"]].join(scores, on="dimensions").assign(chosen=False)
    sound = table[~table["degenerate"] & table["tau_held_out"].notna()]
    if len(sound):
        best = sound.loc[sound["tau_held_out"].idxmax()]
        enough = sound["tau_held_out"] >= best["tau_held_out"] - np.nan_to_num(best["standard_error"])
        table.loc[enough.idxmax(), "chosen"] = True
    return table[["dimensions", "tau_held_out", "standard_error", "degenerate", "chosen"]]


def chosen_dimensions(dimensionality: pd.DataFrame) -> int | None:
    return next((int(axes) for axes in dimensionality.loc[dimensionality["chosen"], "dimensions"]), None)


def focus_dimensions(dimensionality: pd.DataFrame) -> int:
    """The space to show where only one fits: the chosen one, or the lowest if none could be chosen."""
    return chosen_dimensions(dimensionality) or int(dimensionality["dimensions"].min())


def _folds(model: SpaceModel, n_folds: int, seed: int) -> Folds:
    return model.deal(n_folds, stream(seed, "pairs"))


def _score_fold(
    model: SpaceModel, fold: np.ndarray, at: int, dimensions: list[int], n_init: int, seed: int
) -> list[tuple[int, int, float]]:
    fits = model.subset(np.flatnonzero(fold != at)).refit(dimensions, n_init, seed)
    held_out = np.flatnonzero(fold == at)
    test = model.subset(held_out[:: 1 + len(held_out) // _MOST_TEST_PAIRS])
    return [(at + 1, axes, test.score(fit.points)) for axes, fit in fits.items()]
