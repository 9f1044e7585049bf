"""Which claims hold: as the paper scored them, and out of sample."""

from dataclasses import replace

import pandas as pd

from analysis.claims.criteria import CannotJudge, Evidence, Finding, decide
from analysis.claims.predictions import NOT_JUDGED, Verdict, judge_predictions
from analysis.readers.names import positions
from analysis.steps.coordinates import name_coordinates
from analysis.steps.dimensionality import chosen_dimensions
from analysis.steps.directions import mean_kappas, score_directions
from analysis.steps.distances import best_baselines, plain_space_scores
from analysis.steps.structure import check_structure
from analysis.study.claims import Claim
from analysis.study.model import Study
from analysis.wording import spans

_VERDICTS = {True: "holds", False: "fails", None: NOT_JUDGED}
_IN_SAMPLE_ONLY = {"misplaced", "regions"}


def judge_claims(
    study: Study,
    stress: pd.DataFrame,
    dimensionality: pd.DataFrame,
    distances: pd.DataFrame,
    directions: pd.DataFrame | None = None,
    named_coordinates: pd.DataFrame | None = None,
    robustness: pd.DataFrame | None = None,
    regions: pd.DataFrame | None = None,
    structure: pd.DataFrame | None = None,
    circles: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Apply each claim's criterion to the rerun, to its held-out scores and to the published tables.

    A study that states no claims is tested on the predictions of conceptual spaces, in its chosen space and against
    chance. A claim that rests on a degenerate space is not judged.
    """
    if study.claims is None:
        structure = check_structure(study) if structure is None else structure
        return pd.DataFrame(
            judge_predictions(
                study, structure, stress, dimensionality, distances, directions, robustness, regions, circles
            )
        )
    measure = study.task.measure
    scores = plain_space_scores(distances)
    rerun = Evidence(
        kappas=None if directions is None else mean_kappas(directions),
        positions=named_coordinates,
        ratings=study.mean_features,
        taus=scores[measure],
        baselines=best_baselines(distances)[measure],
        predictors=distances[distances["predictor"].isin(study.predictors or ())].groupby("predictor")[measure].max(),
        regions=None if regions is None else regions.set_index("dimensions"),
        chosen=chosen_dimensions(dimensionality),
        held_out=study.task.held_out,
    )
    held_out_kappas = None if robustness is None else mean_kappas(robustness, "kappa_held_out")
    held_out = replace(rerun, kappas=held_out_kappas, taus=scores[f"{measure}_held_out"])
    published = _published(study, rerun)
    degenerate = set(stress.loc[stress["degenerate"], "dimensions"])
    rows = []
    for claim in study.claims:
        first = _decide(claim, rerun)
        second = Finding(None, "")
        if first.holds is not None and claim.kinds[0] not in _IN_SAMPLE_ONLY:
            second = _decide(claim, held_out)
        row = Verdict(
            claim.claim,
            claim.criterion,
            published=_decide(claim, published, explain=False).values,
            rerun=first.values,
            verdict=_VERDICTS[first.holds],
            held_out=second.values,
            verdict_held_out=_VERDICTS[second.holds],
            note=claim.note,
            kind=claim.kinds[0],
        )
        doubtful = degenerate & claim.dimensions
        rows.append(row.unjudged(f"the space is degenerate in {spans(doubtful)}") if doubtful else row)
    return pd.DataFrame(rows, columns=list(Verdict._fields))


def plainest_claim(study: Study, kappas: pd.DataFrame) -> Claim | None:
    """The first claim that these mean kappas decide by one lower bound, to work through as an example."""
    for claim in study.claims or ():
        match claim.kappa:
            case [test] if test.at_least is not None and not test.some:
                if set(test.features or ()) <= set(kappas.index) and set(test.dimensions) <= set(kappas.columns):
                    return claim
    return None


def misplaced_items(study: Study, named_coordinates: pd.DataFrame) -> pd.DataFrame:
    """The items that claims call misplaced, with their values on the feature and their positions along it."""
    rows = []
    for test in filter(None, (claim.misplaced for claim in study.claims or ())):
        own = named_coordinates[named_coordinates["dimensions"] == test.dimensions]
        own = own[positions(own["feature"].to_numpy(), [test.feature]) == 0]
        rows += list(own[positions(own["item"].to_numpy(), test.items) >= 0].index)
    table = named_coordinates.loc[rows]
    values = study.require("mean_features")
    return table.assign(rated=[values.loc[row.item, row.feature] for row in table.itertuples()])


def _decide(claim: Claim, evidence: Evidence, explain: bool = True) -> Finding:
    try:
        return decide(claim, evidence)
    except CannotJudge as reason:
        return Finding(None, str(reason) if explain else "")


def _published(study: Study, rerun: Evidence) -> Evidence:
    tables, spaces = study.published.tables, study.published.spaces
    along = None
    if spaces and study.has("features"):
        by_svm = study.with_parameters(learner="svm")
        along = name_coordinates(by_svm, spaces, score_directions(by_svm, spaces).normals).named_coordinates
    return Evidence(
        kappas=mean_kappas(tables["directions"]) if "directions" in tables else None,
        positions=along,
        ratings=rerun.ratings,
        taus=plain_space_scores(tables["distances"])["tau"] if "distances" in tables else None,
        baselines=best_baselines(tables["distances"])["tau"] if "distances" in tables else None,
        regions=tables["regions"].set_index("dimensions") if "regions" in tables else None,
    )
