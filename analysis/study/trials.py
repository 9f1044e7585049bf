"""From a table of trials to numbered choices that tie their items into one space."""

from collections.abc import Sequence

import numpy as np

from analysis.readers.choices import read_choices
from analysis.readers.errors import StudyError, Undecided
from analysis.readers.reading import Account, Reading
from analysis.readers.sources import name_of
from analysis.readers.tables import Source
from analysis.scaling.choice_table import MOST_ALIKE
from analysis.study.choices import Choices
from analysis.study.numbering import linked_rows, look_for_misspellings, numbered_items, numbered_raters

_CLEARLY_STRONGER = 1.1
_TRIALS_TO_TELL = 200


def load_choices(sources: Sequence[Source], reading: Reading, account: Account, largest_group: bool = False) -> Choices:
    source = name_of(sources, account.of)
    table, ends, ranked = read_choices(sources, reading, account)
    is_catch = table[ends[1:]].eq(table[ends[0]], axis=0).any(axis=1)
    catches, table = table[is_catch], table[~is_catch]
    account.set_aside(len(catches), "catch trial", "with the anchor among the options")
    if not len(table):
        raise StudyError(f"{source}: no trial is left to fit.")
    items, shown = numbered_items(source, table, ends)
    look_for_misspellings(source, items, shown.ravel(), "trials show", account)
    links = np.array([np.tile(shown[0], len(ends) - 1), shown[1:].ravel()])
    if not (kept := linked_rows(source, table, shown[0], links, items, largest_group, account)).all():
        table = table[kept]
        items, shown = numbered_items(source, table, ends)
    raters, rater = numbered_raters(table["rater"].to_numpy(object))
    checks = np.column_stack([raters.get_indexer(catches["rater"]), catches[ends[0]] == catches[ends[1]]]).astype(int)
    checks = checks[checks[:, 0] >= 0]
    choices = Choices(items, raters, shown.T, rater, str(reading.choices_are), ranked, checks[np.lexsort(checks.T)])
    _refuse_backward_positions(source, choices, reading, account)
    return choices.in_order()


def _refuse_backward_positions(source: str, choices: Choices, reading: Reading, account: Account) -> None:
    """Some programs write 1 for the first of two options. Taken for a position, that turns the space inside out."""
    answers = account.keys().get("answers")
    if reading.answers or answers not in (["0", "1"], ["1", "2"]) or choices.are != MOST_ALIKE:
        return
    as_read, turned = (own.strongest_pattern(2) for own in (choices, choices.with_options(choices.options[:, ::-1])))
    if len(choices.shown) >= _TRIALS_TO_TELL and turned > _CLEARLY_STRONGER * as_read:
        raise Undecided(
            f"{source}: the choices suit a space better if the answer {answers[1]} stands for the first option than if"
            " it stands for the second. Say which is right, by giving the first option's answer first.",
            [{"answers": answers[::-1]}, {"answers": answers}],
        )
