"""Would other raters give the same spaces? Each is refitted to random halves of the raters."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.fitting.model import SpaceModel
from analysis.parallel import run_tasks
from analysis.scaling.procrustes import align
from analysis.stats.resamples import drawn_parts
from analysis.stats.streams import stream
from analysis.steps.spaces import Spaces, axis_names, fitted_model, map_dimensions, points_of
from analysis.study.model import Study

_REDRAWS = 20
_CHECKED_SHARE = 0.25
_PER_TASK = 5


class _Resample(NamedTuple):
    start: str
    resample: int
    stress: float
    dimensions: int
    points: np.ndarray


def resample_spaces(
    study: Study, spaces: Spaces, n_jobs: int = -1, *, n_resamples: int | None = None, seed: int | None = None
) -> pd.DataFrame:
    """Refit every space to `n_resamples` random halves of the raters, aligned to the full solution.

    A half differs from the whole by as much as the whole differs from all possible raters. Blocks of raters who share
    pairs are halved each by itself. Every half is fitted afresh. Up to 3-D, where local minima are worst, it is also
    fitted from the full solution, and the better fit is kept. Those are the rows whose `start` is "warm". As a check,
    "cold" rows hold the fresh fits alone, for a quarter of the halves. The table is empty if halves keep falling apart.
    """
    study = study.under(n_resamples=n_resamples, seed=seed)
    study.require("raters")
    used = study.parameters
    model = fitted_model(study, n_jobs).screened()
    return refit_resamples(model, spaces, n_resamples=used.n_resamples, seed=used.seed, n_jobs=n_jobs)


@cached
def refit_resamples(
    model: SpaceModel, spaces: Spaces, *, n_resamples: int, seed: int, n_jobs: int = -1
) -> pd.DataFrame:
    blocks = model.rater_blocks()
    full = points_of(spaces, model.items)
    tasks = [
        (model, blocks, full, range(n_resamples)[at : at + _PER_TASK], seed) for at in range(0, n_resamples, _PER_TASK)
    ]
    fits = [fit for part in run_tasks(_refit, tasks, n_jobs) for fit in part] if len(blocks) > 1 else []
    checked = sorted({fit.resample for fit in fits})[: max(2, int(n_resamples * _CHECKED_SHARE))]
    kept = [fit for fit in fits if fit.start == "warm"]
    kept += [fit for fit in fits if fit.start == "cold" and fit.resample in checked]
    return _as_table(kept, model.items, max(spaces))


def warm_dimensions(dimensions: Collection[int]) -> list[int]:
    """Those that are also refitted from the full solution."""
    return [axes for axes in dimensions if axes <= max(3, map_dimensions(dimensions))]


def stacked(refits: pd.DataFrame, start: str, axes: int, items: int) -> np.ndarray:
    """resamples × items × axes."""
    rows = refits[(refits["dimensions"] == axes) & (refits["start"] == start)]
    return rows[axis_names(axes)].to_numpy(float).reshape(-1, items, axes)


def _refit(
    model: SpaceModel, blocks: np.ndarray, full: dict[int, np.ndarray], numbers: range, seed: int
) -> list[_Resample]:
    warmed = warm_dimensions(full)
    fits = []
    for number in numbers:
        rng = stream(seed, "raters", number)
        if (half := _drawn(model, blocks, rng)) is None:
            continue
        own_seed = int(rng.integers(2**31))
        cold = half.refit({axes: model.starts_for_halves(axes) for axes in full}, own_seed)
        warm = half.refit(dict.fromkeys(warmed, 1), own_seed, full)
        best = cold | {axes: fit for axes, fit in warm.items() if fit.loss < cold[axes].loss}
        for start, own in (("warm", best), ("cold", {axes: cold[axes] for axes in warmed})):
            for axes, fit in own.items():
                fits.append(_Resample(start, number + 1, fit.stress, axes, align(fit.points, full[axes])))
    return fits


def _drawn(model: SpaceModel, blocks: np.ndarray, rng: np.random.Generator) -> SpaceModel | None:
    """A resample that loses an item is drawn again."""
    for _ in range(_REDRAWS):
        if (resample := model.of_raters(drawn_parts(blocks, 2, rng) == 0)) is not None:
            return resample
    return None


def _as_table(fits: list[_Resample], items: pd.Index, most_axes: int) -> pd.DataFrame:
    """One row per fit and item."""
    about = pd.DataFrame([fit[:-1] for fit in fits], columns=list(_Resample._fields[:-1]))
    points = np.full((len(fits), len(items), most_axes), np.nan)
    for at, fit in enumerate(fits):
        points[at, :, : fit.dimensions] = fit.points.round(5)
    table = about.loc[about.index.repeat(len(items))].assign(item=np.tile(items, len(fits))).reset_index(drop=True)
    return table.join(pd.DataFrame(points.reshape(-1, most_axes), columns=axis_names(most_axes)))
