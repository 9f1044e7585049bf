"""What a study.toml may say. docs/own-data.md describes every key."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from analysis.readers.errors import MAX_PREDICTORS, StudyError, suggestion
from analysis.readers.files import matching_files, read_text
from analysis.readers.reading import (
    AS_SHOWN,
    COLUMN_PER_RATER,
    IN_ORDER,
    LONG,
    MATRIX,
    PAIRS,
    RANKS,
    ROW_PER_RATER,
    Reading,
)
from analysis.study.tasks import TASKS
from analysis.wording import listing


def _text_encoding(name: str) -> str:
    try:
        "x".encode(name)
    except LookupError:
        raise ValueError(f'{name!r} is not a text encoding. Try "utf-8", "cp1252" or "utf-16"') from None
    return name


def _as_list(value: Any) -> Any:
    if hasattr(value, "tolist"):  # from NumPy, which is not imported here for its time
        value = value.tolist()
    return value if isinstance(value, list | tuple | range) else [value]


def _pair_pattern(pattern: str) -> str:
    if pattern.count("{}") != 2 or "{}{}" in pattern:
        raise ValueError('write {} for each of the two items, as in "How alike are {} and {}?"')
    return pattern


_Text = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, int | float) else value)]
_Finite = Annotated[float, Field(allow_inf_nan=False)]
_AnyCase = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
_OneOrMany = BeforeValidator(_as_list)
RatingsAre = Annotated[Literal["similarities", "dissimilarities"], _AnyCase]
ChoicesAre = Annotated[Literal["most alike", "odd one out"], _AnyCase]
Method = Annotated[Literal["likelihood", "stress"], _AnyCase]
Level = Annotated[Literal["ordinal", "interval", "ratio", "ranks"], _AnyCase]
LevelOrAuto = Annotated[Literal["auto", "ordinal", "interval", "ratio", "ranks"], _AnyCase]
Ties = Annotated[Literal["primary", "secondary"], _AnyCase]
Aggregate = Annotated[Literal["mean", "median"], _AnyCase]
Learner = Annotated[Literal["svm", "hard-margin", "perceptron", "averaged", "mira"], _AnyCase]
Share = Annotated[float, Field(gt=0, le=0.5)]
Penalty = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Dimensions = Annotated[
    list[Annotated[int, Field(ge=1, le=500)]], _OneOrMany, Field(min_length=1), AfterValidator(lambda d: sorted(set(d)))
]
Names = Annotated[list[str], _OneOrMany]
FOR_STRESS = ("level", "ties", "aggregate")  # the parameters that only that method has
BASELINES = ("features", "pixels", "network")  # the predictors that the report brings, and its claims are about
_LAYOUTS = {
    "ratings": (PAIRS, MATRIX, COLUMN_PER_RATER, ROW_PER_RATER),
    "choices": (IN_ORDER, AS_SHOWN, RANKS),
    "sorts": (LONG, COLUMN_PER_RATER, ROW_PER_RATER),
    "arrangements": (LONG, COLUMN_PER_RATER, ROW_PER_RATER),
}


def _refuse_under_likelihood(given: dict[str, Any]) -> None:
    if given.get("method") == "likelihood" and (names := [name for name in FOR_STRESS if name in given]):
        raise ValueError(
            f'method = "likelihood" fits single ratings, and so takes no {" or ".join(names)}. Take that out, or set'
            ' method = "stress"'
        )


class Section(BaseModel):
    """A table of a TOML file. An unknown key is refused, with the nearest valid one."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _only_known_keys(cls, given: Any) -> Any:
        for key, value in given.items() if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown name {key!r}. {cls._advice(key)}")
            if isinstance(value, bool) and cls.model_fields[key].annotation is not bool:
                raise ValueError(f"{key} cannot be true or false")
        return given

    @classmethod
    def _advice(cls, key: str) -> str:
        if cls is not Columns and key in Columns.model_fields.keys() - Settings.model_fields.keys():
            return "It belongs under [columns]."
        if cls is Settings and key in Parameters.model_fields:
            return "It belongs under [parameters]."
        if cls not in (Settings, Description) and key in Settings.model_fields:
            return "It belongs at the top of study.toml, above every [section]."
        return suggestion(key, cls.model_fields)


class Parameters(Section):
    """The notebooks' papermill parameters. None stands for a value that suits the study's size."""

    dimensions: Dimensions | None = None
    n_init: Annotated[int, Field(ge=1, le=100_000)] | None = None
    seed: Annotated[int, Field(ge=0)] = 42
    method: Method | None = None
    level: LevelOrAuto = "auto"
    ties: Ties = "primary"
    aggregate: Aggregate = "mean"
    C: Penalty = 1.0
    class_share: Share | None = None
    learner: Learner = "svm"
    split_by: str | None = None
    n_folds: Annotated[int, Field(ge=2, le=100)] = 5
    n_permutations: Annotated[int, Field(ge=1, le=1_000_000)] | None = 1000
    n_resamples: Annotated[int, Field(ge=2, le=100_000)] | None = None
    encoders: Annotated[Names, Field(min_length=1)] | None = None
    min_documents: Annotated[int, Field(ge=5)] | None = None
    false_discovery_rate: Annotated[float, Field(gt=0, lt=1)] = 0.05
    group_cosine: Annotated[float, Field(gt=0, lt=1)] = 0.5
    example_term: str | None = None
    example_documents: Annotated[list[str], Field(min_length=2, max_length=2)] | None = None

    @property
    def chosen(self) -> dict[str, Any]:
        """The values that the user gave, whether or not they equal the defaults."""
        return self.model_dump(exclude_unset=True, exclude_none=True)

    @model_validator(mode="after")
    def _suits_the_method(self) -> Self:
        _refuse_under_likelihood(self.chosen)
        return self

    def that_apply(self) -> dict[str, Any]:
        """All values, with None for those that the method does not have."""
        return self.model_dump() | dict.fromkeys(FOR_STRESS if self.method == "likelihood" else ())

    def updated(self, changes: dict[str, Any]) -> "Parameters":
        """A method that replaces "stress" replaces its parameters too."""
        before = self.chosen
        if self.method == "stress" and str(changes.get("method")).strip().lower() == "likelihood":
            before = {name: value for name, value in before.items() if name not in FOR_STRESS}
        return validated(Parameters, before | changes, "parameters")


class ParametersInForce(Parameters):
    """With every size filled in."""

    dimensions: list[int]
    n_init: int = 1
    n_permutations: int = 1000
    n_resamples: int = 200
    min_documents: int = 10


class Columns(Section):
    """Column headings, where they are not the usual ones."""

    item_a: str | None = None
    item_b: str | None = None
    pair: str | None = None  # both items in one column
    rating: str | None = None
    ratings: Names | None = None  # one for each rater
    rater: str | None = None
    group: str | None = None
    anchor: str | None = None
    options: Names | None = None
    chosen: Names | None = None
    card: str | None = None  # the item that was sorted or placed
    pile: str | None = None
    piles: Names | None = None  # one for each sorter
    x: str | None = None
    y: str | None = None
    z: str | None = None
    trial: str | None = None
    item: str | None = None
    category: str | None = None
    condition: str | None = None
    document: str | None = None
    term: str | None = None
    count: str | None = None
    text: str | None = None


class FileKeys(Section):
    """How one set of judgements' files is laid out. A variant with files of its own has its own."""

    layout: Annotated[str, _AnyCase] | None = None
    sheets: Annotated[Names, Field(min_length=1)] | None = None
    variable: str | None = None
    labels: str | None = None
    pair_heading: Annotated[str, AfterValidator(_pair_pattern)] | None = None
    pairs: dict[str, Annotated[list[str], Field(min_length=2, max_length=2)]] | None = None
    keep_rows: dict[str, Annotated[list[_Text], _OneOrMany, Field(min_length=1)]] | None = None
    scale: Annotated[list[_Finite], Field(min_length=2, max_length=2), AfterValidator(sorted)] | None = None
    ignore_self_pairs: bool = False
    answers: Annotated[list[_Text], Field(min_length=2)] | None = None
    item_names: str | None = None
    count_from: Literal[0, 1] | None = None


class Judgements(FileKeys):
    """The files of one kind of judgement, and what their answers mean."""

    ratings: Names | None = None
    ratings_are: RatingsAre | None = None
    choices: Names | None = None
    choices_are: ChoicesAre | None = None
    sorts: Names | None = None
    arrangements: Names | None = None

    @property
    def kind(self) -> str | None:
        return next((kind for kind in TASKS if getattr(self, kind)), None)

    @property
    def files(self) -> list[str]:
        return getattr(self, self.kind) if self.kind else []

    @model_validator(mode="after")
    def _has_one_kind(self) -> Self:
        if len(kinds := [kind for kind in TASKS if getattr(self, kind)]) > 1:
            raise ValueError(f"name one kind of judgement, not {listing(kinds)}. Another can go under [[variants]]")
        if self.layout and self.layout not in (layouts := _LAYOUTS[self.kind or "ratings"]):
            raise ValueError(f"the layout of {self.kind or 'ratings'} is one of {listing(map(repr, layouts))}")
        return self


class Variant(Judgements):
    """Another way to run the analysis, for the robustness notebook. What it leaves unsaid stays as in the main run."""

    name: str
    method: Method | None = None
    aggregate: Aggregate | None = None
    level: Level | None = None
    ties: Ties | None = None
    C: Penalty | None = None
    class_share: Share | None = None
    columns: Columns | None = None

    @property
    def changes(self) -> dict[str, Any]:
        """The parameters that it sets. Only an ordinal fit has ties to treat."""
        given = self.model_dump(exclude_none=True, include=set(Parameters.model_fields))
        implied = {"method": "stress"} if given.keys() & FOR_STRESS else {}
        if self.ties:
            implied["level"] = "ordinal"
        return implied | given

    @model_validator(mode="after")
    def _suits_the_method(self) -> Self:
        _refuse_under_likelihood(self.model_dump(exclude_none=True))
        return self


class PredictorMatrix(Section):
    matrix: str
    are: RatingsAre


def _as_predictor(entry: Any) -> Any:
    """So that a fault in a table is not reported as its not being text."""
    return validated(PredictorMatrix, entry, "for a matrix") if isinstance(entry, dict) else entry


class Description(Section):
    """What a name stands for. A feature may also have words for its two ends."""

    about: str = ""
    low: str = ""
    high: str = ""

    @model_validator(mode="after")
    def _has_both_ends(self) -> Self:
        if bool(self.low) != bool(self.high):
            raise ValueError("give both low and high, or neither")
        return self


def _as_description(entry: Any) -> Any:
    return {"about": entry} if isinstance(entry, str) else entry


class Settings(Judgements):
    title: str | None = None
    about: str | None = None
    descriptions: dict[str, Annotated[Description, BeforeValidator(_as_description)]] = Field(default_factory=dict)
    credit: str | None = None
    simulated: bool = False
    documents: str | None = None
    features: str | None = None
    items: str | None = None
    classes: str | None = None
    raters: str | None = None
    images: str | None = None
    why_no_images: str | None = None
    claims: str | None = None
    published: str | None = None
    encoding: Annotated[str, AfterValidator(_text_encoding)] = "utf-8"
    missing: Annotated[list[_Finite | str], _OneOrMany] | None = None
    decimal: Literal[".", ","] | None = None
    exclude_items: Annotated[list[_Text], _OneOrMany] | None = None
    exclude_raters: Annotated[list[_Text], _OneOrMany] | None = None
    keep_largest_group: bool = False
    features_sheet: str | None = None
    items_sheet: str | None = None
    classes_sheet: str | None = None
    raters_sheet: str | None = None
    documents_sheet: str | None = None
    columns: Columns = Field(default_factory=Columns)
    parameters: Parameters = Field(default_factory=Parameters)
    variants: list[Variant] | None = None
    predictors: dict[str, Annotated[str | PredictorMatrix, BeforeValidator(_as_predictor)]] = Field(
        default_factory=dict, max_length=MAX_PREDICTORS
    )
    circular: dict[str, Penalty] = Field(default_factory=dict)  # features, with the value of a full turn

    @model_validator(mode="after")
    def _has_data(self) -> Self:
        if bool(self.kind) == bool(self.documents):
            raise ValueError(
                'name either ratings or documents, such as ratings = "ratings.csv". In place of ratings, there may be'
                " choices, sorts or arrangements"
            )
        for own in (self, *(self.variants or ())):
            if own.ratings and not (own.ratings_are or self.ratings_are):
                raise ValueError('ratings_are is missing. Add ratings_are = "similarities" or "dissimilarities"')
            if own.choices and not (own.choices_are or self.choices_are):
                raise ValueError(
                    'choices_are is missing. Add choices_are = "most alike", if people chose what is most like an'
                    ' anchor, or "odd one out"'
                )
        if taken := [name for name in self.predictors if name.strip().lower() in ("", "space", *BASELINES)]:
            raise ValueError(f"a predictor cannot be called {taken[0]!r}, as the report uses that name. Rename it")
        names = [variant.name for variant in self.variants or ()]
        if len(set(names)) < len(names):
            raise ValueError("two variants have the same name")
        return self

    def reading(self, folder: Path, variant: Variant | None = None) -> Reading:
        """The keys for the readers: those of the study's own files, or of a variant's."""
        own = variant or self
        columns = (variant and variant.columns) or (self.columns if own.kind == self.kind else Columns())
        return Reading(
            **own.model_dump(include=set(FileKeys.model_fields) - {"item_names"}),
            **self.model_dump(include={"missing", "decimal", "encoding", "exclude_items"}),
            item_names=matching_files(folder, own.item_names)[0] if own.item_names else None,
            exclude_raters=self.exclude_raters or [],
            is_variant=variant is not None,
            ratings_are=own.ratings_are or self.ratings_are or "dissimilarities",
            choices_are=own.choices_are or self.choices_are,
            columns=columns.model_dump(exclude_none=True),
        )

    def entries(self) -> list[str]:
        """Every file, folder or glob that the study is read from, but for the published results."""
        single = [self.documents, self.features, self.items, self.classes, self.raters, self.images, self.claims]
        for own in (self, *(self.variants or ())):
            single += [*own.files, own.item_names]
        single += [own if isinstance(own, str) else own.matrix for own in self.predictors.values()]
        return list(filter(None, single))


PATH_KEYS = (
    *TASKS,
    "item_names",
    "raters",
    "documents",
    "features",
    "items",
    "classes",
    "images",
    "claims",
    "published",
)
Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], given: dict[str, Any], source: str) -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        said = first["msg"].removeprefix("Value error, ")
        got = "" if first["type"] in ("value_error", "missing") else f"; got {first['input']!r}"
        raise StudyError(f"{source}{', ' + place if place else ''}: {said.rstrip('.')}{got}.") from None


def read_toml(path: Path, model: type[Model]) -> Model:
    if path.suffix.lower() != ".toml":
        raise StudyError(
            f"{path.name} is not a .toml file. To write a study.toml for your data, run `shape-space new`."
        )
    try:
        return validated(model, tomllib.loads(read_text(path)), path.name)
    except tomllib.TOMLDecodeError as error:
        raise StudyError(
            f"{path.name} is not valid TOML: {error}. "
            'Each line is key = "value", with straight quotes, plain spaces, and / in paths.'
        ) from None
