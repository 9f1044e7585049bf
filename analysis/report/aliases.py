"""Names that stand for paths. Notebooks get passed on, so they hold the names, and the paths stay in the folder."""

import json
from pathlib import Path, PurePath
from typing import Any

from analysis.disk import path_from, write_whole
from analysis.report.folder import PRIVATE
from analysis.study.locations import is_bundled
from analysis.study.model import Study

# Seen from notebooks/ in an output folder, and from a run's workspace, which lies as deep.
_ALIASES = Path("..", PRIVATE, "paths.json")


def without_paths(study: Study, toml: Path, parameters: dict[str, Any], workspace: Path) -> dict[str, Any]:
    """The notebooks' parameters, with the study's title for its path and a network's name for its folder."""
    bundled = is_bundled(toml)
    shown: dict[str, Any] = {"study": toml.parent.name if bundled else study.title}
    aliases = {"study": {} if bundled else {study.title: str(path_from(workspace, toml))}, "encoders": {}}
    if "encoders" in parameters:
        shown["encoders"] = [_name_of(encoder, study.folder) for encoder in parameters["encoders"]]
        aliases["encoders"] = dict(zip(shown["encoders"], parameters["encoders"], strict=True))
    write_whole((workspace / _ALIASES).resolve(), json.dumps(aliases).encode())
    return parameters | shown


def with_paths(cell: dict[str, Any]) -> dict[str, Any]:
    """The parameters of a notebook in the working folder, with any such names turned back."""
    if not _ALIASES.is_file() or not isinstance(cell["study"], str):
        return cell
    aliases = json.loads(_ALIASES.read_bytes())
    found = {"study": aliases["study"].get(cell["study"], cell["study"])}
    if isinstance(cell.get("encoders"), list):
        found["encoders"] = [aliases["encoders"].get(name, name) for name in cell["encoders"]]
    return cell | found


def _name_of(encoder: str, folder: Path) -> str:
    is_path = PurePath(encoder).is_absolute() or (folder / encoder).is_dir()
    return (folder / encoder).resolve().name if is_path else encoder
