"""A Study, from a study.toml or from tables in memory."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.readers.attributes import parse_classes, parse_features, parse_items
from analysis.readers.documents import read_documents
from analysis.readers.errors import StudyError
from analysis.readers.files import matching_files
from analysis.readers.groups import parse_raters
from analysis.readers.item_tables import names_items
from analysis.readers.pictures import find_pictures
from analysis.readers.reading import Account, Note, Reading
from analysis.readers.tables import Source, read_grid
from analysis.study.boards import load_boards
from analysis.study.choices import Choices
from analysis.study.circular import without_circular
from analysis.study.claims import ClaimsFile
from analysis.study.descriptions import matched_descriptions
from analysis.study.groups import groups_of
from analysis.study.linking import load_ratings
from analysis.study.locations import locate_study
from analysis.study.model import Study
from analysis.study.notes import unused_settings
from analysis.study.predictors import Model, load_predictor
from analysis.study.published import Published, read_published
from analysis.study.ratings import Ratings
from analysis.study.settings import FileKeys, PredictorMatrix, Settings, Variant, read_toml, validated
from analysis.study.trials import load_choices
from analysis.wording import listing

_LOADERS: dict[str, Callable[[Sequence[Source], Reading, Account, bool], Ratings | Choices]] = {
    "ratings": load_ratings,
    "choices": load_choices,
    "sorts": load_boards,
    "arrangements": load_boards,
}


def load_study(study: str | Path = "shapes", **parameters: Any) -> Study:
    """Read a study: a study.toml, its folder, or a bundled name. Raises `StudyError` with the cause.

    Keywords override the study's `[parameters]`.
    """
    path = locate_study(study)
    settings = read_toml(path, Settings)
    return assemble(
        settings.model_copy(update={"parameters": settings.parameters.updated(parameters)}), path.parent, {}
    )


def make_study(**entries: Any) -> Study:
    """Build a study without a study.toml. The keywords are its keys, and any table may be a DataFrame.

    >>> make_study(ratings=frame, ratings_are="similarities", parameters={"dimensions": [2, 3]})
    """
    if isinstance(entries.get("choices"), np.ndarray):
        entries["choices"] = pd.DataFrame(entries["choices"])
    frames = {key: value for key, value in entries.items() if isinstance(value, pd.DataFrame)}
    tables: dict[str, pd.DataFrame] = {}
    if isinstance(predictors := entries.get("predictors"), dict):
        entries["predictors"] = {name: _as_entry(f"predictors.{name}", own, tables) for name, own in predictors.items()}
    plain = {key: str(value) if isinstance(value, Path) else value for key, value in entries.items()}
    return assemble(
        validated(Settings, {"title": "A study"} | plain | {key: key for key in frames}, "make_study"),
        Path(),
        frames | tables,
    )


def _as_entry(key: str, given: Any, tables: dict[str, pd.DataFrame]) -> Any:
    """A predictor as study.toml would have it. Its DataFrame, if it has one, goes into `tables`."""
    if isinstance(given, dict):
        return {name: _as_entry(key, value, tables) for name, value in given.items()}
    if isinstance(given, pd.DataFrame):
        tables[key] = given
        return key
    return str(given) if isinstance(given, Path) else given


def assemble(settings: Settings, folder: Path, frames: dict[str, pd.DataFrame]) -> Study:
    """Read what `settings` names. An entry in `frames` stands in for the file of that key."""
    reading = settings.reading(folder)
    account = Account(settings.kind or "documents")
    notes: list[str] = []

    def sources(key: str, patterns: Sequence[str]) -> list[Source]:
        if key in frames:
            return [frames[key]]
        return list(dict.fromkeys(path for pattern in patterns for path in matching_files(folder, pattern)))

    def table(key: str, parse: Callable[..., pd.DataFrame], *more: Any) -> pd.DataFrame | None:
        if (pattern := getattr(settings, key)) is None:
            return None
        source, *others = sources(key, [pattern])
        if others:
            raise StudyError(f"{key}: {pattern!r} stands for several files. Name one.")
        sheet = getattr(settings, f"{key}_sheet")
        with_ratings = isinstance(source, Path) and pattern in settings.files
        taken = account.keys().get("sheets", []) if with_ratings else []
        grid = read_grid(
            source, key, reading.encoding, sheet, lambda name, grid: name not in taken and names_items(grid, items)
        )
        return parse(grid, items, reading, notes, *more)

    def judgements_of(variant: Variant) -> Ratings | Choices | None:
        if not variant.kind or not settings.kind:
            return None
        name = f"the variant {variant.name!r}"
        try:
            files, own_reading = sources("", variant.files), settings.reading(folder, variant)
            own = _LOADERS[variant.kind](files, own_reading, Account(variant.kind), largest_group)
        except StudyError as fault:
            own_keys = listing(FileKeys.model_fields, 20)
            raise StudyError(
                f"{fault}\nThis is about {name}, which takes its own {own_keys}. With judgements of the study's kind,"
                " it shares the study's [columns] unless it has its own, such as columns = {}."
            ) from None
        return own.on_items(items, name)

    def groups_among(raters: pd.Index) -> pd.Series | None:
        named = reading.columns.get("group")
        if settings.raters and named != "":
            grid = read_grid(sources("raters", [settings.raters])[0], "raters", reading.encoding, settings.raters_sheet)
            return groups_of(raters, parse_raters(grid, reading), grid.source, account)
        return groups_of(raters, pd.Series(account.groups, dtype=object), named and f"The column {named!r}", account)

    def predictor(name: str, entry: str | PredictorMatrix) -> Model:
        file, are = (entry, None) if isinstance(entry, str) else (entry.matrix, entry.are)
        source, *others = sources(f"predictors.{name}", [file])
        if others:
            raise StudyError(f"The predictor {name!r}: {file!r} stands for several files. Name one.")
        return load_predictor(name, source, are, items, reading, notes)

    judgements = documents = None
    largest_group = settings.keep_largest_group
    if settings.kind:
        judgements = _LOADERS[settings.kind](sources(settings.kind, settings.files), reading, account, largest_group)
        items = judgements.items
    else:
        found = sources("documents", [str(settings.documents)])
        documents = read_documents(found, reading, settings.documents_sheet, notes)
        items = documents.names
    features, angles = without_circular(table("features", parse_features), settings.circular)
    classes = table("classes", parse_classes, features)
    if settings.published and not (published := folder / settings.published).is_dir():
        notes.append(f"There is no folder {published.name!r}, so nothing is compared with published results.")
    study = Study(
        title=settings.title or folder.name,
        items=items,
        judgements=judgements,
        groups=groups_among(judgements.raters) if judgements else None,
        documents=documents,
        attributes=table("items", parse_items),
        features=classes.where(classes != 0) if features is None and classes is not None else features,
        angles=angles,
        predictors={name: predictor(name, own) for name, own in settings.predictors.items() if judgements} or None,
        named_classes=classes,
        images=find_pictures(matching_files(folder, settings.images), items) if settings.images else None,
        variants=None if settings.variants is None else [(one, judgements_of(one)) for one in settings.variants],
        claims=read_toml(folder / settings.claims, ClaimsFile).claims if settings.claims else None,
        published=read_published(folder / settings.published, items, reading.encoding)
        if settings.published
        else Published(),
        account=account,
        asked=settings.parameters,
        folder=folder,
        simulated=settings.simulated,
        about=settings.about,
        credit=settings.credit,
        why_no_images=settings.why_no_images,
    )
    study = replace(study, descriptions=matched_descriptions(settings.descriptions, study))
    notes += unused_settings(settings, study.has("features"))
    account.notes += map(Note.plain, notes)
    return study.with_parameters()  # which checks them
