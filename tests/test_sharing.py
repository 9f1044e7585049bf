"""What gets passed on holds no rater and no path, and does not depend on how the machine is set up."""

import base64
import html
import io
import json
import os
import re
import subprocess
import sys
import zipfile

import nbformat
import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from PIL import Image

import analysis
from analysis.disk import file_digest
from analysis.report.aliases import with_paths, without_paths
from analysis.report.anonymity import with_rater_numbers
from analysis.report.catalogue import Notebook
from analysis.report.downloads import figure_file, table_file
from analysis.report.execution import Executor
from tests.made import shape_space, tables

SECRETS = ("private-folder", "example.org", "Zebedee")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """One file per rater, named after them, run by a user whose settings would wreck a notebook."""
    home = tmp_path_factory.mktemp("home")
    (study := home / SECRETS[0]).mkdir()
    for rater, own in tables(10)["ratings"].groupby("rater"):
        own.drop(columns="rater").assign(**{"Zebedee's remarks": "x"}).to_csv(study / f"{rater}@example.org.csv")
    (study / "study.toml").write_text(
        f'title = "Birds"\nratings = "*.csv"\nratings_are = "dissimilarities"\npublished = "{study / "absent"}"\n'
        "[parameters]\nn_init = 4\nn_resamples = 4\n"
    )
    (elsewhere := home / "elsewhere").mkdir()
    wander = f"import os; os.chdir({str(elsewhere)!r})"
    (home / "ipython/profile_default/startup").mkdir(parents=True)
    (home / "ipython/profile_default/startup/00.py").write_text(wander)
    (home / "ipython/profile_default/ipython_config.py").write_text(f"c.InteractiveShellApp.exec_lines = [{wander!r}]")
    (home / "startup.py").write_text(wander)
    (home / "matplotlibrc").write_text("text.usetex: True\nsavefig.format: pdf\nnonsense: 1\n")
    settings = {"IPYTHONDIR": "ipython", "PYTHONSTARTUP": "startup.py", "MATPLOTLIBRC": "matplotlibrc"}
    environment = os.environ | {name: str(home / path) for name, path in settings.items()} | {"MPLBACKEND": "nonsense"}
    result = shape_space("report", study, "--out", home / "out", env=environment)
    assert result.returncode == 0, result.stderr
    assert "Zebedee" in result.stderr  # the owner is told
    assert "Warning" not in result.stderr
    return home / "out"


def unpacked(content):
    """A file's text, and that of all that it embeds."""
    yield html.unescape(content.decode(errors="replace"))
    if zipfile.is_zipfile(io.BytesIO(content)):
        archive = zipfile.ZipFile(io.BytesIO(content))
        for name in archive.namelist():
            yield from unpacked(archive.read(name))
    for embedded in re.findall(rb'="data:[\w/+]+;base64,([\w+/=]+)"', content):
        yield from unpacked(base64.b64decode(embedded))


def test_the_page_figures_and_notebooks_name_no_rater_and_no_path(report):
    shared = [report / "index.html", *report.glob("figures/*"), *report.glob("notebooks/*")]
    texts = [text for path in shared for text in unpacked(path.read_bytes())]
    assert [secret for secret in (*SECRETS, str(report.parent), sys.prefix) if secret in "".join(texts)] == []
    raters = pd.read_csv(
        io.StringIO(next(text for text in texts if text.startswith("rater,") and "with_others" in text))
    )
    on_disk = analysis.read_table(report / "tables/raters.csv")
    assert list(on_disk["rater"]) == [f"r{at}@example.org.csv" for at in range(4)]
    assert list(raters["rater"]) == list(on_disk["number"]) == [1, 2, 3, 4]
    assert list(raters["with_others"]) == pytest.approx(list(on_disk["with_others"]))


def test_the_folded_code_shows_what_was_run(report):
    page = html.unescape((report / "index.html").read_text())
    assert set(re.findall(r'^study = "(.*?)"', page, re.MULTILINE)) == {"Birds"}
    assert set(re.findall(r"^n_init = (\w+)", page, re.MULTILINE)) == {"4"}


def test_links_on_the_page_and_in_the_executed_notebooks_lead_somewhere(report):
    page = (report / "index.html").read_text().partition('id="explorer-data"')[0]
    targets = {target for target in re.findall(r'href="([^"]*)"', page) if not target.startswith("data:")}
    assert "#02_spaces" in targets
    assert [target for target in targets if f'id="{target[1:]}"' not in page] == []
    for path in report.glob("notebooks/*.ipynb"):
        prose = "".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown")
        assert [target for target in re.findall(r"\]\((.*?)\)", prose) if not (path.parent / target).exists()] == []


def test_the_page_advises_nothing_that_would_be_refused(report):
    page = html.unescape((report / "index.html").read_text())
    assert 'features = "features.csv"' in page
    assert "documents =" not in page


def test_an_executed_notebook_can_be_run_again_where_it_lies(report, monkeypatch):
    monkeypatch.chdir(report / "notebooks")
    cell = {}
    for source in (one.source for one in nbformat.read("02_spaces.ipynb", 4).cells[1:3]):
        exec(source, cell)
    assert len(analysis.open_run(cell).study.items) == 10


def test_a_networks_folder_is_shown_by_its_name(tmp_path, monkeypatch, shapes):
    (workspace := tmp_path / "out/work").mkdir(parents=True)
    encoders = ["pixels", "facebook/dinov2-small", str(tmp_path / "models/mine")]
    shown = without_paths(shapes, tmp_path / "study.toml", {"encoders": encoders}, workspace)
    assert shown["encoders"] == [*encoders[:2], "mine"]
    monkeypatch.chdir(workspace)
    assert with_paths(shown) == {"encoders": encoders, "study": os.path.join("..", "..", "study.toml")}  # noqa: PTH118


def test_the_users_settings_change_nothing(report):
    assert (report / "figures/map.png").is_file()
    assert list((report.parent / "elsewhere").iterdir()) == []


def test_a_warning_goes_to_the_terminal_and_not_into_the_notebook(tmp_path):
    cell = nbformat.v4.new_code_cell("import warnings; warnings.warn('take' + 'care')")
    about = {"kernelspec": {"name": "python3", "language": "python", "display_name": ""}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=about), tmp_path / "99_x.ipynb")
    (tmp_path / "run").mkdir()
    with Executor(tmp_path / "run", {}) as executor:
        executor.run_all([Notebook(tmp_path / "99_x.ipynb", "", [], 0)], {}, print)
    assert "takecare" in executor.messages[0]
    assert "takecare" not in (tmp_path / "run/99_x.ipynb").read_text()


def write_font(path, name):
    """A font with one character and no bold face."""
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "sign"])
    builder.setupCharacterMap({0x10FF00: "sign"})
    builder.setupGlyf(dict.fromkeys([".notdef", "sign"], TTGlyphPen(None).glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys([".notdef", "sign"], (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": name, "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)


def test_fonts_without_a_bold_face_or_a_file_or_a_character_raise_no_warning(tmp_path):
    write_font(tmp_path / "thin.ttf", "Thin Sans")
    script = r"""
import json
from matplotlib import font_manager, rcParams
from analysis.plots import fonts
from analysis.plots.canvas import Canvas
font_manager.fontManager.addfont("thin.ttf")
font_manager.fontManager.ttflist.append(font_manager.FontEntry("removed.ttf", name="A Sans"))
fonts.use_fonts_for(["\U0010ff00\U0010ff01"])
axis = Canvas((6, 2)).ax
axis.set_title("\U0010ff00\U0010ff01")
axis.figure.savefig("figure.png")
print(json.dumps(rcParams["font.family"]))
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.stderr == ""
    assert json.loads(result.stdout) == ["DejaVu Sans", "Thin Sans"]


def test_a_users_table_gets_the_raters_own_numbers_and_keeps_its_other_columns():
    table = pd.DataFrame({"rater": ["c", "x", "a"], "number": [40, 41, 42]})
    for given in (table, table.set_index("rater")):
        numbered = with_rater_numbers(given, pd.Index(list("abc")))
        assert numbered.to_dict("list") == {"rater": [3, 4, 1], "number": [40, 41, 42]}


def test_a_file_that_another_notebook_replaced_is_not_passed_off_as_the_one_shown(report):
    own = (report / "figures/stress.png").read_bytes()
    assert figure_file(report / "figures", "stress", own)[0] == "stress.svg"
    for name in ("map", "absent"):
        file, address = figure_file(report / "figures", name, own)
        assert file == f"{name}.webp"
        assert (
            Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).size == Image.open(io.BytesIO(own)).size
        )
    assert table_file(report / "shown/stress.csv", file_digest(report / "shown/ceiling.csv")) == ""
