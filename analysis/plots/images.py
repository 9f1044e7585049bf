"""Pictures, and how well they can be placed."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis.plots.fit import mark_degenerate
from analysis.plots.palette import BLUE, GREY, INK
from analysis.plots.style import GUIDE, blank, category_styles, dimension_axis, panels, shared_legend, short
from analysis.readers.pictures import open_picture


def gallery(pictures: dict[str, Path], most: int = 16) -> Figure:
    items = list(pictures)[:: -(-len(pictures) // most)]
    canvas = blank(1.4 * -(-len(items) // 8))
    for at, item in enumerate(items, 1):
        axis = canvas.add_subplot(-(-len(items) // 8), 8, at)
        axis.imshow(open_picture(pictures[item], 96))
        axis.set_title(short(item, 18), fontsize=7, fontweight="normal")
        axis.set_axis_off()
    return canvas


def mapping(table: pd.DataFrame, stress: pd.DataFrame) -> Figure:
    titles = {"r2_held_out": "Held-out items", "r2_held_out_category": "Held-out categories"}
    titles = {column: title for column, title in titles.items() if table[column].notna().any()}
    canvas, axes = panels(len(titles), 3, sharey=True)
    for axis, (column, title) in zip(axes, titles.items(), strict=True):
        for name, style in category_styles(list(table["encoder"].unique())).items():
            axis.plot("dimensions", column, data=table[table["encoder"] == name], label=short(name), **style)
        axis.axhline(0, **GUIDE)
        mark_degenerate(axis, stress)
        dimension_axis(axis, table["dimensions"])
        axis.set_title(title)
    floors = table.groupby("dimensions")[["r2_mean", "r2_shuffled"]].max()
    axes[0].plot(floors["r2_mean"], "--", color=INK, linewidth=1, label="predicting the mean")
    axes[0].plot(floors["r2_shuffled"], "x", color=GREY, label="shuffled space, at best")
    axes[0].set(ylabel="variance-weighted R²", ylim=(None, 1.03))
    shared_legend(canvas, 3)
    return canvas


def predictions(true: pd.DataFrame, predicted: pd.DataFrame, most: int = 4) -> Figure:
    canvas, axes = panels(min(most, true.shape[1]), 2.3, sharex=True, sharey=True)
    reach = 1.1 * np.abs(true.to_numpy()).max()
    for number, (axis, name) in enumerate(zip(axes, true.columns, strict=False), 1):
        axis.plot([-reach, reach], [-reach, reach], **GUIDE)
        axis.scatter(true[name], predicted[name], s=10, color=BLUE, alpha=0.6, linewidth=0)
        axis.set(title=f"dimension {number}", xlabel="from the ratings")
    axes[0].set_ylabel("from the picture, held out")
    return canvas
