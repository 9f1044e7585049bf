"""A notebook's `run`: the study under the notebook's parameters, its output folder, and ways to show results."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.core.getipython import get_ipython

from analysis import cache as caching
from analysis.disk import write_whole
from analysis.plots.fonts import use_fonts_for
from analysis.plots.style import use_style
from analysis.readers.errors import StudyError, toml_line
from analysis.report import findings, showing
from analysis.report.aliases import with_paths
from analysis.report.parameters import Default, Names, choices, fill_in
from analysis.run import Run
from analysis.study.loading import load_study
from analysis.study.locations import locate_study, study_name
from analysis.study.model import HOW_TO_ADD, Study


class NotebookRun(Run):
    """Follows the notebook's variables: after `C = 10` in any cell, `study` and `table` use that."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._followed: dict[str, str] = {}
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

    def has(self, part: str) -> bool:
        """Whether the study has a part. If not, says in one line how to add it."""
        if not self.study.has(part):
            self.say(f"Skipped. To get this part, add {HOW_TO_ADD[part]}.")
        return self.study.has(part)

    def compare(self, what: str, worked: Any, in_table: Any, why_not: str = "") -> None:
        """Say whether a value that was worked out in the open equals the table's."""
        self.say(findings.worked_beside_table(what, worked, in_table, why_not))

    def show_table(self, table: pd.DataFrame | pd.Series, digits: int = 2, marks: Sequence[float] = ()) -> None:
        """Round and show a table, but round no number onto one of `marks`. An index without a name is left out."""
        showing.show_table(pd.DataFrame(table), digits, marks, self.study.simulated)

    def show_figure(self, drawn: Any, name: str) -> None:
        """Show what a plot function returned, or any matplotlib figure, and save it as figures/NAME.png and .svg."""
        showing.show_figure(drawn, name, self.output / "figures", self.study.simulated)

    def before_cell(self, _: object = None) -> None:
        with suppress(StudyError):  # the cell may be about to mend it; if not, `study` raises it again
            self._follow()

    def _follow(self) -> None:
        place = {"study": "shapes", "output": None, "n_jobs": -1}
        place = {name: self._names.get(name, usual) for name, usual in place.items()}
        asked = place | choices(self._names)
        state = {name: repr(value) for name, value in asked.items()}
        if state != self._followed:
            before = self._study if state["study"] == self._followed.get("study") else None
            self._open(with_paths(asked), before)
            self._followed = state
            if before is not None:
                self.say(_changes(before, self._study))
        fill_in(self._names, self._study.parameters)

    def _open(self, asked: dict[str, Any], before: Study | None) -> None:
        toml = locate_study(asked.pop("study"))
        output = asked.pop("output")
        if isinstance(output, Default):
            output = output.value
        n_jobs = asked.pop("n_jobs")
        study = load_study(toml, **asked)
        if before is None:
            use_fonts_for(_names_in(study))
        cache = os.environ.get("SHAPE_SPACE_CACHE")
        scheduler = os.environ.get("SHAPE_SPACE_SCHEDULER")
        super().__init__(study, output or _own_folder(toml), n_jobs, cache, scheduler)
        caching.use(self._setting())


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


def _own_folder(toml: Path) -> Path:
    """output/NAME, with a number added where another study of that name has it."""
    owner = os.path.relpath(toml).encode()
    for number in count(1):
        folder = Path("output", study_name(toml) if number == 1 else f"{study_name(toml)}-{number}")
        if not (mark := folder / ".study").exists():
            write_whole(mark, owner)
        if mark.read_bytes() == owner:
            break
    return folder


def _changes(before: Study, after: Study) -> str:
    """A page does not show its cells, so a reader must be told."""
    old, new = (study.parameters.model_dump(exclude={"encoders"}) for study in (before, after))
    changed = [
        f"{name} is not set" if value is None else toml_line(name, value)
        for name, value in new.items()
        if value != old[name]
    ]
    return f"From here on, {', '.join(changed)}." if changed else ""


def _names_in(study: Study) -> list[str]:
    names = [*study.items, *map("".join, study.classes.columns)]
    names += [variant.name for variant, _ in study.variants or ()]
    if study.documents:
        names += list(study.documents.terms)
    if study.categories is not None:
        names += list(study.categories.dropna())
    return names
