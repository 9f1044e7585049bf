"""What each feature's arrow may claim on a map."""

import numpy as np
import pandas as pd

from analysis.measures.directions import GRADES, NOT_SHOWN, feature_directions, grade_directions, score_directions
from analysis.measures.spaces import Spaces, map_dimensions, set_apart
from analysis.measures.structure import is_trusted
from analysis.measures.trends import pooled_features
from analysis.study.model import Study


def map_arrows(
    study: Study, spaces: Spaces, stress: pd.DataFrame, structure: pd.DataFrame, item_stress: pd.DataFrame | None = None
) -> pd.DataFrame:
    """By feature, the strongest first: its unit direction, scores and grade on the two axes that the map shows.

    `correlation` is Pearson's, between the feature and the items' positions along the direction.
    """
    shown = map_dimensions(spaces)
    view = spaces[shown].iloc[:, :2]
    directions, normals = score_directions(study, {view.shape[1]: view}, item_stress)
    trusted = is_trusted(stress, structure, shown)
    table = graded_arrows(study, directions, normals, view.shape[1], trusted)
    along = view[~set_apart(study, item_stress)] @ table[view.columns].T
    with np.errstate(invalid="ignore", divide="ignore"):  # conditions may cancel out
        table["correlation"] = along.corrwith(pooled_features(study)).fillna(0)
    table.loc[table["correlation"] <= 0, "grade"] = NOT_SHOWN
    return table.iloc[np.lexsort((-table["correlation"].round(9), table["grade"].map(GRADES.index)))]


def graded_arrows(
    study: Study, directions: pd.DataFrame, normals: pd.DataFrame, axes: int, trusted: bool
) -> pd.DataFrame:
    """By feature: its unit direction in one space, and its grade. A space that is not `trusted` shows none."""
    learner = study.parameters.learner
    table = feature_directions(normals, axes, learner).join(grade_directions(study, directions, axes, learner))
    return table if trusted else table.assign(grade=NOT_SHOWN)
