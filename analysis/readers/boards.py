"""Sorts and arrangements from any files, as one table with a row for each item that a person put somewhere.

A board is one person's sort or arrangement. An item's place on it is a `pile`, or an `x` and a `y`.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from analysis.readers.board_layouts import Cells, cells_of
from analysis.readers.errors import StudyError, Undecided
from analysis.readers.grid import Grid
from analysis.readers.names import folded
from analysis.readers.numbers import is_missing, is_number, numbers_in
from analysis.readers.reading import Account, Reading
from analysis.readers.scale import likely_codes, without_codes
from analysis.readers.sources import name_of, pooled, with_places
from analysis.readers.tables import Source
from analysis.readers.tidying import Tidier
from analysis.wording import listing


def read_boards(sources: Sequence[Source], reading: Reading, account: Account) -> pd.DataFrame:
    """The columns are `item`, `rater`, `board`, the place, `file` and `line`. `account.of` says which kind they are."""
    name = name_of(sources, account.of)
    tables = pooled(sources, partial(_places_in, reading=reading, account=account), reading, account)
    table = Tidier(name, ["item"], "item", reading, account).tidied(pd.concat(tables, ignore_index=True))
    _refuse_likely_codes(name, table, reading)
    return _with_boards(table, account)


def _places_in(grid: Grid, reading: Reading, account: Account) -> pd.DataFrame:
    cells = cells_of(grid, reading, account)
    places = _piles(cells, reading) if account.of == "sorts" else _coordinates(cells, reading, account)
    is_placed = places.notna().all(axis=1).to_numpy()
    account.set_aside((~is_placed).sum(), "cell", "for items that someone did not place")
    who = {"item": cells.item, "rater": cells.rater, "trial": cells.trial}
    return with_places(who, cells.body, cells.row).join(places)[is_placed]


def _piles(cells: Cells, reading: Reading) -> pd.DataFrame:
    codes, labels = pd.factorize(cells.body.cells[cells.row, cells.columns[0]])
    no_pile = {folded(code if isinstance(code, str) else f"{code:g}") for code in reading.missing or ()}
    piles = [folded(label).removesuffix(".0") for label in labels]
    piles_or_none = np.array([None if is_missing(pile) or pile in no_pile else pile for pile in piles], object)
    return pd.DataFrame({"pile": piles_or_none[codes]}, dtype=object)


def _coordinates(cells: Cells, reading: Reading, account: Account) -> pd.DataFrame:
    used, at = np.unique(cells.columns, return_inverse=True)
    values = numbers_in(cells.body.part(columns=used), reading)[cells.row, at.reshape(2, -1)]
    x, y = without_codes(values, reading, account)
    if (half := np.isnan(x) != np.isnan(y)).any():
        first = int(half.argmax())
        column = cells.columns[0 if np.isnan(x[first]) else 1, first]
        problem = f"{cells.item[first]!r} has one coordinate, and this one is missing. Give both, or neither."
        raise cells.body.error(cells.row[first], column, problem)
    return pd.DataFrame({"x": x, "y": y})


def _refuse_likely_codes(source: str, table: pd.DataFrame, reading: Reading) -> None:
    """A pile of all the items that someone skipped would say that they are alike."""
    if reading.missing == []:
        return
    if "pile" in table:
        values = [float(pile.replace(",", ".")) for pile in pd.unique(table["pile"]) if is_number(pile)]
    else:
        values = list(np.r_[table["x"], table["y"]])
    if codes := likely_codes(np.unique(values), 0):
        raise Undecided(
            f"{source}: {listing(f'{code:g}' for code in codes)} could be a code for an item that was not placed.",
            [{"missing": [*(reading.missing or ()), *codes]}, {"missing": []}],
        )


def _with_boards(table: pd.DataFrame, account: Account) -> pd.DataFrame:
    """A `trial` column counts only where it tells a person's repeats of an item apart. It may merely count the rows."""
    place = [column for column in ("pile", "x", "y") if column in table]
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
