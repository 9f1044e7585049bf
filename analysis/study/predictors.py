"""The models that a study sets against its judgements."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.readers.errors import StudyError
from analysis.readers.names import positions
from analysis.readers.predictors import parse_embedding
from analysis.readers.reading import Account, Reading
from analysis.readers.tables import Source, read_grid
from analysis.study.linking import load_ratings
from analysis.wording import listing


class Model(NamedTuple):
    values: pd.DataFrame  # items × coordinates, or a square of dissimilarities
    is_matrix: bool


def load_predictor(
    name: str, source: Source, are: str | None, items: pd.Index, reading: Reading, notes: list[str]
) -> Model:
    """`are` says what a matrix holds, and is None for coordinates."""
    own = Reading(encoding=reading.encoding, decimal=reading.decimal, columns={"item": reading.columns.get("item")})
    try:
        if are is None:
            grid = read_grid(_with_numbered_items(source, items), "predictors", own.encoding)
            model = Model(parse_embedding(grid, items, own, notes), False)
        else:
            model = Model(_matrix(source, items, replace(own, ratings_are=are, missing=[], columns={})), True)
    except StudyError as fault:
        raise StudyError(f"The predictor {name!r}: {str(fault).partition(chr(10))[0]}") from None
    values = model.values.to_numpy()
    if not np.ptp(values[np.triu_indices(len(items), 1)] if model.is_matrix else values, axis=0).any():
        raise StudyError(f"The predictor {name!r} is the same for every item, and so predicts nothing.")
    return model


def _with_numbered_items(source: Source, items: pd.Index) -> Source:
    """A DataFrame's index of plain numbers names the items, if those are their names."""
    if not isinstance(source, pd.DataFrame) or source.index.names != [None] or source.index.dtype.kind not in "iu":
        return source
    names_items = items.isin(source.index.astype(str)).all()
    return source.reset_index(names="index", allow_duplicates=True) if names_items else source


def _matrix(source: Source, items: pd.Index, reading: Reading) -> pd.DataFrame:
    file = "its table" if isinstance(source, pd.DataFrame) else Path(source).name
    ratings = load_ratings([source], reading, Account())
    if ((found := positions(list(items), ratings.items)) < 0).any():
        raise StudyError(f"{file} has nothing on {listing(items[found < 0])}. A predictor needs every item.")
    square = ratings.aggregate().matrix(ratings.items).to_numpy()[np.ix_(found, found)]
    if np.isnan(square).any():
        one, other = items[np.argwhere(np.isnan(square))[0]]
        raise StudyError(f"{file} has no value for {one!r} and {other!r}. A predictor needs every pair.")
    return pd.DataFrame(square, items, items.rename(None))
