"""Roughly how long a study's report takes. The rates are those of the machine in docs/performance.md."""

import numpy as np

from analysis.study.model import Study
from analysis.study.sizing import fit_work
from analysis.study.tasks import CHOICES
from analysis.wording import counted

# In seconds of one core.
_ALWAYS = 11
_WITH_FEATURES = 6
_PER_PAIR_AND_FIT = 1.1e-6
_PER_OPTION_AND_FIT = 0.22e-6
_PER_ITEM_AND_FIT = 0.4e-4
_PER_LABEL_AND_SHUFFLE = 1.3e-7
_PER_PICTURE = 0.03
_PER_DOCUMENT_AND_TERM = 3e-6
_FITS_BESIDE_RESAMPLES = 20
_MOST_CORES = 6  # beyond which little is gained


def expected_seconds(study: Study, cores: int) -> float:
    used, items = study.parameters, len(study.items)
    if study.documents:
        terms = np.count_nonzero((study.documents.counts > 0).sum(axis=0) >= used.min_documents)
        work = _PER_DOCUMENT_AND_TERM * items * terms
    else:
        rate = _PER_OPTION_AND_FIT if study.task == CHOICES else _PER_PAIR_AND_FIT
        one_fit = rate * fit_work(study.require("judgements")) + _PER_ITEM_AND_FIT * items
        fits = _FITS_BESIDE_RESAMPLES + (used.n_resamples if study.has("raters") else 0)
        shuffles = _PER_LABEL_AND_SHUFFLE * study.classes.size * used.n_permutations
        work = len(used.dimensions) * (fits * one_fit + shuffles) + _PER_PICTURE * len(study.images or ())
    return (_ALWAYS + _WITH_FEATURES * study.has("features")) / min(cores, 2) + work / min(cores, _MOST_CORES)


def in_words(seconds: float) -> str:
    if seconds < 45:
        return f"{max(round(seconds, -1), 10):.0f} seconds"
    return counted(round(seconds / 60), "minute")
