"""Do groups of raters see the items differently, and which items do they place differently?"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from analysis.cache import cached
from analysis.fitting.model import SpaceModel
from analysis.parallel import run_tasks
from analysis.scaling.descent import normalised
from analysis.scaling.procrustes import align
from analysis.scaling.stretches import symmetric_basis, with_prior
from analysis.stats.resamples import drawn_parts
from analysis.stats.streams import stream
from analysis.stats.two_samples import holm, p_same_mean
from analysis.steps.common_space import group_numbers, stretcher_of
from analysis.steps.held_out import FOLD_STARTS
from analysis.steps.spaces import fitted_model
from analysis.study.chance import SIGNIFICANT
from analysis.study.model import Study

_SPLITS = 4
_MOST_ITEMS = 1000  # whose distances are compared
_TESTS = ["group_a", "group_b", "raters_a", "raters_b", "correlation", "halves_a", "halves_b", "if_alike", "p_value"]


class GroupComparison(NamedTuple):
    groups: pd.DataFrame
    group_spaces: pd.DataFrame
    moves: pd.DataFrame


class _Own(NamedTuple):
    """A group's own space, aligned to the common one. All is NaN if the group does not hold the items together."""

    points: np.ndarray
    halves: float  # the correlation between the spaces of two halves of it
    variances: np.ndarray  # of each item's place


def compare_groups(
    study: Study, space: pd.DataFrame, n_jobs: int = -1, *, n_permutations: int | None = None, seed: int | None = None
) -> GroupComparison:
    """Test each pair of groups for a difference from the common `space`, and fit each group a space of its own.

    In `groups`, `p_value` is from permutations of the raters, and is corrected over the pairs. `correlation` is that of
    the two groups' distances. `halves_a` is the same for two halves of the first, and `if_alike` is what the halves
    lead one to expect of groups with one space. `moves` has each item's `distance` between two groups' aligned
    spaces, and what it would be `by_noise`.
    """
    study = study.under(n_permutations=n_permutations, seed=seed)
    used = study.parameters
    model = fitted_model(study, n_jobs).screened()
    groups, space = study.require("groups"), space.loc[study.items]
    return set_side_by_side(model, groups, space, n_permutations=used.n_permutations, seed=used.seed, n_jobs=n_jobs)


@cached
def set_side_by_side(
    model: SpaceModel, groups: pd.Series, space: pd.DataFrame, *, n_permutations: int, seed: int, n_jobs: int = -1
) -> GroupComparison:
    group, names = group_numbers(model, groups)
    points = normalised(space.to_numpy())
    own = run_tasks(_own_space, [(model, group == at, points, seed) for at in range(len(names))], n_jobs)
    pairs = list(combinations(range(len(names)), 2))
    p_values = holm(difference_tests(model, group, points, permutations_for(n_permutations, len(pairs)), seed))
    tests, moves = [], []
    for (a, b), p_value in zip(pairs, p_values, strict=True):
        sizes = np.count_nonzero(group == a), np.count_nonzero(group == b)
        correlation = _likeness(own[a].points, own[b].points, seed)
        if_alike = np.sqrt(_reliability(own[a].halves) * _reliability(own[b].halves))
        tests.append((names[a], names[b], *sizes, correlation, own[a].halves, own[b].halves, if_alike, p_value))
        distance = np.linalg.norm(own[a].points - own[b].points, axis=1)
        about = {"group_a": names[a], "group_b": names[b], "item": space.index}
        moved = pd.DataFrame(about | {"distance": distance, "by_noise": np.sqrt(own[a].variances + own[b].variances)})
        moves.append(moved.dropna(subset="distance").sort_values("distance", ascending=False, kind="stable"))
    spaces = [
        pd.DataFrame(one.points, space.index, space.columns).dropna().reset_index().assign(group=name)
        for name, one in zip(names, own, strict=True)
    ]
    return GroupComparison(
        pd.DataFrame(tests, columns=_TESTS),
        _joined(spaces, ["group", "item", *space.columns]),
        _joined(moves, ["group_a", "group_b", "item", "distance", "by_noise"]),
    )


def permutations_for(asked: int, pairs: int) -> int:
    """Enough for a pair of groups to pass after the correction."""
    return max(asked, round(2 * pairs / SIGNIFICANT))


def difference_tests(
    model: SpaceModel, group: np.ndarray, points: np.ndarray, permutations: int, seed: int
) -> np.ndarray:
    """A p-value for each pair of groups: would their raters stretch the space, or move its items, in the same way?"""
    stretcher = stretcher_of(model, points).with_common_misfit()
    axes = points.shape[1]
    evidence = stretcher.evidence(np.zeros((len(group), axes, axes)), symmetric_basis(axes))
    weights = np.bincount(stretcher.rows.rater, evidence.weights, len(group))
    whitened = np.linalg.solve(np.linalg.cholesky(with_prior(evidence.information.sum(axis=0))), evidence.score.T).T
    scores = [stretcher.item_scores(evidence.pulls), *([whitened] if axes > 1 else [])]
    p_values = []
    for a, b in combinations(range(group.max() + 1), 2):
        both = np.isin(group, (a, b))
        rng = stream(seed, "groups", a, b)
        p_values.append(p_same_mean([own[both] for own in scores], weights[both], group[both] == a, permutations, rng))
    return np.array(p_values)


def _own_space(model: SpaceModel, is_member: np.ndarray, common: np.ndarray, seed: int) -> _Own:
    def fitted(is_kept: np.ndarray, own_seed: int) -> np.ndarray:
        if (part := model.of_raters(is_kept)) is None:
            return np.full(common.shape, np.nan)
        axes = common.shape[1]
        return normalised(align(part.refit({axes: FOLD_STARTS}, own_seed)[axes].points, common))

    blocks = model.rater_blocks()[is_member]
    likeness, squares = [], []
    for split in range(_SPLITS):
        side = np.full(len(is_member), -1)
        side[is_member] = drawn_parts(blocks, 2, stream(seed, "group halves", split))
        one, other = fitted(side == 0, seed), fitted(side == 1, seed + 1)
        if np.isfinite(one + other).all():
            likeness.append(_likeness(one, other, seed))
            squares.append(((one - other) ** 2).sum(axis=1) / 4)  # two halves differ twice as much as the whole errs
    if not likeness:
        return _Own(fitted(is_member, seed), np.nan, np.full(len(common), np.nan))
    return _Own(fitted(is_member, seed), float(np.mean(likeness)), np.mean(squares, axis=0))


def _likeness(one: np.ndarray, other: np.ndarray, seed: int) -> float:
    compared = stream(seed, "recovery").permutation(len(one))[:_MOST_ITEMS]
    return float(np.corrcoef(pdist(one[compared]), pdist(other[compared]))[0, 1])


def _reliability(halves: float) -> float:
    """By the Spearman-Brown formula."""
    return 2 * halves / (1 + halves) if halves > 0 else np.nan


def _joined(tables: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True)[columns] if tables else pd.DataFrame(columns=columns)
