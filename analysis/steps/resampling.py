"""Would other raters give the same spaces? The MDS, refitted to resamples of the raters."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.fitting.model import SpaceModel
from analysis.parallel import run_tasks
from analysis.scaling.procrustes import align
from analysis.stats.resamples import times_drawn
from analysis.stats.streams import stream
from analysis.steps.spaces import Spaces, axis_names, fitted_model, map_dimensions, points_of
from analysis.study.model import Study

COLD_STARTS = 32
_PAIRS_OF_A_SMALL_STUDY = 5000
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
    """Refit every space to `n_resamples` resamples of raters within their blocks, aligned to the full solution.

    A warm refit has the full solution among its starts. As a check on that, a quarter of the resamples are also
    refitted cold, without it, up to 3-D, where local minima are worst. The table is empty if raters cannot be
    resampled: if no two share a pair, or if resamples keep falling apart.
    """
    study = study.under(n_resamples=n_resamples, seed=seed)
    study.require("raters")
    used = study.parameters
    model = fitted_model(study, n_jobs)
    return refit_resamples(model, spaces, n_resamples=used.n_resamples, seed=used.seed, n_jobs=n_jobs)


@cached
def refit_resamples(
    model: SpaceModel, spaces: Spaces, *, n_resamples: int, seed: int, n_jobs: int = -1
) -> pd.DataFrame:
    blocks = model.rater_blocks()
    full = points_of(spaces, model.items)
    checked = {axes: full[axes] for axes in full if axes <= max(3, map_dimensions(spaces))}
    plans = [("warm", full, range(n_resamples)), ("cold", checked, range(max(2, int(n_resamples * _CHECKED_SHARE))))]
    tasks = [
        (model, blocks, start, targets, numbers[at : at + _PER_TASK], seed)
        for start, targets, numbers in plans
        for at in range(0, len(numbers), _PER_TASK)
    ]
    any_share_pairs = np.bincount(blocks).max() > 1
    fits = [fit for part in run_tasks(_refit, tasks, n_jobs) for fit in part] if any_share_pairs else []
    return _as_table(fits, model.items, max(spaces))


def warm_starts(pairs: int, dimensions: Iterable[int]) -> dict[int, int]:
    """The starts of a warm refit by dimensionality: the full solution, and the rest random.

    On a line or a plane the full solution would win too often against few rivals, and narrow the intervals.
    """
    usual = 16 if pairs <= _PAIRS_OF_A_SMALL_STUDY else 1
    return {axes: {1: 16, 2: COLD_STARTS}.get(axes, usual) for axes in dimensions}


def stacked(refits: pd.DataFrame, start: str, axes: int, items: int) -> np.ndarray:
    """resamples × items × axes."""
    rows = refits[(refits["dimensions"] == axes) & (refits["start"] == start)]
    return rows[axis_names(axes)].to_numpy(float).reshape(-1, items, axes)


def _refit(
    model: SpaceModel, blocks: np.ndarray, start: str, full: dict[int, np.ndarray], numbers: range, seed: int
) -> list[_Resample]:
    warm = start == "warm"
    starts = warm_starts(model.units, full) if warm else dict.fromkeys(full, COLD_STARTS)
    fits = []
    for number in numbers:
        rng = stream(seed, "raters", number)
        if (resample := _drawn(model, blocks, rng)) is None:
            continue
        own_seed = int(rng.integers(2**31))
        for n_init, dimensions in groupby(full, starts.__getitem__):
            for axes, fit in resample.refit(list(dimensions), n_init, own_seed, full if warm else None).items():
                fits.append(_Resample(start, number + 1, fit.stress, axes, align(fit.points, full[axes])))
    return fits


def _drawn(model: SpaceModel, blocks: np.ndarray, rng: np.random.Generator) -> SpaceModel | None:
    """A resample that loses an item is drawn again."""
    for _ in range(_REDRAWS):
        if (resample := model.resampled(times_drawn(blocks, rng))) is not None:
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
