"""One colour-blind-safe look for every figure."""

import re
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib import style
from matplotlib.axes import Axes

from analysis.plots.palette import COLOURS, GREY, INK

DEFAULT_FONT = "DejaVu Sans"  # comes with matplotlib, so it is the same on every machine
PUBLISHED: dict[str, Any] = {"marker": "o", "markersize": 10, "markerfacecolor": "none", "linestyle": "", "color": INK}
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": ":", "zorder": 0}
MARKERS = "os^Dv"
_LONGEST_LABEL = 30


def use_style() -> None:
    """Give all later figures the report's look, in place of your own matplotlib settings."""
    style.use("default")
    sns.set_theme(
        style="ticks",
        palette=COLOURS,
        font_scale=0.85,
        rc={
            "font.family": [DEFAULT_FONT],
            "text.parse_math": False,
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


def dimension_axis(axis: Axes, dimensions: Iterable[int], label: str = "dimensions") -> None:
    ticks = sorted(set(dimensions))
    axis.set_xticks(ticks[:: 1 + len(ticks) // 13])
    axis.set(xlim=(ticks[0] - 0.5, ticks[-1] + 0.5), xlabel=label)


def category_styles(categories: Iterable[Any], colours: Sequence[Any]) -> dict[Any, dict[str, Any]]:
    """A colour and a marker for each category, so that more categories than colours stay apart."""
    markers = np.repeat(list(MARKERS), len(colours))
    return {
        name: {"color": colour, "marker": marker}
        for name, colour, marker in zip(categories, cycle(colours), cycle(markers))
    }


def short(name: object, longest: int = _LONGEST_LABEL) -> str:
    """Cut in the middle, as long names tend to differ at their ends."""
    text = str(name)
    if len(text) <= longest:
        return text
    tail = longest // 3
    return text[: longest - tail - 1].rstrip() + "…" + text[-tail:]


def wrapped(name: str, width: int) -> str:
    """On two lines at most, broken only after a space, a hyphen or an underscore."""
    if len(name) <= width:
        return name
    cut = max((gap.end() for gap in re.finditer(r"[ _-]", name[: width + 1])), default=0)
    return f"{name[:cut].rstrip()}\n{short(name[cut:], width)}" if cut else short(name, width)
