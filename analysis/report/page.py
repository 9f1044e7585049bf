"""One HTML file that holds the whole report and loads nothing from the network."""

import base64
import io
import zipfile
from importlib.resources import files
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from nbconvert import HTMLExporter

from analysis.exports import read_table, table_bytes
from analysis.report import cautions, findings, groups, links, predictors, sampling
from analysis.report.catalogue import Notebook, edited, is_parameters_cell
from analysis.report.explorer import explorer_data
from analysis.report.folder import PAGE
from analysis.report.methods import methods_paragraph
from analysis.steps.dimensionality import chosen_dimensions, focus_dimensions
from analysis.steps.held_out import chance_score
from analysis.steps.spaces import map_dimensions
from analysis.steps.structure import has_structure, is_trusted
from analysis.study.model import HOW_TO_ADD, Study
from analysis.study.summary import describe, what_people_did, what_was_given
from analysis.study.tasks import RATINGS
from analysis.tables import Tables
from analysis.wording import listing

_TEMPLATES = Path(__file__).with_name("templates")


def write_page(tables: Tables, notebooks: list[Notebook], output: Path) -> None:
    """Build index.html from the executed notebooks, tables and figures in `output`."""
    pages = Environment(
        loader=FileSystemLoader(_TEMPLATES), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    exporter = HTMLExporter(template_name="basic", template_file=str(_TEMPLATES / "notebook.html.j2"))
    exporter.exclude_anchor_links = exporter.exclude_input_prompt = exporter.exclude_output_prompt = True
    study = tables.study
    claims = tables.table("claims")
    ran = [notebook for notebook in notebooks if not notebook.lacking(study)]
    page = pages.get_template("page.html.j2").render(
        study=study,
        facts=describe(study),
        cautions=list(filter(None, [*opening_cautions(tables), cautions.own_code(edited(ran))])),
        summary=_summary(tables),
        over_conditions=findings.over_conditions(study),
        map_caption=_map_caption(tables),
        verdicts=[] if claims is None else findings.verdicts(claims, study),
        claims=[] if claims is None else claims.to_dict("records"),
        figures={path.stem: _address(path.read_bytes(), "image/svg+xml") for path in output.glob("figures/*.svg")},
        methods=methods_paragraph(tables),
        downloads=_downloads(output),
        chapters=[_chapter(study, notebook, output, exporter) for notebook in notebooks],
        explorer=explorer_data(tables),
        plotly=files("plotly").joinpath("package_data/plotly.min.js").read_text(encoding="utf-8"),
    )
    (output / PAGE).write_text(page, encoding="utf-8")


def opening_cautions(tables: Tables) -> list[str]:
    """What a reader must know before any result."""
    if not tables.study.judgements:
        return []
    sentences = [
        cautions.no_structure(tables.table("structure"), tables.study.task),
        cautions.opposed_raters(tables.study, tables.table("ceiling"), tables.table("raters")),
        cautions.flagged_raters(tables.table("raters"), tables.study),
        cautions.level(tables.study, tables.table("stress"), tables.table("item_stress")),
    ]
    if sentences[0] and tables.study.claims is not None:
        sentences[0] += " The study's own claims are judged by their criteria alone, which noise can meet."
    return list(filter(None, sentences))


def _summary(tables: Tables) -> list[str]:
    if tables.study.documents:
        return findings.terms(
            tables.table("terms"), tables.table("term_groups"), tables.parameters.false_discovery_rate
        )
    stress, structure, dimensionality = map(tables.table, ("stress", "structure", "dimensionality"))
    if not has_structure(structure):
        return [_what_was_scaled(tables.study)]
    sentences = [
        _what_was_scaled(tables.study),
        findings.dimensionality(dimensionality, structure, tables.study.task),
        cautions.degeneracy(stress),
        cautions.search(stress),
    ]
    if tables.study.has("groups"):
        sentences += groups.comparison(*map(tables.table, ("groups", "stretches", "stretch_positions")))
    if tables.study.predictors:
        scores, tests = tables.table("predictors"), tables.table("predictor_tests")
        sentences += predictors.winners(
            scores[scores["group"] == ""], tests, tables.study.task, chance_score(tables.study)
        )
    if tables.study.task != RATINGS and (ceiling := tables.table("ceiling"))["lower"].notna().all():
        sentences.append(findings.agreement(ceiling, tables.study.require("judgements")))
    if tables.study.has("raters") and chosen_dimensions(dimensionality):
        raters = len(tables.study.require("raters"))
        sentences.append(sampling.raters_needed(tables.table("recovery"), tables.table("raters_needed"), raters))
    if tables.study.claims is not None and (robustness := tables.table("robustness")) is not None:
        sentences += [
            "Rated features were then sought as directions, and scored by kappa.",
            findings.significance(robustness),
        ]
    if (mapping := tables.table("mapping")) is not None:
        sentences.append(findings.mapping(mapping, dimensionality))
    return sentences


def _what_was_scaled(study: Study) -> str:
    own = study.require("judgements")
    items = f"{'between' if study.task == RATINGS else 'of'} {len(study.items):,} items"
    scaled = f"{what_was_given(own)} {items} were scaled into spaces in which distance stands for dissimilarity."
    return scaled if study.task == RATINGS else f"{scaled} {what_people_did(own)}"


def _map_caption(tables: Tables) -> str:
    if not tables.study.judgements:
        return ""
    shown = map_dimensions(tables.parameters.dimensions)
    focus = focus_dimensions(tables.table("dimensionality"))
    sentences = [f"The {shown}-D space, on its first two axes." if shown > 2 else f"The {shown}-D space."]
    if not is_trusted(tables.table("stress"), tables.table("structure"), shown):
        return f"{sentences[0]} The {tables.study.task.name} do not support this layout."
    sentences.append(f"Items that were {tables.study.task.found_alike} tend to lie close together.")
    if tables.study.has("features"):
        sentences.append(
            "A feature that beats chance here gets an arrow, as long as its correlation with that direction."
        )
        if tables.study.claims is None and (shown != focus or shown > 2):
            sentences.append(
                f"The claims are judged in the whole {focus}-D space, where a direction can be stronger or weaker."
            )
    return " ".join(sentences)


def _chapter(study: Study, notebook: Notebook, output: Path, exporter: HTMLExporter) -> dict[str, Any]:
    chapter = {"name": notebook.name, "question": notebook.question, "body": None}
    if lacking := notebook.lacking(study):
        return chapter | {"advice": _advice(lacking, study)}
    executed = nbformat.read(output / "notebooks" / notebook.path.name, as_version=4)
    links.for_page(executed)
    executed.cells = _with_parameters_as_run([cell for cell in executed.cells if _concerns(cell, study)])
    return chapter | {"body": exporter.from_notebook_node(executed)[0]}


def _concerns(cell: nbformat.NotebookNode, study: Study) -> bool:
    """A cell may be about some `tasks` alone."""
    return study.task.name in cell.metadata.get("tasks", [study.task.name])


def _advice(lacking: list[str], study: Study) -> str:
    """A study has judgements or documents, so neither can be added to the other."""
    if "documents" in lacking:
        return f"It is for studies of texts, and this one has {study.task.name}."
    if study.documents and {"judgements", "ratings", "choices"}.intersection(lacking):
        return "It is for studies of judgements, and this one has texts."
    return f"To get it, add {listing(HOW_TO_ADD[part] for part in lacking)}."


def _with_parameters_as_run(cells: list[nbformat.NotebookNode]) -> list[nbformat.NotebookNode]:
    """papermill adds a cell of values after the defaults. The page gets that one, and the defaults that it leaves."""
    injected = next(cell for cell in cells if "injected-parameters" in cell.metadata.get("tags", []))
    if (defaults := next(filter(is_parameters_cell, cells), None)) is None:
        return cells
    given = {line.partition(" = ")[0] for line in injected.source.splitlines()}
    left = [line for line in defaults.source.splitlines() if line.partition(" = ")[0] not in given]
    defaults.source = "\n".join([*left, "", injected.source.rstrip()])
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
    numbers = table.pop("number") if "number" in table else pd.factorize(table["rater"])[0] + 1
    return table_bytes(table.assign(rater=numbers))


def _address(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
