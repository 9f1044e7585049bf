"""From a study.toml to a finished report."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from analysis.readers.errors import StudyError
from analysis.report.folder import PAGE, PROVENANCE, OutputFolder
from analysis.report.provenance import origin
from analysis.study.locations import locate_study
from analysis.study.settings import Parameters, Settings, read_toml


def build_report(
    study: str | Path = "shapes",
    out: str | Path | None = None,
    parameters: dict[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    tell: Callable[[str], None] = print,
) -> Path:
    """Run the notebooks on a study and return the path of the page. The arguments are those of `shape-space report`."""
    toml = locate_study(study)
    settings = read_toml(toml, Settings)
    asked = settings.parameters.updated(parameters or {})
    name = toml.parent.name if toml.stem.lower() == "study" else toml.stem
    folder = OutputFolder(Path(out or Path("reports", name)).expanduser().resolve(), tell)
    made_from = origin(toml, settings, asked)
    if scheduler:
        from analysis.cluster import check_cluster

        check_cluster(scheduler)
    with folder.locked():
        if folder.holds_report_of(made_from):
            tell("Nothing has changed since the last report.")
            return folder.path / PAGE
        folder.refuse_foreign([PAGE, PROVENANCE])
        workspace = folder.new_workspace()
        used = _fill(workspace, toml, asked, folder, jobs, scheduler)
        if origin(toml, settings, asked) != made_from:
            raise StudyError("The study's files changed while the report was being made. Run it again.")
        folder.publish(workspace / "output", made_from | {"parameters": used.model_dump()})
        shutil.rmtree(workspace)
    return folder.path / PAGE


def _fill(
    workspace: Path, toml: Path, asked: Parameters, folder: OutputFolder, jobs: int | None, scheduler: str | None
) -> Parameters:
    """Make the whole report under workspace/output, and return the parameters that were in force."""
    from joblib import cpu_count

    from analysis.pipeline.run import Run
    from analysis.readers.pictures import check_pictures
    from analysis.report.aliases import without_paths
    from analysis.report.catalogue import notebooks
    from analysis.report.execution import Executor
    from analysis.study.loading import load_study

    given = asked.model_dump(exclude_none=True)
    study, jobs = load_study(toml, **given), jobs or cpu_count()
    check_pictures(study.images or {})
    for note in study.notes:
        folder.tell(f"Note: {note}")
    chosen = [notebook for notebook in notebooks() if all(map(study.has, notebook.needs))]
    folder.tell(f"{study.title}: running {len(chosen)} of the notebooks.")
    executor = Executor(
        workspace,
        {"SHAPE_SPACE_CACHE": os.path.relpath(folder.cache, workspace), "SHAPE_SPACE_SCHEDULER": scheduler or ""},
    )
    passed = without_paths(study, toml, given, workspace) | {"n_jobs": jobs}
    executor.run_all(
        chosen, passed, jobs, lambda notebook, seconds: folder.tell(f"  {notebook.name} done in {seconds:.0f} s")
    )
    for message in dict.fromkeys(executor.messages):
        folder.tell(f"Warning from a notebook: {message}")

    from analysis.measures.spaces import at_fitted_level
    from analysis.report.page import opening_cautions, write_page

    staged = workspace / "output"
    (staged / "notebooks").mkdir(parents=True)
    for notebook in chosen:
        (workspace / notebook.path.name).rename(staged / "notebooks" / notebook.path.name)
    run = Run(study, staged, jobs, folder.cache)
    write_page(run)
    for caution in opening_cautions(run):
        folder.tell(f"Note: {caution}")
    return (at_fitted_level(study, run.table("stress")) if study.ratings else study).parameters
