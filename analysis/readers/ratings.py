"""Ratings from any files, as one table of item_a, item_b, rater and rating."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.readers.errors import MAX_RATINGS, StudyError, within_limit
from analysis.readers.files import kind_of
from analysis.readers.headings import summaries_among
from analysis.readers.layouts import ratings_in
from analysis.readers.names import heading_key
from analysis.readers.numbers import is_number
from analysis.readers.program_files import READERS, damage_explained, read_variables
from analysis.readers.reading import Account, Reading
from analysis.readers.scale import ratings_table, refuse_likely_codes, refuse_reversed
from analysis.readers.sheets import ratings_by_sheet
from analysis.readers.sources import common_folder, name_of
from analysis.readers.tables import Source, is_workbook, read_grid
from analysis.readers.tidying import Tidier
from analysis.readers.variables import ratings_among
from analysis.readers.workbooks import Workbook


def read_ratings(sources: Sequence[Source], reading: Reading, account: Account) -> pd.DataFrame:
    """A pair without an answer stays in the table, with NaN, so that its items are known."""
    name = name_of(sources, "ratings")
    table = _pooled(sources, reading, account)
    if not table["rating"].notna().any():
        raise StudyError(f"{name}: there are no ratings.")
    table = Tidier(name, ["item_a", "item_b"], "rating", reading, account).tidied(table)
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
    common = common_folder(sources)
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
            within_limit(name_of(sources[:2], "ratings"), count, MAX_RATINGS, "ratings")
    _refuse_opposite_headings(sources, account)
    if common:
        account.use(f"{len(paths):,} files")
    return pd.concat(tables, ignore_index=True)


def _refuse_opposite_headings(sources: Sequence[Source], account: Account) -> None:
    keys = [heading_key(heading or "") for heading in account.decisions.get("columns.rating", ())]
    if any(key.startswith("sim") for key in keys) and any(key.startswith(("dissim", "dist")) for key in keys):
        raise StudyError(
            f"{name_of(sources, 'ratings')}: by their headings, some tables hold similarities and others"
            " dissimilarities. Put them all on one scale, under one heading."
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
    with damage_explained(path, "matrix of numbers"):
        return {"": ratings_among(path.name, read_variables(path), reading, account)}
