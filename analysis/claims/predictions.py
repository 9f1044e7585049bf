"""The verdicts of a study without a claims file: the predictions of conceptual spaces, each tested against chance.

Structure is tested first, and nothing else is judged without it. docs/methods.md explains the error rates.
"""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from analysis.steps.dimensionality import focus_dimensions
from analysis.steps.directions import mean_kappas
from analysis.steps.distances import best_baselines, plain_space_scores
from analysis.steps.grades import FOUND, HOLDS, NOT_SHOWN, WEAK, grade_directions, reaches
from analysis.steps.held_out import chance_score, p_held_out_above
from analysis.steps.spaces import is_degenerate
from analysis.steps.structure import beside_shuffles, has_structure
from analysis.study.chance import BEYOND_CHANCE
from analysis.study.model import Study
from analysis.wording import listing, number, p_value, told_apart

NOT_JUDGED = "not judged"
_LEVEL = f"p ≤ {BEYOND_CHANCE}"
_OPPOSED = -0.5  # a correlation
_OVERLAP_TO_TEST = 5  # overlap can only be low by merit where shuffled labels give some


class Verdict(NamedTuple):
    """A row of the claims table. `effect` is the size of the result in a few words, `kind` that of its test."""

    claim: str
    criterion: str
    published: str = ""
    rerun: str = ""
    verdict: str = NOT_JUDGED
    held_out: str = ""
    verdict_held_out: str = NOT_JUDGED
    note: str = ""
    effect: str = ""
    kind: str = ""

    def unjudged(self, reason: str) -> "Verdict":
        return Verdict(self.claim, self.criterion, self.published, rerun=reason, note=self.note, kind=self.kind)


def judge_predictions(
    study: Study,
    structure: pd.DataFrame,
    stress: pd.DataFrame,
    dimensionality: pd.DataFrame,
    distances: pd.DataFrame,
    directions: pd.DataFrame | None,
    robustness: pd.DataFrame | None,
    regions: pd.DataFrame | None,
    circles: pd.DataFrame | None,
) -> list[Verdict]:
    axes = focus_dimensions(dimensionality)
    held_out = plain_space_scores(distances).loc[axes, f"{study.task.measure}_held_out"]
    baselines = best_baselines(distances)[study.task.measure]
    first = _distance(study, axes, structure.iloc[0], held_out)
    others = []
    if len(baselines):
        others.append(_beyond_baselines(study, axes, held_out, baselines))
    if regions is not None:
        by_axes = regions.set_index("dimensions")
        sound = stress.loc[~stress["degenerate"], "dimensions"]
        others += [_size(axes, by_axes.loc[axes]), _overlap(by_axes[by_axes.index.isin(sound)].loc[:axes])]
    if directions is not None:
        others += _directions(study, axes, directions, robustness)
    if circles is not None:
        others += [_circle(row) for _, row in circles[circles["dimensions"] == axes].iterrows()]
    if is_degenerate(stress, axes):
        return [one.unjudged(f"the space is degenerate in {axes}-D") for one in [first, *others]]
    if not has_structure(structure):
        unshown = first._replace(verdict_held_out=NOT_JUDGED, held_out="", effect="")
        return [unshown, *(one.unjudged(f"the {study.task.name} show no structure") for one in others)]
    return [first, *others]


def _against_chance(p: float) -> str:
    return HOLDS if p <= BEYOND_CHANCE else NOT_SHOWN


def _p(p: float, shuffles: int | None = None) -> str:
    return p_value(p, BEYOND_CHANCE, shuffles)


def _distance(study: Study, axes: int, structure: pd.Series, score: float) -> Verdict:
    name, held_out, measure, *_ = study.task
    chance = chance_score(study)
    bar = f"chance, which is {number(chance)}" if chance else "0"
    verdict = Verdict(
        "Distance tracks dissimilarity",
        f"a {structure['dimensions']}-D space fits the {name} better than it fits shuffled ones; out of sample,"
        f" {measure} on held-out {held_out} in {axes}-D is above {bar} (each {_LEVEL})",
        rerun=f"{beside_shuffles(structure, study.task)}, {_p(structure['p_value'], structure['shuffles'])}",
        verdict=_against_chance(structure["p_value"]),
        kind="dimensionality",
    )
    if pd.isna(score):
        return verdict._replace(held_out=f"too few {held_out} to hold any out")
    p = p_held_out_above(study, score, chance)
    return verdict._replace(
        held_out=f"{measure} {number(score, chance)}, {_p(p)}",
        verdict_held_out=_against_chance(p),
        effect=f"held-out {measure} {number(score, chance)}",
    )


def _beyond_baselines(study: Study, axes: int, score: float, baselines: pd.Series) -> Verdict:
    """Judged out of sample alone: on what it was fitted to, even a space of noise beats a baseline."""
    _, held_out, measure, *_ = study.task
    verdict = Verdict(
        f"The space predicts dissimilarity better than the {listing(baselines.index)}",
        f"in {axes}-D, {measure} on held-out {held_out} is above the best baseline's ({_LEVEL})",
        kind="tau",
    )
    if pd.isna(score):
        return verdict.unjudged(f"too few {held_out} to hold any out")
    p = p_held_out_above(study, score, max(baselines.max(), chance_score(study)))
    ours, theirs = told_apart(score, baselines.max())
    values = f"held-out {measure} {ours}, against {theirs} for the {baselines.idxmax()}"
    if score > baselines.max():
        values += f", {_p(p)}"
    return verdict._replace(
        rerun=values,
        verdict=_against_chance(p),
        held_out=values,
        verdict_held_out=_against_chance(p),
        effect=f"{measure} {ours} against {theirs}",
    )


def _size(axes: int, row: pd.Series) -> Verdict:
    size, by_chance = told_apart(row["size"], row["size_shuffled"])
    return Verdict(
        "Categories are more compact than chance",
        f"in {axes}-D, items lie closer to their category's centre than with shuffled labels ({_LEVEL})",
        rerun=f"mean distance {size}, against {by_chance} when shuffled, {_p(row['size_p'], row['shuffles'])}",
        verdict=_against_chance(row["size_p"]),
        effect=_change(row["size"] / row["size_shuffled"] if row["size_shuffled"] else 1, "smaller", "larger"),
        kind="regions",
    )


def _overlap(regions: pd.DataFrame) -> Verdict:
    """In the largest of these spaces that can tell."""
    claim = "Categories overlap less than chance"
    fewer = "fewer items lie inside another category's convex hull"
    testable = regions[regions["overlap_shuffled"] >= _OVERLAP_TO_TEST]
    if not len(testable):
        why_not = "even shuffled labels hardly overlap"
        return Verdict(claim, f"{fewer} than with shuffled labels", rerun=why_not, kind="regions")
    axes, row = testable.index[-1], testable.iloc[-1]
    by_chance = number(row["overlap_shuffled"], row["overlap"], digits=1)
    return Verdict(
        claim,
        f"in {axes}-D, {fewer} than with shuffled labels ({_LEVEL})",
        rerun=f"overlap {row['overlap']}, against {by_chance} when shuffled, {_p(row['overlap_p'], row['shuffles'])}",
        verdict=_against_chance(row["overlap_p"]),
        effect=f"{_change(row['overlap'] / row['overlap_shuffled'], 'less', 'more')} in {axes}-D",
        kind="regions",
    )


def _change(ratio: float, lower: str, higher: str) -> str:
    return f"{number(100 * abs(1 - ratio), 0, 100, digits=0)}% {lower if ratio <= 1 else higher}"


def _directions(
    study: Study, axes: int, directions: pd.DataFrame, robustness: pd.DataFrame | None
) -> Iterator[Verdict]:
    grades = grade_directions(study, directions, axes)
    held_out = None if robustness is None else mean_kappas(robustness, "kappa_held_out")[axes]
    for name, row in grades.iterrows():
        conditions = len(study.classes[name].columns)
        kappa = f"mean kappa over {conditions} conditions" if conditions > 1 else "kappa"
        verdict = Verdict(
            f"{name} is a direction",
            f"in {axes}-D, it changes across the space by more than chance ({_LEVEL}), and {kappa} reaches {FOUND}",
            rerun=f"{kappa} {number(row['kappa'], FOUND, 1)}; R² {row['trend_r2']:.2f}, {_p(row['trend_p'])}",
            verdict=row["grade"],
            note=_opposed_conditions(study.require("features")[name]),
            effect=f"{kappa} {number(row['kappa'], FOUND, 1)}" if row["grade"] != NOT_SHOWN else "",
            kind="kappa",
        )
        if held_out is not None:
            value = number(held_out[name], FOUND, 1)
            verdict = verdict._replace(
                held_out=f"{kappa} {value}",
                verdict_held_out=_grade_held_out(row["grade"], held_out[name]),
                effect=f"{verdict.effect}, held out {value}" if verdict.effect else "",
            )
        yield verdict


def _circle(row: pd.Series) -> Verdict:
    grade = NOT_SHOWN
    if row["p_value"] <= BEYOND_CHANCE:
        grade = HOLDS if reaches(row["skill"], FOUND) else WEAK
    error = f"median error {row['error_held_out']:.0f}° of 360°"
    return Verdict(
        f"{row['feature']} is an angle in the space",
        f"in {row['dimensions']}-D, its cosine and sine change across the space by more than chance ({_LEVEL}), and the"
        f" skill of the angle that they give, a kappa for circles, reaches {FOUND}",
        rerun=f"skill {number(row['skill'], FOUND, 1)}; R² {row['r2']:.2f}, {_p(row['p_value'])}",
        verdict=grade,
        held_out=f"skill {number(row['skill_held_out'], FOUND, 1)}; {error}",
        verdict_held_out=_grade_held_out(grade, row["skill_held_out"]),
        effect=f"held out, {error}" if grade != NOT_SHOWN else "",
        kind="circle",
    )


def _opposed_conditions(values: pd.DataFrame) -> str:
    correlations = values.corr().stack().dropna()
    if not len(correlations) or correlations.min() > _OPPOSED:
        return ""
    return f"Its conditions {listing(correlations.idxmin())} run opposite ways (r = {number(correlations.min())})."


def _grade_held_out(grade: str, kappa: float) -> str:
    if grade == NOT_SHOWN or kappa <= 0:
        return NOT_SHOWN
    return HOLDS if reaches(kappa, FOUND) else WEAK
