"""Where a plot function draws: on the caller's Axes, or in a new figure."""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypedDict, TypeVar, Unpack

import numpy as np
import seaborn as sns
from matplotlib import pyplot, rcParams
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, is_color_like

from analysis.plots.palette import COLOURS

Arguments = ParamSpec("Arguments")
Drawn = TypeVar("Drawn")
WIDE, NARROW = 9.0, 6.5  # inches
_BESIDE = {"loc": "upper left", "bbox_to_anchor": (1, 1)}


class Look(TypedDict, total=False):
    """The keywords of every plot function."""

    ax: Any
    figsize: tuple[float, float] | None
    colors: Any


class Canvas:
    """`axes` are the panels, and `ax` is the first. A caller's own figure keeps its size, layout and legends."""

    def __init__(
        self,
        size: tuple[float, float],
        count: int = 1,
        columns: int = 1,
        subplots: dict[str, Any] | None = None,
        **look: Unpack[Look],
    ) -> None:
        if unknown := look.keys() - Look.__annotations__.keys():
            raise TypeError(f"There is no keyword {min(unknown)!r}. For labels and limits, call .set() on the result.")
        self.columns = columns
        self.colours = _palette(look.get("colors"))
        self.is_own = look.get("ax") is None
        if self.is_own:
            figure = pyplot.figure(figsize=look.get("figsize") or size, layout="constrained")
            grid = figure.subplots(math.ceil(count / columns), columns, squeeze=False, **subplots or {})
            for spare in grid.flat[count:]:
                spare.remove()
        else:
            grid = np.ravel(look["ax"])
            if len(grid) < count:
                raise ValueError(f"This figure has {count} panels, so ax must be a list of {count} Axes.")
        self.axes: list[Axes] = list(grid.flat[:count])
        self.ax = self.axes[0]
        self.figure = self.ax.figure

    def legend(self, columns: int = 4, where: str = "outside upper center") -> None:
        """One legend for all panels, with each label once."""
        entries: dict[str, Any] = {}
        for axis in self.axes:
            handles, labels = axis.get_legend_handles_labels()
            entries.update(zip(labels, handles, strict=True))
        if self.is_own:
            self.figure.legend(entries.values(), entries.keys(), loc=where, ncols=columns)
        else:
            self.axes[-1].legend(entries.values(), entries.keys(), fontsize="small")

    def legend_beside(self) -> None:
        self.ax.legend(**_BESIDE)

    def footnote(self, text: str, fontsize: float) -> None:
        if self.is_own:
            self.figure.supxlabel(text, fontsize=fontsize)
        else:
            below = {"xycoords": self.ax.xaxis.label, "xytext": (0, -4), "textcoords": "offset points"}
            self.ax.annotate(text, (0.5, 0), ha="center", va="top", fontsize=fontsize, **below)

    def settle(self) -> None:
        """Lay the figure out, so that labels can be placed where there is room."""
        self.figure.draw_without_rendering()
        if self.is_own:
            self.figure.set_layout_engine("none")


def panels(count: int, height: float, look: Look, **sharing: bool) -> Canvas:
    """Small multiples, in as many rows as they need."""
    if count in (4, 7, 8):
        columns = 4
    else:
        columns = min(count, 3) if count < 10 else 5
    rows = math.ceil(count / columns)
    total_height = 0.7 + (height if rows == 1 else 0.68 * rows * height)
    return Canvas((WIDE if count > 1 else NARROW, total_height), count, columns, sharing, **look)


def plain_text(plot: Callable[Arguments, Drawn]) -> Callable[Arguments, Drawn]:
    """An item may be called $x$, which matplotlib would typeset.

    `rc_context` would also undo what a notebook's backend sets up on the first figure, and no later one would show.
    """

    @wraps(plot)
    def drawn(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Drawn:
        before = rcParams["text.parse_math"]
        rcParams["text.parse_math"] = False
        try:
            return plot(*arguments, **keywords)
        finally:
            rcParams["text.parse_math"] = before

    return drawn


def colour_scale(look: Look, usual: str) -> Any:
    """For a heat map, `colors` runs from the lowest value to the highest. A single one starts from white."""
    if (colors := look.get("colors")) is None:
        return sns.color_palette(usual, as_cmap=True)
    return LinearSegmentedColormap.from_list("given", ["white", colors] if is_color_like(colors) else list(colors))


def _palette(colors: Any) -> list[Any]:
    if colors is None:
        return COLOURS
    given = [colors] if is_color_like(colors) else list(colors)
    return given + COLOURS[len(given) :]
