"""Sentences on what other raters, or more of them, would give."""

import pandas as pd

from analysis.wording import counted, listing, number, spans

_NEARLY_AS_WIDE = 0.9


def resamples(refits: pd.DataFrame) -> str:
    if not len(refits):
        return (
            "There are no intervals. They need two raters who did the task, and enough pairs in a random half of the"
            " raters to hold all items together."
        )
    return f"The ellipses and intervals come from {refits['resample'].nunique():,} random halves of the raters."


def warm_starts(check: pd.DataFrame) -> str:
    if not len(check):
        return ""
    ratio = check["spread_warm"] / check["spread_cold"].clip(lower=1e-9)
    if len(wider := check[(ratio < _NEARLY_AS_WIDE) & (check["spread_cold"] > 1e-3)]):
        return (
            f"In {spans(wider['dimensions'])}, cold refits vary over a tenth more than warm ones. So these"
            " judgements allow quite different layouts there, and a search can end in one that its method finds worse."
        )
    return f"In {spans(check['dimensions'])}, warm refits vary at least nine tenths as much as cold ones."


def how_exactly(level: float, recovery: pd.DataFrame) -> str:
    """If the smallest group that was fitted reaches the level, fewer raters might too."""
    return "at most" if level <= recovery["recovery"].iloc[0] else "about"


def raters_needed(recovery: pd.DataFrame, needed: pd.DataFrame, raters: int) -> str:
    if not (recovery["raters"] == raters / 2).any():
        return (
            "How many raters are needed cannot be told. That takes two halves of the raters with about as many"
            " judgements, each of which holds all items together. An item with very few can be left out by"
            " exclude_items."
        )
    axes = recovery["dimensions"].iloc[0]
    if not len(needed):
        return f"How many raters are needed cannot be told, as the {axes}-D spaces of two halves of them hardly agree."
    now = recovery.loc[recovery["raters"] == raters, "recovery"].item()
    clauses = []
    for row in needed.drop_duplicates("raters", keep="last").itertuples():
        clauses.append(f"{row.recovery:g} takes {how_exactly(row.recovery, recovery)} {counted(row.raters, 'rater')}")
    return (
        f"The distances of the {axes}-D space from these {raters:,} raters correlate about"
        f" {number(now, *needed['recovery'], 1)} with those that endlessly many such raters would give. A"
        f" correlation of {listing(clauses)}."
    )
