"""How well the spaces fit. Where a function takes `stress`, that table marks the degenerate spaces."""

from typing import Any, Unpack

import pandas as pd
from matplotlib.axes import Axes

from analysis.plots.canvas import NARROW, Canvas, Look, panels, plain_text
from analysis.plots.palette import GREY, INK, RED
from analysis.plots.style import GUIDE, PUBLISHED, dimension_axis, short

_SHEPARD_POINTS = 5000
_WORTH_A_LINE = 0.005  # a difference in tau


def mark_degenerate(axis: Axes, stress: pd.DataFrame | None) -> None:
    if stress is None or "degenerate" not in stress:
        return
    hatching = {"facecolor": "none", "edgecolor": RED, "hatch": "//", "alpha": 0.3, "linewidth": 0}
    for axes in stress.loc[stress["degenerate"], "dimensions"]:
        axis.axvspan(axes - 0.5, axes + 0.5, label="degenerate space", **hatching)


def stress_curve(stress: pd.DataFrame, published: pd.Series | None = None, **look: Unpack[Look]) -> Axes:
    """The column `stress` by `dimensions`, and perhaps published values by dimensionality."""
    canvas = Canvas((NARROW, 3.4), **look)
    axis = canvas.ax
    axis.plot(stress["dimensions"], stress["stress"], "o-", color=canvas.colours[0], label="this run")
    if published is not None and len(published):
        axis.plot(published, label="published coordinates", **PUBLISHED)
    mark_degenerate(axis, stress)
    dimension_axis(axis, stress["dimensions"])
    axis.set(ylabel="stress-1", ylim=(0, 1.1 * axis.get_ylim()[1]))
    canvas.legend()
    return axis


def shepard_diagram(
    pairs: pd.DataFrame | dict[int, pd.DataFrame], stress: pd.DataFrame | None = None, **look: Unpack[Look]
) -> Axes | list[Axes]:
    """A table from `analysis.shepard`, or a panel for each in a dict by dimensionality. Many pairs are thinned."""
    tables: dict[Any, pd.DataFrame] = pairs if isinstance(pairs, dict) else {None: pairs}
    canvas = panels(len(tables), 2.7, look, sharex=True, sharey=True)
    for axis, (dimensions, table) in zip(canvas.axes, tables.items(), strict=True):
        table = thinned(table)
        dots = {"s": 5, "alpha": 0.3} if len(table) > 300 else {"s": 14, "alpha": 0.7}
        dots |= {"color": canvas.colours[0], "linewidth": 0, "rasterized": True}
        axis.scatter(table["dissimilarity"], table["distance"], label="a pair of items", **dots)
        line = {"color": canvas.colours[1], "linewidth": 1.3}
        axis.plot(table["dissimilarity"], table["disparity"], label="fitted function", **line)
        axis.set_xlabel("dissimilarity")
        if dimensions is not None:
            axis.set_title(_fit_in_words(dimensions, stress))
    canvas.ax.set_ylabel("distance")
    canvas.legend()
    return canvas.axes if isinstance(pairs, dict) else canvas.ax


def thinned(pairs: pd.DataFrame) -> pd.DataFrame:
    """As many of the pairs as a figure can show, evenly spread."""
    return pairs if len(pairs) <= _SHEPARD_POINTS else pairs.iloc[:: 1 + len(pairs) // _SHEPARD_POINTS].copy()


def _fit_in_words(dimensions: int, stress: pd.DataFrame | None) -> str:
    if stress is None:
        return f"{dimensions}-D"
    fit = stress.set_index("dimensions").loc[dimensions]
    return f"{dimensions}-D, degenerate" if fit["degenerate"] else f"{dimensions}-D, stress {fit['stress']:.3f}"


@plain_text
def item_stress_bars(
    shares: Any, dimensions: int | None = None, most: int = 15, of: str = "stress", **look: Unpack[Look]
) -> Axes:
    """The items that fit worst. `shares` is a Series by item, or an array such as `MDS.item_stress_`."""
    worst = pd.Series(shares).nlargest(most) * 100
    canvas = Canvas((NARROW, 1.1 + 0.2 * len(worst)), **look)
    axis = canvas.ax
    axis.barh(range(len(worst)), worst, color=canvas.colours[0], tick_label=list(map(short, worst.index)))
    axis.axvline(100 / len(shares), color=INK, linestyle=":", label="an equal share")
    which = of if dimensions is None else f"{dimensions}-D {of}"
    axis.set(xlabel=f"share of the {which} (%)", ylim=(len(worst) - 0.4, -0.6))
    canvas.legend()
    return axis


def held_out_curve(
    dimensionality: pd.DataFrame, by_likelihood: pd.DataFrame | None = None, of: str = "", **look: Unpack[Look]
) -> Axes:
    """The table of `choose_dimensions`: tau, or the log-loss of choices, with the chosen space ringed.

    `of` says what was held out, if not pairs or trials. For a study that is fitted by stress, `by_likelihood` adds the
    same table of the other method.
    """
    canvas = Canvas((NARROW, 3.2), **look)
    axis = canvas.ax
    of_choices = "log_loss" in dimensionality
    score, error = ("log_loss", None) if of_choices else ("tau_held_out", "standard_error")
    tables = {"mean over folds" if of_choices else "mean ± standard error": dimensionality}
    if by_likelihood is not None:
        tables = {"by stress": dimensionality, "by likelihood": by_likelihood}
    for (label, table), colour, marker in zip(tables.items(), canvas.colours, "os", strict=False):
        bars = {"capsize": 3, "marker": marker, "color": colour, "label": label}
        axis.errorbar("dimensions", score, error, data=table, **bars)
    both = pd.concat(tables.values())
    if "tau_screened" in both and (both["tau_screened"] - both["tau_held_out"]).abs().max() > _WORTH_A_LINE:
        last = list(tables.values())[-1]
        axis.plot("dimensions", "tau_screened", ".:", data=last, color=GREY, label="allowing for flagged raters")
    rings = {"chosen": ("chosen", 1), "close": ("a close call", 0.3)}
    for column, (label, alpha) in rings.items():
        if column in both and len(ringed := both[both[column]]):
            ring = PUBLISHED | {"markersize": 14, "alpha": alpha}
            axis.plot("dimensions", score, data=ringed, label=label, **ring)
    if of_choices:
        axis.axhline(dimensionality["chance_log_loss"].mean(), color=INK, linestyle=":", label="guessing")
    mark_degenerate(axis, dimensionality)
    dimension_axis(axis, dimensionality["dimensions"])
    axis.set_ylabel(f"{'log-loss' if of_choices else 'tau'} on held-out {of or ('trials' if of_choices else 'pairs')}")
    canvas.legend(2 if len(axis.get_legend_handles_labels()[1]) > 3 else 3)
    return axis


def region_curves(regions: pd.DataFrame, stress: pd.DataFrame | None = None, **look: Unpack[Look]) -> list[Axes]:
    """The table `regions`, in two panels: overlap and size, each beside chance."""
    canvas = panels(2, 3, look)
    own, shuffled = canvas.colours[:2]
    labels = {"overlap": "items inside another category's hull", "size": "mean distance from own centroid"}
    for axis, (measure, label) in zip(canvas.axes, labels.items(), strict=True):
        shown = regions[~regions["flat"]] if measure == "overlap" and not regions["flat"].all() else regions
        axis.plot("dimensions", measure, "o-", data=shown, color=own, label="categories")
        axis.plot("dimensions", f"{measure}_shuffled", "s--", data=shown, color=shuffled, label="shuffled labels")
        axis.plot("dimensions", f"{measure}_random", "^:", data=shown, color=GREY, label="random points")
        axis.axhline(0, **GUIDE)
        mark_degenerate(axis, stress)
        dimension_axis(axis, shown["dimensions"])
        axis.set(title=measure.capitalize(), ylabel=label)
    canvas.legend()
    return canvas.axes
