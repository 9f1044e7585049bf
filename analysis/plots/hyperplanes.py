"""Boundaries between two classes on a plane. `points` is items × 2, and `labels` holds +1 and -1."""

from collections.abc import Callable
from typing import Any, Unpack

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from analysis.hyperplanes.margin import MaxMargin
from analysis.plots.canvas import Canvas, Look, panels, plain_text
from analysis.plots.palette import GREY, INK
from analysis.plots.style import GUIDE, PUBLISHED, short


@plain_text
def projection(
    points: np.ndarray, labels: np.ndarray, coef: np.ndarray, intercept: float, title: str = "", **look: Unpack[Look]
) -> list[Axes]:
    """Two panels: a hyperplane with its normal, and the items projected on that normal."""
    canvas = panels(2, 3.2, look)
    plane, line = canvas.axes
    colour = canvas.colours[2]
    _plane(canvas, plane, points, labels, title)
    _line(plane, coef, intercept, label="hyperplane")
    normal = coef / np.linalg.norm(coef)
    along = points @ normal
    _line(plane, np.array([-normal[1], normal[0]]), 0, color=colour, label="direction")
    for point, foot in zip(points, np.outer(along, normal), strict=True):
        plane.plot(*np.transpose([point, foot]), **GUIDE)
    plane.annotate("", normal * plane.get_xlim()[1], (0, 0), arrowprops={"arrowstyle": "-|>", "color": colour})
    _classes(canvas, line, np.c_[along, labels], labels, "The same items, projected")
    line.axvline(-intercept / np.linalg.norm(coef), color=INK, linewidth=1.2)
    line.set(xlabel="position along the direction", ylim=(-2, 2), yticks=[-1, 1], yticklabels=["low", "high"])
    canvas.legend()
    return canvas.axes


@plain_text
def perceptron_updates(
    points: np.ndarray, labels: np.ndarray, path: pd.DataFrame, title: str = "", **look: Unpack[Look]
) -> list[Axes]:
    """A panel for each of the first three updates, and the last. `path` has w1, w2, b and the `example` of each."""
    steps = sorted({*range(min(3, len(path))), len(path) - 1})
    canvas = panels(len(steps), 2.2, look)
    weights = path[["w1", "w2", "b"]].to_numpy()
    for axis, step in zip(canvas.axes, steps, strict=True):
        _plane(canvas, axis, points, labels, f"update {step + 1} of {len(path)}")
        axis.plot(*points[path["example"][step]], label="the mistake", **PUBLISHED)
        if step:
            _line(axis, weights[step - 1, :2], weights[step - 1, 2], color=GREY, linestyle=":", label="before")
        _line(axis, weights[step, :2], weights[step, 2], label="after")
    canvas.footnote(short(title, 60), 9)
    canvas.legend(5)
    return canvas.axes


@plain_text
def margins(
    points: np.ndarray,
    labels: np.ndarray,
    stops: pd.DataFrame,
    widest: MaxMargin,
    title: str = "",
    **look: Unpack[Look],
) -> list[Axes]:
    """Two panels: the lines (w1, w2, b) at which perceptrons stopped, and the result of `max_margin`."""
    canvas = panels(2, 3.6, look)
    left, right = canvas.axes
    _plane(canvas, left, points, labels, f"The perceptron, in {len(stops)} orders")
    for stop in stops.itertuples():
        _line(left, np.array([stop.w1, stop.w2]), stop.b, linewidth=0.7)
    _plane(canvas, right, points, labels, "The hard-margin SVM")
    _line(right, widest.coef, widest.intercept, label="hyperplane")
    for side in (1, -1):
        _line(right, widest.coef, widest.intercept + side, color=GREY, linestyle="--", label="margin")
    right.plot(*points[widest.support].T, label="support vector", **PUBLISHED)
    canvas.footnote(short(title, 60), 9)
    canvas.legend(5)
    return canvas.axes


@plain_text
def kernel_trick(
    points: np.ndarray,
    labels: np.ndarray,
    curved: Callable[[np.ndarray], np.ndarray],
    straight: tuple[np.ndarray, float],
    lifted: pd.DataFrame,
    title: str = "",
    **look: Unpack[Look],
) -> list[Axes]:
    """Two panels: a degree-2 decision function beside a line, and its linear and quadratic parts for each item."""
    canvas = panels(2, 3.4, look)
    plane, space = canvas.axes
    _plane(canvas, plane, points, labels, title)
    x, y = plane.get_xlim()[1] * np.mgrid[-1:1:120j, -1:1:120j]
    plane.contour(x, y, curved(np.c_[x.ravel(), y.ravel()]).reshape(x.shape), [0], colors=INK, linewidths=1.2)
    _line(plane, *straight, color=GREY, linestyle="--", label="linear SVM")
    _classes(canvas, space, lifted.to_numpy(), labels, "The same items in the lifted space")
    space.autoscale_view()
    _line(space, np.ones(2), 0, label="degree-2 kernel perceptron")
    space.set(xlabel="weighted sum of x, y and 1", ylabel="weighted sum of x², xy and y²")
    canvas.legend()
    return canvas.axes


def _classes(canvas: Canvas, axis: Axes, points: np.ndarray, labels: np.ndarray, title: str) -> None:
    dots = {"s": 22 if len(points) < 100 else 8, "linewidth": 0}
    axis.scatter(*points[labels > 0].T, color=canvas.colours[0], marker="o", label="high", **dots)
    axis.scatter(*points[labels < 0].T, color=canvas.colours[1], marker="s", label="low", **dots)
    axis.set_title(short(title, 48), fontsize=9)


def _plane(canvas: Canvas, axis: Axes, points: np.ndarray, labels: np.ndarray, title: str) -> None:
    _classes(canvas, axis, points, labels, title)
    reach = 1.2 * np.abs(points).max()
    axis.set(xlim=(-reach, reach), ylim=(-reach, reach), xticks=[], yticks=[], box_aspect=1)
    sns.despine(ax=axis, top=False, right=False)


def _line(axis: Axes, coef: np.ndarray, intercept: float, **style: Any) -> None:
    foot = -intercept * coef / max(coef @ coef, 1e-12)
    along = 99 * np.array([-coef[1], coef[0]]) / max(np.hypot(*coef), 1e-12)
    ends = np.transpose([foot - along, foot + along])
    axis.plot(*ends, scalex=False, scaley=False, **{"color": INK, "linewidth": 1.2} | style)
