"""Matching the rows and columns of DataFrames by their labels."""

from typing import Any

import numpy as np
import pandas as pd


def is_default(labels: pd.Index) -> bool:
    """Whether the labels are just 0, 1, 2, …, which pandas gives to a table that has none."""
    return labels.equals(pd.RangeIndex(len(labels)))


def label_positions(wanted: pd.Index, among: pd.Index) -> np.ndarray:
    """Where each wanted label stands among the others, or -1.

    `read_csv` makes numbers of the row labels and leaves the same column labels as text, so 7 matches "007".
    """
    if among.has_duplicates:
        raise ValueError(f"The label {among[among.duplicated()][0]!r} occurs twice. Give each item its own.")
    found = among.get_indexer(wanted)
    if (found >= 0).all():
        return found
    wanted_keys, keys = (pd.Index(map(_spelling_aside, labels), dtype=object) for labels in (wanted, among))
    if wanted_keys.has_duplicates or keys.has_duplicates:
        return found
    return keys.get_indexer(wanted_keys)


def _spelling_aside(label: Any) -> Any:
    try:
        return float(label)
    except (TypeError, ValueError):
        return str(label).strip()


def in_order_of(items: pd.Index, labels: pd.Index, what: str) -> np.ndarray:
    """The position of each item among a table's labels. Position decides only where one side has no labels."""
    found = label_positions(items, labels)
    if (found >= 0).all():
        return found
    if len(items) == len(labels) and (is_default(items) or is_default(labels)):
        return np.arange(len(items))
    raise ValueError(f"The item {items[found.argmin()]!r} is not in {what}.")
