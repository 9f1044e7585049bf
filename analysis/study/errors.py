"""What a user is told when input cannot be used, and the limits on its size."""

from collections.abc import Iterable
from difflib import get_close_matches

MAX_ITEMS = 5_000
MAX_RATINGS = 20_000_000
MAX_DOCUMENTS = 30_000
MAX_FEATURES = 500
MAX_FILE_BYTES = 500_000_000  # unpacked
MAX_CELLS = 100_000_000


class StudyError(ValueError):
    """A study cannot be read or run. The message names the file, the place, the cause and the cure."""


def suggestion(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name."""
    by_lower = {option.lower(): option for option in valid}
    nearest = get_close_matches(name.lower(), by_lower, n=1, cutoff=0)
    return f"The nearest is {by_lower[nearest[0]]!r}." if nearest else ""


def within_limit(source: object, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise StudyError(f"{source}: more than the limit of {limit:,} {what}. Analyse a part of the data.")
