"""Did every rater do the task? Each is compared with a space that is fitted to all single ratings."""

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.study.ratings import Ratings
from analysis.study.sizing import most_dimensions

_DIMENSIONS = 5


@cached
def screen_raters(ratings: Ratings, *, seed: int) -> pd.DataFrame:
    """Each rater's `slope`, `self_check` and `flag`, as `RatingMDS` gives them, in the order of `ratings.raters`."""
    from analysis.scaling.rating_estimator import RatingMDS  # scikit-learn is slow to import, and often not needed

    checker, checked = ratings.checks.T
    any_item = np.zeros(len(checker), ratings.first.dtype)
    table = {
        "rater": np.r_[ratings.rater, checker.astype(int)],
        "item_a": np.r_[ratings.first, any_item],
        "item_b": np.r_[ratings.second, any_item],
        "rating": np.r_[ratings.values, checked],
    }
    axes = min(_DIMENSIONS, most_dimensions(len(ratings.items), ratings.rated_pairs, 2))
    fit = RatingMDS(axes, ratings_are=ratings.are, random_state=seed).fit(pd.DataFrame(table))
    return fit.raters_[["slope", "self_check", "flag"]].reset_index(drop=True)
