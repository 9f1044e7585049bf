"""Files that programs save variables in: NumPy, MATLAB, HDF5, R and JSON. Each is opened by its own library."""

import io
import json
import math
import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.readers.errors import MAX_FILE_BYTES, MAX_RATINGS, StudyError, within_limit
from analysis.readers.files import is_a_pickle, kind_of, read_bytes, read_text

_MAT_HEADER_BYTES, _MAT_COMPRESSED = 128, 15
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, OSError, EOFError, NotImplementedError, zlib.error)


def read_variables(path: Path) -> dict[str, Any]:
    """A file's content by name, as arrays, DataFrames, and lists and dicts of those. A lone value is called `data`."""
    return READERS[kind_of(path)](path)


@contextmanager
def damage_explained(path: Path, wanted: str) -> Iterator[None]:
    try:
        yield
    except StudyError:
        raise
    except _DAMAGE as error:
        raise StudyError(f"{path.name}: no {wanted} can be read from it ({error}). Export it again.") from None


@contextmanager
def _formats_extra(path: Path) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise StudyError(
            f'{path.name}: this format needs the formats extra. Run pip install ".[formats]" in the project\'s folder.'
        ) from None


def _numpy(path: Path) -> dict[str, Any]:
    content = io.BytesIO(read_bytes(path))
    version = np.lib.format.read_magic(content)
    header = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    shape, _, kind = header(content)
    if kind.hasobject:
        raise is_a_pickle(path)
    within_limit(path.name, math.prod(shape), 2 * MAX_RATINGS, "values")
    content.seek(0)
    return {"data": np.load(content, allow_pickle=False)}


def _json(path: Path) -> dict[str, Any]:
    """A list of records is a table, as jsPsych saves its trials."""
    content = json.loads(read_text(path))
    if isinstance(content, dict):
        return content
    if content and all(isinstance(record, dict) for record in content):
        rows = [{key: _as_text(value) for key, value in record.items()} for record in content]
        return {"data": pd.DataFrame(rows)}
    return {"data": np.array(content, float)}


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _matlab(path: Path) -> dict[str, Any]:
    from scipy.io.matlab import MatReadError, loadmat, matfile_version

    content = read_bytes(path)
    try:
        if matfile_version(io.BytesIO(content))[0] == 2:  # version 7.3, which is HDF5
            _hdf5_datasets(path, content)
            with _formats_extra(path):
                import pymatreader
            return pymatreader.read_mat(path)
        within_limit(path.name, _unpacked_size(content), MAX_FILE_BYTES, "bytes when unpacked")
        variables = loadmat(io.BytesIO(content), squeeze_me=True, struct_as_record=False)
    except MatReadError as error:
        raise ValueError(error) from None
    return {name: _without_structs(value) for name, value in variables.items() if not name.startswith("__")}


def _without_structs(value: Any) -> Any:
    """A struct becomes a dict, and a struct array or a cell array of any shape a list, in MATLAB's own order."""
    from scipy.io.matlab import mat_struct

    if isinstance(value, mat_struct):
        return {name: _without_structs(field) for name, field in vars(value).items() if not name.startswith("_")}
    if isinstance(value, np.ndarray) and value.dtype == object:
        return [_without_structs(entry) for entry in value.ravel(order="F")]
    return value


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


def _hdf5(path: Path) -> dict[str, Any]:
    with _formats_extra(path):
        from h5py import check_string_dtype as is_text
    datasets = _hdf5_datasets(path, read_bytes(path))
    return {name: (own.asstr("utf-8") if is_text(own.dtype) else own)[()] for name, own in datasets.items()}


def _hdf5_datasets(path: Path, content: bytes) -> dict[str, Any]:
    """By dotted name, still unread. Their size is checked, since compression can hide it."""
    with _formats_extra(path):
        import h5py
    found: dict[str, Any] = {}
    h5py.File(io.BytesIO(content)).visititems(lambda name, member: found.update({name.replace("/", "."): member}))
    datasets = {name: member for name, member in found.items() if isinstance(member, h5py.Dataset) and member.shape}
    within_limit(path.name, sum(dataset.nbytes for dataset in datasets.values()), MAX_FILE_BYTES, "bytes when unpacked")
    return datasets


def _r(path: Path) -> dict[str, Any]:
    with _formats_extra(path):
        import rdata
    classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "dist": _r_dist}
    with warnings.catch_warnings(action="ignore"):  # about classes that it reads as their plain contents
        parsed = rdata.parser.parse_data(read_bytes(path), extension=".rds" if kind_of(path) == ".rds" else ".rda")
        content = _from_r(rdata.conversion.convert(parsed, constructor_dict=classes, default_encoding="utf-8"))
    return {"data": content} if kind_of(path) == ".rds" else content


def _r_dist(values: np.ndarray, attributes: Any) -> Any:
    """R keeps the lower triangle by column, which is the upper one by row."""
    size = int(attributes["Size"][0])
    square = np.full((size, size), np.nan)
    square[np.triu_indices(size, 1)] = _from_r(values)
    return _labelled(square, attributes.get("Labels"), attributes.get("Labels"))


def _from_r(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(name): _from_r(entry) for name, entry in value.items()}
    if isinstance(value, list):
        return [_from_r(entry) for entry in value]
    if isinstance(value, np.ma.MaskedArray):
        return np.ma.filled(value.astype(float), np.nan)
    if not hasattr(value, "coords"):  # an array with dimnames comes as an xarray
        return value
    names = [value.coords[axis].to_numpy() if axis in value.coords else None for axis in value.dims]
    if value.ndim == 3 and value.shape[0] == value.shape[1]:
        return [_labelled(layer, *names[:2]) for layer in np.moveaxis(value.to_numpy(), 2, 0)]
    return _labelled(value.to_numpy(), *names) if value.ndim == 2 else value.to_numpy()


def _labelled(values: np.ndarray, rows: Any, columns: Any) -> Any:
    if rows is None and columns is None:
        return values
    if len(values) == values.shape[1]:
        rows, columns = (columns if rows is None else rows), (rows if columns is None else columns)
    return pd.DataFrame(values, rows, columns)


READERS = {
    ".npy": _numpy,
    ".json": _json,
    ".mat": _matlab,
    ".h5": _hdf5,
    ".hdf5": _hdf5,
    ".rds": _r,
    ".rda": _r,
    ".rdata": _r,
}
