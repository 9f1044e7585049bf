"""Which way each single judgement would move its pair's distance, and how surely, near a fitted space.

Ratings and choices both become a weighted regression, so whatever is asked of raters' differences is asked once.
"""

from typing import NamedTuple

import numpy as np

from analysis.scaling.flags import CLEAR
from analysis.scaling.link import fit_link

_LEAST_SLOPE = 0.3  # of the median rater's, so that someone who sees the items otherwise is still heard
_USUAL_WORTH = 20  # in ratings: how far a rater's slope and noise are drawn towards the usual ones
_STIFFNESS = 20.0
_CONSISTENCY_SPREAD = 0.5  # of its logarithm, among raters


class Rows(NamedTuple):
    """A row for each rating, or for each pair on offer in each choice. They are in order of rater and block."""

    first: np.ndarray
    second: np.ndarray
    rater: np.ndarray
    block: np.ndarray  # a shift of all its distances changes nothing: a rater's ratings, or one choice
    answer: np.ndarray  # the dissimilarity; or 1 for the chosen pair and 0 for the others


class Leaning(NamedTuple):
    """By row: residual ≈ gain × the change of distance + root × a constant of the block, with noise of variance 1."""

    residual: np.ndarray
    gain: np.ndarray
    root: np.ndarray


def leaning_of_ratings(rows: Rows, distances: np.ndarray) -> Leaning:
    counts = np.bincount(rows.rater)

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(rows.rater, values)

    def centred(values: np.ndarray) -> np.ndarray:
        return values - (total(values) / counts.clip(min=1))[rows.rater]

    answers = centred(rows.answer)
    spread = (total(answers**2) + np.mean(answers**2)) / (counts + 1)
    answers /= np.sqrt(spread).clip(min=1e-12)[rows.rater]
    lead = total(answers * centred(distances)) / np.sqrt(total(centred(distances) ** 2)).clip(min=1e-12)
    answers *= np.where(lead < -CLEAR, -1, 1)[rows.rater]  # half of the raters may have had the scale backwards
    typical = answers + distances - centred(distances)  # a rater's mean also says how far apart their pairs are
    fitted, slopes = fit_link(distances, 0 * distances, typical, np.ones(len(answers)), _STIFFNESS).at(distances)
    fitted = centred(fitted)
    worth = _USUAL_WORTH * np.mean(fitted**2)
    usual = answers @ fitted / max(fitted @ fitted, 1e-12)
    slope = (total(answers * fitted) + worth * usual) / (total(fitted**2) + worth).clip(min=1e-12)
    left = answers - slope[rows.rater] * fitted
    noise = np.sqrt((total(left**2) + _USUAL_WORTH * np.mean(left**2)) / (counts + _USUAL_WORTH)).clip(min=1e-3)
    sharpness = slope.clip(min=_LEAST_SLOPE * abs(np.median(slope[counts > 0]))) / noise
    return Leaning(left / noise[rows.rater], sharpness[rows.rater] * slopes, np.ones(len(left)))


def leaning_of_choices(rows: Rows, distances: np.ndarray) -> Leaning:
    def by_block(values: np.ndarray) -> np.ndarray:
        return np.bincount(rows.block, values)[rows.block]

    def at(consistency: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's probability, and by rater the slope and the curvature of the log likelihood."""
        shares = np.exp(-consistency[rows.rater] * ahead)
        shares /= by_block(shares)
        beyond = distances - by_block(shares * distances)
        return shares, np.bincount(rows.rater, -rows.answer * beyond), np.bincount(rows.rater, shares * beyond**2)

    ahead = distances - by_block(distances) / by_block(np.ones(len(distances)))
    raters = rows.rater.max() + 1
    usual = 1.0
    for _ in range(5):
        _, slope, curvature = at(np.full(raters, usual))
        usual = float(np.clip(usual + slope.sum() / curvature.sum(), 0.1, 30))
    own, pull = np.full(raters, usual), 1 / (_CONSISTENCY_SPREAD * usual) ** 2
    for _ in range(3):
        _, slope, curvature = at(own)
        own = (own + (slope - pull * (own - usual)) / (curvature + pull)).clip(_LEAST_SLOPE * usual, 3 * usual)
    shares = at(own)[0]
    root = np.sqrt(shares.clip(min=1e-12))
    return Leaning((shares - rows.answer) / root, own[rows.rater] * root, root)
