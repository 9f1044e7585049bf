"""A random stream of its own for each step, all from the study's one seed."""

import zlib

import numpy as np

from analysis.parallel import generator


def stream(seed: int, purpose: str, *task: int) -> np.random.Generator:
    return generator(seed, zlib.crc32(purpose.encode()), *task)


def deal(count: int, folds: int, rng: np.random.Generator) -> np.ndarray:
    """A fold number for each of `count` things, in folds as equal as can be."""
    return rng.permutation(count) % folds
