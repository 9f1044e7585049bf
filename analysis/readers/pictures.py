"""Finding each item's picture, and opening pictures as people have them."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageOps, UnidentifiedImageError

from analysis.parallel import run_tasks
from analysis.readers.errors import StudyError, suggestion
from analysis.readers.names import clean, positions
from analysis.wording import listing

KINDS = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp")
_WHITES = (1, 255, 4095, 65535)  # cameras store 12 bits in 16, so the brightest value shows the depth
_NOT_IN_FILE_NAMES = re.compile(r'[\\/:*?"<>|]')


def find_pictures(files: list[Path], items: pd.Index) -> dict[str, Path]:
    """A picture is named after its item, with `_` for any character that a file name cannot hold."""
    files = [path for path in files if path.suffix.lower() in KINDS]
    wanted = [_NOT_IN_FILE_NAMES.sub("_", item) for item in items]
    found: dict[str, Path] = {}
    for form in ("name", "stem"):
        names = [_NOT_IN_FILE_NAMES.sub("_", clean(getattr(path, form))) for path in files]
        for path, at in zip(files, positions(names, wanted), strict=True):
            if at >= 0 and found.setdefault(items[at], path) != path:
                raise StudyError(
                    f"{found[items[at]].name} and {path.name} are both pictures of {items[at]!r}. Keep one."
                )
    if missing := [item for item in items if item not in found]:
        nearest = suggestion(missing[0], (path.name for path in files if path not in found.values()))
        raise StudyError(
            f"images: no picture for {listing(missing)}. Add one named {missing[0]}.png or .jpg. {nearest}"
        )
    return {item: found[item] for item in items}


def check_pictures(pictures: dict[str, Path]) -> None:
    """Name a broken picture now, and not in the middle of a report."""
    run_tasks(open_picture, [(path, 4) for path in pictures.values()], n_jobs=-1)


def open_picture(path: Path, side: int) -> Image.Image:
    """The picture as it is meant to be seen, in RGB on a white square of `side` pixels."""
    try:
        with Image.open(path) as file:
            file.draft(None, (4 * side, 4 * side))
            picture = ImageOps.exif_transpose(file)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        reason = (
            "unknown format" if isinstance(error, UnidentifiedImageError) else getattr(error, "strerror", None) or error
        )
        raise StudyError(f"{path}: not a readable picture ({reason}). Save it again as PNG or JPEG.") from None
    if picture.mode.startswith(("I", "F")):  # Pillow would clip these to 8 bits, and not scale them
        levels = np.asarray(picture, float)
        whites = _WHITES[1:] if picture.mode != "F" else _WHITES
        white = next((level for level in whites if levels.max() <= level), levels.max())
        picture = Image.fromarray((levels * 255 / white).clip(0, 255).round().astype(np.uint8))
    picture = picture.convert("RGBA")
    picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    scale = side / max(picture.size)
    width, height = (max(1, round(length * scale)) for length in picture.size)
    square = Image.new("RGB", (side, side), "white")
    square.paste(picture.resize((width, height), Image.Resampling.LANCZOS), ((side - width) // 2, (side - height) // 2))
    return square
