"""How far groups of points overlap, and how far they spread."""

import numpy as np

from analysis.stats.kernels.hulls import count_intruders


def overlap_and_spread(clouds: np.ndarray, edges: np.ndarray, stride: int = 1) -> np.ndarray:
    """2 × clouds × groups: intruders in the hull, and the members' summed distance from their centroid.

    Group g is the points from edges[g] up to edges[g + 1]. With a `stride`, the intruders are estimated from one point
    in so many, which suits clouds in random order.
    """
    clouds = np.array(clouds, float, order="C")
    sizes = np.diff(edges)
    counts = np.zeros((len(clouds), len(sizes)))
    tableau = np.empty((clouds.shape[2] + 2, sizes.max() + 1))
    outside = np.empty(clouds.shape[1], bool)
    count_intruders(np.ascontiguousarray(clouds.mT), edges.astype(np.int64), stride, tableau, outside, counts)
    others = clouds.shape[1] - sizes
    counts *= others / np.ceil(others / stride).clip(min=1)
    centroids = np.add.reduceat(clouds, edges[:-1], axis=1) / sizes[:, None]
    gaps = clouds - np.repeat(centroids, sizes, axis=1)
    distances = np.sqrt(np.einsum("cpa,cpa->cp", gaps, gaps))
    return np.array([counts, np.add.reduceat(distances, edges[:-1], axis=1)])
