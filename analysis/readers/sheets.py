"""Which sheets of a workbook hold the ratings."""

import numpy as np
import pandas as pd

from analysis.readers.errors import Undecided
from analysis.readers.grid import Grid
from analysis.readers.headings import RATER, stem
from analysis.readers.layouts import ratings_in
from analysis.readers.names import folded, heading_key
from analysis.readers.numbers import is_answer
from analysis.readers.reading import Account, Note, Reading
from analysis.readers.workbooks import Workbook
from analysis.wording import listing

_OTHER_ROLES = {"features", "items", "classes", "raters"}
_OTHER_DATA = {"exp", "experiment", "study", "condition", "cond", "task", "version", "v"}  # when numbered
_FEWEST_NUMBERS = 6  # a sheet with fewer is taken for remarks


def ratings_by_sheet(book: Workbook, reading: Reading, account: Account) -> dict[str, pd.DataFrame]:
    """Without `sheets`, several are read only if they are numbered alike and share no rater."""
    names = reading.sheets or _sheets_with_data(book)
    unsure = reading.sheets is None and len(names) > 1
    question = Undecided(
        f"{book.name}: the sheets {listing(map(repr, names))} could each hold the ratings, or could be pooled.",
        [*({"sheets": [name]} for name in names[:8]), {"sheets": names}],
    )
    headings = {_headings(book.grids[name]) for name in names} if unsure else set()
    name_raters = len(headings) == 1 and bool(RATER.intersection(*headings))
    stems = set(map(stem, names))
    numbered_alike = len(stems) == 1 and not stems & (_OTHER_DATA if name_raters else _OTHER_DATA | {"sheet"})
    if unsure and not numbered_alike:
        raise question
    tables = {name: ratings_in(book.sheet(name), reading, account) for name in names}
    raters = [rater for table in tables.values() for rater in set(table["rater"]) - {""}]
    if unsure and len(raters) > len(set(raters)):
        raise question
    account.decide("sheets", names if len(book.grids) > 1 else None)
    if len(names) > 1:
        account.use(f"{len(names):,} sheets")
        account.notes.append(Note(f"{book.name}: these sheets were pooled: {listing(names)}.", ""))
    if unread := [name for name in book.grids if folded(name) not in set(map(folded, names))]:
        shared = f"{len(unread)} of the {len(book.grids)} sheets were not read as ratings."
        account.note(book.name, f"these sheets were not read as ratings: {listing(unread)}.", shared)
    return tables


def _sheets_with_data(book: Workbook) -> list[str]:
    options = [name for name in book.shown if folded(name) not in _OTHER_ROLES] or book.shown
    numeric = [name for name in options if sum(map(is_answer, np.ravel(book.grids[name].sample()))) >= _FEWEST_NUMBERS]
    headed_alike = {_headings(book.grids[name]) for name in numeric}
    return [name for name in options if _headings(book.grids[name]) in headed_alike] or options


def _headings(grid: Grid) -> frozenset[str]:
    return frozenset(map(heading_key, grid.cells[grid.first_full_row()]))
