"""Which model a study gets."""

import numpy as np

from analysis.fitting.likelihood import LikelihoodModel
from analysis.fitting.model import SpaceModel
from analysis.fitting.screening import screen_raters
from analysis.fitting.stress import StressModel
from analysis.study.model import Study


def model_of(study: Study) -> SpaceModel:
    used = study.parameters
    ratings = study.require("ratings")
    if used.method == "stress":
        return StressModel(ratings, study.pairs, used.aggregate, used.level, used.ties)
    flags = screen_raters(ratings, seed=used.seed)["flag"] if study.has("raters") else []
    ends = ratings.values.min(), ratings.values.max()
    return LikelihoodModel(ratings, study.pairs, flags=np.array(flags, str), ends_of_scale=ends)
