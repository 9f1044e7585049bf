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

from analysis.pipeline.run import Run
from analysis.report import findings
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
        summary=_summary(run),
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


def _summary(run: Run) -> list[str]:
    if run.study.documents:
        return findings.terms(run.table("terms"), run.table("term_groups"), run.parameters.false_discovery_rate)
    sentences = [findings.dimensionality(run.table("dimensionality")), findings.search_warnings(run.table("stress"))]
    if (robustness := run.table("robustness")) is not None:
        sentences += [
            "Rated features were then sought as directions, and scored by kappa.",
            findings.significance(robustness),
        ]
    if (mapping := run.table("mapping")) is not None:
        sentences.append(findings.mapping(mapping, run.table("dimensionality")))
    return sentences


def _chapter(run: Run, notebook: Notebook, exporter: HTMLExporter) -> dict[str, Any]:
    chapter = {"name": notebook.name, "question": notebook.question, "body": None}
    if lacking := [HOW_TO_ADD[part] for part in notebook.needs if not run.study.has(part)]:
        return chapter | {"lacking": listing(lacking)}
    executed = nbformat.read(run.output / "notebooks" / notebook.path.name, as_version=4)
    # The injected cell holds a path on the author's machine; provenance.json has the parameters.
    executed.cells = [cell for cell in executed.cells if "injected-parameters" not in cell.metadata.get("tags", [])]
    return chapter | {"body": exporter.from_notebook_node(executed)[0]}


def _downloads(output: Path) -> list[tuple[str, str]]:
    downloads = []
    for name, patterns in (("tables.zip", ("tables/*.csv", "spaces/*.csv")), ("figures.zip", ("figures/*.svg",))):
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for path in sorted(path for pattern in patterns for path in output.glob(pattern)):
                archive.writestr(
                    zipfile.ZipInfo(path.relative_to(output).as_posix()), path.read_bytes(), zipfile.ZIP_DEFLATED
                )
        downloads.append((name, _address(content.getvalue(), "application/zip")))
    return downloads


def _address(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
