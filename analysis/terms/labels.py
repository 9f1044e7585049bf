"""Do the named coordinates predict labels that the method never saw?"""

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from analysis.hyperplanes.kappa import kappa
from analysis.hyperplanes.svm import linear_svms
from analysis.measures.held_out import held_out_kappas
from analysis.measures.spaces import Spaces
from analysis.measures.streams import deal, stream
from analysis.scaling.descent import normalised
from analysis.study.model import Study

_TREES = {"one threshold": 1, "tree of depth 3": 3}


def predict_labels(study: Study, term_spaces: Spaces, term_groups: pd.DataFrame) -> pd.DataFrame:
    """Held-out kappa for each feature's classes, from the raw axes and from the named coordinates.

    A linear SVM can use any direction, so naming gains it little. The gain is for rules that a person can read.
    """
    study.require("features")
    space, used, labels = term_spaces[max(term_spaces)], study.parameters, study.classes.to_numpy()
    folds, keys, parts = (
        deal(len(space), used.n_folds, stream(used.seed, "labels")),
        study.classes.columns.to_frame(index=False),
        [],
    )
    inputs = {"raw space": normalised(space.to_numpy())}
    if len(term_groups):
        inputs["named coordinates"] = normalised(space.to_numpy() @ term_groups[space.columns].to_numpy().T)

    def balanced_svms(points: np.ndarray, training: np.ndarray) -> np.ndarray:
        coef, intercept = linear_svms(points, training, used.C, "balanced", n_jobs=1)
        return points @ coef.T + intercept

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
