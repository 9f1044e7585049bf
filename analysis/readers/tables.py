"""Any table as a Grid, and which sheets of a workbook are meant."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from analysis.readers import workbooks
from analysis.readers.delimited import read_delimited
from analysis.readers.errors import StudyError, Undecided
from analysis.readers.files import kind_of
from analysis.readers.grid import Grid
from analysis.readers.names import folded
from analysis.readers.workbooks import Workbook
from analysis.wording import listing

Source: TypeAlias = str | Path | pd.DataFrame
_OF_OTHER_PROGRAMS = (".xls", ".ods", ".numbers", ".sav", ".dta", ".rds", ".rda", ".rdata", ".mat")
_UNREAD = (*_OF_OTHER_PROGRAMS, ".npy", ".npz", ".zip", ".parquet", ".feather")


def is_workbook(source: Source) -> bool:
    return not isinstance(source, pd.DataFrame) and kind_of(Path(source)) in workbooks.KINDS


def read_grid(
    source: Source,
    role: str,
    encoding: str,
    sheet: str | None = None,
    suits: Callable[[str, Grid], bool] = lambda name, grid: True,
) -> Grid:
    """The one table of a file. Of several sheets, it is the one named after its role, or the only one that `suits`."""
    if isinstance(source, pd.DataFrame):
        return Grid.of_frame(f"the {role} table", source)
    path = Path(source)
    if kind_of(path) in _UNREAD:
        raise StudyError(f"{path.name}: {role} are not read from {kind_of(path)} files. Save it as .xlsx or .csv.")
    if not is_workbook(path):
        return read_delimited(path, encoding)
    book = Workbook(path)
    if sheet is not None:
        return book.sheet(sheet)
    by_name = [name for name in book.shown if folded(name) == role]
    options = by_name or [name for name in book.shown if suits(name, book.grids[name])] or book.shown
    if len(options) > 1:
        problem = f"{path.name}: the sheets {listing(map(repr, options))} could each be the {role}."
        raise Undecided(problem, [{f"{role}_sheet": name} for name in options])
    return book.sheet(options[0])
