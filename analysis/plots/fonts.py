"""Fonts for names in other scripts."""

import logging
import warnings
from collections.abc import Iterable

from matplotlib import font_manager, rcParams

from analysis.plots.style import DEFAULT_FONT

_NOT_FOR_TEXT = ("Last Resort", "cm", "STIX")


def use_fonts_for(texts: Iterable[str]) -> None:
    """Add installed fonts, as far as there are any, for the characters that the default font lacks.

    Which fonts there are must not show in a notebook's output, so matplotlib's remarks on them are silenced.
    """
    warnings.filterwarnings("ignore", "Glyph .* missing")  # the page and the SVG files use the reader's fonts
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # most such fonts have no bold face
    lacking = {ord(character) for text in texts if not text.isascii() for character in text}
    lacking -= _characters_of(font_manager.findfont(DEFAULT_FONT))
    fonts = [font for font in font_manager.fontManager.ttflist if not font.name.startswith(_NOT_FOR_TEXT)]
    families = [DEFAULT_FONT]
    for font in sorted(fonts, key=lambda font: ("Sans" not in font.name, len(font.name), font.name)):
        if lacking and "Color" not in font.name and (covered := lacking & _characters_of(font.fname)):
            families.append(font.name)
            lacking -= covered
    rcParams["font.family"] = list(dict.fromkeys(families))


def _characters_of(path: str) -> set[int]:
    try:
        return set(font_manager.get_font(path).get_charmap())
    except (OSError, RuntimeError):  # matplotlib's list of fonts outlives their files
        return set()
