"""Do the ratings hold any structure? MDS finds a space in anything, so its fit is compared with shuffled ratings'."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.measures.permutations import plain_p_values
from analysis.measures.spaces import is_degenerate, problem_of
from analysis.measures.streams import stream
from analysis.parallel import run_tasks
from analysis.scaling.search import search
from analysis.study.chance import BEYOND_CHANCE, FEWEST_SHUFFLES
from analysis.study.model import Study
from analysis.study.ratings import Ratings
from analysis.study.sizing import most_dimensions
from analysis.ties import tie_edges

_SHUFFLES, _RATINGS_OF_A_SMALL_STUDY = 199, 5000
_MOST_RATINGS, _RATINGS_PER_ITEM = 200_000, 100  # a study with more than both is tested on a sample
_FEWEST_TO_SHUFFLE = 5  # raters with fewer ratings are shuffled together
_PER_TASK = 25


def check_structure(study: Study, n_jobs: int = -1) -> pd.DataFrame:
    """One row: the stress of a plane fitted to the ratings, beside that of planes fitted to shuffled ratings.

    Each rater's ratings are shuffled among the pairs that they rated, so that a rater's way of using the scale does
    not count as structure. Every fit is at the interval level, where near-zero stress is not easily had, and from
    the classical start alone. `found` says whether the ratings beat chance.
    """
    ratings = _sample(study.require("ratings"), stream(study.parameters.seed, "structure"))
    study = replace(study, ratings=ratings, asked=study.asked.updated({"level": "interval", "dimensions": None}))
    axes = min(2, most_dimensions(len(study.items), int(ratings.pair[-1]) + 1, 2))
    count = _SHUFFLES if len(ratings.values) <= _RATINGS_OF_A_SMALL_STUDY else FEWEST_SHUFFLES
    tasks = [(study, axes, range(at, min(at + _PER_TASK, count))) for at in range(0, count, _PER_TASK)]
    observed, shuffled = _stress(study, ratings, axes), np.concatenate(run_tasks(_shuffled_stress, tasks, n_jobs))
    p_value = float(plain_p_values(np.array(-observed), -shuffled))  # lower is better
    row = {
        "dimensions": axes,
        "ratings": len(ratings.values),
        "stress": observed,
        "stress_shuffled": shuffled.mean(),
        "shuffles": count,
        "p_value": p_value,
        "found": p_value <= BEYOND_CHANCE,
    }
    return pd.DataFrame([row])


def has_structure(structure: pd.DataFrame) -> bool:
    return bool(structure["found"].iloc[0])


def is_trusted(stress: pd.DataFrame, structure: pd.DataFrame, axes: int) -> bool:
    """Whether anything can be read from the space of this dimensionality."""
    return has_structure(structure) and not is_degenerate(stress, axes)


def _sample(ratings: Ratings, rng: np.random.Generator) -> Ratings:
    most = max(_MOST_RATINGS, _RATINGS_PER_ITEM * len(ratings.items))
    if len(ratings.values) <= most:
        return ratings
    return ratings.subset(np.sort(rng.choice(len(ratings.values), most, replace=False)))


def _shuffled_stress(study: Study, axes: int, numbers: range) -> list[float]:
    ratings = study.require("ratings")
    group = np.where(np.bincount(ratings.rater)[ratings.rater] < _FEWEST_TO_SHUFFLE, -1, ratings.rater)
    by_group, stresses = np.argsort(group, kind="stable"), []
    for number in numbers:
        keys = group + stream(study.parameters.seed, "structure", number).random(len(group))
        values = np.empty_like(ratings.values)
        values[by_group] = ratings.values[np.argsort(keys)]
        stresses.append(_stress(study, replace(ratings, values=values), axes))
    return stresses


def _stress(study: Study, ratings: Ratings, axes: int) -> float:
    first, second, values = ratings.aggregate(study.parameters.aggregate)
    if len(tie_edges(np.sort(values))) < 3:  # all equal, so there is nothing to fit
        return 1.0
    problem = problem_of(study, first, second, values)
    return search(problem, [axes], 1, study.parameters.seed, quick=True)[axes].stress
