"""How well each space predicts pairs that it was not fitted to, and the dimensionality that follows."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import ndtr

from analysis.measures.correlation import tau
from analysis.measures.spaces import at_fitted_level, problem_of
from analysis.measures.streams import deal, stream
from analysis.parallel import run_tasks
from analysis.scaling.search import search
from analysis.scaling.validation import why_disconnected
from analysis.study.model import Study
from analysis.study.sizing import FEWEST_TEST_PAIRS

FOLD_STARTS = 16
_MOST_TEST_PAIRS = 100_000


def held_out_pairs(study: Study, n_jobs: int = -1, stress: pd.DataFrame | None = None) -> pd.DataFrame:
    """Refit every space without one fold of the pairs, and give Kendall's tau on that fold."""
    study = at_fitted_level(study, stress, n_jobs)
    first, second, values = study.require("ratings").aggregate(study.parameters.aggregate)
    fold, usable = deal_pairs(study)
    scores = run_tasks(_score_fold, [(study, first, second, values, fold, at) for at in usable], n_jobs)
    return pd.DataFrame([row for rows in scores for row in rows], columns=["fold", "dimensions", "tau"])


def deal_pairs(study: Study) -> tuple[np.ndarray, list[int]]:
    """Each rated pair's fold, or -1 if it is never held out, and the folds that can be scored."""
    parameters = study.parameters
    first, second, values = study.require("ratings").aggregate(parameters.aggregate)
    rng, folds = stream(parameters.seed, "pairs"), min(parameters.n_folds, len(values) // FEWEST_TEST_PAIRS)
    fold = deal(len(values), max(folds, 1), rng)
    if any(why_disconnected(study.items, first[fold != at], second[fold != at]) for at in range(folds)):
        fold[_spanning_pairs(len(study.items), first, second, rng)] = -1
    return fold, [at for at in range(folds) if (fold == at).sum() > 2 and np.ptp(values[fold != at]) > 0]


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


def _score_fold(
    study: Study, first: np.ndarray, second: np.ndarray, values: np.ndarray, fold: np.ndarray, at: int
) -> list[tuple[int, int, float]]:
    parameters, train, test = study.parameters, fold != at, np.flatnonzero(fold == at)
    problem = problem_of(study, first[train], second[train], values[train])
    fits = search(problem, parameters.dimensions, min(FOLD_STARTS, parameters.n_init), parameters.seed, quick=True)
    test = test[:: 1 + len(test) // _MOST_TEST_PAIRS]
    gaps = {axes: fit.points[first[test]] - fit.points[second[test]] for axes, fit in fits.items()}
    return [(at + 1, axes, tau(values[test], np.linalg.norm(gap, axis=1))) for axes, gap in gaps.items()]


def _spanning_pairs(items: int, first: np.ndarray, second: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random set of pairs that just holds the items together."""
    order = rng.permutation(len(first))
    graph = sparse.coo_array((np.arange(1.0, len(first) + 1), (first[order], second[order])), shape=(items, items))
    return order[minimum_spanning_tree(graph).data.astype(int) - 1]
