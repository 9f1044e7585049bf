"""Ratings from any files, as one table of item_a, item_b, rater and rating."""

import os
import re
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.readers.errors import MAX_RATINGS, StudyError, suggestion, within_limit
from analysis.readers.files import kind_of
from analysis.readers.headings import summaries_among
from analysis.readers.layouts import ratings_in
from analysis.readers.names import folded, heading_key, positions, usual_spelling
from analysis.readers.numbers import is_number
from analysis.readers.program_files import READERS, read_variables
from analysis.readers.reading import Account, Note, Reading
from analysis.readers.scale import ratings_table, refuse_likely_codes, refuse_reversed
from analysis.readers.sheets import ratings_by_sheet
from analysis.readers.tables import Source, is_workbook, read_grid
from analysis.readers.variables import ratings_among
from analysis.readers.workbooks import Workbook
from analysis.wording import counted, listing

_EXTENSION = re.compile(r"\.[a-z]\w{1,4}(\.gz)?$", re.IGNORECASE)
_DAMAGE = (
    ValueError,
    TypeError,
    KeyError,
    IndexError,
    AttributeError,
    OSError,
    EOFError,
    NotImplementedError,
    zlib.error,
)


def name_of(sources: Sequence[Source]) -> str:
    """For messages about all the sources together."""
    return listing((Path(one).name for one in sources if not isinstance(one, pd.DataFrame)), 2) or "the ratings table"


def read_ratings(sources: Sequence[Source], reading: Reading, account: Account) -> pd.DataFrame:
    """A pair without an answer stays in the table, with NaN, so that its items are known."""
    name = name_of(sources)
    table = _pooled(sources, reading, account)
    if not table["rating"].notna().any():
        raise StudyError(f"{name}: there are no ratings.")
    table = _without_excluded(name, _with_usual_spellings(name, table, account), reading, account)
    table = _without_excluded_raters(name, table, reading, account)
    values, is_self = table["rating"].to_numpy(), (table["item_a"] == table["item_b"]).to_numpy()
    selves, others = values[is_self & ~np.isnan(values)], values[~is_self & ~np.isnan(values)]
    refuse_likely_codes(name, len(others), reading, account)
    refuse_reversed(name, selves, others, reading)
    account.set_aside(len(selves), "rating", "of items against themselves")
    account.notes[:] = dict.fromkeys(account.notes)
    return table


def _pooled(sources: Sequence[Source], reading: Reading, account: Account) -> pd.DataFrame:
    """Of several files or sheets, each one that names no raters is one rater's."""
    paths = [Path(source).absolute() for source in sources if not isinstance(source, pd.DataFrame)]
    common = Path(os.path.commonpath(paths)) if len(paths) > 1 else None
    tables, count = [], 0
    mean_files = summaries_among(path.stem for path in paths)
    for source in sources:
        file = Path(str(source)).absolute().relative_to(common) if common else Path()
        by_sheet = _read_one(source, reading, account, alone=common is None)
        mean_sheets = summaries_among(by_sheet)
        for sheet, table in by_sheet.items():
            if file.stem in mean_files or sheet in mean_sheets:
                account.set_aside(1, "table", "with a total or a mean")
                continue
            own = f"{file.as_posix() if common else ''} {sheet if len(by_sheet) > 1 else ''}".strip()
            # The numbers that tell a stack's matrices apart start again in each file.
            if own and ((table["rater"] == "").all() or kind_of(file) in READERS):
                table["rater"] = table["rater"].map({rater: f"{own} {rater}".strip() for rater in set(table["rater"])})
            tables.append(table)
            count += len(table)
            within_limit(name_of(sources[:2]), count, MAX_RATINGS, "ratings")
    _refuse_opposite_headings(sources, account)
    if common:
        account.use(f"{len(paths):,} files")
    return pd.concat(tables, ignore_index=True)


def _refuse_opposite_headings(sources: Sequence[Source], account: Account) -> None:
    keys = [heading_key(heading or "") for heading in account.decisions.get("columns.rating", ())]
    if any(key.startswith("sim") for key in keys) and any(key.startswith(("dissim", "dist")) for key in keys):
        raise StudyError(
            f"{name_of(sources)}: by their headings, some tables hold similarities and others dissimilarities."
            " Put them all on one scale, under one heading."
        )


def _read_one(source: Source, reading: Reading, account: Account, alone: bool) -> dict[str, pd.DataFrame]:
    if is_workbook(source):
        return ratings_by_sheet(Workbook(Path(source)), reading, account)
    if isinstance(source, pd.DataFrame) or kind_of(Path(source)) not in READERS:
        grid = read_grid(source, "ratings", reading.encoding)
        only_headings = len(grid.cells) == 1 and not any(map(is_number, grid.cells[0]))
        if only_headings and not alone:  # a session that was broken off
            account.set_aside(1, "table", "without trials")
            return {"": ratings_table([], [], [], [])}
        return {"": ratings_in(grid, reading, account)}
    path = Path(source)
    try:
        return {"": ratings_among(path.name, read_variables(path), reading, account)}
    except StudyError:
        raise
    except _DAMAGE as error:
        raise StudyError(f"{path.name}: no matrix of numbers can be read from it ({error}). Export it again.") from None


def _with_usual_spellings(source: str, table: pd.DataFrame, account: Account) -> pd.DataFrame:
    written = np.array([table["item_a"].to_numpy(object), table["item_b"].to_numpy(object)])
    usual = usual_spelling(written.ravel()).reshape(2, -1)
    table = table.assign(rater=pd.Series(usual_spelling(table["rater"].to_numpy(object)), dtype=object))
    respelt = usual != written
    # Where `a` was rated against `A`, case tells items apart.
    if not respelt.any() or ((usual[0] == usual[1]) & (written[0] != written[1])).any():
        return table
    others = listing(sorted(set(written[respelt])))
    account.notes.append(Note.on_ratings(source, f"these were read as other spellings of an item: {others}."))
    return table.assign(item_a=pd.Series(usual[0], dtype=object), item_b=pd.Series(usual[1], dtype=object))


def _without_excluded(source: str, table: pd.DataFrame, reading: Reading, account: Account) -> pd.DataFrame:
    if not reading.exclude_items:
        return table
    items = list({*table["item_a"], *table["item_b"]})
    found = positions(reading.exclude_items, items)
    went_earlier = any(reason == "by exclude_items" for _, reason in account.asides)
    if (found < 0).any() and not went_earlier and not reading.is_variant:
        name = reading.exclude_items[int(found.argmin())]
        raise StudyError(f"{source}: exclude_items names {name!r}, which was not rated. {suggestion(name, items)}")
    excluded = table[["item_a", "item_b"]].isin([items[at] for at in found if at >= 0]).any(axis=1)
    account.set_aside(table["rating"][excluded].count(), "rating", "by exclude_items")
    return table[~excluded]


def _without_excluded_raters(source: str, table: pd.DataFrame, reading: Reading, account: Account) -> pd.DataFrame:
    """A rater who is named after a file can be given without its extension."""
    if not reading.exclude_raters:
        return table
    raters = [rater for rater in table["rater"].unique() if rater]
    stems = [_EXTENSION.sub("", rater) for rater in raters]
    excluded = set()
    for name in reading.exclude_raters:
        if (at := positions([name], raters)[0]) >= 0:
            excluded.add(raters[at])
        elif len(alike := [at for at, stem in enumerate(stems) if folded(stem) == folded(name)]) == 1:
            excluded.add(raters[alike[0]])
        elif not reading.is_variant:
            advice = suggestion(name, raters) or "These ratings name no raters."
            raise StudyError(f"{source}: exclude_raters names {name!r}, who is not one of the raters. {advice}")
    account.excluded_raters = sorted(excluded)
    is_excluded = table["rater"].isin(excluded)
    if not table["rating"][~is_excluded].count():
        raise StudyError(f"{source}: exclude_raters leaves no ratings.")
    account.set_aside(table["rating"][is_excluded].count(), "rating", f"of {counted(len(excluded), 'excluded rater')}")
    return table[~is_excluded]
