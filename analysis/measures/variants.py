"""The kappa curves under other choices."""

from dataclasses import replace

import pandas as pd

from analysis.measures.directions import svm_kappas
from analysis.measures.spaces import Spaces, fit_spaces
from analysis.study.model import Study
from analysis.study.ratings import Ratings
from analysis.study.settings import Variant

MAIN = "main analysis"
VARIANT_STARTS = 64
_SCALING_CHOICES = {"aggregate", "level", "ties"}


def variants_of(study: Study) -> dict[str, Study]:
    """Each variant as a study of its own. Where study.toml lists none, these are the usual alternatives."""
    variants, parameters = study.variants, study.parameters
    if variants is None:
        usual = [
            Variant(name="median rating", aggregate="median") if study.has("raters") else None,
            Variant(name="secondary ties", ties="secondary"),
            Variant(name="interval scaling", level="interval"),
            *(Variant(name=f"classes of {share:.0%}", class_share=share) for share in (0.2, 1 / 3)),
            *(Variant(name=f"C = {penalty}", C=penalty) for penalty in (0.1, 10)),
        ]
        variants = [(variant, None) for variant in usual if variant]
    starts = min(parameters.n_init, VARIANT_STARTS if len(study.items) < 200 else 16)
    return {variant.name: _varied(study, variant, ratings, starts) for variant, ratings in variants}


def fit_variant_spaces(study: Study, n_jobs: int = -1) -> pd.DataFrame:
    """The coordinates of each variant that changes the scaling, one row per variant, dimensionality and item."""
    parts = [pd.DataFrame(columns=["variant", "dimensions", "degenerate", "item"])]
    for name, varied in variants_of(study).items():
        choices = (getattr(varied.parameters, key) != getattr(study.parameters, key) for key in _SCALING_CHOICES)
        if varied.ratings is not study.ratings or any(choices):
            fitted = fit_spaces(varied, n_jobs)
            for (axes, space), degenerate in zip(fitted.spaces.items(), fitted.stress["degenerate"], strict=True):
                parts.append(space.reset_index().assign(variant=name, dimensions=axes, degenerate=degenerate))
    return pd.concat(parts[len(parts) > 1 :], ignore_index=True)


def score_variants(study: Study, spaces: Spaces, stress: pd.DataFrame, variant_spaces: pd.DataFrame) -> pd.DataFrame:
    """The SVM's kappa for the main analysis and for each variant."""
    study.require("features")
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
    changes = variant.model_dump(exclude_none=True, exclude={"name", "ratings", "ratings_are"})
    fixed = {"dimensions": study.parameters.dimensions, "n_init": starts}
    return replace(study, ratings=ratings or study.ratings).with_parameters(**fixed, **changes)
