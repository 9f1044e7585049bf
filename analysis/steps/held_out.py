"""How well each space predicts judgements that it was not fitted to."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.fitting.model import Folds, SpaceModel
from analysis.fitting.selection import model_of
from analysis.parallel import run_tasks
from analysis.stats.streams import stream
from analysis.steps.dimensionality import choose_dimensions, first_within
from analysis.steps.margins import p_above, p_tau_above
from analysis.steps.spaces import fitted_model
from analysis.study.choices import Choices
from analysis.study.model import Study
from analysis.study.tasks import RATINGS

FOLD_STARTS = 16
_CLEAR = 4  # a choice that stands with this factor on the allowance, either way, needs no further deal
_PAIRS_TO_TRUST_ONE_DEAL = 100
_PURPOSE = "pairs"
_MOST_DEALS, _PAIRS_OVER_DEALS = 5, 20_000


def held_out_pairs(
    study: Study, n_jobs: int = -1, *, n_folds: int | None = None, seed: int | None = None
) -> pd.DataFrame:
    """Refit every space without one fold of the judgements, and score it on that fold.

    Ratings are held out by pair, and scored by Kendall's tau. A likelihood fit turns reversed raters round and ignores
    careless ones, and `tau_screened` does the same. Sorts and arrangements are held out by person, and each person
    gets a row. Choices are held out by question, and scored by `accuracy` and `log_loss`. Unless the choice of a
    dimensionality is clear, the folds are dealt again: up to five times in a small study.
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
    rows: list[dict[str, float]] = []
    for deal in range(np.clip(_PAIRS_OVER_DEALS // model.questions, 1, _MOST_DEALS)):
        fold, usable = model.deal(n_folds, rng)
        scores = run_tasks(_score_fold, [(model, fold, at, dimensions, n_init, seed) for at in usable], n_jobs)
        rows += [row | {"deal": deal + 1} for own in scores for row in own]
        if not rows:
            return pd.DataFrame(columns=["fold", "dimensions", model.task.measure, "deal"])
        table = pd.DataFrame(rows)
        choice = choose_dimensions(table, pd.DataFrame({"dimensions": dimensions, "degenerate": False}))
        if not choice["chosen"].any():
            break
        is_clear = first_within(choice, _CLEAR) == first_within(choice, 1 / _CLEAR)
        if is_clear and model.questions >= _PAIRS_TO_TRUST_ONE_DEAL:
            break
    return table


def first_folds(model: SpaceModel, n_folds: int, seed: int) -> Folds:
    """Those of `held_out_pairs`."""
    return model.deal(n_folds, stream(seed, _PURPOSE))


def folds_of(study: Study) -> Folds:
    return first_folds(model_of(study), study.parameters.n_folds, study.parameters.seed)


def chance_score(study: Study) -> float:
    """What guessing would score."""
    return study.judgements.chance[0] if isinstance(study.judgements, Choices) else 0


def p_held_out_above(study: Study, score: Any, bar: float) -> Any:
    """The p-value for a space's held-out score being above `bar`, corrected for the choice of space."""
    if study.task != RATINGS:
        return p_above(score, bar, held_out_pairs(study))
    fold, usable = folds_of(study)
    sizes = np.array([(fold == at).sum() for at in usable])
    return p_tau_above(score, bar, sizes, len(study.parameters.dimensions))


def _score_fold(
    model: SpaceModel, fold: np.ndarray, at: int, dimensions: list[int], n_init: int, seed: int
) -> list[dict[str, float]]:
    fits = model.subset(np.flatnonzero(fold != at)).refit(dict.fromkeys(dimensions, n_init), seed)
    return [{"fold": at + 1} | row for row in model.subset(np.flatnonzero(fold == at)).tested(fits)]
