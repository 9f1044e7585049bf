"""Remembers a call by the values of its arguments, and by the code.

`joblib.Memory` would do this, but its entries are pickles, which run code when they are read, and it has no lock, so
notebooks that run side by side would each compute the same result.
"""

import dataclasses
import inspect
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar

import joblib
import numpy as np
import pandas as pd
from filelock import FileLock
from scipy import sparse

from analysis import progress
from analysis.disk import file_digest, write_whole
from analysis.identity import source_digest, versions
from analysis.packing import Damaged, pack, unpack

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_MOST_BYTES_ON_DISK = 500_000_000
_MOST_BYTES_IN_MEMORY = 100_000_000


class InMemory:
    """Keeps results for as long as the process runs."""

    folder = None

    def __init__(self) -> None:
        self._entries: dict[str, bytes] = {}  # the latest used comes last

    def read(self, entry: str) -> Any:
        if (content := self._entries.pop(entry, None)) is None:
            return None
        self._entries[entry] = content
        return unpack(content)

    def write(self, entry: str, content: bytes) -> None:
        self._entries[entry] = content

    def prune(self) -> None:
        for stale in _surplus({name: len(kept) for name, kept in self._entries.copy().items()}, _MOST_BYTES_IN_MEMORY):
            self._entries.pop(stale, None)

    def locked(self, step: str) -> AbstractContextManager[Any]:
        return nullcontext()


class OnDisk:
    """Keeps each result in a file. One that is missing or damaged reads as None, and so is computed again."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, entry: str) -> Any:
        path = self.folder / f"{entry}.npz"
        with suppress(OSError, Damaged):
            result = unpack(path.read_bytes())
            path.touch()
            return result
        return None

    def write(self, entry: str, content: bytes) -> None:
        write_whole(self.folder / f"{entry}.npz", content)

    def prune(self) -> None:
        with suppress(FileNotFoundError):  # another notebook is clearing up
            paths = sorted(self.folder.glob("*.npz"), key=lambda path: path.stat().st_mtime)
            for stale in _surplus({path: path.stat().st_size for path in paths}, _MOST_BYTES_ON_DISK):
                stale.unlink()

    def locked(self, step: str) -> AbstractContextManager[Any]:
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / f"{step}.lock")


class Setting(NamedTuple):
    store: InMemory | OnDisk
    computing: Callable[[], AbstractContextManager[Any]] = nullcontext  # entered while a result is computed


_setting = Setting(InMemory())


def current_store() -> InMemory | OnDisk:
    return _setting.store


def use(setting: Setting) -> None:
    """From now on, and in the whole process, as a notebook needs."""
    global _setting
    _setting = setting


@contextmanager
def using(setting: Setting) -> Iterator[None]:
    before = _setting
    use(setting)
    try:
        yield
    finally:
        use(before)


def cached(step: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Remember a step's results. Each call returns a new copy, so editing one changes nothing else.

    A step depends on nothing but its arguments, of which `n_jobs` never changes the result, and on the code in its own
    file and in this package. It returns a DataFrame or an array, or a dict or NamedTuple of them. A frame keeps its
    index only if that has a name.
    """
    if step.__module__ == "__main__":
        raise TypeError(
            "A cached step belongs in a module: in a notebook it could read variables that the cache misses."
        )
    code = step.__qualname__, file_digest(Path(inspect.getfile(step))), source_digest()  # now, as it is being loaded
    signature = inspect.signature(step)
    returns = signature.return_annotation

    @wraps(step)
    def remembered(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        call = signature.bind(*arguments, **keywords)
        call.apply_defaults()
        values = {name: _by_value(value) for name, value in call.arguments.items() if name != "n_jobs"}
        entry = f"{step.__name__}-{joblib.hash((code, versions(), values), 'sha1')}"
        store, computing = _setting
        if (result := store.read(entry)) is None:
            with store.locked(step.__name__):
                if (result := store.read(entry)) is None:  # another notebook may have computed it meanwhile
                    with computing(), progress.step(step.__name__):
                        content = pack(step(*arguments, **keywords))
                    store.write(entry, content)
                    store.prune()
                    result = unpack(content)
        return returns(*result) if hasattr(returns, "_fields") else result

    return remembered


def _by_value(value: Any) -> Any:
    """What a value holds, without how it lies in memory, which `joblib.hash` would count too."""
    match value:
        case pd.DataFrame():
            return _by_value([value.columns, value.index, *(column.to_numpy() for _, column in value.items())])
        case pd.Series():
            return _by_value([value.name, value.index, value.to_numpy()])
        case pd.Index():
            return _by_value([value.names, *(value.get_level_values(at).to_numpy() for at in range(value.nlevels))])
        case np.ndarray() if value.dtype == object:
            codes, distinct = pd.factorize(value.ravel())
            return _by_value([value.shape, codes, *distinct])
        case np.ndarray():
            return joblib.hash(np.ascontiguousarray(value), "sha1")
        case sparse.csr_array():
            return _by_value([value.shape, value.indptr, value.indices, value.data])
        case Path():
            return file_digest(value)
        case dict():
            return _by_value(list(value.items()))
        case list() | tuple():
            return [_by_value(entry) for entry in value]
        case _ if dataclasses.is_dataclass(value):
            return _by_value([type(value).__name__, *(getattr(value, one.name) for one in dataclasses.fields(value))])
    return value


def _surplus(sizes: dict[Any, int], most_bytes: int) -> list[Any]:
    """The entries that have gone unused for longest, which come first, as far as they must go. The last stays."""
    excess = sum(sizes.values()) - most_bytes
    stale = []
    for entry in list(sizes)[:-1]:
        if excess > 0:
            stale.append(entry)
            excess -= sizes[entry]
    return stale
