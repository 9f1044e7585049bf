"""Kappa by dimensionality."""

import textwrap
from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.measures.directions import FOUND
from analysis.plots.fit import mark_degenerate
from analysis.plots.palette import BLUE, COLOURS, GREY, PALE, RED
from analysis.plots.style import GUIDE, PUBLISHED, RERUN, category_styles, dimension_axis, panels, shared_legend, short


def kappa_panels(names: list[str], dimensions: pd.Series, lowest: float = 0) -> tuple[Figure, dict[str, Axes]]:
    """One panel per name, each with the line at which a direction counts as found."""
    canvas, axes = panels(len(names), 2.5, sharey=True)
    columns = axes[0].get_subplotspec().get_gridspec().ncols
    for at, (name, axis) in enumerate(zip(names, axes, strict=True)):
        axis.axhline(FOUND, **GUIDE)
        dimension_axis(axis, dimensions, "dimensions" * (at >= len(names) - columns))
        axis.set(ylim=(min(lowest, 0) - 0.04, 1.07), ylabel="Cohen's kappa" * (at % columns == 0))
        axis.set_title(
            textwrap.fill(short(name, 150 // max(columns, 3)), 88 // max(columns, 3)), fontsize=10 if columns < 4 else 8
        )
        axis.tick_params(labelsize=9 if columns < 4 else 7)
    return canvas, dict(zip(names, axes, strict=True))


def by_condition(
    directions: pd.DataFrame, published: pd.DataFrame | None, stress: pd.DataFrame, model: str = "svm"
) -> Figure:
    """The paper's figure."""
    rows = directions[directions["model"] == model]
    canvas, axes = kappa_panels(list(directions["feature"].unique()), stress["dimensions"])
    conditions = list(directions["condition"].unique())
    styles = dict(zip(conditions, zip(cycle(COLOURS), cycle("os^Dv"), cycle(["-", "--", "-."])), strict=False))
    for (feature, condition), curve in rows.groupby(["feature", "condition"]):
        colour, marker, dashes = styles[condition]
        name = f"{short(condition)}: " * (len(conditions) > 1)
        axes[feature].plot(
            "dimensions",
            "kappa",
            data=curve,
            color=colour,
            marker=marker,
            linestyle=dashes,
            markersize=4,
            label=f"{name}this run",
        )
        if published is not None and len(
            theirs := published.query("feature == @feature and condition == @condition and model == 'svm'")
        ):
            axes[feature].plot(
                "dimensions",
                "kappa",
                data=theirs,
                label=f"{name}published",
                **PUBLISHED | {"color": colour, "marker": marker},
            )
    for axis in axes.values():
        mark_degenerate(axis, stress)
    shared_legend(canvas)
    return canvas


def with_chance(robustness: pd.DataFrame, published: pd.DataFrame | None, stress: pd.DataFrame) -> Figure:
    """The paper's figure with what it left open, averaged over conditions. `published` is features × dimensions."""
    means = robustness.groupby(["feature", "dimensions"], sort=False).mean(numeric_only=True)
    canvas, axes = kappa_panels(
        list(means.index.unique("feature")), stress["dimensions"], means["kappa_held_out"].min()
    )
    size = 5 if len(axes) < 10 else 3
    for feature, axis in axes.items():
        own = means.loc[feature]
        axis.plot(own["kappa"], label="on the training items", **RERUN | {"markersize": size})
        axis.plot(own["kappa_held_out"], "s--", color=RED, markersize=size - 1, label="on held-out items")
        if published is not None and feature in published.index:
            axis.plot(published.loc[feature], label="published", **PUBLISHED)
        if own["kappa_low"].notna().all():
            bars = {"color": BLUE, "alpha": 0.3, "linewidth": size, "label": "95% of rater resamples"}
            axis.vlines(own.index, own["kappa_low"], own["kappa_high"], **bars)
        band = {
            "color": PALE,
            "width": 1,
            "linewidth": 0,
            "zorder": -1,
            "label": "95% of shuffled labels (training items)",
        }
        axis.bar(own.index, own["kappa_chance_95"], **band)
        axis.hlines(
            own["kappa_chance"],
            own.index - 0.5,
            own.index + 0.5,
            colors=GREY,
            linewidth=1,
            zorder=0,
            label="mean with shuffled labels",
        )
        mark_degenerate(axis, stress)
    shared_legend(canvas, 3)
    return canvas


def variants(table: pd.DataFrame) -> Figure:
    """One panel per variant, with the main analysis (the table's first variant) behind it in a pale line."""
    if table["feature"].nunique() > len(COLOURS):
        table = table.assign(feature=f"mean of {table['feature'].nunique()} features")
    means = table.groupby(["variant", "feature", "dimensions"], sort=False)["kappa"].mean().sort_index()
    main, *others = table["variant"].unique()
    canvas, axes = kappa_panels(others or [main], table["dimensions"])
    for name, axis in axes.items():
        for feature, style in category_styles(list(table["feature"].unique())).items():
            if (main, feature) in means.index:
                axis.plot(means[main, feature], color=style["color"], alpha=0.22, linewidth=4)
            if (name, feature) in means.index:
                axis.plot(means[name, feature], markersize=3, linewidth=1.2, label=short(feature), **style)
        axis.plot([], color=GREY, alpha=0.3, linewidth=4, label=main)
        axis.set_title(short(name, 32), fontsize=8)
        mark_degenerate(axis, table[table["variant"] == name].drop_duplicates("dimensions"))
    shared_legend(canvas)
    return canvas
