"""Copying a study's files into its folder, so that the folder can be sent as a whole."""

import filecmp
import os
import shutil
from pathlib import Path

from analysis.readers.errors import StudyError
from analysis.readers.files import matching_files

Entries = dict[str, list[Path]]  # by key of study.toml: files, folders or globs


def any_outside(entries: Entries, folder: Path) -> bool:
    return not all(entry.is_relative_to(folder) for own in entries.values() for entry in own)


def copy_in(entries: Entries, folder: Path) -> Entries:
    """Copy what lies outside `folder`, and return where each entry then is. Nothing is overwritten.

    A single file keeps its name. Other entries go into a folder named after their key, in their own arrangement.
    """
    copies: dict[Path, Path] = {}  # the source of each new file
    moved: Entries = {}
    for key, own in entries.items():
        outside = [entry for entry in own if not entry.is_relative_to(folder)]
        moved[key] = [entry for entry in own if entry not in outside]
        if not outside:
            continue
        old_home = Path(os.path.commonpath(map(fixed_part, outside)))
        first, *others = outside
        name_is_free = copies.get(folder / first.name, first) == first
        new_home = folder if first.is_file() and not others and name_is_free else folder / key
        for entry in outside:
            moved[key].append(new_home / entry.relative_to(old_home))
            start = fixed_part(entry)
            for file in matching_files(start, str(entry.relative_to(start))):
                copies[new_home / file.relative_to(old_home)] = file
    _copy_all_or_none(copies)
    return moved


def fixed_part(entry: Path) -> Path:
    """A folder itself, a file's folder, or the folder from which a glob starts."""
    return next(path for path in (entry, *entry.parents) if path.is_dir())


def _copy_all_or_none(copies: dict[Path, Path]) -> None:
    for target, source in copies.items():
        if os.path.lexists(target) and not filecmp.cmp(source, target, shallow=False):
            raise StudyError(f"{target} exists and differs from {source}, so nothing was copied. Move one of them.")
    for target, source in copies.items():
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
