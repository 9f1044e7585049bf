"""Running notebooks through papermill, side by side."""

import logging
import os
import re
import tempfile
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, Self, TypeVar

import nbformat
import papermill
from nbclient.exceptions import DeadKernelError

from analysis.readers.errors import StudyError
from analysis.report.catalogue import Notebook, edited
from analysis.report.kernels import Kernel

Waiting = TypeVar("Waiting")
_MOST_AT_ONCE = 4
_LONGEST_SOCKET_FOLDER = 70  # bytes; a socket's whole path must stay under 104
_TICK = 0.5  # seconds
logging.getLogger("papermill").addHandler(logging.NullHandler())  # a failure is reported once, as an exception


class Executor:
    """Runs notebooks with `folder` as their working folder, and leaves the executed ones there.

    A kernel imports from its working folder first, so that must hold nothing of the user's. The kernels start on
    entering the `with` block, so that they import their libraries while the caller reads the study.
    """

    def __init__(self, folder: Path, environment: dict[str, str], jobs: int = 1) -> None:
        self.folder = folder
        self._workers = min(jobs, _MOST_AT_ONCE)
        self._numbers = count()
        self._unused: deque[Kernel] = deque()
        self._busy: dict[Kernel, Notebook] = {}
        self.messages: list[str] = []  # what the notebooks wrote to standard error
        # The kernels' own threads fill the cores, and BLAS threads would only spin against them.
        self.environment = {
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_WAIT_POLICY": "PASSIVE",
            "PYDEVD_DISABLE_FILE_VALIDATION": "1",  # or older kernels warn about their debugger
            "PYTHONSAFEPATH": "1",
            "PYTHONWARNINGS": "",
            "MATPLOTLIBRC": str(Path(__file__).with_name("templates") / "matplotlibrc"),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        } | environment

    def __enter__(self) -> Self:
        self._private = _private_folder()
        try:
            for _ in range(self._workers):
                self._unused.append(self._new_kernel())
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for kernel in self._unused:
            kernel.close()
        self._private.cleanup()

    def run_all(
        self,
        notebooks: list[Notebook],
        parameters: dict[str, Any],
        done: Callable[[Notebook, float], None],
        doing: Callable[[str], None] = lambda text: None,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> None:
        """Each notebook gets all of `parameters`. A failure or Ctrl-C stops the others.

        `meanwhile` is called once, while they run.
        """
        waiting = deque(sorted(notebooks, key=lambda notebook: notebook.turn))
        of_users = set(edited(notebooks))

        def work() -> None:
            """A user's code may change anything in its kernel, so it gets one to itself."""
            kernel = None
            try:
                while notebook := _next(waiting):
                    if kernel and ({notebook.name, self._busy[kernel].name} & of_users or not kernel.clear()):
                        kernel.close()
                        del self._busy[kernel]
                        kernel = None
                    kernel = kernel or _next(self._unused) or self._new_kernel()
                    self._busy[kernel] = notebook
                    done(notebook, self._run(notebook, parameters, kernel))
            finally:
                if kernel:
                    kernel.close()
                    self._busy.pop(kernel, None)

        with ThreadPoolExecutor(self._workers) as pool:
            running = {pool.submit(work) for _ in range(self._workers)}
            try:
                meanwhile()
                while running:
                    ended, running = wait(running, _TICK, FIRST_EXCEPTION)
                    for future in ended:
                        future.result()
                    steps = [(notebook.name, kernel.doing()) for kernel, notebook in self._busy.copy().items()]
                    doing("; ".join(f"{name}: {step}" for name, step in steps if step))
            except BaseException:
                waiting.clear()
                while wait(running, 0.1).not_done:
                    for kernel in self._busy.copy():
                        kernel.kill()
                raise

    def _new_kernel(self) -> Kernel:
        return Kernel(self.folder, self.environment, Path(self._private.name, str(next(self._numbers))))

    def _run(self, notebook: Notebook, parameters: dict[str, Any], kernel: Kernel) -> float:
        start = time.perf_counter()
        target = self.folder / notebook.path.name
        try:
            executed = papermill.execute_notebook(
                _literal(notebook.path),
                _literal(target),
                parameters,
                kernel_name="python3",
                language="python",
                progress_bar=False,
                request_save_on_cell_execute=False,
                km=kernel,
                record_timing=False,
            )
        except papermill.PapermillExecutionError as error:
            cause = error.evalue if error.ename == "StudyError" else f"{error.ename}: {error.evalue}"
            cause = re.sub(r"\s+", " ", cause)[:600]
            raise StudyError(f"{notebook.name} failed: {cause}\nThe executed notebook is {target}") from None
        except (DeadKernelError, RuntimeError):
            raise StudyError(
                f"{notebook.name} failed: its kernel died, perhaps for lack of memory. See {target}"
            ) from None
        for part in (executed, *executed.cells):
            part.metadata.pop("papermill", None)  # timings and this machine's paths
        self._take_messages(executed)
        nbformat.write(executed, target)
        return time.perf_counter() - start

    def _take_messages(self, executed: nbformat.NotebookNode) -> None:
        """A library's warning names files on this machine, so it is for the terminal, and not for the notebook."""
        for cell in executed.cells:
            for output in [output for output in cell.get("outputs", []) if output.get("name") == "stderr"]:
                self.messages.append(output.text.strip())
                cell.outputs.remove(output)


def _next(waiting: deque[Waiting]) -> Waiting | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None


def _private_folder() -> tempfile.TemporaryDirectory[str]:
    is_too_long = os.name == "posix" and len(os.fsencode(tempfile.gettempdir())) > _LONGEST_SOCKET_FOLDER
    return tempfile.TemporaryDirectory(dir="/tmp" if is_too_long else None, ignore_cleanup_errors=True)


def _literal(path: Path) -> str:
    """papermill fills parameters into {braces} in a path."""
    return str(path).replace("{", "{{").replace("}", "}}")
