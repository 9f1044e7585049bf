"""The notebooks show their work, and follow their parameters."""

import inspect
import re

import nbformat
import numpy as np
import pandas as pd
import pytest

import analysis
from analysis.report import findings, showing
from analysis.report.catalogue import Notebook, notebooks
from analysis.report.execution import Executor
from analysis.study.settings import Parameters
from tests.made import ROOT, study_of, tables, write_study
from tests.test_verdicts import with_an_outlier

QUICK = "[parameters]\ndimensions = [1, 2, 3]\nn_init = 16\nn_permutations = 99\nn_resamples = 4\n"
EACH_NOTEBOOK = pytest.mark.parametrize("notebook", notebooks(), ids=lambda notebook: notebook.name)


def cells_of(notebook, kind="code"):
    return [cell for cell in nbformat.read(notebook.path, 4).cells if cell.cell_type == kind]


def opened(number, **injected):
    """A notebook's variables after its first two cells, with values set in between as papermill sets them."""
    notebook = notebooks()[number - 1]
    names = {}
    exec(notebook.parameters_cell, names)
    names.update(injected)
    exec(notebook.other_code[0], names)
    return names


def run_through(number, **injected):
    names = opened(number, **injected)
    for source in notebooks()[number - 1].other_code[1:]:
        exec(source, names)
    return names


@pytest.fixture
def said(monkeypatch, tmp_path):
    """The sentences that notebooks say, in a working folder of their own. Figures are not saved, which is slow."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(showing, "show_text", (sentences := []).append)
    monkeypatch.setattr(showing, "show_figure", lambda *_: showing.pyplot.close("all"))
    return sentences


@EACH_NOTEBOOK
def test_every_code_cell_has_run_and_shows_no_warning(notebook):
    cells = cells_of(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert {output.output_type for cell in cells for output in cell.outputs} == {"display_data"}
    assert cells[0].metadata.tags == ["parameters"]
    assert not any("NBVAL" in cell.source or cell.metadata.get("tags") for cell in cells[1:])


@EACH_NOTEBOOK
def test_every_figure_and_table_has_a_caption_and_plain_headings(notebook):
    for output in (output for cell in cells_of(notebook) for output in cell.outputs):
        about = output.metadata.get("shape_space", {})
        if about.get("kind") in ("figure", "table"):
            assert len(about["caption"].removesuffix("Simulated data.")) > 20, about
            assert not re.search(r'<th scope="col">[^<]*_', output.data.get("text/html", "")), about


@EACH_NOTEBOOK
def test_a_case_is_worked_in_the_open_and_equals_its_table(notebook):
    texts = [output.data["text/plain"] for cell in cells_of(notebook) for output in cell.outputs]
    comparisons = [text for text in texts if "as worked out above" in text]
    assert comparisons
    assert all(text.endswith("They agree.") for text in comparisons)
    assert "run.table(" not in "".join(notebook.other_code)


@EACH_NOTEBOOK
def test_each_parameter_has_its_meaning_and_its_true_default_and_is_used(notebook):
    lines = re.findall(r"^(\w+) = (.*)", notebook.parameters_cell, re.MULTILINE)
    assert all("  # " in rest for _, rest in lines)
    exec(notebook.parameters_cell, names := {})
    for name, _ in lines[2:]:
        assert names[name] == analysis.default(Parameters.model_fields[name].default)
        assert re.search(rf"\b{name}\b", "".join(notebook.other_code)), name


@EACH_NOTEBOOK
def test_links_lead_to_other_notebooks_and_to_the_docs(notebook):
    targets = re.findall(r"\]\((.*?)\)", "".join(cell.source for cell in cells_of(notebook, "markdown")))
    assert any(target.endswith(".ipynb") for target in targets)
    assert any(target.startswith("../docs/") for target in targets)
    for file, _, anchor in (target.partition("#") for target in targets):
        headings = re.findall(r"^#+ (.*)", (notebook.path.parent / file).read_text(encoding="utf-8"), re.MULTILINE)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]


def test_every_step_is_called_in_a_notebook_and_every_parameter_stands_in_one():
    code = "".join(source for notebook in notebooks() for source in notebook.other_code)
    reference = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    steps = re.findall(r"^\| `(\w+)\(", reference, re.MULTILINE)
    assert len(steps) > 20
    assert [step for step in steps if f"analysis.{step}(" not in code] == []
    assert all(inspect.getdoc(getattr(analysis, step)) for step in steps)
    declared = re.findall(r"^(\w+) =", "\n".join(one.parameters_cell for one in notebooks()), re.MULTILINE)
    assert set(Parameters.model_fields) <= set(declared)


def test_a_worked_value_that_differs_is_said_to_differ():
    assert findings.worked_beside_table("K", 0.8, 0.80002, "Why.") == (
        "K is 0.80000 as worked out above, and 0.80002 in the table. They differ. Why."
    )
    assert findings.worked_beside_table("K", np.nan, 0.5, "").endswith("They differ.")
    assert findings.worked_beside_table("K", "holds", "fails", "").endswith("They differ.")


def awkward_studies():
    sparse = tables(30, axes=3, raters=3)
    sparse["ratings"] = sparse["ratings"].sample(frac=0.3, random_state=0)
    sparse["features"].loc[:4, "f0"] = np.nan
    sparse["items"].loc[:2, "category"] = np.nan
    negative = tables(14, raters=1)
    negative["ratings"]["rating"] -= 20
    return {
        "sparse, with blanks": (sparse, 'aggregate = "median"\nlevel = "ratio"\nlearner = "mira"\nC = 0.3'),
        "an outlier": (with_an_outlier(7), 'method = "stress"'),
        "by likelihood": (sparse, ""),
        "negative": (negative, 'ties = "secondary"\nseed = 3\nclass_share = 0.4'),
    }


@pytest.mark.parametrize("name", awkward_studies())
def test_the_worked_cases_hold_on_other_data_and_the_tables_are_those_of_a_run(name, said, tmp_path):
    frames, parameters = awkward_studies()[name]
    if "ratio" in parameters:
        frames["ratings"]["rating"] = frames["ratings"]["rating"].abs() * 50
    folder = write_study(tmp_path / "mine", frames, QUICK + parameters)
    for number in (1, 2, 3, 4, 5, 6, 7, 10):
        run_through(number, study=str(folder))
    comparisons = [text for text in said if "as worked out above" in text]
    assert len(comparisons) >= 8
    assert [text for text in comparisons if not text.endswith("They agree.")] == []
    run = analysis.Run(analysis.load_study(folder), tmp_path / "by name", cache=tmp_path / "output/mine/.cache")
    for path in tmp_path.glob("output/mine/tables/*.csv"):
        run.table(path.stem)
        assert (run.output / "tables" / path.name).read_bytes() == path.read_bytes(), path.name


def test_study_toml_decides_over_a_default_and_a_choice_over_study_toml(said, tmp_path):
    study = str(write_study(tmp_path / "mine", tables(12), "[parameters]\nC = 5\n"))
    names = opened(5, study=study)
    assert (names["C"], names["seed"], names["run"].parameters.C) == (5, 42, 5)
    assert names["run"].study.asked.chosen == {"C": 5}
    assert opened(5, study=study, C=1.0)["run"].parameters.C == 1  # a choice, though it equals the default
    assert opened(5, study=study, C=analysis.default(2))["C"] == 2  # edited inside the brackets
    assert opened(5, study=study, C=None)["run"].parameters.C == 5
    assert said == []


def test_values_that_were_filled_in_never_turn_into_choices(said, tmp_path):
    folder = write_study(tmp_path / "mine", tables(12), "[parameters]\nC = 5\n")
    names = opened(5, study=str(folder))
    write_study(folder, tables(12), "[parameters]\nC = 7\n")
    assert analysis.open_run(names).parameters.C == names["C"] == 7
    names["study"] = "shapes"
    assert names["run"].parameters.C == names["C"] == 1
    assert "class_share" not in names["run"].study.asked.chosen  # which would override the classes file


def test_a_typed_value_is_a_choice_and_none_hands_it_back(said, tmp_path):
    folder = write_study(tmp_path / "mine", tables(12), "[parameters]\nclass_share = 0.2\n")
    names = opened(2)
    exec(f"study = {str(folder)!r}\nlevel = 'ordinal'\nclass_share = 0.4", names)  # the level that the shapes had
    assert names["run"].study.asked.chosen == {"level": "ordinal", "class_share": 0.4}
    exec("class_share = None\nn_folds = seed\ndimensions.remove(1)", names)
    used = names["run"].parameters
    assert (used.class_share, names["class_share"], used.n_folds, used.dimensions) == (0.2, 0.2, 42, [2, 3])
    assert names["output"] == str(names["run"].output)
    write_study(folder, tables(12), "[parameters]\nclass_share = 0.3\n")
    names["run"].before_cell()
    assert names["class_share"] == 0.3


def test_an_edited_file_is_read_again_before_the_next_cell(said, tmp_path):
    frames = tables(12)
    run = opened(5, study=str(write_study(tmp_path / "mine", frames)))["run"]
    run.before_cell()
    assert said == []
    frames["features"].assign(f0=range(12)).to_csv(tmp_path / "mine/features.csv", index=False)
    run.before_cell()
    assert list(run.study.mean_features["f0"]) == list(range(12))
    assert said[0].startswith("From here on, the study's edited files are used.")
    (tmp_path / "mine/features.csv").unlink()
    run.before_cell()
    with pytest.raises(analysis.StudyError, match="no file found"):
        run.table("stress")


def test_the_variable_study_may_hold_a_study(said):
    names = opened(5)
    run = names["run"]
    exec("study = run.study\nC = 3", names)
    assert (run.parameters.C, run.output.name) == (3, "shapes")
    names["study"] = study_of(tables(12))
    assert (len(run.study.items), run.output.name) == (12, "study")
    names["output"] = pd.DataFrame({"a": [1, 2]})
    with pytest.raises(analysis.StudyError, match="variable output is one of the notebook's parameters"):
        run.table("stress")


@pytest.mark.parametrize(
    ("number", "change", "shown"),
    [(2, "dimensions = [1, 2]", "stress"), (5, "class_share = 0.5", "directions"), (6, "C = 0.01", "robustness")],
)
def test_the_cell_that_shows_a_table_computes_it_anew(number, change, shown, said, tmp_path):
    folder = write_study(tmp_path / "mine", tables(16, axes=3, noise=1), QUICK + "level = 'interval'")
    names = run_through(number, study=str(folder))
    before = names[shown]
    exec(change, names)
    exec(next(code for code in notebooks()[number - 1].other_code if f"{shown}={shown}" in code), names)
    assert not names[shown].equals(before)
    pd.testing.assert_frame_equal(names[shown], names["run"].table(shown))


def test_a_change_in_a_later_cell_takes_effect(said, tmp_path):
    folder = write_study(tmp_path / "mine", tables(20, noise=1), QUICK)
    names = opened(5, study=str(folder))
    run = names["run"]
    before = run.table("normals")
    exec("C = 10\nn_init = 8", names)  # the second is not in this notebook's parameters cell
    expected = analysis.Run(analysis.load_study(folder, C=10, n_init=8), tmp_path / "other").table("normals")
    pd.testing.assert_frame_equal(run.table("normals"), expected)
    assert not np.allclose(before["d1"], expected["d1"])
    assert [text.partition(". ")[0] for text in said] == ["From here on, n_init = 8 and C = 10"]
    names["C"] = -1
    with pytest.raises(analysis.StudyError, match="C: Input should be greater than 0"):
        run.table("normals")
    names["C"] = 1.0
    assert run.parameters.C == 1


def test_in_a_kernel_the_parameters_cell_can_be_run_again_and_a_plot_shows_itself(tmp_path):
    notebook = nbformat.read(notebooks()[4].path, 4)
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    again = code[0].replace("C = default(1.0)", "C = 10")
    plot = "plots.item_map(np.eye(3));"
    sources = [*code[:2], again, "print(C, seed, learner)", plot, plot]
    notebook.cells = list(map(nbformat.v4.new_code_cell, sources))
    nbformat.write(notebook, tmp_path / "99_x.ipynb")
    (tmp_path / "run").mkdir()
    with Executor(tmp_path / "run", {}) as executor:
        executor.run_all([Notebook(tmp_path / "99_x.ipynb", "", [], 0)], {}, print)
    *_, printed, first, second = nbformat.read(tmp_path / "run/99_x.ipynb", 4).cells
    assert printed.outputs[-1].text == "10 42 svm\n"
    assert ["image/png" in cell.outputs[0].data for cell in (first, second)] == [True, True]


def test_each_study_has_its_own_output_folder(said, tmp_path):
    namesake = write_study(tmp_path / "elsewhere/shapes", tables(12))
    runs = [
        opened(2, dimensions=[2], n_init=2)["run"],
        opened(8, dimensions=[2])["run"],
        opened(9, dimensions=[2], n_init=2)["run"],
        opened(2, study=str(namesake), dimensions=[2])["run"],
    ]
    for run in runs:
        run.table("term_spaces" if run.study.documents else "spaces")
    assert [run.output.name for run in runs] == ["shapes", "films", "simulated", "shapes-2"]
    for run in runs:
        assert list(analysis.read_table(run.output / "spaces/2D.csv")["item"]) == list(run.study.items)
    assert [path.parts[-3] for path in tmp_path.rglob("SIMULATED.txt")] == ["simulated"]
    assert opened(5)["run"].output == runs[0].output


def test_a_parameters_cell_of_the_first_release_still_opens_a_run(said, tmp_path):
    cell = {"study": "shapes", "output": "here", "n_jobs": 1, "dimensions": [2], "n_init": 4, "seed": None}
    assert list(analysis.open_run(cell).table("stress")["starts"]) == [4]
    assert (tmp_path / "here/spaces/2D.csv").is_file()
