"""Do the ratings hold any structure? MDS finds a space in anything, so its fit is compared with shuffled ratings'."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.measures.permutations import plain_p_values
from analysis.measures.spaces import is_degenerate, problem_of, set_apart
from analysis.measures.streams import stream
from analysis.parallel import run_tasks
from analysis.scaling.search import search
from analysis.study.chance import BEYOND_CHANCE, FEWEST_SHUFFLES
from analysis.study.model import Study
from analysis.study.ratings import Ratings
from analysis.ties import tie_edges

_SHUFFLES = {500: 999, 5000: 199, np.inf: FEWEST_SHUFFLES}  # by the most pairs, or tens of ratings
_FIRST_LOOK = 49
_MOST_RATINGS, _RATINGS_PER_ITEM = 200_000, 100  # a study with more than both is tested on a sample
_FEWEST_TO_SHUFFLE = 5  # raters with fewer ratings are shuffled together
_PER_TASK = 25


def check_structure(study: Study, n_jobs: int = -1, item_stress: pd.DataFrame | None = None) -> pd.DataFrame:
    """One row: the stress of a plane fitted to the ratings, beside that of planes fitted to shuffled ratings.

    Each rater's ratings are shuffled among the pairs that they rated, so that a rater's way of using the scale does
    not count as structure. Nor does an item that `item_stress` sets apart. Every fit is at the interval level, where
    near-zero stress is not easily had, and from the classical start alone. `found` says if the ratings beat chance.
    """
    ratings, apart = study.require("ratings"), set_apart(study, item_stress)
    among_rest = np.flatnonzero(~apart[ratings.first] & ~apart[ratings.second])
    ratings = _sample(ratings, among_rest, stream(study.parameters.seed, "structure"))
    study = replace(study, ratings=ratings, asked=study.asked.updated({"level": "interval", "dimensions": None}))
    pairs = int(ratings.pair[-1]) + 1
    axes = 2 if pairs >= 2 * np.count_nonzero(~apart) else 1  # with fewer, a plane fits anything
    count = next(count for most, count in _SHUFFLES.items() if max(pairs, len(ratings.values) / 10) <= most)
    observed, shuffled = _stress(study, ratings, axes), _shuffles(study, axes, range(_FIRST_LOOK), n_jobs)
    if np.count_nonzero(shuffled <= observed) < BEYOND_CHANCE * (max(_SHUFFLES.values()) + 1):  # else it cannot pass
        shuffled = np.r_[shuffled, _shuffles(study, axes, range(_FIRST_LOOK, count), n_jobs)]
    p_value = float(plain_p_values(np.array(-observed), -shuffled))  # lower is better
    row = {
        "dimensions": axes,
        "items_left_out": np.count_nonzero(apart),
        "pairs": pairs,
        "ratings": len(ratings.values),
        "stress": observed,
        "stress_shuffled": shuffled.mean(),
        "shuffles": len(shuffled),
        "p_value": p_value,
        "found": p_value <= BEYOND_CHANCE,
    }
    return pd.DataFrame([row])


def has_structure(structure: pd.DataFrame) -> bool:
    return bool(structure["found"].iloc[0])


def is_trusted(stress: pd.DataFrame, structure: pd.DataFrame, axes: int) -> bool:
    """Whether anything can be read from the space of this dimensionality."""
    return has_structure(structure) and not is_degenerate(stress, axes)


def _sample(ratings: Ratings, wanted: np.ndarray, rng: np.random.Generator) -> Ratings:
    most = max(_MOST_RATINGS, _RATINGS_PER_ITEM * len(ratings.items))
    if len(wanted) > most:
        wanted = np.sort(rng.choice(wanted, most, replace=False))
    return ratings.subset(wanted) if len(wanted) else ratings


def _shuffles(study: Study, axes: int, numbers: range, n_jobs: int) -> np.ndarray:
    tasks = [(study, axes, numbers[at : at + _PER_TASK]) for at in range(0, len(numbers), _PER_TASK)]
    return np.concatenate(run_tasks(_shuffled_stress, tasks, n_jobs))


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
