"""The arrays that the kernels read and write."""

from typing import NamedTuple

import numpy as np

from analysis.compiled.lanes import LaneArray, Layout

PRIMARY, SECONDARY, INTERVAL, RATIO = range(4)
MEMORY = 6  # L-BFGS steps remembered

SCREENING = Layout.of(np.float32, 16)
EXACT = Layout.of(np.float64, 1)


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
    pool_start: np.ndarray

    @classmethod
    def allocate(cls, pairs: Pairs, layout: Layout) -> "Workspace":
        count, blocks = len(pairs.first), len(pairs.edges) - 1
        return cls._make([*map(layout.zeros, (count, count, blocks, blocks)), np.zeros(blocks + 1, np.uint32)])


class Descent(NamedTuple):
    """The state of L-BFGS. Configurations are flat: item by item, then axis by axis."""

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
    def allocate(cls, size: int, layout: Layout) -> "Descent":
        vectors = [layout.zeros(size) for _ in range(5)]
        history = [layout.zeros(MEMORY, size) for _ in range(2)]
        return cls._make([*vectors, *history, layout.zeros(MEMORY), layout.zeros(MEMORY), layout.zeros(4)])


class PooledPairs(NamedTuple):
    """The rated pairs for a likelihood fit. Given the raters' lines, a pair's ratings come down to one mean."""

    items: int
    first: np.ndarray  # uint32
    second: np.ndarray  # uint32
    means: np.ndarray
    weights: np.ndarray  # the precision of each mean
    link: np.ndarray  # the pieces of a `Link`
    link_step: float
    precision: np.ndarray  # of the prior, by axis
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
    precision: np.ndarray  # of the prior, by axis
    apart: float
    distances: np.ndarray  # by pair
    shares: np.ndarray  # by option


class Coordinates(NamedTuple):
    """What one evaluation of the likelihood works in. The first three are items × axes."""

    points: np.ndarray
    forces: np.ndarray
    units: np.ndarray
    by_pair: np.ndarray
