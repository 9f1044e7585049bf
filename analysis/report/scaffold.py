"""A first study.toml for a user's files."""

import os
from pathlib import Path

import tomlkit

from analysis.study.errors import StudyError
from analysis.study.files import matching_files
from analysis.study.settings import Settings, validated

_KEYS = {
    "ratings": ("ratings.csv", "a pair list or a matrix; a glob for one file per rater"),
    "ratings_are": ("similarities", '"similarities" if a high number means alike, else "dissimilarities"'),
    "documents": ("texts", "in place of ratings: a folder of texts, or a table of texts or of term counts"),
    "features": ("features.csv", "item, then one column per rated feature"),
    "items": ("items.csv", "item, category, and any other attributes"),
    "images": ("images", "a folder with one picture per item, named after it"),
    "encoding": ("cp1252", "only if your files are not UTF-8"),
}
_REST = """
[columns]  # only for headings that are not recognised
# item_a = "left picture"
# item_b = "right picture"
# rating = "answer"
# rater = "who"
# category = "kind"

[parameters]  # what is left out here gets a value that suits the study's size
# dimensions = [1, 2, 3, 4, 5]
# n_init = 256  # starts of the MDS
# seed = 42
"""


def write_study_file(folder: Path, entries: dict[str, str]) -> Path:
    """Write folder/study.toml. Paths in `entries` are relative to the working folder; the files stay where they are."""
    validated(Settings, entries, "shape-space new")
    folder = folder.expanduser().resolve()
    lines = ["# Paths are relative to this file. `shape-space check` shows what is read.", _line("title", folder.name)]
    for key, (example, comment) in _KEYS.items():
        value = entries.get(key)
        if value and key not in ("ratings_are", "encoding"):
            base = folder if not os.path.lexists(value) and (folder / value).exists() else Path()
            matching_files(base, value)
            value = _path_from(folder, (base / Path(value).expanduser()).resolve())
        lines.append(f"{_line(key, value) if value else '# ' + _line(key, example)}  # {comment}")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with (folder / "study.toml").open("x", encoding="utf-8") as file:
            file.write("\n".join(lines) + "\n" + _REST)
    except FileExistsError:
        raise StudyError(
            f"{folder / 'study.toml'} exists, and was left as it is. Edit it, or choose another folder."
        ) from None
    return folder / "study.toml"


def _line(key: str, value: str) -> str:
    return f"{key} = {tomlkit.string(value).as_string()}"


def _path_from(folder: Path, target: Path) -> str:
    """Relative if the two are near each other, and so likely to move together."""
    relative = Path(os.path.relpath(target, folder))
    return (relative if relative.parts.count("..") <= 1 else target).as_posix()
