"""The one space from which groups and raters are seen to differ."""

import numpy as np
import pandas as pd

from analysis.fitting.model import SpaceModel
from analysis.scaling.descent import normalised
from analysis.scaling.stretches import Stretcher
from analysis.steps.dimensionality import focus_dimensions
from analysis.steps.spaces import Spaces

_MOST_AXES = 10


def common_space(spaces: Spaces, dimensionality: pd.DataFrame) -> pd.DataFrame:
    """The chosen space. A line has no direction to stretch against another, so then it is the next larger one."""
    focus = focus_dimensions(dimensionality)
    return spaces[min((axes for axes in spaces if axes >= max(focus, 2)), default=focus)].iloc[:, :_MOST_AXES]


def stretcher_of(model: SpaceModel, points: np.ndarray) -> Stretcher:
    return Stretcher(model.rows(), model.lean, normalised(points), len(model.raters))


def group_numbers(model: SpaceModel, groups: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each of the model's raters' group, or -1, and the groups that screening has left two raters. The largest is 0."""
    own = groups.reindex(model.raters)
    sizes = own.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    names = list(sizes.index[sizes > 1])
    return pd.Index(names).get_indexer(own), names


def signed(positions: np.ndarray) -> np.ndarray:
    """Columns of positions, turned so that the one farthest from the middle is positive."""
    return positions * np.sign(np.take_along_axis(positions, np.abs(positions).argmax(axis=0)[None], axis=0))
