"""`RatingMDS` beside stress: on held-out raters of real studies, and on simulated studies whose truth is known."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from scipy.stats import kendalltau, sem, zscore
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold, cross_val_predict

import analysis
from analysis.steps.dimensionality import focus_dimensions
from benchmarks.harness import heading, in_fresh_process, row, timed, vegan

_SPLITS = 5
_HELD_OUT = 0.3
_DIMENSIONS = (2, 3, 4, 5, 6, 8, 10)
Trial = Callable[..., tuple[np.ndarray, ...]]


class Simulated(NamedTuple):
    table: pd.DataFrame  # dissimilarities from 1 to 7; items and raters are numbers
    points: np.ndarray
    flags: np.ndarray  # by rater


def simulated_ratings(items: int, axes: int, raters: int, each: int, seed: int = 0, bad: float = 0.1) -> Simulated:
    """A logistic link, heavy-tailed noise and a rounded scale, none of which the model assumes.

    A share of the raters is `bad`: in turn reversed, random and constant.
    """
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(items, axes)) * np.linspace(1.2, 0.8, axes) / np.sqrt(axes)
    rater = np.repeat(np.arange(raters), each)
    one = rng.integers(items, size=len(rater))
    other = (one + rng.integers(1, items, size=len(rater))) % items
    felt = np.tanh(1.3 * (np.linalg.norm(points[one] - points[other], axis=1) - 1.1))
    offset, slope, noise = (rng.uniform(*ends, raters)[rater] for ends in ((3.2, 4.8), (1.5, 3), (0.6, 1.1)))
    rating = (offset + slope * felt + noise * rng.standard_t(5, len(rater))).round().clip(1, 7)
    flags = np.full(raters, "", object)
    flags[: round(bad * raters)] = np.resize(["reversed", "random", "constant"], round(bad * raters))
    instead = {"reversed": 8 - rating, "random": rng.integers(1, 8, len(rater)), "constant": 4}
    rating = np.select([(flags == flag)[rater] for flag in instead], list(instead.values()), rating)
    return Simulated(pd.DataFrame({"rater": rater, "item_a": one, "item_b": other, "rating": rating}), points, flags)


def likelihood_fit(table: pd.DataFrame, axes: int) -> "analysis.RatingMDS":
    return analysis.RatingMDS(axes, ratings_are="dissimilarities", random_state=0, n_jobs=1).fit(table)


def study_of(table: pd.DataFrame, **parameters: object) -> "analysis.Study":
    ratings = table[["rater", "item_a", "item_b", "rating"]]
    return analysis.make_study(ratings=ratings, ratings_are="dissimilarities", missing=[], parameters=parameters)


def default_space(table: pd.DataFrame) -> pd.DataFrame:
    """The space that a report would choose."""
    study = study_of(table)
    spaces, stress, _ = analysis.fit_spaces(study)
    return spaces[focus_dimensions(analysis.choose_dimensions(analysis.held_out_pairs(study), stress))]


def by_trial(fit_ratings: Trial, table: pd.DataFrame, axes: int) -> pd.DataFrame:
    """A peer's space, from a classical start. It takes items, raters, standard scores, a start and a penalty."""
    matrix = mean_matrix(table)
    one, other = (matrix.index.get_indexer(table[end]) for end in ("item_a", "item_b"))
    filled = matrix.fillna(table["rating"].mean()).to_numpy() - table["rating"].min()
    start = analysis.classical_scaling(filled * (1 - np.eye(len(filled))), axes)
    ends = np.minimum(one, other), np.maximum(one, other)
    scores = zscore(table["rating"].to_numpy(float))
    points = fit_ratings(*ends, pd.factorize(table["rater"])[0], scores, start / np.sqrt(start.var(axis=0).sum()), 30)[
        0
    ]
    return pd.DataFrame(points, matrix.index)


def mean_matrix(table: pd.DataFrame) -> pd.DataFrame:
    both_ways = pd.concat([table, table.rename(columns={"item_a": "item_b", "item_b": "item_a"})])
    return both_ways.pivot_table("rating", "item_a", "item_b")


def likeness(one: np.ndarray, other: np.ndarray) -> float:
    """The correlation of two spaces' distances."""
    return float(np.corrcoef(pdist(one), pdist(other))[0, 1])


def _large_fit() -> tuple[float, float]:
    made = simulated_ratings(5000, 10, 4000, 500)
    start = time.perf_counter()
    fit = likelihood_fit(made.table, 10)
    return time.perf_counter() - start, likeness(fit.embedding_[:1000], made.points[:1000])


def simulated() -> None:
    columns = "correlation with the truth", "by stress", "bad raters flagged", "and as the right kind", "good flagged"
    heading("Simulated ratings, a tenth of the raters bad: means of ten studies", "study", *columns)
    for size in ((30, 2, 30, 60), (100, 4, 60, 100), (200, 6, 100, 200)):
        scores = []
        for seed in range(100, 110):
            table, points, flags = simulated_ratings(*size, seed)
            fit = likelihood_fit(table, size[1])
            by_stress = analysis.MDS(size[1], n_init=16, random_state=0).fit_transform(mean_matrix(table))
            found, is_bad = fit.raters_["flag"].to_numpy(), flags != ""
            flagged = (found != "")[is_bad].mean(), (found == flags)[is_bad].mean(), (found != "")[~is_bad].mean()
            scores.append((likeness(fit.embedding_, points), likeness(by_stress, points), *flagged))
        means = np.mean(scores, axis=0)
        name = "{} items in {}-D, {} raters of {} pairs".format(*size)
        row(name, *(f"{mean:.2f}" for mean in means[:2]), *(f"{mean:.1%}" for mean in means[2:]))
    heading("5,000 simulated items, 2 million ratings, 10-D", "wall s", "peak GB", "correlation with the truth")
    (seconds, correlation), peak = in_fresh_process(_large_fit)
    row(f"{seconds:.1f}", f"{peak:.2f}", f"{correlation:.2f}")


def _studies(outside: Path) -> dict[str, pd.DataFrame]:
    """Each as dissimilarities."""
    colours = pd.read_csv(outside / "colours/ratings.csv.gz").set_axis(
        ["group", "rater", "item_a", "item_b", "rating"], axis=1
    )
    similarities = {
        "shapes": analysis.load_study("shapes").ratings.table(),
        "rocks": pd.read_csv(outside / "rocks/ratings.csv"),
        "30 rocks": pd.read_csv(outside / "rocks/ratings_30.csv"),
    }
    studies = {name: table.assign(rating=-table["rating"]) for name, table in similarities.items()}
    studies |= {f"colours, {group}": table for group, table in colours.groupby("group")}
    for name in ("mur92", "kubilius_fonts", "helm"):
        studies[name] = pd.read_csv(outside / name / "ratings.csv").rename(columns={"dissimilarity": "rating"})
    as_text = {"item_a": str, "item_b": str}
    return {name: table[table["item_a"] != table["item_b"]].astype(as_text) for name, table in studies.items()}


def _tau(space: pd.DataFrame, matrix: pd.DataFrame) -> float:
    means = matrix.reindex(index=space.index, columns=space.index).to_numpy()[np.triu_indices(len(space), 1)]
    return kendalltau(pdist(space)[~np.isnan(means)], means[~np.isnan(means)].round(9)).statistic


def _frame(fit: "analysis.MDS | analysis.RatingMDS") -> pd.DataFrame:
    return pd.DataFrame(fit.embedding_, fit.labels_)


def _split_taus(table: pd.DataFrame, seed: int, trial: Trial | None) -> dict[str, list[float]]:
    """For each way of fitting, a tau for each dimensionality that it may choose from in hindsight."""
    raters = np.random.default_rng(seed).permutation(table["rater"].unique())
    test, train = np.split(raters, [round(_HELD_OUT * len(raters))])
    held_out, whole, quarter = (
        table[table["rater"].isin(own)] for own in (test, train, train[: max(2, round(len(train) / 4))])
    )
    matrix = mean_matrix(whole)
    matrix = matrix - matrix.min(axis=None) + 1
    most = min(10, len(matrix) // 3)
    dimensions = [axes for axes in _DIMENSIONS if axes <= most]
    spaces = {
        "vegan": [pd.DataFrame(vegan(matrix.to_numpy(), axes, 4)[1], matrix.index) for axes in dimensions],
        "MDS": list(map(_frame, analysis.MDS(n_init=16, random_state=0).sweep(matrix, dimensions).values())),
        "RatingMDS": [_frame(likelihood_fit(whole, most))],
        "the report": [default_space(whole)],
        "a quarter: RatingMDS": [_frame(likelihood_fit(quarter, most))],
        "a quarter: the report": [default_space(quarter)],
    }
    if trial:
        spaces["the trial"] = [by_trial(trial, whole, most)]
    truth = mean_matrix(held_out)
    return {name: [_tau(space, truth) for space in own] for name, own in spaces.items()}


def held_out_raters(outside: Path, trial: Trial | None) -> None:
    """Stress gets its best dimensionality in hindsight. `RatingMDS` gets 10, or a third of the items if fewer."""
    for at, (name, table) in enumerate(_studies(outside).items()):
        splits = pd.DataFrame([_split_taus(table, seed, trial) for seed in range(100, 100 + _SPLITS)])
        taus = splits.apply(lambda own: np.stack(own)[:, np.stack(own).mean(axis=0).argmax()])
        if at == 0:
            title = f"Kendall's tau with the pair means of held-out raters: means of {_SPLITS} splits"
            heading(title, "study", *taus.columns, "the report's lead over MDS")
        lead = taus["the report"] - taus["MDS"]
        row(name, *(f"{mean:.3f}" for mean in taus.mean()), f"{lead.mean():+.3f} ± {sem(lead):.3f}")


def rocks(outside: Path, trial: Trial | None) -> None:
    heading("The rocks in 8-D", "space", "correlation with the authors'", "held-out R² of the features", "CPU s")
    table = _studies(outside)["rocks"]
    likelihood_fit(table, 8)  # which loads the kernels
    seconds, fit = timed(likelihood_fit, table, 8, repeats=5)
    stress_seconds, mds = timed(analysis.MDS(8, random_state=0, n_jobs=1).fit, mean_matrix(table))
    theirs, features = (
        pd.read_csv(outside / "rocks" / name, index_col="item", dtype={"item": str}).loc[fit.labels_]
        for name in ("published_mds_8d.csv", "feature_ratings.csv")
    )
    features = (features - features.mean()) / features.std()
    spaces = {"RatingMDS": (seconds, _frame(fit)), "MDS": (stress_seconds, _frame(mds)), "authors'": (0, theirs)}
    if trial:
        spaces["the trial"] = timed(by_trial, trial, table, 8, repeats=3)
    for name, (spent, space) in spaces.items():
        points = space.loc[fit.labels_].to_numpy()
        points = (points - points.mean(axis=0)) / np.sqrt(points.var(axis=0).sum())
        folds = KFold(10, shuffle=True, random_state=0)
        predicted = cross_val_predict(RidgeCV(np.logspace(-3, 2, 11)), points, features, cv=folds)
        r2 = 1 - ((features - predicted) ** 2).sum(axis=None) / (features**2).sum(axis=None)
        row(name, f"{likeness(points, theirs.to_numpy()):.3f}", f"{r2:.3f}", f"{spent:.2f}" if spent else "")
    print(f"\nThe report chooses {default_space(table).shape[1]}-D.")
