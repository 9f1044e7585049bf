"""Features as arrows on a map. An arrow's length and look say how strong the direction is on that map."""

import textwrap
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from analysis.plots.canvas import Canvas
from analysis.plots.palette import GREY, INK
from analysis.plots.style import short
from analysis.steps.grades import FOUND, HOLDS, NOT_SHOWN, WEAK
from analysis.wording import listing

_MOST_ARROWS, _MOST_NAMED = 16, 30
_LOOKS = {
    HOLDS: {"color": INK, "linewidth": 1.5, "linestyle": "-"},
    WEAK: {"color": GREY, "linewidth": 1.0, "linestyle": (0, (4, 2))},
}
_MEANINGS = {HOLDS: f"kappa reaches {FOUND} on this map", WEAK: f"above chance, but kappa is below {FOUND}"}
_RING = 0.8  # of the map's reach
_BOLD_WIDTH = 1.3
_ALIGNED = {-1: "right", 0: "center", 1: "left"}
_RING_LOOK = {"color": GREY, "linewidth": 0.5, "alpha": 0.6}
# Ways for a label to dodge others, the shortest first: a turn round the ring, and a step away from it.
_DETOURS = sorted(product(np.arange(-30, 31) * 0.04, (0.01, 0.065, 0.12)), key=lambda way: abs(way[0]) + way[1])


def left_out(arrows: pd.DataFrame, most: int | None = None) -> str:
    """Sentences that name the features without an arrow."""
    shown = arrows["grade"] != NOT_SHOWN
    reasons = {
        "not shown to be a direction on this map": arrows[~shown],
        "for lack of room": arrows[shown][_MOST_ARROWS:],
    }
    return " ".join(
        f"No arrow ({reason}): {listing(map(short, rows.index), most or len(rows))}."
        for reason, rows in reasons.items()
        if len(rows)
    )


def draw_arrows(axis: Axes, arrows: pd.DataFrame, columns: list[str], reach: float) -> list[np.ndarray]:
    """Draw the table of `map_arrows`. Returns the lines, for names to keep clear of."""
    if set(columns) != set(arrows.filter(regex=r"^d\d+$")):
        raise ValueError("These arrows are for other axes. Give map_arrows and item_map the same dimensions.")
    drawn = _drawn(arrows)
    towards = np.zeros((len(drawn), 2))
    towards[:, : len(columns)] = drawn[columns]
    tips = towards * drawn["correlation"].clip(lower=0).to_numpy()[:, None] * _RING * reach
    lines = []
    taken: list[np.ndarray] = []
    for (name, row), toward, tip in zip(drawn.iterrows(), towards, tips, strict=True):
        look = _LOOKS[row["grade"]]
        axis.plot(*np.array([(0, 0), 0.97 * tip]).T, zorder=4, **look)
        head = {"arrowstyle": "-|>", "color": look["color"], "linewidth": look["linewidth"], "shrinkB": 0}
        axis.annotate("", tip, tip - 0.02 * reach * toward, arrowprops=head | {"shrinkA": 0}, zorder=4)
        label = ": ".join(short(words, 24) for words in (str(name), row.get("towards", "")) if words)
        found = row["grade"] == HOLDS
        box = _free_box(toward, len(label) * (_BOLD_WIDTH if found else 1), taken)
        # Beside the tip, a label is held by its near end, so that in a small panel it grows away from the arrow.
        side = int(np.sign(box[0])) if (abs(box[0]) - box[2]) * reach >= abs(tip[0]) else 0
        spot = (box[:2] - [side * box[2], 0]) * reach
        leader = np.array([tip, _RING * reach * toward, spot])
        axis.plot(*leader.T, color=GREY, linewidth=0.5, linestyle=":", zorder=3.5)
        paper = {"facecolor": "white", "edgecolor": "none", "pad": 1, "alpha": 0.85}
        text = {"fontweight": "bold", "fontsize": 9} if found else {"fontstyle": "italic", "fontsize": 8}
        axis.text(*spot, label, ha=_ALIGNED[side], va="center", color=INK, bbox=paper, zorder=5, **text)
        taken.append(box)
        lines.append(np.array([(0, 0), tip]))
    if len(drawn):
        turn = np.linspace(0, 2 * np.pi, 200)
        axis.plot(_RING * reach * np.cos(turn), _RING * reach * np.sin(turn), zorder=1, **_RING_LOOK)
    return lines


def _free_box(toward: np.ndarray, characters: float, taken: list[np.ndarray]) -> np.ndarray:
    """A label's centre and half sizes, in units of the reach: the free place outside the ring nearest to its arrow."""
    half = np.array([0.0115 * characters + 0.01, 0.026])
    heading = np.arctan2(toward[1], toward[0])
    for turn, lift in _DETOURS:
        outward = np.array([np.cos(heading + turn), np.sin(heading + turn)])
        centre = (_RING + lift) * outward + half * np.clip(3 * outward, -1, 1)
        centre = np.clip(centre, half - 1, 1 - half)
        if not any((np.abs(box[:2] - centre) < box[2:] + half).all() for box in taken):
            break
    return np.r_[centre, half]


def draw_key(canvas: Canvas, arrows: pd.DataFrame) -> None:
    """Below the map. On a caller's Axes, which may be one narrow panel of several, it is a single column."""
    axis = canvas.ax
    entries = {_MEANINGS[grade]: Line2D([], [], **_LOOKS[grade]) for grade in _drawn(arrows)["grade"].unique()}
    if entries:
        entries["length: correlation, 1 at the ring"] = Line2D([], [], **_RING_LOOK)
    if names := left_out(arrows, _MOST_NAMED):
        if canvas.is_own:
            canvas.footnote(textwrap.fill(names, 120), 8)
        else:
            entries[textwrap.fill(names, 36)] = Line2D([], [], linestyle="")
    if entries:
        below_label = offset_copy(axis.transAxes, axis.figure, y=-32, units="points")
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below_label}
        columns = {"ncols": 3 if canvas.is_own else 1, "columnspacing": 1}
        key = Legend(axis, list(entries.values()), list(entries), fontsize=8, frameon=False, **place, **columns)
        axis.add_artist(key).set_clip_on(False)  # beside the axis's own legend, which is for the categories


def _drawn(arrows: pd.DataFrame) -> pd.DataFrame:
    return arrows[arrows["grade"] != NOT_SHOWN][:_MOST_ARROWS]
