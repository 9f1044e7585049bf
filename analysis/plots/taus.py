"""How well distance predicts dissimilarity."""

from typing import Unpack

import pandas as pd
from matplotlib.axes import Axes

from analysis.plots.canvas import Canvas, Look, plain_text
from analysis.plots.fit import mark_degenerate
from analysis.plots.style import PUBLISHED, dimension_axis
from analysis.steps.distances import best_baselines, plain_space_taus


@plain_text
def tau_curves(
    distances: pd.DataFrame,
    published: pd.DataFrame | None = None,
    stress: pd.DataFrame | None = None,
    **look: Unpack[Look],
) -> Axes:
    """The table `distances`: the spaces' tau by dimensionality, and each baseline at its best."""
    canvas = Canvas((8.2, 3.8), **look)
    axis = canvas.ax
    fitted, held_out, *others = canvas.colours
    spaces = plain_space_taus(distances)
    axis.plot(spaces["tau"], "o-", color=fitted, label="space, on the pairs it was fitted to")
    if "tau_held_out" in spaces:
        axis.plot(spaces["tau_held_out"], "s--", color=held_out, label="space, on held-out pairs")
    if published is not None:
        axis.plot(plain_space_taus(published)["tau"].reindex(spaces.index), label="space, published", **PUBLISHED)
    baselines = best_baselines(distances)["tau"]
    for (name, tau), colour, dashes in zip(baselines.items(), others, ["-", "-.", ":", "--"], strict=False):
        axis.axhline(tau, color=colour, linestyle=dashes, label=f"{name}, at best")
    mark_degenerate(axis, stress)
    dimension_axis(axis, spaces.index)
    axis.set(ylabel="Kendall's tau with dissimilarity", ylim=(min(0, axis.get_ylim()[0]), 1.03))
    canvas.legend(1, "outside right upper")
    return axis
