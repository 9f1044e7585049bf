"""How many raters does the space need? Separate groups of them are fitted, and their spaces compared."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from analysis.cache import cached
from analysis.fitting.model import SpaceModel
from analysis.parallel import run_tasks
from analysis.readers.errors import StudyError
from analysis.stats.resamples import drawn_parts
from analysis.stats.streams import stream
from analysis.steps.held_out import FOLD_STARTS
from analysis.steps.spaces import fitted_model
from analysis.study.model import Study

LEVELS = (0.9, 0.95, 0.99)
_PARTS = (8, 4, 2)
_SPLITS, _TRIES = 6, 30
_UNEVEN = 2.2  # with more judgements than this in one group, the two say little about a group of either size
_MULTIPLES = (1, 2, 4, 8)  # of the study's raters
_LEAST_AGREEMENT = 0.2  # of two halves; a lower one is too near chance to project from
_MOST_ITEMS = 1000  # whose distances are compared


class RaterPlan(NamedTuple):
    recovery: pd.DataFrame
    raters_needed: pd.DataFrame


def plan_raters(study: Study, dimensions: int, n_jobs: int = -1, *, seed: int | None = None) -> RaterPlan:
    """How well the space in `dimensions` is recovered by fewer and by more raters, who judge as the study's did.

    `recovery` is the correlation of its distances with those that endlessly many raters would give. Up to half of the
    raters it is `measured`, as the root of the correlation between two separate groups' spaces. Beyond that it is
    projected by the Spearman-Brown formula, unless the halves hardly agree. `raters_needed` inverts the curve.
    """
    study = study.under(seed=seed)
    raters = len(study.require("raters"))
    dimensions, *others = study.with_parameters(dimensions=dimensions).parameters.dimensions
    if others:
        raise StudyError("dimensions: raters are planned for one space at a time. Give one number.")
    model = fitted_model(study, n_jobs).screened()
    measured = compare_parts(model, dimensions, raters, seed=study.parameters.seed, n_jobs=n_jobs)
    halves = measured[(measured["raters"] == raters / 2) & (measured["recovery"] ** 2 >= _LEAST_AGREEMENT)]
    if not len(halves):
        return RaterPlan(measured, pd.DataFrame(columns=["dimensions", "recovery", "raters"]))
    error_of_one = _error(halves["recovery"].item()) * raters / 2
    counts = raters * np.array(_MULTIPLES)
    projected = {"dimensions": dimensions, "raters": counts, "recovery": (1 + error_of_one / counts) ** -0.5}
    recovery = pd.concat([measured, pd.DataFrame(projected).assign(measured=False)], ignore_index=True)
    needed = [_raters_for(level, measured, error_of_one) for level in LEVELS]
    return RaterPlan(recovery, pd.DataFrame({"dimensions": dimensions, "recovery": LEVELS, "raters": needed}))


@cached
def compare_parts(model: SpaceModel, axes: int, raters: int, *, seed: int, n_jobs: int = -1) -> pd.DataFrame:
    """A row for each size of group that can be compared. `raters` includes any that screening left out."""
    blocks = model.rater_blocks()
    sizes = [parts for parts in _PARTS if parts <= len(blocks)]
    found = run_tasks(_correlations, [(model, blocks, parts, axes, seed) for parts in sizes], n_jobs)
    rows = [
        (axes, raters / parts, np.sqrt(np.mean(correlations).clip(min=0)), True)
        for parts, correlations in zip(sizes, found, strict=True)
        if correlations
    ]
    return pd.DataFrame(rows, columns=["dimensions", "raters", "recovery", "measured"])


def _correlations(model: SpaceModel, blocks: np.ndarray, parts: int, axes: int, seed: int) -> list[float]:
    compared = stream(seed, "recovery").permutation(len(model.items))[:_MOST_ITEMS]
    found: list[float] = []
    for number in range(_TRIES):
        part = drawn_parts(blocks, parts, stream(seed, "recovery", parts, number))
        one, other = model.of_raters(part == 0), model.of_raters(part == 1)
        if one is not None and other is not None and 1 / _UNEVEN <= one.judgements / other.judgements <= _UNEVEN:
            # Each has its own starts, or they would agree wherever the ratings say little.
            spaces = [own.refit({axes: FOLD_STARTS}, seed + at)[axes].points for at, own in enumerate((one, other))]
            found.append(np.corrcoef([pdist(points[compared]) for points in spaces])[0, 1])
        if len(found) == _SPLITS:
            break
    return found


def _error(recovery: float) -> float:
    """The variance of a space's error, in units of the true distances'. It falls in proportion to the raters."""
    return 1 / max(recovery, 0.01) ** 2 - 1


def _raters_for(level: float, measured: pd.DataFrame, error_of_one: float) -> int:
    """Small groups do worse than the formula says, so among the measured sizes the measurements decide."""
    if level > measured["recovery"].iloc[-1]:
        return int(np.ceil(error_of_one / _error(level)))
    reached = np.minimum.accumulate(measured["recovery"].to_numpy()[::-1])[::-1]
    errors = np.log([max(_error(one), 1e-12) for one in reached])
    return int(np.ceil(np.exp(np.interp(-np.log(_error(level)), -errors, np.log(measured["raters"]))) - 1e-9))
