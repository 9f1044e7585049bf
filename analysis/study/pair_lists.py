"""Tables with one rating to a row."""

import re

import numpy as np
import pandas as pd

from analysis.study.errors import StudyError
from analysis.study.grid import HEADER_SEARCH_ROWS, Grid, Table, is_word, keys_for, naming_advice
from analysis.study.names import heading_key
from analysis.study.notes import Note
from analysis.study.settings import Columns
from analysis.wording import counted, listing

_THINGS = (
    "item",
    "stimulus",
    "stim",
    "object",
    "word",
    "image",
    "img",
    "picture",
    "sound",
    "concept",
    "name",
    "id",
    "var",
)
_SIDES = (("a", "b"), ("1", "2"), ("i", "j"), ("x", "y"), ("left", "right"), ("first", "second"))
_ENDS = (("from", "to"), ("source", "target"), ("row", "column"), ("row", "col"), ("a", "b"), ("i", "j"), *_SIDES[-2:])
_ITEM_HEADINGS = [
    *((thing + one, thing + other) for thing in _THINGS for one, other in _SIDES),
    *((one + thing, other + thing) for thing in _THINGS for one, other in _SIDES[-2:]),
    *_ENDS,
]
_STRONG_RATING = {"rating", "ratings", "similarity", "dissimilarity", "sim", "dissim", "similarityrating", "meanrating"}
_WEAK_RATING = {"value", "score", "response", "distance", "dist", "judgment", "judgement", "mean", "correlation"}
_PEOPLE = ("rater", "subject", "subj", "sub", "participant", "observer", "judge", "worker", "respondent", "annotator")
_RATER = {person + suffix for person in _PEOPLE for suffix in ("", "id", "nr", "no", "number")} | {"pid"}


def find_pair_list(grid: Grid, columns: Columns) -> tuple[Table, int, int] | None:
    """The table and its two item columns, if the grid is a pair list."""
    if columns.item_a or columns.item_b:
        ends = [keys_for(columns.item_a, {"itema"}), keys_for(columns.item_b, {"itemb"})]
        row = grid.header_row(*ends)
        if row is None and grid.cells.shape[1] + 1 >= len(grid.cells):
            return None  # a matrix, perhaps a variant's
        table = grid.table(row or 0)
        return table, table.require("item_a", columns.item_a, ends[0]), table.require("item_b", columns.item_b, ends[1])
    for row, cells in enumerate(grid.cells[:HEADER_SEARCH_ROWS]):
        keys, below = set(map(heading_key, cells)), set(map(heading_key, grid.cells[row + 1 : row + 2000, 0]))
        for one, other in _ITEM_HEADINGS:
            if {one, other} <= keys and len(keys & below) < max(len(keys) - 2, 2):  # else they label a matrix
                table = grid.table(row)
                return table, table.require("item_a", None, {one}), table.require("item_b", None, {other})
    return _by_content(grid)


def _by_content(grid: Grid) -> tuple[Table, int, int] | None:
    """Two columns of shared names and one of numbers can only be read one way, whatever the headings."""
    if grid.cells.shape[1] != 3 or len(grid.cells) < 3:
        return None
    first, second, _ = grid.cells[1:].T
    if not set(first) & set(second) or sum(map(is_word, {*first, *second})) < 3:
        return None
    return (grid.table(0) if is_word(grid.cells[0, 2]) else Table(["item_a", "item_b", "rating"], grid)), 0, 1


def parse_pair_list(
    table: Table, first: int, second: int, columns: Columns, notes: list[Note]
) -> tuple[pd.DataFrame, str]:
    """The ratings as rater, item_a, item_b and rating, and the heading that they stood under."""
    rater = table.find("rater", columns.rater if len(table.headings) > 3 else None, _RATER)
    value = table.find("rating", columns.rating, _STRONG_RATING)
    value = table.find("rating", None, _WEAK_RATING) if value is None else value
    others = [at for at, heading in enumerate(table.headings) if heading and at not in (first, second, rater, value)]
    if value is None and len(others) == 1:
        value = others.pop()
    stems = {at: heading_key(heading).rstrip("0123456789") for at, heading in enumerate(table.headings)}
    if value is None or (not columns.rating and any(stems[at] == stems[value] for at in others)):
        raise StudyError(
            f"{table.body.source}: cannot tell the ratings among {listing(map(repr, table.headings), 8)}. If each rater"
            " has a column, reshape the table to one rating per row, with a rater column. If not:"
            f" {naming_advice('rating')}"
        )
    if others:
        unused = f"these columns were not used: {listing(table.headings[at] for at in others)}."
        notes.append(Note.on_ratings(table.body.source, unused, f"{counted(len(others), 'other column')} went unused."))
    ends = [table.body.names(column, "item") for column in (first, second)]
    for one, other in ((0, 1), (1, 0)):  # a program saved one column of whole numbers as 1.0, and the other as 1
        if all(re.fullmatch(r"\d+\.0", name) for name in ends[one]) and all(name.isdigit() for name in ends[other]):
            ends[one] = np.array([name[:-2] for name in ends[one]], object)
    ratings = {
        "rating": table.numbers(value),
        "item_a": ends[0],
        "item_b": ends[1],
        "rater": np.full(len(table.body.cells), "", object) if rater is None else table.body.names(rater, "rater"),
    }
    return pd.DataFrame(
        {name: pd.Series(column, dtype=column.dtype) for name, column in ratings.items()}
    ), table.headings[value]
