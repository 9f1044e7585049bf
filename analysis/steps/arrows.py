"""What each feature's arrow may claim on a map."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.steps.directions import feature_directions, pooled_features, score_directions, usable_features
from analysis.steps.grades import GRADES, NOT_SHOWN, grade_directions
from analysis.steps.spaces import Spaces, axis_names, map_dimensions, set_apart
from analysis.steps.structure import is_trusted
from analysis.study.model import Study


def map_arrows(
    study: Study,
    spaces: Spaces,
    stress: pd.DataFrame,
    structure: pd.DataFrame,
    item_stress: pd.DataFrame | None = None,
    *,
    space: int | None = None,
    dimensions: Sequence[int] = (1, 2),
) -> pd.DataFrame:
    """By feature, the strongest first: its unit direction, scores and grade on the two axes that a map shows.

    `space` is the map's dimensionality: by default 2, or the nearest above. `dimensions` are its axes, counted from 1.
    `correlation` is Pearson's, between the feature and the items' positions along the direction. `towards` is the
    study's word for the feature's high end, if it describes any.
    """
    shown = space or map_dimensions(spaces)
    if shown > 1 and not (len(set(dimensions)) == 2 and set(dimensions) <= set(range(1, shown + 1))):
        raise ValueError(f"The map is that of the {shown}-D space, which lacks the axes {dimensions}. Set space.")
    view = spaces[shown] if shown == 1 else spaces[shown][[f"d{axis}" for axis in dimensions]]
    axes = view.shape[1]
    directions, normals = score_directions(study, {axes: view}, item_stress)
    table = graded_arrows(study, directions, normals, axes, is_trusted(stress, structure, shown))
    table = table.rename(columns=dict(zip(axis_names(axes), view.columns, strict=True)))
    along = view[~set_apart(study, item_stress)] @ table[view.columns].T
    with np.errstate(invalid="ignore", divide="ignore"):  # conditions may cancel out
        table["correlation"] = along.corrwith(pooled_features(usable_features(study))).fillna(0)
    table.loc[table["correlation"] <= 0, "grade"] = NOT_SHOWN
    if any(words := [study.ends(name)[1] for name in table.index]):
        table["towards"] = words
    table.attrs["space"] = shown  # so that a map of another space can refuse them
    return table.iloc[np.lexsort((-table["correlation"].round(9), table["grade"].map(GRADES.index)))]


def graded_arrows(
    study: Study, directions: pd.DataFrame, normals: pd.DataFrame, axes: int, trusted: bool
) -> pd.DataFrame:
    """By feature: its unit direction in one space, and its grade. A space that is not `trusted` shows none."""
    learner = study.parameters.learner
    table = feature_directions(normals, axes, learner).join(grade_directions(study, directions, axes, learner))
    return table if trusted else table.assign(grade=NOT_SHOWN)
