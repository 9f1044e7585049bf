"""The notebooks' guard, the pins and the docs."""

import ast
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import nbformat
import pytest
import yaml
from packaging.requirements import Requirement

import analysis
from analysis.report.catalogue import notebooks
from analysis.study import claims, settings
from tests.made import COMMAND, ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


@pytest.mark.parametrize("notebook", notebooks(), ids=lambda notebook: notebook.name)
def test_every_code_cell_has_run_and_shows_no_warning(notebook):
    cells = [cell for cell in nbformat.read(notebook.path, 4).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert {output.output_type for cell in cells for output in cell.outputs} == {"display_data"}
    assert cells[0].metadata.tags == ["parameters"]
    assert not any("NBVAL" in cell.source or cell.metadata.get("tags") for cell in cells[1:])
    assert f"notebooks/{notebook.path.name}" in PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]


def test_a_changed_number_fails_nbval(tmp_path):
    text = (ROOT / "notebooks/01_ratings.ipynb").read_text(encoding="utf-8")
    (tmp_path / "changed.ipynb").write_text(
        text.replace("reliability of 0.74", "reliability of 0.75"), encoding="utf-8"
    )
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-q"]
    assert "1 failed" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout


def test_pins_and_the_conda_environment_keep_in_step():
    project = PROJECT["project"]
    extras = project["optional-dependencies"]
    conda = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    listed = {*conda[:-1], *conda[-1]["pip"]} - {"python>=3.11", "pip", "--editable ."}
    assert listed == {*project["dependencies"], *extras["lab"], *extras["formats"]}
    pins = [Requirement(line) for path in ROOT.glob("requirements/*.txt") for line in path.read_text().splitlines()]
    for wanted in map(Requirement, sum(project["optional-dependencies"].values(), project["dependencies"])):
        versions = [next(iter(pin.specifier)).version for pin in pins if pin.name == wanted.name]
        assert versions, wanted
        assert all(version in wanted.specifier for version in versions), wanted


def test_importing_the_package_and_the_command_loads_nothing_heavy():
    script = "import sys, analysis.report.cli; print({'numpy', 'pandas', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_imports_run_one_way():
    basis = "disk ties wording parallel compiled scaling hyperplanes readers study"
    rank = {name: at for at, name in enumerate(f"{basis} measures terms images pipeline cluster plots report".split())}
    for path in (ROOT / "analysis").rglob("*.py"):
        own = path.relative_to(ROOT / "analysis").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("analysis.") and own in rank:
                assert rank.get(node.module.split(".")[1], -1) <= rank[own], f"{path} imports {node.module}"


def test_the_docs_name_every_key_and_every_public_name():
    keys, reference = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("own-data.md", "python.md"))
    keys += (ROOT / "docs/files.md").read_text(encoding="utf-8")
    for model in (settings.Settings, settings.Parameters, settings.Columns, settings.Variant, claims.Claim):
        assert [key for key in model.model_fields if not re.search(rf"`\[*{key}\]*`", keys)] == []
    assert [name for name in analysis.__all__ if not re.search(rf"`{name}\b", reference)] == []


@pytest.mark.parametrize(("page", "language"), [("own-data.md", "sh"), ("python.md", "python")])
def test_the_docs_examples_run(page, language, tmp_path):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    script = "\n".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))
    path = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["sh", "-ec", script] if language == "sh" else [sys.executable, "-c", script]
    result = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout
