"""From a table of ratings to numbered items that rated pairs tie into one space."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.readers.errors import MAX_ITEMS, StudyError, Undecided, suggestion, within_limit
from analysis.readers.names import heading_key, in_natural_order
from analysis.readers.ratings import name_of, read_ratings
from analysis.readers.reading import Account, Note, Reading
from analysis.readers.tables import Source
from analysis.scaling.validation import linked_groups, why_disconnected
from analysis.study.ratings import Ratings, in_order
from analysis.wording import listing


def load_ratings(sources: Sequence[Source], reading: Reading, account: Account, largest_group: bool = False) -> Ratings:
    source = name_of(sources)
    table = read_ratings(sources, reading, account)
    ratings = _numbered(source, table, reading.ratings_are)
    first, second, means = ratings.aggregate()
    _look_for_misspellings(
        source, ratings.items, np.bincount(np.r_[first, second], minlength=len(ratings.items)), account
    )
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
        account.notes.append(
            Note.on_ratings(source, f"these lie outside the largest group: {listing(whole.items[~kept])}.")
        )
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
    ends = np.concatenate([table["item_a"].to_numpy(object), table["item_b"].to_numpy(object)])
    distinct = pd.unique(ends)
    within_limit(source, len(distinct), MAX_ITEMS, "items")
    items = pd.Index(in_natural_order(distinct), name="item")
    one, other = items.get_indexer(ends).reshape(2, -1).astype(np.int32)
    values = table["rating"].to_numpy(float)
    people = table["rater"].to_numpy(object)
    kept = (one != other) & ~np.isnan(values)
    if len(items) < 3 or not kept.any():
        raise StudyError(f"{source}: a space needs ratings of at least 3 items; found {kept.sum()} of {len(items)}.")
    raters = pd.Index(in_natural_order(pd.unique(people[kept])), name="rater")
    named = raters if len(raters) > 1 else raters[:0]
    return in_order(items, named, one[kept], other[kept], raters.get_indexer(people[kept]), values[kept], are)


def _look_for_misspellings(source: str, items: pd.Index, partners: np.ndarray, account: Account) -> None:
    """A mistyped name makes a new item with few pairs. That is refused where only punctuation tells it apart."""
    is_usual = 3 * partners >= np.median(partners)
    thin, usual = items[(partners > 0) & ~is_usual], items[is_usual]
    by_letters = {heading_key(name): name for name in usual if heading_key(name)}
    for name in thin:
        if twin := by_letters.get(heading_key(name)):
            raise StudyError(
                f"{source}: {name!r} has few ratings, and looks like a slip for {twin!r}. Correct or rename it."
            )
    if len(thin):
        doubt = f"few pairs were rated for {listing(thin)}. Check the spelling. {suggestion(thin[0], usual)}"
        account.notes.append(Note.on_ratings(source, doubt))
