"""How people chose."""

from typing import Any, Unpack

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from analysis.plots.canvas import NARROW, Canvas, Look
from analysis.plots.palette import INK

_MOST_BINS, _OPTIONS_PER_BIN = 10, 50


def calibration_curve(probabilities: Any, chosen: int = 0, **look: Unpack[Look]) -> Axes:
    """How often options were chosen, by their probability from `predict_proba`. `chosen` is the chosen one's column."""
    probabilities = np.asarray(probabilities)
    was_chosen = np.zeros(probabilities.shape)
    was_chosen[:, chosen] = 1
    options = pd.DataFrame({"predicted": probabilities.ravel(), "observed": was_chosen.ravel()})
    bins = int(np.clip(len(options) // _OPTIONS_PER_BIN, 2, _MOST_BINS))
    means = options.groupby(np.ceil(options["predicted"].rank(pct=True) * bins)).mean()
    canvas = Canvas((NARROW, 3.8), **look)
    axis = canvas.ax
    axis.plot([0, 1], [0, 1], color=INK, linestyle=":", label="as predicted")
    axis.plot(
        "predicted",
        "observed",
        "o-",
        data=means,
        color=canvas.colours[0],
        label="a group of options with similar probabilities",
    )
    axis.set(xlabel="predicted probability of being chosen", ylabel="share that was chosen")
    canvas.legend()
    return axis


def consistency_histogram(raters: pd.DataFrame, **look: Unpack[Look]) -> Axes:
    """The table `raters` of a study of choices."""
    canvas = Canvas((NARROW, 2.8), **look)
    axis = canvas.ax
    ends = min(0, raters["slope"].min()) - 0.1, max(2, raters["slope"].max()) + 0.1
    sns.histplot(raters, x="slope", bins=30, binrange=ends, color=canvas.colours[0], ax=axis)
    axis.axvline(0, color=INK, linestyle=":", label="guessing")
    axis.set(xlabel="consistency (1 for the usual rater)", ylabel="raters")
    axis.yaxis.set_major_locator(MaxNLocator(integer=True))
    axis.legend()
    return axis
