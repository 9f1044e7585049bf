"""From square matrices to ratings: their two halves, and what their diagonals show."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.readers.errors import MAX_ITEMS, MAX_RATINGS, StudyError, Undecided, within_limit
from analysis.readers.reading import Account, Reading
from analysis.readers.scale import first_off_scale, off_scale, ratings_table, without_codes
from analysis.scaling.halves import correlates_below, is_mirrored, is_ordinary_among

_NOTABLE_ASYMMETRY = 0.011  # of the range: more than rounding to two digits leaves
_UNRELATED_HALVES = 0.5  # their correlation


class Matrix(NamedTuple):
    source: str
    labels: list[str]
    values: np.ndarray
    rater: str | None = None


def numbered(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def pairs_of_matrices(matrices: list[Matrix], reading: Reading, account: Account) -> pd.DataFrame:
    """Each matrix's pairs, with its two halves averaged, and its diagonal unless that was left at zero."""
    source = matrices[0].source
    within_limit(source, sum(matrix.values.size for matrix in matrices) // 2, MAX_RATINGS, "ratings")
    tables, asymmetries, doubts = [], [], []
    for matrix in matrices:
        within_limit(source, len(matrix.labels), MAX_ITEMS, "items")
        matrix = matrix._replace(values=without_codes(matrix.values, reading, account))
        names, (rows, columns) = np.array(matrix.labels, object), np.triu_indices(len(matrix.labels), 1)
        halves, diagonal = _filled_halves(matrix, rows, columns, account), matrix.values.diagonal()
        if (at := first_off_scale(halves.ravel(), reading, account)) is not None:
            raise off_scale(
                source, halves.flat[at], names[rows[at % len(rows)]], names[columns[at % len(rows)]], reading
            )
        doubts.append(_why_no_ratings(halves, diagonal))
        gaps = np.abs(halves[0] - halves[1])
        means = np.where(np.isnan(gaps), np.fmax(*halves), halves.mean(axis=0))
        account.set_aside(np.isnan(means).sum(), "pair", "left blank")
        if (gaps > _NOTABLE_ASYMMETRY * (span := np.nanmax(halves) - np.nanmin(halves))).any():
            asymmetries.append((np.nanmean(gaps), np.nanmax(gaps), span))
        tables.append(ratings_table(names[rows], names[columns], matrix.rater or "", means))
        if np.nan_to_num(diagonal).any():
            tables.append(ratings_table(names, names, matrix.rater or "", diagonal))
        else:
            _note_zero_diagonal(source, halves, diagonal, reading, account)
    if not reading.ignore_self_pairs and 2 * sum(map(bool, doubts)) > len(doubts):
        raise Undecided(
            f"{source}: {max(doubts)} If it is a whole matrix of ratings as it stands, say so.",
            [{"ignore_self_pairs": True}],
        )
    if asymmetries:
        mean_gap, largest, span = max(asymmetries)
        asymmetry = (
            f"the matrix is asymmetric, and its two halves were averaged. They differ by {mean_gap:.3g} on average and"
            f" {largest:.3g} at most, where the values span {span:.3g}."
        )
        account.note(source, asymmetry)
    return pd.concat(tables)


def _filled_halves(matrix: Matrix, rows: np.ndarray, columns: np.ndarray, account: Account) -> np.ndarray:
    """2 × pairs, with NaN for the zeros of a half that was not filled in, wholly or in part."""
    halves = np.array([matrix.values[rows, columns], matrix.values[columns, rows]])
    if np.isnan(halves).all():
        raise StudyError(f"{matrix.source}: the matrix holds no ratings.")
    empty = ~np.nan_to_num(halves).any(axis=1)
    lone_zeros = (halves == 0) & (np.abs(halves[::-1]) > 0)
    if empty.sum() == 1:
        unfilled = empty[:, None] & (halves == 0)
    elif is_mirrored(matrix.values):
        unfilled = lone_zeros
    elif not lone_zeros.any(axis=1).all() and lone_zeros.sum() >= max(5, len(rows) / 5):
        raise StudyError(
            f"{matrix.source}: one half has {lone_zeros.sum():,} zeros that face a value, and elsewhere the halves"
            " differ. Blank the cells that were never filled in."
        )
    else:
        _refuse_unlike_halves(matrix.source, halves)
        return halves
    account.set_aside(unfilled.sum(), "cell", "of 0 in a half that was not filled in")
    return np.where(unfilled, np.nan, halves)


def _refuse_unlike_halves(source: str, halves: np.ndarray) -> None:
    """Papers print two things in one table, such as means above the diagonal and deviations below it."""
    both = halves[:, ~np.isnan(halves).any(axis=0)]
    if both.shape[1] < 10 or not correlates_below(both, _UNRELATED_HALVES):
        return
    if np.ptp(means := both.mean(axis=1)) > 2 * both.std(axis=1).mean():
        raise StudyError(
            f"{source}: the two halves seem to hold different things, with means of {means[0]:.3g} above the diagonal"
            f" and {means[1]:.3g} below it. Blank the half that does not hold the ratings."
        )


def _why_no_ratings(halves: np.ndarray, diagonal: np.ndarray) -> str:
    """Ratings of items against themselves stand out from the rest, or else the halves at least agree."""
    diagonal, both = diagonal[np.isfinite(diagonal)], halves[:, ~np.isnan(halves).any(axis=0)]
    if len(set(diagonal)) < 2 or not is_ordinary_among(diagonal, halves[~np.isnan(halves)]):
        return ""
    if not both.size:
        return (
            "the diagonal of this triangle is like its other values, so it may lack an item's row and column."
            " Then add them, with a diagonal of zeros."
        )
    if correlates_below(both, _UNRELATED_HALVES):
        return "the two halves are unrelated and the diagonal is ordinary, so this seems to be another square table."
    return ""


def _note_zero_diagonal(
    source: str, halves: np.ndarray, diagonal: np.ndarray, reading: Reading, account: Account
) -> None:
    """Zeros may just never have been filled in, so they prove nothing."""
    account.set_aside((diagonal == 0).sum(), "cell", "of 0 on the diagonal")
    is_full = not np.isnan(halves).all(axis=1).any()
    if reading.ratings_are == "similarities" and (diagonal == 0).all() and is_full and np.nanmin(halves) >= 0:
        doubt = "the diagonal is below every other value, as for dissimilarities. Check ratings_are."
        account.note(source, doubt)
