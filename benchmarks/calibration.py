"""How often the default verdicts hold, on simulated studies whose truth is known."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.spatial.distance import pdist

import analysis
from analysis.steps.spaces import map_dimensions
from analysis.steps.structure import has_structure
from benchmarks.boards import random_boards
from benchmarks.choices import random_choices
from benchmarks.harness import heading, row

SIZES = (8, 12, 20, 60)
NOISES = ("even", "skewed", "one matrix", "biased raters")
TASKS = ("most alike", "odd one out", "sorts", "arrangements")
_RATERS = 8


def noise_study(items: int, seed: int, kind: str = "even") -> dict[str, pd.DataFrame]:
    """Random ratings on a scale of 1 to 7, with six random features and random categories.

    Biased raters each see half of the items, and use their own part of the scale.
    """
    rng = np.random.default_rng([items, seed])
    raters = {"one matrix": 1, "biased raters": 3 * _RATERS}.get(kind, _RATERS)
    chances = [0.6, 0.15, 0.1, 0.05, 0.04, 0.03, 0.03] if kind == "skewed" else None
    values = rng.choice(np.arange(1.0, 8), (raters, items * (items - 1) // 2), p=chances)
    if kind == "biased raters":
        seen, (first, second) = rng.random((raters, items)).argsort(axis=1) < items // 2, np.triu_indices(items, 1)
        values = np.where(seen[:, first] & seen[:, second], values + rng.integers(7, size=(raters, 1)), np.nan)
    return _tables(values, rng.normal(size=(items, 6)), rng.permutation(items) % 2)


def planted_study(items: int, seed: int, real_labels: bool = True) -> dict[str, pd.DataFrame]:
    """Noisy distances on a plane. The two features are its axes and the categories its halves, or else all random."""
    rng = np.random.default_rng([items, seed])
    points = rng.normal(size=(items, 2))
    values = (pdist(points) + rng.normal(scale=0.7, size=(_RATERS, items * (items - 1) // 2))).round(1)
    if real_labels:
        return _tables(values, points, points[:, 0] > np.median(points[:, 0]))
    return _tables(values, rng.normal(size=(items, 100)), rng.permutation(items) % 2)


def _tables(values: np.ndarray, features: np.ndarray, categories: np.ndarray) -> dict[str, pd.DataFrame]:
    names = np.array([f"i{at}" for at in range(len(features))])
    (first, second), (rater, pair) = np.triu_indices(len(names), 1), np.nonzero(~np.isnan(values))
    ratings = {"rater": rater, "item_a": names[first[pair]], "item_b": names[second[pair]]}
    return {
        "ratings": pd.DataFrame(ratings | {"rating": values[rater, pair]}),
        "features": pd.DataFrame(features).add_prefix("f").assign(item=names),
        "items": pd.DataFrame({"item": names, "category": np.where(categories, "x", "y")}),
    }


def noise_of_task(task: str, items: int, seed: int) -> dict[str, Any]:
    """As `noise_study`, with random choices, piles or places in place of the ratings."""
    entries: dict[str, Any] = noise_study(items, seed)
    del entries["ratings"]
    if task in ("sorts", "arrangements"):
        return entries | {task: random_boards(task, items, 20, seed)}
    return entries | {"choices": random_choices(items, task, seed), "choices_are": task}


def default_verdicts(frames: dict[str, Any], **parameters: Any) -> pd.DataFrame:
    """The claims table, by claim. It lacks the held-out kappas, which can only confirm what beat chance in sample."""
    study = analysis.make_study(**frames, ratings_are="dissimilarities", parameters=parameters)
    spaces, stress, item_stress = analysis.fit_spaces(study, n_jobs=1)
    dimensionality = analysis.choose_dimensions(analysis.held_out_pairs(study, n_jobs=1), stress)
    return analysis.judge_claims(
        study,
        stress,
        dimensionality,
        analysis.score_distances(study, spaces, dimensionality, n_jobs=1),
        analysis.score_directions(study, spaces, item_stress).directions,
        regions=analysis.score_regions(study, spaces, 1, item_stress).regions,
        structure=analysis.check_structure(study, 1, item_stress),
    ).set_index("claim")


def _verdicts_of(studies: list[dict[str, pd.DataFrame]]) -> list[pd.DataFrame]:
    return Parallel(-1)(delayed(default_verdicts)(frames, seed=seed, n_init=16) for seed, frames in enumerate(studies))


def _any_claim_holds(frames: dict[str, pd.DataFrame], seed: int) -> bool:
    """No claim is judged without structure, so most studies of noise need no further step."""
    parameters = {"seed": seed, "n_init": 16}
    study = analysis.make_study(**frames, ratings_are="dissimilarities", parameters=parameters)
    item_stress = analysis.fit_spaces(
        study, n_jobs=1, dimensions=map_dimensions(study.parameters.dimensions)
    ).item_stress
    if not has_structure(analysis.check_structure(study, 1, item_stress)):
        return False
    return default_verdicts(frames, **parameters)["verdict"].eq("holds").any()


def verdicts() -> None:
    _on_noise(100)
    _on_a_plane(50)


def _on_noise(count: int) -> None:
    heading(f"Simulated noise: studies in {count} with any claim that holds", "items", *NOISES)
    for items in SIZES:
        tasks = [
            [delayed(_any_claim_holds)(noise_study(items, seed, kind), seed) for seed in range(count)]
            for kind in NOISES
        ]
        row(items, *(sum(Parallel(-1)(own)) for own in tasks))


def other_tasks(count: int = 50) -> None:
    title = f"Simulated noise: studies in {count} with a claim that holds, and with a chosen dimensionality"
    heading(title, "items", *TASKS)
    for items in SIZES:
        outcomes = [Parallel(-1)(delayed(_errors)(task, items, seed) for seed in range(count)) for task in TASKS]
        row(items, *(", ".join(map(str, np.sum(own, axis=0))) for own in outcomes))


def _errors(task: str, items: int, seed: int) -> tuple[bool, bool]:
    entries = noise_of_task(task, items, seed)
    study = analysis.make_study(**entries, parameters={"seed": seed, "n_init": 16, "dimensions": [2, 3]})
    dimensionality = analysis.choose_dimensions(analysis.held_out_pairs(study, 1), analysis.fit_spaces(study, 1).stress)
    return _any_claim_holds(entries, seed), dimensionality["chosen"].any()


def _on_a_plane(count: int) -> None:
    columns = "structure", "held-out tau", "the first feature", "compact", "less overlap", "beats its own axes"
    heading(f"A simulated plane: studies in {count} in which a claim holds", "items", *columns, "any random label")
    for items in SIZES:
        real = _verdicts_of([planted_study(items, seed) for seed in range(count)])
        holds = sum(table[["verdict", "verdict_held_out"]].eq("holds").astype(int) for table in real)
        random = _verdicts_of([planted_study(items, seed, real_labels=False) for seed in range(count)])
        row(
            items,
            *holds.loc["Distance tracks dissimilarity"],
            holds.loc["f0 is a direction", "verdict"],
            *holds["verdict"].filter(like="Categories"),
            *holds["verdict"].filter(like="better than"),
            sum(
                table["verdict"].filter(regex="direction|Categories").isin(["holds", "weak"]).any() for table in random
            ),
        )
