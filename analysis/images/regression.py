"""Stacked kernel ridge regression, from blocks of features to coordinates.

Each block gets its own Gaussian kernel, and so do all blocks together. For each coordinate, leave-one-out errors,
which ridge regression gives in closed form, choose every kernel's penalty and then non-negative weights for the
kernels. So scaling, penalties and layers are all chosen from the training items alone.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from analysis.images.encoders import Blocks

_PENALTIES = np.logspace(-3, 1, 9)
_GAMMA = 0.25  # on the mean squared difference of standardised features
_OFFSET = 10.0  # a constant in the kernel, which acts as an almost free intercept
_FARTHEST = 6.0  # standard deviations: a feature that hardly varies in training must not swamp the rest


class Mapping(NamedTuple):
    training: Blocks
    duals: np.ndarray  # kernels × training items × coordinates
    centre: np.ndarray

    def predict(self, blocks: Blocks) -> np.ndarray:
        return self.centre + (_kernels(blocks, self.training) @ self.duals).sum(axis=0)


def fit_mapping(blocks: Blocks, targets: np.ndarray) -> Mapping:
    centre = targets.mean(axis=0)
    centred = targets - centre
    duals, left_out = map(np.array, zip(*(_ridge(kernel, centred) for kernel in _kernels(blocks, blocks)), strict=True))
    weights = np.array([nnls(left_out[:, :, at].T, centred[:, at])[0] for at in range(targets.shape[1])])
    return Mapping(blocks, duals * weights.T[:, None], centre)


def predict_held_out(blocks: Blocks, targets: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each item's coordinates, predicted by the mapping fitted without its fold. `folds` has a label for each item."""
    targets, folds = np.asarray(targets, float), np.asarray(folds)
    predicted = np.empty(targets.shape)
    for test in (folds == fold for fold in np.unique(folds)):
        predicted[test] = fit_mapping([block[~test] for block in blocks], targets[~test]).predict(
            [block[test] for block in blocks]
        )
    return predicted


def _kernels(blocks: Blocks, training: Blocks) -> np.ndarray:
    squares = []
    for block, reference in zip(blocks, training, strict=True):
        mean, spread = reference.mean(axis=0, dtype=float), reference.std(axis=0, dtype=float)
        spread = spread + 0.01 * np.median(spread) + 1e-6
        new, old = (((rows - mean) / spread).clip(-_FARTHEST, _FARTHEST) for rows in (block, reference))
        squares.append(((new**2).sum(axis=1)[:, None] + (old**2).sum(axis=1) - 2 * new @ old.T) / block.shape[1])
    if len(squares) > 1:
        squares.append(np.average(squares, axis=0, weights=[block.shape[1] for block in training]))
    return np.exp(-_GAMMA * np.array(squares)) + _OFFSET


def _ridge(kernel: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Dual coefficients and leave-one-out predictions, each coordinate at its best penalty."""
    values, vectors = np.linalg.eigh(kernel)
    shrink = 1 / (values + _PENALTIES[:, None])
    duals = vectors @ (shrink[:, :, None] * (vectors.T @ targets))
    errors = duals / (shrink @ (vectors**2).T)[:, :, None]
    best = (errors**2).sum(axis=1).argmin(axis=0)
    columns = np.arange(targets.shape[1])
    return duals[best, :, columns].T, targets - errors[best, :, columns].T
