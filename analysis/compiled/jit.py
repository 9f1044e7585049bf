"""The one way kernels are compiled and cached."""

import atexit
import inspect
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from numba import config, njit
from numba.core import event

from analysis.disk import joint_digest

# No fastmath: with the order of operations fixed, every CPU computes the same bits.
# No reference counting (_nrt): kernels allocate nothing, and counting costs more than a small dot product.
OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that only other kernels call."""
    return njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **OPTIONS)(function)


def summing_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose sums may be reordered into SIMD, where the last bits can be allowed to differ between CPUs."""
    return njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, fastmath={"reassoc"}, **OPTIONS)(function)


def entry_point(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and cache it on disk.

    numba's cache notices a change in the function's own file, but not in the files of the kernels that it
    calls. The cache file is named after the function, so the name carries a digest of them all.
    """
    function.__qualname__ += "_" + _digest(Path(inspect.getfile(function)).parent)
    cached = njit(cache=True, no_cfunc_wrapper=True, **OPTIONS)
    try:
        return cached(function)
    except RuntimeError:  # neither the installation nor the home folder can be written to
        config.CACHE_DIR = os.environ["NUMBA_CACHE_DIR"] = _passing_folder().name
        return cached(function)


@cache
def _passing_folder() -> TemporaryDirectory[str]:
    """Private, as numba's cache holds code. It goes when this process ends."""
    print("There is nowhere to keep the compiled solvers. To keep them, set NUMBA_CACHE_DIR.", file=sys.__stderr__)
    folder = TemporaryDirectory()
    atexit.register(folder.cleanup)
    return folder


@cache
def _digest(folder: Path) -> str:
    sources = sorted([*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")])
    return joint_digest(sources)[:8]


class _CompileNotice(event.Listener):
    """Explains the pause on first use."""

    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("analysis."):
            self.said = True
            print("Compiling a solver on its first use. Later runs will skip this.", file=sys.__stderr__, flush=True)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
