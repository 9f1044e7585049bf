"""Drawing people anew, within the blocks of a design."""

import numpy as np


def times_drawn(blocks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How often each person comes up when every block is drawn again with replacement."""
    by_block = np.argsort(blocks, kind="stable")
    sizes = np.bincount(blocks)
    block_starts = sizes.cumsum() - sizes
    drawn = by_block[block_starts[blocks] + rng.integers(sizes[blocks])]
    return np.bincount(drawn, minlength=len(blocks))


def random_halves(blocks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """0 or 1 for each person, so that every block is split as evenly as it can be."""
    side = np.empty(len(blocks), int)
    side[np.lexsort((rng.random(len(blocks)), blocks))] = np.arange(len(blocks)) % 2
    return side
