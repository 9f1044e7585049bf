"""Names are text, and are matched whatever their case, outer spaces or Unicode form."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

_COLOUR_CODES_AND_INVISIBLES = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\ufeff\u200b]")
_BREAKS = re.compile(r"\s*[\t\n\r\v\f]\s*")
_EXTENSION = re.compile(r"\.[a-z]\w{1,4}(\.gz)?$", re.IGNORECASE)


def clean(text: str) -> str:
    """The form in which a name is shown: composed accents, one line, no outer spaces."""
    if text.isascii() and text.isprintable():
        return text.strip()
    return unicodedata.normalize("NFC", _BREAKS.sub(" ", _COLOUR_CODES_AND_INVISIBLES.sub("", text))).strip()


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", clean(name)).casefold()


def heading_key(name: str) -> str:
    """A column heading without case or punctuation: `Item A` is `item_a`."""
    return re.sub(r"[\W_]", "", folded(name))


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Sorted, with `item2` before `item10`. Results rest on this order, never on that of a file."""
    return sorted(names, key=lambda name: (re.sub(r"\d+", lambda run: run[0].zfill(20), folded(name)), name))


def positions(names: Sequence[str] | np.ndarray, known: Iterable[str]) -> np.ndarray:
    """Where each name is in `known`, or -1. An exact match wins; one by case alone must be the only one."""
    exact = {name: at for at, name in enumerate(known)}
    clashes = Counter(map(folded, exact))
    loose = {folded(name): at for name, at in exact.items() if clashes[folded(name)] == 1}
    codes, distinct = pd.factorize(np.asarray(names, object))
    return np.array([exact.get(name, loose.get(folded(name), -1)) for name in distinct], int)[codes]


def rater_positions(names: Sequence[str] | pd.Index, raters: Sequence[str] | pd.Index) -> np.ndarray:
    """As `positions`, where a rater who is named after a file can be given without its extension."""
    stems = [folded(_EXTENSION.sub("", rater)) for rater in raters]
    clashes = Counter(stems)
    by_stem = {stem: at for at, stem in enumerate(stems) if clashes[stem] == 1}
    found = positions(list(names), raters)
    return np.array(
        [by_stem.get(folded(name), -1) if at < 0 else at for name, at in zip(names, found, strict=True)], int
    )


def usual_spelling(names: np.ndarray) -> np.ndarray:
    """Each name, spelt as most of those are that differ from it only in case or form."""
    codes, distinct = pd.factorize(names)
    usual: dict[str, str] = {}
    for _, name in sorted(zip(-np.bincount(codes, minlength=len(distinct)), distinct, strict=True)):
        usual.setdefault(folded(name), name)
    return np.array([usual[folded(name)] for name in distinct], object)[codes]
