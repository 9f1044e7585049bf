"""Items on a plane."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse, Polygon
from scipy.spatial import ConvexHull, QhullError
from scipy.stats import chi2

from analysis.plots.arrows import draw_arrows
from analysis.plots.labels import place_names, place_pictures, spread_out
from analysis.plots.palette import BLUE, GREY
from analysis.plots.style import GUIDE, category_styles, figure, short

_MOST_ELLIPSES = 80
_MOST_LEGEND_ENTRIES = 30


def item_map(
    space: pd.DataFrame,
    categories: pd.Series | None = None,
    *,
    arrows: pd.DataFrame | None = None,
    hulls: bool = False,
    ellipses: pd.DataFrame | None = None,
    pictures: dict[str, Path] | None = None,
    degenerate: bool = False,
) -> Figure:
    """The first two axes of a space. `arrows` is the table of `map_arrows`."""
    points = np.pad(space.to_numpy()[:, :2], ((0, 0), (0, max(0, 2 - space.shape[1]))))
    canvas, axis = figure(7.6, 9 if categories is not None else 7.8)
    styles = scatter_items(axis, points, categories)
    reach = np.abs(points).max() * (1.28 if arrows is not None else 1.18)
    axis.update_datalim([(-reach, -reach), (reach, reach)])
    axis.margins(0)
    axis.set_aspect("equal", adjustable="datalim")
    axis.set(xlabel="dimension 1", ylabel="dimension 2" * (space.shape[1] > 1))
    if hulls and categories is not None:
        for name, style in styles.items():
            _hull(axis, points[categories == name], style["color"])
    if ellipses is not None and len(ellipses):
        colours = (
            [BLUE] * len(points)
            if categories is None
            else [styles.get(name, {"color": GREY})["color"] for name in categories]
        )
        _ellipses(axis, points, ellipses.set_index("item").loc[space.index], colours)
    lines = [] if arrows is None else draw_arrows(axis, arrows, reach)
    title = (
        f"The {space.shape[1]}-D space" + ", first two axes" * (space.shape[1] > 2) + " (degenerate)" * bool(degenerate)
    )
    axis.set_title(title)
    if pictures:
        shown = place_pictures(axis, points, [pictures[item] for item in space.index])
    else:
        shown = place_names(axis, points, list(space.index), lines)
    remarks = [f"{shown} of {len(points):,} items {'pictured' if pictures else 'named'}"] * (shown < len(points))
    if ellipses is not None and len(points) > _MOST_ELLIPSES:
        remarks.append(f"{_MOST_ELLIPSES // 2} with ellipses")
    axis.set_title(f"{title}: {', '.join(remarks)}" if remarks else title)
    return canvas


def named_axes(positions: pd.DataFrame, categories: pd.Series | None = None) -> Figure:
    """Items by their positions along two directions, the columns of `positions`."""
    canvas, axis = figure(6.4, 9)
    scatter_items(axis, positions.to_numpy(), categories)
    axis.axhline(0, **GUIDE)
    axis.axvline(0, **GUIDE)
    axis.margins(0.12)
    axis.set(xlabel=f"{short(positions.columns[0], 60)} →", ylabel=f"{short(positions.columns[1], 60)} →")
    place_names(axis, positions.to_numpy(), list(positions.index))
    return canvas


def scatter_items(axis: Axes, points: np.ndarray, categories: pd.Series | None) -> dict[str, dict[str, str]]:
    """Draw the points, by category if there are any, and return each category's style."""
    dots = {
        "s": 28 if len(points) <= 100 else 10,
        "linewidth": 0,
        "alpha": 1 if len(points) <= 100 else 0.55,
        "zorder": 2,
    }
    if categories is None:
        axis.scatter(*points.T, color=BLUE, **dots)
        return {}
    styles = category_styles(sorted(categories.dropna().unique()))
    axis.scatter(*points[categories.isna()].T, color=GREY, **dots)
    handles = [axis.scatter(*points[categories == name].T, **style, **dots) for name, style in styles.items()]
    if len(styles) <= _MOST_LEGEND_ENTRIES:
        axis.figure.legend(handles, [short(name, 20) for name in styles], loc="outside right center", handletextpad=0.1)
    return styles


def _hull(axis: Axes, points: np.ndarray, colour: str) -> None:
    outline = points[np.lexsort(points.T)]
    with suppress(QhullError, ValueError):  # a category on a line is drawn as that line
        outline = points[ConvexHull(points).vertices]
    axis.add_patch(Polygon(outline, facecolor=(colour, 0.13), edgecolor=colour, linewidth=1))


def _ellipses(axis: Axes, points: np.ndarray, moments: pd.DataFrame, colours: list[str]) -> None:
    for at in spread_out(points, len(points) if len(points) <= _MOST_ELLIPSES else _MOST_ELLIPSES // 2):
        centre, own, colour = points[at], moments.iloc[at], colours[at]
        variances, turns = np.linalg.eigh([[own["var_1"], own["cov"]], [own["cov"], own["var_2"]]])
        width, height = 2 * np.sqrt(chi2.ppf(0.95, 2) * variances.clip(min=0))
        angle = np.degrees(np.arctan2(turns[1, 0], turns[0, 0]))
        look = {"facecolor": (colour, 0.03), "edgecolor": (colour, 0.45), "linewidth": 0.6}
        axis.add_artist(Ellipse(centre, width, height, angle=angle, **look))
