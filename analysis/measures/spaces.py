"""A study's spaces, one for each dimensionality."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.scaling.descent import normalised
from analysis.scaling.diagnostics import diagnose, shepard, strays
from analysis.scaling.problem import Problem
from analysis.scaling.search import search
from analysis.scaling.validation import RatedPairs
from analysis.study.model import Study

Spaces = dict[int, pd.DataFrame]
_SHEPARD_POINTS = 5000
_AUTOMATIC_LEVELS = ("ordinal", "interval", "ranks")
_GOOD_FIT = 0.05  # stress, by Kruskal's rule of thumb


class FittedSpaces(NamedTuple):
    spaces: Spaces
    stress: pd.DataFrame
    item_stress: pd.DataFrame


def fit_spaces(study: Study, n_jobs: int = -1) -> FittedSpaces:
    """Scale the ratings in each dimensionality. Spaces are centred, at a root mean squared length of 1.

    Where `level` is "auto", it is the first of ordinal, interval and ranks that gives sound spaces. `stress` records
    it, and `apart` in `item_stress` marks the items for which the first fit squeezed the others into a clump.
    """
    first, *others = _AUTOMATIC_LEVELS if study.parameters.level == "auto" else [study.parameters.level]
    fitted = _fit_at_level(study.with_parameters(level=first), n_jobs)
    apart = strays(fitted.spaces[map_dimensions(fitted.spaces)].to_numpy())
    for level in others:
        if not _are_sound(fitted):
            fitted = _fit_at_level(study.with_parameters(level=level), n_jobs)
    return fitted._replace(item_stress=fitted.item_stress.assign(apart=np.tile(apart, len(fitted.spaces))))


def _fit_at_level(study: Study, n_jobs: int) -> FittedSpaces:
    parameters = study.parameters
    problem = problem_of(study, *study.require("ratings").aggregate(parameters.aggregate))
    spaces, stress, item_stress = {}, [], []
    for axes, fit in search(problem, parameters.dimensions, parameters.n_init, parameters.seed, n_jobs).items():
        found = diagnose(problem, fit.points)
        spaces[axes] = as_space(fit.points, study.items)
        stress.append((axes, found.stress, parameters.n_init, fit.starts_agreeing, found.degenerate, parameters.level))
        item_stress.append(pd.DataFrame({"dimensions": axes, "item": study.items, "share": found.item_stress}))
    columns = ["dimensions", "stress", "starts", "starts_agreeing", "degenerate", "level"]
    return FittedSpaces(spaces, pd.DataFrame(stress, columns=columns), pd.concat(item_stress, ignore_index=True))


def _are_sound(fitted: FittedSpaces) -> bool:
    """Whether the map is sound, and no dimensionality that the ratings need is lost to degeneracy."""
    stress = fitted.stress.set_index("dimensions")
    clumped = [strays(space.to_numpy()).any() for space in fitted.spaces.values()]
    sound = ~(stress["degenerate"] | np.array(clumped))
    enough = sound.iloc[-1] or (stress.loc[sound, "stress"] < _GOOD_FIT).any()
    return bool(sound[map_dimensions(fitted.spaces)] and enough)


def at_fitted_level(study: Study, stress: pd.DataFrame | None = None, n_jobs: int = -1) -> Study:
    """The study with an "auto" level settled as `fit_spaces` settles it. Passing its `stress` saves a fit."""
    if study.parameters.level != "auto":
        return study
    stress = fit_spaces(study, n_jobs).stress if stress is None else stress
    return study.with_parameters(level=stress["level"].iloc[0])


def set_apart(study: Study, item_stress: pd.DataFrame | None) -> np.ndarray:
    """Which items are so unlike the rest that they would decide a test by themselves."""
    return study.items.isin([] if item_stress is None else item_stress.loc[item_stress["apart"], "item"])


def is_degenerate(stress: pd.DataFrame, axes: int) -> bool:
    return bool(stress.set_index("dimensions").loc[axes, "degenerate"])


def shepard_points(study: Study, space: pd.DataFrame, stress: pd.DataFrame) -> pd.DataFrame:
    """Dissimilarity, distance and disparity of the rated pairs, thinned evenly to what a figure can show."""
    used = at_fitted_level(study, stress).parameters
    table = shepard(study.dissimilarities, space, used.level, used.ties)
    return table.iloc[:: 1 + len(table) // _SHEPARD_POINTS]


def problem_of(study: Study, first: np.ndarray, second: np.ndarray, values: np.ndarray) -> Problem:
    """The scaling problem of some of a study's pairs, at the study's level."""
    rated = RatedPairs(study.items, first.astype(np.uint32), second.astype(np.uint32), values.copy(), np.empty(0))
    return Problem.from_pairs(rated, study.parameters.level, study.parameters.ties)


def as_space(points: np.ndarray, items: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(normalised(points), items, axis_names(points.shape[1]))


def axis_names(axes: int) -> list[str]:
    return [f"d{axis}" for axis in range(1, axes + 1)]


def map_dimensions(available: Spaces | list[int]) -> int:
    """The dimensionality that maps are drawn from: 2 if there is one, else the nearest above, else 1."""
    return min(available, key=lambda axes: (axes < 2, axes))
