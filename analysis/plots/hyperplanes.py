"""Boundaries between two classes, and how learners compare."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.hyperplanes.margin import MaxMargin
from analysis.measures.lessons import Example
from analysis.plots.palette import BLUE, GREEN, GREY, INK, RED
from analysis.plots.style import GUIDE, PUBLISHED, dimension_axis, figure, panels, shared_legend, short


def _classes(axis: Axes, points: np.ndarray, labels: np.ndarray, title: str, plane: bool = True) -> None:
    size = 22 if len(points) < 100 else 8
    axis.scatter(*points[labels > 0].T, s=size, color=BLUE, marker="o", label="high", linewidth=0)
    axis.scatter(*points[labels < 0].T, s=size, color=RED, marker="s", label="low", linewidth=0)
    axis.set_title(short(title, 48), fontsize=9)
    if plane:
        reach = 1.2 * np.abs(points).max()
        axis.set(xlim=(-reach, reach), ylim=(-reach, reach), xticks=[], yticks=[], box_aspect=1)
        sns.despine(ax=axis, top=False, right=False)


def _line(axis: Axes, coef: np.ndarray, intercept: float, **look: Any) -> None:
    foot, along = (
        -intercept * coef / max(coef @ coef, 1e-12),
        99 * np.array([-coef[1], coef[0]]) / max(np.hypot(*coef), 1e-12),
    )
    axis.plot(
        *np.transpose([foot - along, foot + along]),
        scalex=False,
        scaley=False,
        **{"color": INK, "linewidth": 1.2} | look,
    )


def projection(example: Example, coef: np.ndarray, intercept: float) -> Figure:
    canvas, (plane, line) = panels(2, 3.2)
    _classes(plane, example.points, example.labels, example.title)
    _line(plane, coef, intercept, label="hyperplane")
    normal = coef / np.linalg.norm(coef)
    along = example.points @ normal
    _line(plane, np.array([-normal[1], normal[0]]), 0, color=GREEN, label="direction")
    for point, foot in zip(example.points, np.outer(along, normal), strict=True):
        plane.plot(*np.transpose([point, foot]), **GUIDE)
    plane.annotate("", normal * plane.get_xlim()[1], (0, 0), arrowprops={"arrowstyle": "-|>", "color": GREEN})
    _classes(line, np.c_[along, example.labels], example.labels, "The same items, projected", plane=False)
    line.axvline(-intercept / np.linalg.norm(coef), color=INK, linewidth=1.2)
    line.set(xlabel="position along the direction", ylim=(-2, 2), yticks=[-1, 1], yticklabels=["low", "high"])
    shared_legend(canvas)
    return canvas


def updates(example: Example, path: pd.DataFrame) -> Figure:
    """The first updates, and the last."""
    steps = sorted({*range(min(3, len(path))), len(path) - 1})
    canvas, axes = panels(len(steps), 2.2)
    weights = path[["w1", "w2", "b"]].to_numpy()
    for axis, step in zip(axes, steps, strict=True):
        _classes(axis, example.points, example.labels, f"update {step + 1} of {len(path)}")
        axis.plot(*example.points[path["example"][step]], label="the mistake", **PUBLISHED)
        if step:
            _line(axis, weights[step - 1, :2], weights[step - 1, 2], color=GREY, linestyle=":", label="before")
        _line(axis, weights[step, :2], weights[step, 2], label="after")
    canvas.supxlabel(short(example.title, 60), fontsize=9)
    shared_legend(canvas, 5)
    return canvas


def orders_and_margin(example: Example, stops: pd.DataFrame, widest: MaxMargin) -> Figure:
    canvas, (left, right) = panels(2, 3.6)
    _classes(left, example.points, example.labels, f"The perceptron, in {len(stops)} orders")
    for stop in stops.itertuples():
        _line(left, np.array([stop.w1, stop.w2]), stop.b, linewidth=0.7)
    _classes(right, example.points, example.labels, "The hard-margin SVM")
    _line(right, widest.coef, widest.intercept, label="hyperplane")
    for side in (1, -1):
        _line(right, widest.coef, widest.intercept + side, color=GREY, linestyle="--", label="margin")
    right.plot(*example.points[widest.support].T, label="support vector", **PUBLISHED)
    canvas.supxlabel(short(example.title, 60), fontsize=9)
    shared_legend(canvas, 5)
    return canvas


def settling(example: Example, errors: pd.DataFrame) -> Figure:
    canvas, axis = figure(3, 7.5)
    sns.lineplot(errors, x="epoch", y="error", hue="variant", style="variant", ax=axis)
    axis.set(
        xlabel="passes over the examples",
        ylabel="share of training items wrong",
        title=short(example.title, 60),
        ylim=(0, None),
    )
    sns.move_legend(axis, "upper left", bbox_to_anchor=(1, 1), title=None)
    return canvas


def kernel_trick(
    example: Example,
    curved: Callable[[np.ndarray], np.ndarray],
    straight: tuple[np.ndarray, float],
    lifted: pd.DataFrame,
) -> Figure:
    canvas, (plane, space) = panels(2, 3.4)
    _classes(plane, example.points, example.labels, example.title)
    x, y = plane.get_xlim()[1] * np.mgrid[-1:1:120j, -1:1:120j]
    plane.contour(x, y, curved(np.c_[x.ravel(), y.ravel()]).reshape(x.shape), [0], colors=INK, linewidths=1.2)
    _line(plane, *straight, color=GREY, linestyle="--", label="linear SVM")
    _classes(space, lifted.to_numpy(), example.labels, "The same items in the lifted space", plane=False)
    space.autoscale_view()
    _line(space, np.ones(2), 0, label="degree-2 kernel perceptron")
    space.set(xlabel="weighted sum of x, y and 1", ylabel="weighted sum of x², xy and y²")
    shared_legend(canvas)
    return canvas


def learning_curves(curves: pd.DataFrame) -> Figure:
    canvas, axis = figure(3.2, 7.5)
    sns.lineplot(curves, x="per_class", y="accuracy", hue="model", style="model", markers=True, ax=axis)
    axis.set(xlabel="training items per class", ylabel="balanced accuracy on the rest", xscale="log")
    axis.set_xticks(curves["per_class"].unique(), curves["per_class"].unique())
    axis.minorticks_off()
    sns.move_legend(axis, "upper left", bbox_to_anchor=(1, 1), title=None)
    return canvas


def category_accuracy(table: pd.DataFrame) -> Figure:
    canvas, axis = figure(3, 7.5)
    sns.lineplot(table, x="dimensions", y="accuracy", hue="kernel", style="kernel", markers=True, ax=axis)
    axis.axhline(table["chance"].iloc[0], label="largest category", **GUIDE)
    dimension_axis(axis, table["dimensions"])
    axis.set(ylabel="held-out items in the right category", ylim=(0, 1.03))
    axis.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return canvas


def learners(kappas: pd.DataFrame) -> Figure:
    """`kappas` is learners × dimensionalities."""
    canvas, axis = figure(1.2 + 0.3 * len(kappas), 7.5)
    look = {
        "vmin": 0,
        "vmax": 1,
        "cmap": "mako_r",
        "cbar_kws": {"label": "held-out kappa"},
        "annot_kws": {"fontsize": 8},
    }
    sns.heatmap(kappas, annot=kappas.shape[1] <= 14, fmt="z.2f", ax=axis, **look)
    axis.set(xlabel="dimensions", ylabel="")
    axis.tick_params(axis="y", rotation=0)
    return canvas
