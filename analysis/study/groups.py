"""The groups into which a study's raters fall."""

import pandas as pd

from analysis.readers.errors import StudyError, suggestion, within_limit
from analysis.readers.names import rater_positions
from analysis.readers.reading import Account, Note
from analysis.wording import counted, listing

MAX_GROUPS = 20
_NO_GROUP = "a blank or NA"


def groups_of(raters: pd.Index, given: pd.Series, source: str | None, account: Account) -> pd.Series | None:
    """Each rater's group, or NaN. None unless two groups can be compared.

    `source` names a table or a column that the study asked for. A column that is merely headed `group` may have been
    meant for something else, so what is wrong with it stops nothing.
    """
    found = rater_positions(given.index, raters)
    if source and not (found >= 0).any():
        advice = suggestion(given.index[0], raters) if len(given) and len(raters) else "It takes named raters."
        raise StudyError(f"{source}: it gives no group for any of the study's raters. {advice}")
    groups = given[found >= 0].set_axis(raters[found[found >= 0]])
    if groups.index.has_duplicates:
        raise StudyError(f"{source}: the rater {groups.index[groups.index.duplicated()][0]!r} has two rows. Keep one.")
    sizes = groups.value_counts()
    if len(alone := sorted(sizes.index[sizes == 1])):
        problem = f"the group {alone[0]!r} has only one rater, and it takes two to tell a group from a person."
        if source:
            raise StudyError(f"{source}: {problem} Join it to another, or leave its cell blank.")
        shared = f"{counted(len(alone), 'group')} of one rater could not be compared."
        account.notes.append(Note(f"{problem[0].upper()}{problem[1:]} Not compared: {listing(alone)}.", shared))
        groups = groups[~groups.isin(alone)]
    if source:
        within_limit(source, groups.nunique(), MAX_GROUPS, "groups")
    if not 1 < groups.nunique() <= MAX_GROUPS:
        if source or groups.nunique() > 1 or 0 < len(groups) < len(raters):
            why = f"That takes from 2 to {MAX_GROUPS} of them, and {_NO_GROUP} names none."
            account.notes.append(Note.plain(f"No groups are compared. {why}"))
        return None
    if len(without := raters.difference(groups.index)):
        shared = f"The comparison of groups leaves out {counted(len(without), 'rater')} without one ({_NO_GROUP})"
        account.notes.append(Note(f"{shared}: {listing(without)}.", f"{shared}."))
    return groups.reindex(raters).rename("group")
