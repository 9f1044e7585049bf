"""A notebook's `run`: the study under the notebook's parameters, its output folder, and ways to show results."""

import os
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import count
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from IPython.core.getipython import get_ipython

from analysis import cache as caching
from analysis.disk import path_from, write_whole
from analysis.plots.fonts import use_fonts_for
from analysis.plots.style import use_style
from analysis.readers.errors import StudyError
from analysis.report import findings, showing
from analysis.report.aliases import with_paths
from analysis.report.anonymity import with_rater_numbers
from analysis.report.parameters import Names, choices, fill_in
from analysis.report.provenance import input_files
from analysis.run import Run
from analysis.study.loading import load_study
from analysis.study.locations import locate_study, study_name
from analysis.study.model import Study
from analysis.study.parts import HOW_TO_ADD
from analysis.study.settings import Settings, read_toml


class NotebookRun(Run):
    """Follows the notebook's variables: after `C = 10` in any cell, `study` and `table` use that."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._toml: Path | None = None
        self._stamps: dict[Path, int] = {}
        self._followed: list[Any] = []
        self._has_changed = False
        self._follow()

    @property
    def study(self) -> Study:
        self._follow()
        return self._study

    @property
    def output(self) -> Path:
        self._follow()
        return self._output

    def say(self, *sentences: str) -> None:
        if text := " ".join(filter(None, sentences)):
            showing.show_text(text)

    def skip(self, sentence: str) -> None:
        """Say why a section has nothing to show. The page then leaves the section out."""
        showing.show_skip(sentence)

    def has(self, part: str) -> bool:
        """Whether the study has a part. If not, says in one line how to add it."""
        if not self.study.has(part):
            self.skip(f"Skipped. To get this part, add {HOW_TO_ADD[part]}.")
        return self.study.has(part)

    def compare(self, what: str, worked: Any, in_table: Any, why_not: str = "") -> None:
        """Say whether a value that was worked out in the open equals the table's, which may be a Series of one."""
        if isinstance(in_table, pd.Series):
            if not len(in_table):
                self.say(f"{what} is not in the table. Run the cells above again, for the settings in force.")
                return
            in_table = in_table.item()
        if self._has_changed:
            why_not = f"If a setting has changed since the cells above were run, run them again. {why_not}"
        self.say(findings.worked_beside_table(what, worked, in_table, why_not))

    def show_table(
        self,
        table: pd.DataFrame | pd.Series,
        name: str = "",
        caption: str = "",
        *,
        digits: int = 2,
        marks: Sequence[float] = (),
        rows: int = showing.MOST_ROWS,
    ) -> None:
        """Show the first `rows` of a table, and save all as shown/NAME.csv. An index without a name is left out.

        Numbers are rounded to `digits`, but never onto one of `marks`.
        """
        label = showing.Label(name, caption, self.study.simulated)
        numbered = with_rater_numbers(pd.DataFrame(table), self.study.raters)
        showing.show_table(numbered, label, digits, marks, rows, self.output / "shown")

    def show_figure(self, drawn: Any, name: str, caption: str = "") -> None:
        """Show what a plot function returned, or any matplotlib figure, and save it as figures/NAME.png and .svg."""
        showing.show_figure(drawn, showing.Label(name, caption, self.study.simulated), self.output / "figures")

    def before_cell(self, _: object = None) -> None:
        """Look at the study's files too, which would take too long on every use of `study`."""
        with suppress(StudyError):  # the cell may be about to mend it; if not, `study` raises it again
            if self._toml and self._stamps != _stamps(self._toml):
                self._followed = []
            self._follow()

    def _follow(self) -> None:
        asked = {"study": self._names.get("study", "shapes"), "n_jobs": self._names.get("n_jobs", -1)}
        asked |= choices(self._names)
        for name, allowed in (("study", str | Path | Study), ("output", str | Path)):
            if not isinstance(asked.get(name, ""), allowed):
                raise StudyError(f"The variable {name} is one of the notebook's parameters. Give yours another name.")
        state = [asked["study"], repr(asked)]  # the repr of a Study does not tell one from another
        if state != self._followed:
            self._open(**with_paths(asked))
            self._followed = state
        fill_in(self._names, self._study.parameters.that_apply() | {"output": str(self._output)})

    def _open(self, study: str | Path | Study, n_jobs: int, output: str | Path = "", **parameters: Any) -> None:
        before = getattr(self, "_study", None)
        were_edited = False
        if isinstance(study, Study):
            study = study.with_parameters(**parameters)
            if before is None or (study.folder, study.title) != (before.folder, before.title):
                self._toml = None
        else:
            toml = locate_study(study)
            stamps = _stamps(toml)
            study = _load(toml, parameters, stamps)
            were_edited = toml == self._toml and stamps != self._stamps
            self._toml, self._stamps = toml, stamps
        use_fonts_for(_names_in(study))
        cache = os.environ.get("SHAPE_SPACE_CACHE")
        scheduler = os.environ.get("SHAPE_SPACE_SCHEDULER")
        super().__init__(study, output or _own_folder(study, self._toml), n_jobs, cache, scheduler)
        caching.use(self._setting())
        if before is not None and (change := findings.change_of_settings(before, study, were_edited)):
            self._has_changed = True
            self.say(change)


def open_run(cell: Names) -> NotebookRun:
    """The run that a notebook's parameters describe. Pass `globals()`.

    From here on, the steps keep their results in the run's cache, and figures have the report's look.
    """
    use_style()
    run = NotebookRun(cell)
    if (shell := get_ipython()) is not None:
        for hook in list(shell.events.callbacks["pre_run_cell"]):
            if isinstance(getattr(hook, "__self__", None), NotebookRun):
                shell.events.unregister("pre_run_cell", hook)
        shell.events.register("pre_run_cell", run.before_cell)
    return run


_last_loaded: dict[str, Study] = {}


def _load(toml: Path, parameters: dict[str, Any], stamps: dict[Path, int]) -> Study:
    """A kernel that runs several notebooks reads the files once. Each gets a copy, which it may edit."""
    if (key := repr((toml, parameters, stamps))) not in _last_loaded or not stamps:
        _last_loaded.clear()
        _last_loaded[key] = load_study(toml, **parameters)
    return deepcopy(_last_loaded[key])


def _stamps(toml: Path) -> dict[Path, int]:
    """When each of a study's files was last changed. Nothing if they cannot be listed, which loading will explain."""
    try:
        return {path: path.stat().st_mtime_ns for path in input_files(toml, read_toml(toml, Settings))}
    except (StudyError, OSError):
        return {}


def _own_folder(study: Study, toml: Path | None) -> Path:
    """output/NAME, with a number added where another study of that name has it."""
    name = study_name(toml) if toml else "study"
    owner = os.fsencode(path_from(Path(), toml) if toml else joblib.hash([study.title, *study.items]))
    for number in count(1):
        folder = Path("output", name if number == 1 else f"{name}-{number}")
        if not (mark := folder / ".study").exists():
            write_whole(mark, owner)
        if mark.read_bytes() == owner:
            break
    return folder


def _names_in(study: Study) -> list[str]:
    names = [*study.items, *map("".join, study.classes.columns)]
    names += [variant.name for variant, _ in study.variants or ()]
    names += [*(study.predictors or ()), *(own.high + own.low for own in study.descriptions.values())]
    if study.groups is not None:
        names += list(study.groups.dropna().unique())
    if study.documents:
        names += list(study.documents.terms)
    if study.categories is not None:
        names += list(study.categories.dropna())
    return names
