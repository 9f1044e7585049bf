"""The dimensionality that follows from the held-out scores."""

import numpy as np
import pandas as pd

from analysis.steps.margins import p_above
from analysis.steps.spaces import map_dimensions
from analysis.study.chance import BEYOND_CHANCE

SMALL_GAIN = 0.01  # a share of the best merit
_CLOSE_CALL = 2  # a factor on the allowance
_OF_CHOICES = ["log_loss", "chance", "chance_log_loss"]


def choose_dimensions(held_out_taus: pd.DataFrame, stress: pd.DataFrame) -> pd.DataFrame:
    """Choose the fewest dimensions whose merit is `behind` the best by no more than its `allowance`.

    The merit is the mean `tau_screened`, or for choices how far `log_loss` lies below that of guessing. The allowance
    is the standard error of the difference, or 1% of the best merit if that is more. `close` marks the others, from
    the first that is within twice its allowance to the first within 0.5% of the best. None is chosen if even the best
    does not beat chance. A degenerate space is never chosen, and does not set the bar.
    """
    measure = measure_of(held_out_taus)
    scores = held_out_taus.astype(float)
    scores["merit"] = _merit(scores)
    scores["test"] = scores.groupby("dimensions").cumcount()  # every space is scored on the same folds, in order
    as_given, merits = (
        scores.pivot(index="test", columns="dimensions", values=column).reindex(columns=stress["dimensions"])
        for column in (measure, "merit")
    )
    deals = scores["deal"].nunique() if "deal" in scores else 1
    root_of_folds = np.sqrt(len(merits) / max(deals, 1))  # more deals of the same judgements are no more data
    table = pd.DataFrame({f"{measure}_held_out": as_given.mean(), "standard_error": as_given.std() / root_of_folds})
    table = table.assign(degenerate=stress["degenerate"].to_numpy(), chosen=False, close=False)
    if measure == "tau" and "number" not in scores:
        table["tau_screened"] = merits.mean()
    elif measure == "accuracy":
        table[_OF_CHOICES] = scores.groupby("dimensions").mean().reindex(table.index, columns=_OF_CHOICES)
    table["behind"] = table["allowance"] = np.nan
    sound = merits.mean()[~table["degenerate"]].dropna()
    if len(sound):
        best = sound.idxmax()
        error = merits.sub(merits[best], axis=0).std() / root_of_folds
        table["behind"] = sound[best] - sound
        table["allowance"] = np.fmax(error[sound.index], SMALL_GAIN * abs(sound[best]))
        if _beats_chance(table.loc[best], held_out_taus):
            table.loc[first_within(table, 1), "chosen"] = True
            fewest = first_within(table, _CLOSE_CALL)
            most = (table["behind"] <= SMALL_GAIN * abs(sound[best]) / _CLOSE_CALL).idxmax()
            table["close"] = table.index.isin(sound.loc[fewest:most].index) & ~table["chosen"]
    return table.reset_index()


def measure_of(table: pd.DataFrame) -> str:
    """By which a table scores spaces: "accuracy" for choices, and otherwise "tau"."""
    return "accuracy" if "accuracy" in table or "accuracy_held_out" in table else "tau"


def chosen_dimensions(dimensionality: pd.DataFrame) -> int | None:
    return next((int(axes) for axes in dimensionality.loc[dimensionality["chosen"], "dimensions"]), None)


def focus_dimensions(dimensionality: pd.DataFrame) -> int:
    """The space to show where only one fits: the chosen one, or if there is none, that of a sound map."""
    sound = dimensionality[~dimensionality["degenerate"]]
    candidates = sound if len(sound) else dimensionality
    return chosen_dimensions(dimensionality) or int(map_dimensions(candidates["dimensions"]))


def first_within(table: pd.DataFrame, allowances: float) -> int:
    return (table["behind"] <= allowances * table["allowance"]).idxmax()


def _merit(scores: pd.DataFrame) -> pd.Series:
    """Accuracy jumps where two pairs change places, so log-loss tells spaces apart with fewer trials."""
    if "log_loss" in scores:
        return scores["chance_log_loss"] - scores["log_loss"]
    return scores["tau_screened" if "tau_screened" in scores else measure_of(scores)]


def _beats_chance(best: pd.Series, held_out: pd.DataFrame) -> bool:
    """Taken for granted if the table does not say how much was held out."""
    if "questions" in held_out:
        return p_above(best["accuracy_held_out"], best["chance"], held_out) <= BEYOND_CHANCE
    if "pairs" in held_out or "number" in held_out:
        return p_above(best.get("tau_screened", best["tau_held_out"]), 0, held_out) <= BEYOND_CHANCE
    return True
