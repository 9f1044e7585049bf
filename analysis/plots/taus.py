"""How well distance predicts dissimilarity."""

from typing import Unpack

import pandas as pd
from matplotlib.axes import Axes

from analysis.plots.canvas import NARROW, Canvas, Look, plain_text
from analysis.plots.fit import mark_degenerate
from analysis.plots.palette import INK, PALE
from analysis.plots.style import PUBLISHED, dimension_axis, short
from analysis.steps.dimensionality import measure_of
from analysis.steps.distances import best_baselines, plain_space_scores

_MOST_PREDICTORS = 40


@plain_text
def tau_curves(
    distances: pd.DataFrame,
    published: pd.DataFrame | None = None,
    stress: pd.DataFrame | None = None,
    of: str = "",
    ceiling: pd.DataFrame | None = None,
    **look: Unpack[Look],
) -> Axes:
    """The table `distances`: the spaces' tau or accuracy by dimensionality, and each baseline at its best.

    `of` says what was held out, if not pairs or trials. For choices, the table `ceiling` adds that and chance.
    """
    measure = measure_of(distances)
    of = of or ("pairs" if measure == "tau" else "trials")
    canvas = Canvas((8.2, 3.8), **look)
    axis = canvas.ax
    fitted, held_out, *others = canvas.colours
    spaces = plain_space_scores(distances)
    axis.plot(spaces[measure], "o-", color=fitted, label=f"space, on the {of} it was fitted to")
    if f"{measure}_held_out" in spaces:
        axis.plot(spaces[f"{measure}_held_out"], "s--", color=held_out, label=f"space, on held-out {of}")
    if published is not None:
        axis.plot(plain_space_scores(published)["tau"].reindex(spaces.index), label="space, published", **PUBLISHED)
    baselines = best_baselines(distances)[measure]
    for (name, tau), colour, dashes in zip(baselines.items(), others, ["-", "-.", ":", "--"], strict=False):
        axis.axhline(tau, color=colour, linestyle=dashes, label=f"{name}, at best")
    if ceiling is not None and "chance" in ceiling:
        row = ceiling.iloc[0]
        axis.axhline(row["chance"], color=INK, linestyle=":", label="guessing")
        if pd.notna(row["lower"]):
            axis.axhspan(row["lower"], row["upper"], color=PALE, label="ceiling, on repeated questions")
    mark_degenerate(axis, stress)
    dimension_axis(axis, spaces.index)
    label = "Kendall's tau with dissimilarity" if measure == "tau" else "share of choices predicted"
    axis.set(ylabel=label, ylim=(min(0, axis.get_ylim()[0]), 1.03))
    canvas.legend(1, "outside right upper")
    return axis


@plain_text
def predictor_intervals(predictors: pd.DataFrame, **look: Unpack[Look]) -> Axes:
    """The table `predictors`, with its 95% intervals, and a colour for each group."""
    measure = measure_of(predictors)
    names = list(predictors["predictor"].unique())[:_MOST_PREDICTORS]
    groups = predictors[predictors["predictor"].isin(names)].fillna({"group": ""}).groupby("group", sort=False)
    canvas = Canvas((NARROW, 1.3 + len(names) * (0.2 + 0.12 * len(groups))), **look)
    axis = canvas.ax
    for at, (group, own) in enumerate(groups):
        heights = own["predictor"].map(names.index) + 0.6 * ((at + 0.5) / len(groups) - 0.5)
        colour = canvas.colours[at % len(canvas.colours)]
        axis.hlines(heights, own["low"], own["high"], color=colour)
        axis.plot(own[measure], heights, "o", color=colour, label=f" {short(group) or 'all raters'}")
    axis.set_yticks(range(len(names)), map(short, names))
    axis.set(xlabel=f"{measure}, with its 95% interval", ylim=(len(names) - 0.5, -0.5))
    if len(groups) > 1:
        canvas.legend()
    return axis
