"""A first study.toml: it looks at a user's files once, and writes down how they are to be read."""

import glob
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from analysis.disk import path_from
from analysis.readers.errors import StudyError, Undecided, toml_line
from analysis.readers.files import matching_files
from analysis.readers.reading import Account
from analysis.report.gathering import Entries, any_outside, copy_in, fixed_part
from analysis.study.loading import assemble
from analysis.study.settings import PATH_KEYS, Settings, validated

Keys = dict[str, Any]  # a heading under [columns] is keyed like "columns.rating"
_WIDEST_SCALE = 100
# Each key that is always shown, with an example for when it is not set, and what it means.
_SHOWN: dict[str, tuple[Any, str]] = {
    "about": ("Who judged what, and why.", "two or three sentences, with which the page opens"),
    "ratings": ("ratings.csv", "a table, a workbook or a program's file; a glob for one file per rater"),
    "ratings_are": ("similarities", '"similarities" if a high number means alike, else "dissimilarities"'),
    "choices": ("trials.csv", "a row for each trial; a glob for one file per rater"),
    "choices_are": ("most alike", '"most alike", beside an anchor, or "odd one out"'),
    "sorts": ("piles.csv", "rater, item and pile, or a column for each sorter"),
    "arrangements": ("places.csv", "rater, item, x and y, or two columns for each rater"),
    "item_names": ("names.txt", "if the items are numbers: a list of their names"),
    "documents": ("texts", "in place of ratings: a folder of texts, or a table of texts or of term counts"),
    "features": ("features.csv", "item, then one column per rated feature"),
    "items": ("items.csv", "item, category, and any other attributes"),
    "raters": ("raters.csv", "rater and group, to compare groups; a group column in the judgements does as well"),
    "images": ("images", "a folder with one picture per item, named after it"),
    "encoding": ("cp1252", "only if your files are not UTF-8"),
    "scale": ([1, 7], "the lowest and the highest rating; any other is refused"),
    "missing": ([-99], "codes for no answer"),
}
# Those of them that are shown only beside certain data.
_SHOWN_WITH = {
    "ratings": {"ratings", "documents"},
    "ratings_are": {"ratings", "documents"},
    "scale": {"ratings", "documents"},
    "documents": {"ratings", "documents"},
    "choices": {"choices"},
    "choices_are": {"choices"},
    "item_names": {"choices"},
    "sorts": {"sorts"},
    "arrangements": {"arrangements"},
}
_PARAMETERS = """
# [descriptions]  # what your features, conditions, groups and predictors mean
# size = { about = "how large it looks", low = "small", high = "large" }

# [predictors]  # models to set against the judgements: an item column, and then any number of coordinates
# CIELAB = "lab.csv"

[parameters]  # what is left out here gets a value that suits the study's size
# dimensions = [1, 2, 3, 4, 5]
# n_init = 256  # starts of the MDS
# seed = 42
"""


def write_study_file(
    folder: Path,
    entries: Keys,
    ask: Callable[[Undecided], Keys] | None = None,
    should_copy: Callable[[], bool] = lambda: False,
) -> Path:
    """Write folder/study.toml. Paths in `entries` are relative to the working folder.

    If any file lies outside `folder`, `should_copy` decides whether it is copied in.
    `ask` picks one of a question's options. If the files cannot be read, the study.toml is written all the same, with
    any options in comments, and the error is raised.
    """
    validated(Settings, entries, "shape-space new")
    folder = folder.expanduser().resolve()
    if os.path.lexists(path := folder / "study.toml"):
        raise StudyError(f"{path} exists, and was left as it is. Edit it, or choose another folder.")
    located = {key: _all_located(entries[key], folder) for key in PATH_KEYS if key in entries}
    folder.mkdir(parents=True, exist_ok=True)
    keys, fault = _settled(folder, {"title": folder.name} | entries | _paths_from(folder, located), ask)
    if any_outside(located, folder) and should_copy():
        keys |= _paths_from(folder, copy_in(located, folder))
    with path.open("x", encoding="utf-8") as file:
        file.write(_text(keys, fault.options if isinstance(fault, Undecided) else []))
    if fault:
        raise StudyError(f"{fault}\n{path} was written without that. When it is settled, run `shape-space check`.")
    return path


def _settled(folder: Path, keys: Keys, ask: Callable[[Undecided], Keys] | None) -> tuple[Keys, StudyError | None]:
    """The keys with all that reading the files decides, or as far as they got and with what stopped them."""
    while True:
        columns = {key.removeprefix("columns."): value for key, value in keys.items() if "." in key}
        top = {key: value for key, value in keys.items() if "." not in key}
        try:
            study = assemble(validated(Settings, top | {"columns": columns}, "shape-space new"), folder, {})
        except StudyError as fault:
            if ask is None or not isinstance(fault, Undecided):
                return keys, fault
            keys = keys | ask(fault)
        else:
            return _scale_of(study.account) | study.account.keys() | keys, None


def _scale_of(account: Account) -> Keys:
    """Only whole numbers show a scale. The ends of means or distances would move with every new rater."""
    values = np.concatenate([[], *account.answers])
    if not len(values) or (values % 1).any() or np.ptp(values) > _WIDEST_SCALE:
        return {}
    return {"scale": [values.min(), values.max()]}


def _text(keys: Keys, options: list[Keys]) -> str:
    lines = [
        "# Paths are relative to this file. `shape-space check` shows what is read.",
        toml_line("title", keys["title"]),
    ]
    for key, (example, meaning) in _SHOWN.items():
        if key in keys:
            lines.append(f"{toml_line(key, keys[key])}  # {meaning}")
        elif key not in _SHOWN_WITH or _SHOWN_WITH[key] & keys.keys():
            lines.append(f"# {toml_line(key, example)}  # {meaning}")
    rest = {key: value for key, value in keys.items() if key != "title" and key not in _SHOWN}
    for in_columns, heading in ((False, []), (True, ["", "[columns]  # the heading of the column for each role"])):
        lines += heading
        lines += [toml_line(key, value) for key, value in rest.items() if ("." in key) == in_columns]
        choices = [(key, value) for option in options for key, value in option.items() if ("." in key) == in_columns]
        if choices:
            lines += [
                "# To be settled: take the # off what is true, and delete any other line that sets the same key.",
                *dict.fromkeys(f"# {toml_line(*one)}" for one in choices),
            ]
    return "\n".join(lines) + "\n" + _PARAMETERS


def _all_located(entries: str | list[str], folder: Path) -> list[Path]:
    return [_located(entry, folder) for entry in ([entries] if isinstance(entries, str) else entries)]


def _located(entry: str, folder: Path) -> Path:
    base = folder if not os.path.lexists(entry) and (folder / entry).exists() else Path()
    matching_files(base, entry)  # refuses an entry that stands for no file
    return (base / Path(entry).expanduser()).resolve()


def _paths_from(folder: Path, entries: Entries) -> Keys:
    paths = {key: [_path_from(folder, entry) for entry in own] for key, own in entries.items()}
    return {key: own if len(own) > 1 else own[0] for key, own in paths.items()}


def _path_from(folder: Path, target: Path) -> str:
    """Relative if the two are near each other, and so likely to move together."""
    start = fixed_part(target)
    relative = path_from(folder, start)
    way = relative if relative.parts.count("..") <= 1 else start
    is_glob = not target.exists()
    return Path(glob.escape(str(way)) if is_glob else way, target.relative_to(start)).as_posix()
