"""How far do items move from one resample of the raters to the next?"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.fitting.model import SpaceModel
from analysis.fitting.selection import model_of
from analysis.stats.resamples import error_covariances, raised_to
from analysis.steps.resampling import stacked
from analysis.steps.robustness import refit_kappas
from analysis.steps.spaces import Spaces, map_dimensions
from analysis.study.model import Study


class Stability(NamedTuple):
    ellipses: pd.DataFrame
    warm_start_check: pd.DataFrame


def score_stability(
    study: Study, spaces: Spaces, refits: pd.DataFrame, *, C: float | None = None, class_share: float | None = None
) -> Stability:
    """The covariance of each item's error on the map, and how much warm and cold refits vary on the same resamples.

    `spread` is the root mean squared distance of an item from its mean position, in units of the space's radius.
    """
    study = study.under(C=C, class_share=class_share)
    space = spaces[map_dimensions(spaces)].loc[study.items]
    return measure_stability(model_of(study).screened(), refits, study.classes, space, C=study.parameters.C)


@cached
def measure_stability(
    model: SpaceModel, refits: pd.DataFrame, classes: pd.DataFrame, space: pd.DataFrame, *, C: float
) -> Stability:
    checked = refits.loc[refits["start"] == "cold", "dimensions"].unique()
    rows = [_warm_beside_cold(refits, classes, axes, C) for axes in checked]
    check = pd.DataFrame(rows).dropna(axis=1, how="all") if rows else pd.DataFrame(columns=["dimensions"])
    return Stability(_ellipses(model, refits, space), check)


def item_errors(study: Study, space: pd.DataFrame, refits: pd.DataFrame) -> np.ndarray | None:
    """The covariances on all axes of one space, if there are resamples."""
    return item_covariances(model_of(study).screened(), refits, space, shown=space.shape[1]) if len(refits) else None


@cached
def item_covariances(model: SpaceModel, refits: pd.DataFrame, space: pd.DataFrame, *, shown: int) -> np.ndarray:
    """Items × shown × shown: the covariance of each item's error on the first axes."""
    items, axes = space.shape
    moves = stacked(refits, "warm", axes, items) - space.to_numpy()
    blocks = model.rater_blocks()
    free_raters = len(blocks) - int(np.count_nonzero(np.bincount(blocks) > 1))  # a shared block has its own mean
    return raised_to(error_covariances(moves[..., :shown], free_raters), model.least_errors(space.to_numpy(), shown))


def _ellipses(model: SpaceModel, refits: pd.DataFrame, space: pd.DataFrame) -> pd.DataFrame:
    if not len(refits) or space.shape[1] == 1:
        return pd.DataFrame(columns=["item", "var_1", "var_2", "cov"])
    found = item_covariances(model, refits, space, shown=2)
    return pd.DataFrame({"item": space.index, "var_1": found[:, 0, 0], "var_2": found[:, 1, 1], "cov": found[:, 0, 1]})


def _warm_beside_cold(refits: pd.DataFrame, classes: pd.DataFrame, axes: int, C: float) -> dict[str, Any]:
    items = len(classes)
    resamples = len(stacked(refits, "cold", axes, items))
    row: dict[str, Any] = {"dimensions": axes, "resamples": resamples}
    for start in ("warm", "cold"):
        clouds = stacked(refits, start, axes, items)[:resamples]
        own = refits[(refits["dimensions"] == axes) & (refits["start"] == start)]
        row[f"spread_{start}"] = np.sqrt(clouds.var(axis=0).sum(axis=1).mean())
        row[f"stress_{start}"] = own["stress"].iloc[: resamples * items].mean()
        if len(classes.columns):
            row[f"kappa_sd_{start}"] = refit_kappas(clouds, classes.to_numpy(), C).std(axis=0).mean()
    return row
