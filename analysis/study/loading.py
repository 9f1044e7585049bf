"""A Study, from a study.toml or from tables in memory."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.study.attributes import parse_classes, parse_features, parse_items
from analysis.study.claims import ClaimsFile
from analysis.study.documents import read_documents
from analysis.study.errors import StudyError
from analysis.study.files import locate_study, matching_files
from analysis.study.model import Study
from analysis.study.notes import Note, unused_settings
from analysis.study.pictures import find_pictures
from analysis.study.published import Published, read_published
from analysis.study.ratings import Ratings, read_ratings
from analysis.study.settings import Settings, Variant, read_toml, validated
from analysis.study.sheets import Source, parse_table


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
    frames = {key: value for key, value in entries.items() if isinstance(value, pd.DataFrame)}
    plain = {key: str(value) if isinstance(value, Path) else value for key, value in entries.items()}
    return assemble(
        validated(Settings, {"title": "A study"} | plain | {key: key for key in frames}, "make_study"), Path(), frames
    )


def assemble(settings: Settings, folder: Path, frames: dict[str, pd.DataFrame]) -> Study:
    """Read what `settings` names. An entry in `frames` stands in for the file of that key."""
    columns, encoding = settings.columns, settings.encoding
    notes: list[str] = []
    ratings_notes: list[Note] = []

    def sources(key: str, patterns: Sequence[str]) -> list[Source]:
        if key in frames:
            return [frames[key]]
        return list(dict.fromkeys(path for pattern in patterns for path in matching_files(folder, pattern)))

    def table(key: str, parse: Any, last: Any) -> pd.DataFrame | None:
        if (pattern := getattr(settings, key)) is None:
            return None
        first, *others = sources(key, [pattern])
        if others:
            raise StudyError(f"{key}: {pattern!r} stands for several files. Name one.")
        return parse_table(first, key, encoding, lambda grid: parse(grid, items, columns, last))

    def ratings_of(variant: Variant) -> Ratings | None:
        if not variant.ratings or not settings.ratings_are:
            return None
        own = read_ratings(
            sources("", variant.ratings), variant.ratings_are or settings.ratings_are, columns, encoding, []
        )
        return own.on_items(items, f"the variant {variant.name!r}")

    ratings = documents = None
    if settings.ratings and settings.ratings_are:
        found = sources("ratings", settings.ratings)
        ratings = read_ratings(found, settings.ratings_are, columns, encoding, ratings_notes)
        items = ratings.items
    else:
        found = sources("documents", [str(settings.documents)])
        documents = read_documents(found, columns, encoding, notes)
        items = documents.names
    features = table("features", parse_features, notes)
    classes = table("classes", parse_classes, features)
    if settings.published and not (published := folder / settings.published).is_dir():
        notes.append(f"There is no folder {published.name!r}, so nothing is compared with published results.")
    study = Study(
        title=settings.title or folder.name,
        items=items,
        ratings=ratings,
        documents=documents,
        attributes=table("items", parse_items, notes),
        features=classes.where(classes != 0) if features is None and classes is not None else features,
        named_classes=classes,
        images=find_pictures(matching_files(folder, settings.images), items) if settings.images else None,
        variants=None if settings.variants is None else [(one, ratings_of(one)) for one in settings.variants],
        claims=read_toml(folder / settings.claims, ClaimsFile).claims if settings.claims else None,
        published=read_published(folder / settings.published, items, encoding) if settings.published else Published(),
        asked=settings.parameters,
        folder=folder,
        simulated=settings.simulated,
        credit=settings.credit,
        why_no_images=settings.why_no_images,
    )
    notes += unused_settings(settings, study.has("features"))
    study = replace(study, reading_notes=[*ratings_notes, *map(Note.plain, notes)])
    return study.with_parameters(n_permutations=settings.parameters.n_permutations)  # which checks them
