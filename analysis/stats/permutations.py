"""Permutations, and the p-values that come from them."""

import numpy as np


def item_permutations(items: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """count × items: whose labels each item takes."""
    return rng.random((count, items)).argsort(axis=1)


def category_permutations(categories: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Permutations that keep a category's labels together, and hand them to a category of the same size.

    Letting a block spill over between unequal categories would break up its likeness, and reject too often.
    """
    sizes = np.bincount(categories)
    by_size = np.argsort(sizes, kind="stable")
    turn = np.empty((count, len(sizes)), int)
    np.put_along_axis(turn, (sizes + rng.random(turn.shape)).argsort(axis=1), by_size[None], axis=1)
    donors = (turn[:, categories] + rng.random((count, len(categories)))).argsort(axis=1)
    return donors[:, np.argsort(categories, kind="stable").argsort()]


def plain_p_values(observed: np.ndarray, null: np.ndarray) -> np.ndarray:
    return (1 + (null >= observed - 1e-12).sum(axis=0)) / (1 + len(null))


def westfall_young(observed: np.ndarray, null: np.ndarray) -> np.ndarray:
    """Step-down max-T p-values, which hold the family-wise error over all tests (the columns of `null`).

    Chance kappa rises with dimension, so each test is first standardised. The observed value takes part in that
    like any permutation, which keeps the test exact.
    """
    scores = np.vstack([observed, null])
    scores = ((scores - scores.mean(axis=0)) / scores.std(axis=0).clip(min=1e-6)).round(9)
    weakest_first = np.argsort(scores[0], kind="stable")
    running_max = np.maximum.accumulate(scores[1:, weakest_first], axis=1)
    stepwise = plain_p_values(scores[0, weakest_first], running_max)
    return np.maximum.accumulate(stepwise[::-1])[::-1][weakest_first.argsort()]
