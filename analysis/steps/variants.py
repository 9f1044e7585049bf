"""The spaces and the kappa curves under other choices."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from analysis.readers.errors import StudyError
from analysis.scaling.starts import STARTS_FOR_CHOICES
from analysis.steps.directions import kappa_curves
from analysis.steps.spaces import Spaces, as_fitted, axis_names, fit_spaces
from analysis.study.choices import Choices
from analysis.study.model import Study
from analysis.study.ratings import Ratings
from analysis.study.settings import FOR_STRESS, Variant
from analysis.study.sizing import most_dimensions
from analysis.study.tasks import CHOICES, RATINGS

MAIN = "main analysis"
_STARTS = 64
_STARTS_IF_LARGE = 16
_ITEMS_OF_A_LARGE_STUDY = 200
_SCALING_CHOICES = {"method", *FOR_STRESS}


def fit_variant_spaces(study: Study, n_jobs: int = -1, *, seed: int | None = None) -> pd.DataFrame:
    """The coordinates of each variant that changes the scaling, one row per variant, dimensionality and item.

    A variant with fewer judgements is fitted in those of the study's dimensionalities that its pairs can fix.
    """
    study = study.under(seed=seed)
    study = as_fitted(study, fit_spaces(study, n_jobs).stress)
    parts = []
    for name, varied in variants_of(study).items():
        if _changes_the_scaling(study, varied):
            spaces, stress, _ = fit_spaces(varied, n_jobs)
            for fit in stress.itertuples():
                about = {"dimensions": fit.dimensions, "stress": fit.stress, "degenerate": fit.degenerate}
                parts.append(spaces[fit.dimensions].reset_index().assign(variant=name, **about))
    if not parts:
        return pd.DataFrame(columns=["variant", "dimensions", "stress", "degenerate", "item"])
    return pd.concat(parts, ignore_index=True)


def compare_variant_spaces(spaces: Spaces, variant_spaces: pd.DataFrame) -> pd.DataFrame:
    """Each refitted variant's stress, and the correlation of its distances with those of the main space."""
    rows = []
    for (name, axes), own in variant_spaces.groupby(["variant", "dimensions"], sort=False):
        main = spaces[axes]
        correlation = np.corrcoef(pdist(_space_in(own, axes).loc[main.index]), pdist(main))[0, 1]
        rows.append((name, axes, own["stress"].iloc[0], correlation, own["degenerate"].any()))
    return pd.DataFrame(rows, columns=["variant", "dimensions", "stress", "correlation", "degenerate"])


def score_variants(
    study: Study,
    spaces: Spaces,
    stress: pd.DataFrame,
    variant_spaces: pd.DataFrame,
    *,
    C: float | None = None,
    class_share: float | None = None,
) -> pd.DataFrame:
    """The SVM's kappa for the main analysis and for each variant."""
    study = as_fitted(study.under(C=C, class_share=class_share), stress)
    study.require("features")
    parts = []
    for name, varied in ({MAIN: study} | variants_of(study)).items():
        if not varied.has("features"):
            continue
        refitted = variant_spaces[variant_spaces["variant"] == name]
        if len(refitted):
            own_spaces = {axes: _space_in(rows, axes) for axes, rows in refitted.groupby("dimensions")}
            degenerate = refitted.groupby("dimensions")["degenerate"].any()
        else:
            own_spaces = spaces
            degenerate = stress.set_index("dimensions")["degenerate"]
        curves = kappa_curves(own_spaces, varied.classes, C=varied.parameters.C)
        curves.insert(curves.columns.get_loc("kappa"), "variant", name)
        parts.append(curves.join(degenerate, on="dimensions"))
    return pd.concat(parts, ignore_index=True)


def variants_of(study: Study) -> dict[str, Study]:
    """Each variant as a study of its own. Where study.toml lists none, these are the usual alternatives."""
    variants = study.variants
    if variants is None:
        variants = [(variant, None) for variant in _usual_variants(study)]
    return {variant.name: _varied(study, variant, own or study.require("judgements")) for variant, own in variants}


def _usual_scalings(study: Study) -> list[Variant]:
    if study.task == CHOICES:
        return []
    if study.parameters.method == "likelihood":
        return [Variant(name="fit by stress", method="stress")]
    usual = [Variant(name="median rating", aggregate="median")] if study.has("raters") and study.task == RATINGS else []
    if study.parameters.level == "ordinal":
        usual.append(Variant(name="secondary ties", ties="secondary"))
    usual.append(Variant(name="interval scaling", level="interval"))
    if study.by_likelihood:
        usual.append(Variant(name="fit by likelihood", method="likelihood"))
    return usual


def _usual_variants(study: Study) -> list[Variant]:
    usual = _usual_scalings(study)
    usual += [Variant(name=f"classes of {share:.0%}", class_share=share) for share in (0.2, 1 / 3)]
    usual += [Variant(name=f"C = {penalty}", C=penalty) for penalty in (0.1, 10)]
    in_force = study.parameters.model_dump()
    return [one for one in usual if any(in_force[name] != value for name, value in one.changes.items())]


def _varied(study: Study, variant: Variant, judgements: Ratings | Choices) -> Study:
    possible = most_dimensions(len(study.items), judgements.rated_pairs, 1)
    dimensions = [axes for axes in study.parameters.dimensions if axes <= possible]
    if not dimensions:
        raise StudyError(
            f"The variant {variant.name!r} has too few rated pairs for more than {possible} dimensions. Add"
            f" {possible} to dimensions, or take the variant out."
        )
    is_large = len(study.items) >= _ITEMS_OF_A_LARGE_STUDY
    n_init = min(study.parameters.n_init, _STARTS_IF_LARGE if is_large else _STARTS)
    method = variant.changes.get("method", study.parameters.method)  # whatever the variant's own ratings would get
    if judgements.task == CHOICES:
        n_init, method = min(n_init, STARTS_FOR_CHOICES), "likelihood"
    study = study.fitted_by("likelihood") if method == "likelihood" else study
    changes = {"dimensions": dimensions, "n_init": n_init, "method": method} | variant.changes
    return replace(study, judgements=judgements).with_parameters(**changes)


def _changes_the_scaling(study: Study, varied: Study) -> bool:
    before, after = (one.parameters.model_dump(include=_SCALING_CHOICES) for one in (study, varied))
    return varied.judgements is not study.judgements or before != after


def _space_in(rows: pd.DataFrame, axes: int) -> pd.DataFrame:
    return rows.set_index("item")[axis_names(axes)].astype(float)
