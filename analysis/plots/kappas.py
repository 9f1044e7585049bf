"""Kappa by dimensionality. `published` is a published table of directions, and `stress` marks degenerate spaces."""

from itertools import cycle
from typing import Unpack

import pandas as pd
from matplotlib.axes import Axes

from analysis.plots.canvas import WIDE, Canvas, Look, panels, plain_text
from analysis.plots.fit import mark_degenerate
from analysis.plots.palette import GREY, PALE
from analysis.plots.style import GUIDE, MARKERS, PUBLISHED, category_styles, dimension_axis, short, wrapped
from analysis.steps.directions import mean_kappas
from analysis.steps.grades import FOUND, HOLDS, NOT_SHOWN, WEAK

_MOST_RANKED = 40
_MOST_PANELS = 25
_REMARKS = {HOLDS: "", WEAK: " (weak)", NOT_SHOWN: " (not shown)"}


@plain_text
def kappa_curves(
    directions: pd.DataFrame,
    published: pd.DataFrame | None = None,
    stress: pd.DataFrame | None = None,
    model: str = "svm",
    **look: Unpack[Look],
) -> list[Axes]:
    """The paper's figure, from the table `directions`: a panel for each feature, and a curve for each condition."""
    canvas, axes = _feature_panels(directions[directions["model"] == model], "kappa", look)
    directions = directions[directions["feature"].isin(axes)]
    conditions = list(directions["condition"].unique())
    ways = zip(cycle(canvas.colours), cycle(MARKERS), cycle(["-", "--", "-."]))
    styles = dict(zip(conditions, ways, strict=False))
    for (feature, condition), curve in directions[directions["model"] == model].groupby(["feature", "condition"]):
        colour, marker, dashes = styles[condition]
        own = {"color": colour, "marker": marker}
        prefix = f"{short(condition)}: " if len(conditions) > 1 else ""
        axis = axes[feature]
        axis.plot("dimensions", "kappa", data=curve, linestyle=dashes, markersize=4, label=f"{prefix}this run", **own)
        if published is not None:
            theirs = published.query("feature == @feature and condition == @condition and model == 'svm'")
            if len(theirs):
                axis.plot("dimensions", "kappa", data=theirs, label=f"{prefix}published", **PUBLISHED | own)
    for axis in canvas.axes:
        mark_degenerate(axis, stress)
    canvas.legend()
    return canvas.axes


@plain_text
def kappa_with_chance(
    robustness: pd.DataFrame,
    published: pd.DataFrame | None = None,
    stress: pd.DataFrame | None = None,
    **look: Unpack[Look],
) -> list[Axes]:
    """The table `robustness`, averaged over conditions: kappa with chance, held-out items and intervals."""
    means = robustness.groupby(["feature", "dimensions"], sort=False).mean(numeric_only=True)
    canvas, axes = _feature_panels(means.reset_index(), "kappa_held_out", look)
    training, held_out = canvas.colours[:2]
    theirs = pd.DataFrame() if published is None else mean_kappas(published)
    size = 5 if len(axes) < 10 else 3
    for feature, axis in axes.items():
        own = means.loc[feature]
        axis.plot(own["kappa"], "o-", color=training, markersize=size, label="on the training items")
        axis.plot(own["kappa_held_out"], "s--", color=held_out, markersize=size - 1, label="on held-out items")
        if feature in theirs.index:
            axis.plot(theirs.loc[feature].reindex(own.index), label="published", **PUBLISHED)
        if own["kappa_low"].notna().all():
            bars = {"color": training, "alpha": 0.3, "linewidth": size}
            axis.vlines(own.index, own["kappa_low"], own["kappa_high"], label="95% over halves of the raters", **bars)
        band = {"color": PALE, "width": 1, "linewidth": 0, "zorder": -1}
        axis.bar(own.index, own["kappa_chance_95"], label="95% of shuffled labels (training items)", **band)
        level = {"colors": GREY, "linewidth": 1, "zorder": 0}
        axis.hlines(own["kappa_chance"], own.index - 0.5, own.index + 0.5, label="mean with shuffled labels", **level)
        mark_degenerate(axis, stress)
    canvas.legend(3)
    return canvas.axes


@plain_text
def feature_ranking(ranked: pd.DataFrame, most: int = _MOST_RANKED, **look: Unpack[Look]) -> Axes:
    """The table from `rank_features`: a row for each feature, with its kappas in one space beside chance."""
    shown = ranked[:most]
    canvas = Canvas((WIDE, 1.3 + 0.26 * len(shown)), **look)
    axis, rows = canvas.ax, range(len(shown))
    training, held_out = canvas.colours[:2]
    axis.barh(rows, shown["kappa_chance_95"], 0.7, color=PALE, label="95% of shuffled labels (training items)")
    if shown["kappa_low"].notna().all():
        bars = {"color": training, "alpha": 0.3, "linewidth": 5}
        axis.hlines(rows, shown["kappa_low"], shown["kappa_high"], label="95% over halves of the raters", **bars)
    axis.plot(shown["kappa"].to_numpy(), rows, "o", color=training, markersize=7, label="on the training items")
    axis.plot(shown["kappa_held_out"].to_numpy(), rows, "s", color=held_out, markersize=4, label="on held-out items")
    axis.axvline(FOUND, **GUIDE | {"zorder": 1.5})
    axis.set_yticks(rows, [short(name, 40) + _REMARKS[grade] for name, grade in shown["grade"].items()])
    lowest = min(shown["kappa_held_out"].min(), 0)
    axis.set(xlabel="Cohen's kappa", xlim=(lowest - 0.02, 1.03), ylim=(len(shown) - 0.4, -0.6))
    if len(shown) < len(ranked):
        axis.set_title(f"The first {len(shown)} of {len(ranked):,} features")
    canvas.legend(2)
    return axis


@plain_text
def variant_kappas(variants: pd.DataFrame, **look: Unpack[Look]) -> list[Axes]:
    """The table `variants`: a panel for each, with the main analysis (the table's first) behind it in a pale line."""
    main, *others = variants["variant"].unique()
    canvas, axes = _kappa_panels(others or [main], variants["dimensions"], look)
    if (features := variants["feature"].nunique()) > len(canvas.colours):
        variants = variants.assign(feature=f"mean of {features} features")
    means = variants.groupby(["variant", "feature", "dimensions"], sort=False)["kappa"].mean().sort_index()
    for name, axis in axes.items():
        for feature, style in category_styles(variants["feature"].unique(), canvas.colours).items():
            if (main, feature) in means.index:
                axis.plot(means[main, feature], color=style["color"], alpha=0.22, linewidth=4)
            if (name, feature) in means.index:
                axis.plot(means[name, feature], markersize=3, linewidth=1.2, label=short(feature), **style)
        axis.plot([], color=GREY, alpha=0.3, linewidth=4, label=main)
        axis.set_title(short(name, 32), fontsize=8)
        mark_degenerate(axis, variants[variants["variant"] == name].drop_duplicates("dimensions"))
    canvas.legend()
    return canvas.axes


def _feature_panels(table: pd.DataFrame, score: str, look: Look) -> tuple[Canvas, dict[str, Axes]]:
    """One for each feature, or for those of very many that score highest."""
    means = table.groupby("feature", sort=False)[score].mean()
    names = list(means.index[means.round(9).rank(method="first", ascending=False) <= _MOST_PANELS])
    lowest = table.loc[table["feature"].isin(names), score].min()
    canvas, axes = _kappa_panels(names, table["dimensions"], look, lowest)
    if len(names) < len(means):
        canvas.footnote(f"Of {len(means):,} features, the {len(names)} with the highest mean kappa.", 9)
    return canvas, axes


def _kappa_panels(
    names: list[str], dimensions: pd.Series, look: Look, lowest: float = 0
) -> tuple[Canvas, dict[str, Axes]]:
    """One panel per name, each with the line at which a direction counts as found."""
    canvas = panels(len(names), 2.5, look, sharey=True)
    across = max(canvas.columns, 3)
    for at, (name, axis) in enumerate(zip(names, canvas.axes, strict=True)):
        is_lowest = at >= len(names) - canvas.columns
        is_leftmost = at % canvas.columns == 0
        axis.axhline(FOUND, **GUIDE)
        dimension_axis(axis, dimensions, "dimensions" if is_lowest else "")
        axis.set(ylim=(min(lowest, 0) - 0.04, 1.07), ylabel="Cohen's kappa" if is_leftmost else "")
        axis.set_title(wrapped(name, 88 // across), fontsize=10 if across == 3 else 8)
        axis.tick_params(labelsize=9 if across == 3 else 7)
    return canvas, dict(zip(names, canvas.axes, strict=True))
