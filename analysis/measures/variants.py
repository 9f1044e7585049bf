"""The kappa curves under other choices."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from analysis.measures.directions import svm_kappas
from analysis.measures.spaces import Spaces, at_fitted_level, fit_spaces
from analysis.study.model import Study
from analysis.study.ratings import Ratings
from analysis.study.settings import Variant

MAIN = "main analysis"
VARIANT_STARTS = 64
_SCALING_CHOICES = {"aggregate", "level", "ties"}


def variants_of(study: Study) -> dict[str, Study]:
    """Each variant as a study of its own. Where study.toml lists none, these are the usual alternatives."""
    variants = study.variants
    if variants is None:
        variants = [(variant, None) for variant in _usual_variants(study)]
    starts = min(study.parameters.n_init, VARIANT_STARTS if len(study.items) < 200 else 16)
    return {variant.name: _varied(study, variant, ratings, starts) for variant, ratings in variants}


def _usual_variants(study: Study) -> list[Variant]:
    usual = [Variant(name="median rating", aggregate="median")] if study.has("raters") else []
    if study.parameters.level == "ordinal":
        usual.append(Variant(name="secondary ties", ties="secondary"))
    usual.append(Variant(name="interval scaling", level="interval"))
    usual += [Variant(name=f"classes of {share:.0%}", class_share=share) for share in (0.2, 1 / 3)]
    usual += [Variant(name=f"C = {penalty}", C=penalty) for penalty in (0.1, 10)]
    return [one for one in usual if not one.changes.items() <= study.parameters.model_dump().items()]


def fit_variant_spaces(study: Study, n_jobs: int = -1, stress: pd.DataFrame | None = None) -> pd.DataFrame:
    """The coordinates of each variant that changes the scaling, one row per variant, dimensionality and item."""
    study, parts = at_fitted_level(study, stress, n_jobs), []
    for name, varied in variants_of(study).items():
        choices = (getattr(varied.parameters, key) != getattr(study.parameters, key) for key in _SCALING_CHOICES)
        if varied.ratings is not study.ratings or any(choices):
            fitted = fit_spaces(varied, n_jobs)
            for space, fit in zip(fitted.spaces.values(), fitted.stress.itertuples(), strict=True):
                about = {"dimensions": fit.dimensions, "stress": fit.stress, "degenerate": fit.degenerate}
                parts.append(space.reset_index().assign(variant=name, **about))
    if not parts:
        return pd.DataFrame(columns=["variant", "dimensions", "stress", "degenerate", "item"])
    return pd.concat(parts, ignore_index=True)


def compare_variant_spaces(spaces: Spaces, variant_spaces: pd.DataFrame) -> pd.DataFrame:
    """Each refitted variant's stress, and the correlation of its distances with those of the main space."""
    rows = []
    for (name, axes), own in variant_spaces.groupby(["variant", "dimensions"], sort=False):
        main = spaces[axes]
        points = own.set_index("item").loc[main.index, main.columns].to_numpy(float)
        correlation = np.corrcoef(pdist(points), pdist(main))[0, 1]
        rows.append((name, axes, own["stress"].iloc[0], correlation, own["degenerate"].any()))
    return pd.DataFrame(rows, columns=["variant", "dimensions", "stress", "correlation", "degenerate"])


def score_variants(study: Study, spaces: Spaces, stress: pd.DataFrame, variant_spaces: pd.DataFrame) -> pd.DataFrame:
    """The SVM's kappa for the main analysis and for each variant."""
    study.require("features")
    study = at_fitted_level(study, stress)
    parts, main_degenerate = [], stress.set_index("dimensions")["degenerate"]
    for name, varied in ({MAIN: study} | variants_of(study)).items():
        for axes, space in spaces.items() if varied.has("features") else ():
            own = variant_spaces[(variant_spaces["variant"] == name) & (variant_spaces["dimensions"] == axes)]
            points = (own.set_index("item") if len(own) else space).loc[study.items, space.columns].to_numpy(float)
            about = varied.classes.columns.to_frame(index=False).assign(dimensions=axes, variant=name)
            kappas = svm_kappas(points, varied.classes.to_numpy(), varied.parameters.C)
            parts.append(
                about.assign(kappa=kappas, degenerate=own["degenerate"].any() if len(own) else main_degenerate[axes])
            )
    return pd.concat(parts, ignore_index=True)


def _varied(study: Study, variant: Variant, ratings: Ratings | None, starts: int) -> Study:
    fixed = {"dimensions": study.parameters.dimensions, "n_init": starts}
    return replace(study, ratings=ratings or study.ratings).with_parameters(**fixed, **variant.changes)
