"""How do groups differ? Each stretches the common space in its own way."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import eigh
from scipy.special import stdtrit

from analysis.cache import cached
from analysis.fitting.model import SpaceModel
from analysis.scaling.stretches import (
    Stretched,
    against_the_rest,
    exponential,
    most_differing_first,
    symmetric_basis,
    variance_shares,
    with_prior,
)
from analysis.steps.common_space import group_numbers, signed, stretcher_of
from analysis.steps.spaces import fitted_model
from analysis.study.model import Study

_ABOUT = ["group_a", "group_b", "direction"]
_MOST_COORDINATES = 10
_FEWEST_TO_CORRELATE = 5  # items


class GroupStretches(NamedTuple):
    stretches: pd.DataFrame
    stretch_positions: pd.DataFrame


def stretch_groups(study: Study, space: pd.DataFrame) -> GroupStretches:
    """For each pair of groups, the directions of the common `space` that one stretches against the other.

    A `stretch` of 0.7 says that, beside the other directions, a difference along this one counts 0.7 times as much for
    `group_b` as for `group_a`. `low` and `high` are its 95% interval, and direction 1 differs most. `share` is
    the direction's part of the first group's variance. `feature` is the one that lies most nearly along it, with its
    `correlation`. `stretch_positions` has each item's place on each direction.
    """
    model = fitted_model(study).screened()
    stretches, positions = fit_stretches(model, study.require("groups"), space.loc[study.items])
    by_direction = positions.groupby(_ABOUT, sort=False)
    nearest = [nearest_feature(study, own.set_index("item")["position"]) for _, own in by_direction]
    return GroupStretches(stretches.join(pd.DataFrame(nearest, columns=["feature", "correlation"])), positions)


def nearest_feature(study: Study, positions: pd.Series) -> tuple[str | None, float]:
    """A predictor's coordinate counts too, unless it has so many that one would fit by luck."""
    tables = [] if study.mean_features is None else [study.mean_features]
    for model, own in (study.predictors or {}).items():
        if not own.is_matrix and own.values.shape[1] <= _MOST_COORDINATES:
            tables.append(own.values.add_prefix(f"{model}'s "))
    if not tables:
        return None, np.nan
    features = pd.concat(tables, axis=1)
    usable = features.loc[:, (features.nunique() > 1) & (features.count() >= _FEWEST_TO_CORRELATE)]
    if not len(correlations := usable.corrwith(positions).dropna()):
        return None, np.nan
    return (name := correlations.abs().idxmax()), correlations[name]


@cached
def fit_stretches(model: SpaceModel, groups: pd.Series, space: pd.DataFrame) -> GroupStretches:
    group, names = group_numbers(model, groups)
    stretcher = stretcher_of(model, space.to_numpy())
    rows: list[tuple[Any, ...]] = []
    places: list[tuple[Any, ...]] = []
    if space.shape[1] > 1 and len(names) > 1:
        fit = stretcher.fit(np.where(group < 0, len(names), group), symmetric_basis(space.shape[1]))
        for a, b in combinations(range(len(names)), 2):
            for number, (*values, positions) in enumerate(_directions(fit, group, a, b, stretcher.points), 1):
                about = names[a], names[b], number
                rows.append((*about, *values))
                places += [(*about, *place) for place in zip(space.index, positions, strict=True)]
    return GroupStretches(
        pd.DataFrame(rows, columns=[*_ABOUT, "stretch", "low", "high", "share"]),
        pd.DataFrame(places, columns=[*_ABOUT, "item", "position"]),
    )


def _directions(fit: Stretched, group: np.ndarray, a: int, b: int, points: np.ndarray) -> list[tuple[Any, ...]]:
    """Those at right angles for both groups, the most differing first. Errors come from leaving each rater out."""
    metrics = exponential(fit.logs[[a, b]])
    ratios, vectors = eigh(metrics[1], metrics[0])
    along = metrics[0] @ vectors
    positions = points @ along
    shares = variance_shares(positions)
    contrasts = against_the_rest(shares)
    logs = contrasts @ np.log(ratios)
    variances = np.array([_variance(fit, group, own, along, contrasts) for own in (a, b)]).clip(min=1e-18)
    freedoms = np.array([[np.count_nonzero(group == own) - 1] for own in (a, b)])
    welch = variances.sum(axis=0) ** 2 / (variances**2 / freedoms).sum(axis=0)
    reach = stdtrit(welch, 0.975) * np.sqrt(variances.sum(axis=0))
    standard = signed(positions / positions.std(axis=0).clip(min=1e-12)).T
    columns = np.exp(logs), np.exp(logs - reach), np.exp(logs + reach), shares, standard
    return [tuple(column[at] for column in columns) for at in most_differing_first(np.log(ratios), shares)]


def _variance(fit: Stretched, group: np.ndarray, own: int, along: np.ndarray, contrasts: np.ndarray) -> np.ndarray:
    """What one group's raters add to the variance of each log stretch."""
    score, information = fit.evidence.score[group == own], fit.evidence.information[group == own]
    shifts = np.linalg.solve(with_prior(information.sum(axis=0) - information), score[..., None])[..., 0]
    units = exponential(-fit.logs[own] / 2) @ along
    units /= np.linalg.norm(units, axis=0)
    changes = shifts @ np.einsum("pab,ak,bk->pk", symmetric_basis(len(along)), units, units) @ contrasts.T
    return (len(score) - 1) * changes.var(axis=0)
