"""When a direction counts as found."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.study.chance import chance_level
from analysis.study.model import Study
from analysis.wording import ROUNDING

FOUND = 0.8  # the kappa from which Bechberger and Scheibel count a direction as found
HOLDS, WEAK, NOT_SHOWN = GRADES = ("holds", "weak", "not shown")


def grade_directions(study: Study, directions: pd.DataFrame, axes: int, model: str = "svm") -> pd.DataFrame:
    """By feature: its mean kappa and trend in one space, and whether it holds, is weak or is not shown."""
    rows = directions[(directions["dimensions"] == axes) & (directions["model"] == model)]
    table = rows.groupby("feature").agg({"kappa": "mean", "trend_r2": "first", "trend_p": "first"})
    strength = np.where(reaches(table["kappa"], FOUND), HOLDS, WEAK)
    beats_chance = table["trend_p"] <= chance_level(study.claims)
    return table.assign(grade=np.where(beats_chance, strength, NOT_SHOWN))


def rank_features(study: Study, directions: pd.DataFrame, robustness: pd.DataFrame, axes: int) -> pd.DataFrame:
    """By feature, the strongest first: its kappas in one space, averaged over conditions, and its grade."""
    kappas = ["kappa_held_out", "kappa", "kappa_low", "kappa_high", "kappa_chance_95"]
    table = robustness[robustness["dimensions"] == axes].groupby("feature")[kappas].mean()
    table = table.join(grade_directions(study, directions, axes).drop(columns="kappa"))
    return table.iloc[np.lexsort((-table["kappa_held_out"].round(9), table["grade"].map(GRADES.index)))]


def reaches(kappa: Any, mark: float) -> Any:
    return kappa >= mark - ROUNDING
