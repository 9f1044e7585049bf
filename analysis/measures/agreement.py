"""How far raters agree, which bounds how well any model can predict them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analysis.measures.correlation import spearman
from analysis.measures.streams import stream
from analysis.study.model import Study
from analysis.study.ratings import Ratings

_SPLITS = 20


class Agreement(NamedTuple):
    raters: pd.DataFrame
    ceiling: pd.DataFrame


def rater_agreement(study: Study) -> Agreement:
    """Each rater's Spearman correlation with the mean of the others and of all, and the mean matrix's reliability.

    The two averages are the lower and upper noise ceiling for predicting one rater. The ceiling for predicting the
    mean matrix is the root of its reliability: the split-half correlation, stepped up by the Spearman-Brown formula.
    Halves that do not correlate positively leave both blank. `number` stands for the rater on the page.
    """
    study.require("raters")
    ratings = study.require("ratings")
    pair, values, rows = ratings.pair, ratings.dissimilarities, []
    totals, counts, blocks = np.bincount(pair, values), np.bincount(pair), rater_blocks(ratings)
    for number, own in pd.Series(ratings.rater).groupby(ratings.rater).indices.items():
        pairs, of_rating = np.unique(pair[own], return_inverse=True)
        total, count = np.bincount(of_rating, values[own]), np.bincount(of_rating)
        shared = counts[pairs] > count
        others = (totals[pairs] - total)[shared] / (counts[pairs] - count)[shared]
        lower = spearman((total / count)[shared], others)
        upper = spearman((total / count)[shared], (totals[pairs] / counts[pairs])[shared])
        rows.append((ratings.raters[number], number + 1, blocks[number] + 1, len(own), lower, upper))
    raters = pd.DataFrame(rows, columns=["rater", "number", "block", "ratings", "with_others", "with_all"])
    half = np.mean([_split_half(ratings, blocks, stream(study.parameters.seed, "halves", at)) for at in range(_SPLITS)])
    ceiling = {"lower": raters["with_others"].mean(), "upper": raters["with_all"].mean(), "split_half": half}
    reliability = 2 * half / (1 + half) if half > 0 else np.nan
    return Agreement(
        raters,
        pd.DataFrame([ceiling | {"reliability": reliability, "mean_matrix": np.sqrt(reliability)}]),
    )


def rater_blocks(ratings: Ratings) -> np.ndarray:
    """For each rater, the number of their block: a connected group of raters who share pairs."""
    people, pair = len(ratings.raters), ratings.pair
    size = people + pair[-1] + 1
    graph = sparse.coo_array((np.ones(len(pair), bool), (ratings.rater, people + pair)), shape=(size, size))
    return pd.factorize(connected_components(graph, directed=False)[1][:people])[0]


def _split_half(ratings: Ratings, blocks: np.ndarray, rng: np.random.Generator) -> float:
    side = np.empty(len(blocks), int)
    side[np.lexsort((rng.random(len(blocks)), blocks))] = np.arange(len(blocks)) % 2
    pair = ratings.pair
    cell, size = 2 * pair + side[ratings.rater], 2 * (pair[-1] + 1)
    totals, counts = (np.bincount(cell, weights, size).reshape(-1, 2) for weights in (ratings.dissimilarities, None))
    both = counts.all(axis=1)
    return spearman(*(totals[both] / counts[both]).T)
