"""A step that takes over two seconds says what it is doing, and how far it has come."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

FILE = "SHAPE_SPACE_PROGRESS"  # a report's kernels write to the file that this variable names
PATIENCE = 2.0  # seconds
_TICK = 0.5
_WIDTH = 70


@dataclass
class Tally:
    done: int = 0
    total: int = 0


_tally: ContextVar[Tally | None] = ContextVar("tally", default=None)


@contextmanager
def step(name: str) -> Iterator[None]:
    """A step within another is part of that one."""
    if _tally.get() is not None or not _is_watched():
        yield
        return
    token = _tally.set(tally := Tally())
    has_ended = threading.Event()
    ticker = threading.Thread(target=_tick, args=(name.replace("_", " "), tally, has_ended), daemon=True)
    ticker.start()
    try:
        yield
    finally:
        has_ended.set()
        ticker.join()
        _tally.reset(token)


@contextmanager
def counting(total: int) -> Iterator[Tally]:
    """For a batch of the step's tasks. One within another counts for itself alone."""
    tally = _tally.get()
    if tally is None or tally.total:
        yield Tally()
        return
    tally.total = total
    try:
        yield tally
    finally:
        tally.done = tally.total = 0


def _tick(name: str, tally: Tally, has_ended: threading.Event) -> None:
    start = time.monotonic()
    if has_ended.wait(PATIENCE):
        return
    while not has_ended.is_set():
        count = f", {tally.done:,} of {tally.total:,}" if tally.total > 1 else ""
        _show(f"{name}{count}, {time.monotonic() - start:.0f} s")
        has_ended.wait(_TICK)
    _show("")


def _is_watched() -> bool:
    """By a report, in a terminal or in JupyterLab. A log, or a notebook under nbval, gets nothing."""
    return FILE in os.environ or "JPY_SESSION_NAME" in os.environ or bool(sys.stderr and sys.stderr.isatty())


def _show(text: str) -> None:
    if file := os.environ.get(FILE):
        with suppress(OSError):  # on Windows, the reader may have it open
            Path(file).write_text(text, encoding="utf-8")
    else:
        print(f"\r{text:{_WIDTH}}\r", end="", file=sys.stderr, flush=True)
