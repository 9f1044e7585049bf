"""Which claims hold: as the paper scored them, and out of sample."""

from dataclasses import replace

import pandas as pd

from analysis.measures import criteria
from analysis.measures.criteria import CannotJudge, Evidence, Finding
from analysis.measures.dimensionality import chosen_dimensions, focus_dimensions
from analysis.measures.directions import FOUND, mean_kappas, name_coordinates, score_directions
from analysis.measures.distances import best_baselines, plain_space_taus
from analysis.study.claims import Claim, KappaTest, RegionsTest, TauTest
from analysis.study.model import Study
from analysis.wording import spans

_VERDICTS = {True: "holds", False: "fails", None: "not judged"}
_IN_SAMPLE_ONLY = {"misplaced", "regions"}
COLUMNS = ["claim", "criterion", "published", "rerun", "verdict", "held_out", "verdict_held_out", "note"]


def judge_claims(
    study: Study,
    stress: pd.DataFrame,
    dimensionality: pd.DataFrame,
    distances: pd.DataFrame,
    directions: pd.DataFrame | None = None,
    named_coordinates: pd.DataFrame | None = None,
    robustness: pd.DataFrame | None = None,
    regions: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Apply each claim's criterion to the rerun, to its held-out scores and to the published tables.

    A study that states no claims is tested on the three predictions of conceptual spaces, in its chosen space.
    """
    taus = plain_space_taus(distances)
    rerun = Evidence(
        kappas=None if directions is None else mean_kappas(directions),
        positions=named_coordinates,
        ratings=study.mean_features,
        taus=taus["tau"],
        baselines=best_baselines(distances)["tau"],
        regions=None if regions is None else regions.set_index("dimensions"),
        chosen=chosen_dimensions(dimensionality),
    )
    held_out_kappas = None if robustness is None else mean_kappas(robustness, "kappa_held_out")
    held_out, published = replace(rerun, kappas=held_out_kappas, taus=taus["tau_held_out"]), _published(study, rerun)
    degenerate, rows = set(stress.loc[stress["degenerate"], "dimensions"]), []
    for claim in _predictions(study, focus_dimensions(dimensionality), rerun) if study.claims is None else study.claims:
        first = _decide(claim, rerun)
        second = (
            Finding(None, "") if first.holds is None or claim.kinds[0] in _IN_SAMPLE_ONLY else _decide(claim, held_out)
        )
        doubtful = degenerate & _dimensions_of(claim)
        note = " ".join(filter(None, [claim.note, doubtful and f"Degenerate in {spans(doubtful)}."]))  # type: ignore[list-item]
        values = _decide(claim, published, explain=False).values, first.values, _VERDICTS[first.holds]
        rows.append((claim.claim, claim.criterion, *values, second.values, _VERDICTS[second.holds], note))
    return pd.DataFrame(rows, columns=COLUMNS)


def _decide(claim: Claim, evidence: Evidence, explain: bool = True) -> Finding:
    try:
        return getattr(criteria, claim.kinds[0])(getattr(claim, claim.kinds[0]), evidence)
    except CannotJudge as reason:
        return Finding(None, str(reason) if explain else "")


def _dimensions_of(claim: Claim) -> set[int]:
    tests: list[KappaTest | TauTest] = [*(claim.kappa or []), *filter(None, [claim.tau])]
    named = {axes for test in tests for axes in test.dimensions}
    return named | set(
        claim.regions.size_in if claim.regions else [claim.misplaced.dimensions] if claim.misplaced else []
    )


def _published(study: Study, rerun: Evidence) -> Evidence:
    tables, spaces, positions = study.published.tables, study.published.spaces, None
    if spaces and study.has("features"):
        by_svm = study.with_parameters(learner="svm")
        positions = name_coordinates(by_svm, spaces, score_directions(by_svm, spaces).normals).named_coordinates
    return Evidence(
        kappas=mean_kappas(tables["directions"]) if "directions" in tables else None,
        positions=positions,
        ratings=rerun.ratings,
        taus=plain_space_taus(tables["distances"])["tau"] if "distances" in tables else None,
        baselines=best_baselines(tables["distances"])["tau"] if "distances" in tables else None,
        regions=tables["regions"].set_index("dimensions") if "regions" in tables else None,
    )


def _predictions(study: Study, axes: int, rerun: Evidence) -> list[Claim]:
    claims = []
    if rerun.baselines is not None and len(rerun.baselines):
        criterion = f"in {axes}-D, the space's tau is above that of every baseline"
        claims.append(Claim(claim="Distance tracks dissimilarity", criterion=criterion, tau=TauTest(dimensions=[axes])))
    if rerun.regions is not None:
        # Overlap can only be low by merit where shuffled labels give some.
        testable = [int(at) for at in rerun.regions.query("overlap_shuffled >= 5").index if at <= axes][-1:]
        criterion = (
            f"size in {axes}-D{f', and overlap in {spans(testable)},' * len(testable)} below shuffled labels (p < 0.05)"
        )
        test = RegionsTest(size_in=[axes], overlap_in=testable)
        claims.append(Claim(claim="Categories are small, separate, convex regions", criterion=criterion, regions=test))
    for name in study.classes.columns.unique("feature") if study.has("features") else ():
        tests = [KappaTest(features=[name], dimensions=[axes], at_least=FOUND)]
        claims.append(
            Claim(claim=f"{name} is a direction", criterion=f"kappa reaches {FOUND} in {axes}-D", kappa=tests)
        )
    return claims
