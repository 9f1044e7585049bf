"""What people said."""

from typing import Any, Unpack

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from analysis.plots.canvas import NARROW, Canvas, Look, colour_scale, panels, plain_text
from analysis.plots.palette import INK
from analysis.plots.style import short
from analysis.plots.views import per_item

_MOST_TICKS = 40
_UNJUDGED = "#F2DFC4"  # unlike either end of the scale


def rating_histograms(ratings: Any, dissimilarities: Any, are: str = "", **look: Unpack[Look]) -> list[Axes]:
    """Two panels: the single ratings, and the pairs of a square matrix. `are` says what the ratings are."""
    canvas = panels(2, 2.7, look)
    left, right = canvas.axes
    colour = canvas.colours[0]
    ratings = np.asarray(ratings)
    is_scale = len(np.unique(ratings)) <= 15 and not (ratings % 1).any() and np.ptp(ratings) < 30
    sns.histplot(x=ratings, discrete=is_scale, bins=30, shrink=0.85 if is_scale else 1, color=colour, ax=left)
    left.set(xlabel=f"rating ({are})" if are else "rating", ylabel="ratings", title="Single ratings")
    left.xaxis.set_major_locator(MaxNLocator(7, integer=is_scale))
    pairs = np.asarray(dissimilarities)[np.triu_indices(len(dissimilarities), 1)]
    pairs = pairs[~np.isnan(pairs)]
    distinct = np.unique(pairs)
    step = np.diff(distinct).min()  # means of whole ratings lie on a grid, which arbitrary bins would stripe
    width = max(step * np.round(np.ptp(distinct) / 30 / step), step)
    sns.histplot(x=pairs, bins=np.arange(distinct[0] - step / 2, distinct[-1] + width, width), color=colour, ax=right)
    right.set(xlabel="dissimilarity", ylabel="pairs", title="Pairs")
    return canvas.axes


@plain_text
def dissimilarity_matrix(dissimilarities: Any, categories: Any = None, **look: Unpack[Look]) -> Axes:
    """A square matrix, ordered by category if there are any. Missing pairs are beige, and `colors` is the scale."""
    matrix = pd.DataFrame(dissimilarities)
    groups = per_item(categories, matrix.index, "categories")
    groups = matrix.index.to_series() if groups is None else groups.fillna("(none)").sort_values(kind="stable")
    canvas = Canvas((7.8, 6.4), **look)
    axis = canvas.ax
    ordered = matrix.loc[groups.index, groups.index].mask(np.eye(len(groups), dtype=bool))
    image = axis.imshow(ordered, cmap=colour_scale(look, "mako").with_extremes(bad=_UNJUDGED), interpolation="auto")
    canvas.figure.colorbar(image, ax=axis, label="dissimilarity (beige: not judged)", shrink=0.7)
    sizes = groups.groupby(groups, sort=False).size()
    centres = sizes.cumsum() - sizes / 2 - 0.5
    step = 1 + (len(sizes) - 1) // _MOST_TICKS
    names = [short(name, 22) for name in sizes.index[::step]]
    axis.set_xticks(centres.iloc[::step], names, rotation=90, fontsize=8)
    axis.set_yticks(centres.iloc[::step], names, fontsize=8)
    if categories is not None and step == 1:
        for edge in sizes.cumsum().iloc[:-1] - 0.5:
            axis.axhline(edge, color="white", linewidth=0.8)
            axis.axvline(edge, color="white", linewidth=0.8)
    axis.set_title("Dissimilarities" if categories is None else "Dissimilarities, by category")
    sns.despine(ax=axis, left=True, bottom=True)
    return axis


def rater_histogram(raters: pd.DataFrame, **look: Unpack[Look]) -> Axes:
    """The table `raters`: how well each agrees with the others."""
    canvas = Canvas((NARROW, 2.8), **look)
    axis = canvas.ax
    sns.histplot(raters, x="with_others", bins=np.linspace(-1, 1, 41), color=canvas.colours[0], ax=axis)
    axis.axvline(raters["with_others"].mean(), color=canvas.colours[1], label="mean")
    measure = "tau" if "pairs" in raters else "Spearman correlation"  # sorts and arrangements count pairs
    axis.set(xlabel=f"{measure} with the mean of the other raters", ylabel="raters")
    axis.set_xlim(min(0, raters["with_others"].min() - 0.05), 1)
    axis.yaxis.set_major_locator(MaxNLocator(integer=True))
    axis.legend()
    return axis


def recovery_curve(recovery: pd.DataFrame, raters: int | None = None, **look: Unpack[Look]) -> Axes:
    """The table `recovery`: how well so many raters recover the space. `raters` marks the study's own number."""
    canvas = Canvas((NARROW, 3.4), **look)
    axis = canvas.ax
    is_measured = recovery["measured"].astype(bool)
    colour = canvas.colours[0]
    axis.plot("raters", "recovery", "o-", data=recovery[is_measured], color=colour, label="measured")
    if not is_measured.all():
        onwards = recovery[is_measured.sum() - 1 :]
        hollow = {"markerfacecolor": "white", "markevery": slice(1, None), "zorder": 1}
        axis.plot("raters", "recovery", "o--", data=onwards, color=colour, label="projected", **hollow)
    if raters:
        axis.axvline(raters, color=INK, linestyle=":", label="this study")
    axis.set(xscale="log", xlabel="raters", ylim=(None, 1))
    axis.set_ylabel(f"recovery of the {recovery['dimensions'].iloc[0]}-D space")
    axis.set_xticks(
        recovery["raters"], [f"{count:,.0f}" if count >= 10 else f"{count:.2g}" for count in recovery["raters"]]
    )
    axis.minorticks_off()
    canvas.legend()
    return axis
