"""Terms, their scores and their groups."""

from typing import Unpack

import pandas as pd
from matplotlib.axes import Axes

from analysis.plots.canvas import WIDE, Canvas, Look, panels, plain_text
from analysis.plots.labels import place_names
from analysis.plots.palette import GREY
from analysis.plots.style import GUIDE, short
from analysis.terms.directions import PUBLISHED_TO_LEAD
from analysis.wording import counted


@plain_text
def term_kappas(terms: pd.DataFrame, **look: Unpack[Look]) -> Axes:
    """The table `terms`: each by its published and its fair kappa, with the best ones named."""
    canvas = Canvas((WIDE, 5.2), **look)
    axis = canvas.ax
    dots = {"s": 9, "alpha": 0.5, "linewidth": 0.6}
    selected, others = terms[terms["selected"]], terms[~terms["selected"]]
    axis.scatter("kappa", "kappa_held_out", data=others, color=GREY, marker="x", label="not selected", **dots)
    dots |= {"color": canvas.colours[0]}
    axis.scatter("kappa", "kappa_held_out", data=selected, label="selected by the fair kappa", **dots)
    axis.axvline(
        PUBLISHED_TO_LEAD, color=canvas.colours[1], linestyle="--", linewidth=1, label="Derrac and Schockaert's cut-off"
    )
    axis.axhline(0, **GUIDE)
    axis.set(xlabel="Derrac and Schockaert's kappa", ylabel="fair kappa")
    axis.margins(0.08)
    canvas.legend()
    canvas.settle()
    named = pd.concat([terms[:20], terms.nlargest(10, "kappa")]).drop_duplicates("term")
    place_names(axis, named[["kappa", "kappa_held_out"]].to_numpy(), list(named["term"]))
    return axis


@plain_text
def term_groups(groups: pd.DataFrame, most: int = 15, **look: Unpack[Look]) -> Axes:
    """The table `term_groups`: the leading groups, with their first terms."""
    leading = groups[:most]
    canvas = Canvas((WIDE, 0.9 + 0.27 * len(leading)), **look)
    axis = canvas.ax
    names = [short(", ".join(terms.split(", ")[:6]), 70) for terms in leading["terms"]]
    bars = axis.barh(range(len(leading)), leading["kappa_held_out"], color=canvas.colours[0], tick_label=names)
    axis.bar_label(bars, [counted(size, "term") for size in leading["size"]], padding=3, fontsize=8)
    axis.set(xlabel="fair kappa of the group's best term", ylim=(len(leading) - 0.4, -0.6))
    axis.margins(x=0.15)
    return axis


def term_sweep(sweep: pd.DataFrame, **look: Unpack[Look]) -> list[Axes]:
    """The table `term_sweep`, in two panels: the terms and the groups that each rule finds, by dimensionality."""
    canvas = panels(2, 2.7, look)
    fair, published = canvas.colours[:2]
    for axis, column, title in zip(canvas.axes, ("selected", "groups"), ("Terms selected", "Groups"), strict=True):
        axis.plot("dimensions", column, "o-", data=sweep, color=fair, label="fair rule")
        axis.plot(
            "dimensions",
            f"published_{column}",
            "s--",
            data=sweep,
            color=published,
            label="Derrac and Schockaert's rule",
        )
        axis.set(title=title, xlabel="dimensions", xticks=sweep["dimensions"], ylim=(0, None))
    canvas.legend()
    return canvas.axes
