"""Dealing people into groups within the blocks of a design, and what the groups' results say of the error."""

import numpy as np

_SHIFT_AS_BIAS = 0.5
_WEIGHT_OF_THE_USUAL = 8  # in raters


def random_parts(blocks: np.ndarray, parts: int, rng: np.random.Generator) -> np.ndarray:
    """A part's number for each person, so that every block is split as evenly as it can be."""
    part = np.empty(len(blocks), int)
    part[np.lexsort((rng.random(len(blocks)), blocks))] = np.arange(len(blocks)) % parts
    return part


def drawn_parts(blocks: np.ndarray, parts: int, rng: np.random.Generator) -> np.ndarray:
    """The same, where chance also decides which parts get those whom a block has left over."""
    return rng.permutation(parts)[random_parts(rng.permutation(blocks.max() + 1)[blocks], parts, rng)]


def error_covariances(moves: np.ndarray, free_raters: int) -> np.ndarray:
    """Items × axes × axes, from halves × items × axes of moves away from the full solution.

    A move that all halves share shows how noise biases the fit, and counts in part. Few raters, or few halves, give a
    covariance that is too thin in some direction by chance, so it is drawn towards the usual item's.
    """
    halves, _, axes = moves.shape
    shift = moves.mean(axis=0)
    own = np.einsum("hia,hib->iab", moves - shift, moves - shift) / halves
    own += _SHIFT_AS_BIAS * shift[:, :, None] * shift[:, None, :]
    usual = np.median(np.trace(own, axis1=1, axis2=2)) / axes * np.eye(axes)
    weight = 1 / (1 / free_raters + 1 / halves)
    return (weight * own + _WEIGHT_OF_THE_USUAL * usual) / (weight + _WEIGHT_OF_THE_USUAL)


def raised_to(covariances: np.ndarray, least: np.ndarray) -> np.ndarray:
    """Halves cannot show the error of an item that all of them know from the same few ratings.

    So in any direction in which a covariance has under a third of the variance of `least`, it is raised, and the more
    the less it has: from nothing to all of it.
    """
    root = np.linalg.cholesky(least)
    inverse = np.linalg.inv(root)
    shares, directions = np.linalg.eigh(inverse @ covariances @ inverse.mT)
    back = root @ directions
    return back * np.maximum(shares, 1 - 2 * shares)[:, None, :] @ back.mT
