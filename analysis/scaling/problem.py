"""A scaling problem as the kernels want it: pairs in order, ties found, and a cheaper likeness for screening."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.scaling.kernels.layout import INTERVAL, PRIMARY, RATIO, SECONDARY, Pairs
from analysis.scaling.validation import RatedPairs, rated_pairs
from analysis.ties import mid_ranks, tie_edges

LEVELS = ("ordinal", "interval", "ratio", "ranks")
TIES = ("primary", "secondary")
_LINES = {"interval": INTERVAL, "ratio": RATIO, "ranks": INTERVAL}
SCREENED_PAIRS = 2**19  # larger problems are screened on a sample of their pairs
_SCREENED_PARTNERS = 100  # but on no fewer pairs per item than this
_SCREENED_BLOCKS = 96
_REFINED_BLOCKS, _PAIRS_PER_REFINED_BLOCK = 640, 64
_KNOTS = 4096
_MOST_PAIRS_IF_SMALL = 2**16


@dataclass(frozen=True)
class Problem:
    """The kernels number the items in an order that the data fix, so a fit does not depend on the order of rows.

    Item i of the input is item `rank[i]` of the `Pairs`. `knot_edges` divides the pairs into runs of whole
    tie blocks, and `knots` holds each run's mean dissimilarity.
    """

    labels: pd.Index
    rank: np.ndarray
    exact: Pairs
    screening: Pairs  # a cheap likeness of `exact`
    refining: Pairs  # a closer one
    level: str
    knot_edges: np.ndarray
    knots: np.ndarray
    is_symmetric: bool  # some items can stand in for each other, as in a grid

    @property
    def is_large(self) -> bool:
        return len(self.exact.first) > _MOST_PAIRS_IF_SMALL

    @classmethod
    def of(cls, dissimilarities: Any, weights: Any = None, level: str = "ordinal", ties: str = "primary") -> "Problem":
        return cls.from_pairs(rated_pairs(dissimilarities, weights), level, ties)

    @classmethod
    def from_pairs(cls, rated: RatedPairs, level: str, ties: str) -> "Problem":
        """Takes over the arrays of `rated` and sorts them in place, which halves the peak memory."""
        for name, value, allowed in (("level", level, LEVELS), ("ties", ties, TIES)):
            if value not in allowed:
                raise ValueError(f"{name} must be one of {', '.join(allowed)}; got {value!r}.")
        labels, first, second, values, weights = rated
        if level == "ratio" and values.min() < 0:
            raise ValueError("Negative values in data: the ratio level has none. Use level='interval' or 'ordinal'.")
        _reorder(rated, np.argsort(values))
        edges = tie_edges(values)
        if len(edges) < 3:
            raise ValueError("All dissimilarities are equal but for rounding, so they say nothing about the items.")
        rank, is_symmetric = _renumber_items(rated, edges)
        weights = weights / weights.mean() if len(weights) and np.ptp(weights) else np.empty(0)
        tied = len(edges) <= len(values)
        model = _LINES.get(level, PRIMARY if tied and ties == "primary" else SECONDARY)
        targets = mid_ranks(edges) if level == "ranks" else values
        exact = Pairs(len(labels), model, first, second, _for_line(targets, weights, model), weights, edges)
        knot_edges = edges[np.linspace(0, len(edges) - 1, min(len(edges), _KNOTS)).round().astype(int)]
        knots = np.add.reduceat(values, knot_edges[:-1]) / np.diff(knot_edges)
        sample = _sample(exact)
        screening = _merge_blocks(sample, _SCREENED_BLOCKS)
        refining = _merge_blocks(sample, max(_REFINED_BLOCKS, len(sample.first) // _PAIRS_PER_REFINED_BLOCK))
        return cls(labels, rank, exact, screening, refining, level, knot_edges, knots, is_symmetric)


def _reorder(rated: RatedPairs, order: np.ndarray) -> None:
    for column in (rated.first, rated.second, rated.values, rated.weights):
        if len(column):
            column[:] = column[order]


def _renumber_items(rated: RatedPairs, edges: np.ndarray) -> tuple[np.ndarray, bool]:
    """Number the items by the moments of their pairs' ranks, and put each tie block in order of those numbers.

    Items that the moments cannot tell apart go by their labels. Also says whether there are any.
    """
    count, first, second = len(rated.labels), rated.first, rated.second
    is_tied = len(edges) <= len(first)
    block = np.repeat(np.arange(len(edges) - 1, dtype=np.uint32), np.diff(edges))

    def by_item(term: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """The sum over each item's pairs, of a function of their blocks and their other items."""
        total = np.zeros(count)
        for start in range(0, len(first), SCREENED_PAIRS):
            run = slice(start, start + SCREENED_PAIRS)
            for own, other in ((first[run], second[run]), (second[run], first[run])):
                total += np.bincount(own, term(block[run].astype(float), other), count)
        return total

    moments = [by_item(lambda blocks, _: blocks**2), by_item(lambda blocks, _: blocks)]
    order = np.lexsort(moments)
    if is_symmetric := _any_alike(moments):
        moments.insert(0, by_item(lambda blocks, others: blocks * moments[-1][others]))
        is_symmetric = _any_alike(moments)
        order = np.lexsort((rated.labels.map(str).argsort().argsort(), *moments))
    rank = order.argsort().astype(np.uint32)
    ends = rank[first], rank[second]
    np.minimum(*ends, out=first)
    np.maximum(*ends, out=second)
    if is_tied:
        _reorder(rated, np.argsort((block * np.int64(count) + first) * count + second))
    return rank, is_symmetric


def _any_alike(moments: list[np.ndarray]) -> bool:
    in_order = np.array(moments)[:, np.lexsort(moments)]
    return bool((np.diff(in_order) == 0).all(axis=0).any())


def _for_line(values: np.ndarray, weights: np.ndarray, model: int) -> np.ndarray:
    """The values in the form that `fit_line` needs. An ordinal fit needs only their order."""
    if model in (PRIMARY, SECONDARY):
        return np.empty(0)
    values = values - (np.average(values, weights=weights if len(weights) else None) if model == INTERVAL else 0)
    values /= np.abs(values).max()
    return values / np.sqrt((values**2 * weights if len(weights) else values**2).sum())


def _sample(pairs: Pairs) -> Pairs:
    wanted = max(SCREENED_PAIRS, _SCREENED_PARTNERS * pairs.items)
    if len(pairs.first) <= wanted:
        return pairs
    kept = np.sort(np.random.default_rng(0).choice(len(pairs.first), wanted, replace=False)).astype(np.uint32)
    weights = pairs.weights[kept] / pairs.weights[kept].mean() if len(pairs.weights) else pairs.weights
    values = _for_line(pairs.values[kept], weights, pairs.model) if len(pairs.values) else pairs.values
    starts = np.unique(np.searchsorted(pairs.edges, kept, side="right"), return_index=True)[1]
    edges = np.r_[starts, wanted].astype(np.uint32)
    return Pairs(pairs.items, pairs.model, pairs.first[kept], pairs.second[kept], values, weights, edges)


def _merge_blocks(pairs: Pairs, blocks: int) -> Pairs:
    """Merge neighbouring tie blocks: the monotone fit is the one step that lanes cannot share, and it costs per block.

    The merged blocks are narrow at both ends, where the fit is steepest.
    """
    if len(pairs.edges) <= blocks:
        return pairs
    share = np.linspace(0, 1, blocks)
    wanted = np.round(len(pairs.first) * share * share * (3 - 2 * share)).astype(np.uint32)
    above = np.searchsorted(pairs.edges, wanted)
    large = np.flatnonzero(np.diff(pairs.edges) > len(pairs.first) / blocks)  # these stay whole
    edges = pairs.edges[np.unique(np.r_[above, large, large + 1])]
    few_ties = pairs.model == PRIMARY and len(pairs.edges) > 4 * blocks and not len(large)
    return pairs._replace(edges=edges, model=SECONDARY if few_ties else pairs.model)
