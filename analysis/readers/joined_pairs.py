"""Pair lists that name both items in one cell, as `ant - bee` or jsPsych's `["ant","bee"]`."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.readers.errors import Undecided
from analysis.readers.grid import Grid, Table
from analysis.readers.item_columns import PairTable, plain_table
from analysis.readers.numbers import is_word
from analysis.readers.pair_headings import pairs_of, patterns_of, unread_pair
from analysis.readers.reading import Reading

_COLUMNS_SEARCHED = 50


def by_one_column(grid: Grid, reading: Reading) -> PairTable | None:
    """The table with that column cut in two. A cell that names no pair leaves both blank."""
    if len(grid.cells) < 4:
        return None
    named = reading.columns.get("pair")
    table = plain_table(grid)
    columns = [table.require("pair", named, ())] if named else range(len(table.headings))[:_COLUMNS_SEARCHED]
    options = [(at, pattern) for at in columns for pattern in _patterns(table, at, reading)]
    if len(options) > 1:
        keys = [{"columns.pair": table.headings[at], "pair_heading": pattern} for at, pattern in options]
        raise Undecided(f"{grid.source}: the pairs could be named in several ways.", keys)
    return _cut(table, *options[0]) if options else None


def _patterns(table: Table, column: int, reading: Reading) -> list[str]:
    texts = [text for text in pd.unique(table.body.cells[:, column]) if is_word(text)]
    if reading.pair_heading:
        return [reading.pair_heading] if pairs_of(texts, reading.pair_heading) else []
    return patterns_of(texts)


def _cut(table: Table, column: int, pattern: str) -> PairTable:
    body = table.body
    codes, texts = pd.factorize(body.cells[:, column])
    pairs = pairs_of(texts, pattern)
    if (stray := unread_pair(texts, pairs)) is not None:
        problem = f"{texts[stray]!r} names a pair, but unlike the other rows. Write it as {pattern!r}."
        raise body.error(int((codes == stray).argmax()), column, problem)
    ends = np.array([pairs.get(at, ("", "")) for at in range(len(texts))], object)[codes]
    order = [column, column, *(at for at in range(len(table.headings)) if at != column)]
    body = body.part(columns=order)
    body.cells[:, :2] = ends
    return PairTable(replace(table, headings=[table.headings[at] for at in order], body=body), 0, 1, pattern)
