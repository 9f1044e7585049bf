"""Each item's nearest others by the judgements themselves, in the terms in which people gave them."""

from typing import Any, NamedTuple

import numpy as np

from analysis.study.choices import Choices
from analysis.study.model import Study
from analysis.study.ratings import Ratings
from analysis.study.tasks import ARRANGEMENTS, SORTS
from analysis.wording import counted

NEIGHBOURS = 8
_EVEN_OFFERS = 4  # added to each pair's, so that one lucky choice does not put it first


class _Pairs(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    farness: np.ndarray  # by which they are ordered
    values: np.ndarray
    counts: np.ndarray


def nearest_by_judgement(study: Study) -> dict[str, Any]:
    """A `heading`, the `meaning` of the numbers, and for each item a list of others, by number, with their values."""
    if not (judgements := study.judgements):
        meaning = "How far apart their uses of words are, from 0 for the same to 1 for no word in common."
        return {"heading": "Nearest by words used", "meaning": meaning, "lists": _of_matrix(study)}
    if isinstance(judgements, Choices):
        meaning = "How often the pair was preferred as the more alike. One that was seldom on offer ranks lower."
        lists = _listed(len(study.items), _of_choices(judgements), "{:.0%} ({})", "trial")
        return {"heading": "Nearest by choices", "meaning": meaning, "lists": lists}
    pairs = _of_ratings(judgements)
    heading, pattern, unit = "Nearest by rating", "{:.3g} ({})", "rating"
    alike = "higher" if judgements.are == "similarities" else "lower"
    scale = f"from {judgements.values.min():.3g} to {judgements.values.max():.3g}"
    meaning = f"The pair's mean rating. Ratings ran {scale}, and {alike} is more alike."
    if study.task == SORTS:
        heading, pattern, unit = "Nearest by sorts", "{:.0%} ({})", "sort"
        meaning, pairs = "How often the two shared a pile.", pairs._replace(values=1 - pairs.farness)
    elif study.task == ARRANGEMENTS:
        heading, unit = "Nearest by arrangements", "arrangement"
        meaning = "How far apart the two were put, where 1 is a person's usual distance."
    return {"heading": heading, "meaning": meaning, "lists": _listed(len(study.items), pairs, pattern, unit)}


def _of_ratings(ratings: Ratings) -> _Pairs:
    counts = np.bincount(ratings.pair)
    return _Pairs(*ratings.aggregate("mean"), np.bincount(ratings.pair, ratings.values) / counts, counts)


def _of_choices(choices: Choices) -> _Pairs:
    first, second, beaten = choices.aggregate()
    offers = choices.offers
    return _Pairs(first, second, (beaten - 0.5) * offers / (offers + _EVEN_OFFERS), 1 - beaten, offers)


def _listed(items: int, pairs: _Pairs, pattern: str, unit: str) -> list[list[tuple[int, str]]]:
    item, other = np.r_[pairs.first, pairs.second], np.r_[pairs.second, pairs.first]
    pair = np.tile(np.arange(len(pairs.first)), 2)
    order = np.lexsort((other, -pairs.counts[pair], pairs.farness[pair], item))
    return [
        [
            (int(other[at]), pattern.format(pairs.values[pair[at]], counted(round(pairs.counts[pair[at]]), unit)))
            for at in own[:NEIGHBOURS]
        ]
        for own in np.split(order, np.searchsorted(item[order], np.arange(1, items)))
    ]


def _of_matrix(study: Study) -> list[list[tuple[int, str]]]:
    lists = []
    for item, row in enumerate(study.dissimilarities.to_numpy()):
        others = [int(other) for other in np.argsort(row, kind="stable")[: NEIGHBOURS + 1] if other != item]
        lists.append([(other, f"{row[other]:.3g}") for other in others[:NEIGHBOURS]])
    return lists
