"""Sorts and arrangements with the items down one side of a table, and the people along the other."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.readers.errors import StudyError, Undecided
from analysis.readers.grid import Grid, Table
from analysis.readers.headings import ONE_ITEM, RATER, RATER_AT_A_PINCH, is_bookkeeping, stem
from analysis.readers.long_boards import Cells
from analysis.readers.names import folded, heading_key
from analysis.readers.numbers import is_missing, is_number
from analysis.readers.pair_lists import note_unused
from analysis.readers.reading import COLUMN_PER_RATER, ROW_PER_RATER, Account, Reading
from analysis.readers.rows import kept_rows
from analysis.wording import listing

_AXIS_AND_NAME = (
    re.compile(r"(?P<axis>[xy])[\W_]*(?P<name>.*)", re.IGNORECASE),
    re.compile(r"(?P<name>.*?)[\W_]*(?P<axis>[xy])", re.IGNORECASE),
)
_ABOUT_A_PERSON = {"age", "gender", "sex", "notes", "comments", "condition", "group", "status", "progress", "finished"}
_NO_ITEM = re.compile(r"(number of|no\.? of|n) (piles|groups|categories)|total|count")
_PEOPLE = RATER | RATER_AT_A_PINCH
_MOST_NUMBERED = 0.7  # a share of the headings
_LAYOUTS = [{"layout": COLUMN_PER_RATER}, {"layout": ROW_PER_RATER}]


def wide_cells(grid: Grid, place: list[str], reading: Reading, account: Account) -> Cells:
    table = kept_rows(_with_names_first(grid, reading, account), reading, account)
    names = list(table.body.cells[:, 0])
    _refuse_other_rows(table, place)
    if set(names) == set(table.headings[1:]) and not all(map(is_number, names)):
        raise StudyError(f"{grid.source}: its rows and columns have the same names. Give such a matrix as `ratings`.")
    if place == ["pile"]:
        layout = reading.layout or _which_way(table, table.headings[1:])
        columns = np.array([_pile_columns(table, layout, reading)])
        across = [table.headings[at] for at in columns[0]]
    else:
        across, columns = _axis_columns(table)
        layout = reading.layout or _which_way(table, across)
    if layout == COLUMN_PER_RATER and reading.exclude_items is None:
        _refuse_summaries(grid.source, names)
    note_unused(table, [at for at in range(1, len(table.headings)) if at not in columns], reading, account)
    account.decide("layout", layout)
    account.use("a row per rater" if layout == ROW_PER_RATER else "a row per item, with each rater's columns beside it")
    row, at = np.indices((len(names), len(across))).reshape(2, -1)
    by_row, by_column = table.body.cells[row, 0], np.array(across, object)[at]
    item, rater = (by_column, by_row) if layout == ROW_PER_RATER else (by_row, by_column)
    return Cells(table.body, row, columns[:, at], item, rater)


def _refuse_other_rows(table: Table, place: list[str]) -> None:
    names = pd.Series(table.body.cells[:, 0])
    if (faulty := names.duplicated() | (names == "")).any():
        row = int(faulty.argmax())
        problem = f"{names[row]!r} has a second row" if names[row] else "this row has no name"
        raise table.body.error(
            row,
            0,
            f"{problem}. Give each item one row and each person a column. Or give each item of each person a row, under"
            f" the headings {listing(['rater', 'item', *place])}. Other headings can be named in study.toml under"
            f" [columns], as {listing(['rater', 'card', *place])}.",
        )


def _with_names_first(grid: Grid, reading: Reading, account: Account) -> Table:
    """A table of nothing but numbers gets the names 1, 2, … on both sides."""
    top = grid.first_full_row()
    body = grid.from_row(top)
    account.set_aside(top, "row", "above the headings")
    is_bare = all(is_number(cell) or is_missing(cell) for cell in body.cells[0]) and body.cells[0, 0] != ""
    if (grid.is_array or is_bare) and account.of == "sorts":
        if reading.layout is None:
            raise Undecided(f"{grid.source}: nothing says whether the sorters are the columns or the rows.", _LAYOUTS)
        down, across = ([str(at + 1) for at in range(count)] for count in body.cells.shape)
        cells = np.column_stack([np.array(down, object), body.cells])
        return Table(["", *across], replace(body, cells=cells, column_numbers=np.r_[0, body.column_numbers]))
    table = grid.table(top)
    first = table.find("card", reading.columns.get("card"), ())
    if first is None and not _names_rows(table.headings[0]):
        first = next((at for at, heading in enumerate(table.headings) if _names_rows(heading)), None)
    order = list(range(len(table.headings)))
    if first is not None:
        order.insert(0, order.pop(first))
    elif len(order) > 1 and _counts_rows(table) and _are_names(table.body.cells[:, 1]):
        del order[0]
    return Table([table.headings[at] for at in order], table.body.part(columns=order))


def _names_rows(heading: str) -> bool:
    return not heading or heading_key(heading) in _PEOPLE or bool(ONE_ITEM.fullmatch(heading_key(heading)))


def _counts_rows(table: Table) -> bool:
    cells = list(table.body.cells[:, 0])
    return is_bookkeeping(table.headings[0]) and any(
        cells == [str(one + at) for at in range(len(cells))] for one in (0, 1)
    )


def _are_names(cells: np.ndarray) -> bool:
    return len(set(cells)) == len(cells) and not all(map(is_number, cells))


def _numbered_share(names: list[str]) -> float:
    return float(np.mean([bool(re.search(r"\d$", name)) for name in names]))


def _which_way(table: Table, across: list[str]) -> str:
    """The people are in the columns, unless something speaks against that."""
    corner, down = heading_key(table.headings[0]), list(table.body.cells[:, 0])
    if corner in _PEOPLE or set(map(stem, down)) <= _PEOPLE:
        return ROW_PER_RATER
    if (ONE_ITEM.fullmatch(corner) and corner != "name") or set(map(stem, across)) <= _PEOPLE | {""}:
        return COLUMN_PER_RATER
    if all(ONE_ITEM.fullmatch(stem(name)) for name in across):
        return ROW_PER_RATER
    if _numbered_share(across) <= _MOST_NUMBERED and (corner or _numbered_share(down) > _MOST_NUMBERED):
        problem = f"the people could be the columns, such as {across[0]!r}, or the rows, such as {down[0]!r}."
        raise Undecided(f"{table.body.source}: {problem}", _LAYOUTS)
    return COLUMN_PER_RATER


def _pile_columns(table: Table, layout: str, reading: Reading) -> list[int]:
    """All but the first, unless some stand out, as the items' categories or the people's ages would."""
    if named := reading.columns.get("piles"):
        return [table.require("piles", heading, ()) for heading in named]
    headings = table.headings[1:]
    if len(headings) < 2 or "" in headings or len(set(headings)) < len(headings):
        raise StudyError(
            f"{table.body.source}: each column of piles needs a heading of its own, such as S1 and S2. For a row per"
            " item and person, head the columns rater, item and pile."
        )
    others: list[str] = []
    if layout == ROW_PER_RATER:
        cells = table.body.sample()[:, 1:]
        is_alone = np.array([~pd.Series(row).duplicated(keep=False) for row in cells])
        never_shared = (is_alone | (cells == "")).all(axis=0)
        others = [own for own, alone in zip(headings, never_shared, strict=True) if alone or _is_no_item(own)]
    elif _numbered_share(headings) > _MOST_NUMBERED:
        others = [heading for heading in headings if not _numbered_share([heading])]
    if 0 < len(others) < len(headings):
        problem = f"{listing(map(repr, others), 12)} could hold piles like the other columns, or something else."
        kept = [heading for heading in headings if heading not in others]
        raise Undecided(f"{table.body.source}: {problem}", [{"columns.piles": kept}, {"columns.piles": headings}])
    return list(range(1, len(table.headings)))


def _is_no_item(heading: str) -> bool:
    return not is_number(heading) and (is_bookkeeping(heading) or heading_key(heading) in _ABOUT_A_PERSON | _PEOPLE)


def _refuse_summaries(source: str, names: list[str]) -> None:
    if found := [name for name in names if _NO_ITEM.fullmatch(folded(name))]:
        problem = f"{source}: the row {found[0]!r} could sum up the others, or be an item."
        raise Undecided(problem, [{"exclude_items": found}, {"exclude_items": []}])


def _axis_columns(table: Table) -> tuple[list[str], np.ndarray]:
    """The names that have an x and a y, and those two rows of columns."""
    named = max((_axes_by_name(table.headings, pattern) for pattern in _AXIS_AND_NAME), key=_complete)
    if not _complete(named):
        raise StudyError(
            f"{table.body.source}: no headings name coordinates. Give each person two columns, such as X1 and Y1, or"
            " give each item of each person a row, under the headings rater, item, x and y."
        )
    for name, axes in named.items():
        if len(axes) == 1 and re.search(r"\d", name):
            heading = table.headings[next(iter(axes.values()))]
            raise StudyError(f"{table.body.source}: the column {heading!r} lacks its other coordinate. Add it.")
    named = {name: axes for name, axes in named.items() if len(axes) == 2}
    return list(named), np.array([[axes[axis] for axes in named.values()] for axis in "xy"])


def _axes_by_name(headings: list[str], pattern: re.Pattern[str]) -> dict[str, dict[str, int]]:
    """Headings that repeat, such as x, y, x, y, belong to one person after another."""
    named: defaultdict[str, dict[str, int]] = defaultdict(dict)
    seen: Counter[str] = Counter()
    for at, heading in enumerate(headings):
        if at and (found := pattern.fullmatch(heading)):
            seen[heading] += 1
            turn = seen[heading] if headings.count(heading) > 1 else ""
            named[f"{found['name']} {turn}".strip() or "0"][found["axis"].lower()] = at
    return named


def _complete(named: dict[str, dict[str, int]]) -> int:
    return sum(len(axes) == 2 for axes in named.values())
