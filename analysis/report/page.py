"""One HTML file that holds the whole report and loads nothing from the network."""

import base64
import io
import zipfile
from importlib.resources import files
from pathlib import Path
from typing import Any

import nbformat
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from nbconvert import HTMLExporter

from analysis.measures.dimensionality import focus_dimensions
from analysis.measures.spaces import map_dimensions
from analysis.measures.structure import has_structure, is_trusted
from analysis.pipeline.run import Run
from analysis.pipeline.tables import read_table, table_bytes
from analysis.report import cautions, findings
from analysis.report.catalogue import Notebook, notebooks
from analysis.report.explorer import explorer_data
from analysis.report.folder import PAGE
from analysis.report.methods import methods_paragraph
from analysis.study.model import HOW_TO_ADD
from analysis.study.summary import describe
from analysis.wording import listing

_TEMPLATES = Path(__file__).with_name("templates")


def write_page(run: Run) -> None:
    """Build index.html from the executed notebooks, tables and figures in the run's output folder."""
    pages = Environment(
        loader=FileSystemLoader(_TEMPLATES), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    exporter = HTMLExporter(template_name="basic", template_file=str(_TEMPLATES / "notebook.html.j2"))
    exporter.exclude_anchor_links = exporter.exclude_input_prompt = exporter.exclude_output_prompt = True
    study, claims = run.study, run.table("claims")
    page = pages.get_template("page.html.j2").render(
        study=study,
        facts=describe(study),
        cautions=opening_cautions(run),
        summary=_summary(run),
        over_conditions=findings.over_conditions(study),
        map_caption=_map_caption(run),
        verdicts=[] if claims is None else findings.verdicts(claims, study),
        claims=[] if claims is None else claims.to_dict("records"),
        figures={path.stem: _address(path.read_bytes(), "image/svg+xml") for path in run.output.glob("figures/*.svg")},
        methods=methods_paragraph(run),
        downloads=_downloads(run.output),
        chapters=[_chapter(run, notebook, exporter) for notebook in notebooks()],
        explorer=explorer_data(run),
        plotly=files("plotly").joinpath("package_data/plotly.min.js").read_text(encoding="utf-8"),
    )
    (run.output / PAGE).write_text(page, encoding="utf-8")


def opening_cautions(run: Run) -> list[str]:
    """What a reader must know before any result."""
    if not run.study.ratings:
        return []
    sentences = [
        cautions.no_structure(run.table("structure")),
        cautions.opposed_raters(run.table("ceiling")),
        cautions.level(run.study, run.table("stress"), run.table("item_stress")),
    ]
    if sentences[0] and run.study.claims is not None:
        sentences[0] += " The study's own claims are judged by their criteria alone, which noise can meet."
    return list(filter(None, sentences))


def _summary(run: Run) -> list[str]:
    if run.study.documents:
        return findings.terms(run.table("terms"), run.table("term_groups"), run.parameters.false_discovery_rate)
    stress, structure, dimensionality = map(run.table, ("stress", "structure", "dimensionality"))
    if not has_structure(structure):
        return []
    sentences = [
        findings.dimensionality(run.study, dimensionality, structure),
        cautions.degeneracy(stress),
        cautions.search(stress),
    ]
    if run.study.claims is not None and (robustness := run.table("robustness")) is not None:
        sentences += [
            "Rated features were then sought as directions, and scored by kappa.",
            findings.significance(robustness),
        ]
    if (mapping := run.table("mapping")) is not None:
        sentences.append(findings.mapping(mapping, dimensionality))
    return sentences


def _map_caption(run: Run) -> str:
    if not run.study.ratings:
        return ""
    shown, focus = map_dimensions(run.parameters.dimensions), focus_dimensions(run.table("dimensionality"))
    sentences = [f"The {shown}-D space, on its first two axes." if shown > 2 else f"The {shown}-D space."]
    if not is_trusted(run.table("stress"), run.table("structure"), shown):
        return f"{sentences[0]} The ratings do not support this layout."
    sentences.append("Items that were rated alike tend to lie close together.")
    if run.study.has("features"):
        sentences.append(
            "A feature that beats chance here gets an arrow, as long as its correlation with that direction."
        )
        if run.study.claims is None and (shown != focus or shown > 2):
            sentences.append(
                f"The claims are judged in the whole {focus}-D space, where a direction can be stronger or weaker."
            )
    return " ".join(sentences)


def _chapter(run: Run, notebook: Notebook, exporter: HTMLExporter) -> dict[str, Any]:
    chapter = {"name": notebook.name, "question": notebook.question, "body": None}
    if lacking := [part for part in notebook.needs if not run.study.has(part)]:
        return chapter | {"advice": _advice(lacking)}
    executed = nbformat.read(run.output / "notebooks" / notebook.path.name, as_version=4)
    executed.cells = _with_parameters_as_run(executed.cells)
    return chapter | {"body": exporter.from_notebook_node(executed)[0]}


def _advice(lacking: list[str]) -> str:
    """A study has ratings or documents, so neither can be added to the other."""
    if "documents" in lacking:
        return "It is for studies of texts, and this one has ratings."
    if "ratings" in lacking:
        return "It is for studies of ratings, and this one has texts."
    return f"To get it, add {listing(HOW_TO_ADD[part] for part in lacking)}."


def _with_parameters_as_run(cells: list[nbformat.NotebookNode]) -> list[nbformat.NotebookNode]:
    """papermill adds a cell of values after the defaults. The page gets that one, and the defaults that it leaves."""
    defaults, injected = (
        next(cell for cell in cells if tag in cell.metadata.get("tags", []))
        for tag in ("parameters", "injected-parameters")
    )
    given = {line.partition(" = ")[0] for line in injected.source.splitlines()}
    left = [line for line in defaults.source.splitlines() if line.partition(" = ")[0] not in given]
    defaults.source = "\n".join([injected.source.rstrip(), *left])
    return [cell for cell in cells if cell is not injected]


def _downloads(output: Path) -> list[tuple[str, str]]:
    downloads = []
    for name, patterns in (("tables.zip", ("tables/*.csv", "spaces/*.csv")), ("figures.zip", ("figures/*.svg",))):
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for path in sorted(path for pattern in patterns for path in output.glob(pattern)):
                member = zipfile.ZipInfo(path.relative_to(output).as_posix())
                archive.writestr(member, _without_rater_ids(path), zipfile.ZIP_DEFLATED)
        downloads.append((name, _address(content.getvalue(), "application/zip")))
    return downloads


def _without_rater_ids(path: Path) -> bytes:
    """A file's content. A table with raters gets their numbers in place of their ids."""
    content = path.read_bytes()
    if path.suffix != ".csv" or b"rater" not in content.partition(b"\n")[0].split(b","):
        return content
    table = read_table(path)
    return table_bytes(table.assign(rater=table["number"]).drop(columns="number"))


def _address(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
