"""Which words are directions in a space built from texts?"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from analysis.measures.directions import unit
from analysis.measures.spaces import Spaces, axis_names
from analysis.parallel import run_tasks
from analysis.readers.errors import StudyError
from analysis.study.model import Study
from analysis.terms.groups import group_directions
from analysis.terms.scores import TERM_FOLDS, FairScores, fair_scores, p_values, published_scores, term_folds
from analysis.terms.space import document_space

PUBLISHED_TO_LEAD, PUBLISHED_TO_JOIN = 0.5, 0.1
_P_TO_LEAD = 0.001  # a weaker term has too noisy a direction to be a centre
_FEWEST_DECOYS, _MOST_DECOYS = 2000, 5000  # of each kind
_TERMS_LISTED, _COORDINATES_LISTED = 8, 30


class TermDirections(NamedTuple):
    terms: pd.DataFrame
    term_normals: pd.DataFrame
    term_groups: pd.DataFrame
    term_coordinates: pd.DataFrame
    term_sweep: pd.DataFrame


def fit_term_spaces(study: Study) -> Spaces:
    """The documents' space in each dimensionality, in the units of the angular dissimilarity."""
    points = document_space(study.require("documents").counts, max(study.parameters.dimensions))
    return {axes: pd.DataFrame(points[:, :axes], study.items, axis_names(axes)) for axes in study.parameters.dimensions}


def find_term_directions(study: Study, term_spaces: Spaces, n_jobs: int = -1) -> TermDirections:
    """Score, select and group the frequent terms. `term_sweep` covers every space; the other tables, the largest."""
    documents, used = study.require("documents"), study.parameters
    in_documents = np.bincount(documents.counts.indices, minlength=len(documents.terms))
    frequent = np.flatnonzero(np.minimum(in_documents, len(study.items) - in_documents) >= used.min_documents)
    if not len(frequent):
        raise StudyError(f"No term is in {used.min_documents} documents and absent from as many. Lower min_documents.")
    names, counts, sweep = documents.terms[frequent], documents.counts[:, frequent].tocsc(), []
    fair = _fair_scores(study, frequent, in_documents, list(term_spaces), n_jobs)
    for at, (axes, space) in enumerate(term_spaces.items()):
        coef, kappas = published_scores(space.to_numpy(), counts, used.C, n_jobs)
        p_value, units = p_values(fair.evidence[at], fair.decoy_evidence[at]), unit(coef)
        selected, passes = false_discovery_control(p_value) <= used.false_discovery_rate, kappas > PUBLISHED_TO_LEAD
        sure = selected & (p_value <= max(_P_TO_LEAD, p_value.min()))
        group = group_directions(units, fair.kappa[at], sure, selected, used.group_cosine)
        published_group = group_directions(units, kappas, passes, kappas > PUBLISHED_TO_JOIN, used.group_cosine)
        sweep.append((axes, selected.sum(), len({*group} - {-1}), passes.sum(), len({*published_group} - {-1})))
    scores = {
        "documents": in_documents[frequent],
        "kappa": kappas,
        "kappa_held_out": fair.kappa[-1],
        "p_value": p_value,
    }
    labels = np.r_[names, [""]]  # -1 is no group
    choices = {
        "selected": selected,
        "group": labels[group],
        "published_selected": passes,
        "published_group": labels[published_group],
    }
    terms = pd.DataFrame({"term": names} | scores | choices).sort_values(
        "kappa_held_out", ascending=False, kind="stable", ignore_index=True
    )
    normals = pd.DataFrame(units, names, space.columns)
    groups = _groups(terms, normals)
    along = space @ groups.set_index("group")[space.columns][:_COORDINATES_LISTED].T
    return TermDirections(
        terms,
        normals.reset_index(),
        groups,
        along.reset_index(drop=True)
        .melt(var_name="group", value_name="position")
        .assign(item=np.tile(space.index, along.shape[1])),
        pd.DataFrame(sweep, columns=["dimensions", "selected", "groups", "published_selected", "published_groups"]),
    )


def _fair_scores(
    study: Study, frequent: np.ndarray, in_documents: np.ndarray, dimensions: list[int], n_jobs: int
) -> FairScores:
    documents, used = study.require("documents"), study.parameters
    scored_in, left_out = term_folds(documents.terms, in_documents, used.seed)
    folds = np.unique(scored_in[frequent])
    decoys = int(np.clip(2 * len(frequent), _FEWEST_DECOYS, _MOST_DECOYS)) // TERM_FOLDS
    own = [frequent[scored_in[frequent] == fold] for fold in folds]
    tasks = [
        (documents.counts, left_out[fold], scored, decoys, dimensions, used.n_folds, used.C, used.seed, int(fold))
        for fold, scored in zip(folds, own, strict=True)
    ]
    kappas, evidence, null = map(np.hstack, zip(*run_tasks(fair_scores, tasks, n_jobs), strict=True))
    order = np.concatenate(own).argsort()
    return FairScores(kappas[:, order], evidence[:, order], null)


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
