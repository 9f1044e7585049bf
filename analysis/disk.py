"""Writing a file safely, and telling whether files have changed."""

import hashlib
import os
import secrets
from collections.abc import Iterable
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """Write, then rename, so that nobody ever sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    partial.write_bytes(content)
    partial.replace(path)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def joint_digest(paths: Iterable[Path]) -> str:
    return hashlib.sha256("".join(map(file_digest, paths)).encode()).hexdigest()


def files_in(folder: Path) -> list[Path]:
    """The files directly in a folder, in order. None if there is no such folder."""
    return sorted(path for path in folder.glob("*") if path.is_file())


def path_from(start: Path, target: Path) -> Path:
    """Relative, unless Windows has the two on different drives."""
    try:
        return Path(os.path.relpath(target, start))
    except ValueError:
        return target.absolute()
