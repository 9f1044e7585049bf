"""Pictures, and how well they can be placed."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.plots.canvas import WIDE, Canvas, Look, panels, plain_text
from analysis.plots.fit import mark_degenerate
from analysis.plots.palette import GREY, INK
from analysis.plots.style import GUIDE, category_styles, dimension_axis, short
from analysis.readers.pictures import open_picture

_PICTURES_IN_A_ROW = 8


@plain_text
def gallery(pictures: Mapping[str, Path], most: int = 16, **look: Unpack[Look]) -> list[Axes]:
    """A panel for each of up to `most` pictures, spread evenly over the items."""
    items = list(pictures)[:: math.ceil(len(pictures) / most)]
    rows = math.ceil(len(items) / _PICTURES_IN_A_ROW)
    canvas = Canvas((WIDE, 1.4 * rows), len(items), _PICTURES_IN_A_ROW, **look)
    for axis, item in zip(canvas.axes, items, strict=True):
        axis.imshow(open_picture(pictures[item], 96))
        axis.set_title(short(item, 18), fontsize=7, fontweight="normal")
        axis.set_axis_off()
    return canvas.axes


@plain_text
def mapping_curves(mapping: pd.DataFrame, stress: pd.DataFrame | None = None, **look: Unpack[Look]) -> list[Axes]:
    """The table `mapping`: R² on held-out items and, in a second panel, on held-out categories if there are any."""
    titles = {"r2_held_out": "Held-out items", "r2_held_out_category": "Held-out categories"}
    titles = {column: title for column, title in titles.items() if mapping[column].notna().any()}
    canvas = panels(len(titles), 3, look, sharey=True)
    for axis, (column, title) in zip(canvas.axes, titles.items(), strict=True):
        for name, style in category_styles(mapping["encoder"].unique(), canvas.colours).items():
            axis.plot("dimensions", column, data=mapping[mapping["encoder"] == name], label=short(name), **style)
        axis.axhline(0, **GUIDE)
        mark_degenerate(axis, stress)
        dimension_axis(axis, mapping["dimensions"])
        axis.set_title(title)
    floors = mapping.groupby("dimensions")[["r2_mean", "r2_shuffled"]].max()
    canvas.ax.plot(floors["r2_mean"], "--", color=INK, linewidth=1, label="predicting the mean")
    canvas.ax.plot(floors["r2_shuffled"], "x", color=GREY, label="shuffled space, at best")
    canvas.ax.set(ylabel="variance-weighted R²", ylim=(None, 1.03))
    canvas.legend(3)
    return canvas.axes


def predicted_coordinates(true: Any, predicted: Any, most: int = 4, **look: Unpack[Look]) -> list[Axes]:
    """A panel for each of the first `most` dimensions. Two arrays go by position, and two frames by label."""
    if isinstance(true, pd.DataFrame) and isinstance(predicted, pd.DataFrame):
        predicted = predicted.loc[true.index, true.columns]
    true, predicted = np.asarray(true, float), np.asarray(predicted, float)
    canvas = panels(min(most, true.shape[1]), 2.3, look, sharex=True, sharey=True)
    reach = 1.1 * np.abs(true).max()
    for at, axis in enumerate(canvas.axes):
        axis.plot([-reach, reach], [-reach, reach], **GUIDE)
        axis.scatter(true[:, at], predicted[:, at], s=10, color=canvas.colours[0], alpha=0.6, linewidth=0)
        axis.set(title=f"dimension {at + 1}", xlabel="from the ratings")
    canvas.ax.set_ylabel("from the picture, held out")
    return canvas.axes
