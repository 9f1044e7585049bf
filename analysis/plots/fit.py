"""How well the spaces fit."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.plots.palette import BLUE, COLOURS, GREY, INK, RED
from analysis.plots.style import GUIDE, PUBLISHED, RERUN, dimension_axis, figure, panels, shared_legend, short


def mark_degenerate(axis: Axes, stress: pd.DataFrame) -> None:
    for axes in stress.loc[stress["degenerate"], "dimensions"]:
        axis.axvspan(
            axes - 0.5,
            axes + 0.5,
            facecolor="none",
            edgecolor=RED,
            hatch="//",
            alpha=0.3,
            linewidth=0,
            label="degenerate space",
        )


def stress_by_dimension(stress: pd.DataFrame, published: pd.Series) -> Figure:
    canvas, axis = figure(3.4)
    sns.lineplot(stress, x="dimensions", y="stress", label="this run", ax=axis, **RERUN)
    if len(published):
        axis.plot(published, label="published coordinates", **PUBLISHED)
    mark_degenerate(axis, stress)
    dimension_axis(axis, stress["dimensions"])
    axis.set(ylabel="stress-1", ylim=(0, 1.1 * axis.get_ylim()[1]))
    axis.get_legend().remove()
    shared_legend(canvas)
    return canvas


def shepard(points: dict[int, pd.DataFrame], stress: pd.DataFrame) -> Figure:
    canvas, axes = panels(len(points), sharex=True, sharey=True)
    for axis, (dimensions, table) in zip(axes, points.items(), strict=True):
        dots = {
            "s": 5 if len(table) > 300 else 14,
            "alpha": 0.3 if len(table) > 300 else 0.7,
            "linewidth": 0,
            "rasterized": True,
        }
        axis.scatter(table["dissimilarity"], table["distance"], color=BLUE, label="a pair of items", **dots)
        axis.plot(table["dissimilarity"], table["disparity"], color=RED, linewidth=1.3, label="fitted function")
        fit = stress.set_index("dimensions").loc[dimensions]
        axis.set(
            title=f"{dimensions}-D, " + ("degenerate" if fit["degenerate"] else f"stress {fit['stress']:.3f}"),
            xlabel="dissimilarity",
        )
    axes[0].set_ylabel("distance")
    shared_legend(canvas)
    return canvas


def item_stress(shares: pd.Series, dimensions: int, most: int = 15) -> Figure:
    worst = shares.nlargest(most) * 100
    canvas, axis = figure(1.1 + 0.2 * len(worst))
    axis.barh(range(len(worst)), worst, color=BLUE, tick_label=list(map(short, worst.index)))
    axis.axvline(100 / len(shares), color=INK, linestyle=":", label="an equal share")
    axis.set(xlabel=f"share of the {dimensions}-D stress (%)", ylim=(len(worst) - 0.4, -0.6))
    shared_legend(canvas)
    return canvas


def taus(spaces: pd.DataFrame, baselines: pd.DataFrame, published: pd.Series | None, stress: pd.DataFrame) -> Figure:
    canvas, axis = figure(3.8, 8.2)
    axis.plot(spaces["tau"], label="space, on the pairs it was fitted to", **RERUN)
    axis.plot(spaces["tau_held_out"], marker="s", color=RED, linestyle="--", label="space, on held-out pairs")
    if published is not None:
        axis.plot(published, label="space, published", **PUBLISHED)
    for (name, row), colour, dashes in zip(baselines.iterrows(), COLOURS[2:], ["-", "-.", ":", "--"], strict=False):
        axis.axhline(row["tau"], color=colour, linestyle=dashes, label=f"{name}, at best")
    mark_degenerate(axis, stress)
    dimension_axis(axis, spaces.index)
    axis.set(ylabel="Kendall's tau with dissimilarity", ylim=(min(0, axis.get_ylim()[0]), 1.03))
    shared_legend(canvas, 1, "outside right upper")
    return canvas


def dimensionality(table: pd.DataFrame) -> Figure:
    canvas, axis = figure(3.2)
    axis.errorbar(
        "dimensions",
        "tau_held_out",
        "standard_error",
        data=table,
        capsize=3,
        label="mean ± standard error over folds",
        **RERUN,
    )
    if table["chosen"].any():
        axis.plot(
            "dimensions", "tau_held_out", data=table[table["chosen"]], label="chosen", **PUBLISHED | {"markersize": 14}
        )
    mark_degenerate(axis, table)
    dimension_axis(axis, table["dimensions"])
    axis.set_ylabel("tau on held-out pairs")
    shared_legend(canvas)
    return canvas


def regions(table: pd.DataFrame, stress: pd.DataFrame) -> Figure:
    canvas, axes = panels(2, 3)
    labels = {"overlap": "items inside another category's hull", "size": "mean distance from own centroid"}
    for axis, (measure, label) in zip(axes, labels.items(), strict=True):
        shown = table[~table["flat"]] if measure == "overlap" and not table["flat"].all() else table
        axis.plot("dimensions", measure, data=shown, label="categories", **RERUN)
        axis.plot("dimensions", f"{measure}_shuffled", "s--", data=shown, color=RED, label="shuffled labels")
        axis.plot("dimensions", f"{measure}_random", "^:", data=shown, color=GREY, label="random points")
        axis.axhline(0, **GUIDE)
        mark_degenerate(axis, stress)
        dimension_axis(axis, shown["dimensions"])
        axis.set(title=measure.capitalize(), ylabel=label)
    shared_legend(canvas)
    return canvas
