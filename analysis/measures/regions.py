"""Are categories small, convex and separate?"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.measures.kernels.hulls import count_intruders
from analysis.measures.permutations import item_permutations, plain_p_values
from analysis.measures.spaces import Spaces, set_apart
from analysis.measures.streams import stream
from analysis.parallel import run_tasks
from analysis.scaling.descent import normalised
from analysis.study.chance import FEWEST_SHUFFLES, fewest_permutations
from analysis.study.model import Study

_HULL_WORK = 3e7  # shuffles × items², of which the time is a fixed multiple
_SHUFFLES_PER_TASK = 250


class Regions(NamedTuple):
    regions: pd.DataFrame
    regions_split: pd.DataFrame


def score_regions(study: Study, spaces: Spaces, n_jobs: int = -1, item_stress: pd.DataFrame | None = None) -> Regions:
    """Overlap and size of the categories, beside shuffled labels and normally distributed points.

    Overlap counts each item once for every other category whose convex hull holds it. Size is the mean distance of
    an item from its category's centroid. `flat` marks spaces in which no hull has a volume. The second table
    splits the categories by the attribute `split_by`. Items that `item_stress` sets apart are left out.
    """
    categories, edges = items_by_category(study, study.items[set_apart(study, item_stress)])
    sizes, seed = np.diff(edges), study.parameters.seed
    affordable = max(_HULL_WORK / len(categories) ** 2, FEWEST_SHUFFLES, fewest_permutations(study.claims))
    shuffles = int(min(study.parameters.n_permutations, affordable))
    clouds = {axes: space.loc[categories.index].to_numpy() for axes, space in spaces.items()}
    chunks = [(at, min(_SHUFFLES_PER_TASK, shuffles - at)) for at in range(0, shuffles, _SHUFFLES_PER_TASK)]
    tasks = [(points, edges, seed, *chunk) for points in clouds.values() for chunk in chunks]
    nulls, groups, rows = iter(run_tasks(_null_scores, tasks, n_jobs)), _groups(study, categories), []
    for axes, points in clouds.items():
        observed = overlap_and_spread(points[None], edges)
        shuffled, random = np.concatenate([next(nulls) for _ in chunks], axis=2)
        for group, chosen in groups:
            row: dict[str, object] = {"group": group, "dimensions": axes}
            for at, (measure, per) in enumerate((("overlap", 1), ("size", sizes[chosen].sum()))):
                value, by_shuffle, by_chance = (
                    part[at][:, chosen].sum(axis=1) / per for part in (observed, shuffled, random)
                )
                row |= {
                    measure: value[0],
                    f"{measure}_shuffled": by_shuffle.mean(),
                    f"{measure}_random": by_chance.mean(),
                }
                row[f"{measure}_p"] = plain_p_values(-value, -by_shuffle)  # lower is better
            rows.append(row | {"flat": sizes[chosen].max() <= axes, "shuffles": shuffles})
    table = pd.DataFrame(rows).astype({"overlap": int})
    whole = table["group"].isna()
    return Regions(table[whole].drop(columns="group").reset_index(drop=True), table[~whole].reset_index(drop=True))


def items_by_category(study: Study, left_out: Iterable[str] = ()) -> tuple[pd.Series, np.ndarray]:
    """The items that have a category, grouped by it, and the edges of the groups."""
    categories = study.require("categories").drop(list(left_out)).dropna().sort_values(kind="stable")
    return categories, np.r_[0, categories.groupby(categories).size().cumsum()]


def overlap_and_spread(clouds: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """2 × clouds × categories: intruders in the hull, and the members' summed distance from their centroid."""
    clouds, sizes = np.array(clouds, float, order="C"), np.diff(edges)
    counts = np.zeros((len(clouds), len(sizes)))
    count_intruders(clouds, edges.astype(np.int64), np.empty((clouds.shape[2] + 2, sizes.max() + 1)), counts)
    centroids = np.add.reduceat(clouds, edges[:-1], axis=1) / sizes[:, None]
    distances = np.linalg.norm(clouds - np.repeat(centroids, sizes, axis=1), axis=2)
    return np.array([counts, np.add.reduceat(distances, edges[:-1], axis=1)])


def _null_scores(points: np.ndarray, edges: np.ndarray, seed: int, first: int, count: int) -> np.ndarray:
    rng = stream(seed, "regions", points.shape[1], first)
    shuffled = points[item_permutations(len(points), count, rng)]
    return np.array(
        [overlap_and_spread(clouds, edges) for clouds in (shuffled, normalised(rng.normal(size=shuffled.shape)))]
    )


def _groups(study: Study, categories: pd.Series) -> list[tuple[str | None, np.ndarray]]:
    """All categories, then those of each value of `split_by`. A category whose members differ is "mixed"."""
    groups: list[tuple[str | None, np.ndarray]] = [(None, np.ones(categories.nunique(), bool))]
    if study.parameters.split_by and study.attributes is not None:
        values = study.attributes[study.parameters.split_by].fillna("blank").groupby(categories)
        own = values.first().where(values.nunique() == 1, "mixed")
        groups += [(value, (own == value).to_numpy()) for value in sorted(own.unique())]
    return groups
