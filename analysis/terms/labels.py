"""Do the named coordinates predict labels that the method never saw?"""

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from analysis.cache import cached
from analysis.hyperplanes.kappa import kappa
from analysis.hyperplanes.svm import linear_svms
from analysis.scaling.descent import normalised
from analysis.stats.held_out import held_out_kappas
from analysis.stats.streams import deal, stream
from analysis.steps.spaces import Spaces
from analysis.study.model import Study

_TREES = {"one threshold": 1, "tree of depth 3": 3}


def predict_labels(
    study: Study,
    term_spaces: Spaces,
    term_groups: pd.DataFrame,
    *,
    C: float | None = None,
    n_folds: int | None = None,
    seed: int | None = None,
) -> pd.DataFrame:
    """Held-out kappa for each feature's classes, from the raw axes and from the named coordinates.

    A linear SVM can use any direction, so naming gains it little. The gain is for rules that a person can read.
    """
    study = study.under(C=C, n_folds=n_folds, seed=seed)
    study.require("features")
    used = study.parameters
    space = term_spaces[max(term_spaces)]
    return predict_classes(space, term_groups, study.classes, C=used.C, n_folds=used.n_folds, seed=used.seed)


@cached
def predict_classes(
    space: pd.DataFrame, groups: pd.DataFrame, classes: pd.DataFrame, *, C: float, n_folds: int, seed: int
) -> pd.DataFrame:
    labels = classes.to_numpy()
    folds = deal(len(space), n_folds, stream(seed, "labels"))
    keys = classes.columns.to_frame(index=False)
    inputs = {"raw space": normalised(space.to_numpy())}
    if len(groups):
        inputs["named coordinates"] = normalised(space.to_numpy() @ groups[space.columns].to_numpy().T)

    def balanced_svms(points: np.ndarray, training: np.ndarray) -> np.ndarray:
        coef, intercept = linear_svms(points, training, C, "balanced", n_jobs=1)
        return points @ coef.T + intercept

    parts = []
    for name, points in inputs.items():
        kappas = {
            rule: [_tree_kappa(points, signs, folds, depth) for signs in labels.T] for rule, depth in _TREES.items()
        }
        kappas["linear SVM"] = list(held_out_kappas(points, labels, folds, balanced_svms))
        parts += [keys.assign(coordinates=name, rule=rule, kappa_held_out=values) for rule, values in kappas.items()]
    return pd.concat(parts, ignore_index=True)


def _tree_kappa(points: np.ndarray, signs: np.ndarray, folds: np.ndarray, depth: int) -> float:
    known = signs != 0
    tree = DecisionTreeClassifier(max_depth=depth, class_weight="balanced", random_state=0)
    predicted = cross_val_predict(tree, points[known], signs[known], cv=PredefinedSplit(folds[known]))
    return float(kappa(predicted > 0, signs[known]))
