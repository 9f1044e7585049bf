"""A paper's own results, to compare the rerun with. Nothing in the rerun is computed from them."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.readers.attributes import NO_CONDITION, parse_features
from analysis.readers.errors import StudyError
from analysis.readers.grid import Grid
from analysis.readers.numbers import numbers_in
from analysis.readers.reading import Account, Reading
from analysis.readers.tables import read_grid
from analysis.study.linking import load_ratings

# For each table, its columns of text and of numbers.
_TABLES = {
    "directions": (["feature", "condition", "model"], ["dimensions", "kappa", "spearman"]),
    "distances": (["predictor", "metric", "weights"], ["dimensions", "tau"]),
    "regions": ([], ["dimensions", "overlap", "size"]),
}
_DEFAULTS = {"condition": NO_CONDITION, "model": "svm", "metric": "Euclidean", "weights": "fixed"}


@dataclass(frozen=True)
class Published:
    spaces: dict[int, pd.DataFrame] = field(default_factory=dict)
    matrices: dict[str, pd.DataFrame] = field(default_factory=dict)  # by aggregate
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)


def read_published(folder: Path, items: pd.Index, encoding: str) -> Published:
    """Whichever of the known files the folder holds."""
    published = Published()
    reading = Reading(encoding=encoding, missing=[], exclude_items=[])
    for path in sorted(folder.glob("spaces/*D.csv")):
        space = parse_features(read_grid(path, "space", encoding), items, reading, [])
        if space.isna().any(axis=None):
            raise StudyError(f"{path}: a published space needs coordinates for every item.")
        published.spaces[space.shape[1]] = space.droplevel("condition", axis=1).rename_axis(columns=None)
    for aggregate in ("mean", "median"):
        if (path := folder / f"dissimilarities_{aggregate}.csv").is_file():
            ratings = load_ratings([path], reading, Account())
            published.matrices[aggregate] = ratings.on_items(items, path.name).aggregate().matrix(items)
    for name, (texts, numbers) in _TABLES.items():
        if (path := folder / f"{name}.csv").is_file():
            published.tables[name] = _results(read_grid(path, name, encoding), texts, numbers)
    return published


def _results(grid: Grid, texts: list[str], numbers: list[str]) -> pd.DataFrame:
    table = grid.table(grid.header_row({"dimensions"}) or 0)
    columns = {}
    for name in texts:
        at = table.find(name, None, {name}) if name in _DEFAULTS else table.require(name, None, {name})
        columns[name] = np.full(len(table.body.cells), _DEFAULTS[name]) if at is None else table.body.cells[:, at]
    for name in numbers:
        at = table.find(name, None, {name})
        columns[name] = (
            np.full(len(table.body.cells), np.nan)
            if at is None
            else numbers_in(table.body.part(columns=[at]), Reading())[:, 0]
        )
    results = pd.DataFrame(columns)
    if "predictor" in results:  # "features, attentive" is the predictor "features"
        results["predictor"] = results["predictor"].str.partition(",")[0]
    return results
