"""How the learners compare."""

from typing import Any, Unpack

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from analysis.plots.canvas import Canvas, Look, colour_scale, plain_text
from analysis.plots.style import GUIDE, dimension_axis, short


@plain_text
def settling(errors: pd.DataFrame, title: str = "", **look: Unpack[Look]) -> Axes:
    """The training `error` by `epoch`, for each `variant`."""
    canvas = Canvas((7.5, 3), **look)
    _lines(canvas, errors, "epoch", "error", "variant")
    canvas.ax.set(xlabel="passes over the examples", ylabel="share of training items wrong", ylim=(0, None))
    canvas.ax.set_title(short(title, 60))
    canvas.legend_beside()
    return canvas.ax


def learning_curves(curves: pd.DataFrame, **look: Unpack[Look]) -> Axes:
    """`accuracy` by training items `per_class`, for each `model`."""
    canvas = Canvas((7.5, 3.2), **look)
    axis = canvas.ax
    _lines(canvas, curves, "per_class", "accuracy", "model", markers=True)
    axis.set(xlabel="training items per class", ylabel="balanced accuracy on the rest", xscale="log")
    axis.set_xticks(curves["per_class"].unique(), curves["per_class"].unique())
    axis.minorticks_off()
    canvas.legend_beside()
    return axis


def category_accuracy(table: pd.DataFrame, **look: Unpack[Look]) -> Axes:
    """`accuracy` by `dimensions` for each `kernel`, beside `chance`."""
    canvas = Canvas((7.5, 3), **look)
    axis = canvas.ax
    _lines(canvas, table, "dimensions", "accuracy", "kernel", markers=True)
    axis.axhline(table["chance"].iloc[0], label="largest category", **GUIDE)
    dimension_axis(axis, table["dimensions"])
    axis.set(ylabel="held-out items in the right category", ylim=(0, 1.03))
    canvas.legend_beside()
    return axis


def learner_kappas(hyperplanes: pd.DataFrame, **look: Unpack[Look]) -> Axes:
    """The table `hyperplanes`: each learner's mean held-out kappa, blank unless it has one for every feature."""
    groups = hyperplanes.groupby(["learner", "dimensions"], sort=False)["kappa_held_out"]
    kappas = groups.agg(lambda own: own.mean(skipna=False)).unstack().loc[hyperplanes["learner"].unique()]
    axis = Canvas((7.5, 1.2 + 0.3 * len(kappas)), **look).ax
    scale = {"vmin": 0, "vmax": 1, "cmap": colour_scale(look, "mako_r"), "cbar_kws": {"label": "held-out kappa"}}
    sns.heatmap(kappas, annot=kappas.shape[1] <= 14, fmt="z.2f", annot_kws={"fontsize": 8}, ax=axis, **scale)
    axis.set(xlabel="dimensions", ylabel="")
    axis.tick_params(axis="y", rotation=0)
    return axis


def _lines(canvas: Canvas, table: pd.DataFrame, x: str, y: str, by: str, **style: Any) -> None:
    palette = canvas.colours[: table[by].nunique()]
    sns.lineplot(table, x=x, y=y, hue=by, style=by, palette=palette, ax=canvas.ax, **style)
