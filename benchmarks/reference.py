"""Stress-1 straight from its definition. It shares no code with `analysis`, and judges every solver alike."""

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.spatial.distance import pdist


def reference_stress(
    matrix: np.ndarray,
    points: np.ndarray,
    level: str = "ordinal",
    ties: str = "primary",
    weights: np.ndarray | None = None,
) -> float:
    upper = np.triu_indices(len(matrix), 1)
    values, distances = np.asarray(matrix, float)[upper], pdist(points)
    weight = np.ones(len(values)) if weights is None else weights[upper]
    rated = ~np.isnan(values) & (weight > 0)
    values, distances, weight = values[rated], distances[rated], weight[rated]
    block = np.unique(np.round(values / np.abs(values).max(), 13), return_inverse=True)[1]
    if level == "ratio":
        fitted = values * (weight * values * distances).sum() / (weight * values**2).sum()
    elif level == "interval":
        slope, intercept = np.polyfit(values, distances, 1, w=np.sqrt(weight))
        fitted = slope * values + intercept if slope > 0 else np.average(distances, weights=weight)
    elif ties == "secondary":
        mass = np.bincount(block, weight)
        fitted = isotonic_regression(np.bincount(block, weight * distances) / mass, weights=mass).x[block]
    else:
        order = np.lexsort((distances, block))
        fitted = isotonic_regression(distances[order], weights=weight[order]).x[order.argsort()]
    return float(np.sqrt((weight * (distances - fitted) ** 2).sum() / (weight * distances**2).sum()))
