"""Dissimilarities that follow from a description of the items, with equal or fitted weights on its dimensions."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

METRICS = ("Euclidean", "Manhattan", "inner product")
GIVEN = "given"  # in place of a metric, where the values are a square of dissimilarities
_CELLS_AT_ONCE = 4_000_000


class Weights(NamedTuple):
    by_dimension: np.ndarray
    offset: float


class Metric(NamedTuple):
    name: str
    values: np.ndarray  # items × dimensions

    @property
    def width(self) -> int:
        return 1 if self.name == GIVEN else self.values.shape[1]

    @property
    def power(self) -> int:
        return 2 if self.name == "Euclidean" else 1

    def between(self, first: np.ndarray, second: np.ndarray, weights: Weights | None = None) -> np.ndarray:
        """For these pairs, the dissimilarity to the metric's power, which leaves its order as it is."""
        if self.name == GIVEN:
            return self.values[first, second]
        parts = (terms for _, terms in self._terms(first, second))
        if weights is None:
            return np.concatenate([terms.sum(axis=1) for terms in parts])
        return np.concatenate([terms @ weights.by_dimension + weights.offset for terms in parts])

    def moments(self, first: np.ndarray, second: np.ndarray, dissimilarities: np.ndarray) -> np.ndarray:
        """The cross-products of [terms, target, 1], which add up over sets of pairs."""
        total = np.zeros((self.width + 2, self.width + 2))
        for at, terms in self._terms(first, second):
            design = np.column_stack([terms, dissimilarities[at] ** self.power, np.ones(len(at))])
            total += design.T @ design
        return total

    def fit_weights(self, moments: np.ndarray, has_zero: bool = True) -> Weights:
        """By non-negative least squares. There is an offset for an inner product, or a target without a zero."""
        means = (
            moments[-1] / moments[-1, -1] if self.name == "inner product" or not has_zero else np.zeros(len(moments))
        )
        centred = moments - moments[-1, -1] * np.outer(means, means)
        gram, target = centred[:-2, :-2], centred[:-2, -2]
        sizes = np.sqrt(moments.diagonal()[:-2]).clip(min=1e-150)  # columns of one size, so that one cut-off suits all
        values, vectors = np.linalg.eigh(gram / sizes / sizes[:, None])
        if not (kept := values > 1e-10).any():
            return Weights(np.zeros(len(gram)), means[-2])
        root = np.sqrt(values[kept])
        vectors = vectors[:, kept]
        weights = nnls((vectors * root).T, vectors.T @ (target / sizes) / root, maxiter=100 * len(gram))[0] / sizes
        return Weights(weights, means[-2] - means[:-2] @ weights)

    def _terms(self, first: np.ndarray, second: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each dimension's part in the dissimilarity, for a few pairs at a time."""
        for at in np.array_split(np.arange(len(first)), 1 + len(first) * self.width // _CELLS_AT_ONCE):
            one, other = self.values[first[at]], self.values[second[at]]
            yield at, -one * other if self.name == "inner product" else np.abs(one - other) ** self.power
