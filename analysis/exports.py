"""Results as the files of an output folder. They are for people and other programs: no step computes from them."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.disk import write_whole

# A spreadsheet would take text that starts like this for a formula, or would swallow its apostrophe.
_FORMULA_LIKE = re.compile(r"^(?=[=+\-@'\t\r])")
_TEXT_COLUMNS = (
    *("item", "rater", "feature", "other_feature", "condition", "group", "variant", "detail", "encoder"),
    *("term", "terms", "published_group"),
    *("claim", "criterion", "published", "rerun", "held_out", "note", "effect", "kind", "flag"),
)


def export(result: Any, folder: Path, name: str, simulated: bool) -> None:
    """Save a table, with its index unless that only counts the rows. Spaces and the placer have their own places."""
    if name in ("spaces", "term_spaces"):
        _write_spaces(result, folder / "spaces", simulated)
    elif name == "placer":
        content = io.BytesIO()
        np.savez(content, allow_pickle=False, **result)
        write_whole(folder / "models" / "placer.npz", content.getvalue())
    elif isinstance(result, pd.DataFrame | pd.Series):
        table = pd.DataFrame(result)
        is_numbered = table.index.names == [None] and pd.api.types.is_integer_dtype(table.index)
        table = table.reset_index(drop=is_numbered)
        write_table(table.assign(simulated=True) if simulated else table, folder / "tables" / f"{name}.csv")
    else:
        raise TypeError(f"{name} is a {type(result).__name__}, and only a DataFrame or a Series can be saved.")


def _write_spaces(spaces: dict[int, pd.DataFrame], folder: Path, simulated: bool) -> None:
    label = folder / "SIMULATED.txt"
    if label.exists() != simulated:  # the label is for the whole folder, so the other kind of space must go
        for stale in [*folder.glob("[0-9]*D.csv"), label]:
            stale.unlink(missing_ok=True)
    for axes, space in spaces.items():
        write_table(space.reset_index(), folder / f"{axes}D.csv")
    if simulated:
        write_whole(label, b"These coordinates come from simulated data.\n")


def write_table(table: pd.DataFrame, path: Path) -> None:
    write_whole(path, table_bytes(table))


def table_bytes(table: pd.DataFrame) -> bytes:
    """CSV in which text that a spreadsheet could run comes after an apostrophe."""
    headings = [_FORMULA_LIKE.sub("'", str(heading)) for heading in table.columns]
    numbered = _edit_text(table.set_axis(range(len(headings)), axis=1), _FORMULA_LIKE, "'")
    return numbered.to_csv(index=False, header=headings, lineterminator="\n").encode()


def read_table(path: str | Path) -> pd.DataFrame:
    """Read a table of an output folder. Names stay text, even `NA` and `007`, and lose the guarding apostrophe."""
    blanks = {name: [""] for name in pd.read_csv(path, nrows=0) if name not in _TEXT_COLUMNS}
    texts = dict.fromkeys(_TEXT_COLUMNS, str)
    table = pd.read_csv(path, dtype=texts, keep_default_na=False, na_values=blanks)
    return _edit_text(table, re.compile("^'"), "").rename(columns=lambda heading: heading.removeprefix("'"))


def _edit_text(table: pd.DataFrame, pattern: re.Pattern[str], replacement: str) -> pd.DataFrame:
    table = table.copy(deep=False)
    for name in table.select_dtypes(exclude=["number", "bool"]):
        texts = (text for text in table[name].unique() if isinstance(text, str) and pattern.search(text))
        if edits := {text: pattern.sub(replacement, text) for text in texts}:
            table[name] = table[name].map(edits).fillna(table[name])
    return table
