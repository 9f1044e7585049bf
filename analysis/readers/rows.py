"""Which rows of a table are trials to be analysed."""

import re
from typing import Any

import numpy as np
import pandas as pd

from analysis.readers.errors import StudyError, Undecided, suggestion
from analysis.readers.grid import Table
from analysis.readers.headings import is_bookkeeping, summaries_among
from analysis.readers.names import folded, heading_key
from analysis.readers.numbers import is_missing, is_word
from analysis.readers.reading import Account, Reading
from analysis.wording import listing

_NOT_FOR_REAL = re.compile(r"practi[cs]e|training|catch|attention|warm.?up|exclud|reject|timed?.?out")
_KINDS_OF_TRIAL = {"trialtype", "task", "phase", "question"}
_MOST_KINDS = 8


def kept_rows(table: Table, reading: Reading, account: Account) -> Table:
    """The rows that have one of the wanted values in each column of `keep_rows`."""
    for heading, wanted in (reading.keep_rows or {}).items():
        codes, values = pd.factorize(table.body.cells[:, table.require("keep_rows", heading, ())])
        kept = np.isin([folded(value) for value in values], [folded(value) for value in wanted])[codes]
        if not kept.any():
            raise StudyError(
                f"{table.body.source}: keep_rows leaves no row, as {heading!r} is never {listing(map(repr, wanted))}."
                f" {suggestion(wanted[0], values[:100])}"
            )
        account.set_aside((~kept).sum(), "row", "by keep_rows")
        table = table.with_rows(kept)
    return table


def only_trials(table: Table, ends: list[int], account: Account) -> Table:
    """Without instruction screens, and without the headings again where files were joined. `ends` name the items."""
    cells = table.body.cells[:, ends]
    alike = (cells == cells[:, :1]).all(axis=1)
    neither = np.zeros(len(cells), bool)
    # An item may be called NA, but then it is also judged beside others.
    for word in {word for word in set(cells[alike, 0]) if is_missing(word)}:
        if not word or not (cells[~alike] == word).any():
            neither |= alike & (cells[:, 0] == word)
    repeated = cells[:, 0] == table.headings[ends[0]]
    repeated[repeated] = (table.body.cells[repeated] == table.headings).all(axis=1)
    account.set_aside(neither.sum(), "row", "with neither item" if len(ends) == 2 else "with no item")
    account.set_aside(repeated.sum(), "row", "with the headings again")
    return table.with_rows(~neither & ~repeated) if (neither | repeated).any() else table


def without_summaries(table: Table, column: int, account: Account) -> Table:
    """A row whose rater is called Total or Mean sums up the others, if there are others."""
    codes, names = pd.factorize(table.body.cells[:, column])
    sums_up = np.isin(names, list(summaries_among(names)))[codes]
    if not sums_up.any():
        return table
    account.set_aside(sums_up.sum(), "row", "with a total or a mean")
    return table.with_rows(~sums_up)


def refuse_mixed_trials(
    table: Table, answered: np.ndarray, design: list[int], spare: list[int], reading: Reading
) -> None:
    """Practice trials, or answers to another question, look just like the rest. Only the study can tell them apart.

    `design` lists the columns of the items and, if there is one, of the rater.
    """
    for at in spare if reading.keep_rows is None else ():
        heading, kinds = table.headings[at], sorted(pd.unique(table.body.cells[answered, at]))
        if "" in kinds and len(kinds) > _MOST_KINDS and is_not_for_real(heading):  # PsychoPy's practice.thisN
            problem = f"{table.body.source}: the trials differ in kind, as only some have a value under {heading!r}."
            raise Undecided(problem, [{"keep_rows": {heading: [""]}}, {"keep_rows": {}}])
        if not heading or not 1 < len(kinds) <= _MOST_KINDS:
            continue
        is_named = heading_key(heading) in _KINDS_OF_TRIAL or is_not_for_real(heading, *kinds)
        # A column of numbers may be a second answer, which differs between repeats by chance.
        fewest = 2 if all(map(is_word, kinds)) else len(kinds)
        if is_named or (
            not is_bookkeeping(heading) and _is_crossed(table.body.cells[:, [*design, at]][answered], fewest)
        ):
            ways = [*([kind] for kind in kinds), kinds]
            if 1 < len(real := [kind for kind in kinds if not is_not_for_real(kind)]) < len(kinds):
                ways.insert(0, real)
            options: list[dict[str, Any]] = [{"keep_rows": {heading: kept}} for kept in ways]
            if len(design) == 2 and not is_named:
                options.append({"columns.rater": heading})
            problem = f"{table.body.source}: the trials differ in kind, as {heading!r} is {listing(map(repr, kinds))}."
            raise Undecided(problem, options)


def is_not_for_real(*words: str) -> bool:
    return bool(_NOT_FOR_REAL.search(folded(" ".join(words))))


def _is_crossed(cells: np.ndarray, fewest: int) -> bool:
    """Whether nearly all trials come with that many values of the last column."""
    values = pd.DataFrame(cells, dtype=object).drop_duplicates().iloc[:, :-1].value_counts()
    return bool((values >= fewest).mean() > 0.8)
