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
_ROWS_PER_PIECE, _MOST_PIECES = 15, 10  # of the curve along which a rater uses the scale
_NEAREST = 0.02


class Evidence(NamedTuple):
    """What each rater's judgements say at some stretch, beyond their own use of the scale."""

    score: np.ndarray  # raters × parameters of L
    information: np.ndarray  # raters × parameters × parameters
    pulls: np.ndarray  # by row: the score for its distance
    weights: np.ndarray  # by row: the information on it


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
    misfit: np.ndarray | float = 0.0  # by row: how much farther apart everyone sees the pair than the space has it

    def with_common_misfit(self) -> "Stretcher":
        """What no space of this size explains would look like a difference, where groups weigh the pairs unequally.

        Each pair's misfit is shrunk by how far different raters agree on misfits at all.
        """
        rows, axes = self.rows, self.points.shape[1]
        pair = np.unique(rows.first.astype(np.int64) * len(self.points) + rows.second, return_inverse=True)[1]
        cell = np.unique(pair * self.raters + rows.rater, return_inverse=True)[1]

        def between_raters(values: np.ndarray) -> float:
            return float((np.bincount(pair, values) ** 2).sum() - (np.bincount(cell, values) ** 2).sum())

        misfit, variance = np.zeros(pair.max() + 1), None
        for _ in range(_ROUNDS):
            own = self._replace(misfit=misfit[pair])
            evidence = own.evidence(np.zeros((self.raters, axes, axes)), symmetric_basis(axes)[:0])
            if variance is None:
                variance = between_raters(evidence.pulls) / max(between_raters(evidence.weights), 1.0)
                if variance <= 0:
                    return self
            step = variance * np.bincount(pair, evidence.pulls) - misfit
            misfit = misfit + step / (variance * np.bincount(pair, evidence.weights) + 1)
        return self._replace(misfit=misfit[pair])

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
        lengths = np.sqrt((gaps**2).sum(axis=1) + _APART**2)
        distances = (lengths + self.misfit).clip(min=_NEAREST)
        leaning = self.lean(rows, distances)
        flat = basis.reshape(len(basis), gaps.shape[1] ** 2).T
        score, information = np.zeros((self.raters, len(basis))), np.zeros((self.raters, len(basis), len(basis)))
        beyond_block = 1 - leaning.root**2 / np.bincount(rows.block, leaning.root**2)[rows.block]
        found = Evidence(score, information, 0 * distances, leaning.gain**2 * beyond_block)
        for rater, own in spans:
            residual, gain, root = (column[own, None] for column in leaning)
            changes = (gaps[own, :, None] * gaps[own, None, :]).reshape(len(gain), -1) @ flat / (2 * lengths[own, None])
            scale = _curves(distances[own])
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


def _curves(distances: np.ndarray) -> np.ndarray:
    """Columns that add up to any broken line through 0, with as many pieces as these distances can bear."""
    pieces = np.clip(len(distances) // _ROWS_PER_PIECE, 1, _MOST_PIECES)
    bends = np.quantile(distances, np.arange(1, pieces) / pieces)
    return (distances[:, None] - np.r_[0, bends]).clip(min=0)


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
