"""How groups and raters differ."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from analysis.plots.canvas import NARROW, Canvas, Look, panels, plain_text
from analysis.plots.maps import item_map
from analysis.plots.palette import INK
from analysis.plots.style import short

_MOST_NAMES = 50  # on all panels
_MOST_AXES = 3
_RATIOS = np.array([0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.4, 2, 3, 5, 10, 20])


@plain_text
def group_maps(spaces: Mapping[str, Any], named: Any = None, **look: Unpack[Look]) -> list[Axes]:
    """A panel for each of some aligned spaces, at one scale. With many items, only those in `named` get their names."""
    canvas = panels(len(spaces), 3.9, look)
    reach = 1.15 * max(np.abs(np.asarray(space)[:, :2]).max() for space in spaces.values())
    for axis, (name, space) in zip(canvas.axes, spaces.items(), strict=True):
        space = pd.DataFrame(space)
        labels: Any = len(space) * len(spaces) <= _MOST_NAMES or {
            item: item for item in ([] if named is None else named)
        }
        item_map(space, labels=labels or False, title=short(name), font_size=7, ax=axis, colors=look.get("colors"))
        axis.set_adjustable("box")
        axis.set(xlim=(-reach, reach), ylim=(-reach, reach))
    return canvas.axes


@plain_text
def stretch_intervals(stretches: pd.DataFrame, **look: Unpack[Look]) -> Axes:
    """The table `stretches`, with its 95% intervals. Of several pairs of groups, each shows its first direction."""
    is_one_pair = stretches["direction"].eq(1).sum() == 1
    shown = stretches if is_one_pair else stretches[stretches["direction"] == 1]
    canvas = Canvas((NARROW, 1.2 + 0.3 * len(shown)), **look)
    axis = canvas.ax
    pairs = [f"{short(row.group_b)} against {short(row.group_a)}" for row in shown.itertuples()]
    names = [f"direction {number}" for number in shown["direction"]] if is_one_pair else pairs
    errors = np.abs(shown[["low", "high"]].to_numpy().T - shown["stretch"].to_numpy())
    axis.errorbar(shown["stretch"], range(len(shown)), xerr=errors, fmt="o", capsize=3, color=canvas.colours[0])
    axis.set_yticks(range(len(shown)), names)
    axis.set(ylim=(len(shown) - 0.5, -0.5), xlabel=f"stretch, {pairs[0]}" if is_one_pair else "stretch of direction 1")
    _ratio_axis(axis)
    return axis


@plain_text
def weight_strips(rater_weights: pd.DataFrame, **look: Unpack[Look]) -> list[Axes]:
    """The table `rater_weights`: a panel for each of the first axes, with each group's raters in order of weight."""
    groups = rater_weights.get("group", pd.Series("raters", rater_weights.index)).fillna("no group")
    numbers = sorted(rater_weights["axis"].unique())[:_MOST_AXES]
    canvas = panels(len(numbers), 3.2, look, sharex=True)
    for axis, number in zip(canvas.axes, numbers, strict=True):
        own = rater_weights[rater_weights["axis"] == number].assign(group=groups).sort_values(["group", "weight"])
        rank = pd.Series(np.arange(len(own)) + 1, own.index)
        for at, name in enumerate(sorted(groups.unique())):
            rows = own[own["group"] == name]
            colour = canvas.colours[at % len(canvas.colours)]
            ends = rows["weight"] * np.exp(-rows["error"]), rows["weight"] * np.exp(rows["error"])
            axis.hlines(rank[rows.index], *ends, color=colour, alpha=0.35, linewidth=1)
            axis.plot(rows["weight"], rank[rows.index], "o", markersize=3, color=colour, label=f" {short(name)}")
        axis.set(title=f"Axis {number}", xlabel="weight ± standard error", yticks=[])
    for axis in canvas.axes:
        _ratio_axis(axis)
    canvas.ax.set_ylabel("raters, in order of weight")
    canvas.legend()
    return canvas.axes


def _ratio_axis(axis: Axes) -> None:
    axis.axvline(1, color=INK, linestyle=":")
    axis.set_xscale("log")
    low, high = axis.get_xlim()
    low, high = min(low, 0.68), max(high, 1.45)
    ticks = _RATIOS[(low <= _RATIOS) & (high >= _RATIOS)]
    ticks = ticks if len(ticks) <= 6 else ticks[np.isin(ticks, [0.1, 0.3, 1, 3, 10])]
    axis.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axis.xaxis.set_minor_locator(NullLocator())
    axis.set_xlim(low, high)
