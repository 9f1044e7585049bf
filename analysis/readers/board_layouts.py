"""Where a table of sorts or arrangements has each item's place: in a row of its own, or in a person's columns."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from analysis.readers.errors import StudyError, Undecided
from analysis.readers.grid import HEADER_SEARCH_ROWS, Grid, Table
from analysis.readers.headings import ONE_ITEM, PILE, RATER, RATER_AT_A_PINCH, stem
from analysis.readers.names import heading_key
from analysis.readers.numbers import is_number
from analysis.readers.pair_lists import note_unused, rater_column
from analysis.readers.reading import COLUMN_PER_RATER, LONG, ROW_PER_RATER, Account, Reading
from analysis.readers.rows import kept_rows, only_trials
from analysis.readers.sources import table_of
from analysis.wording import listing

_USUAL = {
    "card": ONE_ITEM,
    "pile": PILE,
    "x": re.compile(r"(pos|position|coord|final|end)?x(pos|position|coord|final|end)?"),
    "y": re.compile(r"(pos|position|coord|final|end)?y(pos|position|coord|final|end)?"),
    "trial": re.compile(r"(trial|round|sort|board|session)(id|n|no|nr|number)?"),
}
_AXIS_AND_PERSON = (
    re.compile(r"(?P<axis>[xy])[\W_]*(?P<person>.*)", re.IGNORECASE),
    re.compile(r"(?P<person>.*?)[\W_]*(?P<axis>[xy])", re.IGNORECASE),
)
_MOST_NUMBERED = 0.7  # a share of the headings


class Cells(NamedTuple):
    """One entry for each item of each person."""

    body: Grid
    row: np.ndarray
    columns: np.ndarray  # one row for the pile's column, or two for those of x and y
    item: np.ndarray
    rater: np.ndarray | str
    trial: np.ndarray | str = ""


def cells_of(grid: Grid, reading: Reading, account: Account) -> Cells:
    place = ["pile"] if account.of == "sorts" else ["x", "y"]
    header = _long_header(grid, place, reading) if reading.layout in (None, LONG) else None
    if header is not None or reading.layout == LONG or reading.columns.keys() & set(place):
        return _long(table_of(grid) if header is None else grid.table(header), place, reading, account)
    table = grid.table(grid.first_full_row())
    account.set_aside(table.rows_above, "row", "above the headings")
    table = kept_rows(table, reading, account)
    if len(table.headings) > 1 and not table.headings[0] and _counts_rows(table) and _names_rows(table, 1):
        table = Table(table.headings[1:], table.body.part(columns=slice(1, None)))
    names = table.body.names(0, "name")
    if not _names_rows(table, 0):
        row = next(at for at, name in enumerate(names) if name in names[:at])
        raise table.body.error(
            row,
            0,
            f"{names[row]!r} has a second row. If each row is one item of one person, head the columns rater, item and"
            f" {listing(place)}, or name them in study.toml under [columns], as rater, card and {listing(place)}.",
        )
    return _wide_sorts(table, reading, account) if place == ["pile"] else _wide_arrangements(table, account)


def _long_header(grid: Grid, place: list[str], reading: Reading) -> int | None:
    """The first row with one heading for each part of the place."""
    for row, cells in enumerate(grid.cells[:HEADER_SEARCH_ROWS]):
        counts = [len(set(found := _usual(cells, role, reading))) == len(found) > 0 for role in place]
        is_wide = sum(bool(re.search(r"\d", cell)) for cell in cells) > _MOST_NUMBERED * len(cells)
        if all(counts) and not is_wide and np.count_nonzero(cells) > len(place):
            return row
    return None


def _usual(headings: np.ndarray | list[str], role: str, reading: Reading) -> list[str]:
    named = reading.columns.get(role)
    keys = map(heading_key, headings)
    return [key for key in keys if (key == heading_key(named) if named else _USUAL[role].fullmatch(key))]


def _long(table: Table, place: list[str], reading: Reading, account: Account) -> Cells:
    account.set_aside(table.rows_above, "row", "above the headings")
    table = kept_rows(table, reading, account)
    columns = {role: table.require(role, reading.columns.get(role), _best(table, role)) for role in ["card", *place]}
    rater = rater_column(table, reading, len(columns))
    trial = table.find("trial", reading.columns.get("trial"), _best(table, "trial")[:1])
    table = only_trials(table, list(columns.values()), account)
    used = columns | {role: at for role, at in (("rater", rater), ("trial", trial)) if at is not None}
    note_unused(table, [at for at in range(len(table.headings)) if at not in used.values()], account)
    account.decide("layout", LONG)
    for role in ("card", *place, "rater"):
        account.decide(f"columns.{role}", table.headings[used[role]] if role in used else None)
    account.use(f"items in {table.headings[columns['card']]!r}")
    where = listing(repr(table.headings[columns[role]]) for role in place)
    account.use(f"their {'piles' if 'pile' in place else 'places'} in {where}")
    if rater is not None:
        account.use(f"raters in {table.headings[rater]!r}")
    body, rows = table.body, np.arange(len(table.body.cells))
    return Cells(
        body,
        rows,
        np.array([np.full(len(rows), columns[role]) for role in place]),
        body.names(columns["card"], "item"),
        "" if rater is None else body.names(rater, "rater"),
        "" if trial is None else body.cells[:, trial],
    )


def _best(table: Table, role: str) -> list[str]:
    """An item goes by its name, and a pile by its number, as piles may share a name. A `group` may be of people."""
    keys = _usual(table.headings, role, Reading())
    keys = [key for key in keys if not key.startswith("group")] or keys
    endings = ("label", "name") if role == "card" else ("id", "number", "no", "nr")
    return [key for key in keys if key.endswith(endings)] or keys


def _counts_rows(table: Table) -> bool:
    cells = list(table.body.cells[:, 0])
    return any(cells == [str(first + at) for at in range(len(cells))] for first in (0, 1))


def _names_rows(table: Table, column: int) -> bool:
    cells = table.body.cells[:, column]
    return len(set(cells)) == len(cells) and (column == 0 or not all(map(is_number, cells)))


def _wide_sorts(table: Table, reading: Reading, account: Account) -> Cells:
    layout = reading.layout or _which_way(table)
    columns = [table.require("piles", heading, ()) for heading in reading.columns.get("piles", ())]
    columns = columns or _pile_columns(table)
    note_unused(table, [at for at in range(1, len(table.headings)) if at not in columns], account)
    account.decide("layout", layout)
    account.use(f"piles in a {layout}")
    row, column = np.indices((len(table.body.cells), len(columns))).reshape(2, -1)
    column = np.array(columns)[column]
    by_row, by_column = table.body.cells[row, 0], np.array(table.headings, object)[column]
    item, rater = (by_column, by_row) if layout == ROW_PER_RATER else (by_row, by_column)
    return Cells(table.body, row, column[None], item, rater)


def _numbered_share(names: list[str]) -> float:
    return float(np.mean([bool(re.search(r"\d$", name)) for name in names]))


def _which_way(table: Table) -> str:
    corner, *headings = table.headings
    rows = list(table.body.cells[:, 0])
    people = RATER | RATER_AT_A_PINCH
    if heading_key(corner) in people or set(map(stem, rows)) <= people:
        return ROW_PER_RATER
    if ONE_ITEM.fullmatch(heading_key(corner)) or set(map(stem, headings)) <= people:
        return COLUMN_PER_RATER
    if all(ONE_ITEM.fullmatch(stem(heading)) for heading in headings):
        return ROW_PER_RATER
    if _numbered_share(rows) > _MOST_NUMBERED >= _numbered_share(headings):
        problem = f"{table.body.source}: the sorters could be the columns, such as {headings[0]!r}, or the rows."
        raise Undecided(problem, [{"layout": COLUMN_PER_RATER}, {"layout": ROW_PER_RATER}])
    return COLUMN_PER_RATER


def _pile_columns(table: Table) -> list[int]:
    """All but the first, unless a few stand out, as a column of categories would among `S1`, `S2`, …"""
    headings = table.headings[1:]
    if len(headings) < 2 or "" in headings or len(set(headings)) < len(headings):
        raise StudyError(
            f"{table.body.source}: each column of piles needs a heading of its own, such as S1 and S2. For a row per"
            " item and person, head the columns rater, item and pile."
        )
    if _MOST_NUMBERED < _numbered_share(headings) < 1:
        numbered = [heading for heading in headings if _numbered_share([heading])]
        others = listing(repr(heading) for heading in headings if heading not in numbered)
        problem = f"{table.body.source}: {others} could hold piles like the other columns, or something else."
        raise Undecided(problem, [{"columns.piles": numbered}, {"columns.piles": headings}])
    return list(range(1, len(table.headings)))


def _wide_arrangements(table: Table, account: Account) -> Cells:
    people = max((_axes_by_person(table.headings, pattern) for pattern in _AXIS_AND_PERSON), key=_complete)
    if not _complete(people):
        raise StudyError(
            f"{table.body.source}: no headings name coordinates. Give each person two columns, such as X1 and Y1, or"
            " give each item of each person a row, under the headings rater, item, x and y."
        )
    for person, axes in people.items():
        if len(axes) == 1 and re.search(r"\d", person):
            heading = table.headings[next(iter(axes.values()))]
            raise StudyError(f"{table.body.source}: the column {heading!r} lacks its other coordinate. Add it.")
    people = {person: axes for person, axes in people.items() if len(axes) == 2}
    columns = np.array([[axes[axis] for axes in people.values()] for axis in "xy"])
    note_unused(table, [at for at in range(1, len(table.headings)) if at not in columns], account)
    account.decide("layout", COLUMN_PER_RATER)
    account.use("places in two columns per rater")
    row, rater = np.indices((len(table.body.cells), len(people))).reshape(2, -1)
    return Cells(table.body, row, columns[:, rater], table.body.cells[row, 0], np.array(list(people), object)[rater])


def _axes_by_person(headings: list[str], pattern: re.Pattern[str]) -> dict[str, dict[str, int]]:
    """Headings that repeat, such as x, y, x, y, belong to one person after another."""
    people: defaultdict[str, dict[str, int]] = defaultdict(dict)
    seen: Counter[str] = Counter()
    for at, heading in enumerate(headings):
        if at and (found := pattern.fullmatch(heading)):
            seen[heading] += 1
            turn = seen[heading] if headings.count(heading) > 1 else ""
            people[f"{found['person']} {turn}".strip() or "0"][found["axis"].lower()] = at
    return people


def _complete(people: dict[str, dict[str, int]]) -> int:
    return sum(len(axes) == 2 for axes in people.values())
