"""Which variable of a program's file holds the ratings, and which the items' names."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from analysis.readers.arrays import as_matrices, is_list_of_rows, items_for
from analysis.readers.errors import StudyError, Undecided, suggestion
from analysis.readers.grid import Grid
from analysis.readers.headings import RATER
from analysis.readers.layouts import ratings_in
from analysis.readers.matrix_pairs import Matrix, pairs_of_matrices
from analysis.readers.meadows import meadows_matrices
from analysis.readers.names import clean, heading_key
from analysis.readers.reading import COLUMN_PER_RATER, PAIRS, ROW_PER_RATER, Account, Reading
from analysis.wording import listing

_ITEM_NAMES = {"labels", "labs", "items", "itemnames", "itemlabels", "stimuli", "stimnames", "stimulusnames", "conds"}
_RATER_NAMES = {name + ending for name in RATER for ending in ("", "s", "names")}
_TRIANGLES = ("rdm", "dist", "dissim", "sim", "rating")  # how the name of a vector of ratings tends to start
_RSATOOLBOX = "dissimilarities"


def ratings_among(source: str, content: dict[str, Any], reading: Reading, account: Account) -> pd.DataFrame:
    if reading.variable is None and (matrices := list(meadows_matrices(source, content))):
        account.use("a Meadows download")
        return pairs_of_matrices(_told_apart(matrices), reading, account)
    variables = dict(_flattened(content))
    name = _ratings_variable(source, variables, reading)
    account.decide("variable", name if len(variables) > 1 else None)
    parts = _parts(variables[name])
    if len(parts) == 1 and _is_table(parts[0][1], reading):
        return _read_as_table(source, parts[0][1], reading, account)
    if isinstance(parts[0][1], pd.DataFrame):
        tables = [ratings_in(Grid.of_frame(source, frame), reading, account) for _, frame in parts]
        if len(parts) > 1:
            for number, ((rater, _), table) in enumerate(zip(parts, tables, strict=True), 1):
                table["rater"] = table["rater"].replace("", rater or str(number))
        return pd.concat(tables)
    account.use("a matrix")
    from_rsatoolbox = name == _RSATOOLBOX and any(key.startswith("pattern_descriptors.") for key in variables)
    if not from_rsatoolbox:
        parts = [(rater, _with_raters_first(source, array, reading)) for rater, array in parts]
    matrices = [one for rater, array in parts for one in as_matrices(source, array, None, rater, from_rsatoolbox)]
    if labels := _labels(source, variables, matrices, reading, account):
        matrices = [next(as_matrices(source, one.values, labels, one.rater)) for one in matrices]
    return pairs_of_matrices(_told_apart(_with_rater_names(matrices, variables)), reading, account)


def _flattened(content: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every variable, and every field of a struct under a dotted name."""
    for name, value in content.items():
        yield prefix + name, value
        if isinstance(value, dict) and "RDM" not in value:
            yield from _flattened(value, f"{prefix}{name}.")


def _parts(value: Any, rater: str | None = None) -> list[tuple[str | None, Any]]:
    """The arrays or tables in a variable, each with its rater's name where one is given."""
    if isinstance(value, dict) and "RDM" in value:  # the RSA toolbox's struct. MATLAB 7.3 gives a list for each field.
        arrays, names = _parts(value["RDM"]), _texts(value.get("name"))
        return [(names[at] if len(names) == len(arrays) else None, array) for at, (_, array) in enumerate(arrays)]
    if isinstance(value, dict):
        return [part for name, entry in value.items() for part in _parts(entry, name)]
    if isinstance(value, list):
        return [part for entry in value for part in _parts(entry)]
    is_array = isinstance(value, np.ndarray) and value.dtype.kind in "fiuc" and value.ndim > 0
    return [(rater, value)] if is_array or isinstance(value, pd.DataFrame) else []


def _texts(value: Any) -> list[str]:
    if isinstance(value, list | np.ndarray):
        entries = value.ravel().tolist() if isinstance(value, np.ndarray) else value
        return [text for entry in entries for text in _texts(entry)]
    return [clean(value)] if isinstance(value, str) else []


def _ratings_variable(source: str, variables: dict[str, Any], reading: Reading) -> str:
    numeric = {name: parts for name, value in variables.items() if (parts := _parts(value))}
    if reading.variable is not None:
        if reading.variable not in numeric:
            nearest = suggestion(reading.variable, numeric)
            raise StudyError(f"{source}: no variable {reading.variable!r} holds an array of numbers. {nearest}")
        return reading.variable
    # A struct is offered whole only if its fields are all alike, as in a list of matrices by rater.
    options = [name for name, parts in numeric.items() if len({part.shape for _, part in parts}) == 1]
    wholes = [name for name in options if isinstance(variables[name], dict) and "RDM" not in variables[name]]
    options = [name for name in options if name not in wholes or len(numeric[name]) > 1]
    likely = [name for name in options if _could_be_ratings(name, numeric[name][0][1])]
    if len(likely) == 1 or len(options) == 1:
        return (likely or options)[0]
    if not options:
        raise StudyError(f"{source}: holds no matrix, table, RDM or Meadows arrangement.")
    problem = f"{source}: {listing(likely or options)} could each be the ratings."
    raise Undecided(problem, [{"variable": name} for name in likely or options])


def _could_be_ratings(name: str, value: Any) -> bool:
    """Any vector of 10 or 15 numbers has the length of a triangle, so a vector also needs a telling name."""
    if isinstance(value, pd.DataFrame) or is_list_of_rows(value):
        return True
    if value.ndim in (2, 3) and value.shape[1] > 2 and value.shape[1] in (value.shape[0], *value.shape[2:]):
        return True
    return items_for(value.shape[-1]) > 2 and any(word in heading_key(name) for word in _TRIANGLES)


def _is_table(value: Any, reading: Reading) -> bool:
    return isinstance(value, np.ndarray) and (
        reading.layout == PAIRS or (not reading.layout and is_list_of_rows(value))
    )


def _read_as_table(source: str, values: np.ndarray, reading: Reading, account: Account) -> pd.DataFrame:
    """Whole numbers are written as such, since they name the items."""
    rows = ([str(value).removesuffix(".0") for value in row] for row in np.atleast_2d(values).tolist())
    try:
        return ratings_in(Grid.of_rows(source, enumerate(rows, 1)), reading, account)
    except Undecided as question:
        if "columns.item_a" in question.options[0] and items_for(len(values)):  # or no column names an item
            raise Undecided(question.problem, [*question.options, {"layout": COLUMN_PER_RATER}]) from None
        raise


def _with_raters_first(source: str, values: np.ndarray, reading: Reading) -> np.ndarray:
    """A stack of triangles may lie either way, and 6, 10 or 15 raters are as many as some triangle has pairs."""
    if values.ndim != 2 or len(values) == values.shape[1] or reading.layout == ROW_PER_RATER:
        return values
    down, across = (items_for(size) > 3 for size in values.shape)
    if down and across and reading.layout != COLUMN_PER_RATER:
        problem = f"{source}: in an array of shape {values.shape}, either axis could be the raters."
        raise Undecided(problem, [{"layout": ROW_PER_RATER}, {"layout": COLUMN_PER_RATER}])
    return values.T if down or reading.layout == COLUMN_PER_RATER else values


def _labels(
    source: str, variables: dict[str, Any], matrices: list[Matrix], reading: Reading, account: Account
) -> list[str] | None:
    """From the variable that the study names, or from the one list of names that is plainly the items'."""
    count = len(matrices[0].labels)
    if reading.labels:
        value = variables.get(reading.labels)
        labels = _texts(value) or ([f"{entry:g}" for entry in value.ravel()] if isinstance(value, np.ndarray) else [])
        if len(labels) != count:
            raise StudyError(f"{source}: labels = {reading.labels!r} is no variable with {count} names.")
        return labels
    fitting = [name for name, value in variables.items() if len(set(_texts(value))) == len(_texts(value)) == count]
    fitting = [name for name in fitting if not _names_raters(name)]
    if reading.labels == "" or not fitting:
        return None
    plain_words = _ITEM_NAMES | ({"names"} if len(matrices) != count else set())
    plain = [name for name in fitting if _last_word(name) in plain_words or name.startswith("pattern_descriptors.")]
    if len(plain) != 1:
        problem = f"{source}: {listing(fitting)} could hold the items' names, or those of something else."
        raise Undecided(problem, [{"labels": name} for name in [*fitting, ""]])
    account.decide("labels", plain[0])
    return _texts(variables[plain[0]])


def _last_word(name: str) -> str:
    return heading_key(name.rpartition(".")[2])


def _names_raters(name: str) -> bool:
    return _last_word(name) in _RATER_NAMES or name.startswith("rdm_descriptors.")


def _with_rater_names(matrices: list[Matrix], variables: dict[str, Any]) -> list[Matrix]:
    lists = [_texts(value) for name, value in variables.items() if _names_raters(name)]
    lists = [names for names in lists if len(set(names)) == len(names) == len(matrices)]
    if len(lists) != 1:
        return matrices
    return [matrix._replace(rater=matrix.rater or name) for matrix, name in zip(matrices, lists[0], strict=True)]


def _told_apart(matrices: list[Matrix]) -> list[Matrix]:
    if len({matrix.rater for matrix in matrices}) == len(matrices):
        return matrices
    return [matrix._replace(rater=f"{matrix.rater or ''} {at}".strip()) for at, matrix in enumerate(matrices, 1)]
