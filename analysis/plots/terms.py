"""Terms, their scores and their groups."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from analysis.plots.labels import place_names
from analysis.plots.palette import BLUE, GREY, RED
from analysis.plots.style import GUIDE, RERUN, figure, panels, shared_legend, short
from analysis.terms.directions import PUBLISHED_TO_LEAD


def by_kappa(terms: pd.DataFrame) -> Figure:
    canvas, axis = figure(5.2, 9)
    for selected, colour, marker, label in (
        (False, GREY, "x", "not selected"),
        (True, BLUE, "o", "selected by the fair kappa"),
    ):
        axis.scatter(
            "kappa",
            "kappa_held_out",
            s=9,
            color=colour,
            marker=marker,
            data=terms[terms["selected"] == selected],
            alpha=0.5,
            linewidth=0.6,
            label=label,
        )
    axis.axvline(PUBLISHED_TO_LEAD, color=RED, linestyle="--", linewidth=1, label="the published cut-off")
    axis.axhline(0, **GUIDE)
    axis.set(xlabel="published kappa", ylabel="fair kappa")
    axis.margins(0.08)
    shared_legend(canvas)
    named = pd.concat([terms[:20], terms.nlargest(10, "kappa")]).drop_duplicates("term")
    place_names(axis, named[["kappa", "kappa_held_out"]].to_numpy(), list(named["term"]))
    return canvas


def groups(table: pd.DataFrame, most: int = 15) -> Figure:
    leading = table[:most]
    canvas, axis = figure(0.9 + 0.27 * len(leading), 9)
    names = [short(", ".join(terms.split(", ")[:6]), 70) for terms in leading["terms"]]
    bars = axis.barh(range(len(leading)), leading["kappa_held_out"], color=BLUE, tick_label=names)
    axis.bar_label(bars, [f"{size} term{'s' * (size > 1)}" for size in leading["size"]], padding=3, fontsize=8)
    axis.set(xlabel="fair kappa of the group's best term", ylim=(len(leading) - 0.4, -0.6))
    axis.margins(x=0.15)
    return canvas


def sweep(table: pd.DataFrame) -> Figure:
    canvas, axes = panels(2)
    for axis, column, title in zip(axes, ("selected", "groups"), ("Terms selected", "Groups"), strict=True):
        sns.lineplot(table, x="dimensions", y=column, label="fair rule", legend=False, ax=axis, **RERUN)
        axis.plot("dimensions", f"published_{column}", "s--", data=table, color=RED, label="published rule")
        axis.set(title=title, ylabel="", xticks=table["dimensions"], ylim=(0, None))
    shared_legend(canvas)
    return canvas
