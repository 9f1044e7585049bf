"""The data behind the page's explorer."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.plots.palette import COLOURS
from analysis.steps.arrows import graded_arrows
from analysis.steps.dimensionality import focus_dimensions
from analysis.steps.grades import FOUND, HOLDS
from analysis.steps.spaces import set_apart
from analysis.steps.structure import is_trusted
from analysis.study.model import Study
from analysis.tables import Tables

_NEIGHBOURS = 8
_MOST_GROUPS = 30


def explorer_data(tables: Tables) -> dict[str, Any]:
    study = tables.study
    categories = study.categories
    if study.judgements:
        spaces, stress = tables.table("spaces"), tables.table("stress")
        degenerate = set(stress.loc[stress["degenerate"], "dimensions"])
        directions = {axes: _rated_directions(tables, axes) for axes in spaces} if study.has("features") else {}
        first = focus_dimensions(tables.table("dimensionality"))
    else:
        spaces = tables.table("term_spaces")
        degenerate = set()
        first = max(spaces)
        groups = tables.table("term_groups").set_index("group")[spaces[first].columns][:_MOST_GROUPS]
        directions = {first: groups.assign(grade=HOLDS)}  # each passed the test against decoys
    return {
        "items": list(study.items),
        "categories": None if categories is None else list(categories.fillna("(none)")),
        "features": _colourings(study, spaces[first], directions.get(first)),
        "spaces": [
            {
                "dimensions": axes,
                "degenerate": axes in degenerate,
                "points": _listed(space),
                "directions": _entries(directions[axes], space) if axes in directions else [],
            }
            for axes, space in spaces.items()
        ],
        "apart": np.flatnonzero(set_apart(study, tables.table("item_stress"))).tolist(),
        "first": first,
        "fromTexts": study.documents is not None,
        "bar": FOUND,
        "neighbours": _neighbours(study.dissimilarities.to_numpy()),
        "colours": COLOURS,
        "simulated": study.simulated,
    }


def _rated_directions(tables: Tables, axes: int) -> pd.DataFrame:
    trusted = is_trusted(tables.table("stress"), tables.table("structure"), axes)
    return graded_arrows(tables.study, tables.table("directions"), tables.table("normals"), axes, trusted)


def _entries(directions: pd.DataFrame, space: pd.DataFrame) -> list[tuple[str, list[float | None], str]]:
    return list(zip(directions.index, _listed(directions[space.columns]), directions["grade"], strict=True))


def _colourings(study: Study, space: pd.DataFrame, directions: pd.DataFrame | None) -> list[tuple[str, list[Any]]]:
    """The rated features, or failing those the positions along the directions."""
    if (values := study.mean_features) is None:
        values = space.iloc[:, :0] if directions is None else space @ directions[space.columns].T
    return list(zip(values.columns, _listed(values.T), strict=True))


def _listed(table: pd.DataFrame) -> list[list[float | None]]:
    return [[None if np.isnan(value) else float(f"{value:.4g}") for value in row] for row in table.to_numpy(float)]


def _neighbours(dissimilarities: np.ndarray) -> list[list[tuple[int, float]]]:
    nearest = []
    for item, row in enumerate(dissimilarities):
        order = np.argsort(row, kind="stable")[: _NEIGHBOURS + 1]  # missing pairs sort last
        others = [int(other) for other in order if other != item and not np.isnan(row[other])]
        nearest.append([(other, float(f"{row[other]:.3g}")) for other in others[:_NEIGHBOURS]])
    return nearest
