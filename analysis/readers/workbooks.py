"""Excel workbooks, as a Grid for each sheet."""

import io
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

from analysis.readers.errors import MAX_FILE_BYTES, StudyError, suggestion, within_limit
from analysis.readers.files import read_bytes
from analysis.readers.grid import Grid
from analysis.readers.names import positions

KINDS = (".xlsx", ".xlsm")
Rows = list[list[str]]


class Workbook:
    """The sheets that hold anything. `shown` lists those that are not hidden."""

    def __init__(self, path: Path) -> None:
        self.name, self.shown = path.name, list[str]()
        self.grids: dict[str, Grid] = {}
        self._uncalculated: dict[str, str] = {}  # by sheet, the first formula without a stored value
        try:
            with warnings.catch_warnings(action="ignore"):  # about styles and other things that are not read
                self._load(read_bytes(path))
        except StudyError:
            raise
        except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
            raise StudyError(
                f"{self.name}: not a readable workbook ({error}). Save it again as .xlsx or .csv."
            ) from None
        if not self.shown:
            raise StudyError(f"{self.name}: the workbook is empty.")

    def sheet(self, name: str) -> Grid:
        if (at := positions([name], self.grids)[0]) < 0:
            raise StudyError(f"{self.name}: no sheet {name!r} holds anything. {suggestion(name, self.grids)}")
        name = list(self.grids)[at]
        if name in self._uncalculated:
            raise StudyError(
                f"{self.name}, sheet {name}, cell {self._uncalculated[name]}: the formula has no stored value."
                " Open the workbook in a spreadsheet program and save it, so that it is calculated."
            )
        return self.grids[name]

    def _load(self, content: bytes) -> None:
        from openpyxl import load_workbook

        archive = zipfile.ZipFile(io.BytesIO(content))
        unpacked = sum(member.file_size for member in archive.infolist())
        within_limit(self.name, unpacked, MAX_FILE_BYTES, "bytes when unpacked")
        # Merged cells and formulas each need a slower pass over the file, which most workbooks can be spared.
        markup = b"".join(archive.read(name) for name in archive.namelist() if "worksheets/" in name)
        merges = load_workbook(io.BytesIO(content)) if b"mergeCell " in markup else None
        formulas = load_workbook(io.BytesIO(content), read_only=True) if re.search(rb"[<:]f[ >]", markup) else None
        for sheet in load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()
            rows = [[_cell_text(cell) for cell in row] for row in sheet.iter_rows()]
            if formulas and (cell := _first_uncalculated(sheet, formulas[sheet.title])):
                self._uncalculated[sheet.title] = cell
            for merged in merges[sheet.title].merged_cells.ranges if merges else ():
                _spread(rows, merged)
            if any(cell.strip() for row in rows for cell in row):
                grid = Grid.of_rows(f"{self.name}, sheet {sheet.title}", enumerate(rows, 1))
                self.grids[sheet.title] = grid.squared()
                if sheet.sheet_state == "visible":
                    self.shown.append(sheet.title)


def _cell_text(cell: Any) -> str:
    if isinstance(cell.value, int) and re.fullmatch("00+", cell.number_format or ""):
        return str(cell.value).zfill(len(cell.number_format))  # shown as 007
    return "" if cell.value is None else str(cell.value)


def _first_uncalculated(values: Any, formulas: Any) -> str | None:
    """A formula whose result is empty text has no value either, but it has the type of text."""
    formulas.reset_dimensions()
    for value_row, formula_row in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        for value, formula in zip(value_row, formula_row, strict=True):
            if formula.data_type == "f" and value.value is None and value.data_type == "n":
                return formula.coordinate
    return None


def _spread(rows: Rows, merged: Any) -> None:
    """A merged cell's value holds for its whole range. One that is alone in its row is a title, and stays one cell."""
    top = rows[merged.min_row - 1] if merged.min_row <= len(rows) else []
    if len(top) < merged.min_col or sum(map(bool, top)) < 2:
        return
    for row in rows[merged.min_row - 1 : merged.max_row]:
        row.extend([""] * (merged.max_col - len(row)))
        row[merged.min_col - 1 : merged.max_col] = [top[merged.min_col - 1]] * (merged.max_col - merged.min_col + 1)
