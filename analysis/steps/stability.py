"""How far do items move from one resample of the raters to the next?"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.cache import cached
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
    """Each item's covariance over resamples on the map, and how much warm and cold refits vary on the same resamples.

    `spread` is the root mean squared distance of an item from its mean position, in units of the space's radius.
    """
    study = study.under(C=C, class_share=class_share)
    return measure_stability(refits, study.classes, map_axes=map_dimensions(spaces), C=study.parameters.C)


@cached
def measure_stability(refits: pd.DataFrame, classes: pd.DataFrame, *, map_axes: int, C: float) -> Stability:
    checked = refits.loc[refits["start"] == "cold", "dimensions"].unique()
    rows = [_warm_beside_cold(refits, classes, axes, C) for axes in checked]
    check = pd.DataFrame(rows) if rows else pd.DataFrame(columns=["dimensions"])
    return Stability(_ellipses(refits, classes.index, map_axes), check)


def _ellipses(refits: pd.DataFrame, items: pd.Index, axes: int) -> pd.DataFrame:
    if not len(refits) or axes == 1:
        return pd.DataFrame(columns=["item", "var_1", "var_2", "cov"])
    x, y = np.moveaxis(stacked(refits, "warm", axes, len(items))[..., :2], 2, 0)
    x, y = x - x.mean(axis=0), y - y.mean(axis=0)
    moments = {"var_1": x * x, "var_2": y * y, "cov": x * y}
    return pd.DataFrame({"item": items} | {name: product.mean(axis=0) for name, product in moments.items()})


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
