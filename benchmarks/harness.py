"""Timing, the vegan peer, and simulated inputs."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits


def timed(
    work: Callable[..., Any], *arguments: Any, repeats: int = 1, wall: bool = False, **options: Any
) -> tuple[float, Any]:
    """The least CPU time (or wall time) of some calls, with BLAS on one thread, and the last result."""
    clock, seconds = time.perf_counter if wall else time.process_time, []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = clock()
            result = work(*arguments, **options)
            seconds.append(clock() - start)
    return min(seconds), result


def in_fresh_process(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """The result of `work`, and the peak memory of a new process that ran it, in GB."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(_with_peak_memory, work, *arguments).result()


def _with_peak_memory(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    return work(*arguments), _peak_gb()


def _peak_gb() -> float:
    """Not ru_maxrss, which a new process inherits from its parent."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024 / 1e9


def vegan(matrix: np.ndarray, dimensions: int, starts: int) -> tuple[float, np.ndarray]:
    """CPU seconds and best configuration of monoMDS."""
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "matrix.txt"), Path(folder, "points.txt")
        np.savetxt(source, np.round(matrix / np.nanmax(matrix), 13))  # so that R sees rounding-error ties as ties
        command = ["Rscript", Path(__file__).with_name("monomds.R"), source, str(dimensions), str(starts), result]
        seconds = float(subprocess.run(command, check=True, capture_output=True, text=True).stdout)
        return seconds, np.loadtxt(result, ndmin=2)


def simulated_matrix(items: int, seed: int = 0) -> np.ndarray:
    """Noisy distances between random points in 5-D, without ties."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(items, 5)) * np.linspace(1, 0.4, 5)
    matrix = cdist(points, points)
    for row in range(items):
        matrix[row, :row] = matrix[:row, row] = matrix[row, :row] * rng.lognormal(sigma=0.15, size=row)
    return matrix


def row(*cells: Any) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))
