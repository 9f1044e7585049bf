"""Who differs? Each rater's weights on the axes of the common space, as in INDSCAL."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.fitting.model import SpaceModel
from analysis.scaling.stretches import (
    Evidence,
    Stretcher,
    against_the_rest,
    most_differing_first,
    symmetric_basis,
    variance_shares,
    with_prior,
)
from analysis.steps.common_space import group_numbers, signed, stretcher_of
from analysis.steps.spaces import fitted_model
from analysis.steps.stretches import nearest_feature
from analysis.study.model import Study

MOST_ERROR = 0.25  # of a weight's logarithm
_WEIGHTS = ["rater", "axis", "weight", "error"]


class RaterWeights(NamedTuple):
    rater_weights: pd.DataFrame
    weight_axes: pd.DataFrame


def weigh_raters(study: Study, space: pd.DataFrame) -> RaterWeights:
    """How much each axis of the common `space` counts for each rater, beside the other axes. 1 is as in that space.

    Axis 1 is the one on which the groups differ most, or without groups the raters. `error` is the standard error of
    the weight's logarithm, and a rater gets a row only if they gave enough judgements for an error of 0.25.
    `weight_axes` has the items' places.
    """
    raters = study.require("raters")
    weights, axes = fit_weights(fitted_model(study).screened(), study.groups, space.loc[study.items])
    weights.insert(1, "number", raters.get_indexer(weights["rater"]) + 1)
    if study.groups is not None:
        weights.insert(2, "group", study.groups[weights["rater"]].to_numpy())
    return RaterWeights(weights, axes)


def axis_features(study: Study, weight_axes: pd.DataFrame) -> pd.DataFrame:
    """By axis: the items at its ends, and the feature that lies most nearly along it."""
    rows = []
    for axis, own in weight_axes.groupby("axis"):
        positions = own.set_index("item")["position"]
        rows.append((axis, positions.idxmin(), positions.idxmax(), *nearest_feature(study, positions)))
    return pd.DataFrame(rows, columns=["axis", "from", "to", "feature", "correlation"]).dropna(axis=1, how="all")


def on_weight_axes(
    group_spaces: pd.DataFrame, space: pd.DataFrame, weight_axes: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """Each group's own space, on the `weight_axes` of the common `space`: axis 1, and then the widest."""
    spaces = {name: own.set_index("item")[space.columns] for name, own in group_spaces.groupby("group", sort=False)}
    if not len(weight_axes):
        return spaces
    turned = weight_axes.pivot(index="item", columns="axis", values="position").loc[space.index].add_prefix("axis ")
    turned = turned[["axis 1", *turned.iloc[:, 1:].var().sort_values(ascending=False).index]]
    turn = np.linalg.lstsq(space, turned)[0]
    return {name: pd.DataFrame(own.to_numpy() @ turn, own.index, turned.columns) for name, own in spaces.items()}


@cached
def fit_weights(model: SpaceModel, groups: pd.Series | None, space: pd.DataFrame) -> RaterWeights:
    axes, raters = space.shape[1], len(model.raters)
    if axes == 1 or raters < 2:
        return RaterWeights(pd.DataFrame(columns=_WEIGHTS), pd.DataFrame(columns=["item", "axis", "position"]))
    stretcher = stretcher_of(model, space.to_numpy())
    points = signed(stretcher.points @ _axes(stretcher, None if groups is None else group_numbers(model, groups)[0]))
    stretcher, basis = stretcher._replace(points=points), symmetric_basis(axes)[:axes]
    fit = stretcher.fit(np.arange(raters), basis)
    contrasts = against_the_rest(variance_shares(points))
    logs = np.diagonal(fit.logs, axis1=1, axis2=2) @ contrasts.T
    errors = _errors(fit.evidence, contrasts)
    # An extreme weight is less certain, and must not be hidden for that.
    are_enough = _errors(stretcher.evidence(0 * fit.logs, basis), contrasts).ravel() <= MOST_ERROR
    numbers = np.arange(axes) + 1
    columns = model.raters.repeat(axes), np.tile(numbers, raters), np.exp(logs).ravel(), errors.ravel()
    weights = pd.DataFrame(dict(zip(_WEIGHTS, columns, strict=True)))
    places = {"item": space.index.repeat(axes), "axis": np.tile(numbers, len(points)), "position": points.ravel()}
    return RaterWeights(weights[are_enough].reset_index(drop=True), pd.DataFrame(places))


def _errors(evidence: Evidence, contrasts: np.ndarray) -> np.ndarray:
    covariances = np.linalg.inv(with_prior(evidence.information))
    return np.sqrt(np.einsum("ka,rab,kb->rk", contrasts, covariances, contrasts))


def _axes(stretcher: Stretcher, group: np.ndarray | None) -> np.ndarray:
    """A rotation: the eigenvectors of the one stretch in which the groups, or else the raters, vary most."""
    axes = stretcher.points.shape[1]
    basis = symmetric_basis(axes)
    if group is not None and group.max() > 0:
        logs = stretcher.fit(np.where(group < 0, group.max() + 1, group), basis).logs[: group.max() + 1]
        stretches = np.tensordot(logs - logs.mean(axis=0), basis, ((1, 2), (1, 2)))
    else:
        evidence = stretcher.evidence(np.zeros((stretcher.raters, axes, axes)), basis)
        stretches = np.linalg.solve(with_prior(evidence.information), evidence.score[..., None])[..., 0]
        stretches = stretches - stretches.mean(axis=0)
    leading = np.linalg.svd(stretches, full_matrices=False)[2][0]
    values, vectors = np.linalg.eigh(np.tensordot(leading * -np.sign(stretches[0] @ leading or 1), basis, 1))
    return vectors[:, most_differing_first(values, variance_shares(stretcher.points @ vectors))]
