"""Tables of choices, sorts and arrangements, which must never pass for ratings."""

import numpy as np

from analysis.readers.errors import StudyError
from analysis.readers.grid import Table
from analysis.readers.headings import ONE_ITEM, PILE, RATER, RATER_AT_A_PINCH
from analysis.readers.names import heading_key
from analysis.readers.numbers import is_number

_COINCIDENCES = 5  # so many rows should have an item's number as their rating by chance, before their absence counts


def _not_ratings(source: str, evidence: str, key: str) -> StudyError:
    return StudyError(
        f"{source}: {evidence}, so these are {key} and not ratings of pairs. In study.toml, give them under the key"
        f" `{key}` in place of `ratings`, or to `shape-space new` as --{key}."
    )


def refuse_choices(table: Table, first: int, second: int, columns: list[int]) -> None:
    """Refuse a table in which one of `columns` names a further item."""
    sample = table.body.sample()
    sample = sample[(sample[:, first] != "") & (sample[:, second] != "")]
    items = {*sample[:, first], *sample[:, second]}
    numbered = all(map(is_number, items))
    for column in columns:
        cells = sample[:, column]
        repeats_an_item = (cells == sample[:, first]) | (cells == sample[:, second])
        if len(set(cells) & items) < max(3, len(items) / 2) or len(set(cells) - items) > len(items) / 2:
            continue
        if numbered:  # a rating is sometimes its row's item by chance, but not always, and not never
            is_item = 2 * len(cells) / len(items) >= _COINCIDENCES and np.ptp(repeats_an_item.astype(int)) == 0
            is_item = is_item and not any((cells == sample[:, end]).all() for end in (first, second))
        else:
            is_item = repeats_an_item.mean() < 0.5
        if is_item:
            heading = table.headings[column] or f"column {table.body.column_numbers[column]}"
            raise _not_ratings(table.body.source, f"{heading!r} names items too", "choices")


def refuse_sorts_and_arrangements(source: str, headings: np.ndarray) -> None:
    keys = set(map(heading_key, headings))
    if any(map(ONE_ITEM.fullmatch, keys)) and keys & (RATER | RATER_AT_A_PINCH):
        if any(map(PILE.fullmatch, keys - {"group"})):
            raise _not_ratings(source, "each row puts one item in a pile", "sorts")
        if {"x", "y"} <= keys:
            raise _not_ratings(source, "each row gives one item a place", "arrangements")
