"""Delimited text, workbooks and DataFrames, each read into a Grid."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from analysis.study.errors import MAX_FILE_BYTES, MAX_RATINGS, StudyError, within_limit
from analysis.study.files import kind_of, read_bytes, read_text
from analysis.study.grid import Grid

Source: TypeAlias = str | Path | pd.DataFrame
Parsed = TypeVar("Parsed")
_SEPARATORS = "\t;,|"  # the earlier wins a tie, so that decimal commas do not split
_SAMPLE_LINES = 60

csv.field_size_limit(MAX_FILE_BYTES)  # a cell may hold a whole document


def parse_table(source: Source, role: str, encoding: str, parse: Callable[[Grid], Parsed]) -> Parsed:
    """Apply `parse` to a table. Of a workbook's sheets, exactly one must hold what it looks for."""
    if isinstance(source, pd.DataFrame):
        return parse(Grid.of_frame(f"the {role} table", source))
    path = Path(source)
    if kind_of(path) in (".xls", ".ods", ".numbers", ".sav", ".rds", ".rda", ".rdata", ".npz", ".zip", ".parquet"):
        raise StudyError(f"{path.name}: {kind_of(path)} files are not read. Save it as .xlsx or .csv.")
    if kind_of(path) not in (".xlsx", ".xlsm"):
        return parse(_delimited(path.name, read_text(path, encoding)))
    parsed: dict[str, Parsed] = {}
    for name, grid in sorted(_sheets(path).items(), key=lambda sheet: -sheet[1].cells.size):
        try:
            parsed[name] = parse(grid)
        except StudyError:
            if not parsed:  # the largest sheet is the data; a small one must not stand in for it
                raise
    if len(parsed) > 1:
        raise StudyError(
            f"{path.name}: the sheets {', '.join(parsed)} could each be the {role}. Save each as its own file."
        )
    return next(iter(parsed.values()))


def _delimited(name: str, text: str) -> Grid:
    if text.count("\0", 0, 1000) > len(text[:1000]) / 4:
        raise StudyError(
            f'{name}: the text is not UTF-8. Save it as UTF-8, or set encoding = "utf-16-le" in study.toml.'
        )
    within_limit(name, text.count("\n") - 100, MAX_RATINGS, "rows")
    separator = _separator(text)
    if separator == " ":
        text = re.sub(r"(?m)[ \t]+(?=\r?$)", "", text.replace("\t", " "))
    return Grid.of_rows(name, _rows(name, text, separator), decimal_comma=separator == ";")


def _rows(name: str, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader, line = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True), 1
    for row in reader:
        # An unclosed quote swallows the rows below it.
        if reader.line_num > line and (
            len(row) > 0 and row[-1].endswith(("\n", "\r")) and row[-1].count(separator) > 1
        ):
            raise StudyError(f"{name}, row {line}: a quotation mark is never closed. Close it or remove it.")
        if not (row and row[0].startswith("```")):
            yield line, row
        line = reader.line_num + 1


def _separator(text: str) -> str:
    """The mark that splits most rows, and splits them alike. csv.Sniffer is misled by titles and decimal commas."""
    sample = "".join(
        islice((line for line in io.StringIO(text[:4_000_000], newline="") if line.strip()), _SAMPLE_LINES)
    )
    scores = {}
    for separator in _SEPARATORS:
        widths = [len(row) for row in csv.reader(io.StringIO(sample, newline=""), delimiter=separator)]
        split = Counter(width for width in widths if width > 1)
        if 2 * split.total() >= len(widths) > 0:
            scores[separator] = split.total() + split.most_common(1)[0][1]
    if not re.search(r"(?<!\d),|,(?!\d)|,\d+[,.]", sample) and re.search(r"\d[ \t]+\S*\d", sample):
        scores.pop(",", None)  # every comma is a decimal point
    if "\t" in scores and re.search(r"(?m)^(?=.*\t)[-\d.\s]*\d +[-\d.][-\d.\s]*$", sample):
        return " "  # numbers set out with tabs and spaces mixed
    return max(scores, key=lambda separator: scores[separator], default=" ")


def _sheets(path: Path) -> dict[str, Grid]:
    from openpyxl import load_workbook

    content, grids = io.BytesIO(read_bytes(path)), {}
    try:
        unpacked = sum(member.file_size for member in zipfile.ZipFile(content).infolist())
        within_limit(path.name, unpacked, MAX_FILE_BYTES, "bytes when unpacked")
        with warnings.catch_warnings(action="ignore"):  # about styles and other things that are not read
            for sheet in load_workbook(content, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                if sheet.sheet_state == "visible" and any(cell is not None for row in sheet.values for cell in row):
                    rows = ([_cell_text(cell) for cell in row] for row in sheet.iter_rows())
                    grids[sheet.title] = Grid.of_rows(f"{path.name}, sheet {sheet.title}", enumerate(rows, 1)).squared()
    except StudyError:
        raise
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise StudyError(f"{path.name}: not a readable workbook ({error}). Save it again as .xlsx or .csv.") from None
    if not grids:
        raise StudyError(f"{path.name}: the workbook is empty.")
    return grids


def _cell_text(cell: Any) -> str:
    if isinstance(cell.value, int) and re.fullmatch("00+", cell.number_format or ""):
        return str(cell.value).zfill(len(cell.number_format))  # shown as 007
    return "" if cell.value is None else str(cell.value)
