"""One colour-blind-safe look for every figure."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from analysis.plots.palette import BLUE, COLOURS, GREY, INK

DEFAULT_FONT = "DejaVu Sans"  # comes with matplotlib, so it is the same on every machine
WIDTH = 9.0
_MARKERS = "os^Dv"
_LONGEST_LABEL = 30

style.use("default")  # not the user's matplotlibrc
sns.set_theme(
    style="ticks",
    palette=COLOURS,
    font_scale=0.85,
    rc={
        "font.family": [DEFAULT_FONT],
        "text.parse_math": False,  # an item may be called $x$
        "svg.fonttype": "none",  # text stays text, in any script
        "svg.hashsalt": "shape-space",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.8,
        "axes.titleweight": "bold",
        "legend.frameon": False,
        "lines.markersize": 5,
        "figure.dpi": 100,
        "savefig.dpi": 130,
    },
)
PUBLISHED: dict[str, Any] = {"marker": "o", "markersize": 10, "markerfacecolor": "none", "linestyle": "", "color": INK}
RERUN: dict[str, Any] = {"marker": "o", "color": BLUE}
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": ":", "zorder": 0}


def figure(height: float, width: float = 6.5) -> tuple[Figure, Axes]:
    canvas = blank(height, width)
    return canvas, canvas.add_subplot()


def blank(height: float, width: float = WIDTH) -> Figure:
    return FigureCanvasAgg(Figure((width, height), layout="constrained")).figure


def panels(
    count: int, height: float = 2.7, most_columns: int | None = None, **sharing: Any
) -> tuple[Figure, list[Axes]]:
    """Small multiples, in as many rows as they need."""
    columns = min(count, most_columns or (4 if count in (4, 7, 8) else 3 if count < 10 else 5))
    rows = -(-count // columns)
    canvas = blank(0.7 + rows * height * (1 if rows == 1 else 0.68), WIDTH if count > 1 else 6.5)
    axes = list(canvas.subplots(rows, columns, squeeze=False, **sharing).flat)
    for spare in axes[count:]:
        spare.remove()
    return canvas, axes[:count]


def dimension_axis(axis: Axes, dimensions: Iterable[int], label: str = "dimensions") -> None:
    ticks = sorted(set(dimensions))
    axis.set_xticks(ticks[:: 1 + len(ticks) // 13])
    axis.set(xlim=(ticks[0] - 0.5, ticks[-1] + 0.5), xlabel=label)


def shared_legend(canvas: Figure, columns: int = 4, where: str = "outside upper center") -> None:
    """One legend for all panels, with each label once."""
    entries = {
        label: handle for axis in canvas.axes for handle, label in zip(*axis.get_legend_handles_labels(), strict=True)
    }
    canvas.legend(entries.values(), entries.keys(), loc=where, ncols=columns)


def category_styles(categories: Sequence[str]) -> dict[str, dict[str, Any]]:
    """A colour and a marker for each category, so that more categories than colours stay apart."""
    markers = np.repeat(list(_MARKERS), len(COLOURS))
    return {
        name: {"color": colour, "marker": marker}
        for name, colour, marker in zip(categories, cycle(COLOURS), cycle(markers))
    }


def short(name: str, longest: int = _LONGEST_LABEL) -> str:
    """Cut in the middle, as long names tend to differ at their ends."""
    return name if len(name) <= longest else name[: longest - longest // 3 - 1].rstrip() + "…" + name[-(longest // 3) :]
