"""Do the ratings hold any structure? MDS finds a space in anything, so its fit is compared with shuffled ratings'."""

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.fitting.model import Shuffleable, SpaceModel
from analysis.fitting.selection import model_of
from analysis.parallel import run_tasks
from analysis.stats.permutations import plain_p_values
from analysis.stats.streams import stream
from analysis.steps.spaces import is_degenerate, set_apart
from analysis.study.chance import BEYOND_CHANCE, FEWEST_SHUFFLES
from analysis.study.model import Study

_SHUFFLES = {500: 999, 5000: 199, np.inf: FEWEST_SHUFFLES}  # by the most pairs, or tens of ratings
_FIRST_LOOK = 49
_PER_TASK = 25


def check_structure(
    study: Study, n_jobs: int = -1, item_stress: pd.DataFrame | None = None, *, seed: int | None = None
) -> pd.DataFrame:
    """One row: the stress of a plane fitted to the ratings, beside that of planes fitted to shuffled ratings.

    Each rater's ratings are shuffled among the pairs that they rated, so that a rater's way of using the scale does
    not count as structure. Nor does an item that `item_stress` sets apart. Every fit is at the interval level, where
    near-zero stress is not easily had, and from the classical start alone. `found` says if the ratings beat chance.
    """
    study = study.under(seed=seed)
    apart = set_apart(study, item_stress)
    return compare_with_shuffles(model_of(study), apart, seed=study.parameters.seed, n_jobs=n_jobs)


@cached
def compare_with_shuffles(model: SpaceModel, apart: np.ndarray, *, seed: int, n_jobs: int = -1) -> pd.DataFrame:
    return _test(model.for_shuffling(~apart, stream(seed, "structure")), apart, seed, n_jobs)


def _test(model: Shuffleable, apart: np.ndarray, seed: int, n_jobs: int) -> pd.DataFrame:
    axes = 2 if model.units >= 2 * np.count_nonzero(~apart) else 1  # with fewer, a plane fits anything
    size = max(model.units, model.judgements / 10)
    count = next(count for most, count in _SHUFFLES.items() if size <= most)
    observed = _stress(model, axes, seed)
    shuffled = _shuffles(model, axes, seed, range(_FIRST_LOOK), n_jobs)
    can_still_pass = np.count_nonzero(shuffled <= observed) < BEYOND_CHANCE * (max(_SHUFFLES.values()) + 1)
    if can_still_pass:
        shuffled = np.r_[shuffled, _shuffles(model, axes, seed, range(_FIRST_LOOK, count), n_jobs)]
    p_value = float(plain_p_values(np.array(-observed), -shuffled))  # lower is better
    row = {
        "dimensions": axes,
        "items_left_out": np.count_nonzero(apart),
        "pairs": model.units,
        "ratings": model.judgements,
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


def _shuffles(model: Shuffleable, axes: int, seed: int, numbers: range, n_jobs: int) -> np.ndarray:
    tasks = [(model, axes, seed, numbers[at : at + _PER_TASK]) for at in range(0, len(numbers), _PER_TASK)]
    return np.concatenate(run_tasks(_shuffled_stress, tasks, n_jobs))


def _shuffled_stress(model: Shuffleable, axes: int, seed: int, numbers: range) -> list[float]:
    return [_stress(model.shuffled(stream(seed, "structure", number)), axes, seed) for number in numbers]


def _stress(model: Shuffleable, axes: int, seed: int) -> float:
    return 1.0 if model.is_flat() else model.refit([axes], 1, seed)[axes].stress
