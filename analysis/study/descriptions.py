"""What a study's names mean, in its owner's words."""

from analysis.readers.errors import StudyError, suggestion
from analysis.readers.names import positions
from analysis.study.model import Study
from analysis.study.settings import Description, Settings


def matched_descriptions(given: dict[str, Description], study: Study) -> dict[str, Description]:
    """By the study's own spelling of each name."""
    names = [*(study.predictors or ())]
    if study.features is not None:
        features = study.features.columns.unique("feature")
        of_words = [name.partition(": ")[0] for name in features]  # a column of several words gave several features
        names += [*features, *of_words, *study.features.columns.unique("condition")]
    if study.angles is not None:
        names += list(study.angles.columns)
    if study.groups is not None:
        names += list(study.groups.dropna().unique())
    names = list(dict.fromkeys(names))
    matched = {}
    for (name, description), at in zip(given.items(), positions(list(given), names), strict=True):
        if at < 0:
            problem = f"descriptions: there is no feature, condition, group or predictor {name!r}."
            is_key = name in Settings.model_fields
            raise StudyError(f"{problem} {'It belongs above every [section].' if is_key else suggestion(name, names)}")
        matched[names[at]] = description
    return matched
