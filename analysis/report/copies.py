"""What the parameters cells of a user's own notebooks ask of a report."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from analysis.readers.errors import StudyError
from analysis.report.catalogue import NUMBERED, Notebook, notebooks
from analysis.report.parameters import choices
from analysis.study.settings import Parameters, validated


def choices_in_copies(folder: Path, settled: dict[str, Any], tell: Callable[[str], None]) -> dict[str, Any]:
    """A value in one parameters cell holds for the whole report, so that its tables agree with each other."""
    chosen: dict[str, Any] = {}
    chosen_in: dict[str, str] = {}
    for notebook in notebooks(folder):
        for name, value in _choices_of(notebook).items():
            if name in settled:
                continue
            if name not in chosen:
                chosen[name] = value
                chosen_in[name] = notebook.name
            elif chosen[name] != value:
                raise StudyError(
                    f"{chosen_in[name]} sets {name} to {chosen[name]!r}, and {notebook.name} sets it to {value!r}."
                    " A report has one value: make them agree, or settle it with -p."
                )
    for name, value in chosen.items():
        tell(f"Note: the whole report uses {name} = {value!r}, from the parameters cell of {chosen_in[name]}.")
    for path in sorted(set(folder.glob("*.ipynb")) - set(folder.glob(NUMBERED))):
        tell(f"Note: {path.name} is left out, as its name does not start with a number.")
    return chosen


def _choices_of(notebook: Notebook) -> dict[str, Any]:
    names: dict[str, Any] = {}
    sys.path.append(str(notebook.path.parent))  # as in its kernel
    try:
        exec(notebook.parameters_cell, names)  # the user has asked for this notebook to be run
    except Exception as error:
        raise StudyError(f"{notebook.name}: its parameters cell failed: {type(error).__name__}: {error}") from None
    finally:
        sys.path.remove(str(notebook.path.parent))
    chosen = choices(names)
    chosen.pop("output", None)  # a report has its own
    return validated(Parameters, chosen, notebook.name).chosen
