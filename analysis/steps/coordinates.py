"""Where does each item lie along the features' directions?"""

from itertools import combinations
from typing import NamedTuple

import pandas as pd

from analysis.cache import cached
from analysis.stats.vectors import degrees_between
from analysis.steps.directions import feature_directions
from analysis.steps.spaces import Spaces
from analysis.study.model import Study


class NamedCoordinates(NamedTuple):
    named_coordinates: pd.DataFrame
    angles: pd.DataFrame


def name_coordinates(
    study: Study, spaces: Spaces, normals: pd.DataFrame, *, learner: str | None = None
) -> NamedCoordinates:
    """Every item's position along each feature's direction, and the angles between the directions in degrees."""
    return project_items(spaces, normals, learner=study.under(learner=learner).parameters.learner)


@cached
def project_items(spaces: Spaces, normals: pd.DataFrame, *, learner: str) -> NamedCoordinates:
    positions, angles = [], []
    for axes, space in spaces.items():
        directions = feature_directions(normals, axes, learner)
        along = (space @ directions.T).reset_index().melt("item", var_name="feature", value_name="position")
        positions.append(along.assign(dimensions=axes)[["dimensions", "item", "feature", "position"]])
        names = list(directions.index)
        between = degrees_between(directions.to_numpy()[:, None], directions.to_numpy())
        angles += [(axes, names[i], names[j], between[i, j]) for i, j in combinations(range(len(names)), 2)]
    columns = ["dimensions", "feature", "other_feature", "angle"]
    return NamedCoordinates(pd.concat(positions, ignore_index=True), pd.DataFrame(angles, columns=columns))
