"""A space is only fixed up to position, size, rotation and reflection. These functions take that freedom out."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.scaling.descent import normalised
from analysis.scaling.labels import in_order_of


def canonical(points: np.ndarray) -> np.ndarray:
    """Centred, at a root mean squared length of 1, on its principal axes, with fixed signs."""
    points = normalised(points)
    return with_fixed_signs(points @ np.linalg.svd(points, full_matrices=False)[2].T)


def with_fixed_signs(points: np.ndarray) -> np.ndarray:
    """Turn each axis so that its longer tail is positive, which no order of the rows can change."""
    return points * np.where((points**3).sum(axis=0) < 0, -1.0, 1.0)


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
