"""Two scores for a term's direction: the published kappa, and a fair one with a null to judge it by."""

import zlib
from itertools import cycle
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.hyperplanes.kappa import kappa
from analysis.hyperplanes.svm import linear_svms
from analysis.stats.streams import deal, stream
from analysis.terms.space import document_space

TERM_FOLDS = 5
_DOCUMENTS_PER_BAND, _MOST_BANDS = 40, 20
_LABELS_AT_ONCE = 8_000_000


class FairScores(NamedTuple):
    """Each is dimensionalities × terms."""

    kappa: np.ndarray
    evidence: np.ndarray  # a z-score, which unlike kappa is on one scale for rare and common terms
    decoy_evidence: np.ndarray


def published_scores(
    points: np.ndarray, counts: sparse.csc_array, C: float, n_jobs: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each column of `counts`, a balanced SVM's normal and its kappa on the documents that it was trained on."""
    normals, kappas = [], []
    size = 8 * max(1, _LABELS_AT_ONCE // len(points))
    for start in range(0, counts.shape[1], size):
        labels = _labels(counts[:, start : start + size])
        coef, intercept = linear_svms(points, labels, C, "balanced", n_jobs)
        normals.append(coef)
        kappas.append(kappa(points @ coef.T > -intercept, labels))
    return np.concatenate(normals), np.concatenate(kappas)


def term_folds(terms: pd.Index, in_documents: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The fold in which each term is scored, and folds × terms: what that fold's space is built without.

    "martial arts" would give "martial" away, so a word takes its phrases out with it. A phrase is scored in the
    fold of its rarer word.
    """
    scored_in = np.array([zlib.crc32(f"{seed} {term}".encode()) % TERM_FOLDS for term in terms])
    left_out = np.zeros((TERM_FOLDS, len(terms)), bool)
    place = {term: at for at, term in enumerate(terms)}
    for at, term in enumerate(terms):
        words = sorted(
            (place[word] for word in term.split() if word in place), key=lambda word: in_documents[word]
        ) or [at]
        scored_in[at] = scored_in[words[0]]
        left_out[scored_in[words], at] = True
    return scored_in, left_out


def fair_scores(
    counts: sparse.csr_array,
    left_out: np.ndarray,
    scored: np.ndarray,
    decoys: int,
    dimensions: list[int],
    document_folds: int,
    C: float,
    seed: int,
    fold: int,
) -> FairScores:
    """Score the terms `scored` in a space built without those `left_out`, on held-out documents, within length bands.

    The decoys are meaningless terms, as frequent as the real ones, that go through the same steps. There are
    `decoys` of each of two kinds, in turn: sprinkled in proportion to length, and regardless of it.
    """
    rng = stream(seed, "terms", fold)
    rest = counts[:, ~left_out]
    space = document_space(rest, max(dimensions))
    counted, implied = _log_lengths(rest.sum(axis=1), space)
    real = _labels(counts[:, scored])
    count = len(space)
    labels = np.hstack([real, _decoys(np.exp(implied), rng.choice((real > 0).sum(axis=0), 2 * decoys), rng)])
    folds = deal(count, document_folds, rng)
    bands = int(np.clip(count // _DOCUMENTS_PER_BAND, 2, _MOST_BANDS))
    band = np.lexsort((rng.random(count), (counted + implied).round(9))).argsort() * bands // count
    scores = np.array(
        [banded_agreement(_held_out(space[:, :axes], labels, folds, C), labels > 0, band) for axes in dimensions]
    )
    return FairScores(scores[:, 0, : len(scored)], scores[:, 1, : len(scored)], scores[:, 1, len(scored) :])


def banded_agreement(predicted: np.ndarray, actual: np.ndarray, band: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Kappa with chance agreement taken band by band, and the Mantel-Haenszel z-score of the same excess of hits."""
    excess, variance, disagreement_by_chance = np.zeros((3, actual.shape[1]))
    for rows in (band == one for one in np.unique(band)):
        total, called, positives = rows.sum(), predicted[rows].sum(axis=0), actual[rows].sum(axis=0)
        excess += (predicted[rows] & actual[rows]).sum(axis=0) - called * positives / total
        variance += called * positives / total * (total - called) * (total - positives) / (total * max(total - 1, 1))
        disagreement_by_chance += called + positives - 2 * called * positives / total
    return 2 * excess / disagreement_by_chance.clip(min=1e-9), excess / np.sqrt(variance.clip(min=1e-9))


def p_values(evidence: np.ndarray, decoy_evidence: np.ndarray) -> np.ndarray:
    """Against whichever kind of decoy gives the larger p-value. Their spreads differ, and a term may be like either."""
    kinds = np.sort(decoy_evidence.round(9).reshape(-1, 2), axis=0).T
    at_least = np.max([len(kind) - np.searchsorted(kind, evidence.round(9)) for kind in kinds], axis=0)
    return (1 + at_least) / (1 + kinds.shape[1])


def _labels(counts: sparse.sparray) -> np.ndarray:
    return (counts > 0).toarray().view(np.int8) * 2 - 1


def _log_lengths(totals: np.ndarray, space: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each document's length as counted, and as its place in the space implies by leave-one-out regression.

    The count is noisy. Among documents of one count the space can still tell the longer, and a term that merely
    follows length would pass for a direction if the bands and the decoys ignored that.
    """
    counted = np.log1p(totals)
    design = np.c_[space, np.ones(len(space))]
    solve = np.linalg.pinv(design)
    leverage = (design * solve.T).sum(axis=1).clip(max=0.99)
    return counted, (counted - (counted - design @ (solve @ counted)) / (1 - leverage)).clip(0, counted.max())


def _decoys(lengths: np.ndarray, frequencies: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    labels = np.full((len(frequencies), len(lengths)), -1, np.int8)
    for decoy, frequency, rate in zip(labels, frequencies, cycle([lengths, np.ones(1)])):
        first_use = rng.exponential(size=len(lengths)) / rate
        decoy[np.argpartition(first_use, frequency)[:frequency]] = 1
    return labels.T


def _held_out(points: np.ndarray, labels: np.ndarray, folds: np.ndarray, C: float) -> np.ndarray:
    """Each document's prediction by the SVM that was trained without its fold.

    The threshold calls as many training documents positive as are. A balanced SVM's own calls far more, which would
    hold kappa down the rarer a term is.
    """
    predicted = np.zeros(labels.shape, bool)
    for test in (folds == fold for fold in np.unique(folds)):
        both = np.flatnonzero(np.ptp(labels[~test], axis=0))
        training = labels[~test][:, both]
        coef = linear_svms(points[~test], training, C, "balanced", n_jobs=1)[0]
        ranked = np.sort(coef @ points[~test].T, axis=1)
        rows = np.arange(len(both))
        positives = (training > 0).sum(axis=0)
        thresholds = (ranked[rows, -positives] + ranked[rows, -positives - 1]) / 2
        predicted[np.ix_(test, both)] = points[test] @ coef.T > thresholds
    return predicted
