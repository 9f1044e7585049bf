"""Where the bundled studies and a study's own file are."""

from pathlib import Path

from analysis.identity import PACKAGE
from analysis.readers.errors import StudyError

SETTINGS_AS_RUN = "study-as-run.toml"  # in an output folder
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent  # a wheel, or a checkout


def locate_study(study: str | Path) -> Path:
    """The study.toml that a path or a bundled name stands for."""
    path = Path(study).expanduser()
    bundled = sorted(toml.parent.name for toml in BUNDLED.glob("data/*/study.toml"))
    for candidate in (path, path / "study.toml"):
        if candidate.is_file():
            return candidate.resolve()
    if str(study) in bundled:
        return BUNDLED / "data" / str(study) / "study.toml"
    if path.is_dir():
        raise StudyError(f"{study}: this folder has no study.toml. Write one with `shape-space new`.")
    raise StudyError(f"{study}: no such study. Give a study.toml, its folder, or one of: {', '.join(bundled)}.")


def study_name(toml: Path) -> str:
    """What folders of a study's results are called."""
    if toml.name == SETTINGS_AS_RUN:
        return f"{toml.parent.name}-as-run"
    return toml.parent.name if toml.stem.lower() == "study" else toml.stem


def is_bundled(toml: Path) -> bool:
    return toml == BUNDLED / "data" / toml.parent.name / "study.toml"
