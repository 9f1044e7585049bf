"""The output folder. A report replaces only files that an earlier report wrote, and only once it is complete."""

import json
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from analysis.disk import file_digest
from analysis.readers.errors import StudyError

PAGE, PROVENANCE = "index.html", "provenance.json"
PRIVATE = ".shape-space"


class OutputFolder:
    def __init__(self, path: Path, tell: Callable[[str], None]) -> None:
        self.path = path
        self.tell = tell
        self.cache = path / PRIVATE / "cache"
        self._pending = path / PRIVATE / "pending.json"  # lists the files of a report that is being moved in

    @contextmanager
    def locked(self) -> Iterator[None]:
        """A second run into the same folder waits for the first."""
        self.cache.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / PRIVATE / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            self.tell("Another run is writing to this folder. Waiting for it.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def holds_report_of(self, origin: dict[str, Any]) -> bool:
        """Whether the folder has the whole report of exactly this origin, untouched."""
        recorded = _read_record(self.path / PROVENANCE)
        same_origin = all(recorded.get(key) == value for key, value in origin.items())
        return same_origin and all(_digest(self.path / name) == digest for name, digest in recorded["outputs"].items())

    def new_workspace(self) -> Path:
        """An empty folder for a run to work in. Those that failed runs left are cleared."""
        for old in self.path.glob(f"{PRIVATE}-run-*"):
            shutil.rmtree(old, ignore_errors=True)
        return Path(tempfile.mkdtemp(prefix=f"{PRIVATE}-run-", dir=self.path))

    def refuse_foreign(self, names: list[str]) -> None:
        ours = self._written_before()
        for name in names:
            if name not in ours and os.path.lexists(self.path / name):
                raise StudyError(
                    f"{self.path / name} was not written by a report, and will not be overwritten. "
                    "Move it, or choose another folder with --out."
                )

    def refuse_held(self) -> None:
        """Windows replaces no file that a program holds open, and nor does it rename one, even to its own name."""
        for name in self._written_before():
            try:
                (self.path / name).replace(self.path / name)
            except FileNotFoundError:
                continue
            except PermissionError:
                raise StudyError(
                    f"{self.path / name} cannot be replaced. If it is open in a program such as Excel, close it, and"
                    " run this again. The last report is as it was."
                ) from None

    def publish(self, staged: Path, record: dict[str, Any]) -> None:
        """Move the files under `staged` in, with a provenance.json that lists them."""
        names = sorted(path.relative_to(staged).as_posix() for path in staged.rglob("*") if path.is_file())
        record = record | {"outputs": {name: file_digest(staged / name) for name in names}}
        (staged / PROVENANCE).write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
        self.refuse_foreign([*names, PROVENANCE])
        self.refuse_held()
        before = self._written_before()
        for name in names:
            (self.path / name).parent.mkdir(exist_ok=True)
        with _uninterrupted():
            for name in sorted(before.keys() - {PROVENANCE}):
                if _digest(self.path / name) not in before[name] | {None}:
                    self._set_aside(self.path / name)
            both = {
                name: sorted(before.get(name, set()) | {record["outputs"].get(name, "")}) for name in {*before, *names}
            }
            (staged / "pending").write_text(json.dumps(both))
            (staged / "pending").replace(self._pending)
            for name in [*(name for name in names if name != PAGE), PAGE, PROVENANCE]:
                (staged / name).replace(self.path / name)
            for name in before.keys() - {*names, PROVENANCE}:
                (self.path / name).unlink(missing_ok=True)
            self._pending.unlink()

    def _written_before(self) -> dict[str, set[str]]:
        """Each file that a report put here, with the digests that it may have."""
        recorded = _read_record(self.path / PROVENANCE).get("outputs", {})
        known: dict[str, set[str]] = {name: {digest} for name, digest in recorded.items()} | (
            {PROVENANCE: set()} if recorded else {}
        )
        if self._pending.exists():
            known |= {name: set(digests) for name, digests in json.loads(self._pending.read_text()).items()}
        return {
            name: digests
            for name, digests in known.items()
            if not Path(name).is_absolute() and ".." not in Path(name).parts
        }

    def _set_aside(self, path: Path) -> None:
        spares = (
            path.with_name(f"{path.stem}.edited{'-' + str(number) if number else ''}{path.suffix}")
            for number in count()
        )
        spare = next(spare for spare in spares if not spare.exists())
        path.rename(spare)
        self.tell(f"{path.name} was edited since the last report. Your version is now {spare}.")


def _read_record(path: Path) -> dict[str, Any]:
    """A report's provenance.json, or nothing if the file is absent or someone else's."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) and {"format", "outputs", "asked"} <= record.keys() else {}


def _digest(path: Path) -> str | None:
    return file_digest(path) if path.is_file() else None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C and SIGTERM back for the moment that the renames take."""
    held: list[int] = []
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, lambda number, frame: held.append(number)) for number in signals}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for caught in held:
            signal.raise_signal(caught)
