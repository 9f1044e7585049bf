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
from analysis.steps.spaces import fitted_model, map_dimensions
from analysis.study.chance import BEYOND_CHANCE
from analysis.study.model import Study

FOLD_STARTS = 16
SMALL_GAIN = 0.01  # a share of the best tau
_CLOSE_CALL = 2  # a factor on the allowance
_CLEAR = 4  # a choice that stands with this factor either way needs no further deal
_MOST_TEST_PAIRS = 100_000
_PAIRS_TO_TRUST_ONE_DEAL = 100
_PURPOSE = "pairs"
_MOST_DEALS, _PAIRS_OVER_DEALS = 5, 20_000


def held_out_pairs(
    study: Study, n_jobs: int = -1, *, n_folds: int | None = None, seed: int | None = None
) -> pd.DataFrame:
    """Refit every space without one fold of the pairs, and give Kendall's tau on that fold.

    Unless the choice of a dimensionality is clear, the pairs are dealt again: up to five times in a small study.
    A likelihood fit turns reversed raters round and ignores careless ones, and `tau_screened` does the same.
    """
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
    rng = stream(seed, _PURPOSE)
    rows: list[tuple[Any, ...]] = []
    for deal in range(np.clip(_PAIRS_OVER_DEALS // model.units, 1, _MOST_DEALS)):
        fold, usable = model.deal(n_folds, rng)
        scores = run_tasks(_score_fold, [(model, fold, at, dimensions, n_init, seed) for at in usable], n_jobs)
        rows += [(*row, deal + 1) for own in scores for row in own]
        table = pd.DataFrame(rows, columns=["fold", "dimensions", "tau", "tau_screened", "pairs", "deal"])
        all_sound = pd.DataFrame({"dimensions": dimensions, "degenerate": False})
        choice = choose_dimensions(table, all_sound)
        is_clear = _first_within(choice, _CLEAR) == _first_within(choice, 1 / _CLEAR)
        if not choice["chosen"].any() or (is_clear and model.units >= _PAIRS_TO_TRUST_ONE_DEAL):
            break
    return table


def deal_pairs(study: Study) -> Folds:
    """The first folds of `held_out_pairs`."""
    return model_of(study).deal(study.parameters.n_folds, stream(study.parameters.seed, _PURPOSE))


def p_tau_above(study: Study, held_out_tau: Any, bar: float) -> Any:
    """The p-value for a space's held-out tau being above `bar`, corrected for the choice of space."""
    fold, usable = deal_pairs(study)
    sizes = np.array([(fold == at).sum() for at in usable])
    return _p_above(held_out_tau, bar, sizes, len(study.parameters.dimensions))


def choose_dimensions(held_out_taus: pd.DataFrame, stress: pd.DataFrame) -> pd.DataFrame:
    """Choose the fewest dimensions whose mean `tau_screened` is `behind` the best by no more than its `allowance`.

    That is the standard error of the difference, or 1% of the best tau if that is more. `close` marks the others, from
    the first that is within twice its allowance to the first within 0.5% of the best. None is chosen if even the best
    does not beat chance. A degenerate space is never chosen, and does not set the bar.
    """
    scores = held_out_taus.astype(float)
    scores["test"] = scores.groupby("dimensions").cumcount()  # every space is scored on the same folds, in order
    as_given, taus = (
        scores.pivot(index="test", columns="dimensions", values=column).reindex(columns=stress["dimensions"])
        for column in ("tau", "tau_screened" if "tau_screened" in scores else "tau")
    )
    deals = scores["deal"].nunique() if "deal" in scores else 1
    root_of_folds = np.sqrt(len(taus) / max(deals, 1))  # more deals of the same pairs are no more data
    table = pd.DataFrame({"tau_held_out": as_given.mean(), "standard_error": as_given.std() / root_of_folds})
    table = table.assign(
        degenerate=stress["degenerate"].to_numpy(), chosen=False, close=False, tau_screened=taus.mean()
    )
    table["behind"] = table["allowance"] = np.nan
    sound = table.loc[~table["degenerate"], "tau_screened"].dropna()
    if len(sound):
        best = sound.idxmax()
        error = taus.sub(taus[best], axis=0).std() / root_of_folds
        table["behind"] = sound[best] - sound
        table["allowance"] = np.fmax(error[sound.index], SMALL_GAIN * abs(sound[best]))
        if _beats_chance(sound[best], held_out_taus):
            table.loc[_first_within(table, 1), "chosen"] = True
            fewest = _first_within(table, _CLOSE_CALL)
            most = (table["behind"] <= SMALL_GAIN * sound[best] / _CLOSE_CALL).idxmax()
            table["close"] = table.index.isin(sound.loc[fewest:most].index) & ~table["chosen"]
    return table.reset_index()


def chosen_dimensions(dimensionality: pd.DataFrame) -> int | None:
    return next((int(axes) for axes in dimensionality.loc[dimensionality["chosen"], "dimensions"]), None)


def focus_dimensions(dimensionality: pd.DataFrame) -> int:
    """The space to show where only one fits: the chosen one, or if there is none, that of a sound map."""
    sound = dimensionality[~dimensionality["degenerate"]]
    candidates = sound if len(sound) else dimensionality
    return chosen_dimensions(dimensionality) or int(map_dimensions(candidates["dimensions"]))


def _first_within(table: pd.DataFrame, allowances: float) -> int:
    return (table["behind"] <= allowances * table["allowance"]).idxmax()


def _beats_chance(tau: float, held_out_taus: pd.DataFrame) -> bool:
    """Taken for granted if the table does not say how large the folds were."""
    if "pairs" not in held_out_taus:
        return True
    sizes = held_out_taus.drop_duplicates("fold")["pairs"].to_numpy(float)
    return _p_above(tau, 0, sizes, held_out_taus["dimensions"].nunique()) <= BEYOND_CHANCE


def _p_above(tau: Any, bar: float, sizes: np.ndarray, spaces: int) -> Any:
    """By a normal approximation, for folds of these sizes and the best of so many spaces.

    A fold's tau has Kendall's variance under chance. That of their mean is doubled, since each fold also trains the
    others. The taus are compared on Fisher's scale, where their variance hardly depends on their size.
    """
    sizes = sizes.clip(max=_MOST_TEST_PAIRS / len(sizes))
    variance = 2 * np.mean(2 * (2 * sizes + 5) / (9 * sizes * (sizes - 1))) / len(sizes)
    ours, theirs = (np.arctanh(np.clip(one, -0.999, 0.999)) for one in (tau, bar))
    return np.minimum(1.0, spaces * ndtr((theirs - ours) / np.sqrt(variance)))


def _score_fold(
    model: SpaceModel, fold: np.ndarray, at: int, dimensions: list[int], n_init: int, seed: int
) -> list[tuple[Any, ...]]:
    fits = model.subset(np.flatnonzero(fold != at)).refit(dimensions, n_init, seed)
    held_out = np.flatnonzero(fold == at)
    test = model.subset(held_out[:: 1 + len(held_out) // _MOST_TEST_PAIRS])
    screened = test.screened()
    pairs = max(round(len(held_out) * screened.units / test.units), 2)
    return [(at + 1, axes, test.score(fit.points), screened.score(fit.points), pairs) for axes, fit in fits.items()]
