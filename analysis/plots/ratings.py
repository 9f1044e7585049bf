"""What people said."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis.plots.palette import BLUE, PALE, RED
from analysis.plots.style import figure, panels, short

_MOST_TICKS = 40


def distribution(ratings: np.ndarray, are: str, dissimilarities: pd.DataFrame) -> Figure:
    canvas, (left, right) = panels(2)
    scale = len(np.unique(ratings)) <= 15 and not (ratings % 1).any() and np.ptp(ratings) < 30
    sns.histplot(x=ratings, discrete=scale, bins=30, shrink=0.85 if scale else 1, color=BLUE, ax=left)
    left.set(xlabel=f"rating ({are})", ylabel="ratings", title="Single ratings")
    left.xaxis.set_major_locator(MaxNLocator(7, integer=scale))
    pairs = dissimilarities.to_numpy()[np.triu_indices(len(dissimilarities), 1)]
    distinct = np.unique(pairs[~np.isnan(pairs)])
    step = np.diff(distinct).min()  # means of whole ratings lie on a grid, which arbitrary bins would stripe
    width = max(step * np.round(np.ptp(distinct) / 30 / step), step)
    sns.histplot(x=pairs, bins=np.arange(distinct[0] - step / 2, distinct[-1] + width, width), color=BLUE, ax=right)
    right.set(xlabel="dissimilarity", ylabel="pairs", title="Pairs")
    return canvas


def matrix(dissimilarities: pd.DataFrame, categories: pd.Series | None) -> Figure:
    """Ordered by category, where there are categories. Missing pairs are grey."""
    canvas, axis = figure(6.4, 7.8)
    groups = (
        dissimilarities.index.to_series()
        if categories is None
        else categories.fillna("(none)").sort_values(kind="stable")
    )
    ordered = dissimilarities.loc[groups.index, groups.index].mask(np.eye(len(groups), dtype=bool))
    image = axis.imshow(
        ordered, cmap=sns.color_palette("mako", as_cmap=True).with_extremes(bad=PALE), interpolation="auto"
    )
    canvas.colorbar(image, label="dissimilarity (grey: not rated)", shrink=0.7)
    sizes = groups.groupby(groups, sort=False).size()
    centres, step = sizes.cumsum() - sizes / 2 - 0.5, 1 + (len(sizes) - 1) // _MOST_TICKS
    names = [short(name, 22) for name in sizes.index[::step]]
    axis.set_xticks(centres[::step], names, rotation=90, fontsize=8)
    axis.set_yticks(centres[::step], names, fontsize=8)
    for edge in sizes.cumsum()[:-1] - 0.5 if categories is not None and step == 1 else ():
        axis.axhline(edge, color="white", linewidth=0.8)
        axis.axvline(edge, color="white", linewidth=0.8)
    axis.set_title("Dissimilarities" + ", by category" * (categories is not None))
    sns.despine(ax=axis, left=True, bottom=True)
    return canvas


def agreement(raters: pd.DataFrame) -> Figure:
    canvas, axis = figure(2.8)
    sns.histplot(raters, x="with_others", bins=np.linspace(-1, 1, 41), color=BLUE, ax=axis)
    axis.axvline(raters["with_others"].mean(), color=RED, label="mean")
    axis.set(xlabel="Spearman correlation with the mean of the other raters", ylabel="raters")
    axis.set_xlim(min(0, raters["with_others"].min() - 0.05), 1)
    axis.yaxis.set_major_locator(MaxNLocator(integer=True))
    axis.legend()
    return canvas
