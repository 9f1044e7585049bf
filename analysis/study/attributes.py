"""What is known of each item: its category and attributes, its features, and the classes of those."""

import numpy as np
import pandas as pd

from analysis.study.errors import MAX_FEATURES, StudyError, suggestion, within_limit
from analysis.study.grid import HEADER_SEARCH_ROWS, MISSING, Grid, Table, is_number, keys_for, refuse_missing_codes
from analysis.study.names import folded, heading_key, in_natural_order, positions, usual_spelling
from analysis.study.settings import Columns
from analysis.wording import listing

NO_CONDITION = "all"
_ITEM = ("item", "items", "itemname", "stimulus", "stim", "document", "object", "name", "word", "image", "label", "id")
_CATEGORY = {"category", "categories", "class", "group"}


def parse_items(grid: Grid, items: pd.Index, columns: Columns, notes: list[str]) -> pd.DataFrame:
    """Attributes as text, one row for every item, with the category in a column of that name."""
    table, item_column, rows = _item_table(grid, items, columns)
    _refuse_repeats(table, item_column, rows)
    others = [at for at, heading in enumerate(table.headings) if heading and at != item_column]
    category = table.find("category", columns.category, _CATEGORY)
    if category is None and len(others) == 1:
        category = others[0]
        notes.append(f"{grid.source}: its only other column, {table.headings[category]!r}, was read as the category.")
    attributes = {}
    for at in others:
        heading = table.headings[at]
        name = "category" if at == category else heading + " (other)" * (heading_key(heading) == "category")
        attributes[name] = usual_spelling(table.body.cells[:, at])
    if len(rows) < len(items):
        notes.append(f"{grid.source} has no row for {listing(items.delete(rows))}.")
    return pd.DataFrame(attributes, items[rows]).reindex(items).replace("", np.nan)


def parse_features(grid: Grid, items: pd.Index, columns: Columns, notes: list[str]) -> pd.DataFrame:
    """Items × (feature, condition), NaN where an item has no value."""
    table, item_column, rows = _item_table(grid, items, columns)
    condition_column, conditions = _conditions(table, columns)
    _refuse_repeats(table, item_column, list(zip(rows, conditions, strict=True)))
    within_limit(grid.source, len(table.headings) - 2, MAX_FEATURES, "features")
    features: dict[tuple[str, str], pd.Series] = {}
    for at, name in enumerate(table.headings):
        if at in (item_column, condition_column):
            continue
        if not name:
            notes.append(f"{grid.source}: column {table.body.column_numbers[at]} has no heading, and was left out.")
        elif [folded(heading) for heading in table.headings].count(folded(name)) > 1:
            raise StudyError(f"{grid.source}: the feature {name!r} is duplicated. Give each column its own name.")
        elif (values := _feature_values(table, at, notes)) is not None:
            for condition in in_natural_order(set(conditions)):
                chosen = conditions == condition
                features[name, condition] = pd.Series(values[chosen], items[rows[chosen]])
    if not features:
        raise StudyError(f"{grid.source}: no column of numbers beside the items. Add one column for each feature.")
    if len(unlisted := items.delete(np.unique(rows))):
        notes.append(f"{grid.source} has no row for {listing(unlisted)}.")
    return _by_feature(features, items)


def parse_classes(grid: Grid, items: pd.Index, columns: Columns, features: pd.DataFrame | None) -> pd.DataFrame:
    """Items × (feature, condition): +1 for high, -1 for low, 0 for neither."""
    table, item_column, rows = _item_table(grid, items, columns)
    feature_column, class_column = (table.require(role, None, {role}) for role in ("feature", "class"))
    names, conditions = usual_spelling(table.body.names(feature_column, "feature")), _conditions(table, columns)[1]
    signs = np.array([-1, 1])[_known(table, class_column, ["low", "high"], "class: write high or low")]
    if features is not None:
        known = features.columns.unique("feature")
        names = known[_known(table, feature_column, list(known), "feature of the features file")].to_numpy()
    _refuse_repeats(table, item_column, list(zip(rows, names, conditions, strict=True)))
    classes: dict[tuple[str, str], pd.Series] = {}
    for name, condition in dict.fromkeys(zip(names, conditions, strict=True)):
        chosen, applies = (names == name) & (conditions == condition), [condition]
        if features is not None:
            rated = list(features[name].columns)
            applies = rated if condition == NO_CONDITION else [one for one in rated if folded(one) == folded(condition)]
            if not applies:
                problem = f"the features file has no condition {condition!r}. {suggestion(condition, rated)}"
                raise table.body.error(int(chosen.argmax()), None, problem)
        classes |= {(name, one): pd.Series(signs[chosen], items[rows[chosen]]) for one in applies}
    return _by_feature(classes, items).fillna(0).astype(np.int8)


def _by_feature(columns: dict[tuple[str, str], pd.Series], items: pd.Index) -> pd.DataFrame:
    """In order of name, so that no result depends on the order of a file's columns."""
    order = [
        (name, *rest)
        for name in in_natural_order({key[0] for key in columns})
        for own, *rest in sorted(columns)
        if own == name
    ]
    return pd.DataFrame(columns).reindex(items)[order].rename_axis(columns=["feature", "condition"])


def _item_table(grid: Grid, items: pd.Index, columns: Columns) -> tuple[Table, int, np.ndarray]:
    """The table, the column that names items, and each row's position among `items`."""
    table = grid.table(_heading_row(grid, items, columns))
    if columns.item:
        column = table.require("item", columns.item, ())
    elif "item" in (keys := list(map(heading_key, table.headings))):
        column = keys.index("item")
    else:
        found = [len(set(positions(cells, items)) - {-1}) for cells in table.body.cells.T]
        column = int(np.argmax(found))
        if not found[column]:
            raise StudyError(
                f"{grid.source}: no column holds the items' names, such as {items[0]!r}. Add one, headed item."
            )
    rows = _known(table, column, list(items), "item that the ratings or documents have")
    heading = table.headings[column]
    if heading_key(heading) not in keys_for(columns.item, _ITEM) and positions([heading], items.delete(rows))[0] >= 0:
        raise StudyError(f"{grid.source}: the first row is data. Add a row of headings above it, starting with item.")
    return table, column, rows


def _heading_row(grid: Grid, items: pd.Index, columns: Columns) -> int:
    """The row with the usual heading for items, or else the first of the full rows above the first known item."""
    top = grid.cells[:HEADER_SEARCH_ROWS]
    is_data = (positions(top.ravel(), items) >= 0).reshape(top.shape).any(axis=1)
    first = int(is_data.argmax())
    above = grid.part(slice(first + 1)) if is_data.any() else grid
    named = above.part((above.cells != "").sum(axis=1) > 1)
    if (row := named.header_row(keys_for(columns.item, _ITEM))) is not None:
        return int(np.searchsorted(grid.lines, named.lines[row]))
    row, last = max(first - 1, 0), np.flatnonzero(top[first] != "")[-1]
    while row and top[row - 1, last]:
        row -= 1
    return row


def _known(table: Table, column: int, valid: list[str], what: str) -> np.ndarray:
    names = table.body.names(column, table.headings[column] or "item")
    found = positions(names, valid)
    if (found < 0).any():
        row, article = int(found.argmin()), "an" if what[0] in "aeiou" else "a"
        raise table.body.error(row, column, f"{names[row]!r} is not {article} {what}. {suggestion(names[row], valid)}")
    return found


def _refuse_repeats(table: Table, item_column: int, keys: np.ndarray | list[tuple[object, ...]]) -> None:
    repeated = pd.Series(list(keys)).duplicated().to_numpy()
    if repeated.any():
        row = int(repeated.argmax())
        name = table.body.cells[row, item_column]
        cure = "Keep one row for it, or tell the rows apart in a column headed condition."
        raise table.body.error(row, item_column, f"the item {name!r} is duplicated. {cure}")


def _conditions(table: Table, columns: Columns) -> tuple[int | None, np.ndarray]:
    column = table.find("condition", None, {"condition", heading_key(columns.condition or "condition")})
    if column is None:
        return None, np.full(len(table.body.cells), NO_CONDITION, object)
    conditions = usual_spelling(table.body.names(column, "condition"))
    distinct, counts = np.unique(conditions, return_counts=True)
    if counts.min() == 1 < counts.max():
        stray = distinct[counts.argmin()]
        problem = f"the condition {stray!r} has only this row. {suggestion(stray, distinct[counts > 1])}"
        raise table.body.error(int((conditions == stray).argmax()), column, problem)
    return column, conditions


def _feature_values(table: Table, column: int, notes: list[str]) -> np.ndarray | None:
    """Numbers, or 0 and 1 for a column of two words. Other text is no feature."""
    cells, where = usual_spelling(table.body.cells[:, column]), f"{table.body.source}: {table.headings[column]!r}"
    given = {cell for cell in cells if cell.lower() not in MISSING - {"none"}}
    if 2 * sum(map(is_number, cells)) >= sum(cell in given for cell in cells):
        refuse_missing_codes(where, values := table.numbers(column))
        return values
    if len(given) != 2 or any(map(is_number, given)):
        notes.append(f"{where} holds text, such as {max(given)!r}, and was left out.")
        return None
    low, high = sorted(given, key=lambda word: (folded(word) not in ("low", "none"), folded(word)))
    notes.append(f"{where} has two values, read as {low!r} low and {high!r} high.")
    return np.select([cells == low, cells == high], [0.0, 1.0], np.nan)
