"""What a claims file may say: each claim in words, with one criterion that the tables can decide."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from analysis.study.settings import Dimensions, Names, Section


class KappaTest(Section):
    """The SVM's kappa, averaged over conditions, for every feature and dimensionality named (or for `some`)."""

    features: Names | None = None
    dimensions: Dimensions
    at_least: float | None = None
    below: float | None = None
    some: bool = False

    @property
    def bound(self) -> float:
        return next(bound for bound in (self.at_least, self.below) if bound is not None)

    @model_validator(mode="after")
    def _has_one_bound(self) -> Self:
        if (self.at_least is None) == (self.below is None):
            raise ValueError("give either at_least or below")
        return self


class MisplacedTest(Section):
    """The items are rated above a value, yet lie on the low side of the centre along the feature's direction."""

    feature: str
    dimensions: int
    items: Names
    rated_above: float


class TauTest(Section):
    """In each of these dimensionalities the space's tau is above that of every baseline."""

    dimensions: Dimensions


class RegionsTest(Section):
    """Size and overlap are below those of shuffled labels."""

    size_in: Dimensions
    overlap_in: list[int]
    p_below: Annotated[float, Field(gt=0)] = 0.05


class BaselineTest(Section):
    """One predictor's best tau is not above another's."""

    predictor: str
    no_better_than: str


class Claim(Section):
    claim: str
    criterion: str = ""
    note: str = ""
    kappa: Annotated[list[KappaTest], Field(min_length=1)] | None = None
    misplaced: MisplacedTest | None = None
    tau: TauTest | None = None
    regions: RegionsTest | None = None
    baseline: BaselineTest | None = None
    dimensionality: int | None = None

    @property
    def kinds(self) -> list[str]:
        return sorted(self.model_fields_set - {"claim", "criterion", "note"})

    @property
    def dimensions(self) -> set[int]:
        """The spaces that decide it."""
        named = [axes for test in self.kappa or () for axes in test.dimensions]
        if self.tau:
            named += self.tau.dimensions
        if self.regions:
            named += self.regions.size_in + self.regions.overlap_in
        if self.misplaced:
            named.append(self.misplaced.dimensions)
        if self.dimensionality:
            named.append(self.dimensionality)
        return set(named)

    @model_validator(mode="after")
    def _has_one_test(self) -> Self:
        if len(self.kinds) != 1:
            raise ValueError("give exactly one of kappa, misplaced, tau, regions, baseline and dimensionality")
        return self


class ClaimsFile(Section):
    claims: list[Claim]
