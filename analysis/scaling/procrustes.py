"""A space is only fixed up to position, size, rotation and reflection. These functions take that freedom out."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.scaling.descent import normalised
from analysis.scaling.labels import in_order_of

_SAME = 1e-5  # of the spread


def canonical(points: np.ndarray) -> np.ndarray:
    """Centred, at a root mean squared length of 1, on its principal axes, with fixed signs."""
    points = normalised(points)
    _, spreads, turn = np.linalg.svd(points, full_matrices=False)
    points = points @ turn.T
    for axes in np.split(np.arange(len(spreads)), np.flatnonzero(-np.diff(spreads) > _SAME * spreads[0]) + 1):
        if len(axes) > 1:  # equally wide, so rounding error would decide how they are turned
            weighted = points[:, axes] * _tie_breakers(len(points))[:, None]
            points[:, axes] = points[:, axes] @ np.linalg.svd(weighted, full_matrices=False)[2].T
    return with_fixed_signs(points)


def with_fixed_signs(points: np.ndarray) -> np.ndarray:
    """Turn each axis so that its longer tail is positive. Where the tails are alike, the order of the rows decides."""
    cubes = points * points * points  # a power takes twenty times as long
    lean = cubes.sum(axis=0)
    if (is_even := np.abs(lean) < _SAME * np.abs(cubes).sum(axis=0)).any():
        lean[is_even] = _tie_breakers(len(points)) @ points[:, is_even]
    return points * np.where(lean < 0, -1.0, 1.0)


def _tie_breakers(items: int) -> np.ndarray:
    return np.random.default_rng(0).uniform(1, 2, items)


def align(points: Any, target: Any) -> np.ndarray:
    """Shift, scale, rotate and reflect `points` to lie as near as they can to `target`.

    Parameters
    ----------
    points : array of shape (items, axes), or a stack of such arrays
    target : array of shape (items, axes), with its rows in the same order. Two DataFrames are matched by label, and
        the result has the rows of `points`.
    """
    points, target = _matched(points, target)
    if points.shape[-2:] != target.shape:
        raise ValueError(f"Cannot align a configuration of shape {points.shape} with one of shape {target.shape}.")
    points, centre = normalised(points), target.mean(axis=0)
    left, singular, right = np.linalg.svd(points.swapaxes(-1, -2) @ (target - centre))
    return points @ left @ right * singular.sum(axis=-1)[..., None, None] / len(target) + centre


def procrustes_distance(points: Any, target: Any) -> np.ndarray:
    """The root mean squared gap left after `align`, as a share of the target's radius. 0 means the same shape."""
    points, target = _matched(points, target)
    target = normalised(target)
    return np.sqrt(((align(points, target) - target) ** 2).sum(axis=(-2, -1)) / len(target))


def _matched(points: Any, target: Any) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(points, pd.DataFrame) and isinstance(target, pd.DataFrame):
        target = target.iloc[in_order_of(points.index, target.index, "the target")]
    return np.asarray(points, float), np.asarray(target, float)
