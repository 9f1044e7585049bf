"""How far raters agree, which bounds how well any model can predict them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.fitting.screening import screen_raters
from analysis.scaling.choice_scores import hits
from analysis.stats.correlation import somers_d, spearman
from analysis.stats.resamples import random_parts
from analysis.stats.streams import stream
from analysis.study.choices import Choices
from analysis.study.model import Study
from analysis.study.ratings import Ratings
from analysis.ties import with_exact_ties

_SPLITS = 20
_FEWEST_REPEATED = 50  # trials


class Agreement(NamedTuple):
    raters: pd.DataFrame
    ceiling: pd.DataFrame


def rater_agreement(study: Study, *, seed: int | None = None) -> Agreement:
    """Each rater's Spearman correlation with the mean of the others and of all, and the mean matrix's reliability.

    The two averages are the lower and upper noise ceiling for predicting one rater. The ceiling for predicting the
    mean matrix is the root of its reliability: the split-half correlation, stepped up by the Spearman-Brown formula.
    Halves that do not correlate positively leave both blank. `number` stands for the rater on the page.
    `slope`, `self_check` and `flag` are those of `RatingMDS.raters_`.

    `lower_by_ranks` and `upper_by_ranks` pool the raters' ranks in place of their ratings, as rsatoolbox does.
    For sorts and arrangements there are only the first two, in the tau by which their spaces are scored.
    For choices, both ceilings are accuracies, on the trials whose question was put more than once. They need no raters.
    """
    study = study.under(seed=seed)
    if isinstance(study.judgements, Choices):
        return Agreement(_choosers(study.judgements, study.parameters.seed), choice_ceiling(study.judgements))
    study.require("raters")
    ratings = study.require("ratings")
    raters, ceiling = measure_agreement(ratings, seed=study.parameters.seed)
    return Agreement(raters.join(screen_raters(ratings, seed=study.parameters.seed)), ceiling)


@cached
def measure_agreement(ratings: Ratings, *, seed: int) -> Agreement:
    blocks = ratings.rater_blocks()
    raters = _each_rater(ratings, blocks)
    ceiling = {"lower": raters["with_others"].mean(), "upper": raters["with_all"].mean()}
    if ratings.task.by_person:
        return Agreement(raters.rename(columns={"ratings": "pairs"}), pd.DataFrame([ceiling]))
    halves = [random_parts(blocks, 2, stream(seed, "halves", at)) for at in range(_SPLITS)]
    split_half = np.mean([_between_halves(ratings, side) for side in halves])
    reliability = 2 * split_half / (1 + split_half) if split_half > 0 else np.nan
    ceiling |= {"split_half": split_half, "reliability": reliability, "mean_matrix": np.sqrt(reliability)}
    by_ranks = _each_rater(_as_ranks(ratings), blocks)
    ceiling |= {"lower_by_ranks": by_ranks["with_others"].mean(), "upper_by_ranks": by_ranks["with_all"].mean()}
    return Agreement(raters, pd.DataFrame([ceiling]))


def _as_ranks(ratings: Ratings) -> Ratings:
    """Each rater's, from 0 to 1."""
    by_rater = pd.Series(ratings.values).groupby(ratings.rater)
    return replace(ratings, values=((by_rater.rank() - 0.5) / by_rater.transform("size")).to_numpy())


def choice_ceiling(choices: Choices) -> pd.DataFrame:
    """How often an answer is that of the others who were asked the same (`lower`), and of all of them (`upper`)."""
    is_repeated = np.bincount(choices.question)[choices.question] > 1
    row = {"lower": np.nan, "upper": np.nan, "chance": choices.chance[0], "repeated_trials": is_repeated.sum()}
    if is_repeated.sum() >= _FEWEST_REPEATED:
        options = choices.options[is_repeated]
        cell = choices.question[is_repeated, None] * options.shape[1] + options.argsort().argsort()
        beaten = np.bincount(cell.ravel(), np.tile(choices.beaten, len(cell)))[cell]
        row["lower"] = hits((beaten - choices.beaten).round(6), choices.ranked).mean()
        row["upper"] = hits(beaten.round(6), choices.ranked).mean()
    return pd.DataFrame([row])


def _choosers(choices: Choices, seed: int) -> pd.DataFrame:
    raters = len(choices.raters)
    trials = np.bincount(choices.rater, minlength=raters)[:raters]
    table = pd.DataFrame({"rater": choices.raters, "number": np.arange(raters) + 1, "block": 1, "trials": trials})
    return table.join(screen_raters(choices, seed=seed)) if raters else table.assign(flag="")


def _each_rater(ratings: Ratings, blocks: np.ndarray) -> pd.DataFrame:
    pair = ratings.pair
    values = ratings.dissimilarities
    totals, counts = np.bincount(pair, values), np.bincount(pair)
    correlation = _own_tau if ratings.task.by_person else spearman
    rows = []
    for number, own in pd.Series(ratings.rater).groupby(ratings.rater).indices.items():
        pairs, of_rating = np.unique(pair[own], return_inverse=True)
        total, count = np.bincount(of_rating, values[own]), np.bincount(of_rating)
        shared = counts[pairs] > count
        others = (totals[pairs] - total)[shared] / (counts[pairs] - count)[shared]
        lower = correlation((total / count)[shared], others)
        upper = correlation((total / count)[shared], (totals[pairs] / counts[pairs])[shared])
        rows.append((ratings.raters[number], number + 1, blocks[number] + 1, len(own), lower, upper))
    return pd.DataFrame(rows, columns=["rater", "number", "block", "ratings", "with_others", "with_all"])


def _own_tau(own: np.ndarray, means: np.ndarray) -> float:
    return somers_d(with_exact_ties(own), with_exact_ties(means)) if len(own) else np.nan


def _between_halves(ratings: Ratings, side: np.ndarray) -> float:
    pair = ratings.pair
    cell = 2 * pair + side[ratings.rater]
    cells = 2 * (pair[-1] + 1)
    totals = np.bincount(cell, ratings.dissimilarities, cells).reshape(-1, 2)
    counts = np.bincount(cell, minlength=cells).reshape(-1, 2)
    both = counts.all(axis=1)
    return spearman(*(totals[both] / counts[both]).T)
