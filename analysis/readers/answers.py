"""Which option an answer stands for: it may be an item's name, a column's heading, a side, a position or a key."""

import re
from collections import defaultdict
from itertools import permutations
from string import ascii_lowercase

import numpy as np
import pandas as pd

from analysis.readers.cells import in_brackets
from analysis.readers.choice_columns import Roles, side_of
from analysis.readers.errors import StudyError, Undecided
from analysis.readers.grid import Table
from analysis.readers.headings import CHOSEN, ODD, names_an_answer, stem
from analysis.readers.names import folded, heading_key
from analysis.readers.numbers import is_missing, is_number, numbers_in
from analysis.readers.reading import AS_SHOWN, IN_ORDER, RANKS, Account, Reading
from analysis.scaling.choice_table import ODD_ONE_OUT
from analysis.wording import counted, listing

_USUAL_SHARE = 0.8  # of the answers; the others are slips, and are named
_ROWS_TO_TELL, _MOST_KEYS = 30, 3


def answers_in(table: Table, roles: Roles, reading: Reading) -> tuple[np.ndarray, np.ndarray]:
    """Which rows have an answer, and for those, rows × their answers in turn. A cell may hold a list."""
    known = {*pd.unique(table.body.cells[:, roles.items].ravel()), *table.headings} - {""}
    no_answer = {folded(code if isinstance(code, str) else f"{code:g}") for code in reading.missing or ()}
    parts, counts = [], np.zeros(len(table.body.cells), int)
    for column in roles.chosen:
        codes, cells = pd.factorize(table.body.cells[:, column])
        lists = [
            [one for one in _listed(cell, known) if one in known or not (is_missing(one) or folded(one) in no_answer)]
            for cell in cells
        ]
        longest = max(map(len, lists))
        parts.append(np.array([own + [""] * (longest - len(own)) for own in lists], object)[codes])
        counts += np.array(list(map(len, lists)))[codes]
    usual = np.bincount(counts, minlength=2)[1:].argmax() + 1
    if (differs := (counts != 0) & (counts != usual)).any():
        row = int(differs.argmax())
        problem = (
            f"this trial has {counted(counts[row], 'answer')}, and most have {usual}. Correct it, or delete the row."
        )
        raise table.body.error(row, None, problem)
    answers = np.hstack(parts)[counts > 0]
    return counts > 0, answers[answers != ""].reshape(-1, usual)


def positions_of(
    table: Table, roles: Roles, options: np.ndarray, answers: np.ndarray, reading: Reading, account: Account
) -> np.ndarray | None:
    """Each answer's position among its row's options. None if the answers are items beside those options."""
    if reading.layout == IN_ORDER or options.shape[1] < (3 if reading.choices_are == ODD_ONE_OUT else 2):
        _refuse_other_than_items(table, roles, options, answers)
        return None
    if reading.layout == RANKS:
        return _by_rank(table, roles, answers, reading)
    headings = [table.headings[at] for at in roles.options]
    counts = pd.Series(answers.ravel()).value_counts()
    common = list(counts.index[: len(headings)])
    are_few = counts[common].sum() >= _USUAL_SHARE * answers.size
    by_name = _by_name(options, answers)
    if reading.layout is None and are_few and (by_name < 0).any():
        _refuse_possible_ranks(table, roles, answers)
    meanings = reading.answers
    if meanings is None and (by_name < 0).any() and are_few:
        meanings = _by_heading(common, headings) or _by_number(common, headings, table, roles)
    if meanings:
        if len(meanings) != len(headings) or len(set(map(folded, meanings))) < len(meanings):
            raise StudyError(
                f"answers: give a different one for each of the options {listing(map(repr, headings), 9)}."
            )
        found = _by_name(np.array([meanings], object), answers)
        told = [f"{answer!r} for {heading!r}" for answer, heading in zip(meanings, headings, strict=True)]
        account.use("answers that name a column" if meanings == headings else f"the answers {listing(told, 4)}")
    elif (by_name >= 0).mean() >= _USUAL_SHARE or (reading.layout == AS_SHOWN and not are_few):
        found = by_name
    elif reading.choices_are != ODD_ONE_OUT and _are_items(counts, options, are_few) and (by_name >= 0).mean() < 0.5:
        return None
    elif are_few and (by_name >= 0).mean() < 0.5:
        raise _question(table, sorted(common), headings)
    else:
        found = by_name
    account.decide("answers", meanings)
    if (found < 0).any():
        row, at = np.argwhere(found < 0)[0]
        raise table.body.error(
            row,
            None,
            f"the answer {answers[row, at]!r} was not offered. It must be one of"
            f" {listing(map(repr, meanings or options[row]), 9)}. If it means no answer, list it under missing.",
        )
    return found


def _refuse_other_than_items(table: Table, roles: Roles, options: np.ndarray, answers: np.ndarray) -> None:
    """Keys or positions beside too few columns of options would pass for items."""
    chosen, others = (pd.unique(own.ravel()) for own in (answers, options))
    if len(answers) >= _ROWS_TO_TELL and len(chosen) <= _MOST_KEYS < len(others) / 2:
        raise StudyError(
            f"{table.body.source}: {table.headings[roles.chosen[0]]!r} holds only {listing(chosen)},"
            " which look like keys or positions. Name the columns of all options in study.toml, under [columns], such"
            ' as options = ["left", "right"].'
        )


def _refuse_possible_ranks(table: Table, roles: Roles, answers: np.ndarray) -> None:
    """3, 1, 2 may say that the third option came first, or that the first came third."""
    options = len(roles.options)
    is_called_ranks = answers.shape[1] == options and "rank" in heading_key(table.headings[roles.chosen[0]])
    if (len(roles.chosen) == options or is_called_ranks) and all(map(is_number, pd.unique(answers.ravel()))):
        raise Undecided(
            f"{table.body.source}: the answers could be each option's rank, with 1 for the most alike (layout"
            f" {RANKS!r}), or the options' positions from the most alike on ({AS_SHOWN!r}).",
            [{"layout": RANKS}, {"layout": AS_SHOWN}],
        )


def _by_rank(table: Table, roles: Roles, answers: np.ndarray, reading: Reading) -> np.ndarray:
    """An option without a rank was not chosen."""
    if len(roles.chosen) > 1:
        ranks = numbers_in(table.body.part(columns=roles.chosen), reading)
        ranks[np.isin(ranks, reading.missing_codes)] = np.nan
    else:
        ranks = pd.to_numeric(answers.ravel(), errors="coerce").reshape(answers.shape)
    if ranks.shape[1] != len(roles.options):
        raise StudyError(f"{table.body.source}: the layout {RANKS!r} needs a rank for each of the options' columns.")
    if (faulty := ~(np.diff(np.sort(ranks)[:, : answers.shape[1]]) > 0).all(axis=1)).any():
        raise table.body.error(int(faulty.argmax()), None, "the ranks must be numbers that differ. Correct them.")
    return ranks.argsort()[:, : answers.shape[1]]


def _listed(cell: str, known: set[str]) -> list[str]:
    """`['stim2', 'stim1']`, as PsychoPy and jsPsych save several answers, or `2;1`."""
    parts = [cell]
    if cell in known:
        return parts
    if (listed := in_brackets(cell)) is not None:
        parts = listed
    for marks in (r"\s*[;,|]\s*", r"\s+"):
        if len(parts) == 1 and all(one in known or one.isdigit() for one in re.split(marks, parts[0])):
            parts = re.split(marks, parts[0])
    return [part if part in known or not is_number(part) else part.removesuffix(".0") for part in parts]


def _by_name(options: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """-1 where no option has that name. One that is spelt exactly so comes first."""
    codes, names = pd.factorize(np.concatenate([options.ravel(), answers.ravel()]))
    found = np.full(answers.shape, -1)
    for own in (pd.factorize(np.array(list(map(folded, names)), object))[0][codes], codes):
        same = own[options.size :].reshape(*answers.shape, 1) == own[: options.size].reshape(len(options), 1, -1)
        found = np.where(same.any(axis=2), same.argmax(axis=2), found)
    return found


def _by_heading(common: list[str], headings: list[str]) -> list[str] | None:
    """`left`, `L` or `ArrowLeft` for the column `left_image`, `b` for `option_b`, and a heading for itself."""
    keys = list(map(heading_key, headings))
    are_lettered = [key[-1:] for key in keys] == list(ascii_lowercase[: len(keys)])
    words: defaultdict[str, set[int]] = defaultdict(set)
    for at, key in enumerate(keys):
        words[key].add(at)
        if side := side_of(key):
            for word in (side, side[0], f"arrow{side}", f"{side}arrow"):
                words[word].add(at)
        if are_lettered:
            words[key[-1]].add(at)
    meanings = list(headings)
    for answer in common:
        if len(found := words[heading_key(answer)]) != 1:
            return None
        meanings[found.pop()] = answer
    return meanings


def _by_number(common: list[str], headings: list[str], table: Table, roles: Roles) -> list[str] | None:
    """Positions from 0 or from 1, if the answers show which. Under `chose_left`, 1 means something else."""
    heading = table.headings[roles.chosen[0]]
    is_plain = names_an_answer(heading) or stem(heading) in CHOSEN | ODD | {"click", "clicks", "rank", "ranking"}
    if side_of(heading) or not (is_plain or not table.has_headings):
        return None
    for first, telling in ((0, 0), (1, len(headings))):
        numbers = [str(first + at) for at in range(len(headings))]
        if str(telling) in common and set(common) <= set(numbers):
            return numbers
    return None


def _are_items(counts: pd.Series, options: np.ndarray, are_few: bool) -> bool:
    """A few small numbers are positions, even where items have the same numbers."""
    if are_few and all(map(is_number, counts.index)):
        return False
    return counts[counts.index.isin(pd.unique(options.ravel()))].sum() >= counts.sum() / 2


def _question(table: Table, common: list[str], headings: list[str]) -> StudyError:
    problem = (
        f"{table.body.source}: cannot tell which option each of the answers {listing(map(repr, common), 9)} stands for."
        f" The key answers lists them for the columns {listing(map(repr, headings), 9)}, in that order."
    )
    if len(common) == len(headings) <= 3:
        ways = [list(way) for way in permutations(common)]
    elif all(map(is_number, common)):
        ways = [[str(first + at) for at in range(len(headings))] for first in (0, 1)]
    else:
        return StudyError(f"{problem} Put it in study.toml.")
    return Undecided(problem, [{"answers": way} for way in ways])
