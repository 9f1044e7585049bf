"""Items on a plane, or in a box."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse, Polygon
from matplotlib.ticker import MaxNLocator
from scipy.spatial import ConvexHull, QhullError
from scipy.stats import chi2

from analysis.plots.arrows import draw_arrows, draw_key
from analysis.plots.canvas import Canvas, Look, plain_text
from analysis.plots.labels import FEW_ITEMS, names_in_depth, place_names, place_pictures, spread_out
from analysis.plots.palette import COLOURS, GREY
from analysis.plots.style import GUIDE, category_styles, short
from analysis.plots.views import as_frame, axis_label, chosen_axes, per_item
from analysis.wording import listing

_MOST_ELLIPSES = 80
_MOST_LEGEND_ENTRIES = 30
Styles = dict[Any, dict[str, Any]]


@plain_text
def item_map(
    space: Any,
    categories: Any = None,
    *,
    dimensions: Sequence[int | str] | None = None,
    labels: Any = True,
    title: str | None = None,
    marker_size: float | None = None,
    font_size: float = 8,
    hulls: bool = False,
    arrows: pd.DataFrame | None = None,
    arrow_key: bool = True,
    ellipses: pd.DataFrame | None = None,
    pictures: Mapping[str, Path] | None = None,
    degenerate: bool = False,
    **look: Unpack[Look],
) -> Axes:
    """Draw the items of a space on two of its axes, or on three.

    Parameters
    ----------
    space : array or DataFrame of items × dimensions, or a fitted `MDS`, which knows the items' names
    categories : one for each item, as a Series or dict by item, or a list in the order of the rows
    dimensions : the axes to draw, counted from 1 or as column names: (1, 2) by default, (1, 3), or (1, 2, 3) for 3-D
    labels : True names as many items as stay legible, by a frame's index; False names none. A list or Series gives
        other names, and a dict names only the items in it.
    title : replaces the usual title; "" leaves it out
    marker_size, font_size : of the dots, in points squared, and of the items' names
    hulls : outline each category
    arrows : the table of `map_arrows` for this space and these axes
    arrow_key : explain the arrows below the map, and name the features that have none
    ellipses : the table `ellipses`, which is for the first two axes
    pictures : each item's picture file, to show in place of its dot and name, as far as there is room
    degenerate : say so in the title
    ax, figsize, colors : as for every plot. `colors` may also be a dict by category.
    """
    space = as_frame(space)
    axes = chosen_axes(space, dimensions)
    points = space.iloc[:, axes].to_numpy(float)
    categories = per_item(categories, space.index, "categories")
    names = _names(labels, space.index)
    if ellipses is not None and axes != [0, 1]:
        raise ValueError("The ellipses are for dimensions (1, 2) alone.")
    if hulls and categories is None:
        raise ValueError("Hulls outline the categories, so they need categories.")
    if arrows is not None and arrows.attrs.get("space", space.shape[1]) != space.shape[1]:
        raise ValueError(f"These arrows are for the {arrows.attrs['space']}-D space. Set space in map_arrows.")
    in_depth = len(axes) == 3
    if in_depth and (hulls or pictures or arrows is not None):
        raise ValueError("Hulls, arrows and pictures are drawn on two dimensions, not on three.")
    if len(axes) == 1:
        points = np.c_[points, np.zeros(len(points))]

    if pictures and not hulls and categories is not None and categories.nunique() > len(COLOURS):
        categories = None  # a frame has only its colour to tell a category by
    size = (7.8 if categories is None else 9, 7.6)
    canvas, styles = _scatter(points, categories, size, marker_size, look)
    axis = canvas.ax
    if pictures:  # beside pictures, a dot could be taken for one more
        for dots in axis.collections:
            dots.set_visible(False)
    axis.set(**{f"{letter}label": axis_label(space, at) for letter, at in zip("xyz", axes, strict=False)})
    heading = _title(space.shape[1], axes, degenerate)
    axis.set_title(heading if title is None else title)
    remarks = []
    if in_depth:
        _cube(axis, points)
        shown = names_in_depth(axis, points, names, font_size)
    else:
        reach = _square(axis, points, 1.18 if arrows is None else 1.28)
        if hulls and categories is not None:
            for name, style in styles.items():
                _hull(axis, points[categories == name], style["color"])
        if ellipses is not None:
            colours = _item_colours(categories, styles, canvas.colours[0], len(points))
            _ellipses(axis, points, ellipses.set_index("item").loc[space.index], colours)
            if len(points) > _MOST_ELLIPSES:
                remarks.append(f"{_MOST_ELLIPSES // 2} with ellipses")
        lines = [] if arrows is None else draw_arrows(axis, arrows, [f"d{at + 1}" for at in axes], reach)
        if arrows is not None and arrow_key:
            draw_key(canvas, arrows)
        canvas.settle()
        if pictures:
            frames = _item_colours(categories, styles, GREY, len(points))
            shown = place_pictures(axis, points, [pictures[item] for item in space.index], frames)
        else:
            shown = place_names(axis, points, names, lines, font_size)
    if shown < (len(points) if pictures else np.count_nonzero(names)):
        remarks.insert(0, f"{shown} of {len(points):,} items {'pictured' if pictures else 'named'}")
    if remarks and title is None:
        axis.set_title(f"{heading}: {', '.join(remarks)}")
    return axis


@plain_text
def named_axes(positions: Any, categories: Any = None, *, labels: Any = True, **look: Unpack[Look]) -> Axes:
    """Items by their positions along two directions, the columns of `positions`. The rest is as for `item_map`."""
    positions = as_frame(positions)
    points = positions.iloc[:, :2].to_numpy(float)
    canvas, _ = _scatter(points, per_item(categories, positions.index, "categories"), (9, 6.4), None, look)
    axis = canvas.ax
    axis.axhline(0, **GUIDE)
    axis.axvline(0, **GUIDE)
    axis.margins(0.12)
    axis.set(xlabel=f"{short(axis_label(positions, 0), 60)} →", ylabel=f"{short(axis_label(positions, 1), 60)} →")
    canvas.settle()
    place_names(axis, points, _names(labels, positions.index))
    return axis


def _names(labels: Any, items: pd.Index) -> list[str]:
    """One for each item, and blank for those to leave unnamed."""
    if labels is True:
        return [""] * len(items) if isinstance(items, pd.RangeIndex) else list(map(str, items))
    given = None if labels is False else per_item(labels, items, "labels")
    return [""] * len(items) if given is None else ["" if pd.isna(name) else str(name) for name in given]


def _title(total: int, axes: list[int], degenerate: bool) -> str:
    title = f"The {total}-D space"
    if len(axes) < total:
        title += ", first two axes" if axes == [0, 1] else f", on {listing(f'axis {at + 1}' for at in axes)}"
    return f"{title} (degenerate)" if degenerate else title


def _scatter(
    points: np.ndarray, categories: pd.Series | None, size: tuple[float, float], marker_size: float | None, look: Look
) -> tuple[Canvas, Styles]:
    """Draw the points, by category if there are any, and return each category's style."""
    by_category = look.pop("colors") if isinstance(look.get("colors"), dict) else {}
    in_depth = points.shape[1] == 3
    canvas = Canvas(size, subplots={"subplot_kw": {"projection": "3d"}} if in_depth else None, **look)
    axis = canvas.ax
    if in_depth != (axis.name == "3d"):
        raise ValueError('Three dimensions, and only three, need an ax made with projection="3d".')
    few = len(points) <= FEW_ITEMS
    dots = {"s": marker_size or (28 if few else 10), "linewidth": 0, "alpha": 1 if few else 0.55, "zorder": 2}
    if in_depth:
        dots["depthshade"] = False  # faded dots look like further categories
    if categories is None:
        axis.scatter(*points.T, color=canvas.colours[0], **dots)
        return canvas, {}
    styles = category_styles(sorted(categories.dropna().unique()), canvas.colours)
    if by_category and not styles.keys() & by_category.keys():
        raise ValueError(f"colors names {listing(by_category)}, but the categories are {listing(styles)}.")
    for name in styles.keys() & by_category.keys():
        styles[name]["color"] = by_category[name]
    axis.scatter(*points[categories.isna()].T, color=GREY, **dots)
    handles = [axis.scatter(*points[categories == name].T, **style, **dots) for name, style in styles.items()]
    if len(styles) <= _MOST_LEGEND_ENTRIES:
        names = [short(name, 20) for name in styles]
        if canvas.is_own:
            canvas.figure.legend(handles, names, loc="outside right center", handletextpad=0.1)
        else:
            axis.legend(handles, names, loc="center left", bbox_to_anchor=(1, 0.5), handletextpad=0.1, fontsize="small")
    return canvas, styles


def _square(axis: Axes, points: np.ndarray, room: float) -> float:
    """Give both axes one scale, and return how far they reach from the middle."""
    centre = points.mean(axis=0)
    reach = room * np.abs(points - centre).max()
    axis.update_datalim([centre - reach, centre + reach])
    axis.margins(0)
    axis.set_aspect("equal", adjustable="datalim")
    return reach


def _cube(axis: Axes, points: np.ndarray) -> None:
    centre = points.mean(axis=0)
    reach = 1.05 * np.abs(points - centre).max()
    for letter, middle in zip("xyz", centre, strict=True):
        axis.set(**{f"{letter}lim": (middle - reach, middle + reach)})
    for scale in (axis.xaxis, axis.yaxis, axis.zaxis):
        scale.set_major_locator(MaxNLocator(4))
    axis.set_box_aspect((1, 1, 1), zoom=0.88)  # any closer, and labels are cut off


def _item_colours(categories: pd.Series | None, styles: Styles, usual: Any, count: int) -> list[Any]:
    if categories is None:
        return [usual] * count
    return [styles[name]["color"] if name in styles else GREY for name in categories]


def _hull(axis: Axes, points: np.ndarray, colour: str) -> None:
    outline = points[np.lexsort(points.T)]
    with suppress(QhullError, ValueError):  # a category on a line is drawn as that line
        outline = points[ConvexHull(points).vertices]
    axis.add_patch(Polygon(outline, facecolor=(colour, 0.13), edgecolor=colour, linewidth=1))


def _ellipses(axis: Axes, points: np.ndarray, moments: pd.DataFrame, colours: list[str]) -> None:
    for at in spread_out(points, len(points) if len(points) <= _MOST_ELLIPSES else _MOST_ELLIPSES // 2):
        centre = points[at]
        own = moments.iloc[at]
        colour = colours[at]
        variances, turns = np.linalg.eigh([[own["var_1"], own["cov"]], [own["cov"], own["var_2"]]])
        width, height = 2 * np.sqrt(chi2.ppf(0.95, 2) * variances.clip(min=0))
        angle = np.degrees(np.arctan2(turns[1, 0], turns[0, 0]))
        look = {"facecolor": (colour, 0.03), "edgecolor": (colour, 0.45), "linewidth": 0.6}
        axis.add_artist(Ellipse(centre, width, height, angle=angle, **look))
