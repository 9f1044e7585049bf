"""The whole report, through the command, from an installed wheel, and in a browser."""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile

import nbformat
import pytest
from bs4 import BeautifulSoup

import analysis
from analysis.report.catalogue import Notebook, notebooks
from analysis.report.execution import Executor
from tests.made import COMMAND, NAMES, ROOT, shape_space, write_awkward_study


def contents(folder):
    return {path: path.read_bytes() for path in folder.glob("[!.]*/*")} | {"page": (folder / "index.html").read_bytes()}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Made by two runs at once, through a path that is hard to quote."""
    study = write_awkward_study(tmp_path_factory.mktemp("report") / "mé {and} $you")
    command = [COMMAND, "report", study, "--out", study / "out"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) for _ in range(2)]
    said = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], said
    assert sum("Nothing has changed" in text for text in said) == 1
    assert not any("Warning" in text for text in said), said
    return study / "out"


def test_the_folder_keeps_the_contract(report):
    contract = {
        "stress": "dimensions stress",
        "directions": "feature condition dimensions model kappa spearman",
        "distances": "predictor dimensions tau",
        "regions": "dimensions overlap size",
        "robustness": "feature condition dimensions kappa_held_out kappa_chance p_value kappa_low kappa_high",
        "hyperplanes": "learner feature condition dimensions kappa_held_out margin angle",
        "claims": "claim published rerun verdict verdict_held_out",
    }
    for name, columns in contract.items():
        assert set(columns.split()) <= set(analysis.read_table(report / f"tables/{name}.csv")), name
    assert set(analysis.read_table(report / "spaces/3D.csv")["item"]) == set(NAMES)
    assert json.loads((report / "provenance.json").read_text())["parameters"]["n_init"] == 16
    assert str(report.parents[1]) not in (report / "index.html").read_text()
    assert "$x^$" in (report / "figures/map.svg").read_text()
    for path in report.glob("notebooks/*.ipynb"):
        assert '"stream"' not in path.read_text(), f"{path.name} printed something"


@pytest.mark.slow
def test_a_killed_or_failed_run_leaves_the_last_report_whole(report):
    before = contents(report)
    with subprocess.Popen([COMMAND, "report", report.parent, "--out", report, "-p", "seed", "1"]) as run:
        while not list(report.glob(".shape-space-run-*/output/tables/*")) and run.poll() is None:
            time.sleep(0.05)
        run.kill()
    assert shape_space("report", report.parent, "--out", report, "-p", "dimensions", "[40]").returncode == 1
    assert contents(report) == before
    assert "Nothing has changed" in shape_space("report", report.parent, "--out", report).stderr


def test_a_failing_notebook_gives_a_short_message_and_its_path(tmp_path):
    cell = nbformat.v4.new_code_cell("1 / 0")
    about = {"kernelspec": {"name": "python3", "language": "python", "display_name": ""}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=about), tmp_path / "99_x.ipynb")
    (tmp_path / "run").mkdir()
    with pytest.raises(analysis.StudyError) as raised, Executor(tmp_path / "run", {}) as executor:
        executor.run_all([Notebook(tmp_path / "99_x.ipynb", "", [], 0)], {}, print)
    assert str(raised.value).splitlines() == [
        "99_x failed: ZeroDivisionError: division by zero",
        f"The executed notebook is {tmp_path / 'run/99_x.ipynb'}",
    ]


@pytest.mark.slow
def test_without_the_published_folder_and_with_few_dimensions(tmp_path):
    study = shutil.copytree(ROOT / "data/shapes", tmp_path / "shapes", ignore=shutil.ignore_patterns("published"))
    result = shape_space(
        "report", study, "-p", "dimensions", "[2, 3]", "-p", "n_init", 16, "-p", "n_resamples", 4, cwd=tmp_path
    )
    assert result.returncode == 0, result.stderr
    claims, stress = (
        analysis.read_table(tmp_path / f"reports/shapes/tables/{name}.csv") for name in ("claims", "stress")
    )
    assert stress[["dimensions", "starts"]].to_numpy().tolist() == [[2, 16], [3, 16]]
    assert list(claims["verdict"][:5]) == ["not judged", "holds", "holds", "holds", "not judged"]
    assert claims["rerun"][0] == "needs 1-D, which this run lacks"
    assert set(claims["published"]) == {""}


@pytest.mark.slow
def test_a_wheel_runs_a_bare_matrix_from_a_folder_with_its_own_analysis_py(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site := tmp_path / "site")
    installed = set(site.rglob("*"))
    (tmp_path / "analysis.py").write_text("raise SystemExit('the wrong analysis')")
    (tmp_path / "m.txt").write_text("1\n2 3\n4 5 6\n7 2 8 3\n5 9 1 4 6\n3 8 7 2 9 1\n6 4 5 7 1 8 2")
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert "26,550" in shape_space("check", "shapes", **options).stdout
    assert (site / "analysis/bundled/docs/methods.md").is_file()
    assert {path.name for path in site.glob("analysis/bundled/notebooks/*")} == {one.path.name for one in notebooks()}
    shape_space("new", ".", "--ratings", "m.txt", "--ratings-are", "dissimilarities", **options)
    result = shape_space("report", ".", "--out", "out", **options)
    assert result.returncode == 0, result.stderr
    assert "in the space?</b> Add a table with one column" in (tmp_path / "out/index.html").read_text()
    written = set(site.rglob("*")) - installed
    assert any(path.suffix == ".nbi" for path in written)  # so it was this copy that ran
    assert all("__pycache__" in path.parts for path in written)


def test_the_page_leads_with_its_owners_questions_and_has_no_empty_part(report):
    page = BeautifulSoup((report / "index.html").read_text(encoding="utf-8"), "html.parser")
    assert [link.text for link in page.select("header dt a")] == [
        "How many dimensions?",
        "Which raters stand out?",
        "How many raters are needed?",
        "Which features are directions?",
        "Do the categories cluster?",
    ]
    assert "These data give no evidence for random." in page.header.text
    chosen = analysis.read_table(report / "tables/dimensionality.csv").query("chosen")["dimensions"].item()
    assert f"The items in the {chosen}-D space" in page.select_one("#how-many figcaption").text
    for script in page.select("script, pre"):
        script.decompose()
    assert not re.search(
        r"Skipped|Beside the published|published claims|Circular features|Do the groups differ", page.text
    )
    assert "Published" not in page.select_one("#claims").text
    assert "A normal vector" in page.select_one("#appendix details:not([open])").text
    assert "A normal vector" not in page.select_one("#notebooks").text


def test_every_figure_and_table_has_a_caption_of_its_own_and_a_cut_one_says_so(report):
    page = BeautifulSoup((report / "index.html").read_text(encoding="utf-8"), "html.parser")
    assert all(one.find_parent("figure") for one in page.select(".chapter img, .chapter table"))
    captions = [figure.figcaption.contents[1].strip() for figure in page.select(".chapter figure")]
    assert len(set(captions)) == len(captions) > 40
    assert min(map(len, captions)) > 20
    cut = page.select_one("#table-named_coordinates")
    assert "The first 8 of 16 rows" in cut.figcaption.text
    assert cut.select_one("a[download]")["href"].endswith(
        base64.b64encode((report / "shown/named_coordinates.csv").read_bytes()).decode()
    )
    assert set(analysis.read_table(report / "shown/named_coordinates.csv")["item"]) == set(NAMES)
    for row in page.select(".claims tbody tr"):
        assert [page.find(id=link["href"][1:])["class"] for link in row.td.select("a")] == [["figure"], ["table"]]
