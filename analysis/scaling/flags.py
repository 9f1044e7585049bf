"""Which raters did not do the task."""

import numpy as np
from scipy.stats import median_abs_deviation, norm

from analysis.scaling.rating_table import NumberedRatings

REVERSED, RANDOM, CONSTANT = FLAGS = ("reversed", "random", "constant")
_FEWEST_RATINGS = 10
_FEWEST_CHECKS = 2  # one may be a slip
_ODDS_OF_RANDOM = 0.1  # before a rater's ratings are seen
_CLEAR = 2.5  # standard errors


def self_checks(ratings: NumberedRatings, raters: int) -> tuple[np.ndarray, np.ndarray]:
    """By rater: how often they rated an item against itself, and the share of those in the scale's alike half.

    Where most of these ratings fail, they are fillers and no check.
    """
    passed = ratings.self_values < (ratings.values.min() + ratings.values.max()) / 2
    is_check = np.full(len(passed), 2 * passed.sum() > len(passed))
    checks = np.bincount(ratings.self_rater[is_check], minlength=raters)
    passes = np.bincount(ratings.self_rater[passed], minlength=raters)
    return checks, np.divide(passes, checks, out=np.full(raters, np.nan), where=checks > 0)


def flags(ratings: NumberedRatings, counts: np.ndarray, agreement: np.ndarray) -> np.ndarray:
    """Blank or one of `FLAGS`, from each rater's `agreement` with the space and from their `self_checks`.

    A rater is compared with the usual one, and is left unflagged where their ratings are too few to tell.
    """
    lowest, highest = np.full(len(counts), np.inf), np.full(len(counts), -np.inf)
    np.minimum.at(lowest, ratings.rater, ratings.values)
    np.maximum.at(highest, ratings.rater, ratings.values)
    is_constant = (counts >= _FEWEST_RATINGS) & (lowest == highest)
    judged = (counts >= _FEWEST_RATINGS) & ~is_constant & ~np.isnan(agreement)

    z = np.arctanh(np.nan_to_num(agreement).clip(-0.999, 0.999))
    error = 1 / np.sqrt((counts - 3).clip(min=1))
    sizes = np.abs(z[judged]) if judged.any() else np.zeros(1)
    usual = np.median(sizes)
    spread = np.maximum(median_abs_deviation(sizes, scale="normal"), error)
    odds_of_chance = norm.logpdf(z, 0, error) - norm.logpdf(z, usual, spread) + np.log(_ODDS_OF_RANDOM)
    is_like_chance = judged & (odds_of_chance > 0) & (usual > _CLEAR * error)
    is_opposed = judged & (z < -_CLEAR * error) & (z < -usual / 3)
    does_agree = z > _CLEAR * error

    checks, passed = self_checks(ratings, len(counts))
    has_failed = (checks >= _FEWEST_CHECKS) & (passed <= 0.5)
    are_outvoted = is_opposed.sum() < does_agree.sum()  # else there is no telling which side has it backwards
    is_reversed = (is_opposed & are_outvoted) | (has_failed & (passed == 0) & (z < -usual / 2))
    is_random = (is_like_chance | has_failed) & ~does_agree & ~is_opposed
    return np.select([is_constant, is_reversed, is_random], [CONSTANT, REVERSED, RANDOM], "")
