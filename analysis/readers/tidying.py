"""What is done to any judgements once all files are read: items get their names, and exclusions are made."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.readers.errors import StudyError, suggestion
from analysis.readers.groups import groups_by_rater
from analysis.readers.item_names import named
from analysis.readers.names import positions, rater_positions, usual_spelling
from analysis.readers.reading import Account, Reading
from analysis.wording import counted, listing


class Tidier(NamedTuple):
    """For a table with a `rater` column, and perhaps a `group`. A row with a missing value is no `unit`."""

    source: str
    ends: list[str]  # the columns that name items
    unit: str
    reading: Reading
    account: Account

    def tidied(self, table: pd.DataFrame) -> pd.DataFrame:
        if self.reading.item_names:
            table = self._with_items(table, named(self.source, self._items(table), self.reading, self.account))
        table = self._without_excluded_raters(self._without_excluded_items(self._with_usual_spellings(table)))
        if "group" in table:
            self._record_groups(table)
        self.account.notes[:] = dict.fromkeys(self.account.notes)
        return table

    def _record_groups(self, table: pd.DataFrame) -> None:
        """A `group` that a rater's files disagree on is something else, unless the study names it."""
        try:
            groups = groups_by_rater(self.source, *(table[own].to_numpy(object) for own in ("rater", "group")))
        except StudyError:
            if self.reading.columns.get("group"):
                raise
            self.account.note(self.source, "the column of groups was not used, as it varies within a rater.")
        else:
            self.account.groups = groups.to_dict()

    def _items(self, table: pd.DataFrame) -> np.ndarray:
        """ends × rows."""
        return np.array([table[end].to_numpy(object) for end in self.ends])

    def _with_items(self, table: pd.DataFrame, items: np.ndarray) -> pd.DataFrame:
        columns = zip(self.ends, items, strict=True)
        return table.assign(**{end: pd.Series(own, table.index, object) for end, own in columns})

    def _with_usual_spellings(self, table: pd.DataFrame) -> pd.DataFrame:
        """Where `a` and `A` were judged side by side, case tells items apart."""
        written = self._items(table)
        usual = usual_spelling(written.ravel()).reshape(written.shape)
        table = table.assign(rater=pd.Series(usual_spelling(table["rater"].to_numpy(object)), table.index, object))
        if not (respelt := usual != written).any():
            return table
        together = np.tile(np.arange(len(table)) if len(self.ends) > 1 else table["rater"], len(self.ends))
        before, after = (pd.MultiIndex.from_arrays([together, own.ravel()]).nunique() for own in (written, usual))
        if after < before:
            return table
        others = listing(sorted(set(written[respelt])))
        self.account.note(self.source, f"these were read as other spellings of an item: {others}.")
        return self._with_items(table, usual)

    def _without_excluded_items(self, table: pd.DataFrame) -> pd.DataFrame:
        if not (unwanted := self.reading.exclude_items):
            return table
        items = list(pd.unique(self._items(table).ravel()))
        found = positions(unwanted, items)
        went_earlier = any(reason == "by exclude_items" for _, reason in self.account.asides)
        if (found < 0).any() and not went_earlier and not self.reading.is_variant:
            name = unwanted[int(found.argmin())]
            raise StudyError(
                f"{self.source}: exclude_items names {name!r}, which is not in the {self.account.of}."
                f" {suggestion(name, items)}"
            )
        excluded = table[self.ends].isin([items[at] for at in found if at >= 0]).any(axis=1)
        self.account.set_aside(_count(table[excluded]), self.unit, "by exclude_items")
        return table[~excluded]

    def _without_excluded_raters(self, table: pd.DataFrame) -> pd.DataFrame:
        if not (unwanted := self.reading.exclude_raters):
            return table
        raters = [rater for rater in table["rater"].unique() if rater]
        excluded = set()
        for name, at in zip(unwanted, rater_positions(unwanted, raters), strict=True):
            if at >= 0:
                excluded.add(raters[at])
            elif not self.reading.is_variant:
                advice = suggestion(name, raters) or f"These {self.account.of} name no raters."
                raise StudyError(
                    f"{self.source}: exclude_raters names {name!r}, who is not one of the raters. {advice}"
                )
        self.account.excluded_raters = sorted(excluded)
        is_excluded = table["rater"].isin(excluded)
        if not _count(table[~is_excluded]):
            raise StudyError(f"{self.source}: exclude_raters leaves no {self.account.of}.")
        whose = f"of {counted(len(excluded), 'excluded rater')}"
        self.account.set_aside(_count(table[is_excluded]), self.unit, whose)
        return table[~is_excluded]


def _count(rows: pd.DataFrame) -> int:
    return len(rows.drop(columns="group", errors="ignore").dropna())
