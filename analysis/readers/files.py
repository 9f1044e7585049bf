"""Finding a study's files, and opening them. Light on imports: the check for an unchanged report runs on it."""

import codecs
import glob
import gzip
import zlib
from pathlib import Path

import webencodings

from analysis.readers.errors import MAX_FILE_BYTES, StudyError, suggestion, within_limit

_PICKLE_STARTS = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))


def matching_files(folder: Path, pattern: str) -> list[Path]:
    """The files that an entry of study.toml names: one file, those in a folder, or those that match a glob."""
    path = folder / Path(pattern).expanduser()
    if path.is_file():
        return [path]
    names = path.iterdir() if path.is_dir() else glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    found = [file for name in names if (file := folder / name).is_file() and not file.name.startswith((".", "~$"))]
    if not found:
        beside = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() and not path.is_dir() else []
        raise StudyError(f"{path}: no file found. Paths are relative to study.toml. {suggestion(path.name, beside)}")
    return sorted(found)


def read_bytes(path: Path, may_be_empty: bool = False) -> bytes:
    """A file's content, unpacked if it ends in .gz."""
    try:
        within_limit(path.name, path.stat().st_size, MAX_FILE_BYTES, "bytes")
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise StudyError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}.") from None
    within_limit(path.name, len(content), MAX_FILE_BYTES, "bytes when unpacked")
    if content.startswith(_PICKLE_STARTS) or kind_of(path) in (".pkl", ".pickle", ".psydat"):
        raise is_a_pickle(path)
    if not may_be_empty and not content.strip():
        raise StudyError(f"{path.name}: the file is empty. Save or export it again.")
    return content


def is_a_pickle(path: Path) -> StudyError:
    return StudyError(
        f"{path.name}: this is a Python pickle, which is never opened, since it can run code. Save the data as .csv or"
        ' as plain arrays. To leave it out of a folder, name the other files by a glob such as "data/*.csv".'
    )


def read_text(path: Path, encoding: str = "utf-8", may_be_empty: bool = False) -> str:
    """A byte-order mark overrides `encoding`."""
    content = read_bytes(path, may_be_empty)
    try:
        return webencodings.decode(content, webencodings.Encoding(encoding, codecs.lookup(encoding)), "strict")[0]
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        cure = "" if kind_of(path) == ".toml" else ', or name its encoding in study.toml, such as encoding = "cp1252"'
        raise StudyError(
            f"{path.name}, line {line}: the text is not {encoding.upper()}. Save it as UTF-8{cure}."
        ) from None


def kind_of(path: Path) -> str:
    """The extension in lower case, seen through .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix
