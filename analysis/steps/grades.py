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


def reaches(kappa: Any, mark: float) -> Any:
    return kappa >= mark - ROUNDING
