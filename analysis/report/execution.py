"""Running notebooks through papermill, side by side, each in a kernel of this very interpreter."""

import logging
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from analysis.readers.errors import StudyError
from analysis.report.catalogue import Notebook

_MOST_AT_ONCE = 4
logging.getLogger("papermill").addHandler(logging.NullHandler())  # a failure is reported once, as an exception


class Executor:
    """Runs notebooks with `folder` as their working folder, and leaves the executed ones there.

    A kernel imports from its working folder first, so that must hold nothing of the user's.
    """

    def __init__(self, folder: Path, environment: dict[str, str]) -> None:
        self.folder = folder
        self.kernels: list[AsyncKernelManager] = []
        self.messages: list[str] = []  # what the notebooks wrote to standard error
        # The kernels' own threads fill the cores, and BLAS threads would only spin against them.
        self.environment = {
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_WAIT_POLICY": "PASSIVE",
            "PYTHONSAFEPATH": "1",
            "PYTHONWARNINGS": "",
            "MATPLOTLIBRC": str(Path(__file__).with_name("templates") / "matplotlibrc"),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        } | environment

    def run_all(
        self, notebooks: list[Notebook], parameters: dict[str, Any], jobs: int, done: Callable[[Notebook, float], None]
    ) -> None:
        """Each notebook gets all of `parameters`. A failure or Ctrl-C stops the others."""
        with tempfile.TemporaryDirectory() as sockets, ThreadPoolExecutor(min(jobs, _MOST_AT_ONCE)) as pool:
            in_turn = sorted(notebooks, key=lambda notebook: notebook.turn)
            running = {
                pool.submit(self._run, notebook, parameters, Path(sockets, str(number))): notebook
                for number, notebook in enumerate(in_turn)
            }
            try:
                for future in as_completed(running):
                    done(running[future], future.result())
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                while any(future.running() for future in running):
                    self._kill_kernels()
                    time.sleep(0.1)
                raise

    def _run(self, notebook: Notebook, parameters: dict[str, Any], socket: Path) -> float:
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
                kernel_manager_class=self._manager_class(socket),
                resources={"metadata": {"path": str(self.folder)}},
                shutdown_kernel="immediate",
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

    def _manager_class(self, socket: Path) -> type[AsyncKernelManager]:
        command = [sys.executable, "-m", "analysis.report.kernel", "-f", "{connection_file}"]
        options = ["--IPKernelApp.capture_fd_output=False", "--HistoryManager.enabled=False"]
        spec = KernelSpec(argv=command + options, env=self.environment, language="python")
        kernels = self.kernels

        class ThisInterpreter(AsyncKernelManager):
            """A kernel named python3 may be someone else's interpreter."""

            kernel_spec = spec

            def __init__(self, **settings: Any) -> None:
                private = {"transport": "ipc", "ip": str(socket)} if os.name == "posix" else {}
                super().__init__(**settings | private)
                kernels.append(self)

        return ThisInterpreter

    def _kill_kernels(self) -> None:
        for kernel in self.kernels:
            if process := getattr(kernel.provisioner, "process", None):
                with suppress(ProcessLookupError):
                    process.kill()


def _literal(path: Path) -> str:
    """papermill fills parameters into {braces} in a path."""
    return str(path).replace("{", "{{").replace("}", "}}")
