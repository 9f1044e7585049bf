"""Simulated groups of raters: how often those with one space are called different, and how well a stretch is found."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import analysis
from analysis.fitting.selection import model_of
from analysis.steps.common_space import group_numbers
from analysis.steps.groups import difference_tests
from benchmarks.harness import heading, row


class Group(NamedTuple):
    raters: int
    judgements: int  # by each
    noise: float
    saturation: float = 0.5  # how soon its ratings level off with distance
    steepness: float = 1  # above 1, it keeps to the ends of the scale
    pairs: tuple[float, float] = (0, 1)  # the part of all pairs that it is shown


DESIGNS = {
    "equal groups": (Group(20, 150, 0.4), Group(20, 150, 0.4)),
    "the smaller is noisier and rates less": (Group(40, 200, 0.3), Group(10, 80, 0.7)),
    "the smaller is better, with another scale": (Group(40, 60, 0.7), Group(8, 300, 0.3, 1.1)),
    "five against six": (Group(6, 300, 0.3), Group(5, 200, 0.6, 0.2)),
    "one keeps to the ends of the scale": (Group(20, 200, 0.2), Group(20, 200, 0.2, steepness=8)),
    "they judge different pairs": (Group(20, 200, 0.3, pairs=(0, 0.7)), Group(20, 200, 0.3, pairs=(0.3, 1))),
}


def simulated_groups(
    groups: tuple[Group, ...], stretch: float, seed: int, task: str = "ratings", items: int = 30, axes: int = 3
) -> tuple[dict[str, Any], pd.DataFrame]:
    """A study's entries, and the truth. The last group stretches the first axis, and each rater every axis a little."""
    rng = np.random.default_rng(seed)
    truth = pd.DataFrame(rng.normal(size=(items, axes)) / np.sqrt(axes), [f"i{at}" for at in range(items)])
    tables = []
    for at, group in enumerate(groups):
        for rater in range(group.raters):
            weights = rng.lognormal(sigma=0.1, size=axes)
            weights[0] *= stretch if at == len(groups) - 1 else 1
            table = _judged(truth * weights, group, task, rng)
            tables.append(table.assign(rater=f"{'abc'[at]}{rater}", group="abc"[at]))
    meaning = {"ratings": {"ratings_are": "similarities"}, "choices": {"choices_are": "most alike"}}.get(task, {})
    return {task: pd.concat(tables, ignore_index=True), **meaning}, truth


def _judged(seen: pd.DataFrame, group: Group, task: str, rng: np.random.Generator) -> pd.DataFrame:
    points, names = seen.to_numpy(), seen.index.to_numpy()
    if task == "sorts":
        points = points + rng.normal(scale=group.noise / 2, size=points.shape)
        examples = rng.permutation(points)[: round(3 / group.saturation)]
        return pd.DataFrame({"item": names, "pile": np.linalg.norm(points[:, None] - examples, axis=2).argmin(axis=1)})
    shown = rng.random((group.judgements, len(points))).argsort()[:, :3]
    if group.pairs != (0, 1):
        pairs = np.random.default_rng(0).permutation(np.transpose(np.triu_indices(len(points), 1)))
        own = rng.choice(pairs[slice(*(round(end * len(pairs)) for end in group.pairs))], group.judgements)
        third = [next(item for item in rest if item not in pair) for pair, rest in zip(own, shown, strict=True)]
        shown = np.c_[own, third]
    felt = np.linalg.norm(points[shown[:, 1:]] - points[shown[:, :1]], axis=2)
    felt += rng.normal(scale=group.noise, size=felt.shape)
    if task == "choices":
        table = pd.DataFrame(names[shown], columns=["anchor", "left", "right"])
        return table.assign(response=np.where(felt[:, 0] < felt[:, 1], "left", "right"))
    rating = np.round(rng.uniform(0, 1) + rng.uniform(6, 9) * np.exp(-group.saturation * felt[:, 0]))
    rating = (4.5 + group.steepness * (rating - 4.5)).round().clip(1, 7)
    return pd.DataFrame({"item_a": names[shown[:, 0]], "item_b": names[shown[:, 1]], "rating": rating})


def outcome(groups: tuple[Group, ...], stretch: float, seed: int, task: str, **truth_has: int) -> tuple[float, ...]:
    """The p-value; and the first direction's stretch, whether its interval holds the truth, and its r with the axis."""
    entries, truth = simulated_groups(groups, stretch, seed, task, **truth_has)
    study = analysis.make_study(**entries, parameters={"dimensions": [3], "n_init": 4, "seed": seed})
    space = analysis.fit_spaces(study, 1).spaces[3]
    model = model_of(study).screened()
    p_values = difference_tests(model, group_numbers(model, study.groups)[0], space.to_numpy(), 499, seed)
    if stretch == 1 or not len(p_values):
        return (p_values[0] if len(p_values) else 1.0,)
    stretches, positions = analysis.stretch_groups(study, space)
    first = stretches.iloc[0]
    along = positions[positions["direction"] == 1].set_index("item")["position"]
    found, low, high = (
        first[["stretch", "low", "high"]] if first["group_b"] == "b" else 1 / first[["stretch", "high", "low"]]
    )
    return p_values[0], found, low <= stretch <= high, abs(along.corr(truth[0]))


def groups(alike: int = 100, stretched: int = 40) -> None:
    columns = f"one space: called different, of {alike}", f"a stretch of 0.7: found, of {stretched}", "median stretch"
    heading("Simulated groups, 30 items in 3-D", "task", "groups", *columns, "covered, of those found", "direction's r")
    cases = [("ratings", name) for name in DESIGNS] + [(task, list(DESIGNS)[1]) for task in ("choices", "sorts")]
    for task, name in cases:
        same, other = (
            np.array(Parallel(-1)(delayed(outcome)(DESIGNS[name], stretch, seed, task) for seed in range(count)))
            for stretch, count in ((1, alike), (0.7, stretched))
        )
        found = other[other[:, 0] <= 0.05]
        medians = np.median(found, axis=0) if len(found) else np.full(4, np.nan)
        cells = f"{medians[1]:.2f}", f"{found[:, 2].sum():.0f}", f"{medians[3]:.2f}"
        row(task, name, np.count_nonzero(same <= 0.05), len(found), *cells)
