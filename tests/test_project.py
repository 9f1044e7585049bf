"""The notebooks' guard, the pins and the docs."""

import ast
import os
import re
import subprocess
import sys
import tomllib
from importlib.util import resolve_name
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

import analysis
from analysis.study import claims, settings
from tests.made import COMMAND, ROOT, shape_space

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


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
    everywhere = [wanted for wanted in project["dependencies"] if ";" not in wanted]
    assert listed == {*everywhere, *extras["lab"], *extras["formats"]}
    pins = [Requirement(line) for path in ROOT.glob("requirements/*.txt") for line in path.read_text().splitlines()]
    for wanted in map(Requirement, sum(project["optional-dependencies"].values(), everywhere)):
        versions = [next(iter(pin.specifier)).version for pin in pins if pin.name == wanted.name]
        assert versions, wanted
        assert all(version in wanted.specifier for version in versions), wanted


def test_the_command_the_citation_and_the_changelog_have_one_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    assert shape_space("--version").stdout == f"shape-space {version}\n"
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")


def test_importing_the_package_and_the_command_loads_nothing_heavy():
    script = "import sys, analysis.cli; print({'numpy', 'pandas', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


LAYERS = [
    *("disk", "ties", "wording", "progress", "parallel", "identity", "packing", "cache", "compiled"),
    *("scaling", "hyperplanes", "stats", "readers", "study", "fitting", "steps", "claims", "terms", "images"),
    *("exports", "cluster", "tables", "run", "plots", "report", "cli"),
]
STUB = ast.parse((ROOT / "analysis/__init__.pyi").read_text())
HOME_OF = {node.names[0].name: (node.module or node.names[0].name).partition(".")[0] for node in STUB.body}


def layers_used(source, package):
    """By any kind of import, at any depth, or as a public name of `analysis`."""
    dotted = []
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import():
                dotted += [alias.name for alias in node.names]
                assert not any(alias.name == "analysis" and alias.asname for alias in node.names)
            case ast.ImportFrom():
                module = resolve_name("." * node.level + (node.module or ""), package)
                dotted += [f"{module}.{alias.name}" for alias in node.names]
            case ast.Attribute(value=ast.Name("analysis")):
                dotted.append(f"analysis.{node.attr}")
            case ast.Name("import_module" | "__import__") | ast.Attribute(attr="import_module"):
                raise AssertionError("an import by a name in a string")
            case ast.Call(ast.Name("getattr"), [ast.Name("analysis"), *_]):
                raise AssertionError("a function found by its name")
    names = {name.split(".")[1] for name in dotted if name.startswith("analysis.")}
    return {HOME_OF.get(name, name) for name in names}


@pytest.mark.parametrize(
    "source",
    [
        "from analysis.report.page import write_page",
        "import analysis.report.page",
        "from analysis import report",
        "from analysis import build_report",
        "from ..report import page",
        "import analysis\ndef step():\n    analysis.open_run({})",
        "def step():\n    from analysis.report import page",
    ],
)
def test_the_import_test_sees_every_kind_of_import(source):
    assert layers_used(source, "analysis.steps") == {"report"}


def test_imports_run_one_way():
    for path in (ROOT / "analysis").rglob("*.py*"):
        parts = path.relative_to(ROOT).with_suffix("").parts
        if path.suffix in (".py", ".pyi") and parts[1] != "__init__":
            above = set(LAYERS[: LAYERS.index(parts[1]) + 1])
            assert layers_used(path.read_text(encoding="utf-8"), ".".join(parts[:-1])) <= above, path


def test_only_the_models_and_the_estimator_call_the_solver():
    callers = [path for path in (ROOT / "analysis").rglob("*.py") if "scaling.search import" in path.read_text("utf-8")]
    assert {path.parent.name for path in callers} == {"fitting", "scaling"}


def test_the_docs_name_every_key_and_every_public_name():
    keys, reference = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("own-data.md", "python.md"))
    keys += (ROOT / "docs/files.md").read_text(encoding="utf-8")
    for model in (settings.Settings, settings.Parameters, settings.Columns, settings.Variant, claims.Claim):
        assert [key for key in model.model_fields if not re.search(rf"`\[*{key}\]*`", keys)] == []
    assert [name for name in analysis.__all__ if not re.search(rf"`{name}\b", reference)] == []
    plots = (ROOT / "docs/plots.md").read_text(encoding="utf-8")
    assert [name for name in analysis.plots.__all__ if not re.search(rf"`{name}\b", plots)] == []


@pytest.mark.parametrize(("page", "language"), [("own-data.md", "sh"), ("python.md", "python"), ("plots.md", "python")])
@pytest.mark.slow
def test_the_docs_examples_run(page, language, tmp_path):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    script = "\n".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))
    path = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["sh", "-ec", script] if language == "sh" else [sys.executable, "-c", script]
    result = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout or list(tmp_path.iterdir())
