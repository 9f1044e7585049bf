"""Names and pictures on a map, as many as stay legible."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import textalloc
from matplotlib.axes import Axes
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from matplotlib.patheffects import withStroke

from analysis.plots.palette import GREY, INK
from analysis.plots.style import short
from analysis.readers.pictures import open_picture

FEW_ITEMS = 100
_CHARACTERS_ON_A_MAP = 640
_MOST_NAMES_IN_DEPTH = 25
_THUMBNAIL_POINTS = 26


def spread_out(points: np.ndarray, most: int, gap: float = 0.0) -> list[int]:
    """Up to `most` rows, each the farthest from those before it, and at least `gap` from them along an axis."""
    chosen = [int(np.linalg.norm(points - points.mean(axis=0), axis=1).argmax())]
    nearest = np.full(len(points), np.inf)
    while len(chosen) < min(most, len(points)):
        nearest = np.minimum(nearest, np.abs(points - points[chosen[-1]]).max(axis=1))
        nearest[chosen] = -1
        if nearest.max() < gap:
            break
        chosen.append(int(nearest.argmax()))
    return chosen


def place_names(
    axis: Axes, points: np.ndarray, names: Sequence[str], lines: Sequence[np.ndarray] = (), font_size: float = 8
) -> int:
    """Label points clear of each other, of `lines` (each two points) and of texts on the axis. Returns how many.

    The figure must have been laid out. A blank name is left out.
    """
    names = [short(name) for name in names]
    if not (chosen := _worth_naming(points, names)[::-1]):
        return 0
    lines = list(lines)
    for text in axis.texts:
        if text.get_text():
            (left, bottom), (right, top) = axis.transData.inverted().transform(text.get_window_extent())
            lines += [np.array([[left, y], [right, y]]) for y in np.linspace(bottom, top, 3)]
    avoid: dict[str, Any] = {}
    if lines:
        avoid = {"x_lines": [line[:, 0] for line in lines], "y_lines": [line[:, 1] for line in lines]}
    crowded = len(points) > FEW_ITEMS
    dots = points[chosen] if crowded else points
    textalloc.allocate(
        axis,
        points[chosen, 0],
        points[chosen, 1],
        [names[at] for at in chosen],
        x_scatter=dots[:, 0],
        y_scatter=dots[:, 1],
        textsize=font_size,
        textcolor=INK,
        linecolor=GREY,
        linewidth=0.5,
        margin=0.005,
        min_distance=0.007,
        max_distance=0.16,
        nbr_candidates=500,
        path_effects=[withStroke(linewidth=2.5, foreground="white")] if crowded else [],
        **avoid,
    )
    return len(chosen)


def names_in_depth(axis: Axes, points: np.ndarray, names: Sequence[str], font_size: float) -> int:
    """Label points in a 3-D view. That can be turned, so the names stay at their points. Returns how many."""
    chosen = _worth_naming(points, names)[:_MOST_NAMES_IN_DEPTH]
    for at in chosen:
        axis.text(*points[at], f" {short(names[at])}", fontsize=font_size, color=INK)
    return len(chosen)


def _worth_naming(points: np.ndarray, names: Sequence[str]) -> list[int]:
    named = [at for at, name in enumerate(names) if name]
    if not named:
        return []
    width = np.mean([len(short(names[at]).encode("gb18030")) for at in named])  # two bytes for a wide character
    most = int(min(70 if len(points) <= FEW_ITEMS else 35, _CHARACTERS_ON_A_MAP / width))
    return [named[at] for at in spread_out(points[named], most)]


def place_pictures(axis: Axes, points: np.ndarray, paths: Sequence[Path], frames: Sequence[Any]) -> int:
    """Draw the pictures that fit without covering each other, each in a frame of its colour. Returns how many."""
    on_paper = axis.transData.transform(points) * 72 / axis.figure.dpi
    chosen = spread_out(on_paper, len(points), _THUMBNAIL_POINTS * 0.95)
    for at in chosen:
        thumbnail = OffsetImage(np.asarray(open_picture(paths[at], 64)), zoom=_THUMBNAIL_POINTS / 64)
        frame = {"edgecolor": frames[at], "linewidth": 0.3 if frames[at] == GREY else 1.2}
        axis.add_artist(AnnotationBbox(thumbnail, points[at], pad=0.08, bboxprops=frame, zorder=3)).set_in_layout(False)
    return len(chosen)
