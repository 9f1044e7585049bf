"""Files as addresses that a page can hold. None names a rater."""

import base64
import io
import zipfile
from pathlib import Path

import pandas as pd
from PIL import Image

from analysis.disk import file_digest
from analysis.exports import read_table, table_bytes
from analysis.report.anonymity import with_rater_numbers

_ARCHIVES = {"tables.zip": ["tables/*.csv", "spaces/*.csv", "shown/*.csv"], "figures.zip": ["figures/*.svg"]}
_FONT = b"'DejaVu Sans'"
_LARGEST_SVG = 200_000  # bytes


def archives(output: Path, raters: pd.Index | None) -> list[tuple[str, str]]:
    """The name and the address of each."""
    downloads = []
    for name, patterns in _ARCHIVES.items():
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for path in sorted(path for pattern in patterns for path in output.glob(pattern)):
                member = zipfile.ZipInfo(path.relative_to(output).as_posix())
                archive.writestr(member, _without_rater_ids(path, raters), zipfile.ZIP_DEFLATED)
        downloads.append((name, address(content.getvalue(), "application/zip")))
    return downloads


def figure_file(folder: Path, name: str, png: bytes) -> tuple[str, str]:
    """A file name and an address. An SVG stays sharp when it is enlarged, but one of very many dots is too large.

    A user's notebook may have saved another figure under this name since, or this one in another folder.
    """
    saved = folder / f"{name}.png"
    is_this_one = saved.is_file() and saved.read_bytes() == png
    if is_this_one and len(svg := (folder / f"{name}.svg").read_bytes()) <= _LARGEST_SVG:
        return f"{name}.svg", address(svg.replace(_FONT, _FONT + b", Verdana, sans-serif"), "image/svg+xml")
    return f"{name}.webp", picture_address(Image.open(io.BytesIO(png)), quality=90)


def table_file(path: Path, digest: str) -> str:
    """Its address, or nothing if the file is no longer the table that was shown."""
    return address(path.read_bytes(), "text/csv") if path.is_file() and file_digest(path) == digest else ""


def picture_address(picture: Image.Image, quality: int) -> str:
    picture.convert("RGB").save(content := io.BytesIO(), "WEBP", quality=quality, method=2)
    return address(content.getvalue(), "image/webp")


def _without_rater_ids(path: Path, raters: pd.Index | None) -> bytes:
    """A file's content. The tables that were shown have numbers in place of ids already."""
    content = path.read_bytes()
    if path.parent.name != "tables" or b"rater" not in content.partition(b"\n")[0].split(b","):
        return content
    return table_bytes(with_rater_numbers(read_table(path), raters))


def address(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
