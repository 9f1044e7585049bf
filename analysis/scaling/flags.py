"""Which raters did not do the task."""

from typing import NamedTuple

import numpy as np
from scipy.stats import median_abs_deviation, norm

from analysis.scaling.raters import correlation_by_rater
from analysis.scaling.rating_table import NumberedRatings

REVERSED, RANDOM, CONSTANT = ("reversed", "random", "constant")
FEWEST_TO_JUDGE = 10
_FEWEST_CHECKS = 2  # one may be a slip
_ODDS_OF_RANDOM = 0.1  # before a rater's ratings are seen
CLEAR = 2.5  # standard errors
_NO_AGREEMENT = 1.0  # likewise


class Standing(NamedTuple):
    """Each rater's agreement with a space, beside chance and beside the usual rater's."""

    z: np.ndarray  # on Fisher's scale
    usual: float
    is_like_chance: np.ndarray
    is_opposed: np.ndarray
    does_agree: np.ndarray

    @classmethod
    def of(cls, agreement: np.ndarray, counts: np.ndarray, judged: np.ndarray) -> "Standing":
        """`agreement` is a correlation over `counts` judgements."""
        z, error = _on_fishers_scale(agreement, counts)
        sizes = np.abs(z[judged]) if judged.any() else np.zeros(1)
        usual = float(np.median(sizes))
        spread = np.maximum(median_abs_deviation(sizes, scale="normal"), error)
        odds_of_chance = norm.logpdf(z, 0, error) - norm.logpdf(z, usual, spread) + np.log(_ODDS_OF_RANDOM)
        is_like_chance = judged & (odds_of_chance > 0) & (usual > CLEAR * error)
        is_opposed = judged & (z < -CLEAR * error) & (z < -usual / 3)
        return cls(z, usual, is_like_chance, is_opposed, z > CLEAR * error)

    def flags(self, sees_it_otherwise: np.ndarray, checks: np.ndarray, passed: np.ndarray) -> np.ndarray:
        """Blank, reversed or random. `passed` is the share of each rater's `checks` of their attention."""
        has_failed = (checks >= _FEWEST_CHECKS) & (passed <= 0.5)
        are_outvoted = self.is_opposed.sum() < self.does_agree.sum()  # else there is no telling which side is backwards
        is_reversed = self.is_opposed & are_outvoted & ~sees_it_otherwise
        is_reversed |= has_failed & (passed == 0) & (self.z < -self.usual / 2)
        is_random = ((self.is_like_chance & ~sees_it_otherwise) | has_failed) & ~self.does_agree & ~self.is_opposed
        return np.select([is_reversed, is_random], [REVERSED, RANDOM], "")


def self_checks(ratings: NumberedRatings) -> tuple[np.ndarray, np.ndarray]:
    """By rater: how often they rated an item against itself, and the share of those in the scale's alike half.

    Where most of these ratings fail, they are fillers and no check.
    """
    raters = len(ratings.counts)
    passed = ratings.self_values < (ratings.values.min() + ratings.values.max()) / 2
    is_check = np.full(len(passed), 2 * passed.sum() > len(passed))
    checks = np.bincount(ratings.self_rater[is_check], minlength=raters)
    passes = np.bincount(ratings.self_rater[passed], minlength=raters)
    return checks, np.divide(passes, checks, out=np.full(raters, np.nan), where=checks > 0)


def flags(ratings: NumberedRatings, agreement: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Blank, reversed, random or constant, from each rater's `agreement` with the space and from their `self_checks`.

    A rater is compared with the usual one, and is left unflagged where their ratings are too few to tell.
    """
    counts = ratings.counts
    lowest, highest = np.full(len(counts), np.inf), np.full(len(counts), -np.inf)
    np.minimum.at(lowest, ratings.rater, ratings.values)
    np.maximum.at(highest, ratings.rater, ratings.values)
    is_constant = (counts >= FEWEST_TO_JUDGE) & (lowest == highest)
    judged = (counts >= FEWEST_TO_JUDGE) & ~is_constant & ~np.isnan(agreement)

    standing = Standing.of(agreement, counts, judged)
    shared, shared_error = _shared_among(standing.is_like_chance | standing.is_opposed, ratings, residuals)
    sees_it_otherwise = (shared > CLEAR * shared_error) & (shared > np.abs(standing.z) / 2)
    found = standing.flags(sees_it_otherwise, *self_checks(ratings))
    if ratings.by_person:  # a sound sort can go by one aspect, and so agree only a little. Nor can it be backwards.
        found = np.where((found != "") & (standing.z * np.sqrt(counts) < _NO_AGREEMENT), RANDOM, "")
    return np.where(is_constant, CONSTANT, found)


def _shared_among(
    suspects: np.ndarray, ratings: NumberedRatings, residuals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How far each suspect's residuals follow the other suspects'. People who share another view are not careless."""
    rows = np.flatnonzero(suspects[ratings.rater])
    pair, rater, own = ratings.pair[rows], ratings.rater[rows], residuals[rows]
    of_rater_and_pair = np.unique(pair.astype(np.int64) * len(suspects) + rater, return_inverse=True)[1]
    others = np.bincount(pair)[pair] - np.bincount(of_rater_and_pair)[of_rater_and_pair]
    theirs = np.bincount(pair, own)[pair] - np.bincount(of_rater_and_pair, own)[of_rater_and_pair]
    met = others > 0
    correlations = correlation_by_rater(rater[met], own[met], theirs[met] / others[met], len(suspects))
    return _on_fishers_scale(correlations, np.bincount(rater[met], minlength=len(suspects)), FEWEST_TO_JUDGE)


def _on_fishers_scale(correlations: np.ndarray, counts: np.ndarray, fewest: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """With their standard errors. One that is undefined, or rests on too few ratings, counts as 0."""
    known = np.where(counts >= fewest, np.nan_to_num(correlations), 0)
    return np.arctanh(known.clip(-0.999, 0.999)), 1 / np.sqrt((counts - 3).clip(min=1))
