"""Copying a study's files into its folder, so that the folder can be sent as a whole."""

import filecmp
import os
import shutil
from pathlib import Path

from analysis.readers.errors import StudyError
from analysis.readers.files import matching_files


def lies_outside(entry: Path, folder: Path) -> bool:
    return not entry.is_relative_to(folder)


def copy_in(entries: dict[str, Path], folder: Path) -> dict[str, Path]:
    """Copy what lies outside `folder`, and return where each entry then is. Nothing is overwritten.

    A file keeps its name. A folder or a glob goes into a folder named after its key.
    """
    copies: dict[Path, Path] = {}  # the source of each new file
    moved = dict(entries)
    for key, entry in entries.items():
        if not lies_outside(entry, folder):
            continue
        if entry.is_file():
            name_is_free = copies.get(folder / entry.name, entry) == entry
            old_home = entry.parent
            new_home = folder if name_is_free else folder / key
        else:
            old_home = _fixed_part(entry)
            new_home = folder / key
        moved[key] = new_home / entry.relative_to(old_home)
        for file in matching_files(old_home, str(entry.relative_to(old_home))):
            copies[new_home / file.relative_to(old_home)] = file
    for target, source in copies.items():
        if os.path.lexists(target) and not filecmp.cmp(source, target, shallow=False):
            raise StudyError(f"{target} exists and differs from {source}, so nothing was copied. Move one of them.")
    for target, source in copies.items():
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
    return moved


def _fixed_part(entry: Path) -> Path:
    """A folder itself, or the folder from which a glob starts."""
    return next(path for path in (entry, *entry.parents) if path.is_dir())
