"""What was read, in a few lines."""

import numpy as np
import pandas as pd

from analysis.scaling.choice_table import ODD_ONE_OUT
from analysis.study.choices import Choices
from analysis.study.groups import MAX_GROUPS
from analysis.study.model import Study
from analysis.study.ratings import Ratings
from analysis.study.tasks import RATINGS, SORTS
from analysis.wording import listing


def describe(study: Study) -> dict[str, str]:
    """Headings and what stands under each."""
    lines = {"study": study.title}
    if study.simulated and "simulated" not in study.title.lower():
        lines["study"] += " (simulated data)"
    lines["items"] = f"{len(study.items):,}: {listing(study.items)}"
    if judgements := study.judgements:
        lines |= _of_choices(judgements) if isinstance(judgements, Choices) else _of_pairs(judgements)
        lines |= study.account.summary()
    if study.groups is not None:
        lines["groups"] = group_sizes(study.groups)
    if documents := study.documents:
        lines["terms"] = f"{len(documents.terms):,}, used {documents.counts.sum():,.0f} times"
    if study.categories is not None:
        lines["categories"] = f"{study.categories.nunique()}: {listing(sorted(study.categories.dropna().unique()))}"
    lines["features"] = "none"
    if study.has("features"):
        features, conditions = (study.classes.columns.unique(level) for level in ("feature", "condition"))
        lines["features"] = f"{len(features)}: {listing(features, 30)}"
        if len(conditions) > 1:
            lines["conditions"] = listing(conditions)
    if study.angles is not None:
        lines["circular"] = listing(study.angles.columns, 30)
    if study.predictors:
        sizes = ["a matrix" if own.is_matrix else f"{own.values.shape[1]:,}-D" for own in study.predictors.values()]
        lines["predictors"] = listing(
            (f"{name} ({size})" for name, size in zip(study.predictors, sizes, strict=True)), 30
        )
    if study.images:
        lines["pictures"] = f"{len(study.images):,}"
    return lines


def group_sizes(groups: pd.Series) -> str:
    counts = groups.value_counts().sort_index()
    return listing((f"{name} ({count:,} raters)" for name, count in counts.items()), MAX_GROUPS)


def what_was_given(judgements: Ratings | Choices) -> str:
    """A counted noun, such as `85 sorts`. A sort counts once, however many pairs it speaks of."""
    if isinstance(judgements, Choices):
        return f"{len(judgements.shown):,} {_kind_of_trial(judgements)}"
    if judgements.task == RATINGS:
        return f"{len(judgements.values):,} {judgements.are}"
    return f"{len(judgements.raters):,} people's {judgements.task.name}"


def what_people_did(judgements: Ratings | Choices) -> str:
    """The task, as a sentence."""
    if isinstance(judgements, Choices):
        options = judgements.options.shape[1]
        if judgements.are == ODD_ONE_OUT:
            return "In each trial, someone saw three items and picked the odd one out."
        if judgements.ranked == 1:
            return f"In each trial, someone chose which of {options} options was most like an anchor."
        ranked = f"{options} options by their likeness to"
        if judgements.ranked < options - 1:
            ranked = f"the {judgements.ranked} of {options} options that were most like"
        return f"In each trial, someone ranked {ranked} an anchor, which is scored as one choice after another."
    if judgements.task == RATINGS:
        return "People rated pairs of items."
    if judgements.task == SORTS:
        return "Each person sorted items into piles of alike ones."
    return "Each person laid items out so that alike ones lay close together."


def _kind_of_trial(choices: Choices) -> str:
    if choices.are == ODD_ONE_OUT:
        return "odd-one-out choices"
    if choices.ranked > 1:
        return "rankings"
    return "triplet choices" if choices.options.shape[1] == 2 else "choices"


def _span(counts: np.ndarray) -> str:
    return f"{counts.min():,} to {counts.max():,}" if np.ptp(counts) else f"{counts.min():,}"


def _raters(raters: int) -> str:
    return f"{raters:,}" if raters else "one, or not named"


def _of_choices(choices: Choices) -> dict[str, str]:
    repeats = np.bincount(choices.question)
    return {
        "choices": f"{what_was_given(choices)}. {what_people_did(choices)}",
        "raters": _raters(len(choices.raters)),
        "questions": f"{len(repeats):,} different ones; trials of each: {_span(repeats)}",
        "appearances": f"trials that show an item: {_span(np.bincount(choices.shown.ravel()))}",
    }


def _of_pairs(ratings: Ratings) -> dict[str, str]:
    counts = np.bincount(ratings.pair)
    items = len(ratings.items)
    possible = items * (items - 1) // 2
    missing = possible - len(counts)
    if ratings.task == RATINGS:
        low, high, mean = ratings.values.min(), ratings.values.max(), ratings.values.mean()
        lines = {
            "ratings": f"{what_was_given(ratings)} from {low:.4g} to {high:.4g}, mean {mean:.4g}",
            "raters": _raters(len(ratings.raters)),
            "rated pairs": f"{len(counts):,} of {possible:,}; ratings per pair: {_span(counts)}",
        }
    else:
        placed = np.unique(ratings.rater.astype(np.int64) * items + np.array([ratings.first, ratings.second]))
        sizes = np.bincount(placed // items)
        lines = {
            ratings.task.name: f"by {len(ratings.raters):,} people, of {_span(sizes)} items each",
            "pairs": f"{len(counts):,} of {possible:,}; {ratings.task.name} that hold a pair: {_span(counts)}",
        }
    return lines | {"missing pairs": f"{missing:,} ({missing / possible:.1%})"}
