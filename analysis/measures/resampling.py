"""Would other raters give the same spaces? The MDS, refitted to resamples of the raters."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np
import pandas as pd

from analysis.measures.agreement import rater_blocks
from analysis.measures.spaces import Spaces, at_fitted_level, axis_names, map_dimensions, problem_of
from analysis.measures.streams import stream
from analysis.parallel import run_tasks
from analysis.scaling.procrustes import align
from analysis.scaling.search import search
from analysis.scaling.validation import why_disconnected
from analysis.study.model import Study

COLD_STARTS = 32
_PAIRS_OF_A_SMALL_STUDY = 5000
_REDRAWS = 20
_CHECKED_SHARE = 0.25
_PER_TASK = 5


def warm_starts(study: Study, dimensions: Iterable[int]) -> dict[int, int]:
    """The starts of a warm refit by dimensionality: the full solution, and the rest random.

    On a line or a plane the full solution would win too often against few rivals, and narrow the intervals.
    """
    usual = 16 if study.require("ratings").pair[-1] < _PAIRS_OF_A_SMALL_STUDY else 1
    return {axes: {1: 16, 2: COLD_STARTS}.get(axes, usual) for axes in dimensions}


def resample_spaces(study: Study, spaces: Spaces, n_jobs: int = -1, stress: pd.DataFrame | None = None) -> pd.DataFrame:
    """Refit every space to `n_resamples` resamples of raters within their blocks, aligned to the full solution.

    A warm refit has the full solution among its starts. As a check on that, a quarter of the resamples are also
    refitted cold, without it, up to 3-D, where local minima are worst. The table is empty if raters cannot be
    resampled: if no two share a pair, or if resamples keep falling apart.
    """
    study.require("raters")
    study = at_fitted_level(study, stress, n_jobs)
    blocks, count = rater_blocks(study.require("ratings")), study.parameters.n_resamples
    full = {axes: space.loc[study.items].to_numpy() for axes, space in spaces.items()}
    checked = {axes: full[axes] for axes in full if axes <= max(3, map_dimensions(spaces))}
    plans = [("warm", full, range(count)), ("cold", checked, range(max(2, int(count * _CHECKED_SHARE))))]
    tasks = [
        (study, blocks, start, targets, numbers[at : at + _PER_TASK])
        for start, targets, numbers in plans
        for at in range(0, len(numbers), _PER_TASK)
    ]
    fits = [fit for part in run_tasks(_refit, tasks, n_jobs) for fit in part] if np.bincount(blocks).max() > 1 else []
    about = pd.DataFrame([fit[:-1] for fit in fits], columns=["start", "resample", "stress", "dimensions"])
    points = np.full((len(fits), len(study.items), max(spaces)), np.nan)
    for at, (*_, axes, found) in enumerate(fits):
        points[at, :, :axes] = found.round(5)
    table = about.loc[about.index.repeat(len(study.items))].assign(item=np.tile(study.items, len(fits)))
    return table.reset_index(drop=True).join(
        pd.DataFrame(points.reshape(-1, max(spaces)), columns=axis_names(max(spaces)))
    )


def stacked(refits: pd.DataFrame, start: str, axes: int, items: int) -> np.ndarray:
    """resamples × items × axes."""
    rows = refits[(refits["dimensions"] == axes) & (refits["start"] == start)]
    return rows[axis_names(axes)].to_numpy(float).reshape(-1, items, axes)


def _refit(
    study: Study, blocks: np.ndarray, start: str, full: dict[int, np.ndarray], numbers: range
) -> list[tuple[str, int, float, int, np.ndarray]]:
    fits, warm = [], start == "warm"
    starts = warm_starts(study, full) if warm else dict.fromkeys(full, COLD_STARTS)
    for number in numbers:
        rng = stream(study.parameters.seed, "raters", number)
        if pairs := _resampled_pairs(study, blocks, rng):
            problem, seed = problem_of(study, *pairs), int(rng.integers(2**31))
            for count, dimensions in groupby(full, starts.__getitem__):
                found = search(problem, list(dimensions), count, seed, 1, full if warm else None, quick=True)
                fits += [
                    (start, number + 1, fit.stress, axes, align(fit.points, full[axes])) for axes, fit in found.items()
                ]
    return fits


def _resampled_pairs(study: Study, blocks: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...] | None:
    """A pair that the resample loses is missing in it. A resample that loses an item is drawn again."""
    ratings, by_block, sizes = study.require("ratings"), np.argsort(blocks, kind="stable"), np.bincount(blocks)
    for _ in range(_REDRAWS):
        drawn = by_block[(sizes.cumsum() - sizes)[blocks] + rng.integers(sizes[blocks])]
        times = np.bincount(drawn, minlength=len(blocks))[ratings.rater]
        first, second, values = ratings.aggregate(study.parameters.aggregate, times)
        if np.ptp(values) and not why_disconnected(study.items, first, second):
            return first, second, values
    return None
