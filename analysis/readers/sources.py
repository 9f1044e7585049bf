"""The tables that hold a study's choices, sorts or arrangements, from whatever files they are in."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.readers.errors import MAX_CELLS, MAX_RATINGS, StudyError, Undecided, suggestion, within_limit
from analysis.readers.files import kind_of
from analysis.readers.grid import Grid, Table
from analysis.readers.names import folded, positions
from analysis.readers.numbers import is_number
from analysis.readers.program_files import READERS, damage_explained, read_variables
from analysis.readers.reading import Account, Reading
from analysis.readers.tables import Source, is_workbook, read_grid
from analysis.readers.workbooks import Workbook
from analysis.wording import listing

_OTHER_ROLES = {"features", "items", "classes", "raters"}


def name_of(sources: Sequence[Source], role: str) -> str:
    """For messages about all the sources together."""
    return listing((Path(one).name for one in sources if not isinstance(one, pd.DataFrame)), 2) or f"the {role} table"


def common_folder(sources: Sequence[Source]) -> Path | None:
    """That of several files, below which their paths tell them apart."""
    paths = [Path(source).absolute() for source in sources if not isinstance(source, pd.DataFrame)]
    return Path(os.path.commonpath(paths)) if len(paths) > 1 else None


def pooled(
    sources: Sequence[Source], read: Callable[[Grid], pd.DataFrame], reading: Reading, account: Account
) -> list[pd.DataFrame]:
    """What `read` makes of each table. Of several files or sheets, each one that names no raters is one rater's."""
    common = common_folder(sources)
    name = name_of(sources, account.of)
    tables, rows, seen = [], 0, set()
    for source in sources:
        file = Path(str(source)).absolute().relative_to(common).as_posix() if common else ""
        for sheet, grid in _grids(source, reading, account):
            if (len(grid.cells) == 1 and common) or not len(table := read(grid)):  # a session that was broken off
                account.set_aside(1, "table", "without trials")
                continue
            if (table["rater"] == "").all():
                table["rater"] = pd.Series(f"{file} {sheet}".strip(), table.index, object)
            elif common:
                if (content := pd.util.hash_array(grid.cells.ravel()).tobytes()) in seen:  # downloaded twice
                    account.set_aside(1, "table", "with the same content as another")
                    continue
                seen.add(content)
            tables.append(table)
            rows += len(table)
            within_limit(name, rows, MAX_RATINGS, "rows")
    if not tables:
        raise StudyError(f"{name}: there are no {account.of}.")
    if common:
        account.use(f"{len(sources):,} files")
    return tables


def table_of(grid: Grid) -> Table:
    """From its first full row on. If that row is like those below, the headings are `column 1` and so on."""
    top = grid.first_full_row()
    body = grid.from_row(top)
    first, below = body.cells[0], body.cells[1:]
    if len(below) and below[:, 0].tolist().count(first[0]):
        below = below[(below != first).any(axis=1)]  # files that were joined repeat their headings
    recurs = [bool(cell) and (is_number(cell) or cell in column) for cell, column in zip(first, below.T, strict=True)]
    known = set(pd.unique(below[:, :50].ravel()))
    if grid.is_array or (first[0] and (2 * sum(recurs) > len(first) or known.issuperset(first))):
        return Table([f"column {number}" for number in body.column_numbers], body, top, has_headings=False)
    return grid.table(top)


def with_places(columns: dict[str, Any], grid: Grid, rows: Any = slice(None)) -> pd.DataFrame:
    """A table of these columns of text, with the `file` and the `line` that each row came from."""
    return pd.DataFrame(columns | {"file": grid.source}, dtype=object).assign(line=grid.lines[rows])


def _grids(source: Source, reading: Reading, account: Account) -> Iterator[tuple[str, Grid]]:
    """Each with its sheet's name, if there are several."""
    if isinstance(source, pd.DataFrame):
        yield "", _as_grid(f"the {account.of} table", source)
    elif is_workbook(source):
        book = Workbook(Path(source))
        names = reading.sheets or _sheet_for(book, account.of)
        account.decide("sheets", names if len(book.grids) > 1 else None)
        yield from ((name if len(names) > 1 else "", book.sheet(name)) for name in names)
    elif kind_of(path := Path(source)) in READERS:
        with damage_explained(path, "table"):
            grid = _as_grid(path.name, _variable(path.name, read_variables(path), reading, account))
        yield "", grid
    else:
        yield "", read_grid(source, account.of, reading.encoding)


def _sheet_for(book: Workbook, role: str) -> list[str]:
    names = [name for name in book.shown if folded(name) == role]
    names = names or [name for name in book.shown if folded(name) not in _OTHER_ROLES] or book.shown
    if len(names) > 1:
        raise Undecided(
            f"{book.name}: the sheets {listing(map(repr, names))} could each hold the {role}, or could be pooled.",
            [*({"sheets": [name]} for name in names[:8]), {"sheets": names}],
        )
    return names


def _variable(file: str, variables: dict[str, Any], reading: Reading, account: Account) -> Any:
    tables = [name for name, value in variables.items() if getattr(value, "ndim", 0) == 2]
    if not tables:
        raise StudyError(f"{file}: it holds no table or two-dimensional array. Save the {account.of} as .csv.")
    if reading.variable:
        if (at := positions([reading.variable], tables)[0]) < 0:
            raise StudyError(f"{file}: no table is called {reading.variable!r}. {suggestion(reading.variable, tables)}")
        return variables[tables[at]]
    if len(tables) > 1:
        problem = f"{file}: {listing(map(repr, tables))} could each hold the {account.of}."
        raise Undecided(problem, [{"variable": name} for name in tables])
    account.decide("variable", tables[0] if len(variables) > 1 else None)
    return variables[tables[0]]


def _as_grid(source: str, table: pd.DataFrame | np.ndarray) -> Grid:
    """An array has no headings, and nor has a DataFrame whose columns are merely counted."""
    if isinstance(table, pd.DataFrame) and list(table.columns) != list(range(table.shape[1])):
        return Grid.of_frame(source, table)
    values = np.asarray(table)
    within_limit(source, values.size, MAX_CELLS, "cells")
    if not values.size:
        raise StudyError(f"{source}: the table is empty. Save or export it again.")
    codes, distinct = pd.factorize(values.ravel())
    texts = [str(value).removesuffix(".0") if isinstance(value, float) else str(value) for value in distinct.tolist()]
    rows, columns = values.shape
    cells = np.array([*texts, ""], object)[codes].reshape(values.shape)  # NaN has the code -1
    return Grid(source, cells, np.arange(rows) + 1, np.full(rows, columns), np.arange(columns) + 1, is_array=True)
