"""One HTML file that holds the whole report and loads nothing from the network."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from analysis.report import cautions, findings, opening
from analysis.report.catalogue import Notebook, edited
from analysis.report.chapters import TEMPLATES, Book
from analysis.report.downloads import archives
from analysis.report.explorer import explorer_data
from analysis.report.folder import PAGE
from analysis.report.methods import methods_paragraph
from analysis.study.summary import describe
from analysis.tables import Tables

_PICTURES_ON_TOP = 8
# For each kind of claim, the figure and the table that show its test. Of several, the first that the page has.
_EVIDENCE = {
    "kappa": (["kappa_with_chance"], ["kappa"]),
    "misplaced": (["plane_with_directions", "map_with_directions"], ["misplaced"]),
    "tau": (["distances"], ["distances"]),
    "regions": (["regions"], ["regions"]),
    "baseline": (["predictors"], ["published_baselines", "metrics"]),
    "dimensionality": (["dimensionality"], ["dimensionality"]),
    "circle": ([], ["circles"]),
}
_OF_THE_CHOSEN_SPACE = {"kappa": (["features"], ["features"])}  # where a study has no claims of its own


def write_page(tables: Tables, notebooks: list[Notebook], output: Path) -> None:
    """Build index.html from the executed notebooks, tables and figures in `output`."""
    pages = Environment(
        loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    study = tables.study
    book = Book(study, notebooks, output, pages.get_template("exhibit.html.j2"))
    claims = tables.table("claims")
    ran = [chapter.notebook for chapter in book.chapters]
    explorer = explorer_data(tables)
    pictures = explorer["pictures"] or []
    evidence = _EVIDENCE if study.claims else _EVIDENCE | _OF_THE_CHOSEN_SPACE
    page = pages.get_template("page.html.j2").render(
        study=study,
        facts=describe(study),
        cautions=list(filter(None, [*opening.banners(tables), cautions.own_code(edited(ran))])),
        studied=opening.what_was_studied(study),
        examples=list(zip(study.items, pictures, strict=False))[:: 1 + len(pictures) // _PICTURES_ON_TOP],
        answers=opening.answers(tables),
        glossary=opening.glossary(study),
        over_conditions=findings.over_conditions(study),
        tally=opening.tally(claims, study) if study.claims and claims is not None else "",
        verdicts=[] if claims is None else findings.verdicts(claims, study),
        claims=[] if claims is None else claims.to_dict("records"),
        evidence={kind: book.first_of(*names) for kind, names in evidence.items()},
        methods=methods_paragraph(tables),
        downloads=archives(output, study.raters),
        book=book,
        explorer=explorer,
    )
    (output / PAGE).write_text(page, encoding="utf-8")
