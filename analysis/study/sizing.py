"""Defaults that suit a study's size, for the work that grows steeply with it."""

from typing import Any

import numpy as np

from analysis.readers.errors import StudyError
from analysis.scaling.starts import STARTS_FOR_CHOICES, default_starts
from analysis.study.choices import Choices
from analysis.study.ratings import Ratings
from analysis.study.settings import FOR_STRESS, Parameters, ParametersInForce
from analysis.study.tasks import CHOICES, RATINGS
from analysis.wording import listing

FEWEST_TEST_PAIRS, MOST_TEST_PAIRS = 5, 100_000  # in a fold
_LONGEST_SWEEP = 10
_TERM_DIMENSIONS = 50
_MOST_RESAMPLES = {"stress": 200, "likelihood": 50}  # a likelihood fit of a small study takes several times as long


def most_dimensions(items: int, pairs: int, pairs_per_coordinate: int) -> int:
    """The highest dimensionality with that many rated pairs for each coordinate that is not a rotation or shift."""
    axes = np.arange(1, items)
    return max(1, int((pairs_per_coordinate * (items * axes - axes * (axes + 1) // 2) <= pairs).sum()))


def usual_method(judgements: Ratings | Choices) -> str:
    """One complete matrix has no raters to tell apart and no gaps to fill, so stress fits it as well."""
    items = len(judgements.items)
    is_one_matrix = not len(judgements.raters) and judgements.rated_pairs == items * (items - 1) // 2
    return "stress" if is_one_matrix and judgements.task != CHOICES else "likelihood"


def sound_dimensions(judgements: Ratings | Choices) -> int:
    """The highest dimensionality that the judgements fix well enough to be fitted by default.

    Ratings must leave pairs to hold out. Other tasks hold out people or trials, and so can go further with few items.
    """
    items, pairs = len(judgements.items), judgements.rated_pairs
    with_few_items = min(most_dimensions(items, pairs, 1), items // 2)
    sound = most_dimensions(items, pairs, 2)
    if judgements.task != RATINGS:
        sound = max(sound, with_few_items)
    if isinstance(judgements, Choices):
        sound = min(sound, most_dimensions(items, len(judgements.shown) * judgements.ranked, 2))
    return sound


def sized_for_judgements(asked: Parameters, judgements: Ratings | Choices) -> tuple[ParametersInForce, list[str]]:
    """Fill in what was left open, and say where the sweep had to stop."""
    items, pairs, task = len(judgements.items), judgements.rated_pairs, judgements.task
    sound = sound_dimensions(judgements)
    possible = most_dimensions(items, pairs, 1)
    if asked.dimensions and max(asked.dimensions) > possible:
        raise StudyError(
            f"dimensions: {pairs:,} {'rated ' if task == RATINGS else ''}pairs of {items} items can fix at most"
            f" {possible} dimensions, not {max(asked.dimensions)}. Ask for fewer."
        )
    method = asked.method or ("stress" if asked.chosen.keys() & FOR_STRESS else usual_method(judgements))
    if task == CHOICES and method == "stress":
        raise StudyError(
            f'Choices are fitted by likelihood, so they take neither method = "stress" nor {listing(FOR_STRESS)}.'
        )
    defaults = {
        "method": method,
        "dimensions": list(range(1, min(sound, _LONGEST_SWEEP) + 1)),
        "n_init": STARTS_FOR_CHOICES if task == CHOICES else default_starts(pairs),
        "n_resamples": int(np.clip(round(5.4e6 / fit_work(judgements), -1), 20, _MOST_RESAMPLES[method])),
    }
    notes = _on_ratings(asked, sound, pairs) if task == RATINGS else _on_others(asked, sound, items, task.name)
    return _filled(asked, defaults), notes


def fit_work(judgements: Ratings | Choices) -> int:
    """What a fit's time grows with, in pairs."""
    if isinstance(judgements, Choices):
        return judgements.counted.offered.size * judgements.ranked
    return judgements.rated_pairs


def _on_ratings(asked: Parameters, sound: int, pairs: int) -> list[str]:
    notes = []
    if not asked.dimensions and sound < _LONGEST_SWEEP:
        notes.append(
            f"The sweep stops at {sound}-D: more dimensions would leave fewer than two of the {pairs:,} rated pairs "
            "to fix each coordinate. To go further, set dimensions."
        )
    if asked.dimensions and max(asked.dimensions) > sound:
        notes.append(
            f"Above {sound}-D, fewer than two rated pairs fix each coordinate, so a low stress there means little."
        )
    if asked.n_folds > max(pairs // FEWEST_TEST_PAIRS, Parameters().n_folds):
        notes.append(
            f"n_folds: {pairs:,} rated pairs fill at most {pairs // FEWEST_TEST_PAIRS} folds of held-out pairs."
        )
    return notes


def _on_others(asked: Parameters, sound: int, items: int, name: str) -> list[str]:
    too_few = f"these {name} of {items:,} items say too little to fix each coordinate"
    if not asked.dimensions and sound < _LONGEST_SWEEP:
        return [f"The sweep stops at {sound}-D, as beyond it {too_few}. To go further, set dimensions."]
    if asked.dimensions and max(asked.dimensions) > sound:
        return [f"Above {sound}-D, {too_few}, so a close fit there means little."]
    return []


def sized_for_documents(asked: Parameters, documents: int) -> tuple[ParametersInForce, list[str]]:
    if asked.dimensions and max(asked.dimensions) >= documents:
        raise StudyError(f"dimensions: {documents} documents give at most {documents - 1} dimensions. Ask for fewer.")
    top = max(2, min(_TERM_DIMENSIONS, documents // 5))
    notes = []
    if top < _TERM_DIMENSIONS and not asked.dimensions:
        notes.append(f"The space has {top} dimensions, a fifth of the number of documents.")
    defaults = {
        "dimensions": [*(axes for axes in (5, 10, 20) if axes < top), top],
        "min_documents": max(10, documents // 100),
    }
    return _filled(asked, defaults), notes


def _filled(asked: Parameters, defaults: dict[str, Any]) -> ParametersInForce:
    return ParametersInForce(**defaults | asked.chosen)
