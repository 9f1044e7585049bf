"""Nothing of a user's is lost, and a report is never left in pieces."""

from pathlib import Path

import pytest

from analysis import StudyError
from analysis.report.folder import OutputFolder

FIRST = {"index.html": "one", "tables/a.csv": "a", "spaces/9D.csv": "9"}
SECOND = {"index.html": "two", "tables/a.csv": "A", "tables/b.csv": "b"}


def publish(path, files):
    folder, origin = OutputFolder(path, print), {"format": 1, "asked": files}
    with folder.locked():
        staged = folder.new_workspace()
        for name, text in files.items():
            (staged / name).parent.mkdir(exist_ok=True)
            (staged / name).write_text(text)
        folder.publish(staged, origin)
    assert folder.holds_report_of(origin)


def visible(path):
    names = (file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())
    return {name: (path / name).read_text() for name in names if not name.startswith((".", "provenance"))}


def test_stale_files_go_and_the_users_stay(tmp_path):
    publish(tmp_path, FIRST)
    (tmp_path / "tables/mine.csv").write_text("mine")
    (tmp_path / "tables/a.csv").write_text("edited")
    assert not OutputFolder(tmp_path, print).holds_report_of({"asked": FIRST})
    publish(tmp_path, SECOND)
    assert visible(tmp_path) == SECOND | {"tables/mine.csv": "mine", "tables/a.edited.csv": "edited"}


@pytest.mark.parametrize("name", ["index.html", "provenance.json"])
def test_a_file_of_the_users_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(StudyError, match=f"{name} was not written by a report"):
        publish(tmp_path, FIRST)
    assert (tmp_path / name).read_text() == "{}"


@pytest.mark.parametrize("renames", range(5))
def test_the_next_run_completes_after_a_kill_between_renames(tmp_path, monkeypatch, renames):
    publish(tmp_path, FIRST)
    replace, allowed = Path.replace, iter(range(renames))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda *paths: (next(allowed), replace(*paths)))
        with pytest.raises(StopIteration):
            publish(tmp_path, SECOND)
    assert (tmp_path / "index.html").read_text() in ("one", "two")
    publish(tmp_path, SECOND)
    assert visible(tmp_path) == SECOND


def test_a_table_that_is_held_open_stops_the_run_before_anything_is_replaced(tmp_path, monkeypatch):
    publish(tmp_path, FIRST)
    replace = Path.replace

    def as_on_windows(source, target):
        if Path(target) == tmp_path / "spaces/9D.csv":
            raise PermissionError
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(StudyError, match=r"9D\.csv cannot be replaced"):
        publish(tmp_path, SECOND)
    assert {name: (tmp_path / name).read_text() for name in FIRST} == FIRST
