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

_CHARACTERS_ON_A_MAP = 640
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


def place_names(axis: Axes, points: np.ndarray, names: Sequence[str], lines: Sequence[np.ndarray] = ()) -> int:
    """Label points clear of each other, of `lines` (each two points) and of texts on the axis. Returns how many.

    The figure's layout is frozen from here on.
    """
    axis.figure.draw_without_rendering()
    axis.figure.set_layout_engine("none")
    names = [short(name) for name in names]
    width = np.mean([len(name.encode("gb18030")) for name in names])  # two bytes for a wide character
    chosen = spread_out(points, int(min(70 if len(points) <= 100 else 35, _CHARACTERS_ON_A_MAP / width)))[::-1]
    to_data, lines = axis.transData.inverted(), list(lines)
    for text in axis.texts:
        (left, bottom), (right, top) = to_data.transform(text.get_window_extent())
        lines += [np.array([[left, y], [right, y]]) for y in np.linspace(bottom, top, 3)] * bool(text.get_text())
    avoid: dict[str, Any] = (
        {"x_lines": [line[:, 0] for line in lines], "y_lines": [line[:, 1] for line in lines]} if lines else {}
    )
    dots = points if len(points) <= 100 else points[chosen]
    textalloc.allocate(
        axis,
        points[chosen, 0],
        points[chosen, 1],
        [names[at] for at in chosen],
        x_scatter=dots[:, 0],
        y_scatter=dots[:, 1],
        textsize=8,
        textcolor=INK,
        linecolor=GREY,
        linewidth=0.5,
        margin=0.005,
        min_distance=0.007,
        max_distance=0.16,
        nbr_candidates=500,
        path_effects=[withStroke(linewidth=2.5, foreground="white")] * (len(points) > 100),
        **avoid,
    )
    return len(chosen)


def place_pictures(axis: Axes, points: np.ndarray, paths: Sequence[Path]) -> int:
    """Draw the pictures that fit without covering each other. Returns how many."""
    axis.figure.draw_without_rendering()
    on_paper = axis.transData.transform(points) * 72 / axis.figure.dpi
    chosen = spread_out(on_paper, len(points), _THUMBNAIL_POINTS * 0.95)
    for at in chosen:
        thumbnail = OffsetImage(np.asarray(open_picture(paths[at], 64)), zoom=_THUMBNAIL_POINTS / 64)
        frame = {"edgecolor": GREY, "linewidth": 0.3}
        axis.add_artist(AnnotationBbox(thumbnail, points[at], pad=0.08, bboxprops=frame, zorder=3)).set_in_layout(False)
    return len(chosen)
