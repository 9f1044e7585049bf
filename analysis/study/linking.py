"""From a table of ratings to numbered items that rated pairs tie into one space."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.readers.errors import StudyError, Undecided
from analysis.readers.ratings import read_ratings
from analysis.readers.reading import Account, Reading
from analysis.readers.sources import name_of
from analysis.readers.tables import Source
from analysis.scaling.validation import linked_groups, why_disconnected
from analysis.study.numbering import look_for_misspellings, numbered_items, numbered_raters
from analysis.study.ratings import Ratings, in_order
from analysis.wording import listing


def load_ratings(sources: Sequence[Source], reading: Reading, account: Account, largest_group: bool = False) -> Ratings:
    source = name_of(sources, "ratings")
    table = read_ratings(sources, reading, account)
    ratings = _numbered(source, table, reading.ratings_are)
    first, second, means = ratings.aggregate()
    look_for_misspellings(source, ratings.items, np.r_[first, second], "pairs were rated for", account)
    if problem := why_disconnected(ratings.items, first, second):
        if not largest_group:
            raise Undecided(f"{source}: {problem}", [{"keep_largest_group": True}])
        groups = linked_groups(len(ratings.items), first, second)
        whole = ratings
        kept = groups == np.bincount(groups).argmax()
        ratings = _numbered(
            source, table[table[["item_a", "item_b"]].isin(set(whole.items[kept])).all(axis=1)], whole.are
        )
        means = ratings.aggregate()[2]
        account.set_aside(len(whole.values) - len(ratings.values), "rating", "outside the largest group")
        account.note(source, f"these lie outside the largest group: {listing(whole.items[~kept])}.")
    if np.ptp(means) == 0:
        raise StudyError(f"{source}: all values are equal, so they say nothing about which items are alike.")
    return ratings if reading.ignore_self_pairs else _with_checks(ratings, table)


def _with_checks(ratings: Ratings, table: pd.DataFrame) -> Ratings:
    """Ratings of an item against itself are not fitted, but they show whether a rater was paying attention."""
    selves = table[(table["item_a"] == table["item_b"]) & table["rating"].notna()]
    checks = np.column_stack([ratings.raters.get_indexer(selves["rater"]), selves["rating"]]).astype(float)
    checks = checks[checks[:, 0] >= 0]
    return replace(ratings, checks=checks[np.lexsort(checks.T)])


def _numbered(source: str, table: pd.DataFrame, are: str) -> Ratings:
    items, (one, other) = numbered_items(source, table, ["item_a", "item_b"])
    values = table["rating"].to_numpy(float)
    kept = (one != other) & ~np.isnan(values)
    if len(items) < 3 or not kept.any():
        raise StudyError(f"{source}: a space needs ratings of at least 3 items; found {kept.sum()} of {len(items)}.")
    raters, rater = numbered_raters(table["rater"].to_numpy(object)[kept])
    return in_order(items, raters, one[kept], other[kept], rater, values[kept], are)
