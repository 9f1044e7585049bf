"""Numbering labels, and matching the rows and columns of DataFrames by them."""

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


def numbered_labels(*columns: pd.Series) -> tuple[list[np.ndarray], pd.Index]:
    """Each column's entries as positions among the sorted distinct entries of all."""
    codes, distinct = zip(*(pd.factorize(column) for column in columns), strict=True)
    for column, own in zip(columns, codes, strict=True):
        if (own < 0).any():
            raise ValueError(f"The row {column.index[own.argmin()]} has a blank in the column {column.name}.")
    names = pd.Index(pd.factorize(np.concatenate([own.to_numpy(object) for own in distinct]), sort=True)[1].tolist())
    if (as_text := names.astype(str)).has_duplicates:
        raise ValueError(f"{as_text[as_text.duplicated()][0]} occurs both as a number and as text. Use one type.")
    return [names.get_indexer(own)[code] for code, own in zip(codes, distinct, strict=True)], names


def known_positions(column: pd.Series, among: pd.Index) -> np.ndarray:
    """As `label_positions`, for a long column in which labels repeat."""
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    return label_positions(distinct, among)[codes]


def refuse_misnamed_raters(table: pd.DataFrame) -> None:
    for name in table.columns:
        if "rater" not in table and str(name).strip().lower() in ("rater", "raters", "participant", "subject"):
            raise ValueError(f"Rename the column {name!r} to 'rater', or drop it to fit without raters.")
