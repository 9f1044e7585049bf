"""Matrices as programs save them: NumPy, MATLAB and the Meadows platform."""

import io
import json
import math
import re
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from analysis.study.errors import MAX_FILE_BYTES, MAX_ITEMS, MAX_RATINGS, StudyError, within_limit
from analysis.study.files import kind_of, read_bytes, read_text
from analysis.study.matrices import Matrix, numbered
from analysis.study.names import clean

KINDS = (".npy", ".mat", ".json")
_MEDIA_EXTENSION = re.compile(r"\.(png|jpe?g|gif|bmp|tiff?|svg|webp|wav|mp3|ogg|mp4|webm|txt)$", re.IGNORECASE)
_MAT_HEADER_BYTES, _MAT_COMPRESSED = 128, 15


def read_arrays(path: Path) -> list[Matrix]:
    """One matrix per rater."""
    reader = {".npy": _numpy, ".mat": _matlab, ".json": _meadows_json}[kind_of(path)]
    try:
        matrices = list(reader(path))
    except StudyError:
        raise
    except NotImplementedError:
        raise StudyError(f"{path.name}: MATLAB's v7.3 format is not read. Save it with the option '-v7'.") from None
    except (ValueError, TypeError, KeyError, IndexError, AttributeError, OSError, EOFError, zlib.error) as error:
        raise StudyError(f"{path.name}: no matrix of numbers can be read from it ({error}). Export it again.") from None
    if not matrices:
        raise StudyError(f"{path.name}: holds no square matrix, RDM or Meadows arrangement.")
    if len({matrix.rater for matrix in matrices}) < len(matrices):
        return [matrix._replace(rater=f"{matrix.rater or ''} {at}".strip()) for at, matrix in enumerate(matrices, 1)]
    return matrices


def _numpy(path: Path) -> Iterator[Matrix]:
    content = io.BytesIO(read_bytes(path))
    version = np.lib.format.read_magic(content)
    header = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    within_limit(path.name, math.prod(header(content)[0]), 2 * MAX_RATINGS, "values")
    content.seek(0)
    yield from _stack(path.name, np.load(content, allow_pickle=False))


def _matlab(path: Path) -> Iterator[Matrix]:
    from scipy.io.matlab import MatReadError, loadmat

    content = read_bytes(path)
    within_limit(path.name, _unpacked_size(content), MAX_FILE_BYTES, "bytes when unpacked")
    try:
        variables = loadmat(io.BytesIO(content), simplify_cells=True)
    except MatReadError as error:
        raise ValueError(error) from None
    if meadows := [name for name in variables if name.startswith("rdmutv")]:
        for name in meadows:
            stimuli, rater = variables[name.replace("rdmutv", "stimuli")], name.removeprefix("rdmutv").strip("_")
            yield from _stack(path.name, variables[name], _stimulus_names(stimuli), rater or None)
        return
    found = {name: records for name, value in variables.items() if (records := _rdm_records(value))}
    if len(found) > 1:
        raise StudyError(
            f"{path.name}: {', '.join(found)} could each be the ratings. Save a file with only one of them."
        )
    texts = [np.asarray(value).ravel() for value in variables.values() if isinstance(value, np.ndarray)]
    texts = [text for text in texts if text.size > 2 and all(isinstance(entry, str) for entry in text)]
    for record in next(iter(found.values()), []):
        for matrix in _stack(
            path.name, record["RDM"], rater=record["name"] if isinstance(record.get("name"), str) else None
        ):
            fitting = [text for text in texts if len(set(text)) == len(text) == len(matrix.labels)]
            yield matrix._replace(labels=list(map(clean, fitting[0]))) if len(fitting) == 1 else matrix


def _rdm_records(value: Any) -> list[dict[str, Any]]:
    """A variable as the RSA toolbox's structs, if it is such structs or a numeric array of a matrix's shape."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "fiu":
        square = value.ndim in (2, 3) and value.shape[1] > 2 and value.shape[1] in (value.shape[0], *value.shape[2:])
        return [{"RDM": value}] if square or (value.ndim == 1 and value.size > 9 and _items_for(value.size)) else []
    if isinstance(value, list | np.ndarray):
        return [record for entry in value if not np.isscalar(entry) for record in _rdm_records(entry)]
    return [value] if isinstance(value, dict) and "RDM" in value else []


def _unpacked_size(content: bytes) -> int:
    """Each compressed variable of a MAT 5 file starts by stating its full size."""
    order, at, size = "<" if content[126:128] == b"IM" else ">", _MAT_HEADER_BYTES, 0
    while at + 8 <= len(content):
        kind, length = struct.unpack_from(order + "II", content, at)
        if kind == _MAT_COMPRESSED:
            tag = zlib.decompressobj().decompress(content[at + 8 : at + 1032], 8)
            size += struct.unpack(order + "II", tag.ljust(8, b"\0"))[1]
        at += 8 + length
    return size


def _meadows_json(path: Path) -> Iterator[Matrix]:
    tree = json.loads(read_text(path))
    if not isinstance(tree, dict):
        yield from _stack(path.name, tree)
        return
    for task in tree.get("tasks", [tree]):
        if task.get("rdm"):
            names = _stimulus_names([stimulus["name"] for stimulus in task["stimuli"]])
            yield from _stack(path.name, task["rdm"], names, task["task"]["name"] if "tasks" in tree else None)


def _stimulus_names(files: Any) -> list[str]:
    names = [_MEDIA_EXTENSION.sub("", clean(str(file))) for file in files]
    return names if len(set(names)) == len(names) else [clean(str(file)) for file in files]


def _items_for(pairs: int) -> int:
    """How many items have this many pairs, or 0 if none do."""
    items = (1 + math.isqrt(1 + 8 * pairs)) // 2
    return items if items * (items - 1) // 2 == pairs else 0


def _stack(source: str, array: Any, labels: list[str] | None = None, rater: str | None = None) -> Iterator[Matrix]:
    """A matrix or its upper triangle row by row, or a stack of either with raters on the first or last axis."""
    if np.iscomplexobj(array):
        raise ValueError("the numbers are complex")
    values = np.asarray(array, float)
    if values.ndim == 3 and len(set(values.shape)) == 1:
        raters_last = np.nansum(abs(values - values.swapaxes(0, 1))) < np.nansum(abs(values - values.swapaxes(1, 2)))
    else:
        raters_last = values.ndim == 3 and values.shape[0] == values.shape[1]
    is_square = values.ndim == 2 and len(values) == values.shape[1] and (not labels or len(labels) == len(values))
    for layer in values[None] if is_square or values.ndim < 2 else np.moveaxis(values, -1 if raters_last else 0, 0):
        items = _items_for(len(layer)) if layer.ndim == 1 else len(layer)
        within_limit(source, items, MAX_ITEMS, "items")
        if not items or layer.shape[1:] not in ((), (items,)) or (labels and len(labels) != items):
            raise StudyError(f"{source}: an array of shape {values.shape} is not a square matrix of the items.")
        if labels and len(set(labels)) < items:
            raise StudyError(f"{source}: the label {max(labels, key=labels.count)!r} is duplicated.")
        matrix = layer if layer.ndim == 2 else np.full((items, items), np.nan)
        if layer.ndim == 1:
            matrix[np.triu_indices(items, 1)] = layer
        if np.isinf(infinite := np.where(np.eye(items), 0, matrix)).any():
            row, column = np.argwhere(np.isinf(infinite))[0] + 1
            raise StudyError(
                f"{source}, row {row}, column {column}: the value is infinite. Use NaN for a missing pair."
            )
        yield Matrix(source, labels or numbered(items), matrix, rater)
