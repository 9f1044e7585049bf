"""What a user is told when input cannot be used, and the limits on its size."""

import json
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

MAX_ITEMS = 5_000
MAX_RATINGS = 20_000_000
MAX_DOCUMENTS = 30_000
MAX_FEATURES = 500
MAX_PREDICTORS = 200
MAX_FILE_BYTES = 500_000_000  # unpacked
MAX_CELLS = 100_000_000
_MOST_OPTIONS = 20


class StudyError(ValueError):
    """A study cannot be read or run. The message names the file, the place, the cause and the cure."""


class Undecided(StudyError):
    """A file can be read in several ways. Each option holds the keys of study.toml that choose one."""

    def __init__(self, problem: str, options: list[dict[str, Any]]) -> None:
        self.problem, self.options = problem, options
        shown = options if len(options) <= _MOST_OPTIONS else [*options[:_MOST_OPTIONS], options[-1]]
        lines = "\nor\n".join(map(_lines_of, shown))
        super().__init__(f"{problem}\nPut {'this' if len(options) == 1 else 'one of these'} in study.toml:\n{lines}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Undecided, (self.problem, self.options)


def _lines_of(option: dict[str, Any]) -> str:
    places = {False: "above every [section]", True: "under [columns]"}
    return "\n".join(f"  {toml_line(key, value)}  # {places['.' in key]}" for key, value in option.items())


def toml_line(key: str, value: Any) -> str:
    """A key such as `columns.rating` is written as it stands under its section."""
    return f"{key.rpartition('.')[2]} = {_toml(value)}"


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_toml(key)} = {_toml(entry)}" for key, entry in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value, ensure_ascii=False)


def suggestion(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name."""
    by_lower = {option.lower(): option for option in valid}
    nearest = get_close_matches(name.lower(), by_lower, n=1, cutoff=0)
    return f"The nearest is {by_lower[nearest[0]]!r}." if nearest else ""


def within_limit(source: object, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise StudyError(f"{source}: more than the limit of {limit:,} {what}. Analyse a part of the data.")
