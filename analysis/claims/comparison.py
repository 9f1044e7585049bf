"""The published results, in the rerun's terms. Only figures and the claims' "published" column use these."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.scaling.diagnostics import stress
from analysis.stats.hulls import overlap_and_spread
from analysis.steps.directions import KEYS, score_directions
from analysis.steps.distances import plain_space_scores, score_predictors, space_predictors
from analysis.steps.regions import by_category
from analysis.steps.spaces import fitted_level
from analysis.study.model import Study


def published_matrices(study: Study) -> pd.DataFrame:
    """How far each published matrix is from the one that the ratings give."""
    own = study.require("judgements")
    gaps = {how: (own.aggregate(how).matrix(own.items) - one).abs() for how, one in study.published.matrices.items()}
    rows = [(how, gap.max(axis=None), gap.max(axis=None) < 1e-6) for how, gap in gaps.items()]
    return pd.DataFrame(rows, columns=["aggregate", "largest_gap", "equal"])


def published_stress(study: Study, own_stress: pd.DataFrame) -> pd.Series:
    """Stress-1 of the published coordinates against this run's matrix, so that like is compared with like."""
    level = fitted_level(own_stress)
    ties = study.parameters.ties
    spaces = _published_spaces(study) if study.ratings else {}
    return pd.Series(
        {axes: stress(study.dissimilarities, space, level, ties) for axes, space in spaces.items()}, dtype=float
    )


class Check(NamedTuple):
    """How many published values this project's scoring gives again from the published coordinates."""

    equal: int
    compared: int


def check_published_kappas(study: Study) -> Check:
    if "directions" not in study.published.tables or not study.published.spaces:
        return Check(0, 0)
    ours = score_directions(study, study.published.spaces).directions
    both = ours.merge(study.published.tables["directions"], on=[*KEYS, "model"])
    return Check(int(np.isclose(both["kappa_x"], both["kappa_y"], atol=1e-5).sum()), len(both))


def check_published_taus(study: Study) -> Check:
    if "distances" not in study.published.tables or not study.published.spaces or not study.ratings:
        return Check(0, 0)
    predictors = space_predictors(study.published.spaces, study.items)
    ours = plain_space_scores(score_predictors(study, predictors))
    theirs = plain_space_scores(study.published.tables["distances"])
    gaps = (ours["tau"] - theirs["tau"]).dropna().abs()
    return Check(int((gaps < 1e-5).sum()), len(gaps))


def published_regions(study: Study) -> pd.DataFrame:
    """The published overlap and size, beside both measured again on the published coordinates.

    `size_first_axis` is the size along the first coordinate alone.
    """
    categories, edges = by_category(study.require("categories"))
    rows = []
    for axes, space in _published_spaces(study).items():
        cloud = space.loc[categories.index].to_numpy()[None]
        overlap, spread = overlap_and_spread(cloud, edges).sum(axis=(1, 2))
        _, spread_on_first = overlap_and_spread(cloud[..., :1], edges).sum(axis=(1, 2))
        rows.append((axes, int(overlap), spread / len(categories), spread_on_first / len(categories)))
    ours = pd.DataFrame(rows, columns=["dimensions", "overlap", "size", "size_first_axis"])
    if "regions" not in study.published.tables:
        return ours[:0]
    return ours.merge(
        study.published.tables["regions"].astype({"dimensions": int}), on="dimensions", suffixes=("", "_published")
    )


def _published_spaces(study: Study) -> dict[int, pd.DataFrame]:
    return {
        axes: space for axes, space in sorted(study.published.spaces.items()) if axes in study.parameters.dimensions
    }
