"""What a reader should know of how the input was taken."""

from typing import NamedTuple

from analysis.study.settings import Settings


class Note(NamedTuple):
    """The names of ratings files and of their spare columns may be raters' names, so a page gets neither."""

    private: str  # for the terminal
    shared: str  # for the page and the notebooks

    @classmethod
    def plain(cls, text: str) -> "Note":
        return cls(text, text)

    @classmethod
    def on_ratings(cls, source: str, text: str, shared: str | None = None) -> "Note":
        return cls(f"{source}: {text}", f"In the ratings, {shared or text}")


def unused_settings(settings: Settings, has_features: bool, has_categories: bool) -> list[str]:
    """A sentence for each setting that this study gives no work to."""
    if settings.documents:
        unused = [key for key in ("variants", "claims", "images", "published") if getattr(settings, key)]
        return [f"The setting {key} was not used: it needs ratings, and this is a study of texts." for key in unused]
    notes = []
    for variant in settings.variants or ():
        if not has_features and not variant.ratings and variant.changes.keys() <= {"C", "class_share"}:
            notes.append(f"The variant {variant.name!r} was not run: it changes no space, and there are no features.")
    if settings.parameters.split_by and not has_categories:
        notes.append("The parameter split_by was not used, as the study has no categories.")
    return notes
