"""Do the judgements hold any structure? MDS finds a space in anything, so they are compared with shuffled ones."""

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.fitting.model import SpaceModel
from analysis.fitting.selection import model_of
from analysis.parallel import run_tasks
from analysis.stats.permutations import plain_p_values
from analysis.stats.streams import stream
from analysis.steps.spaces import is_degenerate, set_apart
from analysis.study.chance import BEYOND_CHANCE, FEWEST_SHUFFLES
from analysis.study.model import Study
from analysis.study.tasks import Task
from analysis.wording import number, told_apart

_SHUFFLES = {500: 999, 5000: 199, np.inf: FEWEST_SHUFFLES}  # by the most pairs, or tens of ratings
_FIRST_LOOK = 49
_PER_TASK = 25


def check_structure(
    study: Study, n_jobs: int = -1, item_stress: pd.DataFrame | None = None, *, seed: int | None = None
) -> pd.DataFrame:
    """One row: how well the judgements suit a plane, beside how well shuffled ones do. `found` is the outcome.

    Each rater's ratings are shuffled among the pairs that they rated, so that a rater's way of using the scale does
    not count as structure. Nor does an item that `item_stress` sets apart. In sorts and arrangements, each person's
    items change places, and in choices each question's options do. By stress, the measure is that of an interval fit.
    By likelihood, it is the `strength` of the strongest pattern, where the shuffles' mean is 1.
    """
    study = study.under(seed=seed)
    apart = set_apart(study, item_stress)
    return compare_with_shuffles(model_of(study), apart, seed=study.parameters.seed, n_jobs=n_jobs)


@cached
def compare_with_shuffles(model: SpaceModel, apart: np.ndarray, *, seed: int, n_jobs: int = -1) -> pd.DataFrame:
    model = model.screened().sample(~apart, stream(seed, "structure"))
    pairs = len(model.pairs.values)
    axes = 2 if pairs >= 2 * np.count_nonzero(~apart) else 1  # with fewer, a plane fits anything
    size = max(pairs, model.judgements / 10)
    count = next(count for most, count in _SHUFFLES.items() if size <= most)
    observed = model.orderliness(axes, seed)
    shuffled = _shuffles(model, axes, seed, range(_FIRST_LOOK), n_jobs)
    can_still_pass = np.count_nonzero(shuffled >= observed) < BEYOND_CHANCE * (max(_SHUFFLES.values()) + 1)
    if can_still_pass:
        shuffled = np.r_[shuffled, _shuffles(model, axes, seed, range(_FIRST_LOOK, count), n_jobs)]
    p_value = float(plain_p_values(np.array(observed), shuffled))
    if model.method == "stress":
        measures = {"stress": -observed, "stress_shuffled": -shuffled.mean()}
    else:
        measures = {"strength": observed / shuffled.mean() if shuffled.any() else 1.0}
    row = {
        "dimensions": axes,
        "items_left_out": np.count_nonzero(apart),
        "pairs": pairs,
        "ratings": model.judgements,
        **measures,
        "shuffles": len(shuffled),
        "p_value": p_value,
        "found": p_value <= BEYOND_CHANCE,
    }
    return pd.DataFrame([row])


def has_structure(structure: pd.DataFrame) -> bool:
    return bool(structure["found"].iloc[0])


def beside_shuffles(row: pd.Series, task: Task) -> str:
    """The row of `check_structure`, as a clause."""
    axes = row["dimensions"]
    if "strength" in row:
        strength = number(row["strength"], 1)
        return f"the strongest {axes}-D pattern is {strength} times as strong as in shuffled {task.name}"
    fit, by_chance = told_apart(row["stress"], row["stress_shuffled"])
    return f"a {axes}-D interval fit has a stress of {fit}, against {by_chance} for shuffled {task.name}"


def is_trusted(stress: pd.DataFrame, structure: pd.DataFrame, axes: int) -> bool:
    """Whether anything can be read from the space of this dimensionality."""
    return has_structure(structure) and not is_degenerate(stress, axes)


def _shuffles(model: SpaceModel, axes: int, seed: int, numbers: range, n_jobs: int) -> np.ndarray:
    tasks = [(model, axes, seed, numbers[at : at + _PER_TASK]) for at in range(0, len(numbers), _PER_TASK)]
    return np.concatenate(run_tasks(_measure_shuffles, tasks, n_jobs))


def _measure_shuffles(model: SpaceModel, axes: int, seed: int, numbers: range) -> list[float]:
    return [model.shuffled(stream(seed, "structure", at)).orderliness(axes, seed) for at in numbers]
