"""Does it matter which hyperplane gives the direction?"""

from functools import partial

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.hyperplanes.learners import LINEAR, ORDER_DEPENDENT, WITHOUT_NORMAL, learner_scores, linear_hyperplanes
from analysis.hyperplanes.margin import margins
from analysis.parallel import run_tasks
from analysis.stats.held_out import held_out_kappas
from analysis.stats.streams import deal, stream
from analysis.stats.vectors import degrees_between
from analysis.steps.directions import in_key_order
from analysis.steps.spaces import Spaces, points_of
from analysis.study.classes import usable
from analysis.study.model import Study

ORDERINGS = 10
MOST_ITEMS = 400  # a kernel learner's time grows with the square
_MOST_LEFT_OUT_SINGLY = 250  # labelled items, over all features


def compare_learners(
    study: Study,
    spaces: Spaces,
    n_jobs: int = -1,
    *,
    C: float | None = None,
    class_share: float | None = None,
    n_folds: int | None = None,
    seed: int | None = None,
) -> pd.DataFrame:
    """Every learner on every feature and space.

    `kappa_held_out` leaves out one item at a time in a small study, and otherwise one of `n_folds` folds. `margin`
    is the distance of the nearest labelled item from the hyperplane, negative if it is on the wrong side. `angle` is
    to the SVM's direction, in degrees. Both are means over orders of the examples, and `angle_sd` is the spread.
    Learners without a single normal have neither, and the hard margin's row is blank where it does not exist.
    """
    study = study.under(C=C, class_share=class_share, n_folds=n_folds, seed=seed)
    study.require("features")
    classes, folds = sample_and_folds(study)
    return score_learners(spaces, classes, folds, C=study.parameters.C, seed=study.parameters.seed, n_jobs=n_jobs)


@cached
def score_learners(
    spaces: Spaces, classes: pd.DataFrame, folds: np.ndarray, *, C: float, seed: int, n_jobs: int = -1
) -> pd.DataFrame:
    tasks = [(points, classes, folds, C, seed) for points in points_of(spaces, classes.index).values()]
    return in_key_order(pd.concat(run_tasks(_compare, tasks, n_jobs)))


def sample_and_folds(study: Study) -> tuple[pd.DataFrame, np.ndarray]:
    """The classes of the items on which the learners are compared, and each item's fold."""
    rng = stream(study.parameters.seed, "learners")
    classes = study.classes.iloc[np.sort(rng.permutation(len(study.items))[:MOST_ITEMS])]
    n_folds = len(classes) if leaves_out_singly(study) else study.parameters.n_folds
    return classes.loc[:, usable(classes)], deal(len(classes), n_folds, rng)


def leaves_out_singly(study: Study) -> bool:
    return int(np.count_nonzero(study.classes)) <= _MOST_LEFT_OUT_SINGLY


def _compare(points: np.ndarray, classes: pd.DataFrame, folds: np.ndarray, C: float, seed: int) -> pd.DataFrame:
    labels = classes.to_numpy()
    reference = linear_hyperplanes("svm", points, labels, C)[0]
    parts = []
    for learner in (*LINEAR, *WITHOUT_NORMAL):
        part = classes.columns.to_frame(index=False).assign(dimensions=points.shape[1], kappa_held_out=np.nan)
        part.insert(0, "learner", learner)
        exists = np.ones(labels.shape[1], bool)
        if learner in LINEAR:
            seeds = range(seed, seed + (ORDERINGS if learner in ORDER_DEPENDENT else 1))
            planes = [linear_hyperplanes(learner, points, labels, C, own) for own in seeds]
            exists = ~np.isnan(planes[0][1])
            angles = np.array([degrees_between(coef, reference) for coef, _ in planes])
            part["margin"] = np.mean([margins(points, labels, *plane) for plane in planes], axis=0)
            part["angle"] = angles.mean(axis=0)
            part["angle_sd"] = angles.std(axis=0)
        scorer = partial(learner_scores, learner, C=C, seed=seed)
        part.loc[exists, "kappa_held_out"] = held_out_kappas(points, labels[:, exists], folds, scorer)
        parts.append(part)
    return pd.concat(parts)
