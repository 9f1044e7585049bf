"""docs/example.md, step by step, against the truth that it simulates."""

import re
import shlex
import subprocess
import sys

import pandas as pd
import pytest

import analysis
from tests.made import ROOT, shape_space


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/example.md").read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.slow
def test_the_worked_example_finds_what_it_says(tmp_path):
    simulate, draw = blocks("python")
    new, check, report = (shlex.split(block)[1:] for block in blocks("sh"))
    subprocess.run([sys.executable, "-c", simulate], cwd=tmp_path, check=True)
    assert shape_space(*new, cwd=tmp_path, stdin=subprocess.DEVNULL).returncode == 1
    toml, line = tmp_path / "boxes/study.toml", 'keep_rows = { "task" = ["main"] }'
    toml.write_text(blocks("toml")[0] + toml.read_text().replace(f"# {line}", line))

    read = shape_space(*check, cwd=tmp_path).stdout
    assert all(fact in read for fact in ("1,440 similarities", "72 rows", "reversed: p07.csv"))

    assert shape_space(*report, cwd=tmp_path).returncode == 0
    out = tmp_path / "reports/boxes"
    assert analysis.read_table(out / "tables/dimensionality.csv").query("chosen")["dimensions"].tolist() == [2]
    verdicts = analysis.read_table(out / "tables/claims.csv").set_index("claim")["verdict"]
    found = verdicts[[f"{name} is a direction" for name in ("width", "height", "brightness")]]
    assert found.tolist() == ["holds", "holds", "not shown"]
    space = analysis.read_table(out / "spaces/2D.csv").set_index("item")[["d1", "d2"]]
    truth = pd.read_csv(tmp_path / "features.csv", index_col="item")[["width", "height"]]
    assert analysis.procrustes_distance(space, truth) < 0.15

    subprocess.run([sys.executable, "-c", draw], cwd=tmp_path, check=True)
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
