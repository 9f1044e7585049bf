"""From a study.toml to a finished report."""

import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from analysis.disk import file_digest, files_in
from analysis.readers.errors import StudyError
from analysis.report.folder import PAGE, PROVENANCE, OutputFolder
from analysis.report.provenance import origin
from analysis.report.saved_settings import settings_as_run
from analysis.study.locations import SETTINGS_AS_RUN, locate_study, study_name
from analysis.study.settings import Settings, read_toml

_SECONDS_BETWEEN_LINES = 10


def build_report(
    study: str | Path = "shapes",
    out: str | Path | None = None,
    parameters: dict[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    tell: Callable[[str], None] = print,
    notebooks: str | Path | None = None,
    doing: Callable[[str], None] | None = None,
) -> Path:
    """Run the notebooks on a study and return the path of the page. The arguments are those of `shape-space report`.

    `tell` gets each message. `doing` gets the progress of long steps twice a second. Without it, that is told seldom.
    """
    toml = locate_study(study)
    settings = read_toml(toml, Settings)
    parameters = parameters or {}
    own_notebooks = None if notebooks is None else Path(notebooks).expanduser().resolve()
    if own_notebooks is not None:
        from analysis.report.copies import choices_in_copies

        parameters = choices_in_copies(own_notebooks, settled=parameters, tell=tell) | parameters
    asked = settings.parameters.updated(parameters)
    folder = OutputFolder(Path(out or Path("reports", study_name(toml))).expanduser().resolve(), tell)
    if own_notebooks == folder.path / "notebooks":
        raise StudyError(f"The report would overwrite the notebooks in {notebooks}. Choose another folder with --out.")
    from_study = origin(toml, settings, asked)
    own_files = files_in(own_notebooks) if own_notebooks else []  # which JupyterLab may save again at any time
    made_from = from_study | {"own_notebooks": {path.name: file_digest(path) for path in own_files}}
    if scheduler:
        from analysis.cluster import check_cluster

        check_cluster(scheduler)
    with folder.locked():
        if own_notebooks is None and folder.holds_report_of(made_from):  # a user's code may read any file
            tell("Nothing has changed since the last report.")
            return folder.path / PAGE
        from analysis.report.staging import stage_report

        folder.refuse_foreign([PAGE, PROVENANCE, SETTINGS_AS_RUN])
        folder.refuse_held()
        workspace = folder.new_workspace()
        used = stage_report(workspace, toml, asked, folder, jobs, scheduler, own_notebooks, doing or _seldom(tell))
        if origin(toml, settings, asked) != from_study:
            raise StudyError("The study's files changed while the report was being made. Run it again.")
        as_run = settings_as_run(settings, asked, used, toml.parent, folder.path, own_notebooks)
        (workspace / "output" / SETTINGS_AS_RUN).write_text(as_run, encoding="utf-8")
        folder.publish(workspace / "output", made_from | {"parameters": used.that_apply()})
        shutil.rmtree(workspace)
    return folder.path / PAGE


def _seldom(tell: Callable[[str], None]) -> Callable[[str], None]:
    due = 0.0

    def doing(text: str) -> None:
        nonlocal due
        if text and time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            tell(f"  {text}")

    return doing
