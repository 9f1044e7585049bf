"""What a study says about how to read its files, and the account of how they were read."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from analysis.wording import counted

PAIRS, MATRIX, COLUMN_PER_RATER, ROW_PER_RATER = "pairs", "matrix", "column per rater", "row per rater"
LONG, IN_ORDER, AS_SHOWN, RANKS = "long", "in order", "as shown", "ranks"


@dataclass(frozen=True)
class Reading:
    """The keys of study.toml that readers obey. Where one is None, a file is read only if one reading is possible."""

    ratings_are: str = "dissimilarities"
    choices_are: str | None = None
    layout: str | None = None
    columns: dict[str, Any] = field(default_factory=dict)  # headings by role
    sheets: list[str] | None = None
    variable: str | None = None
    labels: str | None = None
    pair_heading: str | None = None
    pairs: dict[str, list[str]] | None = None
    answers: list[str] | None = None
    item_names: Path | None = None
    count_from: int | None = None
    keep_rows: dict[str, list[str]] | None = None
    exclude_items: list[str] | None = None
    exclude_raters: list[str] = field(default_factory=list)
    is_variant: bool = False  # whose files need not hold what the study excludes
    ignore_self_pairs: bool = False
    scale: list[float] | None = None
    missing: list[float | str] | None = None
    decimal: str | None = None
    encoding: str = "utf-8"

    @property
    def missing_codes(self) -> list[float]:
        return [code for code in self.missing or () if not isinstance(code, str)]


class Note(NamedTuple):
    """The names of ratings files, their sheets and their spare columns may be raters' names, so a page gets none."""

    private: str  # for the terminal
    shared: str  # for the page and the notebooks, or blank

    @classmethod
    def plain(cls, text: str) -> "Note":
        return cls(text, text)


@dataclass
class Account:
    """Filled in as the judgements are read: what was decided, what was used and what was set aside."""

    of: str = "ratings"  # or another kind of judgement
    decisions: defaultdict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))
    uses: dict[str, None] = field(default_factory=dict)  # phrases that name no rater, in order
    asides: Counter[tuple[str, str]] = field(default_factory=Counter)
    excluded_raters: list[str] = field(default_factory=list)  # private
    groups: dict[str, str] = field(default_factory=dict)  # by rater, from a column beside the judgements
    notes: list[Note] = field(default_factory=list)
    answers: list[np.ndarray] = field(default_factory=list)  # the distinct values of each table, before any averaging

    def decide(self, key: str, value: Any) -> None:
        """Record one table's value for a key, such as `layout` or `columns.rating`."""
        if value not in self.decisions[key]:
            self.decisions[key].append(value)

    def use(self, phrase: str) -> None:
        self.uses[phrase] = None

    def note(self, source: str, text: str, shared: str | None = None) -> None:
        """What holds for many files is said of the first."""
        if not any(note.private.endswith(f": {text}") for note in self.notes):
            self.notes.append(Note(f"{source}: {text}", f"In the {self.of}, {shared or text}"))

    def set_aside(self, count: int | np.integer, unit: str, reason: str) -> None:
        if count:
            self.asides[unit, reason] += int(count)

    def keys(self) -> dict[str, Any]:
        """The decisions on which all tables agree."""
        return {key: found[0] for key, found in self.decisions.items() if len(found) == 1 and found[0] is not None}

    def summary(self) -> dict[str, str]:
        aside = "; ".join(f"{counted(count, unit)} {reason}" for (unit, reason), count in self.asides.items())
        return {"read from": "; ".join(self.uses), "set aside": aside or "nothing"}
