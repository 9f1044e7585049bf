"""Files as addresses that a page can hold. None names a rater."""

import base64
import io
import zipfile
from pathlib import Path

import pandas as pd
from PIL import Image

from analysis.exports import read_table, table_bytes

_ARCHIVES = {"tables.zip": ["tables/*.csv", "spaces/*.csv", "shown/*.csv"], "figures.zip": ["figures/*.svg"]}
_FONT = b"'DejaVu Sans'"
_LARGEST_SVG = 200_000  # bytes


def archives(output: Path) -> list[tuple[str, str]]:
    """The name and the address of each."""
    downloads = []
    for name, patterns in _ARCHIVES.items():
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for path in sorted(path for pattern in patterns for path in output.glob(pattern)):
                member = zipfile.ZipInfo(path.relative_to(output).as_posix())
                archive.writestr(member, without_rater_ids(path), zipfile.ZIP_DEFLATED)
        downloads.append((name, address(content.getvalue(), "application/zip")))
    return downloads


def figure_file(folder: Path, name: str) -> tuple[str, str]:
    """A file name and an address. An SVG stays sharp when it is enlarged, but one of very many dots is too large."""
    if len(svg := (folder / f"{name}.svg").read_bytes()) > _LARGEST_SVG:
        with Image.open(folder / f"{name}.png") as picture:
            return f"{name}.webp", picture_address(picture, quality=90)
    return f"{name}.svg", address(svg.replace(_FONT, _FONT + b", Verdana, sans-serif"), "image/svg+xml")


def picture_address(picture: Image.Image, quality: int) -> str:
    picture.convert("RGB").save(content := io.BytesIO(), "WEBP", quality=quality, method=2)
    return address(content.getvalue(), "image/webp")


def without_rater_ids(path: Path) -> bytes:
    """A file's content. A table with raters gets their numbers in place of their ids."""
    content = path.read_bytes()
    if path.suffix != ".csv" or b"rater" not in content.partition(b"\n")[0].split(b","):
        return content
    table = read_table(path)
    numbers = table.pop("number") if "number" in table else pd.factorize(table["rater"])[0] + 1
    return table_bytes(table.assign(rater=numbers))


def address(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
