"""Does it matter which hyperplane gives the direction?"""

from functools import partial

import numpy as np
import pandas as pd

from analysis.hyperplanes.learners import LINEAR, ORDER_DEPENDENT, WITHOUT_NORMAL, learner_scores, linear_hyperplanes
from analysis.hyperplanes.margin import margins
from analysis.measures.directions import KEYS, degrees_between
from analysis.measures.held_out import held_out_kappas
from analysis.measures.spaces import Spaces
from analysis.measures.streams import deal, stream
from analysis.parallel import run_tasks
from analysis.study.classes import usable
from analysis.study.model import Study

ORDERINGS = 10
MOST_ITEMS = 400  # a kernel learner's time grows with the square
_MOST_LEFT_OUT_SINGLY = 250  # labelled items, over all features


def compare_learners(study: Study, spaces: Spaces, n_jobs: int = -1) -> pd.DataFrame:
    """Every learner on every feature and space.

    `kappa_held_out` leaves out one item at a time in a small study, and otherwise one of `n_folds` folds. `margin`
    is the distance of the nearest labelled item from the hyperplane, negative if it is on the wrong side. `angle` is
    to the SVM's direction, in degrees. Both are means over orders of the examples, and `angle_sd` is the spread.
    Learners without a single normal have neither, and the hard margin's row is blank where it does not exist.
    """
    study.require("features")
    used, rng = study.parameters, stream(study.parameters.seed, "learners")
    classes = study.classes.iloc[np.sort(rng.permutation(len(study.items))[:MOST_ITEMS])]
    classes = classes.loc[:, usable(classes)]
    folds = deal(len(classes), len(classes) if leaves_out_singly(study) else used.n_folds, rng)
    tasks = [(space.loc[classes.index].to_numpy(), classes, folds, used.C, used.seed) for space in spaces.values()]
    return pd.concat(run_tasks(_compare, tasks, n_jobs)).sort_values(KEYS, kind="stable", ignore_index=True)


def leaves_out_singly(study: Study) -> bool:
    return int(np.count_nonzero(study.classes)) <= _MOST_LEFT_OUT_SINGLY


def _compare(points: np.ndarray, classes: pd.DataFrame, folds: np.ndarray, C: float, seed: int) -> pd.DataFrame:
    labels, parts = classes.to_numpy(), []
    reference = linear_hyperplanes("svm", points, labels, C)[0]
    for learner in (*LINEAR, *WITHOUT_NORMAL):
        part, exists = (
            classes.columns.to_frame(index=False).assign(dimensions=points.shape[1]),
            np.ones(labels.shape[1], bool),
        )
        part.insert(0, "learner", learner)
        part["kappa_held_out"] = np.nan
        if learner in LINEAR:
            seeds = range(seed, seed + (ORDERINGS if learner in ORDER_DEPENDENT else 1))
            planes = [linear_hyperplanes(learner, points, labels, C, own) for own in seeds]
            angles, exists = np.array([degrees_between(coef, reference) for coef, _ in planes]), ~np.isnan(planes[0][1])
            part["margin"] = np.mean([margins(points, labels, *plane) for plane in planes], axis=0)
            part["angle"], part["angle_sd"] = angles.mean(axis=0), angles.std(axis=0)
        scorer = partial(learner_scores, learner, C=C, seed=seed)
        part.loc[exists, "kappa_held_out"] = held_out_kappas(points, labels[:, exists], folds, scorer)
        parts.append(part)
    return pd.concat(parts)
