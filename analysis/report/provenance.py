"""What a report was made from. If none of it has changed, neither would the report."""

import platform
from pathlib import Path
from typing import Any

from analysis.disk import file_digest, files_in, joint_digest, path_from
from analysis.identity import PACKAGE, versions
from analysis.readers.files import matching_files
from analysis.study.locations import BUNDLED
from analysis.study.settings import Parameters, Settings

FORMAT = 1


def input_files(toml: Path, settings: Settings) -> list[Path]:
    files = [toml, *(path for entry in settings.entries() for path in matching_files(toml.parent, entry))]
    if settings.published:
        files += sorted((toml.parent / settings.published).rglob("*.csv"))
    return files


def origin(toml: Path, settings: Settings, asked: Parameters) -> dict[str, Any]:
    """The inputs' hashes, the parameters asked for, and the code."""
    folder = toml.parent
    inputs = input_files(toml, settings)
    inputs += [path for name in asked.encoders or () for path in files_in(folder / name)]
    templates = (path for path in PACKAGE.glob("report/templates/**/*") if path.is_file())
    code = [*PACKAGE.rglob("*.py"), *templates, *BUNDLED.glob("notebooks/*.ipynb")]
    return {
        "format": FORMAT,
        "study": settings.title or folder.name,
        "inputs": {path_from(folder, path).as_posix(): file_digest(path) for path in inputs},
        "asked": asked.model_dump(),
        "code": joint_digest(sorted(code)),
        "versions": {"python": platform.python_version()} | versions(),
    }
