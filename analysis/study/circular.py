"""Features that come round again, such as a hue or an orientation."""

import numpy as np
import pandas as pd

from analysis.readers.errors import StudyError, suggestion
from analysis.readers.names import positions

_LEAST_SPAN = 0.05  # of a turn; radians that are taken for degrees span less


def without_circular(
    features: pd.DataFrame | None, periods: dict[str, float]
) -> tuple[pd.DataFrame | None, pd.DataFrame | None]:
    """The other features; and items × the circular ones in radians, as the circular mean over their conditions."""
    if not periods:
        return features, None
    if features is None:
        raise StudyError('circular: there are no features. Add features = "features.csv".')
    known = features.columns.unique("feature")
    angles = {}
    for (name, period), at in zip(periods.items(), positions(list(periods), known), strict=True):
        if at < 0:
            raise StudyError(f"circular: there is no feature {name!r}. {suggestion(name, known)}")
        values = features[known[at]]
        if (span := values.max(axis=None) - values.min(axis=None)) > 2 * period or 0 < span < _LEAST_SPAN * period:
            raise StudyError(
                f"circular: {name!r} spans {span:g}, so {period:g} cannot be a full turn. Give that in its units, or"
                " take it out of circular if it does not come round."
            )
        turns = 2 * np.pi * values / period
        angles[known[at]] = np.arctan2(np.sin(turns).mean(axis=1), np.cos(turns).mean(axis=1))
    others = features.drop(columns=list(angles), level="feature")
    return others if others.shape[1] else None, pd.DataFrame(angles)
