"""What is known of each item: its category and attributes, its features, and the classes of those."""

from itertools import product

import numpy as np
import pandas as pd

from analysis.readers.errors import MAX_FEATURES, StudyError, Undecided, suggestion, within_limit
from analysis.readers.grid import Grid, Table
from analysis.readers.item_tables import item_table, known
from analysis.readers.names import folded, heading_key, in_natural_order, usual_spelling
from analysis.readers.numbers import MISSING, is_number, numbers_in
from analysis.readers.reading import Reading
from analysis.readers.scale import likely_codes
from analysis.wording import counted, listing

NO_CONDITION = "all"
_MOST_WORDS = 50
_CATEGORY = {"category", "categories", "class", "group"}


def parse_items(grid: Grid, items: pd.Index, reading: Reading, notes: list[str]) -> pd.DataFrame:
    """Attributes as text, one row for every item, with the category in a column of that name."""
    table, item_column, rows = item_table(grid, items, reading, notes)
    refuse_repeats(table, item_column, rows)
    others = [at for at, heading in enumerate(table.headings) if heading and at != item_column]
    category = table.find("category", reading.columns.get("category"), _CATEGORY)
    if category is None and len(others) == 1:
        category = others[0]
        notes.append(f"{grid.source}: its only other column, {table.headings[category]!r}, was read as the category.")
    attributes = {}
    for at in others:
        heading = table.headings[at]
        if at == category:
            name = "category"
        else:
            name = f"{heading} (other)" if heading_key(heading) == "category" else heading
        attributes[name] = usual_spelling(table.body.cells[:, at])
    if len(rows) < len(items):
        notes.append(f"{grid.source} has no row for {listing(items.delete(rows))}.")
    return pd.DataFrame(attributes, items[rows]).reindex(items).replace("", np.nan)


def parse_features(grid: Grid, items: pd.Index, reading: Reading, notes: list[str]) -> pd.DataFrame:
    """Items × (feature, condition), NaN where an item has no value."""
    table, item_column, rows = item_table(grid, items, reading, notes)
    condition_column, conditions = _conditions(table, reading)
    refuse_repeats(table, item_column, list(zip(rows, conditions, strict=True)))
    within_limit(grid.source, len(table.headings) - 2, MAX_FEATURES, "features")
    features: dict[tuple[str, str], pd.Series] = {}
    for at, name in enumerate(table.headings):
        if at in (item_column, condition_column):
            continue
        if not name:
            notes.append(f"{grid.source}: column {table.body.column_numbers[at]} has no heading, and was left out.")
        elif [folded(heading) for heading in table.headings].count(folded(name)) > 1:
            raise StudyError(f"{grid.source}: the feature {name!r} is duplicated. Give each column its own name.")
        else:
            for (own, values), condition in product(
                _features_in(table, at, reading, notes).items(), in_natural_order(set(conditions))
            ):
                chosen = conditions == condition
                features[own, condition] = pd.Series(values[chosen], items[rows[chosen]])
    within_limit(grid.source, len({name for name, _ in features}), MAX_FEATURES, "features")
    if not features:
        raise StudyError(f"{grid.source}: no column of numbers beside the items. Add one column for each feature.")
    if len(unlisted := items.delete(np.unique(rows))):
        notes.append(f"{grid.source} has no row for {listing(unlisted)}.")
    return _by_feature(features, items)


def parse_classes(
    grid: Grid, items: pd.Index, reading: Reading, notes: list[str], features: pd.DataFrame | None
) -> pd.DataFrame:
    """Items × (feature, condition): +1 for high, -1 for low, 0 for neither."""
    table, item_column, rows = item_table(grid, items, reading, notes)
    feature_column, class_column = (table.require(role, None, {role}) for role in ("feature", "class"))
    names, conditions = usual_spelling(table.body.names(feature_column, "feature")), _conditions(table, reading)[1]
    signs = np.array([-1, 1])[known(table, class_column, ["low", "high"], "class: write high or low")]
    if features is not None:
        rated_features = features.columns.unique("feature")
        names = rated_features[
            known(table, feature_column, list(rated_features), "feature of the features file")
        ].to_numpy()
    refuse_repeats(table, item_column, list(zip(rows, names, conditions, strict=True)))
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


def refuse_repeats(table: Table, item_column: int, keys: np.ndarray | list[tuple[object, ...]]) -> None:
    repeated = pd.Series(list(keys)).duplicated().to_numpy()
    if repeated.any():
        row = int(repeated.argmax())
        name = table.body.cells[row, item_column]
        cure = "Keep one row for it, or tell the rows apart in a column headed condition."
        raise table.body.error(row, item_column, f"the item {name!r} is duplicated. {cure}")


def _conditions(table: Table, reading: Reading) -> tuple[int | None, np.ndarray]:
    column = table.find("condition", None, {"condition", heading_key(reading.columns.get("condition", "condition"))})
    if column is None:
        return None, np.full(len(table.body.cells), NO_CONDITION, object)
    conditions = usual_spelling(table.body.names(column, "condition"))
    distinct, counts = np.unique(conditions, return_counts=True)
    if counts.min() == 1 < counts.max():
        stray = distinct[counts.argmin()]
        problem = f"the condition {stray!r} has only this row. {suggestion(stray, distinct[counts > 1])}"
        raise table.body.error(int((conditions == stray).argmax()), column, problem)
    return column, conditions


def _features_in(table: Table, column: int, reading: Reading, notes: list[str]) -> dict[str, np.ndarray]:
    """Numbers; 0 and 1 for a column of two words; or with more words, each against the rest. Free text is none."""
    name = table.headings[column]
    cells, where = usual_spelling(table.body.cells[:, column]), f"{table.body.source}: {name!r}"
    no_value = MISSING - {"none"} | {word.lower() for word in reading.missing or () if isinstance(word, str)}
    given = {cell for cell in cells if cell.lower() not in no_value}
    if 2 * sum(map(is_number, cells)) >= sum(cell in given for cell in cells):
        values = numbers_in(table.body.part(columns=[column]), reading, lambda *_: f" under {name!r}")
        return {name: _without_codes(where, values[:, 0], reading, notes)}
    is_given = np.isin(cells, list(given))
    shared = in_natural_order(word for word in given if np.count_nonzero(cells == word) > 1)
    if len(given) > 2 and len(shared) <= _MOST_WORDS and 2 * np.isin(cells, shared).sum() > is_given.sum():
        notes.append(f"{where} has {len(given)} values. Each that two items share is tested against the rest.")
        return {f"{name}: {word}": np.where(is_given, cells == word, np.nan) for word in shared}
    if len(given) != 2 or any(map(is_number, given)):
        notes.append(f"{where} holds text, such as {max(given)!r}, and was left out.")
        return {}
    low, high = sorted(given, key=lambda word: (folded(word) not in ("low", "none"), folded(word)))
    notes.append(f"{where} has two values, read as {low!r} low and {high!r} high.")
    return {name: np.select([cells == low, cells == high], [0.0, 1.0], np.nan)}


def _without_codes(where: str, values: np.ndarray, reading: Reading, notes: list[str]) -> np.ndarray:
    """A code of the ratings may be a real value of a feature, so it counts only beyond the feature's other values."""
    distinct = np.unique(values[~np.isnan(values)])
    if reading.missing is None and (codes := likely_codes(distinct, len(values))):
        problem = (
            f"{where} has {listing(f'{code:g}' for code in codes)}, which could be a code for no value, or a real one."
        )
        raise Undecided(problem, [{"missing": codes}, {"missing": []}])
    rest = distinct[~np.isin(distinct, reading.missing_codes)]
    is_sign = set(distinct) == {-1, 1}
    is_code = np.isin(values, reading.missing_codes) & (not is_sign)
    if len(rest):
        is_code &= (values < rest.min()) | (values > rest.max())
    if is_code.any():
        notes.append(f"{where} has {counted(int(is_code.sum()), 'cell')} with a missing code, taken as blank.")
    return np.where(is_code, np.nan, values)
