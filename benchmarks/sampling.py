"""What the report says about a study's dimensions, error and raters, on simulated studies whose truth is known."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.spatial.distance import pdist
from scipy.stats import chi2

import analysis
from analysis.steps.dimensionality import chosen_dimensions
from benchmarks.harness import heading, row
from benchmarks.ratings import Simulated, likeness, simulated_ratings, study_of

_SEEDS = range(300, 320)
_METHODS = ("likelihood", "stress")


class Design(NamedTuple):
    name: str
    raters: int
    make: Callable[..., Simulated]  # takes the raters and the seed


def complete_ratings(items: int, axes: int, raters: int, seed: int = 0, blocks: int = 1) -> Simulated:
    """Each block of raters rates its share of all pairs. The noise is heavy-tailed, and acts before an exponential."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(items, axes)) / np.sqrt(axes)
    first, second = np.triu_indices(items, 1)
    block = rng.permutation(len(first)) % blocks
    rater, pair = np.nonzero(np.arange(raters)[:, None] % blocks == block)
    felt = pdist(points)[pair] * rng.uniform(0.8, 1.2, raters)[rater] + 0.35 * rng.standard_t(5, len(pair))
    rating = (8 - 8 * np.exp(-0.6 * felt) + rng.normal(0, 0.4, raters)[rater]).round().clip(1, 7)
    table = pd.DataFrame({"rater": rater, "item_a": first[pair], "item_b": second[pair], "rating": rating})
    return Simulated(table, points, np.full(raters, "", object))


def sparse(items: int, axes: int, raters: int, each: int) -> Design:
    name = f"{items} items in {axes}-D, {raters} raters of {each} pairs"
    return Design(name, raters, lambda raters, seed: simulated_ratings(items, axes, raters, each, seed))


def complete(items: int, axes: int, raters: int, blocks: int = 1) -> Design:
    share = "every pair" if blocks == 1 else f"1/{blocks} of the pairs"
    name = f"{items} items in {axes}-D, {raters} raters of {share}"
    return Design(name, raters, partial(complete_ratings, items, axes, blocks=blocks))


def in_true_order(space: pd.DataFrame) -> pd.DataFrame:
    return space.sort_index(key=lambda names: names.astype(int))


def chosen(made: Simulated, **parameters: object) -> int | None:
    study = study_of(made.table, **parameters)
    stress = analysis.fit_spaces(study, n_jobs=1).stress
    return chosen_dimensions(analysis.choose_dimensions(analysis.held_out_pairs(study, n_jobs=1), stress))


def coverage(made: Simulated, **parameters: object) -> float:
    """The share of the true positions that lie inside their 95% regions."""
    study = study_of(made.table, dimensions=made.points.shape[1], **parameters)
    spaces = analysis.fit_spaces(study, n_jobs=1).spaces
    ellipses = analysis.score_stability(study, spaces, analysis.resample_spaces(study, spaces, n_jobs=1)).ellipses
    space = in_true_order(spaces[made.points.shape[1]]).to_numpy()
    errors = (analysis.align(made.points, space) - space)[:, :2]
    covariances = in_true_order(ellipses.set_index("item"))[["var_1", "cov", "cov", "var_2"]].to_numpy()
    squares = np.einsum("ia,iab,ib->i", errors, np.linalg.inv(covariances.reshape(-1, 2, 2)), errors)
    return float(np.mean(squares <= chi2.ppf(0.95, 2)))


def planned_and_reached(design: Design, seed: int) -> list[float]:
    """The pilot's projections for its own raters and four times as many, each beside the truth. Then the raters that
    it asks for to reach 0.95, and what a study with that many reaches."""

    def reached(raters: int) -> float:
        made = design.make(raters, seed)
        space = analysis.fit_spaces(study_of(made.table, dimensions=axes, n_init=16), n_jobs=1).spaces[axes]
        return likeness(in_true_order(space).to_numpy(), made.points)

    pilot = design.make(design.raters, seed)
    axes = pilot.points.shape[1]
    recovery, needed = analysis.plan_raters(study_of(pilot.table), axes, n_jobs=1)
    if not len(needed):
        return [np.nan] * 6
    planned = recovery.set_index("raters")["recovery"]
    asked = needed.set_index("recovery")["raters"][0.95]
    sizes = design.raters, 4 * design.raters
    return [*(value for size in sizes for value in (planned[size], reached(size))), asked, reached(asked)]


def _over_seeds(measure: Callable[..., object], design: Design, **parameters: object) -> np.ndarray:
    return np.array(Parallel(-1)(delayed(measure)(design.make(design.raters, seed), **parameters) for seed in _SEEDS))


def dimensions() -> None:
    heading(f"Studies in {len(_SEEDS)} whose true dimensionality is chosen", "simulated study", *_METHODS)
    designs = sparse(50, 1, 20, 100), sparse(36, 2, 30, 80), complete(24, 3, 8), sparse(80, 3, 50, 120)
    for design in (*designs, sparse(100, 4, 60, 100), complete(50, 5, 24, 4), sparse(200, 6, 100, 200)):
        truth = design.make(design.raters, 0).points.shape[1]
        found = [_over_seeds(chosen, design, method=method, n_init=16) for method in _METHODS]
        row(design.name, *((own == truth).sum() for own in found))


def regions() -> None:
    heading(f"True positions inside their 95% regions, over {len(_SEEDS)} studies", "simulated study", *_METHODS)
    designs = complete(16, 2, 4), complete(24, 2, 20), complete(50, 2, 24, 6), sparse(36, 2, 30, 80)
    for design in (*designs, sparse(120, 2, 60, 80), sparse(50, 2, 120, 100), sparse(80, 3, 50, 120)):
        row(design.name, *(f"{_over_seeds(coverage, design, method=method).mean():.1%}" for method in _METHODS))


def planning() -> None:
    columns = "projected", "true", "4× the raters: projected", "true", "raters asked for 0.95", "they reach"
    heading(f"Recovery from a pilot: medians of {len(_SEEDS)} studies", "simulated pilot", *columns)
    for design in (sparse(36, 2, 10, 80), sparse(80, 3, 24, 120), sparse(100, 4, 40, 100), complete(50, 5, 12, 4)):
        found = np.nanmedian(Parallel(-1)(delayed(planned_and_reached)(design, seed) for seed in _SEEDS), axis=0)
        row(design.name, *(f"{value:.3f}" for value in found[:4]), f"{found[4]:.0f}", f"{found[5]:.3f}")
