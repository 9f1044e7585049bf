"""Captions whose words depend on the study. The others stand in the notebooks."""

import pandas as pd

from analysis.steps.grades import FOUND, NOT_SHOWN
from analysis.steps.structure import is_trusted
from analysis.study.model import Study

KAPPA = (
    "Kappa is how well a flat boundary tells the items highest on a feature from the lowest: 1 is perfect, and the"
    f" dotted line is the bar of {FOUND}."
)


def of_map(
    study: Study, axes: int, stress: pd.DataFrame, structure: pd.DataFrame, arrows: pd.DataFrame | None = None
) -> str:
    opening = f"The items in the {axes}-D space{', on its two widest axes' if axes > 2 else ''}."
    if not is_trusted(stress, structure, axes):
        return f"{opening} The {study.task.name} do not support this layout."
    sentences = [opening, f"Items that were {study.task.found_alike} tend to lie close together."]
    if axes > 2:
        sentences.append("Two that look close here can still be far apart on the other axes.")
    if study.images:
        sentences.append("A picture that would cover another is left out.")
    if arrows is not None and (arrows["grade"] != NOT_SHOWN).any():
        sentences.append("An arrow points to more of a feature, and is as long as its correlation with that direction.")
        if axes > 2:
            sentences.append("In the whole space, a direction can be stronger than on these two axes.")
    return " ".join(sentences)
