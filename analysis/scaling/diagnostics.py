"""How well a given configuration fits."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.scaling.descent import evaluate
from analysis.scaling.labels import in_order_of
from analysis.scaling.problem import Problem
from analysis.scaling.validation import rated_pairs

NEAR_ZERO_STRESS = 1e-3
_COLLAPSED_DISTANCE = 0.01  # of the configuration's radius
_COLLAPSED_SHARE = 0.1  # of the pairs, leaving aside the most alike
_CLUMP_REACH = 0.25  # of the radius; in sound spaces, the typical item lies at 0.7 or more from the middle
_MOST_STRAYS = 0.25  # of the items
_BAND = 2**20


class Diagnosis(NamedTuple):
    stress: float
    item_stress: np.ndarray  # shares that sum to 1, in the input's order
    degenerate: bool
    collapsed: bool  # one of the ways to be degenerate
    curve: np.ndarray  # rows of (dissimilarity, disparity), for a configuration of radius 1


def diagnose(problem: Problem, points: np.ndarray) -> Diagnosis:
    pairs = problem.exact
    fit, distances, disparities = evaluate(pairs, points[problem.rank.argsort()])
    blame = np.zeros(pairs.items)
    for start in range(0, len(distances), _BAND):
        band = slice(start, start + _BAND)
        squares = (distances[band] - disparities[band]) ** 2 * (pairs.weights[band] if len(pairs.weights) else 1)
        blame += sum(np.bincount(end[band], squares, pairs.items) for end in (pairs.first, pairs.second))
    collapsed = (distances[pairs.edges[1] :] < _COLLAPSED_DISTANCE).mean() > _COLLAPSED_SHARE
    if problem.level == "ordinal":
        degenerate = collapsed or fit < NEAR_ZERO_STRESS or strays(points).any()
    else:
        degenerate = collapsed and problem.level != "ratio"
    fitted = np.add.reduceat(disparities, problem.knot_edges[:-1]) / np.diff(problem.knot_edges)
    shares = blame[problem.rank] / (blame.sum() or 1)
    return Diagnosis(fit, shares, bool(degenerate), bool(collapsed), np.c_[problem.knots, fitted])


def stress_of(problem: Problem, points: np.ndarray) -> float:
    return evaluate(problem.exact, points[problem.rank.argsort()])[0]


def strays(points: np.ndarray) -> np.ndarray:
    """Which items lie outside the clump, if most items are squeezed into one. Otherwise none."""
    outside = np.linalg.norm(points - np.median(points, axis=0), axis=1) > _CLUMP_REACH * radius(points)
    return outside & (outside.mean() <= _MOST_STRAYS)


def stress(
    dissimilarities: Any, embedding: Any, level: str = "ordinal", ties: str = "primary", weights: Any = None
) -> float:
    """Stress-1 of any configuration: the root of Σ w (d − d̂)² / Σ w d². The arguments are those of `MDS`."""
    problem = Problem.of(dissimilarities, weights, level, ties)
    return stress_of(problem, coordinates_for(problem, embedding))


def shepard(
    dissimilarities: Any, embedding: Any, level: str = "ordinal", ties: str = "primary", weights: Any = None
) -> pd.DataFrame:
    """One row per rated pair, in order of dissimilarity: item_a, item_b, dissimilarity, distance, disparity."""
    rated = rated_pairs(dissimilarities, weights)
    problem = Problem.from_pairs(rated, level, ties)
    pairs, order, points = problem.exact, problem.rank.argsort(), coordinates_for(problem, embedding)
    _, distances, disparities = evaluate(pairs, points[order])
    table = pd.DataFrame(
        {
            "item_a": problem.labels[order[pairs.first]],
            "item_b": problem.labels[order[pairs.second]],
            "dissimilarity": rated.values,
            "distance": distances * radius(points),
            "disparity": disparities * radius(points),
        }
    )
    block = np.repeat(np.arange(len(pairs.edges) - 1), np.diff(pairs.edges))
    return table.iloc[np.lexsort((distances, block))].reset_index(drop=True)


def radius(points: np.ndarray) -> float:
    """The root mean squared distance from the centroid."""
    return float(np.sqrt(points.var(axis=0).sum()))


def coordinates_for(problem: Problem, embedding: Any) -> np.ndarray:
    """A configuration as an array in the problem's order of items. Two DataFrames are matched by label."""
    if isinstance(embedding, pd.DataFrame):
        embedding = embedding.iloc[in_order_of(problem.labels, embedding.index, "the configuration")]
    points = np.asarray(embedding, float)
    if points.ndim != 2 or len(points) != len(problem.labels):
        raise ValueError(
            f"The configuration needs one row for each of {len(problem.labels)} items; got {points.shape}."
        )
    if not np.isfinite(points).all() or radius(points) == 0:
        raise ValueError("The configuration must be finite, with at least two distinct points.")
    return points
