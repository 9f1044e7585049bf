"""Ratings from any source, in one tidy form, and their aggregate."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.scaling.validation import why_disconnected
from analysis.study import arrays
from analysis.study.errors import MAX_ITEMS, MAX_RATINGS, StudyError, suggestion, within_limit
from analysis.study.files import kind_of
from analysis.study.grid import Grid, refuse_missing_codes
from analysis.study.matrices import Matrix, parse_matrix
from analysis.study.names import heading_key, in_natural_order, positions, usual_spelling
from analysis.study.notes import Note
from analysis.study.pair_lists import find_pair_list, parse_pair_list
from analysis.study.settings import Columns
from analysis.study.sheets import Source, parse_table
from analysis.ties import with_exact_ties
from analysis.wording import listing

_NOTABLE_ASYMMETRY = 0.011  # of the range: more than rounding to two digits leaves


@dataclass(frozen=True)
class Ratings:
    """One entry per rating, in an order that does not depend on the file's. Items and raters are numbered."""

    items: pd.Index
    raters: pd.Index  # empty where the source names none
    first: np.ndarray  # the lower of the two item numbers
    second: np.ndarray
    rater: np.ndarray
    values: np.ndarray  # as given
    are: str  # "similarities" or "dissimilarities"

    @property
    def dissimilarities(self) -> np.ndarray:
        """Similarities are taken from the highest rating given."""
        return self.values.max() - self.values if self.are == "similarities" else self.values

    @property
    def pair(self) -> np.ndarray:
        """For each rating, the number of its pair among the rated pairs."""
        return np.r_[0, np.cumsum((np.diff(self.first) != 0) | (np.diff(self.second) != 0))]

    def table(self) -> pd.DataFrame:
        rater = {"rater": self.raters[self.rater]} if len(self.raters) else {}
        ends = {"item_a": self.items[self.first], "item_b": self.items[self.second]}
        return pd.DataFrame(rater | ends | {"rating": self.values})

    def on_items(self, items: pd.Index, source: str) -> "Ratings":
        """The same ratings, numbered by another source's spelling of the same items."""
        found = positions(self.items, items).astype(np.int32)
        if differing := [*self.items[found < 0], *items.delete(found[found >= 0])]:
            raise StudyError(f"{source}: its items differ from the study's in {listing(differing)}.")
        return _in_order(items, self.raters, found[self.first], found[self.second], self.rater, self.values, self.are)

    def subset(self, kept: np.ndarray) -> "Ratings":
        """The ratings at these ascending positions."""
        columns = self.first[kept], self.second[kept], self.rater[kept], self.values[kept]
        return Ratings(self.items, self.raters, *columns, self.are)

    def aggregate(
        self, how: str = "mean", times: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The two items and the mean or median dissimilarity of each rated pair. `times` repeats or drops ratings."""
        kept = np.arange(len(self.values)) if times is None else np.repeat(np.arange(len(self.values)), times)
        first, second, values = self.first[kept], self.second[kept], self.dissimilarities[kept]
        starts = np.flatnonzero(np.r_[True, (np.diff(first) != 0) | (np.diff(second) != 0)])
        counts = np.diff(np.r_[starts, len(values)])
        if how == "mean":
            middle = np.add.reduceat(values, starts) / counts
        else:
            values = values[np.lexsort((values, np.repeat(starts, counts)))]
            middle = (values[starts + (counts - 1) // 2] + values[starts + counts // 2]) / 2
        return first[starts], second[starts], with_exact_ties(middle)

    def matrix(self, how: str = "mean") -> pd.DataFrame:
        """Dissimilarities, labelled by item. NaN is a missing pair."""
        first, second, values = self.aggregate(how)
        square = np.where(np.eye(len(self.items), dtype=bool), 0.0, np.nan)
        square[first, second] = square[second, first] = values
        return pd.DataFrame(square, self.items, self.items.rename(None), copy=False)


def read_ratings(sources: Sequence[Source], are: str, columns: Columns, encoding: str, notes: list[Note]) -> Ratings:
    """Pool the sources. Where there are several, a file without raters is one rater's."""
    paths = [Path(source).absolute() for source in sources if not isinstance(source, pd.DataFrame)]
    common, tables = Path(os.path.commonpath(paths)) if paths else Path(), []
    name = listing((path.name for path in paths), 2) or "the ratings table"
    for number, source in enumerate(sources, 1):
        table = _read_one(source, are, columns, encoding, notes)
        if len(sources) > 1:
            own = str(number) if isinstance(source, pd.DataFrame) else str(Path(source).absolute().relative_to(common))
            if (table["rater"] == "").all() or kind_of(Path(own)) in arrays.KINDS:
                table["rater"] = (own + " " + table["rater"]).str.strip()
        tables.append(table)
        within_limit(name, sum(map(len, tables)), MAX_RATINGS, "ratings")
    notes[:] = dict.fromkeys(notes)
    return _numbered(name, pd.concat(tables), are, notes)


def _read_one(source: Source, are: str, columns: Columns, encoding: str, notes: list[Note]) -> pd.DataFrame:
    def parse(grid: Grid) -> pd.DataFrame:
        if not (found := find_pair_list(grid, columns)):
            return _pairs_of([parse_matrix(grid)], are, notes)
        table, heading = parse_pair_list(*found, columns, notes)
        opposite = ("dissim", "dist") if are == "similarities" else ("sim", "correlation")
        if heading_key(heading).startswith(opposite):
            advice = f"was read as {are}. Check ratings_are in study.toml."
            shared = f"a column whose heading suggests the opposite {advice}"
            notes.append(Note.on_ratings(grid.source, f"the column {heading!r} {advice}", shared))
        return table

    if not isinstance(source, pd.DataFrame) and kind_of(Path(source)) in arrays.KINDS:
        return _pairs_of(arrays.read_arrays(Path(source)), are, notes)
    return parse_table(source, "ratings", encoding, parse)


def _pairs_of(matrices: list[Matrix], are: str, notes: list[Note]) -> pd.DataFrame:
    """Each matrix's pairs, with its two halves averaged."""
    within_limit(matrices[0].source, sum(matrix.values.size for matrix in matrices) // 2, MAX_RATINGS, "ratings")
    tables, asymmetries = [], []
    for source, labels, values, rater in matrices:
        within_limit(source, len(labels), MAX_ITEMS, "items")
        rows, columns = np.triu_indices(len(labels), 1)
        halves = np.array([values[rows, columns], values[columns, rows]])
        if np.isnan(halves).all():
            raise StudyError(f"{source}: the matrix holds no ratings.")
        unused = ~np.nan_to_num(halves).any(axis=1)
        if unused.sum() == 1:  # a triangle, with zeros or blanks in the other half
            halves[unused] = np.nan
        lowest, highest, diagonal = np.nanmin(halves), np.nanmax(halves), values.diagonal()
        if are == "dissimilarities" and (diagonal >= highest).all() and highest > max(lowest, 0):
            raise StudyError(
                f"{source}: the diagonal is above every other value, so these look like similarities. "
                'Set ratings_are = "similarities", or blank the diagonal if they are not.'
            )
        if are == "similarities" and (diagonal <= lowest).all() and not unused.any():
            doubt = "the diagonal is below every other value, as for dissimilarities. Check ratings_are."
            notes.append(Note.on_ratings(source, doubt))
        gaps = np.abs(halves[0] - halves[1])
        if (gaps > _NOTABLE_ASYMMETRY * (highest - lowest)).any():
            asymmetries.append((np.nanmean(gaps), np.nanmax(gaps), highest - lowest))
        names, mean = np.array(labels, object), np.where(np.isnan(gaps), np.fmax(*halves), halves.mean(axis=0))
        ends = {"item_a": names[rows], "item_b": names[columns], "rater": np.full(len(rows), rater or "", object)}
        tables.append(pd.DataFrame(ends, dtype=object).assign(rating=mean))
    if asymmetries:
        mean_gap, largest, span = max(asymmetries)
        asymmetry = (
            "the matrix is asymmetric, and its two halves were averaged. They differ by "
            f"{mean_gap:.3g} on average and {largest:.3g} at most, where the values span {span:.3g}."
        )
        notes.append(Note.on_ratings(matrices[0].source, asymmetry))
    return pd.concat(tables)


def _numbered(source: str, table: pd.DataFrame, are: str, notes: list[Note]) -> Ratings:
    written = np.concatenate([table["item_a"].to_numpy(object), table["item_b"].to_numpy(object)])
    ends, usual = written.reshape(2, -1), usual_spelling(written).reshape(2, -1)
    # Where `a` was rated against `A`, case tells items apart.
    if (respelt := usual != ends).any() and not ((usual[0] == usual[1]) & (ends[0] != ends[1])).any():
        others = listing(sorted(set(ends[respelt])))
        notes.append(Note.on_ratings(source, f"these were read as other spellings of an item: {others}."))
        ends = usual
    distinct = pd.unique(ends.ravel())
    within_limit(source, len(distinct), MAX_ITEMS, "items")
    items = pd.Index(in_natural_order(distinct), name="item")
    one, other = items.get_indexer(ends.ravel()).reshape(2, -1).astype(np.int32)
    values, people = table["rating"].to_numpy(float), usual_spelling(table["rater"].to_numpy(object))
    kept = (one != other) & ~np.isnan(values)
    if len(items) < 3 or not kept.any():
        raise StudyError(f"{source}: a space needs ratings of at least 3 items; found {kept.sum()} of {len(items)}.")
    refuse_missing_codes(source, values[kept])
    raters = pd.Index(in_natural_order(pd.unique(people[kept])), name="rater")
    rater, named = raters.get_indexer(people[kept]), raters if len(raters) > 1 else raters[:0]
    ratings = _in_order(items, named, one[kept], other[kept], rater, values[kept], are)
    first, second, means = ratings.aggregate()
    _look_for_misspellings(source, items, np.bincount(np.r_[first, second], minlength=len(items)), notes)
    if problem := why_disconnected(items, first, second):
        raise StudyError(f"{source}: {problem}")
    if np.ptp(means) == 0:
        raise StudyError(f"{source}: all values are equal, so they say nothing about which items are alike.")
    return ratings


def _look_for_misspellings(source: str, items: pd.Index, partners: np.ndarray, notes: list[Note]) -> None:
    """A mistyped name makes a new item with few pairs. That is refused where only punctuation tells it apart."""
    thin, usual = (
        items[(partners > 0) & (3 * partners < np.median(partners))],
        items[3 * partners >= np.median(partners)],
    )
    by_letters = {heading_key(name): name for name in usual if heading_key(name)}
    for name in thin:
        if twin := by_letters.get(heading_key(name)):
            raise StudyError(
                f"{source}: {name!r} has few ratings, and looks like a slip for {twin!r}. Correct or rename it."
            )
    if len(thin):
        doubt = f"few pairs were rated for {listing(thin)}. Check the spelling. {suggestion(thin[0], usual)}"
        notes.append(Note.on_ratings(source, doubt))


def _in_order(
    items: pd.Index,
    raters: pd.Index,
    one: np.ndarray,
    other: np.ndarray,
    rater: np.ndarray,
    values: np.ndarray,
    are: str,
) -> Ratings:
    first, second = np.minimum(one, other), np.maximum(one, other)
    order = np.lexsort((rater, values, first.astype(np.int64) * len(items) + second))
    return Ratings(items, raters, first[order], second[order], rater[order], values[order], are)
