"""A study's spaces, one for each dimensionality."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.scaling.descent import normalised
from analysis.scaling.diagnostics import diagnose, shepard
from analysis.scaling.problem import Problem
from analysis.scaling.search import search
from analysis.scaling.validation import RatedPairs
from analysis.study.model import Study

Spaces = dict[int, pd.DataFrame]
_SHEPARD_POINTS = 5000


class FittedSpaces(NamedTuple):
    spaces: Spaces
    stress: pd.DataFrame
    item_stress: pd.DataFrame


def fit_spaces(study: Study, n_jobs: int = -1) -> FittedSpaces:
    """Scale the ratings in each dimensionality. Spaces are centred, at a root mean squared length of 1."""
    parameters = study.parameters
    problem = problem_of(study, *study.require("ratings").aggregate(parameters.aggregate))
    spaces, stress, item_stress = {}, [], []
    for axes, fit in search(problem, parameters.dimensions, parameters.n_init, parameters.seed, n_jobs).items():
        found = diagnose(problem, fit.points)
        spaces[axes] = as_space(fit.points, study.items)
        stress.append((axes, found.stress, parameters.n_init, fit.starts_agreeing, found.degenerate))
        item_stress.append(pd.DataFrame({"dimensions": axes, "item": study.items, "share": found.item_stress}))
    columns = ["dimensions", "stress", "starts", "starts_agreeing", "degenerate"]
    return FittedSpaces(spaces, pd.DataFrame(stress, columns=columns), pd.concat(item_stress, ignore_index=True))


def shepard_points(study: Study, space: pd.DataFrame) -> pd.DataFrame:
    """Dissimilarity, distance and disparity of the rated pairs, thinned evenly to what a figure can show."""
    table = shepard(study.dissimilarities, space, study.parameters.level, study.parameters.ties)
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
