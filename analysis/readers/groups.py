"""Which group each rater belongs to: from a column beside their judgements, or from a table of raters."""

import numpy as np
import pandas as pd

from analysis.readers.errors import StudyError
from analysis.readers.grid import Grid, Table
from analysis.readers.headings import RATER, RATER_AT_A_PINCH
from analysis.readers.names import folded, heading_key, usual_spelling
from analysis.readers.numbers import MISSING
from analysis.readers.reading import Reading
from analysis.wording import listing

_GROUP = {"group"}
_NO_GROUP = MISSING - {"none"}  # which names a control group


def headed_as_group(table: Table, spare: list[int], reading: Reading) -> int | None:
    named = reading.columns.get("group")
    wanted = _GROUP if named is None else {heading_key(named)} - {""}
    return next((at for at in spare if heading_key(table.headings[at]) in wanted), None)


def group_column(table: Table, rater: int | None, spare: list[int], reading: Reading) -> int | None:
    """One of the `spare` columns. If it varies within a rater it is something else, unless the study names it."""
    if (group := headed_as_group(table, spare, reading)) is None:
        return None
    cells = table.body.cells
    memberships = _memberships(np.full(len(cells), "") if rater is None else cells[:, rater], cells[:, group])
    return group if reading.columns.get("group") or memberships.index.is_unique else None


def groups_by_rater(source: str, raters: np.ndarray, groups: np.ndarray) -> pd.Series:
    """For those who have one. Both are given row by row."""
    memberships = _memberships(raters, groups)
    if memberships.index.has_duplicates:
        rater = memberships.index[memberships.index.duplicated()][0]
        raise StudyError(
            f"{source}: the rater {rater!r} is in the groups {listing(map(repr, memberships[rater]))}. Each needs one"
            ' group, and a name that no rater of another group has. For no groups, set group = "" under [columns].'
        )
    return memberships


def parse_raters(grid: Grid, reading: Reading) -> pd.Series:
    """A table with a row for each rater. A lone other column is the group."""
    named = reading.columns.get("group")
    header = grid.header_row(RATER | RATER_AT_A_PINCH | {heading_key(reading.columns.get("rater") or "id")})
    table = grid.table(grid.first_full_row() if header is None else header)
    keys = list(map(heading_key, table.headings))
    people = [at for at, key in enumerate(keys) if key == heading_key(reading.columns.get("rater") or "rater")]
    rater = people[0] if people else table.require("rater", None, RATER | RATER_AT_A_PINCH | {"id"})
    group = table.find("group", named, _GROUP) if named or len(keys) != 2 else 1 - rater
    if group is None:
        group = table.require("group", None, _GROUP)
    cells = table.body.cells
    return groups_by_rater(grid.source, usual_spelling(table.body.names(rater, "rater")), cells[:, group])


def _memberships(raters: np.ndarray, groups: np.ndarray) -> pd.Series:
    """Each group of each rater once. A blank is none."""
    rows = pd.DataFrame({"rater": raters, "group": groups}, dtype=object).fillna("").drop_duplicates()
    rows = rows[[folded(group) not in _NO_GROUP for group in rows["group"]]]
    rows = rows.assign(group=usual_spelling(rows["group"].to_numpy(object))).drop_duplicates()
    return rows.set_index("rater")["group"]
