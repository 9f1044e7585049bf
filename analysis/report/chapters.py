"""The executed notebooks as parts of the page, with their figures and tables numbered."""

import re
from base64 import b64decode
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
from jinja2 import Template
from markupsafe import Markup
from nbconvert import HTMLExporter
from nbformat import NotebookNode

from analysis.report import links
from analysis.report.catalogue import Notebook, is_parameters_cell
from analysis.report.downloads import figure_file, table_file
from analysis.study.model import Study
from analysis.study.parts import HOW_TO_ADD
from analysis.wording import listing

TEMPLATES = Path(__file__).with_name("templates")
_TITLE_AND_SIGNPOSTS = re.compile(r"\A# .*|^See also: .*", re.MULTILINE)
_TO_LEVEL_FOUR = re.compile(r"<(/?)h([12])\b")


class Exhibit(NamedTuple):
    """A figure or a table."""

    anchor: str
    number: str  # such as "Figure 6.1"
    about: dict[str, Any]  # as `showing` gave it
    content: str  # a figure's address, or a table's HTML
    file: str
    download: str = ""  # a figure is its own


class Chapter(NamedTuple):
    notebook: Notebook
    body: Markup
    lessons: Markup


class Book:
    def __init__(self, study: Study, notebooks: list[Notebook], output: Path, exhibit: Template) -> None:
        self._study = study
        self._output = output
        self._template = exhibit
        self._exporter = HTMLExporter(template_name="basic", template_file=str(TEMPLATES / "notebook.html.j2"))
        self._exporter.exclude_anchor_links = True
        self._exporter.exclude_input_prompt = self._exporter.exclude_output_prompt = True
        self._ran = [notebook.name for notebook in notebooks if not notebook.lacking(study)]
        self._numbers: Counter[str] = Counter()
        self.exhibits: dict[str, Exhibit] = {}
        self.chapters = [self._chapter(notebook) for notebook in notebooks if notebook.name in self._ran]
        self.advice = _advice(study, notebooks)

    def again(self, anchor: str) -> Markup:
        """An exhibit for the top of the page, or nothing if no notebook showed it."""
        if anchor not in self.exhibits:
            return Markup()
        return Markup(self._template.render(exhibit=self.exhibits[anchor], is_copy=True))

    def first_of(self, figures: list[str], tables: list[str]) -> list[Exhibit]:
        """A figure and a table, as far as there are any."""
        found = []
        for kind, names in (("figure", figures), ("table", tables)):
            found += [self.exhibits[own] for name in names if (own := f"{kind}-{name}") in self.exhibits][:1]
        return found

    def _chapter(self, notebook: Notebook) -> Chapter:
        executed = nbformat.read(self._output / "notebooks" / notebook.path.name, as_version=4)
        links.for_page(executed, self._ran)
        task = self._study.task.name
        cells = _with_parameters_as_run([cell for cell in executed.cells if task in cell.metadata.get("tasks", [task])])
        cells = [cell for section in _sections(cells) if not _was_skipped(section) for cell in section]
        if first := next((cell for cell in cells if cell.cell_type == "markdown"), None):
            first.source = _TITLE_AND_SIGNPOSTS.sub("", first.source)
        lessons = [cell for cell in cells if cell.metadata.get("lesson")]
        body = [cell for cell in cells if not cell.metadata.get("lesson")]
        chapter = notebook.name.partition("_")[0].lstrip("0")
        return Chapter(notebook, self._as_html(body, chapter), self._as_html(lessons, "A"))

    def _as_html(self, cells: list[NotebookNode], chapter: str) -> Markup:
        if not cells:
            return Markup()
        for cell in cells:
            if cell.cell_type == "code":
                shown = [output for output in cell.outputs if _kind(output) not in ("caption", "skip")]
                cell.outputs = [self._exhibited(output, chapter) if _kind(output) else output for output in shown]
        html = self._exporter.from_notebook_node(NotebookNode(nbformat.v4.new_notebook(), cells=cells))[0]
        return Markup(_TO_LEVEL_FOUR.sub(r"<\1h4", html))

    def _exhibited(self, output: NotebookNode, chapter: str) -> NotebookNode:
        about = output.metadata.shape_space
        series = f"{about.kind.capitalize()} {chapter}"
        self._numbers[series] += 1
        number = f"{series}.{self._numbers[series]}"
        anchor = re.sub(r"[^\w-]", "_", f"{about.kind}-{about.name}")
        if anchor in self.exhibits:  # a notebook of the study's own may use a name twice
            anchor += f"-{len(self.exhibits)}"
        if about.kind == "figure":
            file, content = figure_file(self._output / "figures", about.name, b64decode(output.data["image/png"]))
            exhibit = Exhibit(anchor, number, about, content, file)
        else:
            html, file = output.data["text/html"], f"{about.name}.csv"
            download = table_file(self._output / "shown" / file, about.digest)
            exhibit = Exhibit(anchor, number, about, html[html.index("<table>") : -len("</figure>")], file, download)
        self.exhibits[anchor] = exhibit
        return nbformat.v4.new_output("display_data", {"text/html": self._template.render(exhibit=exhibit)})


def _kind(output: NotebookNode) -> str:
    return output.get("metadata", {}).get("shape_space", {}).get("kind", "")


def _sections(cells: list[NotebookNode]) -> list[list[NotebookNode]]:
    sections: list[list[NotebookNode]] = [[]]
    for cell in cells:
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            sections.append([])
        sections[-1].append(cell)
    return sections


def _was_skipped(section: list[NotebookNode]) -> bool:
    is_first = not section or not section[0].source.startswith("## ")
    return not is_first and {_kind(output) for cell in section for output in cell.get("outputs", [])} == {"skip"}


def _advice(study: Study, notebooks: list[Notebook]) -> list[tuple[str, str]]:
    """Each question that the study could answer with more data, and what that takes."""
    if study.documents:
        return []
    wanting = [(one.question, one.lacking(study)) for one in notebooks if "documents" not in one.needs]
    wanting += [
        ("Do groups of raters differ?", [] if study.has("groups") else ["groups"]),
        ("Does a model of your own predict the judgements?", [] if study.has("predictors") else ["predictors"]),
    ]
    return [(question, listing(HOW_TO_ADD[part] for part in parts)) for question, parts in wanting if parts]


def _with_parameters_as_run(cells: list[NotebookNode]) -> list[NotebookNode]:
    """papermill adds a cell of values after the defaults. The page gets that one, and the defaults that it leaves."""
    injected = next(cell for cell in cells if "injected-parameters" in cell.metadata.get("tags", []))
    if (defaults := next(filter(is_parameters_cell, cells), None)) is None:
        return cells
    given = {line.partition(" = ")[0] for line in injected.source.splitlines()}
    left = [line for line in defaults.source.splitlines() if line.partition(" = ")[0] not in given]
    defaults.source = "\n".join([*left, "", injected.source.rstrip()])
    return [cell for cell in cells if cell is not injected]
