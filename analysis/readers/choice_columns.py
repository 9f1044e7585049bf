"""Which columns of a table of trials hold the anchor, the options and the answer. The answer's is never guessed."""

import re
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.readers.errors import StudyError, Undecided
from analysis.readers.grid import Table
from analysis.readers.headings import ANCHOR, CHOSEN, ODD, OPTION, PLACES, is_bookkeeping, names_an_answer, stem
from analysis.readers.names import heading_key, in_natural_order
from analysis.readers.numbers import is_missing, is_word
from analysis.readers.pair_lists import rater_column
from analysis.readers.reading import IN_ORDER, Reading
from analysis.scaling.choice_table import MOST_ALIKE, ODD_ONE_OUT
from analysis.wording import listing

_COLUMNS_SEARCHED = 200
_ROWS_TO_TELL = 30
_LEAST_SHARED = 0.25  # of two sets of names
_IN_TURN = re.compile(r"chosen\d+|.*rank.*")
_PICK = re.compile(r"click|select|pick|rank|^key")
_SIDES = ("left", "right", "top", "bottom")


class Roles(NamedTuple):
    anchor: int | None
    options: list[int]  # in the order in which positions count
    chosen: list[int]
    rater: int | None

    @property
    def items(self) -> list[int]:
        return self.options if self.anchor is None else [self.anchor, *self.options]


def roles_of(table: Table, reading: Reading) -> Roles:
    """By the headings that the study names, or else by the usual ones. Columns of items are also known by content."""
    named = reading.columns
    has_anchor = reading.choices_are == MOST_ALIKE
    rater = rater_column(table, reading)
    anchor = table.find("anchor", named.get("anchor"), ANCHOR) if has_anchor else None
    chosen = _named(table, reading, "chosen") or _headed_as_chosen(table)
    free = [at for at in range(len(table.headings)) if at not in (rater, anchor, *chosen)]
    options = _named(table, reading, "options")
    alike = _item_columns(table, free, [at for at in (anchor, *chosen) if at is not None])
    if len(table.headings) - (rater is not None) == 3:  # however few the trials are
        alike = free
    if not options:
        _refuse_other_task(table, chosen, reading)
        options = _headed_as_options(table, free, alike)
    others = [at for at in alike if at not in options]
    if (
        has_anchor
        and anchor is None
        and options
        and len(others) == 1
        and (chosen or not _holds_answer(table, others[0]))
    ):
        anchor = others.pop()
    if "options" not in named:
        options += [at for at in others if not options or _are_words(table, at)]
    spare = [at for at in free if at not in (anchor, *options)]
    if len(options) + max(len(chosen), 1) < 3 - has_anchor:
        raise StudyError(
            f"{table.body.source}: too few columns name items, among {listing(map(repr, table.headings), 8)}. A trial"
            ' needs three. Name them in study.toml under [columns], such as options = ["left", "right"].'
        )
    answers = [at for at in spare if _could_answer(table, at, options)]
    usual = [at for at in answers if _holds_answer(table, at)]
    if len(chosen) == 1 and usual and "chosen" not in named:  # `odd` may be what the design meant to be chosen
        raise Undecided(
            f"{table.body.source}: {listing(repr(table.headings[at]) for at in [*chosen, *usual])} could each hold what"
            " people chose.",
            [{"columns.chosen": table.headings[at]} for at in [*chosen, *usual]],
        )
    chosen = chosen or (usual if len(usual) == 1 else [])
    if reading.layout == IN_ORDER:
        in_file = sorted(options)
        anchor = in_file.pop(0) if has_anchor and anchor is None else anchor
        chosen = chosen or [in_file[0 if has_anchor else -1]]
    if not chosen or (has_anchor and anchor is None):
        raise _question(table, Roles(anchor, options, chosen, rater), usual or answers, spare, has_anchor)
    return Roles(anchor, [at for at in options if at not in (anchor, *chosen)], chosen, rater)


def side_of(heading: str) -> str | None:
    return next((place for place in PLACES if place in heading_key(heading)), None)


def _named(table: Table, reading: Reading, role: str) -> list[int]:
    """A column of lists has been spread over numbered ones."""
    found = []
    for heading in reading.columns.get(role, ()):
        parts = [at for at, own in enumerate(table.headings) if own.rpartition(" ")[0] == heading]
        found += parts if parts and heading not in table.headings else [table.require(role, heading, ())]
    return found


def _headed_as_chosen(table: Table) -> list[int]:
    if len(in_turn := [at for at, own in enumerate(table.headings) if _IN_TURN.fullmatch(heading_key(own))]) > 1:
        return _in_order(table, in_turn)
    found = table.find("chosen", None, CHOSEN | ODD)
    return [] if found is None else [found]


def _holds_answer(table: Table, column: int) -> bool:
    """By its heading. What a program takes for the correct answer is not the one that was given."""
    heading = table.headings[column]
    key = heading_key(heading)
    return (names_an_answer(heading) or bool(_PICK.search(key))) and "corr" not in key and not is_bookkeeping(heading)


def _refuse_other_task(table: Table, chosen: list[int], reading: Reading) -> None:
    """The two tasks have the same shape, and one read as the other gives a wrong space without any sign."""
    if reading.choices_are == MOST_ALIKE:
        telling, other = [table.headings[at] for at in chosen if heading_key(table.headings[at]) in ODD], ODD_ONE_OUT
    else:
        telling, other = [heading for heading in table.headings if heading_key(heading) in ANCHOR], MOST_ALIKE
    if telling and "chosen" not in reading.columns:
        raise Undecided(
            f"{table.body.source}: the heading {telling[0]!r} does not go with {reading.choices_are!r}. If it misleads,"
            " name the column of the answer under [columns], as chosen.",
            [{"choices_are": other}],
        )


def _in_order(table: Table, columns: list[int]) -> list[int]:
    """From left to right, or by their headings' numbers or letters, so that the columns' order changes nothing."""
    headings = [table.headings[at] for at in columns]
    if len(set(headings)) < len(headings):
        return columns
    by_side = sorted(in_natural_order(headings), key=lambda heading: PLACES.index(side_of(heading) or PLACES[0]))
    return [table.headings.index(heading) for heading in by_side]


def _headed_as_options(table: Table, free: list[int], alike: list[int]) -> list[int]:
    found = _in_order(table, [at for at in free if OPTION.fullmatch(heading_key(table.headings[at]))])
    if len(table.body.cells) >= _ROWS_TO_TELL and 0 < len(like := [at for at in found if at in alike]) < len(found):
        unlike = listing(repr(table.headings[at]) for at in found if at not in like)
        raise Undecided(
            f"{table.body.source}: {unlike} could be among the options, but the other columns hold other names.",
            [{"columns.options": [table.headings[at] for at in own]} for own in (like, found)],
        )
    return found


def _names_in(table: Table, column: int) -> set[str]:
    return {cell for cell in pd.unique(table.body.cells[:, column]) if not is_missing(cell)}


def _are_words(table: Table, column: int) -> bool:
    return any(map(is_word, pd.unique(table.body.sample()[:, column])))


def _item_columns(table: Table, free: list[int], known: list[int]) -> list[int]:
    """Those of the `free` columns that draw on one set of names, and that differ from each other within a row."""
    free = [at for at in free[:_COLUMNS_SEARCHED] if not _keeps_books(table, at)]
    names = {at: _names_in(table, at) for at in [*free, *known]}
    pairs = list(combinations(names.values(), 2))
    one, other = max(pairs, key=lambda pair: len(pair[0] & pair[1]), default=(set(), set()))
    pool = one | other if one & other else set()
    alike = [at for at in free if pool and len(names[at] & pool) >= _LEAST_SHARED * max(len(pool), len(names[at]))]
    sample = table.body.sample()
    while len(alike) > 2:
        cells = sample[:, alike]
        is_given = ~np.isin(cells, [cell for cell in pd.unique(cells.ravel()) if is_missing(cell)])
        repeats = (((cells[:, :, None] == cells[:, None]).sum(axis=2) > 1) & is_given).sum(axis=0)
        if repeats.max() <= 1.3 * np.sort(repeats)[-2]:  # a slip shows in two columns alike
            break
        del alike[repeats.argmax()]  # an answer, or a rater's number, which meets each of the others
    return alike


def _keeps_books(table: Table, column: int) -> bool:
    return is_bookkeeping(table.headings[column]) and (bool(table.headings[column]) or not _are_words(table, column))


def _could_answer(table: Table, column: int, options: list[int]) -> bool:
    if is_bookkeeping(table.headings[column]):
        return False
    cells = table.body.sample()
    cells = cells[cells[:, options[0]] != ""]
    given = {cell for cell in cells[:, column] if not is_missing(cell)}
    is_offered = (cells[:, options] == cells[:, [column]]).any(axis=1)
    return _holds_answer(table, column) or 1 < len(given) <= len(options) + 1 or 2 * is_offered.sum() > len(cells)


def _question(table: Table, roles: Roles, answers: list[int], spare: list[int], has_anchor: bool) -> StudyError:
    """Which column is the anchor's, and which the chosen item's. The usual order is offered first."""
    headings, source = table.headings, table.body.source
    unplaced = [at for at in roles.options if side_of(headings[at]) not in _SIDES]
    anchors: list[int | None] = [roles.anchor]
    if has_anchor and roles.anchor is None:
        anchors = [*unplaced[:3], *(at for at in spare if _are_words(table, at) and at not in answers)]
    options: list[dict[str, Any]] = []
    for anchor in anchors:
        keys = {} if anchor == roles.anchor or anchor is None else {"columns.anchor": headings[anchor]}
        items = [headings[at] for at in unplaced if at != anchor]
        ways: list[Any] = [*(headings[at] for at in answers), *(items if has_anchor else items[::-1])]
        if len(answers) > 1 and len({stem(headings[at]) for at in answers}) == 1:
            ways.insert(0, [headings[at] for at in answers])
        if has_anchor and len(items) > 2:
            ways.append(items)  # a ranking
        options += [keys] if roles.chosen else [keys | {"columns.chosen": way} for way in ways]
    if not anchors or roles.chosen:
        problem = f"{source}: no heading says which item is the anchor, that the others were compared with."
        cure = 'Head its column "anchor". If people picked the odd one of three, set choices_are = "odd one out".'
    else:
        problem = f"{source}: no heading says which {'item was chosen' if has_anchor else 'item is the odd one'}."
        cure = 'Add a column headed "response", with the name, the side or the position of the chosen item.'
    return Undecided(problem, options) if options else StudyError(f"{problem} {cure}")
