"""From names to numbers, for judgements of any kind."""

import numpy as np
import pandas as pd

from analysis.readers.errors import MAX_ITEMS, StudyError, Undecided, suggestion, within_limit
from analysis.readers.names import heading_key, in_natural_order
from analysis.readers.reading import Account
from analysis.scaling.validation import linked_groups
from analysis.wording import listing


def numbered_items(source: str, table: pd.DataFrame, ends: list[str]) -> tuple[pd.Index, np.ndarray]:
    """The items, and ends × rows of their numbers."""
    codes, distinct = pd.factorize(np.concatenate([table[end].to_numpy(object) for end in ends]))
    within_limit(source, len(distinct), MAX_ITEMS, "items")
    items = pd.Index(in_natural_order(distinct), name="item")
    return items, items.get_indexer(distinct).astype(np.int32)[codes].reshape(len(ends), -1)


def numbered_raters(people: np.ndarray) -> tuple[pd.Index, np.ndarray]:
    """The raters, or none if there is only one, and each entry's number."""
    raters = pd.Index(in_natural_order(pd.unique(people)), name="rater")
    return raters if len(raters) > 1 else raters[:0], raters.get_indexer(people)


def look_for_misspellings(source: str, items: pd.Index, uses: np.ndarray, what: str, account: Account) -> None:
    """A mistyped name makes a new item with few `uses`. That is refused where only punctuation tells it apart."""
    counts = np.bincount(uses, minlength=len(items))
    is_usual = 3 * counts >= np.median(counts)
    thin, usual = items[(counts > 0) & ~is_usual], items[is_usual]
    by_letters = {heading_key(name): name for name in usual if heading_key(name)}
    for name in thin:
        if twin := by_letters.get(heading_key(name)):
            raise StudyError(
                f"{source}: {name!r} has few {account.of}, and looks like a slip for {twin!r}. Correct or rename it."
            )
    if len(thin):
        account.note(source, f"few {what} {listing(thin)}. Check the spelling. {suggestion(thin[0], usual)}")


def linked_rows(
    source: str,
    table: pd.DataFrame,
    item: np.ndarray,
    links: np.ndarray,
    items: pd.Index,
    may_drop: bool,
    account: Account,
) -> np.ndarray:
    """Which rows have their `item` in the largest group that the two rows of `links` tie together."""
    group = linked_groups(len(items), *links)
    sizes = np.bincount(group)
    is_inside = group == sizes.argmax()
    if not is_inside.all():
        outside = listing(items[~is_inside])
        if not may_drop:
            row = table.iloc[is_inside[item].argmin()]
            problem = (
                f"{row['file']}, row {row['line']}: nothing links {outside} with {listing(items[is_inside])}. The items"
                f" fall into {len(sizes):,} groups, of {listing(np.sort(sizes)[::-1], 10)}. Check the spelling, add"
                f" {account.of} across the groups, or analyse the largest alone."
            )
            is_worth_keeping = 4 * sizes.max() >= len(items)
            raise Undecided(problem, [{"keep_largest_group": True}]) if is_worth_keeping else StudyError(problem)
        account.set_aside((~is_inside[item]).sum(), "row", "outside the largest group")
        account.note(source, f"these lie outside the largest group: {outside}.")
    return is_inside[item]
