"""Kernels, progress, and machines that are set up in other ways than this one."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat

import analysis
from analysis import disk, progress
from analysis.parallel import run_tasks
from analysis.report import execution
from analysis.report.catalogue import Notebook
from analysis.study.duration import expected_seconds, in_words


def run(folder, *sources, doing=lambda text: None):
    """The last line that each of these one-cell notebooks prints."""
    notebooks = [Notebook(folder / f"9{at}_x.ipynb", "", [], at) for at in range(len(sources))]
    for notebook, source in zip(notebooks, sources, strict=True):
        nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), notebook.path)
    (folder / "run").mkdir()
    with execution.Executor(folder / "run", {}) as executor:
        executor.run_all(notebooks, {}, print, doing)
    cells = [nbformat.read(folder / "run" / notebook.path.name, 4).cells[-1] for notebook in notebooks]
    return [cell.outputs[-1].text.split() for cell in cells]


SHARING = "import os; print(os.getpid(), 'left' in globals(), get_ipython().execution_count); left = 1"


def test_bundled_notebooks_share_a_kernel_but_no_variable(tmp_path, monkeypatch):
    monkeypatch.setattr(execution, "edited", lambda notebooks: ["92_x"])
    first, second, of_a_user, last = run(tmp_path, *[SHARING] * 4)
    assert first == second
    assert len({second[0], of_a_user[0], last[0]}) == 3


def test_a_long_tmpdir_does_not_break_the_kernels(tmp_path, monkeypatch):
    (long := tmp_path / ("x" * 120)).mkdir()
    monkeypatch.setenv("TMPDIR", str(long))
    monkeypatch.setattr(tempfile, "tempdir", str(long))
    assert run(tmp_path, "print(1)") == [["1"]]


def test_a_long_step_shows_how_far_it_has_come(tmp_path):
    source = """
import time
from analysis import parallel, progress
with progress.step("slow_work"):
    parallel.run_tasks(time.sleep, [(0,), (0,), (4,)], 1)
print(1)"""
    run(tmp_path, source, doing=(said := []).append)
    assert any(text.startswith("90_x: slow work, 2 of 3, ") for text in said)


def test_a_short_step_shows_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv(progress.FILE, str(tmp_path / "progress"))
    monkeypatch.setattr(progress, "PATIENCE", 60)
    with progress.step("quick"):
        run_tasks(time.sleep, [(0,)], 1)
    assert not (tmp_path / "progress").exists()


def test_the_solvers_compile_where_no_folder_can_keep_them():
    """Permissions do not bind root, so numba is made to find its usual folders read-only."""
    script = """
from numba.core import caching
def refuse(self):
    raise PermissionError
caching.InTreeCacheLocator.ensure_cache_path = caching.UserWideCacheLocator.ensure_cache_path = refuse
from analysis.stats.hulls import np, overlap_and_spread
print(overlap_and_spread(np.array([[[0.0], [2], [1], [3]]]), np.array([0, 2, 4]))[0].sum())"""
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert done.stdout.strip() == "2.0", done.stderr
    assert "set NUMBA_CACHE_DIR" in done.stderr


def test_a_path_to_another_drive_stays_whole(tmp_path, monkeypatch):
    assert disk.path_from(tmp_path / "out", tmp_path / "a.csv") == Path("../a.csv")

    def across_drives(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.setattr(disk.os.path, "relpath", across_drives)
    assert disk.path_from(tmp_path / "out", tmp_path / "a.csv") == tmp_path / "a.csv"


def test_the_expected_time_follows_the_work_and_the_cores(shapes):
    usual = expected_seconds(shapes, 2)
    assert expected_seconds(shapes, 4) < usual < expected_seconds(shapes.with_parameters(n_resamples=2000), 2) / 3
    assert expected_seconds(analysis.load_study("films"), 2) > 0
    assert list(map(in_words, (3, 27, 50, 170))) == ["10 seconds", "30 seconds", "1 minute", "3 minutes"]


def test_a_kernel_that_dies_between_two_notebooks_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(execution, "edited", lambda notebooks: [])
    dying = "import os; get_ipython().kernel.parent.forget = lambda: os._exit(1); print(1)"
    assert run(tmp_path, dying, "print(2)") == [["1"], ["2"]]
