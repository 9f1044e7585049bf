"""A paper's own results, to compare the rerun with. Nothing in the rerun is computed from them."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.study.attributes import NO_CONDITION, parse_features
from analysis.study.errors import StudyError
from analysis.study.grid import Grid
from analysis.study.ratings import read_ratings
from analysis.study.settings import Columns
from analysis.study.sheets import parse_table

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
    for path in sorted(folder.glob("spaces/*D.csv")):
        space = parse_table(path, "space", encoding, lambda grid: parse_features(grid, items, Columns(), []))
        if space.isna().any(axis=None):
            raise StudyError(f"{path}: a published space needs coordinates for every item.")
        published.spaces[space.shape[1]] = space.droplevel("condition", axis=1).rename_axis(columns=None)
    for aggregate in ("mean", "median"):
        if (path := folder / f"dissimilarities_{aggregate}.csv").is_file():
            ratings = read_ratings([path], "dissimilarities", Columns(), encoding, [])
            published.matrices[aggregate] = ratings.on_items(items, path.name).matrix()
    for name, (texts, numbers) in _TABLES.items():
        if (path := folder / f"{name}.csv").is_file():
            published.tables[name] = parse_table(path, name, encoding, partial(_results, texts=texts, numbers=numbers))
    return published


def _results(grid: Grid, texts: list[str], numbers: list[str]) -> pd.DataFrame:
    table, columns = grid.table(grid.header_row({"dimensions"}) or 0), {}
    for name in texts:
        at = table.find(name, None, {name}) if name in _DEFAULTS else table.require(name, None, {name})
        columns[name] = np.full(len(table.body.cells), _DEFAULTS[name]) if at is None else table.body.cells[:, at]
    for name in numbers:
        at = table.find(name, None, {name})
        columns[name] = np.full(len(table.body.cells), np.nan) if at is None else table.numbers(at)
    results = pd.DataFrame(columns)
    if "predictor" in results:  # "features, attentive" is the predictor "features"
        results["predictor"] = results["predictor"].str.partition(",")[0]
    return results
