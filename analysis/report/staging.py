"""Making a whole report in a workspace, from which it is then published.

The heavy imports stand inside the functions, so that they go on beside the kernels' work, and not before it.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import nbformat
from joblib import cpu_count

from analysis.report import links
from analysis.report.catalogue import Notebook, notebooks
from analysis.report.execution import Executor
from analysis.report.folder import OutputFolder
from analysis.study.settings import Parameters

if TYPE_CHECKING:
    from analysis.study.model import Study


def stage_report(
    workspace: Path,
    toml: Path,
    asked: Parameters,
    folder: OutputFolder,
    jobs: int | None,
    scheduler: str | None,
    own_notebooks: Path | None,
    doing: Callable[[str], None],
) -> Parameters:
    """Make the report under workspace/output, and return the parameters that were in force."""
    jobs = jobs or cpu_count()
    environment = {
        "SHAPE_SPACE_CACHE": os.path.relpath(folder.cache, workspace),
        "SHAPE_SPACE_SCHEDULER": scheduler or "",
        "SHAPE_SPACE_MODULES": str(own_notebooks or ""),
    }

    def done(notebook: Notebook, seconds: float) -> None:
        folder.tell(f"  {notebook.name} done in {seconds:.0f} s")

    with Executor(workspace, environment, jobs) as executor:
        from analysis.report.aliases import without_paths

        study = _checked_study(toml, asked, folder)
        listed = notebooks(own_notebooks)
        chosen = [notebook for notebook in listed if not notebook.lacking(study)]
        folder.refuse_foreign([f"notebooks/{notebook.path.name}" for notebook in chosen])
        folder.tell(f"{study.title}: running {len(chosen)} of the notebooks.")
        passed = without_paths(study, toml, asked.chosen, workspace) | {"output": "output", "n_jobs": jobs}
        executor.run_all(chosen, passed, done, doing, meanwhile=_import_page)
    for message in dict.fromkeys(executor.messages):
        folder.tell(f"Warning from a notebook: {message}")
    _collect(chosen, workspace)

    from analysis.report.opening import opening_cautions
    from analysis.report.page import write_page
    from analysis.steps.spaces import as_fitted
    from analysis.tables import Tables

    tables = Tables(study, folder.cache, jobs, scheduler)
    write_page(tables, listed, workspace / "output")
    for caution in opening_cautions(tables):
        folder.tell(f"Note: {caution}")
    if study.judgements:
        study = as_fitted(study, tables.table("stress"))
    return study.parameters


def _import_page() -> None:
    import analysis.report.page  # noqa: F401


def _checked_study(toml: Path, asked: Parameters, folder: OutputFolder) -> "Study":
    from analysis.readers.pictures import check_pictures
    from analysis.study.loading import load_study

    study = load_study(toml, **asked.chosen)
    check_pictures(study.images or {})
    for note in study.notes:
        folder.tell(f"Note: {note}")
    return study


def _collect(executed: list[Notebook], workspace: Path) -> None:
    names = [notebook.path.name for notebook in executed]
    (workspace / "output" / "notebooks").mkdir(parents=True)
    for name in names:
        notebook = nbformat.read(workspace / name, as_version=4)
        links.for_copies(notebook, names, with_docs=False)
        nbformat.write(notebook, workspace / "output" / "notebooks" / name)
