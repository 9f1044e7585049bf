"""Simulated sorts and arrangements, and how near their spaces come to the truth."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans

import analysis
from analysis.steps.dimensionality import chosen_dimensions
from benchmarks.harness import heading, row

Made = tuple[pd.DataFrame, pd.DataFrame]  # the judgements, and the true points by item
_SEEDS = 8


def _boards(
    items: int, axes: int, people: int, seed: int, share: float, noise: float, place: Callable[..., dict]
) -> Made:
    """Each person gets a `share` of the items, weighs the axes in their own way, and sees each item with noise."""
    rng = np.random.default_rng(seed)
    truth = pd.DataFrame(rng.normal(size=(items, axes)), [f"i{at}" for at in range(items)])
    tables = []
    for person in range(people):
        own = truth.iloc[np.sort(rng.permutation(items)[: round(share * items)])]
        seen = own.to_numpy() * rng.lognormal(sigma=0.3, size=axes) + rng.normal(scale=noise, size=own.shape)
        tables.append(pd.DataFrame({"rater": f"p{person}", "item": own.index, **place(seen, rng)}))
    return pd.concat(tables, ignore_index=True), truth


def simulated_sorts(
    items: int, axes: int, people: int, seed: int = 0, share: float = 1, noise: float = 0.4, by: str = "linkage"
) -> Made:
    """Three to eight piles, by joining the nearest items, by k-means, or round a few items picked at random."""

    def piles(seen: np.ndarray, rng: np.random.Generator) -> dict:
        count = min(rng.integers(3, 9), len(seen) - 1)
        if by == "linkage":
            return {"pile": fcluster(linkage(seen, "average"), count, "maxclust")}
        if by == "means":
            return {"pile": KMeans(count, n_init=1, random_state=rng.integers(2**31)).fit_predict(seen)}
        return {"pile": np.linalg.norm(seen[:, None] - rng.permutation(seen)[:count], axis=2).argmin(axis=1)}

    return _boards(items, axes, people, seed, share, noise, piles)


def simulated_arrangements(
    items: int, axes: int, people: int, seed: int = 0, share: float = 1, noise: float = 0.4
) -> Made:
    """The two directions in which a person's items differ most, on a table of any size."""

    def places(seen: np.ndarray, rng: np.random.Generator) -> dict:
        centred = seen - seen.mean(axis=0)
        x, y = np.linalg.svd(centred, full_matrices=False)[2][:2] @ centred.T * rng.lognormal(3)
        return {"x": x, "y": y}

    return _boards(items, axes, people, seed, share, noise, places)


def recovery(kind: str, made: Made, **parameters: str) -> float:
    """The correlation of the report's distances with the true ones, in the true dimensionality."""
    table, truth = made
    study = analysis.make_study(**{kind: table}, parameters={"dimensions": [truth.shape[1]], **parameters})
    (space,) = analysis.fit_spaces(study).spaces.values()
    return float(np.corrcoef(pdist(space), pdist(truth.loc[space.index]))[0, 1])


def chosen(kind: str, made: Made) -> int | None:
    study = analysis.make_study(**{kind: made[0]}, parameters={"dimensions": [1, 2, 3, 4, 5, 6], "n_init": 16})
    return chosen_dimensions(
        analysis.choose_dimensions(analysis.held_out_pairs(study), analysis.fit_spaces(study).stress)
    )


def boards() -> None:
    columns = (
        "items",
        "dimensions",
        "people",
        "share of the items",
        "the report",
        "ordinal stress",
        "true dimensions chosen",
    )
    heading(f"Simulated studies: correlation with the true distances, mean of {_SEEDS}", "task", *columns)
    designs = [(15, 2, 20, 1), (30, 3, 30, 1), (60, 4, 40, 1), (60, 3, 60, 1 / 3)]
    makers: dict[str, Callable[..., Made]] = {
        "sorts, by joining": simulated_sorts,
        "sorts, round examples": lambda *design, share: simulated_sorts(*design, share=share, by="examples"),
        "sorts, by k-means": lambda *design, share: simulated_sorts(*design, share=share, by="means"),
        "arrangements": simulated_arrangements,
    }
    for name, make in makers.items():
        kind = name.partition(",")[0]
        for *design, share in designs:
            made = [make(*design, seed, share=share) for seed in range(_SEEDS)]
            ours, theirs = (
                np.array([recovery(kind, one, **how) for one in made]) for how in ({}, {"level": "ordinal"})
            )
            right = f"{sum(chosen(kind, one) == design[1] for one in made)} of {_SEEDS}"
            row(name, *design, f"{share:.0%}", f"{ours.mean():.3f}", f"{theirs.mean():.3f}", right)


def random_boards(kind: str, items: int, people: int, seed: int) -> pd.DataFrame:
    """Piles or places that have nothing to do with the items. Piles differ in number and in size."""
    rng = np.random.default_rng([items, seed])
    rater, item = np.indices((people, items)).reshape(2, -1)
    table = pd.DataFrame({"rater": rater, "item": [f"i{at}" for at in item]})
    if kind == "arrangements":
        return table.assign(x=rng.standard_t(4, len(table)), y=rng.normal(size=len(table)))
    shares = [rng.dirichlet(np.full(rng.integers(2, 8), 2)) for _ in range(people)]
    return table.assign(pile=np.concatenate([rng.choice(len(own), items, p=own) for own in shares]))
