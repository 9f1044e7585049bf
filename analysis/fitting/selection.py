"""Which model a study gets."""

import numpy as np

from analysis.fitting.choices import ChoiceModel
from analysis.fitting.likelihood import LikelihoodModel
from analysis.fitting.model import SpaceModel
from analysis.fitting.people import PeopleByLikelihood, PeopleByStress
from analysis.fitting.screening import screen_raters
from analysis.fitting.stress import StressModel
from analysis.study.choices import Choices
from analysis.study.model import Study


def model_of(study: Study) -> SpaceModel:
    used = study.parameters
    judgements = study.require("judgements")
    if used.method == "stress":
        by_stress = PeopleByStress if study.task.by_person else StressModel
        return by_stress(judgements, study.pairs, used.aggregate, used.level, used.ties)
    if study.task.by_person:  # the fit weighs everyone alike, and so has no use for flags
        return PeopleByLikelihood(judgements, study.pairs)
    flags = np.array(screen_raters(judgements, seed=used.seed)["flag"] if study.has("raters") else [], str)
    if isinstance(judgements, Choices):
        return ChoiceModel(judgements, flags)
    ends = judgements.values.min(), judgements.values.max()
    return LikelihoodModel(judgements, study.pairs, flags=flags, ends_of_scale=ends)
