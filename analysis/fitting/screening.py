"""Did every rater do the task? Each is compared with a space that is fitted to single judgements."""

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.scaling.choice_likelihood import fit_choices
from analysis.scaling.flags import FEWEST_TO_JUDGE, Standing
from analysis.stats.streams import deal, stream
from analysis.study.choices import Choices
from analysis.study.ratings import Ratings
from analysis.study.sizing import most_dimensions

_DIMENSIONS = 5
_FOLDS = 3


@cached
def screen_raters(judgements: Ratings | Choices, *, seed: int) -> pd.DataFrame:
    """Each rater's `slope`, `self_check` and `flag`, in the order of `judgements.raters`."""
    axes = min(_DIMENSIONS, most_dimensions(len(judgements.items), judgements.rated_pairs, 2))
    if isinstance(judgements, Choices):
        return _screen_choices(judgements, axes, seed)
    return _screen_ratings(judgements, axes, seed)


def _screen_ratings(ratings: Ratings, axes: int, seed: int) -> pd.DataFrame:
    from analysis.scaling.rating_estimator import RatingMDS  # scikit-learn is slow to import, and often not needed

    checker, checked = ratings.checks.T
    any_item = np.zeros(len(checker), ratings.first.dtype)
    table = {
        "rater": np.r_[ratings.rater, checker.astype(int)],
        "item_a": np.r_[ratings.first, any_item],
        "item_b": np.r_[ratings.second, any_item],
        "rating": np.r_[ratings.values, checked],
    }
    fit = RatingMDS(axes, ratings_are=ratings.are, by_person=ratings.task.by_person, random_state=seed)
    return fit.fit(pd.DataFrame(table)).raters_[["slope", "self_check", "flag"]].reset_index(drop=True)


def _screen_choices(choices: Choices, axes: int, seed: int) -> pd.DataFrame:
    """The slope is the rater's consistency. Those who agree with each other, if not with the rest, are not careless."""
    raters = len(choices.raters)
    standing = _standing(choices, axes, seed)
    sees_it_otherwise = np.zeros(raters, bool)
    if standing.is_like_chance.sum() > 1:
        sees_it_otherwise = _standing(choices.subset(standing.is_like_chance[choices.rater]), axes, seed).does_agree
    checker, has_passed = choices.checks.T
    checks = np.bincount(checker, minlength=raters)
    passed = np.divide(np.bincount(checker, has_passed, raters), checks, out=np.full(raters, np.nan), where=checks > 0)
    consistency = fit_choices(choices.counted, axes, 1, seed, 1).consistency
    return pd.DataFrame(
        {
            "slope": consistency.by_rater / consistency.usual,
            "self_check": passed,
            "flag": standing.flags(sees_it_otherwise, checks, passed),
        }
    )


def _standing(choices: Choices, axes: int, seed: int) -> Standing:
    """How far each rater chose the nearer pairs of a space that was fitted without them, as a correlation."""
    raters = len(choices.raters)
    present, person = np.unique(choices.rater, return_inverse=True)
    fold = deal(len(present), _FOLDS, stream(seed, "screening"))[person]
    leads, variances, counts = np.zeros((3, raters))
    for at in np.unique(fold):
        points = fit_choices(choices.subset(fold != at).counted, axes, 1, seed, 1).space.points
        test = choices.subset(fold == at).counted
        distances = np.linalg.norm(points[test.first] - points[test.second], axis=1)[test.offered]
        for rank in range(test.ranked):
            left = distances[:, rank:]
            leads += np.bincount(test.rater, test.counts * (left.mean(axis=1) - left[:, 0]), raters)
            variances += np.bincount(test.rater, test.counts * left.var(axis=1), raters)
            counts += np.bincount(test.rater, test.counts, raters)
    agreement = leads / np.sqrt(counts * variances).clip(min=1e-12)
    return Standing.of(agreement, counts, counts >= FEWEST_TO_JUDGE)
