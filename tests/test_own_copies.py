"""A study's own notebooks, and a study folder that is sent to someone else."""

import json
import os
import shutil
import tomllib

import nbformat
import pytest
from typer.testing import CliRunner

import analysis
from analysis import cli
from analysis.report import lab
from analysis.report.copies import choices_in_copies
from analysis.report.saved_settings import settings_as_run
from analysis.report.scaffold import write_study_file
from analysis.study.settings import Settings, read_toml
from tests.made import shape_space, tables, write_study

QUICK = "[parameters]\ndimensions = [1, 2]\nn_init = 4\nn_permutations = 99\nn_resamples = 4\n"
NEW_STEP = """
import pandas as pd
from analysis.cache import cached

@cached
def radii(space: pd.DataFrame, *, power: float) -> pd.DataFrame:
    return ((space**2).sum(axis=1) ** power).rename("radius").reset_index()
"""
NEW_CELLS = """
import analysis
from matplotlib import pyplot
from outskirts import radii
run = analysis.open_run(globals())
table = radii(analysis.fit_spaces(run.study).spaces[2], power=0.5)
run.save(radii=table)
run.show_figure(table.plot.hist(), "radii")
pyplot.plot([1, 2]);
"""


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture
def study(tmp_path):
    frames = tables(14, raters=1)
    return write_study(tmp_path / "my study", {key: frames[key] for key in ("ratings", "features")}, QUICK)


def test_lab_copies_once_what_the_study_can_feed(study, monkeypatch):
    folder, added, _ = lab.copy_notebooks(study)
    assert (folder, [name[:2] for name in added]) == (study / "notebooks", ["01", "02", "03", "05", "06", "07", "10"])
    copy = nbformat.read(folder / "05_directions.ipynb", 4)
    assert not any(cell.get("outputs") for cell in copy.cells)  # which would show the shapes' results
    assert "](docs/methods.md#" in copy.cells[0].source
    assert "04_regions" not in copy.cells[0].source
    assert (folder / "docs/methods.md").is_file()
    edit(folder / "05_directions.ipynb", "C = default(1.0)", "C = 10")
    (folder / "01_ratings.ipynb").unlink()
    assert lab.copy_notebooks(study).added == ["01_ratings.ipynb"]
    monkeypatch.chdir(shutil.move(study, study.with_name("sent")) / "notebooks")
    exec(nbformat.read("05_directions.ipynb", 4).cells[1].source, names := {})
    run = analysis.open_run(names)
    assert (len(run.study.items), run.parameters.C, run.parameters.n_init) == (14, 10, 4)


def test_a_bundled_study_is_copied_to_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert lab.copy_notebooks("films") == (tmp_path / "films-notebooks", ["08_terms.ipynb"], [])


def test_lab_says_how_to_get_jupyterlab(study, monkeypatch):
    monkeypatch.setattr(lab, "find_spec", lambda name: None)
    assert "-m pip install jupyterlab" in str(CliRunner().invoke(cli.app, ["lab", str(study)]).exception)
    assert (study / "notebooks/02_spaces.ipynb").is_file()


def test_lab_opens_the_copies_in_this_environments_jupyterlab(study, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/jupyterlab.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    (study / "jupyterlab.py").write_text("raise SystemExit('code from the study folder')")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    result = shape_space("lab", ".", "--no-browser", "--port", 9, cwd=study, env=environment)
    assert json.loads(result.stdout.splitlines()[-1])[:4] == [str(study / "notebooks"), "--no-browser", "--port", "9"]


@pytest.mark.slow
def test_edited_copies_make_the_report_only_when_asked_and_its_settings_make_it_again(study, tmp_path):
    folder = lab.copy_notebooks(study).folder
    edit(folder / "05_directions.ipynb", "C = default(1.0)", "C = 10")
    edit(folder / "02_spaces.ipynb", "degenerate = is_deg", "run.say('My remark.'); degenerate = is_deg")
    (folder / "outskirts.py").write_text(NEW_STEP)
    cells = [nbformat.v4.new_markdown_cell("# 11 · Who lies far out?"), nbformat.v4.new_code_cell(NEW_CELLS)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "11_outskirts.ipynb")
    out = tmp_path / "out"
    result = shape_space("report", study, "--out", out, "--notebooks", folder, "-p", "seed", 7)
    assert result.returncode == 0, result.stderr
    page = (out / "index.html").read_text(encoding="utf-8")
    for text in (
        ">My remark.<",
        "own, in 02_spaces and 11_outskirts.",
        "11 · Who lies far out?</h3>",
        "C = 10)",
    ):
        assert text in page
    assert page.count('alt="A figure"') == page.count('alt="Figure: radii"') == 1
    assert (analysis.read_table(out / "tables/radii.csv")["radius"] ** 2).mean() == pytest.approx(1)
    assert str(tmp_path) not in page
    before = {path.name: path.read_bytes() for path in out.glob("tables/*") if path.stem != "radii"}

    shutil.copy(out / "study-as-run.toml", saved := out / "again.toml")
    assert tomllib.loads(saved.read_text())["parameters"].items() >= {"seed": 7, "C": 10, "n_init": 4}.items()
    for planted in (study / "analysis.py", study / "sitecustomize.py", folder / "outskirts.py"):
        planted.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    result = shape_space("report", saved, "--out", out, cwd=study)
    assert result.returncode == 0, result.stderr
    assert {path.name: path.read_bytes() for path in out.glob("tables/*")} == before
    assert "My remark." not in (out / "index.html").read_text(encoding="utf-8")
    assert not (tmp_path / "ran").exists()


def test_copies_that_disagree_or_are_damaged_or_would_be_overwritten_are_refused(study):
    folder = lab.copy_notebooks(study).folder
    edit(folder / "05_directions.ipynb", "C = default(1.0)", "C = 10")
    edit(folder / "06_robustness.ipynb", "C = default(1.0)", "C = default(2)")
    with pytest.raises(analysis.StudyError, match=r"05_directions sets C to 10\.0, and 06_robustness sets it to 2"):
        choices_in_copies(folder, {}, print)
    assert choices_in_copies(folder, {"C": 3}, print) == {}
    for options, message in (({"notebooks": folder}, "would overwrite"), ({}, "was not written by a report")):
        with pytest.raises(analysis.StudyError, match=message):
            analysis.build_report(study, study, {"C": 3}, **options)
    (folder / "03_distances.ipynb").write_text("{")
    with pytest.raises(analysis.StudyError, match=r"03_distances\.ipynb is not a Jupyter notebook"):
        choices_in_copies(folder, {}, print)
    with pytest.raises(analysis.StudyError, match="holds no notebook"):
        choices_in_copies(study, {}, print)


def one_file_per_rater(folder):
    frames = tables(8, raters=3)
    for rater, own in frames["ratings"].groupby("rater"):
        (folder / "raw" / rater).mkdir(parents=True)
        own.drop(columns="rater").to_csv(folder / "raw" / rater / "data.csv", index=False)
    (folder / "raw/private.txt").write_text("not part of the study")
    for key in ("features", "items"):
        (folder / key).mkdir()
        frames[key].to_csv(folder / key / "table.csv", index=False)
    paths = {"ratings": "raw/*/data.csv", "features": "features/table.csv", "items": "items/table.csv"}
    return {key: str(folder / path) for key, path in paths.items()} | {"ratings_are": "dissimilarities"}


def test_new_copies_the_files_in_so_that_the_folder_can_be_sent(tmp_path):
    entries = one_file_per_rater(tmp_path / "lab")
    expected = analysis.make_study(**entries)
    options = [word for key, value in entries.items() for word in (f"--{key.replace('_', '-')}", value)]
    assert "add --copy" in shape_space("new", tmp_path / "linked", *options).stdout
    assert [path.name for path in (tmp_path / "linked").iterdir()] == ["study.toml"]
    assert shape_space("new", tmp_path / "study", *options, "--copy").returncode == 0
    shutil.rmtree(tmp_path / "lab")
    sent = analysis.load_study(shutil.move(tmp_path / "study", tmp_path / "sent"))
    assert sent.ratings.table().equals(expected.ratings.table())
    assert sent.features.equals(expected.features)
    assert sent.categories.equals(expected.categories)
    assert not list(tmp_path.rglob("private.txt"))


@pytest.mark.parametrize("answer", ["--copy", "--no-copy"])
def test_new_keeps_every_ratings_entry_even_under_a_folder_with_brackets(answer, tmp_path):
    home = tmp_path / "raw [v2]"
    for rater, own in tables(8, raters=4)["ratings"].groupby("rater"):
        session = home / ("one" if rater < "r2" else "two")
        session.mkdir(parents=True, exist_ok=True)
        own.drop(columns="rater").to_csv(session / f"{rater}.csv", index=False)
    options = "--ratings", "one/*.csv", "--ratings", "two", "--ratings-are", "dissimilarities", answer
    result = shape_space("new", "../study", *options, cwd=home)
    assert result.returncode == 0, result.stderr
    assert len(analysis.load_study(tmp_path / "study").raters) == 4
    twice = shape_space("new", "../other", *options, "--features", "a.csv", "--features", "b.csv", cwd=home)
    assert "--features was given 2 times" in twice.stderr


def test_copying_in_overwrites_nothing(tmp_path):
    entries = one_file_per_rater(tmp_path / "lab")
    (tmp_path / "study").mkdir()
    (tmp_path / "study/table.csv").write_text("mine")
    with pytest.raises(analysis.StudyError, match="nothing was copied"):
        write_study_file(tmp_path / "study", entries, should_copy=lambda: True)
    assert [path.read_text() for path in (tmp_path / "study").iterdir()] == ["mine"]


def test_saved_settings_keep_every_key_and_find_the_files_from_the_output_folder(tmp_path):
    one_file_per_rater(home := tmp_path / 'a [b] "c"')
    (home / "study.toml").write_text(
        'ratings = "raw/*/data.csv"\nratings_are = "dissimilarities"\nfeatures = "features/table.csv"\n'
        'missing = []\nvariants = []\nexclude_items = ["i0"]\n[columns]\nrating = "rating"\n[parameters]\nC = 2\n'
    )
    settings, study = read_toml(home / "study.toml", Settings), analysis.load_study(home, ties="primary")
    (out := tmp_path / "reports/a").mkdir(parents=True)
    (out / "saved.toml").write_text(settings_as_run(settings, study.asked, study.parameters, home, out))
    again = analysis.load_study(out / "saved.toml")
    assert again.ratings.table().equals(study.ratings.table())
    assert (again.title, again.variants) == (home.name, [])
    assert again.asked.chosen == {"C": 2, "ties": "primary", "method": "stress"}
    unmoved = {"exclude": {"title", "ratings", "features", "parameters"}}
    assert read_toml(out / "saved.toml", Settings).model_dump(**unmoved) == settings.model_dump(**unmoved)
