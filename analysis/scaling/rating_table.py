"""A table of single ratings, checked and numbered."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.scaling.labels import numbered_labels, refuse_misnamed_raters
from analysis.scaling.validation import why_disconnected

ENDS = ("item_a", "item_b")


class NumberedRatings(NamedTuple):
    """The pairs in order, and the ratings in order of pair and rater, so that the order of rows changes nothing."""

    items: pd.Index
    raters: pd.Index  # empty where none are named; all ratings then have the rater 0
    first: np.ndarray  # by pair, uint32
    second: np.ndarray
    pair: np.ndarray  # by rating, uint32
    rater: np.ndarray
    values: np.ndarray
    counts: np.ndarray  # by rater: their number of ratings
    self_rater: np.ndarray  # by rating of an item against itself
    self_values: np.ndarray
    by_person: bool = False  # whether each rater's values come from one sort or arrangement


def numbered(table: Any) -> NumberedRatings:
    """Blank ratings are left out. Those of an item against itself say nothing about the space, and are kept apart."""
    table = rated_rows(table)
    (one, other), items = numbered_labels(table[ENDS[0]], table[ENDS[1]])
    if "rater" in table:
        (rater,), raters = numbered_labels(table["rater"])
    else:
        rater, raters = np.zeros(len(table), np.intp), pd.Index([])
    kept = np.flatnonzero(one != other)
    if len(items) < 3:
        raise ValueError(f"A space needs ratings of at least 3 items; got {len(items)}.")
    keys = np.minimum(one, other)[kept] * len(items) + np.maximum(one, other)[kept]
    given = table["rating"].to_numpy(float)
    values = given[kept]
    order = _in_order(keys * max(len(raters), 1) + rater[kept], values)
    ratings = by_pair(items, raters, keys[order], rater[kept[order]], values[order])
    if problem := why_disconnected(items, ratings.first, ratings.second):
        raise ValueError(problem)
    if np.ptp(values) == 0:
        raise ValueError("All ratings are equal, so they say nothing about the items.")
    return ratings._replace(self_rater=rater[one == other], self_values=given[one == other])


def by_pair(
    items: pd.Index, raters: pd.Index, keys: np.ndarray, rater: np.ndarray, values: np.ndarray
) -> NumberedRatings:
    """From ratings in ascending order of `keys`: the lower item's number times the items, plus the higher one's."""
    is_new = np.diff(keys, prepend=-1) != 0
    first, second = (ends.astype(np.uint32) for ends in np.divmod(keys[is_new], len(items)))
    pair = (np.cumsum(is_new) - 1).astype(np.uint32)
    counts = np.bincount(rater, minlength=len(raters))
    no_selves = np.empty(0, np.intp), np.empty(0)
    return NumberedRatings(items, raters, first, second, pair, rater.astype(np.uint32), values, counts, *no_selves)


def with_columns(table: Any, *names: str) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        raise ValueError(f"Give a DataFrame with the columns {', '.join(names)}; got {type(table).__name__}.")
    for name in names:
        if name not in table:
            raise ValueError(
                f"The table needs the columns {', '.join(names)}, but has no {name}. For a matrix, use MDS."
            )
    for name in table.columns[table.columns.duplicated()].intersection([*names, "rater"]):
        raise ValueError(f"The column {name} occurs twice.")
    refuse_misnamed_raters(table)
    return table


def rated_rows(table: Any) -> pd.DataFrame:
    """The rows that have a rating, as a number."""
    table = with_columns(table, *ENDS, "rating")
    try:
        values = table["rating"].to_numpy(float, na_value=np.nan)
    except (ValueError, TypeError) as error:
        raise ValueError(f"A rating is not a number: {error}.") from None
    if np.isinf(values).any():
        raise ValueError("A rating is infinite. Use NaN for one that is missing.")
    return table[~np.isnan(values)] if np.isnan(values).any() else table


def _in_order(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """By key, and by value where a key repeats."""
    order = np.argsort(keys)
    repeats = np.diff(keys[order]) == 0
    tied = np.flatnonzero(np.r_[repeats, False] | np.r_[False, repeats])
    order[tied] = order[tied][np.lexsort((values[order[tied]], keys[order[tied]]))]
    return order
