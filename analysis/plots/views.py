"""A caller's choice of axes, and values that go with the items."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import pandas as pd

from analysis.wording import listing


def as_frame(space: Any) -> pd.DataFrame:
    if hasattr(space, "embedding_"):
        return pd.DataFrame(space.embedding_, getattr(space, "labels_", None))
    return pd.DataFrame(space)


def chosen_axes(space: pd.DataFrame, dimensions: Sequence[int | str] | None) -> list[int]:
    """The positions of the columns to draw."""
    total = space.shape[1]
    if dimensions is None:
        return list(range(min(2, total)))
    if isinstance(dimensions, Integral | str) or not 1 <= len(dimensions) <= 3:
        raise ValueError(f"dimensions names up to three axes, such as (1, 3) or (1, 2, 3); got {dimensions!r}.")
    known = {at + 1: at for at in range(total)} | {name: at for at, name in enumerate(space) if isinstance(name, str)}
    for name in dimensions:
        if name not in known:
            raise ValueError(f"This space has no dimension {name!r}. Its dimensions are counted from 1 to {total}.")
    return [known[name] for name in dimensions]


def axis_label(space: pd.DataFrame, at: int) -> str:
    name = space.columns[at]
    has_own_name = isinstance(name, str) and name != f"d{at + 1}"
    return name if has_own_name else f"dimension {at + 1}"


def per_item(values: Any, items: pd.Index, what: str) -> pd.Series | None:
    """A Series in the order of `items`. Labelled values are matched by label, unless the space has none."""
    if values is None:
        return None
    space_has_labels = not isinstance(items, pd.RangeIndex)
    has_labels = isinstance(values, pd.Series) and not isinstance(values.index, pd.RangeIndex)
    if isinstance(values, Mapping) or (has_labels and space_has_labels):
        values = pd.Series(values)
        if not values.index.isin(items).any():
            raise ValueError(f"{what} is given for {listing(values.index, 3)}, which are not items of this space.")
        return values.reindex(items)
    if len(values) != len(items):
        raise ValueError(f"{what} needs one entry for each of the {len(items)} items; got {len(values)}.")
    return pd.Series(list(values), items)
