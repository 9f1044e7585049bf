"""A study's own copy of the notebooks, and JupyterLab on it."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import nbformat

from analysis.disk import write_whole
from analysis.readers.errors import StudyError, toml_line
from analysis.report import links
from analysis.report.catalogue import is_parameters_cell, notebooks
from analysis.study.loading import load_study
from analysis.study.locations import BUNDLED, is_bundled, locate_study


class Copies(NamedTuple):
    folder: Path
    added: list[str]
    kept: list[str]


def copy_notebooks(study: str | Path) -> Copies:
    """Copy the notebooks that the study can feed, set to it and without outputs. No file is ever overwritten."""
    toml = locate_study(study)
    loaded = load_study(toml)
    if is_bundled(toml):  # whose folder belongs to the installation
        folder = Path(f"{toml.parent.name}-notebooks").resolve()
        found_as = toml.parent.name
    else:
        folder = toml.with_name("notebooks" if toml.stem.lower() == "study" else f"{toml.stem}-notebooks")
        found_as = f"../{toml.name}"
    paths = {notebook.path.name: notebook.path for notebook in notebooks() if not notebook.lacking(loaded)}
    added = [name for name in paths if not os.path.lexists(folder / name)]
    for name in added:
        copy = _set_to(nbformat.read(paths[name], as_version=4), found_as)
        links.for_copies(copy, paths, with_docs=True)
        write_whole(folder / name, nbformat.writes(copy).encode())
    for page in (BUNDLED / "docs").glob("*.*"):
        if not os.path.lexists(folder / "docs" / page.name):
            write_whole(folder / "docs" / page.name, page.read_bytes())
    return Copies(folder, added, [name for name in paths if name not in added])


def open_lab(folder: Path, options: list[str]) -> int:
    """Run this environment's JupyterLab until the user stops it. Another's kernel would lack `analysis`."""
    if find_spec("jupyterlab") is None:
        raise StudyError(
            "JupyterLab is not installed in this environment. Install it, and run this command again:\n"
            f"  {sys.executable} -m pip install jupyterlab\n"
            "Any other Jupyter editor can open the notebooks too, with that Python as its kernel."
        )
    command = [sys.executable, "-P", "-m", "jupyterlab", str(folder), *options]  # -P imports nothing from here
    if os.name == "posix":
        os.execv(sys.executable, [*command, "--allow-root"] if os.getuid() == 0 else command)  # so it gets Ctrl-C
    return subprocess.call(command)


def _set_to(notebook: nbformat.NotebookNode, study: str) -> nbformat.NotebookNode:
    for cell in notebook.cells:
        if is_parameters_cell(cell):
            cell.source = re.sub(r'^study = "\w+"', lambda _: toml_line("study", study), cell.source, flags=re.M)
        if cell.cell_type == "code":
            cell.outputs = []
            cell.execution_count = None
    return notebook
