"""Are categories small, convex and separate?"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.parallel import run_tasks
from analysis.scaling.descent import normalised
from analysis.stats.hulls import overlap_and_spread
from analysis.stats.permutations import item_permutations, plain_p_values
from analysis.stats.streams import stream
from analysis.steps.spaces import Spaces, points_of, set_apart
from analysis.study.chance import FEWEST_SHUFFLES, fewest_permutations
from analysis.study.model import Study

_HULL_WORK = 3e7  # shuffles × items², of which the time is a fixed multiple
_MOST_ITEMS_IN_FULL = 600
_SHUFFLES_PER_TASK = 250


class Regions(NamedTuple):
    regions: pd.DataFrame
    regions_split: pd.DataFrame


def score_regions(
    study: Study,
    spaces: Spaces,
    n_jobs: int = -1,
    item_stress: pd.DataFrame | None = None,
    *,
    n_permutations: int | None = None,
    split_by: str | None = None,
    seed: int | None = None,
) -> Regions:
    """Overlap and size of the categories, beside shuffled labels and normally distributed points.

    Overlap counts each item once for every other category whose convex hull holds it. Size is the mean distance of
    an item from its category's centroid. `flat` marks spaces in which no hull has a volume. The second table
    splits the categories by the attribute `split_by`. Items that `item_stress` sets apart are left out.
    """
    study = study.under(n_permutations=n_permutations, split_by=split_by, seed=seed)
    used = study.parameters
    categories = study.require("categories")[~set_apart(study, item_stress)].dropna()
    split = study.attributes[used.split_by] if used.split_by and study.attributes is not None else None
    affordable = max(_HULL_WORK / len(categories) ** 2, FEWEST_SHUFFLES, fewest_permutations(study.claims))
    shuffles = int(min(used.n_permutations, affordable))
    return measure_regions(spaces, categories, split, shuffles=shuffles, seed=used.seed, n_jobs=n_jobs)


@cached
def measure_regions(
    spaces: Spaces, categories: pd.Series, split: pd.Series | None, *, shuffles: int, seed: int, n_jobs: int = -1
) -> Regions:
    categories, edges = by_category(categories)
    sizes = np.diff(edges)
    groups = _groups(categories, split)
    clouds = points_of(spaces, categories.index)
    chunks = [(at, min(_SHUFFLES_PER_TASK, shuffles - at)) for at in range(0, shuffles, _SHUFFLES_PER_TASK)]
    tasks = [(points, edges, seed, *chunk) for points in clouds.values() for chunk in chunks]
    nulls = iter(run_tasks(_null_scores, tasks, n_jobs))
    rows = []
    for axes, points in clouds.items():
        observed = overlap_and_spread(points[None], edges)
        shuffled, random = np.concatenate([next(nulls) for _ in chunks], axis=2)
        for group, chosen in groups:
            overlaps, spreads = zip(
                *(own[..., chosen].sum(axis=2) for own in (observed, shuffled, random)), strict=True
            )
            row: dict[str, object] = {"group": group, "dimensions": axes}
            row |= _against_chance("overlap", *overlaps)
            row |= _against_chance("size", *(spread / sizes[chosen].sum() for spread in spreads))
            rows.append(row | {"flat": sizes[chosen].max() <= axes, "shuffles": shuffles})
    table = pd.DataFrame(rows).astype({"overlap": int})
    whole = table["group"].isna()
    return Regions(table[whole].drop(columns="group"), table[~whole])


def by_category(categories: pd.Series) -> tuple[pd.Series, np.ndarray]:
    """The items that have a category, grouped by it, and the edges of the groups."""
    categories = categories.dropna().sort_values(kind="stable")
    return categories, np.r_[0, categories.groupby(categories).size().cumsum()]


def _against_chance(name: str, observed: np.ndarray, shuffled: np.ndarray, random: np.ndarray) -> dict[str, object]:
    return {
        name: observed[0],
        f"{name}_shuffled": shuffled.mean(),
        f"{name}_random": random.mean(),
        f"{name}_p": plain_p_values(-observed, -shuffled),  # lower is better
    }


def _null_scores(points: np.ndarray, edges: np.ndarray, seed: int, first: int, count: int) -> np.ndarray:
    rng = stream(seed, "regions", points.shape[1], first)
    shuffled = points[item_permutations(len(points), count, rng)]
    random = normalised(rng.normal(size=shuffled.shape))
    stride = math.ceil((len(points) / _MOST_ITEMS_IN_FULL) ** 2)  # a noisier null, and so a more cautious test
    return np.array([overlap_and_spread(cloud, edges, stride) for cloud in (shuffled, random)])


def _groups(categories: pd.Series, split: pd.Series | None) -> list[tuple[str | None, np.ndarray]]:
    """All categories, then those of each value of `split`. A category whose members differ is "mixed"."""
    groups: list[tuple[str | None, np.ndarray]] = [(None, np.ones(categories.nunique(), bool))]
    if split is not None:
        values = split.fillna("blank").groupby(categories)
        own = values.first().where(values.nunique() == 1, "mixed")
        groups += [(value, (own == value).to_numpy()) for value in sorted(own.unique())]
    return groups
