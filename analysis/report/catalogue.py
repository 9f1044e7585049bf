"""The notebooks of a report, and what each declares about itself under `shape_space` in its metadata."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from analysis.readers.errors import StudyError, suggestion
from analysis.study.locations import BUNDLED
from analysis.study.parts import HOW_TO_ADD

if TYPE_CHECKING:  # the kernels start before pandas is imported
    from analysis.study.model import Study

NUMBERED = "[0-9]*.ipynb"
_USUAL_TURN = 8


class Notebook(NamedTuple):
    path: Path
    question: str
    needs: list[str]  # keys of HOW_TO_ADD
    turn: int  # when to start it: the slowest first, and last those that wait for others' tables
    parameters_cell: str = ""
    other_code: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.path.stem

    def lacking(self, study: "Study") -> list[str]:
        return [part for part in self.needs if not study.has(part)]


def notebooks(own_folder: Path | None = None) -> list[Notebook]:
    """The bundled notebooks. Those in `own_folder` replace their namesakes, or are added."""
    paths = {path.name: path for path in (BUNDLED / "notebooks").glob(NUMBERED)}
    if own_folder is not None:
        own = {path.name: path for path in own_folder.glob(NUMBERED)}
        if not own:
            raise StudyError(
                f"{own_folder} holds no notebook whose name starts with a number. `shape-space lab STUDY` makes copies."
            )
        paths |= own
    return [_read(paths[name]) for name in sorted(paths)]


def edited(chosen: list[Notebook]) -> list[str]:
    """The names of those whose code is not that of a bundled namesake, leaving the parameters cell aside."""
    bundled = {notebook.name: notebook.other_code for notebook in notebooks()}
    return [one.name for one in chosen if one.other_code != bundled.get(one.name)]


def is_parameters_cell(cell: dict[str, Any]) -> bool:
    return "parameters" in cell["metadata"].get("tags", [])


def _read(path: Path) -> Notebook:
    try:
        content = json.loads(path.read_bytes())
        declared = content["metadata"].get("shape_space", {})
        prose = "\n".join("".join(cell["source"]) for cell in content["cells"] if cell["cell_type"] == "markdown")
        code = [cell for cell in content["cells"] if cell["cell_type"] == "code" and cell["source"]]
        parameters = next(("".join(cell["source"]) for cell in code if is_parameters_cell(cell)), "")
    except (ValueError, LookupError, TypeError, AttributeError):
        raise StudyError(f"{path} is not a Jupyter notebook, or is damaged. Mend it, or move it away.") from None
    for part in declared.get("needs", []):
        if part not in HOW_TO_ADD:
            raise StudyError(f"{path}: a notebook cannot need {part!r}. {suggestion(part, HOW_TO_ADD)}")
    title = re.search(r"^# (?:\d+ · )?(.+)", prose, re.MULTILINE)
    return Notebook(
        path,
        question=title[1] if title else path.stem,
        needs=declared.get("needs", []),
        turn=declared.get("turn", _USUAL_TURN),
        parameters_cell=parameters,
        other_code=tuple("".join(cell["source"]) for cell in code if not is_parameters_cell(cell)),
    )
