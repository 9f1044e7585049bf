"""Tables with a pair to a row, and either one column of ratings or one for each rater."""

import re

import numpy as np
import pandas as pd

from analysis.readers.errors import Undecided
from analysis.readers.grid import Table
from analysis.readers.groups import group_column
from analysis.readers.headings import RATER, RATER_AT_A_PINCH, is_bookkeeping, names_no_rater
from analysis.readers.item_columns import PairTable
from analysis.readers.names import heading_key
from analysis.readers.numbers import numbers_in
from analysis.readers.other_judgements import refuse_choices
from analysis.readers.rating_columns import rating_columns
from analysis.readers.reading import COLUMN_PER_RATER, PAIRS, Account, Note, Reading
from analysis.readers.rows import kept_rows, only_trials, refuse_mixed_trials, without_summaries
from analysis.readers.scale import answered, ratings_table
from analysis.wording import counted, listing


def read_pair_list(found: PairTable, reading: Reading, account: Account) -> pd.DataFrame:
    table, first, second, _ = found
    account.set_aside(table.rows_above, "row", "above the headings")
    table = only_trials(kept_rows(table, reading, account), [first, second], account)
    if not len(table.body.cells):
        account.set_aside(1, "table", "without trials")
        return ratings_table([], [], [], [])
    rater = rater_column(table, reading)
    if rater is not None:
        table = without_summaries(table, rater, account)
    spare = [at for at in range(len(table.headings)) if at not in (first, second, rater)]
    group = group_column(table, rater, spare, reading)
    spare = [at for at in spare if at != group]
    if not reading.columns.keys() & {"rating", "ratings"}:
        refuse_choices(table, first, second, [at for at in spare if not is_bookkeeping(table.headings[at])])
    columns = rating_columns(table, spare, rater, reading)
    headings = [table.headings[at] for at in columns]
    values = numbers_in(
        table.body.part(columns=columns), reading, lambda _, at: f" under {headings[at]!r}", labelled=True
    )
    unused = [at for at in spare if at not in columns]
    if unused and not table.has_headings and "rater" not in reading.columns:
        options = [{"columns.rater": heading} for heading in [*(table.headings[at] for at in unused), ""]]
        raise Undecided(f"{table.body.source}: another column could name the raters.", options)
    who_and_what = [first, second] if rater is None else [first, second, rater]
    refuse_mixed_trials(table, ~np.isnan(values).all(axis=1), who_and_what, unused, reading)
    _record(found, rater, headings, reading, account)
    note_unused(table, unused, reading, account)
    one, other = (np.repeat(names, len(columns)) for names in _item_names(table, first, second))
    if rater is not None:
        raters = np.repeat(table.body.names(rater, "rater"), len(columns))
    else:
        raters = np.tile(np.array(_told_apart(headings) if len(columns) > 1 else [""], object), len(values))
    ratings = ratings_table(one, other, raters, values.ravel())
    if group is not None:
        ratings["group"] = np.repeat(table.body.cells[:, group], len(columns))
    return answered(ratings, table.body.source, reading, account)


def rater_column(table: Table, reading: Reading, needed: int = 3) -> int | None:
    """A column that was left blank throughout names nobody. The judgements themselves fill `needed` columns."""
    named = reading.columns.get("rater")
    if named == "" or len(table.headings) <= needed:
        return None
    column = table.find("rater", named, RATER)
    if column is None:
        column = table.find("rater", None, RATER_AT_A_PINCH)
    return column if column is not None and (table.body.cells[:, column] != "").any() else None


def note_unused(table: Table, columns: list[int], reading: Reading, account: Account) -> None:
    filters = [table.find("keep_rows", heading, ()) for heading in reading.keep_rows or {}]
    if names := [table.headings[at] for at in columns if table.headings[at] and at not in filters]:
        unused = f"these columns were not used: {listing(names)}."
        account.note(table.body.source, unused, f"{counted(len(names), 'column')} went unused.")


def _item_names(table: Table, first: int, second: int) -> list[np.ndarray]:
    """A program may have saved one column of whole numbers as 1.0, and the other as 1."""
    ends = [table.body.names(column, "item") for column in (first, second)]
    for one, other in ((0, 1), (1, 0)):
        if all(re.fullmatch(r"\d+\.0", name) for name in ends[one]) and all(name.isdigit() for name in ends[other]):
            ends[one] = np.array([name[:-2] for name in ends[one]], object)
    return ends


def _told_apart(headings: list[str]) -> list[str]:
    distinct = len(set(map(heading_key, headings))) == len(headings)
    return headings if distinct else [f"{heading} {number}" for number, heading in enumerate(headings, 1)]


def _record(found: PairTable, rater: int | None, ratings: list[str], reading: Reading, account: Account) -> None:
    one, other, who = (None if at is None else found.table.headings[at] for at in (found.first, found.second, rater))
    source, per_rater = found.table.body.source, len(ratings) > 1 and rater is None
    account.decide("layout", COLUMN_PER_RATER if per_rater else PAIRS)
    account.decide("pair_heading", found.pattern)
    account.decide("columns.pair", one if found.pattern else None)
    account.decide("columns.item_a", None if found.pattern else one)
    account.decide("columns.item_b", None if found.pattern else other)
    account.decide("columns.rating", ratings[0] if len(ratings) == 1 else None)
    account.decide("columns.rater", who)
    account.use(f"pairs in {one!r}" if found.pattern else f"items in {one!r} and {other!r}")
    if per_rater:
        account.use(f"ratings in {len(ratings):,} columns, one per rater")
    elif who or names_no_rater(ratings[0]):
        account.use(f"ratings in {listing(map(repr, ratings))}")
    else:
        account.use("ratings in one column")
        account.notes.append(Note(f"{source}: the ratings are those in {ratings[0]!r}.", ""))
    if who:
        account.use(f"raters in {who!r}")
    opposite = ("dissim", "dist") if reading.ratings_are == "similarities" else ("sim", "correlation")
    if not per_rater and heading_key(ratings[0]).startswith(opposite):
        doubt = f"the column {ratings[0]!r} was read as {reading.ratings_are}. Check ratings_are in study.toml."
        account.note(source, doubt)
