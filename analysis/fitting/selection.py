"""Which model a study gets."""

from analysis.fitting.likelihood import LikelihoodModel
from analysis.fitting.model import SpaceModel
from analysis.fitting.stress import StressModel
from analysis.study.model import Study


def model_of(study: Study) -> SpaceModel:
    used = study.parameters
    if used.method == "likelihood":
        return LikelihoodModel(study.require("ratings"), study.pairs)
    return StressModel(study.require("ratings"), study.pairs, used.aggregate, used.level, used.ties)
