"""Rank correlations that give NaN, and no warning, where there is nothing to correlate."""

import numpy as np
from scipy.stats import kendalltau, rankdata

from analysis.ties import with_exact_ties


def _varies(one: np.ndarray, other: np.ndarray) -> bool:
    return len(one) > 2 and bool(np.ptp(one) > 0 and np.ptp(other) > 0)


def spearman(one: np.ndarray, other: np.ndarray) -> float:
    if not _varies(one, other):
        return np.nan
    return float(np.corrcoef(rankdata(with_exact_ties(one)), rankdata(with_exact_ties(other)))[0, 1])


def tau(one: np.ndarray, other: np.ndarray) -> float:
    """Kendall's tau-b."""
    return float(kendalltau(one, other, method="asymptotic").statistic) if _varies(one, other) else np.nan


def somers_d(judged: np.ndarray, predicted: np.ndarray) -> float:
    """Kendall's tau among the comparisons that `judged` does not tie. Tied predictions gain nothing by it."""
    if not _varies(judged, judged):
        return np.nan
    return float(np.nan_to_num(tau(judged, predicted)) * np.sqrt(_untied(predicted) / _untied(judged)))


def _untied(values: np.ndarray) -> float:
    """Twice the number of comparisons between unequal values."""
    return float(len(values) ** 2 - (np.unique(values, return_counts=True)[1] ** 2).sum())
