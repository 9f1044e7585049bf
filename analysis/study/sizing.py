"""Defaults that suit a study's size, for the work that grows steeply with it."""

from typing import Any

import numpy as np

from analysis.readers.errors import StudyError
from analysis.scaling.starts import default_starts
from analysis.study.settings import FOR_STRESS, Parameters, ParametersInForce

FEWEST_TEST_PAIRS = 5  # in a fold
_LONGEST_SWEEP = 10
_TERM_DIMENSIONS = 50
_MOST_RESAMPLES = {"stress": 200, "likelihood": 50}  # a likelihood fit of a small study takes several times as long


def most_dimensions(items: int, pairs: int, pairs_per_coordinate: int) -> int:
    """The highest dimensionality with that many rated pairs for each coordinate that is not a rotation or shift."""
    axes = np.arange(1, items)
    return max(1, int((pairs_per_coordinate * (items * axes - axes * (axes + 1) // 2) <= pairs).sum()))


def usual_method(items: int, pairs: int, has_raters: bool) -> str:
    """One complete matrix has no raters to tell apart and no gaps to fill, so stress fits it as well."""
    return "likelihood" if has_raters or pairs < items * (items - 1) // 2 else "stress"


def sized_for_ratings(
    asked: Parameters, items: int, pairs: int, has_raters: bool
) -> tuple[ParametersInForce, list[str]]:
    """Fill in what was left open, and say where the sweep had to stop."""
    notes = []
    sound = most_dimensions(items, pairs, 2)
    possible = most_dimensions(items, pairs, 1)
    if asked.dimensions and max(asked.dimensions) > possible:
        raise StudyError(
            f"dimensions: {pairs:,} rated pairs of {items} items can fix at most {possible} dimensions, "
            f"not {max(asked.dimensions)}. Ask for fewer."
        )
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
    method = asked.method or ("stress" if asked.chosen.keys() & FOR_STRESS else usual_method(items, pairs, has_raters))
    defaults = {
        "method": method,
        "dimensions": list(range(1, min(sound, _LONGEST_SWEEP) + 1)),
        "n_init": default_starts(pairs),
        "n_resamples": int(np.clip(round(5.4e6 / pairs, -1), 20, _MOST_RESAMPLES[method])),
    }
    return _filled(asked, defaults), notes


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
