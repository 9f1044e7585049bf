"""The data behind the page's explorer."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.plots.palette import COLOURS
from analysis.readers.pictures import open_picture
from analysis.report.downloads import picture_address
from analysis.report.neighbours import NEIGHBOURS, nearest_by_judgement
from analysis.steps.arrows import graded_arrows
from analysis.steps.dimensionality import focus_dimensions
from analysis.steps.grades import FOUND, HOLDS
from analysis.steps.spaces import axis_names, set_apart
from analysis.steps.structure import is_trusted
from analysis.study.model import Study
from analysis.tables import Tables
from analysis.terms.groups import LEADING_GROUPS

_MANY_PICTURES = 500


def explorer_data(tables: Tables) -> dict[str, Any]:
    study = tables.study
    categories, features = study.categories, study.mean_features
    if study.judgements:
        first = focus_dimensions(tables.table("dimensionality"))
        spaces = [_judged_space(tables, space, axes == first) for axes, space in tables.table("spaces").items()]
    else:
        first = max(tables.table("term_spaces"))
        spaces = [_space(space) for space in tables.table("term_spaces").values()]
        spaces[-1]["directions"] = _term_directions(tables, first)
    pictures = None
    if study.images:
        side = 112 if len(study.items) <= _MANY_PICTURES else 56
        pictures = [picture_address(open_picture(study.images[item], side), quality=75) for item in study.items]
    return {
        "items": list(study.items),
        "pictures": pictures,
        "categories": None if categories is None else list(categories.fillna("(none)")),
        "features": [] if features is None else [_feature(study, *one) for one in features.items()],
        "spaces": spaces,
        "apart": np.flatnonzero(set_apart(study, tables.table("item_stress"))).tolist(),
        "first": first,
        "fromTexts": study.documents is not None,
        "bar": FOUND,
        "judged": nearest_by_judgement(study),
        "listed": NEIGHBOURS,
        "colours": COLOURS,
        "simulated": study.simulated,
    }


def _space(space: pd.DataFrame) -> dict[str, Any]:
    return {"dimensions": space.shape[1], "points": _listed(space), "directions": [], "groups": []}


def _judged_space(tables: Tables, space: pd.DataFrame, is_chosen: bool) -> dict[str, Any]:
    study, axes = tables.study, space.shape[1]
    stress = tables.table("stress")
    entry = _space(space) | {"degenerate": bool(stress.set_index("dimensions")["degenerate"][axes])}
    if study.has("features"):
        trusted = is_trusted(stress, tables.table("structure"), axes)
        arrows = graded_arrows(study, tables.table("directions"), tables.table("normals"), axes, trusted)
        entry["directions"] = [
            {"name": name, "vector": vector, "grade": grade, "ends": study.ends(name), "leads": True}
            for name, vector, grade in zip(arrows.index, _listed(arrows[space.columns]), arrows["grade"], strict=True)
        ]
    if is_chosen and (errors := tables.table("item_errors")) is not None:
        entry["errors"] = _listed(errors.reshape(len(space), -1))
    if (own := tables.table("group_spaces")) is not None and list(own.columns[2:]) == list(space.columns):
        entry["groups"] = [
            {"name": name, "points": _listed(rows.set_index("item").loc[space.index, space.columns])}
            for name, rows in own.groupby("group", sort=False)
        ]
    return entry


def _term_directions(tables: Tables, axes: int) -> list[dict[str, Any]]:
    """Every selected term, the best first. Those that lead a group are drawn without being asked for."""
    terms = tables.table("terms")
    names = terms.loc[terms["selected"], "term"]
    vectors = _listed(tables.table("term_normals").set_index("term").loc[names, axis_names(axes)])
    leading = set(tables.table("term_groups")["group"][:LEADING_GROUPS])
    return [
        {"name": name, "vector": vector, "grade": HOLDS, "ends": ("", ""), "leads": name in leading}
        for name, vector in zip(names, vectors, strict=True)
    ]


def _feature(study: Study, name: str, values: pd.Series) -> dict[str, Any]:
    return {"name": name, "values": _listed([values])[0], "ends": study.ends(name)}


def _listed(table: Any) -> list[list[float | None]]:
    return [[None if np.isnan(value) else float(f"{value:.4g}") for value in row] for row in np.asarray(table, float)]
