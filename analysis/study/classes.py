"""Which items are high and low on a feature."""

import numpy as np
import pandas as pd

DEFAULT_SHARE = 0.25
SMALLEST_CLASS = 2  # so that a class survives leaving one item out


def classes_by_rule(features: pd.DataFrame, share: float = DEFAULT_SHARE) -> pd.DataFrame:
    """+1 for the top `share` of each feature, -1 for the bottom, 0 for the rest."""
    return features.apply(lambda column: _signs(column.to_numpy(), share)).astype(np.int8)


def class_size(rated: int, share: float) -> int:
    """How many of the rated items a class holds, before ties."""
    return max(int(rated * share + 0.5 - 1e-9), min(SMALLEST_CLASS, rated // 2))


def _signs(values: np.ndarray, share: float) -> np.ndarray:
    """Items tied at a cut-off all join the class, so a two-valued feature splits into its two values."""
    known = np.sort(values[~np.isnan(values)])
    if not len(known) or known[0] == known[-1]:
        return np.zeros(len(values))
    size = class_size(len(known), share)
    low, high = values <= known[size - 1], values >= known[-size]
    if known[size - 1] == known[-size]:  # one value spans both cut-offs: it joins the end that it sits at, if any
        low, high = low & (~high | (values == known[0])), high & (~low | (values == known[-1]))
    return high.astype(int) - low


def usable(classes: pd.DataFrame) -> pd.Series:
    """For each column, whether both classes are large enough."""
    return ((classes > 0).sum() >= SMALLEST_CLASS) & ((classes < 0).sum() >= SMALLEST_CLASS)
