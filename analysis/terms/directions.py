"""Which words are directions in a space built from texts?"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from analysis.cache import cached
from analysis.parallel import run_tasks
from analysis.readers.documents import Documents
from analysis.readers.errors import StudyError
from analysis.stats.vectors import unit
from analysis.steps.spaces import Spaces, axis_names
from analysis.study.model import Study
from analysis.terms.groups import LEADING_GROUPS, group_directions
from analysis.terms.scores import TERM_FOLDS, FairScores, fair_scores, p_values, published_scores, term_folds
from analysis.terms.space import document_space

PUBLISHED_TO_LEAD, PUBLISHED_TO_JOIN = 0.5, 0.1
_P_TO_LEAD = 0.001  # a weaker term has too noisy a direction to be a centre
_FEWEST_DECOYS, _MOST_DECOYS = 2000, 5000  # of each kind
_TERMS_LISTED = 8


class TermDirections(NamedTuple):
    terms: pd.DataFrame
    term_normals: pd.DataFrame
    term_groups: pd.DataFrame
    term_coordinates: pd.DataFrame
    term_sweep: pd.DataFrame


def fit_term_spaces(study: Study, *, dimensions: int | Iterable[int] | None = None) -> Spaces:
    """The documents' space in each dimensionality, in the units of the angular dissimilarity."""
    study = study.under(dimensions=dimensions)
    return scale_documents(study.require("documents"), dimensions=study.parameters.dimensions)


def find_term_directions(
    study: Study,
    term_spaces: Spaces,
    n_jobs: int = -1,
    *,
    C: float | None = None,
    min_documents: int | None = None,
    false_discovery_rate: float | None = None,
    group_cosine: float | None = None,
    n_folds: int | None = None,
    seed: int | None = None,
) -> TermDirections:
    """Score, select and group the frequent terms. `term_sweep` covers every space; the other tables, the largest."""
    used = study.under(
        C=C,
        min_documents=min_documents,
        false_discovery_rate=false_discovery_rate,
        group_cosine=group_cosine,
        n_folds=n_folds,
        seed=seed,
    ).parameters
    return score_terms(
        study.require("documents"),
        term_spaces,
        C=used.C,
        min_documents=used.min_documents,
        false_discovery_rate=used.false_discovery_rate,
        group_cosine=used.group_cosine,
        n_folds=used.n_folds,
        seed=used.seed,
        n_jobs=n_jobs,
    )


@cached
def scale_documents(documents: Documents, *, dimensions: list[int]) -> Spaces:
    points = document_space(documents.counts, max(dimensions))
    return {axes: pd.DataFrame(points[:, :axes], documents.names, axis_names(axes)) for axes in dimensions}


@cached
def score_terms(
    documents: Documents,
    spaces: Spaces,
    *,
    C: float,
    min_documents: int,
    false_discovery_rate: float,
    group_cosine: float,
    n_folds: int,
    seed: int,
    n_jobs: int = -1,
) -> TermDirections:
    in_documents = np.bincount(documents.counts.indices, minlength=len(documents.terms))
    frequent = np.flatnonzero(np.minimum(in_documents, len(documents.names) - in_documents) >= min_documents)
    if not len(frequent):
        raise StudyError(f"No term is in {min_documents} documents and absent from as many. Lower min_documents.")
    counts = documents.counts[:, frequent].tocsc()
    fair = _fair_scores(documents, frequent, in_documents, list(spaces), n_folds, C, seed, n_jobs)
    sweep = []
    for at, (axes, space) in enumerate(spaces.items()):
        coef, kappas = published_scores(space.to_numpy(), counts, C, n_jobs)
        normals = pd.DataFrame(unit(coef), documents.terms[frequent], space.columns)
        scores = {
            "term": normals.index,
            "documents": in_documents[frequent],
            "kappa": kappas,
            "kappa_held_out": fair.kappa[at],
            "p_value": p_values(fair.evidence[at], fair.decoy_evidence[at]),
        }
        terms = _selected_and_grouped(pd.DataFrame(scores), normals.to_numpy(), false_discovery_rate, group_cosine)
        sweep.append(_counts_of(terms, axes))
    terms = terms.sort_values("kappa_held_out", ascending=False, kind="stable", ignore_index=True)
    groups = _groups(terms, normals)
    return TermDirections(terms, normals.reset_index(), groups, _coordinates(space, groups), pd.DataFrame(sweep))


def _fair_scores(
    documents: Documents,
    frequent: np.ndarray,
    in_documents: np.ndarray,
    dimensions: list[int],
    n_folds: int,
    C: float,
    seed: int,
    n_jobs: int,
) -> FairScores:
    scored_in, left_out = term_folds(documents.terms, in_documents, seed)
    folds = np.unique(scored_in[frequent])
    decoys = int(np.clip(2 * len(frequent), _FEWEST_DECOYS, _MOST_DECOYS)) // TERM_FOLDS
    own = [frequent[scored_in[frequent] == fold] for fold in folds]
    tasks = [
        (documents.counts, left_out[fold], scored, decoys, dimensions, n_folds, C, seed, int(fold))
        for fold, scored in zip(folds, own, strict=True)
    ]
    kappas, evidence, null = map(np.hstack, zip(*run_tasks(fair_scores, tasks, n_jobs), strict=True))
    order = np.concatenate(own).argsort()
    return FairScores(kappas[:, order], evidence[:, order], null)


def _selected_and_grouped(terms: pd.DataFrame, units: np.ndarray, rate: float, cosine: float) -> pd.DataFrame:
    """The scores, with each term's fate under the fair rule and under the published one."""
    kappa, fair_kappa, p_value = terms[["kappa", "kappa_held_out", "p_value"]].to_numpy().T
    selected = false_discovery_control(p_value) <= rate
    sure = selected & (p_value <= max(_P_TO_LEAD, p_value.min()))
    passes = kappa > PUBLISHED_TO_LEAD
    names = np.r_[terms["term"], [""]]  # -1 is no group
    return terms.assign(
        selected=selected,
        group=names[group_directions(units, fair_kappa, sure, selected, cosine)],
        published_selected=passes,
        published_group=names[group_directions(units, kappa, passes, kappa > PUBLISHED_TO_JOIN, cosine)],
    )


def _counts_of(terms: pd.DataFrame, axes: int) -> dict[str, int]:
    return {
        "dimensions": axes,
        "selected": terms["selected"].sum(),
        "groups": len(set(terms["group"]) - {""}),
        "published_selected": terms["published_selected"].sum(),
        "published_groups": len(set(terms["published_group"]) - {""}),
    }


def _coordinates(space: pd.DataFrame, groups: pd.DataFrame) -> pd.DataFrame:
    along = space @ groups.set_index("group")[space.columns][:LEADING_GROUPS].T
    table = along.reset_index(drop=True).melt(var_name="group", value_name="position")
    return table.assign(item=np.tile(space.index, along.shape[1]))


def _groups(terms: pd.DataFrame, normals: pd.DataFrame) -> pd.DataFrame:
    """One row per group, the best first, with the unit mean of its terms' directions."""
    members = terms[terms["selected"]].groupby("group", sort=False)
    table = members.agg(
        kappa_held_out=("kappa_held_out", "max"),
        size=("term", "size"),
        terms=("term", lambda own: ", ".join(own[:_TERMS_LISTED])),
    )
    means = np.reshape([normals.loc[own["term"]].mean() for _, own in members], (-1, normals.shape[1]))
    return table.join(pd.DataFrame(unit(means), table.index, normals.columns)).reset_index()
