"""Questions to ask of a space with word directions."""

import numpy as np
import pandas as pd

from analysis.readers.errors import StudyError, suggestion
from analysis.readers.names import positions
from analysis.steps.spaces import Spaces
from analysis.terms.groups import LEADING_GROUPS


class TermQuestions:
    """Positions are in standard deviations of the documents along a direction.

    The arguments are the results of `fit_term_spaces` and `find_term_directions`.
    """

    def __init__(self, term_spaces: Spaces, term_normals: pd.DataFrame, term_groups: pd.DataFrame) -> None:
        self.space = term_spaces[max(term_spaces)]
        self._normals = term_normals.set_index("term")[self.space.columns]
        self._groups = term_groups.set_index("group")[self.space.columns].astype(float)

    def along(self, term: str) -> pd.Series:
        """Every document's position along a term's direction."""
        term = _known(term, self._normals.index, "frequent term")
        return _standardised(self.space @ self._normals.loc[term]).rename(term)

    def coordinates(self) -> pd.DataFrame:
        """Documents × groups, the best group first: the new, named coordinates."""
        return _standardised(self.space @ self._groups.T)

    def most(self, term: str, count: int = 10) -> pd.Series:
        """Which films are funniest?"""
        return self.along(term).nlargest(count)

    def compare(self, one: str, other: str, term: str) -> float:
        """Is one funnier than the other? The gap between them, positive if it is."""
        along = self.along(term)
        return float(along[self._document(one)] - along[self._document(other)])

    def like(self, document: str, more: str, count: int = 10, by: float = 1.0) -> pd.DataFrame:
        """Like this one, but funnier: the nearest documents among those at least `by` further along the term."""
        document = self._document(document)
        along = self.along(more)
        table = pd.DataFrame(
            {"distance": np.linalg.norm(self.space - self.space.loc[document], axis=1), "gain": along - along[document]}
        )
        return table[table["gain"] >= by].nsmallest(count, "distance")

    def differences(self, one: str, other: str, count: int = 5) -> pd.Series:
        """In which named ways do two differ most? The gaps along the leading groups, positive where `one` has more."""
        named = self.coordinates().iloc[:, :LEADING_GROUPS]
        gaps = named.loc[self._document(one)] - named.loc[self._document(other)]
        return gaps[gaps.abs().nlargest(count).index].rename("gap")

    def _document(self, name: str) -> str:
        return _known(name, self.space.index, "document")


def _known(name: str, known: pd.Index, what: str) -> str:
    if (at := positions([name], known)[0]) < 0:
        raise StudyError(f"{name!r} is not a {what}. {suggestion(name, known)}")
    return known[at]


def _standardised(along: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
    return (along - along.mean()) / along.std()
