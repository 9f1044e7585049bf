"""Comparing predictors: how often equally good ones are called different, and beside rsatoolbox."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.spatial.distance import pdist, squareform

import analysis
from benchmarks.groups import Group, simulated_groups
from benchmarks.harness import heading, row, timed

DESIGNS = {
    "20 items, 10 raters of 190 pairs": ("ratings", 20, Group(10, 190, 0.4)),
    "60 items, 40 raters of 100 pairs": ("ratings", 60, Group(40, 100, 0.4)),
    "30 items, 12 raters of 300 triplets": ("choices", 30, Group(12, 300, 0.4)),
}


def contest(study: "analysis.Study") -> Any:
    return analysis.compare_predictors(study, analysis.score_distances(study, {}, n_jobs=1))


def rivals(task: str, items: int, raters: Group, seed: int, noises: tuple[float, float]) -> Any:
    """Two predictors, each of which is the truth with so much noise of its own."""
    entries, truth = simulated_groups((raters,), 1, seed, task, items)
    rng = np.random.default_rng([seed, 1])
    models = {name: truth + rng.normal(scale=noise, size=truth.shape) for name, noise in zip("ab", noises, strict=True)}
    parameters = {"seed": seed} | ({"method": "stress"} if task == "ratings" else {})  # which screens no raters
    return contest(analysis.make_study(**entries, predictors=models, parameters=parameters))


def simulated(count: int = 100) -> None:
    columns = "equally good: called different", "their intervals that hold the mean score", "unequal: called different"
    heading(f"Simulated predictors, in {count} studies", "design", *columns)
    for name, design in DESIGNS.items():
        equal, unequal = (
            Parallel(-1)(delayed(rivals)(*design, seed, noises) for seed in range(studies))
            for noises, studies in (((0.3, 0.3), count), ((0.2, 0.45), count // 4))
        )
        scores = pd.concat([one.predictors for one in equal])
        mean = scores.filter(["tau", "accuracy"]).to_numpy().mean()
        called = [
            f"{sum(one.predictor_tests['p_value'].item() <= 0.05 for one in own)} of {len(own)}"
            for own in (equal, unequal)
        ]
        row(name, called[0], f"{np.mean((scores['low'] <= mean) & (mean <= scores['high'])):.0%}", called[1])


def beside_rsatoolbox(outside: Path, python: Path) -> None:
    """The predictors are one of the categories, and a noisy copy of the first rater's own matrix."""
    keys = {
        "ratings": outside / "mur92/ratings.csv",
        "ratings_are": "dissimilarities",
        "parameters": {"method": "stress"},
    }
    plain = analysis.make_study(**keys, items=outside / "mur92/categories.csv")
    by_rater = np.zeros((len(plain.raters), plain.ratings.rated_pairs))
    by_rater[plain.ratings.rater, plain.ratings.pair] = plain.ratings.values
    noisy = by_rater[0] * np.random.default_rng(0).lognormal(sigma=0.5, size=by_rater.shape[1])
    models = {"categories": pdist(pd.get_dummies(plain.categories) * 1.0), "one rater": noisy}
    squares = {name: pd.DataFrame(squareform(own), plain.items, plain.items) for name, own in models.items()}
    study = analysis.make_study(
        **keys, predictors={name: {"matrix": own, "are": "dissimilarities"} for name, own in squares.items()}
    )
    seconds, ours = timed(contest, study)
    ceiling = analysis.rater_agreement(study).ceiling.iloc[0]
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "in.npz"), Path(folder, "out.npz")
        np.savez(source, raters=by_rater, models=np.array(list(models.values())))
        subprocess.run(
            [python, Path(__file__).with_name("rsatoolbox_peer.py"), source, result], check=True, capture_output=True
        )
        theirs = dict(np.load(result))
    heading(
        "mur92: the mean Spearman correlation with a rater", "", *models, "ceiling", "p for their difference", "CPU s"
    )
    scores = ours.predictors.set_index("predictor").loc[list(models), "spearman_by_rater"]
    for name, own, ends, p_value, spent in (
        (
            "shape-space",
            scores,
            ceiling[["lower_by_ranks", "upper_by_ranks"]],
            ours.predictor_tests["p_value"].item(),
            seconds,
        ),
        ("rsatoolbox", theirs["scores"], theirs["ceiling"], theirs["p_values"][0, 1], theirs["seconds"]),
    ):
        row(
            name,
            *(f"{one:.4f}" for one in own),
            " to ".join(f"{end:.4f}" for end in ends),
            f"{p_value:.2g}",
            f"{spent:.1f}",
        )
