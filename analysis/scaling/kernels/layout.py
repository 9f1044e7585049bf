"""The arrays that the kernels read and write."""

import math
from typing import Any, NamedTuple

import numpy as np

from analysis.compiled.lanes import LaneArray, Layout

PRIMARY, SECONDARY, INTERVAL, RATIO = range(4)
MEMORY = 6  # L-BFGS steps remembered
RUN = 128  # pairs whose tensions are held at once, in the fastest cache

SCREENING = Layout.of(np.float32, 16)
EXACT = Layout.of(np.float64, 1)
_FOUR_AXES = Layout.of(np.float64, 4)


def configurations(items: int, axes: int, layout: Layout, *outer: int) -> LaneArray:
    """Zeroed room for one configuration per lane of `layout`: flat, item by item and then axis by axis.

    A single configuration has the lanes to itself, and holds four axes in each element. Spare axes stay at zero.
    """
    if layout.width == 1:
        return _FOUR_AXES.zeros(*outer, items * math.ceil(axes / _FOUR_AXES.width))
    return layout.zeros(*outer, items * axes)


def stack_in(flat: LaneArray, items: int, axes: int, layout: Layout = EXACT) -> np.ndarray:
    """The same memory as configurations × items × axes."""
    return flat.numbers.reshape(items, -1, layout.width).transpose(2, 0, 1)[..., :axes]


def packed(*arrays: Any) -> LaneArray:
    """Arrays of items × axes, each as a single configuration. All but the first may be a row, or a number."""
    items, axes = arrays[0].shape
    flats = configurations(items, axes, EXACT, len(arrays))
    for flat, array in zip(flats, arrays, strict=True):
        stack_in(flat, items, axes)[0] = array
    return flats


class Pairs(NamedTuple):
    """The rated pairs in order of dissimilarity. Every loop runs over these, so missing pairs cost nothing."""

    items: int
    model: int  # PRIMARY, SECONDARY, INTERVAL or RATIO
    first: np.ndarray  # uint32
    second: np.ndarray  # uint32
    values: np.ndarray  # empty at the ordinal level
    weights: np.ndarray  # mean 1; empty when all are equal
    edges: np.ndarray  # uint32; tie block b is pairs edges[b] to edges[b + 1]


class Workspace(NamedTuple):
    """What one evaluation of stress computes on the way."""

    distances: LaneArray  # per pair
    disparities: LaneArray  # per pair
    cuts: LaneArray  # per tie block; kept from one evaluation to the next
    mass: LaneArray  # per tie block
    tensions: LaneArray  # per pair of a run
    pool_ends: np.ndarray

    @classmethod
    def allocate(cls, pairs: Pairs, layout: Layout) -> "Workspace":
        count, blocks = len(pairs.first), len(pairs.edges) - 1
        return cls._make([*map(layout.zeros, (count, count, blocks, blocks, RUN)), np.zeros(blocks, np.uint32)])


class Descent(NamedTuple):
    """The state of L-BFGS."""

    position: LaneArray
    gradient: LaneArray
    trial: LaneArray
    trial_gradient: LaneArray
    direction: LaneArray
    moves: LaneArray  # the last MEMORY changes of position
    turns: LaneArray  # and of gradient
    inverse_curvature: LaneArray
    projection: LaneArray
    progress: LaneArray  # loss, inverse Hessian scale, step length, calm steps in a row

    @classmethod
    def allocate(cls, items: int, axes: int, layout: Layout) -> "Descent":
        vectors = configurations(items, axes, layout, 5 + 2 * MEMORY)
        return cls._make(
            [*vectors[:5], vectors[5:-MEMORY], vectors[-MEMORY:], *layout.zeros(2, MEMORY), layout.zeros(4)]
        )


class Ends(NamedTuple):
    """Which two items each pair joins."""

    items: int
    first: np.ndarray  # uint32
    second: np.ndarray


class PooledPairs(NamedTuple):
    """The rated pairs for a likelihood fit. Given the raters' lines, a pair's ratings come down to one mean."""

    items: int
    first: np.ndarray  # uint32
    second: np.ndarray  # uint32
    means: np.ndarray
    weights: np.ndarray  # the precision of each mean
    link: np.ndarray  # the pieces of a `Link`
    link_step: float
    apart: float  # the distance between two items on one point


class CountedChoices(NamedTuple):
    """The distinct trials for a fit of choices, with the room that one evaluation works in."""

    items: int
    first: np.ndarray  # by pair, uint32
    second: np.ndarray
    offered: np.ndarray  # trials × options: the numbers of pairs, in the order of choice, uint32
    rater: np.ndarray  # by trial, uint32
    counts: np.ndarray
    ranked: int  # how many of a trial's options were chosen, one after another
    consistency: np.ndarray  # by rater
    apart: float
    distances: np.ndarray  # by pair
    shares: np.ndarray  # by option


class Coordinates(NamedTuple):
    """What one evaluation of the likelihood works in."""

    points: LaneArray
    forces: LaneArray
    units: LaneArray  # of each coordinate, in which L-BFGS moves it
    precision: LaneArray  # of each coordinate's prior
    by_pair: np.ndarray
