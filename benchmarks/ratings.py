"""`RatingMDS` beside stress: on held-out raters of real studies, and on simulated studies whose truth is known."""

import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from scipy.stats import kendalltau, sem
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold, cross_val_predict

import analysis
from benchmarks.harness import heading, in_fresh_process, row, timed, vegan

_SPLITS = 5
_HELD_OUT = 0.3
_DIMENSIONS = (2, 3, 4, 5, 6, 8, 10)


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
    return {name: table[table["item_a"] != table["item_b"]] for name, table in studies.items()}


def _tau(points: np.ndarray, items: pd.Index, matrix: pd.DataFrame) -> float:
    means = matrix.reindex(index=items, columns=items).to_numpy()[np.triu_indices(len(items), 1)]
    return kendalltau(pdist(points)[~np.isnan(means)], means[~np.isnan(means)].round(9)).statistic


def held_out_raters(outside: Path) -> None:
    """Stress gets its best dimensionality in hindsight. `RatingMDS` gets 10, or a third of the items if fewer."""
    columns = "vegan", "MDS", "RatingMDS", "its lead over MDS", "RatingMDS, a quarter of the raters"
    heading(f"Kendall's tau with the pair means of held-out raters: means of {_SPLITS} splits", "study", *columns)
    for name, table in _studies(outside).items():
        by_vegan, by_mds, by_likelihood = [], [], []
        for seed in range(100, 100 + _SPLITS):
            raters = np.random.default_rng(seed).permutation(table["rater"].unique())
            test, train = np.split(raters, [round(_HELD_OUT * len(raters))])
            truth, matrix = (mean_matrix(table[table["rater"].isin(own)]) for own in (test, train))
            matrix = matrix - matrix.min(axis=None) + 1
            most = min(10, len(matrix) // 3)
            dimensions = [axes for axes in _DIMENSIONS if axes <= most]
            by_vegan.append([_tau(vegan(matrix.to_numpy(), axes, 4)[1], matrix.index, truth) for axes in dimensions])
            sweep = analysis.MDS(n_init=16, random_state=0).sweep(matrix, dimensions)
            by_mds.append([_tau(fit.embedding_, fit.labels_, truth) for fit in sweep.values()])
            quarter = train[: max(2, round(len(train) / 4))]
            fits = [likelihood_fit(table[table["rater"].isin(own)], most) for own in (train, quarter)]
            by_likelihood.append([_tau(fit.embedding_, fit.labels_, truth) for fit in fits])
        peer, stress = (np.array(taus)[:, np.mean(taus, axis=0).argmax()] for taus in (by_vegan, by_mds))
        with_all, with_quarter = np.transpose(by_likelihood)
        lead = f"{np.mean(with_all - stress):+.3f} ± {sem(with_all - stress):.3f}"
        row(name, *(f"{taus.mean():.3f}" for taus in (peer, stress, with_all)), lead, f"{with_quarter.mean():.3f}")


def rocks(outside: Path) -> None:
    heading("The rocks in 8-D", "space", "correlation with the authors'", "held-out R² of the features", "CPU s")
    table = _studies(outside)["rocks"]
    likelihood_fit(table, 8)  # which loads the kernels
    seconds, fit = timed(likelihood_fit, table, 8, repeats=5)
    stress_seconds, mds = timed(analysis.MDS(8, random_state=0, n_jobs=1).fit, mean_matrix(table))
    theirs = pd.read_csv(outside / "rocks/published_mds_8d.csv", index_col="item").loc[fit.labels_].to_numpy()
    features = pd.read_csv(outside / "rocks/feature_ratings.csv", index_col="item").loc[fit.labels_]
    features = (features - features.mean()) / features.std()
    spaces = {"RatingMDS": (fit.embedding_, seconds), "MDS": (mds.embedding_, stress_seconds), "authors'": (theirs, 0)}
    for name, (points, spent) in spaces.items():
        points = (points - points.mean(axis=0)) / np.sqrt(points.var(axis=0).sum())
        folds = KFold(10, shuffle=True, random_state=0)
        predicted = cross_val_predict(RidgeCV(np.logspace(-3, 2, 11)), points, features, cv=folds)
        r2 = 1 - ((features - predicted) ** 2).sum(axis=None) / (features**2).sum(axis=None)
        row(name, f"{likeness(points, theirs):.3f}", f"{r2:.3f}", f"{spent:.2f}" if spent else "")
