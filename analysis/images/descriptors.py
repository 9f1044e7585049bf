"""Encoders that need no network. Each takes a square RGB picture and returns blocks of numbers."""

import numpy as np
from skimage import color, feature, filters, measure, morphology

SIDE = 96
_PIXEL_BLOCK = 4
_FOREGROUND = 0.08  # least difference from the background, on a scale of 0 to 1


def pixels(picture: np.ndarray) -> list[np.ndarray]:
    return [measure.block_reduce(color.rgb2gray(picture), _PIXEL_BLOCK, np.mean).ravel()]


def descriptor(picture: np.ndarray) -> list[np.ndarray]:
    """The outline's shape, the directions of edges overall and by place, and colour and texture."""
    grey = color.rgb2gray(picture)
    mask = foreground(picture)
    by_place = feature.hog(filters.gaussian(grey, 1.5), pixels_per_cell=(SIDE // 4,) * 2, cells_per_block=(4, 4))
    return [_outline(mask), _edge_directions(grey), by_place, _surface(picture, grey, mask)]


def foreground(picture: np.ndarray) -> np.ndarray:
    """What differs from the colour of the border, or everything if nothing does."""
    border = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    mask = np.abs(picture - np.median(border, axis=0)).max(axis=2) > 255 * _FOREGROUND
    return mask if mask.sum() > 8 else np.ones_like(mask)


def _outline(mask: np.ndarray) -> np.ndarray:
    hull = morphology.convex_hull_image(mask)
    region = measure.regionprops(hull.astype(np.uint8))[0]
    drawn = mask.mean()
    long = region.axis_major_length + 1
    short = region.axis_minor_length + 1
    angle = 2 * region.orientation
    lean = region.eccentricity * np.array([np.cos(angle), np.sin(angle)])
    roundness = region.area / max(region.perimeter_crofton, 1) ** 2
    sizes = [
        hull.mean() ** 0.5,
        drawn**0.5,
        drawn / hull.mean(),
        long,
        short,
        np.log(long / short),
        region.eccentricity,
    ]
    return np.r_[
        sizes, lean, np.cos(angle), np.sin(angle), roundness, region.extent, np.abs(region.moments_hu[:4]) ** 0.25
    ]


def _edge_directions(grey: np.ndarray) -> np.ndarray:
    """Harmonics of the edges' directions. Their sizes tell straight lines from curves, however the shape is turned."""
    parts = []
    for sigma in (1, 2.5):
        down, across = np.gradient(filters.gaussian(grey, sigma))
        strength = down**2 + across**2
        angle = np.arctan2(down, across)
        harmonics = np.array([(strength * np.exp(2j * order * angle)).sum() for order in range(1, 7)]) / (
            strength.sum() + 1e-12
        )
        parts += [np.abs(harmonics), harmonics[:2].real, harmonics[:2].imag]
    return np.concatenate(parts)


def _surface(picture: np.ndarray, grey: np.ndarray, mask: np.ndarray) -> np.ndarray:
    lab = color.rgb2lab(picture)[mask]
    lab = np.c_[lab, np.hypot(lab[:, 1], lab[:, 2])]
    patterns = feature.local_binary_pattern((grey * 255).astype(np.uint8), 8, 1, "uniform")[mask]
    texture = np.bincount(patterns.astype(int), minlength=10) / len(patterns)
    return np.r_[lab.mean(axis=0), lab.std(axis=0), np.quantile(lab, [0.1, 0.5, 0.9], axis=0).ravel(), texture]
