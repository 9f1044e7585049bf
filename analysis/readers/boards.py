"""Sorts and arrangements from any files, as one table with a row for each item that a person put somewhere.

A board is one person's sort or arrangement. An item's place on it is a `pile`, or an `x` and a `y`.
"""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from analysis.readers.cells import with_whole_numbers
from analysis.readers.errors import StudyError, Undecided
from analysis.readers.grid import Grid
from analysis.readers.long_boards import Cells, long_cells, long_header
from analysis.readers.names import folded
from analysis.readers.numbers import is_missing, numbers_in
from analysis.readers.reading import LONG, Account, Reading
from analysis.readers.scale import likely_codes
from analysis.readers.sources import name_of, pooled, table_of, with_places
from analysis.readers.tables import Source
from analysis.readers.tidying import Tidier
from analysis.readers.wide_boards import wide_cells
from analysis.wording import listing

_NO_PILE = re.compile(r"[-–—?./_]+|un(sorted|categori[sz]ed|placed|known)|not (sorted|placed)|don.?t know|skip(ped)?")


def read_boards(sources: Sequence[Source], reading: Reading, account: Account) -> pd.DataFrame:
    """The columns are `item`, `rater`, `board`, the place, `file` and `line`. `account.of` says which kind they are."""
    name = name_of(sources, account.of)
    tables = pooled(sources, partial(_places_in, reading=reading, account=account), reading, account)
    table = Tidier(name, ["item"], "item", reading, account).tidied(pd.concat(tables, ignore_index=True))
    _refuse_likely_codes(name, table, reading)
    return _with_boards(table, account)


def _places_in(grid: Grid, reading: Reading, account: Account) -> pd.DataFrame:
    cells = _cells_of(grid, reading, account)
    places = _piles(cells, reading) if account.of == "sorts" else _coordinates(cells, reading)
    is_placed = places.notna().all(axis=1).to_numpy()
    account.set_aside((~is_placed).sum(), "cell", "for items that someone did not place")
    who = {"item": cells.item, "rater": cells.rater, "trial": cells.trial, "group": cells.group}
    return with_places(who, cells.body, cells.row).join(places)[is_placed]


def _cells_of(grid: Grid, reading: Reading, account: Account) -> Cells:
    place = ["pile"] if account.of == "sorts" else ["x", "y"]
    header = long_header(grid, place, reading) if reading.layout in (None, LONG) else None
    if header is None and reading.layout != LONG and not reading.columns.keys() & set(place):
        return wide_cells(grid, place, reading, account)
    table = table_of(grid) if header is None else grid.table(header)
    account.set_aside(table.rows_above, "row", "above the headings")
    return long_cells(with_whole_numbers(table), place, reading, account)


def _piles(cells: Cells, reading: Reading) -> pd.DataFrame:
    codes, labels = pd.factorize(cells.body.cells[cells.row, cells.columns[0]])
    no_pile = {folded(code if isinstance(code, str) else f"{code:g}") for code in reading.missing or ()}
    piles = [folded(label).removesuffix(".0") for label in labels]
    no_pile |= {""} if reading.missing == [] else set(filter(is_missing, piles))
    piles_or_none = np.array([None if pile in no_pile else pile for pile in piles], object)
    return pd.DataFrame({"pile": piles_or_none[codes]}, dtype=object)


def _coordinates(cells: Cells, reading: Reading) -> pd.DataFrame:
    """A code for no answer counts only if it fills every coordinate, since 0 is a coordinate too."""
    used, at = np.unique(cells.columns, return_inverse=True)
    values = numbers_in(cells.body.part(columns=used), reading)[cells.row, at.reshape(cells.columns.shape)]
    is_blank = np.isnan(values) | np.isin(values, [code for code in reading.missing_codes if code])
    if (half := is_blank.any(axis=0) & ~is_blank.all(axis=0)).any():
        first = int(half.argmax())
        problem = f"{cells.item[first]!r} lacks this one coordinate. Give all of them, or none."
        raise cells.body.error(cells.row[first], cells.columns[is_blank[:, first].argmax(), first], problem)
    values[:, np.isin(values, reading.missing_codes).all(axis=0)] = np.nan
    return pd.DataFrame(dict(zip("xyz", values, strict=False)))


def _refuse_likely_codes(source: str, table: pd.DataFrame, reading: Reading) -> None:
    """A pile of all the items that someone skipped would say that they are alike."""
    if reading.missing == []:
        return
    codes: list[float | str]
    if "pile" in table:
        piles = pd.unique(table["pile"])
        codes = [*likely_codes(np.unique([float(pile) for pile in piles if pile.lstrip("-").isdecimal()]), 0)]
        codes += [pile for pile in piles if _NO_PILE.fullmatch(pile)]
    else:
        codes = [*likely_codes(np.unique(table[["x", "y"]]), 0)]
        if table.loc[(table["x"] == 0) & (table["y"] == 0), ["rater", "trial"]].duplicated().any():
            codes.append(0)
    if codes:
        shown = listing(repr(code) if isinstance(code, str) else f"{code:g}" for code in codes)
        raise Undecided(
            f"{source}: {shown} could be a code for an item that was not placed.",
            [{"missing": [*(reading.missing or ()), *codes]}, {"missing": []}],
        )


def _with_boards(table: pd.DataFrame, account: Account) -> pd.DataFrame:
    """A `trial` column counts only where it tells a person's repeats of an item apart. It may merely count the rows."""
    place = [column for column in ("pile", "x", "y", "z") if column in table]
    has_several = table.duplicated(["rater", "item"]).any() and not table.duplicated(["rater", "trial", "item"]).any()
    has_several = has_several and table.duplicated(["rater", "trial"]).any()
    board = table.groupby(["rater", "trial"] if has_several else "rater").ngroup()
    if has_several:
        account.use(f"several {account.of} by one person, told apart by their trial")
    table = table.assign(board=board)
    is_copy = table.duplicated(["board", "item", *place])
    account.set_aside(is_copy.sum(), "row", "that repeat another")
    table = table[~is_copy]
    if (again := table.duplicated(["board", "item"])).any():
        row = table[again].iloc[0]
        raise StudyError(
            f"{row['file']}, row {row['line']}: {row['item']!r} has a second place from the same person. Correct it. If"
            " the table holds several people or several trials of each, name that column in study.toml under"
            " [columns], as rater or as trial."
        )
    return table
