"""Cells as programs write them: lists in one cell, and whole numbers with a decimal point."""

import ast
import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.readers.grid import Table
from analysis.readers.names import clean
from analysis.readers.numbers import is_missing

_WITH_POINT = re.compile(r"\d{1,15}\.\d+(e\+\d\d?)?")


def in_brackets(cell: str) -> list[str] | None:
    """The entries of a list such as `['ant', 'bee']` or `[2, 1]`."""
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return [clean(str(part)) for part in ast.literal_eval(cell)]
    return [part.strip(" '\"") for part in cell[1:-1].split(",")]


def with_lists_spread(table: Table, column: int) -> Table:
    """A column of lists becomes `heading 1`, `heading 2` and so on. A list of one, such as `["Next"]`, is no trial."""
    codes, cells = pd.factorize(table.body.cells[:, column])
    lists = [own if len(own := in_brackets(cell) or []) > 1 else [] for cell in cells]
    if not (width := max(map(len, lists))):
        return table
    spread = np.array([own + [""] * (width - len(own)) for own in lists], object)[codes]
    body = table.body
    numbers = np.r_[np.delete(body.column_numbers, column), np.full(width, body.column_numbers[column])]
    body = replace(body, cells=np.hstack([np.delete(body.cells, column, axis=1), spread]), column_numbers=numbers)
    heading = table.headings[column]
    headings = [*np.delete(np.array(table.headings, object), column), *(f"{heading} {at + 1}" for at in range(width))]
    return replace(table, headings=headings, body=body)


def with_whole_numbers(table: Table) -> Table:
    """pandas writes 4.0 in a column that has a blank, and NumPy 4.000e+00. Both are the item 4."""
    cells = table.body.cells
    for column, sample in enumerate(table.body.sample().T):
        if not all(map(_is_whole_or_missing, sample)) or all(map(is_missing, sample)):
            continue
        codes, distinct = pd.factorize(cells[:, column])
        if all(map(_is_whole_or_missing, distinct)):
            cells = cells.copy() if cells is table.body.cells else cells
            plain = [cell if is_missing(cell) else f"{float(cell):.0f}" for cell in distinct]
            cells[:, column] = np.array(plain, object)[codes]
    return replace(table, body=replace(table.body, cells=cells))


def _is_whole_or_missing(cell: str) -> bool:
    return is_missing(cell) or bool(_WITH_POINT.fullmatch(cell) and float(cell).is_integer())
