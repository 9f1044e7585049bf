"""Each kind of claim, decided from tables. The same code reads the published, the rerun and the held-out results."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from analysis.readers.names import positions
from analysis.steps.grades import reaches
from analysis.study.claims import BaselineTest, Claim, KappaTest, MisplacedTest, RegionsTest, TauTest
from analysis.study.parts import HOW_TO_ADD
from analysis.wording import listing, number, spans, told_apart

_MOST_VALUES_SHOWN = 3


@dataclass(frozen=True)
class Evidence:
    kappas: pd.DataFrame | None = None  # features × dimensions
    positions: pd.DataFrame | None = None  # named coordinates
    ratings: pd.DataFrame | None = None  # items × features
    taus: pd.Series | None = None  # by dimensions; for choices, accuracies
    baselines: pd.Series | None = None  # best tau by predictor
    predictors: pd.Series | None = None  # the same for the study's own, which count only where a claim names them
    regions: pd.DataFrame | None = None  # by dimensions
    chosen: int | None = None
    held_out: str = "pairs"  # by which it was chosen


class Finding(NamedTuple):
    holds: bool | None
    values: str


class CannotJudge(Exception):
    """The evidence lacks something that the criterion needs."""


def decide(claim: Claim, evidence: Evidence) -> Finding:
    """Apply the claim's one test. Raises `CannotJudge`."""
    if claim.kappa:
        return kappa(claim.kappa, evidence)
    if claim.misplaced:
        return misplaced(claim.misplaced, evidence)
    if claim.tau:
        return tau(claim.tau, evidence)
    if claim.regions:
        return regions(claim.regions, evidence)
    if claim.baseline:
        return baseline(claim.baseline, evidence)
    assert claim.dimensionality is not None  # a claims file gives exactly one test
    return dimensionality(claim.dimensionality, evidence)


def _needed(evidence: Any, what: str) -> Any:
    if evidence is None or (not isinstance(evidence, int) and not len(evidence)):
        raise CannotJudge(f"needs {what}")
    return evidence


def _covering(available: Iterable[int], dimensions: list[int]) -> list[int]:
    if absent := set(dimensions) - set(available):
        raise CannotJudge(f"needs {spans(absent)}, which this run lacks")
    return dimensions


def _matched(names: list[str], known: pd.Index, what: str) -> pd.Index:
    found = positions(names, known)
    if (found < 0).any():
        raise CannotJudge(f"needs the {what} {names[int(found.argmin())]}")
    return known[found]


def _range(values: pd.Series, *marks: float) -> str:
    return " to ".join(dict.fromkeys(number(value, *marks) for value in (values.min(), values.max())))


def _at_most(p_values: pd.Series, level: float) -> str:
    """Rounded up, so that it stays a bound, but not as far as the level."""
    highest = p_values.max()
    digits = 3
    while highest < level <= math.ceil(highest * 10**digits) / 10**digits:
        digits += 1
    return f"p ≤ {math.ceil(round(highest * 10**digits, 6)) / 10**digits:g}"


def kappa(tests: list[KappaTest], evidence: Evidence) -> Finding:
    table = _needed(evidence.kappas, HOW_TO_ADD["features"])
    outcomes, texts = [], []
    for test in tests:
        features = _matched(test.features, table.index, "feature") if test.features else table.index
        values = table.loc[features, _covering(table.columns, test.dimensions)].stack()
        met = reaches(values, test.bound) if test.below is None else ~reaches(values, test.bound)
        outcomes.append(met.any() if test.some else met.all())
        each = len(test.dimensions) == 1 and len(values) <= _MOST_VALUES_SHOWN and len(tests) * len(values) <= 4
        named = ", ".join(f"{name} {number(value, test.bound)}" for (name, _), value in values.items())
        texts.append(f"{spans(test.dimensions)}: {named if each else _range(values, test.bound)}")
    return Finding(all(outcomes), "; ".join(texts))


def misplaced(test: MisplacedTest, evidence: Evidence) -> Finding:
    table = _needed(evidence.positions, HOW_TO_ADD["features"])
    ratings = _needed(evidence.ratings, HOW_TO_ADD["features"])
    _covering(table["dimensions"], [test.dimensions])
    feature = _matched([test.feature], pd.Index(table["feature"].unique()), "feature")[0]
    along = table[(table["dimensions"] == test.dimensions) & (table["feature"] == feature)].set_index("item")[
        "position"
    ]
    items = _matched(test.items, along.index, "item")
    wrong_side = (ratings.loc[items, feature] > test.rated_above) & (along[items] < along.mean())
    return Finding(wrong_side.all(), f"{wrong_side.sum()} of {len(items)} misplaced, at {_range(along[items])}")


def tau(test: TauTest, evidence: Evidence) -> Finding:
    taus = _needed(evidence.taus, "more rated pairs")
    baselines = _needed(evidence.baselines, "features or pictures")
    taus = taus[_covering(taus.dropna().index, test.dimensions)]
    best = number(baselines.max(), taus.min())
    text = f"space {_range(taus, baselines.max())}; best baseline {best} ({baselines.idxmax()})"
    return Finding(taus.min() > baselines.max(), text)


def regions(test: RegionsTest, evidence: Evidence) -> Finding:
    table = _needed(evidence.regions, HOW_TO_ADD["categories"])
    _covering(table.index, test.size_in + test.overlap_in)
    overlap = table.loc[test.overlap_in]
    texts = []
    if test.overlap_in:
        texts.append(f"overlap {listing(overlap['overlap'].astype(int))} in {spans(test.overlap_in)}")
    if "size_p" not in table:
        return Finding(None, "; ".join(texts))
    size_p = table.loc[test.size_in, "size_p"]
    overlap_p = overlap["overlap_p"]
    texts = [f"{text}, {_at_most(overlap_p, test.p_below)}" for text in texts]
    texts.append(f"size {_at_most(size_p, test.p_below)}")
    return Finding(pd.concat([size_p, overlap_p]).max() < test.p_below, "; ".join(texts))


def baseline(test: BaselineTest, evidence: Evidence) -> Finding:
    known = [own for own in (evidence.baselines, evidence.predictors) if own is not None and len(own)]
    best = pd.concat(_needed(known, "features, pictures or predictors"))
    for name in (test.predictor, test.no_better_than):
        if name not in best:
            sources = {"features": "rated features", "pixels": "the pictures", "network": "the pictures"}
            raise CannotJudge(f"needs {sources.get(name, f'the predictor {name}')}")
    one, other = told_apart(best[test.predictor], best[test.no_better_than], digits=3)
    text = f"{test.predictor} {one}, {test.no_better_than} {other}"
    return Finding(best[test.predictor] <= best[test.no_better_than], text)


def dimensionality(expected: int, evidence: Evidence) -> Finding:
    chosen = _needed(evidence.chosen, f"a sound space that predicts held-out {evidence.held_out}")
    _covering(_needed(evidence.taus, "more rated pairs").index, [max(expected - 1, 1), expected, expected + 1])
    return Finding(chosen == expected, f"held-out {evidence.held_out} choose {chosen}-D")
