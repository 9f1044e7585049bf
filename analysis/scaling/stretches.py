"""One space that each group or rater stretches in their own way, as in IDIOSCAL and INDSCAL.

A stretch is a symmetric matrix L, under which a squared distance is Δ' exp(L) Δ. Overall size is each rater's own
business, so only the differences between directions count. docs/methods.md has the method.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from analysis.scaling.leanings import Leaning, Rows

_APART = 0.2  # as in the fits: no two items are quite the same
_PRIOR = 1.0  # the precision of an entry of L, which keeps directions without spread from running off
_ROUNDS = 6
_LONGEST_STEP = 1.0
_ROWS_FOR_A_CURVE = 30  # with fewer, a rater's scale is taken to be straight


class Evidence(NamedTuple):
    """What each rater's judgements say at some stretch, beyond their own use of the scale."""

    score: np.ndarray  # raters × parameters of L
    information: np.ndarray  # raters × parameters × parameters
    pulls: np.ndarray  # by row: the score for its distance


class Stretched(NamedTuple):
    logs: np.ndarray  # units × axes × axes
    evidence: Evidence  # at those


def symmetric_basis(axes: int) -> np.ndarray:
    """Parameters × axes × axes, orthonormal. The first `axes` of them stretch one axis each."""
    entries = [(at, at) for at in range(axes)] + list(zip(*np.triu_indices(axes, 1), strict=True))
    basis = np.zeros((len(entries), axes, axes))
    for at, (one, other) in enumerate(entries):
        basis[at, one, other] = basis[at, other, one] = 1 if one == other else 0.5**0.5
    return basis


def exponential(logs: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(logs)
    return vectors * np.exp(values)[..., None, :] @ vectors.mT


class Stretcher(NamedTuple):
    rows: Rows
    lean: Callable[[Rows, np.ndarray], Leaning]
    points: np.ndarray  # centred, with a radius of 1
    raters: int

    def evidence(self, logs: np.ndarray, basis: np.ndarray) -> Evidence:
        """`logs` has a stretch for each rater."""
        rows = self.rows
        edges = np.searchsorted(rows.rater, np.arange(self.raters + 1))
        spans = [(at, slice(*edges[at : at + 2])) for at in np.flatnonzero(np.diff(edges))]
        maps = exponential(logs / 2)
        maps /= np.sqrt(np.einsum("rab,bc,rca->r", maps, self.points.T @ self.points / len(self.points), maps))[
            :, None, None
        ]
        gaps = self.points[rows.first] - self.points[rows.second]
        for rater, own in spans:
            gaps[own] = gaps[own] @ maps[rater]
        distances = np.sqrt((gaps**2).sum(axis=1) + _APART**2)
        leaning = self.lean(rows, distances)
        flat = basis.reshape(len(basis), -1).T
        found = Evidence(np.zeros((self.raters, len(basis))), np.zeros((self.raters, *[len(basis)] * 2)), 0 * distances)
        for rater, own in spans:
            residual, gain, root = (column[own, None] for column in leaning)
            length = distances[own, None]
            changes = (gaps[own, :, None] * gaps[own, None, :]).reshape(len(length), -1) @ flat / (2 * length)
            scale = length ** np.arange(1, 4 if len(length) >= _ROWS_FOR_A_CURVE else 2)
            columns = _beyond_blocks(np.hstack([gain * scale, gain * changes, residual]), root, rows.block[own])
            of_scale, rest = np.split(columns, [scale.shape[1]], axis=1)
            rest = rest - of_scale @ np.linalg.lstsq(of_scale.T @ of_scale, of_scale.T @ rest, rcond=1e-10)[0]
            found.score[rater] = rest[:, -1] @ rest[:, :-1]
            found.information[rater] = rest[:, :-1].T @ rest[:, :-1]
            found.pulls[own] = gain[:, 0] * rest[:, -1]
        return found

    def fit(self, unit: np.ndarray, basis: np.ndarray) -> Stretched:
        """A stretch for each unit, by Gauss-Newton steps. `unit` numbers the raters' groups, or the raters."""
        members = sparse.csr_array((np.ones(self.raters), (unit, np.arange(self.raters))))
        parameters = np.zeros((unit.max() + 1, len(basis)))
        for _ in range(_ROUNDS):
            evidence = self.evidence(np.tensordot(parameters, basis, 1)[unit], basis)
            information = (members @ evidence.information.reshape(self.raters, -1)).reshape(-1, *[len(basis)] * 2)
            score = members @ evidence.score - _PRIOR * parameters
            step = np.linalg.solve(with_prior(information), score[..., None])[..., 0]
            parameters += step / (np.abs(step).max(axis=1, keepdims=True) / _LONGEST_STEP).clip(min=1)
        return Stretched(np.tensordot(parameters, basis, 1), evidence)

    def item_scores(self, pulls: np.ndarray) -> np.ndarray:
        """Raters × coordinates: where each rater would move the items of the unstretched space."""
        rows, (items, axes) = self.rows, self.points.shape
        gaps = self.points[rows.first] - self.points[rows.second]
        forces = gaps * (pulls / np.sqrt((gaps**2).sum(axis=1) + _APART**2))[:, None]
        scores = np.zeros((self.raters * items, axes))
        for end, sign in ((rows.first, 1), (rows.second, -1)):
            for axis in range(axes):
                scores[:, axis] += sign * np.bincount(rows.rater * items + end, forces[:, axis], len(scores))
        return scores.reshape(self.raters, -1)


def with_prior(information: np.ndarray) -> np.ndarray:
    return information + _PRIOR * np.eye(information.shape[-1])


def _beyond_blocks(columns: np.ndarray, root: np.ndarray, block: np.ndarray) -> np.ndarray:
    is_new = np.diff(block, prepend=-1) != 0
    starts = np.flatnonzero(is_new)
    constants = np.add.reduceat(root * columns, starts) / np.add.reduceat(root**2, starts)
    return columns - root * constants[np.cumsum(is_new) - 1]


def most_differing_first(logs: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """By how far a direction's stretch is from the median one, and by its spread. On a plane, the squeezed one."""
    if len(logs) == 2:
        return np.argsort(logs)
    return np.argsort(-np.abs(logs - np.median(logs)).round(9) * np.sqrt(shares), kind="stable")


def against_the_rest(shares: np.ndarray) -> np.ndarray:
    """Turns the eigenvalues of L into the logarithm of each direction's stretch, beside the others' weighted mean."""
    return (np.eye(len(shares)) - (1 - np.eye(len(shares))) * shares / (1 - shares[:, None])) / 2


def variance_shares(positions: np.ndarray) -> np.ndarray:
    variances = positions.var(axis=0).clip(min=1e-12)
    return variances / variances.sum()
