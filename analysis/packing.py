"""Results as bytes, and back. A cache can arrive with someone else's study, so this is never a pickle."""

import io
import json
import zipfile
from typing import Any

import numpy as np
import pandas as pd


class Damaged(Exception):
    """The bytes are not what `pack` wrote."""


def pack(result: Any) -> bytes:
    """An .npz of an array or a DataFrame, or of tuples, lists and dicts of them."""
    arrays: list[np.ndarray] = []
    outline = json.dumps(_outline(result, arrays))
    content = io.BytesIO()
    np.savez(content, *arrays, outline=np.frombuffer(outline.encode(), np.uint8), allow_pickle=False)
    return content.getvalue()


def unpack(content: bytes) -> Any:
    """A new copy of what was packed, with lists for tuples. The archive's checksums show any damage."""
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as stored:
            return _filled(json.loads(stored["outline"].tobytes()), stored)
    except (zipfile.BadZipFile, EOFError, OSError, LookupError, ValueError, TypeError, RuntimeError) as error:
        raise Damaged from error


def _outline(value: Any, arrays: list[np.ndarray]) -> list[Any]:
    """The value as JSON. Its arrays are moved to `arrays`, and stand in the JSON by their number."""
    match value:
        case np.ndarray():
            arrays.append(value)
            return ["array", len(arrays) - 1]
        case pd.DataFrame() if value.index.nlevels > 1 or value.columns.nlevels > 1 or value.columns.has_duplicates:
            raise TypeError("A step's table needs one level of distinct headings, and one of rows. Try reset_index().")
        case pd.DataFrame():
            columns = [[name, _column(column, arrays)] for name, column in value.items()]
            index = None if value.index.name is None else _column(value.index.to_series(), arrays)
            return ["frame", columns, index, value.index.name]
        case dict():
            return ["dict", [[key, _outline(entry, arrays)] for key, entry in value.items()]]
        case list() | tuple():
            return ["list", [_outline(entry, arrays) for entry in value]]
    raise TypeError(f"A step returns arrays and DataFrames, not {type(value).__name__}.")


def _column(column: pd.Series, arrays: list[np.ndarray]) -> list[Any]:
    if pd.api.types.is_numeric_dtype(column):
        return _outline(column.to_numpy(), arrays)
    codes, distinct = pd.factorize(column)
    return ["text", _outline(codes, arrays), distinct.tolist(), str(column.dtype)]


def _filled(outline: Any, stored: Any) -> Any:
    match outline:
        case ["array", number]:
            return stored[f"arr_{number}"]
        case ["frame", columns, index, index_name]:
            frame = pd.DataFrame({name: _filled(column, stored) for name, column in columns})
            return frame if index is None else frame.set_axis(pd.Index(_filled(index, stored), name=index_name))
        case ["text", codes, distinct, dtype]:
            with_blank = pd.Series([*distinct, np.nan], dtype=dtype)  # a blank has the code -1
            return with_blank.take(_filled(codes, stored)).reset_index(drop=True)
        case ["dict", entries]:
            return {key: _filled(entry, stored) for key, entry in entries}
        case ["list", entries]:
            return [_filled(entry, stored) for entry in entries]
    raise Damaged
