"""A table as text cells that remember where they came from. Every table, whatever its format, passes through here."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from analysis.readers.errors import MAX_CELLS, StudyError, Undecided, suggestion, within_limit
from analysis.readers.names import clean, heading_key

HEADER_SEARCH_ROWS = 50
_SAMPLE_ROWS = 2000


@dataclass(frozen=True)
class Grid:
    source: str
    cells: np.ndarray  # rows × columns of str
    lines: np.ndarray  # each row's number in the file
    ends: np.ndarray  # per row, the number of the last column that was written, blank or not
    column_numbers: np.ndarray
    separator: str | None = None  # None where the cells came with their types, as from a workbook
    is_array: bool = False  # which has neither a title nor headings

    @property
    def has_typed_numbers(self) -> bool:
        return self.separator is None

    @classmethod
    def of_rows(cls, source: str, rows: Iterable[tuple[int, Sequence[str]]], separator: str | None = None) -> "Grid":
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
        grid = cls(source, texts[table], np.array(lines), np.array(lengths), np.arange(1, widest + 1), separator)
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

    def sample(self) -> np.ndarray:
        """Rows from all over the table, enough to tell what its columns hold."""
        if len(self.cells) <= _SAMPLE_ROWS:
            return self.cells
        return self.cells[np.sort(np.random.default_rng(0).choice(len(self.cells), _SAMPLE_ROWS, replace=False))]

    def first_full_row(self) -> int:
        """The first row below any title: it has three cells, and at most one fewer than the fullest."""
        if self.is_array:
            return 0
        filled = (self.cells[:HEADER_SEARCH_ROWS] != "").sum(axis=1)
        return int((filled >= min(max(3, filled.max() - 1), filled.max())).argmax())

    def place(self, row: int, column: int | None) -> str:
        in_row = "" if column is None else f", column {self.column_numbers[column]}"
        return f"{self.source}, row {self.lines[row]}{in_row}"

    def error(self, row: int, column: int | None, problem: str) -> StudyError:
        return StudyError(f"{self.place(row, column)}: {problem}")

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
        return Table(list(headings), body, header_row)


@dataclass(frozen=True)
class Table:
    headings: list[str]
    body: Grid
    rows_above: int = 0  # of title and the like
    has_headings: bool = True

    def find(self, role: str, named: str | None, usual: Collection[str]) -> int | None:
        """The column that study.toml names for a role, or else the one with a usual heading."""
        keys = keys_for(named, usual)
        found = [at for at, heading in enumerate(self.headings) if heading_key(heading) in keys]
        if named and not found:
            raise StudyError(f"{self.body.source}: there is no column {named!r}. {suggestion(named, self.headings)}")
        exact = [at for at in found if self.headings[at] == named]
        found = exact or [at for at in found if heading_key(self.headings[at]) == heading_key(role)] or found
        if len(options := list(dict.fromkeys(self.headings[at] for at in found))) < len(found):
            raise StudyError(f"{self.body.source}: two columns are headed {options[0]!r}. Rename one.")
        if len(options) > 1:
            problem = f"{self.body.source}: {' and '.join(map(repr, options))} could each be the {role}."
            raise Undecided(problem, [{f"columns.{role}": heading} for heading in options])
        return found[0] if found else None

    def require(self, role: str, named: str | None, usual: Collection[str]) -> int:
        found = self.find(role, named, usual)
        if found is None:
            headings = ", ".join(map(repr, self.headings[:8]))
            raise StudyError(f"{self.body.source}: no column for the {role} among {headings}. {naming_advice(role)}")
        return found

    def with_rows(self, kept: np.ndarray) -> "Table":
        return replace(self, body=self.body.part(kept))


def naming_advice(role: str) -> str:
    return f'Head the right column {role!r}, or name it in study.toml under [columns], as {role} = "...".'


def keys_for(named: str | None, usual: Collection[str]) -> Collection[str]:
    return {heading_key(named)} if named else usual
