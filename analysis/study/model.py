"""A study in memory."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.readers.documents import Documents
from analysis.readers.errors import StudyError, suggestion
from analysis.readers.names import positions
from analysis.readers.reading import Account
from analysis.study.angles import angular_dissimilarities, ppmi
from analysis.study.chance import refuse_too_few
from analysis.study.choices import Choices
from analysis.study.claims import Claim
from analysis.study.classes import DEFAULT_SHARE, classes_by_rule, usable
from analysis.study.notes import unused_parameters
from analysis.study.parts import HOW_TO_ADD
from analysis.study.predictors import Model
from analysis.study.published import Published
from analysis.study.ratings import PairValues, Ratings
from analysis.study.settings import Description, Parameters, ParametersInForce, Variant
from analysis.study.sizing import sized_for_documents, sized_for_judgements, usual_method
from analysis.study.tasks import RATINGS, Task


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """Everything that was read, matched by item. Make one with `load_study` or `make_study`."""

    title: str
    items: pd.Index
    judgements: Ratings | Choices | None = None
    groups: pd.Series | None = None  # by rater
    documents: Documents | None = None
    attributes: pd.DataFrame | None = None  # items × text, with the category if there is one
    features: pd.DataFrame | None = None  # items × (feature, condition)
    angles: pd.DataFrame | None = None  # items × circular features, in radians
    predictors: dict[str, Model] | None = None
    named_classes: pd.DataFrame | None = None  # the same shape, from a classes file
    images: dict[str, Path] | None = None
    variants: list[tuple[Variant, Ratings | Choices | None]] | None = None
    claims: list[Claim] | None = None
    published: Published = field(default_factory=Published)
    asked: Parameters = field(default_factory=Parameters)
    account: Account = field(default_factory=Account)  # of how the files were read
    folder: Path = Path()  # what a relative path starts from
    simulated: bool = False
    about: str | None = None
    descriptions: dict[str, Description] = field(default_factory=dict)  # by name
    credit: str | None = None
    why_no_images: str | None = None

    def __repr__(self) -> str:
        return f"<Study {self.title!r}: {len(self.items)} items>"

    @property
    def ratings(self) -> Ratings | None:
        """The judgements, if they are of pairs: ratings, or what sorts or arrangements say of each pair."""
        return self.judgements if isinstance(self.judgements, Ratings) else None

    @property
    def choices(self) -> Choices | None:
        """The judgements if they are choices, or else the first variant's that are."""
        candidates = [self.judgements, *(own for _, own in self.variants or ())]
        return next((own for own in candidates if isinstance(own, Choices)), None)

    @property
    def task(self) -> Task:
        return self.judgements.task if self.judgements else RATINGS

    def with_parameters(self, **changes: Any) -> "Study":
        """The same study under other parameters, such as `dimensions=[2, 3]`."""
        study = replace(self, asked=self.asked.updated(changes))
        study.parameters  # noqa: B018  (refuses values that the study cannot meet)
        if self.judgements:
            refuse_too_few(study.parameters.n_permutations, self.claims)
        return study

    def under(self, **keywords: Any) -> "Study":
        """The same, for a step's keywords: None, or a value that is in force already, is no new choice."""
        given = {name: value for name, value in keywords.items() if value is not None}
        asked = self.asked.updated(given).model_dump(include=set(given))
        in_force = self.parameters.that_apply()
        changes = {name: value for name, value in asked.items() if value != in_force[name]}
        return self.with_parameters(**changes) if changes else self

    def fitted_by(self, method: str) -> "Study":
        """The same study under a method, without the parameters that only the other one has."""
        return self.with_parameters(method=self.parameters.method).with_parameters(method=method)

    @property
    def by_likelihood(self) -> "Study | None":
        """For a study that is fitted by stress although the other method suits it: the same under that method."""
        if not self.ratings or self.parameters.method != "stress":
            return None
        suits = usual_method(self.ratings) == "likelihood"
        return self.fitted_by("likelihood") if suits else None

    @cached_property
    def parameters(self) -> ParametersInForce:
        """The parameters in force: those asked for, and for the rest what suits the study's size."""
        sized = self._sized()[0]
        if sized.level == "ratio" and self.ratings and self.ratings.dissimilarities.min() < 0:
            raise StudyError('level: "ratio" cannot fit negative dissimilarities. Use "interval" or "ordinal".')
        if sized.split_by and self.attributes is not None:
            if (at := positions([sized.split_by], self.attributes.columns)[0]) < 0:
                nearest = suggestion(sized.split_by, self.attributes.columns)
                raise StudyError(f"split_by: the items table has no column {sized.split_by!r}. {nearest}")
            return sized.model_copy(update={"split_by": self.attributes.columns[at]})
        return sized

    def _sized(self) -> tuple[ParametersInForce, list[str]]:
        if self.judgements:
            return sized_for_judgements(self.asked, self.judgements)
        return sized_for_documents(self.asked, len(self.items))

    @cached_property
    def pairs(self) -> PairValues:
        """The dissimilarities as a list of the rated pairs."""
        return self.require("judgements").aggregate(self.parameters.aggregate)

    @cached_property
    def dissimilarities(self) -> pd.DataFrame:
        """A square table labelled by item. NaN is a missing pair."""
        if self.documents:
            return pd.DataFrame(
                angular_dissimilarities(ppmi(self.documents.counts)), self.items, self.items, copy=False
            )
        return self.pairs.matrix(self.items)

    @property
    def categories(self) -> pd.Series | None:
        """Each item's category, if at least two categories have two items."""
        if self.attributes is None or "category" not in self.attributes:
            return None
        return self.attributes["category"] if (self.attributes["category"].value_counts() > 1).sum() > 1 else None

    @property
    def mean_features(self) -> pd.DataFrame | None:
        """Items × features, averaged over conditions."""
        return None if self.features is None else self.features.T.groupby("feature").mean().T

    @property
    def raters(self) -> pd.Index | None:
        return self.judgements.raters if self.judgements and len(self.judgements.raters) else None

    @cached_property
    def classes(self) -> pd.DataFrame:
        """Items × (feature, condition): +1 high, -1 low, 0 neither. Features too thin for two classes are left out."""
        if self.features is None:
            return pd.DataFrame(index=self.items)
        classes = classes_by_rule(self.features, self.parameters.class_share or DEFAULT_SHARE)
        if self.named_classes is not None and self.parameters.class_share is None:
            classes[self.named_classes.columns] = self.named_classes
        return classes.loc[:, usable(classes) & (self.features.nunique() > 1)]

    @property
    def notes(self) -> list[str]:
        """What the study's owner should know of how the input was taken."""
        return [*(note.private for note in self.account.notes), *self._notes_on_use()]

    @property
    def shared_notes(self) -> list[str]:
        """The same for anyone else, without what could name a rater or a path."""
        return [*dict.fromkeys(note.shared for note in self.account.notes if note.shared), *self._notes_on_use()]

    def _notes_on_use(self) -> list[str]:
        notes = self._sized()[1] + unused_parameters(self.asked, self.has)
        for (name, condition), values in self.features.items() if self.features is not None else ():
            if (name, condition) not in self.classes.columns:
                reason = "is constant" if values.nunique() == 1 else "has too few items for two classes of two"
                notes.append(f"The feature {self.feature_name(name, condition)} {reason}, and was left out.")
        return notes

    def feature_name(self, feature: str, condition: str) -> str:
        """With its condition, where the study has several."""
        several = self.features is not None and len(self.features.columns.unique("condition")) > 1
        return f"{feature} ({condition})" if several else feature

    def ends(self, feature: str) -> tuple[str, str]:
        """The words for a feature's low and high end, or blanks."""
        described = self.descriptions.get(feature)
        return (described.low, described.high) if described else ("", "")

    def has(self, part: str) -> bool:
        """Whether the study can feed a need in `HOW_TO_ADD`."""
        if part == "variants":  # with features, the usual ones stand in
            return bool(self.variants) or self.has("features")
        return bool(self.classes.shape[1]) if part == "features" else getattr(self, part) is not None

    def require(self, part: str) -> Any:
        if not self.has(part):
            raise StudyError(f"This step needs {HOW_TO_ADD[part]}.")
        return getattr(self, part)
