"""Which two columns of a table name the items of each pair."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.readers.errors import Undecided
from analysis.readers.grid import HEADER_SEARCH_ROWS, Grid, Table, keys_for
from analysis.readers.headings import SIDES, is_bookkeeping, item_headings
from analysis.readers.names import heading_key
from analysis.readers.numbers import is_answer, is_missing, is_word
from analysis.readers.other_judgements import refuse_choices
from analysis.readers.reading import Reading

_COLUMNS_SEARCHED = 200
_MOST_UNHEADED_COLUMNS = 6


class PairTable(NamedTuple):
    table: Table
    first: int
    second: int
    pattern: str | None = None  # if the two were cut from one column


def by_headings(grid: Grid, reading: Reading) -> PairTable | None:
    """By the headings that the study names, or else by a usual pair such as `stim1` and `stim2`."""
    named = [reading.columns.get(role) for role in ("item_a", "item_b")]
    if any(named):
        ends = keys_for(named[0], {"itema"}), keys_for(named[1], {"itemb"})
        row = grid.header_row(*ends)
        if (
            row is None
            and reading.layout is None
            and grid.cells.shape[1] + 1 >= len(grid.cells)
            and any(map(is_answer, grid.cells[-1, :2]))
        ):
            return None  # a matrix among pair lists, or a variant's
        table = plain_table(grid) if row is None else grid.table(row)
        return PairTable(table, table.require("item_a", named[0], ends[0]), table.require("item_b", named[1], ends[1]))
    for row, cells in enumerate(grid.cells[:HEADER_SEARCH_ROWS]):
        if keys := item_headings(cells):
            table = grid.table(row)
            return PairTable(table, table.require("item_a", None, keys[:1]), table.require("item_b", None, keys[1:]))
    return None


def by_content(grid: Grid) -> PairTable | None:
    """Two columns that hold the same names, or in a long table the same whole numbers."""
    if min(grid.cells.shape) < 3:
        return None
    table = plain_table(grid)
    sample = table.body.sample()[:, :_COLUMNS_SEARCHED]
    given = [{cell for cell in set(column) if not is_missing(cell)} for column in sample.T]
    options = _sharing(sample, given, [at for at, cells in enumerate(given) if _are_names(cells)])
    certain = len(options) == 1
    if not options and len(table.body.cells) > len(table.headings) + 2:
        numbered = [at for at, cells in enumerate(given) if all(map(_is_whole, cells))]
        sharing = _sharing(sample, given, numbered)
        for ends in sharing[:1]:
            refuse_choices(
                table, *ends, [at for at in numbered if at not in ends and not is_bookkeeping(table.headings[at])]
            )
        options = [ends for ends in sharing if _could_be_ends(table, *ends)]
        even = [ends for ends in options if _pairs_recur_evenly(table, *ends)]
        certain = len(options) == 1 if table.has_headings else len(even) == 1 and len(table.headings) == 3
        options = even or options
    if not options:
        return None
    if not certain:
        refuse_choices(table, *options[0], [at for at in range(sample.shape[1]) if at not in options[0]])
        raise Undecided(
            f"{grid.source}: cannot tell for sure which two columns name the items.",
            [
                {"columns.item_a": table.headings[one], "columns.item_b": table.headings[other]}
                for one, other in options
            ],
        )
    return PairTable(table, *options[0])


def plain_table(grid: Grid) -> Table:
    """The table from its first full row on. If that row is data, the headings are `column 1`, `column 2`, …"""
    top = grid.first_full_row()
    if all(is_word(cell) for cell in grid.cells[top] if cell):
        return grid.table(top)
    body = grid.from_row(top)
    return Table([f"column {number}" for number in body.column_numbers], body, top, has_headings=False)


def _are_names(cells: set[str]) -> bool:
    return len(cells) > 1 and 2 * sum(map(is_answer, cells)) <= len(cells)


def _is_whole(cell: str) -> bool:
    return cell.removesuffix(".0").isdigit()


def _sharing(sample: np.ndarray, given: list[set[str]], columns: list[int]) -> list[tuple[int, int]]:
    """The pairs of columns that draw on one set of values, yet mostly differ within a row."""
    found = []
    for one, other in combinations(columns, 2):
        shared, filled = given[one] & given[other], sample[:, one] != ""
        overlap = len(given[one] | given[other]) > 2 and 2 * len(shared) >= max(len(given[one]), len(given[other]))
        if overlap and (sample[filled, one] != sample[filled, other]).mean() > 0.5:
            found.append((one, other))
    return found


def _could_be_ends(table: Table, one: int, other: int) -> bool:
    """Numbers are taken for items only under twin headings, such as `Color_1` and `Color_2`, or in a narrow table."""
    if not table.has_headings:
        return len(table.headings) <= _MOST_UNHEADED_COLUMNS
    left, right = (heading_key(table.headings[at]) for at in (one, other))
    twins = any(right in (left.removesuffix(a) + b, b + left.removeprefix(a)) for a, b in SIDES)
    return twins or (len(table.headings) == 3 and _pairs_recur_evenly(table, one, other))


def _pairs_recur_evenly(table: Table, one: int, other: int) -> bool:
    """As the pairs of a design do, and as an item and its rating do not."""
    ends = np.sort(pd.factorize(table.body.cells[:, [one, other]].ravel())[0].reshape(-1, 2), axis=1)
    ends = ends[ends[:, 0] != ends[:, 1]]
    return np.ptp(np.unique(ends[:, 0] * (ends.max() + 1) + ends[:, 1], return_counts=True)[1]) == 0
