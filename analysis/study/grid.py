"""A table as text cells that remember where they came from. Every table, whatever its format, passes through here."""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from analysis.study.errors import MAX_CELLS, StudyError, suggestion, within_limit
from analysis.study.names import clean, heading_key

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"})
HEADER_SEARCH_ROWS = 50
_MISSING_CODES = (-9999, -999, -99, -9, 99, 999, 9999)
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.ASCII)
_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def _plain(text: str) -> str:
    return (text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-")).lower()


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(_plain(text)))


def is_word(text: str) -> bool:
    """Neither a number nor a way to write a missing one."""
    return _plain(text) not in MISSING and not is_number(text)


@dataclass(frozen=True)
class Grid:
    source: str
    cells: np.ndarray  # rows × columns of str
    lines: np.ndarray  # each row's number in the file
    ends: np.ndarray  # per row, the number of the last column that was written, blank or not
    column_numbers: np.ndarray
    decimal_comma: bool = False  # the separator shows that commas are decimal points

    @classmethod
    def of_rows(cls, source: str, rows: Iterable[tuple[int, Sequence[str]]], decimal_comma: bool = False) -> "Grid":
        """From numbered rows of any lengths. Empty rows and columns are dropped."""
        # Each distinct text is kept once and cells are its number, so memory and time stay in proportion to the file.
        codes: defaultdict[str, int] = defaultdict(count(1).__next__, {"": 0})
        flat, lines, lengths, widest = array("i"), array("i"), array("i"), 0
        for line, row in rows:
            if any(row):
                flat.extend(map(codes.__getitem__, row))
                lines.append(line)
                lengths.append(len(row))
                if len(row) > widest:
                    widest = len(row)
                if widest * len(lines) > MAX_CELLS:
                    within_limit(source, widest * len(lines), MAX_CELLS, "cells")
        texts, table = np.array(list(map(clean, codes)), object), np.zeros((len(lines), widest), np.int32)
        table[np.arange(widest) < np.array(lengths)[:, None]] = flat
        filled = (texts != "")[table]
        if not filled.any():
            raise StudyError(f"{source}: the table is empty. Save or export it again.")
        grid = cls(source, texts[table], np.array(lines), np.array(lengths), np.arange(1, widest + 1), decimal_comma)
        return grid.part(filled.any(axis=1), filled.any(axis=0))

    @classmethod
    def of_frame(cls, source: str, frame: pd.DataFrame) -> "Grid":
        """A DataFrame as it would be saved. Its index is a column unless it merely counts the rows."""
        counts_rows = frame.index.names == [None] and frame.index.dtype.kind == "i"
        if not counts_rows or set(frame.index) == set(frame.columns):
            frame = frame.rename_axis([name or "item" for name in frame.index.names]).reset_index(allow_duplicates=True)
        body = frame.astype(object).where(frame.notna(), "").map(str).to_numpy().tolist()
        return cls.of_rows(source, enumerate([list(map(str, frame.columns)), *body]))

    def part(self, rows: Any = slice(None), columns: Any = slice(None)) -> "Grid":
        cells, numbers = self.cells[rows][:, columns], self.column_numbers[columns]
        return replace(self, cells=cells, lines=self.lines[rows], ends=self.ends[rows], column_numbers=numbers)

    def squared(self) -> "Grid":
        """With every row taken as written to full width, as in a workbook."""
        return replace(self, ends=np.full(len(self.ends), self.ends.max()))

    def from_row(self, row: int) -> "Grid":
        """Without the rows above, or the columns that only they use."""
        return self.part(slice(row, None), (self.cells[row:] != "").any(axis=0))

    def error(self, row: int, column: int | None, problem: str) -> StudyError:
        place = f"row {self.lines[row]}" + ("" if column is None else f", column {self.column_numbers[column]}")
        return StudyError(f"{self.source}, {place}: {problem}")

    def numbers(self, about: Any = lambda row, column: "") -> np.ndarray:
        """Every cell as a float, NaN where it is missing. `about` describes a cell for an error message."""
        codes, distinct = pd.factorize(self.cells.ravel())
        texts = [_plain(text) for text in distinct]

        def refuse(which: int, problem: str) -> StudyError:
            row, column = divmod(int((codes == which).argmax()), self.cells.shape[1])
            return self.error(row, column, f"{distinct[which]!r}{about(row, column)} {problem}")

        for which, text in enumerate(texts):
            if text not in MISSING and not _NUMBER.fullmatch(text):
                problem = "is infinite" if text.lstrip("+-") in ("inf", "infinity", "∞") else "is not a number"
                raise refuse(which, f"{problem}. Write a plain number, or leave the cell blank if it is missing.")
        if commas := [which for which, text in enumerate(texts) if "," in text]:
            if any("." in text for text in texts):
                raise refuse(commas[0], "has a comma where other numbers have a decimal point. Use one decimal mark.")
            if not self.decimal_comma and all(_COULD_BE_THOUSANDS.fullmatch(texts[which]) for which in commas):
                raise refuse(
                    commas[0], "could have a decimal comma or a thousands separator. Write it with a point or neither."
                )
        values = np.array([np.nan if text in MISSING else float(text.replace(",", ".")) for text in texts])
        if np.isinf(values).any():
            raise refuse(int(np.isinf(values).argmax()), "is too large to be a number.")
        return values[codes].reshape(self.cells.shape)

    def names(self, column: int, what: str) -> np.ndarray:
        """A column in which no cell may be blank."""
        blank = self.cells[:, column] == ""
        if blank.any():
            raise self.error(int(blank.argmax()), column, f"the {what} is blank. Fill it in, or delete the row.")
        return self.cells[:, column]

    def header_row(self, *wanted: Collection[str]) -> int | None:
        """The first row with a heading from each collection of keys."""
        for row, cells in enumerate(self.cells[:HEADER_SEARCH_ROWS]):
            keys = set(map(heading_key, cells))
            if all(keys.intersection(options) for options in wanted):
                return row
        return None

    def table(self, header_row: int) -> "Table":
        """Split into headings and body. A row that runs past the headings has probably slipped, and is refused."""
        grid = self.from_row(header_row)
        if len(grid.cells) < 2:
            raise StudyError(f"{self.source}: there are headings but no rows of data.")
        headings, body = grid.cells[0], grid.part(slice(1, None))
        beyond = (body.cells[:, grid.column_numbers > grid.ends[0]] != "").any(axis=1)
        if beyond.all() and (body.ends == grid.ends[0] + 1).all() and len(set(body.cells[:, 0])) == len(body.cells):
            headings = np.roll(headings, 1)  # R writes no heading for its row names
        elif beyond.any():
            problem = "more cells than headings. Put quotes round a name or number that contains the separator."
            raise body.error(int(beyond.argmax()), None, problem)
        return Table(list(headings), body)


@dataclass(frozen=True)
class Table:
    headings: list[str]
    body: Grid

    def find(self, role: str, named: str | None, usual: Collection[str]) -> int | None:
        """The column that study.toml names for a role, or else the one with a usual heading."""
        keys = [heading_key(named)] if named else usual
        found = [at for at, heading in enumerate(self.headings) if heading_key(heading) in keys]
        if named and not found:
            raise StudyError(f"{self.body.source}: there is no column {named!r}. {suggestion(named, self.headings)}")
        found = [at for at in found if heading_key(self.headings[at]) == heading_key(role)] or found
        if len(found) > 1:
            options = " and ".join(repr(self.headings[at]) for at in found)
            raise StudyError(f"{self.body.source}: {options} could each be the {role}. {naming_advice(role)}")
        return found[0] if found else None

    def require(self, role: str, named: str | None, usual: Collection[str]) -> int:
        found = self.find(role, named, usual)
        if found is None:
            headings = ", ".join(map(repr, self.headings[:8]))
            raise StudyError(f"{self.body.source}: no column for the {role} among {headings}. {naming_advice(role)}")
        return found

    def numbers(self, column: int) -> np.ndarray:
        return self.body.part(columns=[column]).numbers(lambda *_: f" under {self.headings[column]!r}")[:, 0]


def refuse_missing_codes(source: str, values: np.ndarray) -> None:
    """A code such as -99 or 999, far from every other value, would be averaged in as if it were data."""
    distinct = np.unique(values[~np.isnan(values)])
    coded = np.isin(distinct, _MISSING_CODES)
    if len(rest := distinct[~coded]) > 2:
        far = np.maximum(rest[0] - distinct, distinct - rest[-1]) > 1.5 * np.ptp(rest)
        if far.any():
            raise StudyError(
                f"{source}: {distinct[far][0]:g} lies far from all other values ({rest[0]:g} to {rest[-1]:g}),"
                " and looks"
                " like a code for a missing one. Replace it with a blank or NA."
            )


def naming_advice(role: str) -> str:
    return f'Head the right column {role!r}, or name it in study.toml under [columns], as {role} = "...".'


def keys_for(named: str | None, usual: Collection[str]) -> Collection[str]:
    return {heading_key(named)} if named else usual
