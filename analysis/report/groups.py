"""Sentences on how groups and raters differ."""

from math import comb
from typing import Any

import numpy as np
import pandas as pd

from analysis.study.chance import SIGNIFICANT
from analysis.wording import counted, listing, number, p_value, told_apart

_MOST_PAIRS_TOLD = 3
_FEWEST_FOR_A_MEDIAN = 3
_LIES_ALONG = 0.7  # a correlation


def differing(groups: pd.DataFrame) -> pd.DataFrame:
    return groups[groups["p_value"] <= SIGNIFICANT]


def comparison(groups: pd.DataFrame, stretches: pd.DataFrame, positions: pd.DataFrame) -> list[str]:
    """Whether each pair of groups differs, and if so, how."""
    if not len(groups):
        return ["The groups cannot be compared: without the flagged raters, only one of them has two raters."]
    found = differing(groups).sort_values("p_value", kind="stable")
    if not len(found) and all(_least_p(row) * len(groups) > SIGNIFICANT for row in groups.itertuples()):
        return [f"The groups have too few raters for any difference to be shown at p ≤ {SIGNIFICANT}."]
    if len(groups) == 1 and not len(found):
        row = groups.iloc[0]
        return [
            f"No difference between the groups “{row['group_a']}” and “{row['group_b']}” is shown"
            f" ({p_value(row['p_value'], SIGNIFICANT)}). One could have been missed, above all if they judged"
            " different pairs."
        ]
    sentences = []
    if len(groups) > 1:
        sentences.append(
            f"A difference is shown for {len(found) or 'none'} of the {len(groups)} pairs of groups"
            f" (p ≤ {SIGNIFICANT}, corrected)."
        )
    for row in found[:_MOST_PAIRS_TOLD].itertuples():
        sentences.append(_difference(row))
        if len(first := _first_direction(stretches, row)):
            sentences.append(_stretch(first.iloc[0], _first_direction(positions, row).set_index("item")["position"]))
    return sentences


def _least_p(pair: Any) -> float:
    """Of all deals of the raters, the true one and, for groups of one size, its mirror image are the most extreme."""
    return (1 + (pair.raters_a == pair.raters_b)) / comb(pair.raters_a + pair.raters_b, pair.raters_a)


def _first_direction(table: pd.DataFrame, pair: Any) -> pd.DataFrame:
    return table[(table["group_a"] == pair.group_a) & (table["group_b"] == pair.group_b) & (table["direction"] == 1)]


def _difference(row: Any) -> str:
    pair = f"“{row.group_a}” and “{row.group_b}”"
    sentence = f"The groups {pair} see the items differently ({p_value(row.p_value, SIGNIFICANT)})."
    if np.isnan(row.correlation + row.if_alike):
        return sentence
    found, expected = told_apart(row.correlation, row.if_alike)
    return f"{sentence} Their spaces' distances correlate {found}, where one shared space would give about {expected}."


def _stretch(row: pd.Series, positions: pd.Series) -> str:
    if row["low"] <= 1 <= row["high"]:
        return "No single direction is clearly stretched."
    direction = f"the direction from {positions.idxmin()} to {positions.idxmax()}"
    if abs(row["correlation"]) >= _LIES_ALONG:
        direction = f"the direction of {row['feature']} (r = {number(abs(row['correlation']), 1)})"
    stretch, low, high = (number(row[column], 1) for column in ("stretch", "low", "high"))
    return (
        f"Relative to the others, {direction} counts {stretch} times as much for “{row['group_b']}” as for"
        f" “{row['group_a']}” (95% interval {low} to {high})."
    )


def weights(table: pd.DataFrame, raters: int, axes: int) -> str:
    if axes == 1:
        return "A line has only one axis, so there are no weights to compare."
    if not len(first := table[table["axis"] == 1]):
        return "No rater gave enough judgements for a weight on axis 1."
    sentence = f"A weight on axis 1 can be given for {len(first):,} of the {counted(raters, 'rater')}."
    if "group" not in first:
        return sentence
    by_group = first.groupby("group")["weight"]
    if len(medians := by_group.median()[by_group.size() >= _FEWEST_FOR_A_MEDIAN]) < 2:
        return sentence
    return f"{sentence} Its median is {listing((f'{number(own)} for {name}' for name, own in medians.items()), 20)}."
