"""Which columns of a pair list hold the ratings."""

from typing import Any

import numpy as np

from analysis.readers.errors import StudyError, Undecided
from analysis.readers.grid import Table
from analysis.readers.headings import RATING, is_bookkeeping, names_an_answer, stem, summaries_among
from analysis.readers.names import heading_key
from analysis.readers.numbers import is_answer, is_missing
from analysis.readers.reading import COLUMN_PER_RATER, PAIRS, Reading
from analysis.wording import listing


def rating_columns(table: Table, spare: list[int], rater: int | None, reading: Reading) -> list[int]:
    """One column, or one for each rater. `spare` lists those that are neither an item nor the rater."""
    if named := reading.columns.get("ratings") or reading.columns.get("rating"):
        return [table.require("rating", name, ()) for name in ([named] if isinstance(named, str) else named)]
    sample = table.body.sample()
    candidates = [at for at in spare if _could_be_ratings(table.headings[at], sample[:, at])]
    # Without a rater column, a constant one is either a setting or a rater who never varied.
    if rater is not None or any(names_an_answer(table.headings[at]) for at in candidates):
        candidates = [at for at in candidates if not _describes_raters(table, sample, at, rater)]
    if not candidates:
        raise StudyError(
            f"{table.body.source}: no column of ratings among {listing(map(repr, table.headings), 8)}."
            ' If there is one, name it in study.toml under [columns], as rating = "...".'
        )
    summaries = summaries_among(table.headings[at] for at in candidates)
    raters = [at for at in candidates if table.headings[at] not in summaries]
    may_be_raters = len(raters) > 1 and rater is None and reading.layout != PAIRS
    numbered_alike = table.has_headings and len({stem(table.headings[at]) for at in raters}) == 1
    if reading.layout == COLUMN_PER_RATER or (may_be_raters and numbered_alike):
        return raters or candidates
    answers = [at for at in candidates if names_an_answer(table.headings[at])]
    if len(candidates) == 1:
        return candidates
    if len(answers) == 1 and heading_key(table.headings[answers[0]]) in RATING:
        return answers
    headings = [table.headings[at] for at in candidates]
    options: list[dict[str, Any]] = [{"columns.rating": heading} for heading in headings]
    if may_be_raters:
        options.append({"columns.ratings": [table.headings[at] for at in raters]})
    elif len(answers) > 1 and (sample[:, answers] != "").sum(axis=1).max() == 1:  # blocks, each with its own column
        options.append({"columns.ratings": [table.headings[at] for at in answers]})
    raise Undecided(f"{table.body.source}: {listing(map(repr, headings), 8)} could each be the rating.", options)


def _could_be_ratings(heading: str, cells: np.ndarray) -> bool:
    if is_bookkeeping(heading):
        return False
    given = [cell for cell in cells if not is_missing(cell)]
    if heading_key(heading) in RATING or (names_an_answer(heading) and given):
        return True
    counts_rows = len(given) > 20 and all(map(str.isdecimal, given)) and (np.diff(list(map(float, given))) == 1).all()
    return 2 * sum(map(is_answer, given)) > len(given) and not counts_rows


def _describes_raters(table: Table, sample: np.ndarray, column: int, rater: int | None) -> bool:
    """Like age: one value for each rater, though they have many rows."""
    raters = [""] * len(sample) if rater is None else list(sample[:, rater])
    constant = len(set(zip(raters, sample[:, column], strict=True))) == len(set(raters)) < len(sample) / 2
    return constant and not names_an_answer(table.headings[column])
