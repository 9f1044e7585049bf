"""What a release wrote must open in every later one.

released/0.1.0 holds a simulated study that `new` of that release wrote, and its output folder. The page, the figures
and the notebooks are left out for their size.
"""

import json
import shutil

import pytest

import analysis
from tests.made import ROOT, shape_space

PLACED_THEN = "coordinates:    d1 +0.133  d2 -0.381\n  directions:     f0 -0.111  f1 +0.026"


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(ROOT / "tests/released/0.1.0", tmp_path / "stored")


def test_its_study_is_read_and_its_tables_and_placer_open(stored):
    assert "198 dissimilarities" in shape_space("check", stored / "study").stdout
    assert PLACED_THEN in shape_space("place", stored / "report", stored / "study/images/a.png").stdout
    for path in stored.glob("report/*/*.csv"):
        assert len(analysis.read_table(path)) == len(path.read_text(encoding="utf-8").splitlines()) - 1
    assert {"NA", "=x"} <= set(analysis.read_table(stored / "report/spaces/2D.csv")["item"])


@pytest.mark.slow
def test_a_new_report_goes_into_its_folder_and_by_stress_gives_its_space_again(stored):
    out = stored / "report"
    before = analysis.read_table(out / "spaces/2D.csv").set_index("item")
    (out / "mine.txt").write_text("mine")
    (out / ".shape-space/cache/fit_spaces").mkdir(parents=True)  # its cache had a folder for each step
    done = shape_space("report", stored / "study", "--out", out, "-p", "method", "stress")
    assert done.returncode == 0, done.stderr
    assert "edited" not in done.stderr
    assert (out / "mine.txt").read_text() == "mine"
    assert json.loads((out / "provenance.json").read_text())["format"] == 1
    assert analysis.procrustes_distance(analysis.read_table(out / "spaces/2D.csv").set_index("item"), before) < 1e-3
