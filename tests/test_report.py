"""The whole report, through the command, from an installed wheel, and in a browser."""

import json
import os
import shutil
import subprocess
import sys
import time
import zipfile

import nbformat
import numpy as np
import pytest

import analysis
from analysis.report.catalogue import Notebook, notebooks
from analysis.report.execution import Executor
from tests.made import COMMAND, ROOT, shape_space, tables, write_study

HOSTILE = "</script><b>x"
NAMES = [HOSTILE, "NA", "007", "$x^$", "=1+1", "_Äpfel", "东京", "a very long name " * 5 + "end", *"abcdefgh"]
QUICK = "[parameters]\ndimensions = [1, 2, 3]\nn_init = 16\nn_permutations = 99\nn_resamples = 8\n"


def contents(folder):
    return {path: path.read_bytes() for path in folder.glob("[!.]*/*")} | {"page": (folder / "index.html").read_bytes()}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Made by two runs at once, through a path that is hard to quote."""
    frames = tables(axes=3, names=NAMES)
    frames["features"] = frames["features"].rename(columns={"f0": "<i>$size$"})
    frames["features"]["random"] = np.random.default_rng(1).normal(size=len(NAMES))
    frames["items"]["category"] = frames["items"]["category"].replace({"x": "<img src=x>"})
    study = write_study(tmp_path_factory.mktemp("report") / "mé {and} $you", frames, 'title = "<u>T"\n' + QUICK)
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
    with pytest.raises(analysis.StudyError) as raised:
        Executor(tmp_path / "run", {}).run_all([Notebook(tmp_path / "99_x.ipynb", "", [], 0)], {}, 1, print)
    assert str(raised.value).splitlines() == [
        "99_x failed: ZeroDivisionError: division by zero",
        f"The executed notebook is {tmp_path / 'run/99_x.ipynb'}",
    ]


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
    assert (
        "05_directions was skipped. To get it, add a table with one column" in (tmp_path / "out/index.html").read_text()
    )
    written = set(site.rglob("*")) - installed
    assert any(path.suffix == ".nbi" for path in written)  # so it was this copy that ran
    assert all("__pycache__" in path.parts for path in written)


@pytest.fixture(scope="module")
def page(report):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--enable-unsafe-swiftshader"]
        page, faults = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page(), []
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request", lambda request: request.url.startswith(("file:", "data:", "blob:")) or faults.append(request.url)
        )
        page.goto((report / "index.html").as_uri())
        page.faults = faults
        yield page


def traces(page):
    return page.evaluate("document.getElementById('plot').data.map((trace) => trace.meta || trace.type)")


def test_the_explorer_with_real_clicks(page, report):
    page.select_option("#dimensions", "3")
    page.select_option("#axis-y", label="dimension 3")
    page.check("#show-hulls")
    assert sorted(trace for trace in traces(page) if trace != "direction") == ["hull"] * 2 + ["scatter"] * 2
    page.uncheck("#show-directions")
    page.locator("#plot .point").first.click(force=True)
    page.wait_for_selector("#by-rating li")
    page.fill("#find", HOSTILE)
    space = analysis.read_table(report / "spaces/3D.csv").set_index("item")
    by_distance = ((space - space.loc[HOSTILE]) ** 2).sum(axis=1).drop(HOSTILE).nsmallest(3)
    by_rating = analysis.load_study(report.parent).dissimilarities[HOSTILE].drop(HOSTILE).nsmallest(3)
    assert page.locator("#by-distance button").all_text_contents()[:3] == list(by_distance.index)
    assert page.locator("#by-rating button").all_text_contents()[:3] == list(by_rating.index)
    page.select_option("#colour", label="<i>$size$")
    assert {HOSTILE, "<i>$size$"} <= set(page.locator("#plot text").all_text_contents())
    page.check("#show-3d")
    page.wait_for_selector("#plot canvas")
    box = page.locator("#plot").bounding_box()
    page.mouse.move(box["x"] + 300, box["y"] + 300)
    page.mouse.down()
    page.mouse.move(box["x"] + 420, box["y"] + 330, steps=4)
    page.mouse.up()
    assert "scatter3d" in traces(page)
    page.select_option("#dimensions", "1")
    assert "scatter" in traces(page)
    assert page.faults == []


def test_the_explorers_lines_show_their_strength_in_the_view(page, report):
    page.reload()
    page.select_option("#dimensions", "3")
    page.select_option("#axis-x", label="f1")
    page.select_option("#axis-y", label="f2")
    lines = page.evaluate("document.getElementById('plot').data.filter((trace) => trace.meta === 'direction')")
    tips = {line["text"][1]: np.array([line["x"][1], line["y"][1]]) for line in lines}
    assert {"<b>f1</b>", "<b>f2</b>"} <= tips.keys()
    named = analysis.read_table(report / "tables/named_coordinates.csv").query("dimensions == 3")
    view = named.pivot(index="item", columns="feature", values="position")[["f1", "f2"]]
    strength = (view @ tips["<b>f1</b>"]).corr(analysis.load_study(report.parent).mean_features["f1"])
    assert np.linalg.norm(tips["<b>f1</b>"]) / np.linalg.norm(view, axis=1).max() == pytest.approx(strength, abs=0.002)
    key = page.locator("#arrow-key").text_content()
    assert "(not shown to be a direction in this space): random." in key
    assert len(lines) == 3 or "(too faint along these axes): <i>$size$." in key


def test_names_stay_text_and_the_page_fits_a_phone(page):
    assert page.locator("header h1").text_content() == "<u>T"
    assert page.locator("u, i, img[src=x]").count() == 0
    with page.expect_download() as download:
        page.click("text=tables.zip")
    assert "spaces/2D.csv" in zipfile.ZipFile(download.value.path()).namelist()
    page.set_viewport_size({"width": 375, "height": 700})
    page.wait_for_function("document.documentElement.scrollWidth <= 375")
    assert page.faults == []
