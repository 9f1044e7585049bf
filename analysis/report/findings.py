"""Sentences built from the tables, for the notebooks and for the top of the page."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from analysis.claims.comparison import Check
from analysis.readers.errors import toml_line
from analysis.steps.dimensionality import SMALL_GAIN, chosen_dimensions, focus_dimensions
from analysis.steps.directions import mean_kappas
from analysis.steps.grades import FOUND, reaches
from analysis.steps.held_out import chance_score, p_held_out_above
from analysis.steps.structure import has_structure
from analysis.study.chance import BEYOND_CHANCE, SIGNIFICANT, chance_level
from analysis.study.choices import Choices
from analysis.study.model import Study
from analysis.study.ratings import Ratings
from analysis.study.tasks import CHOICES, RATINGS, Task
from analysis.wording import ROUNDING, counted, listing, number, spans, told_apart

KAPPA_MARKS = (FOUND, 1)  # which rounding must not reach
P_MARKS = (0, BEYOND_CHANCE, SIGNIFICANT)
OTHER_MINIMUM = "A search in one dimensionality can end in another local minimum than a sweep over several."


def worked_beside_table(what: str, worked: float | str, in_table: float | str, why_not: str) -> str:
    if isinstance(worked, str) or isinstance(in_table, str):
        agree = worked == in_table
        one, other = f"“{worked}”", f"“{in_table}”"
    elif np.isnan(worked) or np.isnan(in_table):
        agree = np.isnan(worked) and np.isnan(in_table)
        one, other = ("undefined" if np.isnan(value) else number(value, digits=4) for value in (worked, in_table))
    else:
        agree = abs(worked - in_table) <= ROUNDING
        one, other = told_apart(in_table if agree else worked, in_table, digits=4)
    outcome = "They agree." if agree else f"They differ. {why_not}".strip()
    return f"{what} is {one} as worked out above, and {other} in the table. {outcome}"


def change_of_settings(before: Study, after: Study, files_were_edited: bool) -> str:
    """A page folds its cells away, so a reader must be told. A network's folder is private, and is not named."""
    if (before.folder, before.title) != (after.folder, after.title):
        changes = [f"the study is “{after.title}”"]
    else:
        changes = ["the study's edited files are used"] if files_were_edited else []
        for (name, old), (_, new) in zip(before.parameters, after.parameters, strict=True):
            if old != new:
                is_shown = new is not None and name != "encoders"
                changes.append(toml_line(name, new) if is_shown else f"{name} is changed")
    if not changes:
        return ""
    return f"From here on, {listing(changes, 20)}. Results that are already in variables stay as they were computed."


def over_conditions(study: Study) -> str:
    conditions = study.classes.columns.unique("condition") if study.has("features") else []
    return f"A feature's kappa is its mean over the conditions {listing(conditions)}." if len(conditions) > 1 else ""


def agreement(ceiling: pd.DataFrame, judgements: Ratings | Choices) -> str:
    row = ceiling.iloc[0]
    return _ceiling_of_choices(row) if isinstance(judgements, Choices) else _ceilings_of_pairs(row, judgements)


def _ceiling_of_choices(row: pd.Series) -> str:
    if pd.isna(row["lower"]):
        return "Too few questions were put more than once to tell how high an accuracy can be."
    lower, upper, chance = (number(row[column], 1) for column in ("lower", "upper", "chance"))
    return (
        f"On the {row['repeated_trials']:,.0f} trials that repeat a question, the best possible accuracy"
        f" is {f'about {lower}' if lower == upper else f'between {lower} and {upper}'}, and chance is {chance}."
    )


def _ceilings_of_pairs(row: pd.Series, ratings: Ratings) -> str:
    sentences = []
    if row["lower"] > 0:
        lower, upper = (number(row[end], 0, 1) for end in ("lower", "upper"))
        ends = f"about {lower}" if lower == upper else f"between {lower} and {upper}"
        sentences.append(f"The ceiling for {'the mean tau' if ratings.task.by_person else 'one rater'} is {ends}.")
    elif row["lower"] <= 0:
        sentences.append(
            f"The raters do not agree: on average, one correlates {number(row['lower'], 0)} with the rest."
        )
    if row.get("reliability", 0) > 0:
        pairs = "" if np.bincount(ratings.pair).min() > 1 else "On pairs that both halves of the raters judged, "
        sentence = (
            f"{pairs}the mean matrix has a reliability of {number(row['reliability'], 0, 1)}, so the ceiling for it is"
            f" {number(row['mean_matrix'], 0, 1)}."
        )
        sentences.append(sentence[0].upper() + sentence[1:])
    elif row.get("split_half", 1) <= 0:
        sentences.append("Two halves of the raters do not correlate positively, so no reliability can be given.")
    return " ".join(sentences) or "The raters share too few pairs for their agreement to be measured."


def stress_beside_published(stress: pd.DataFrame, published: pd.Series) -> str:
    if not len(published):
        return ""
    lower = (stress.set_index("dimensions")["stress"][published.index] <= published + 1e-9).sum()
    return f"Stress is at or below that of the published coordinates in {lower} of {len(published)} dimensionalities."


def scoring_check(check: Check, what: str) -> str:
    if not check.compared:
        return ""
    text = f"Given the authors' own coordinates, this scoring repeats {check.equal} of their {check.compared} {what}."
    return text if check.equal == check.compared else f"{text} The parameters in force may differ from theirs."


def arrow_rule(study: Study) -> str:
    return f"In this study, an arrow needs a trend with a p-value of at most {chance_level(study.claims)}."


def dimensionality(table: pd.DataFrame, structure: pd.DataFrame, task: Task = RATINGS) -> str:
    column = f"{task.measure}_held_out"
    sound = table[~table["degenerate"]].dropna(subset=column).set_index("dimensions")
    if not len(sound):
        return (
            f"No dimensionality can be chosen: every space is degenerate, or too few {task.held_out} can be held out."
        )
    screened = sound.get("tau_screened", sound[column])
    if (chosen := chosen_dimensions(table)) is None:
        return (
            f"No dimensionality is chosen, as no space predicts held-out {task.held_out} by more than chance can"
            f" explain: the best, in {screened.idxmax()}-D, has {task.measure_in_full} {number(screened.max(), 0, 1)}."
            f" Where one space is needed, {focus_dimensions(table)}-D stands in."
        )
    if not has_structure(structure):
        return f"With no structure shown, the choice of {chosen}-D means little. It stands in where one is needed."
    score = _held_out_score(sound.loc[chosen], task)
    if len(table) == 1:
        return f"Only {chosen}-D was fitted. It predicts {task.held_out} held out of the scaling with {score}."
    sentences = [f"The {chosen}-D space is chosen, which predicts held-out {task.held_out} with {score}."]
    if sound["close"].any():
        sentences.append(
            f"It is a close call: they are predicted about as well in {spans(sound.index[sound['close']])}."
        )
    if chosen == max(table["dimensions"]) and screened[chosen] < 1 - SMALL_GAIN:
        sentences.append(f"{chosen}-D is the highest tried, so more may do better.")
    return " ".join(sentences)


def _held_out_score(row: pd.Series, task: Task) -> str:
    if task == CHOICES:
        accuracy, chance = told_apart(row["accuracy_held_out"], row["chance"])
        loss, chance_loss = told_apart(row["log_loss"], row["chance_log_loss"])
        return f"an accuracy of {accuracy} and a log-loss of {loss}, where guessing gives {chance} and {chance_loss}"
    tau, screened = (number(own, 0, 1) for own in (row["tau_held_out"], row.get("tau_screened", row["tau_held_out"])))
    if screened != tau:
        tau += f" ({screened} with the flagged raters turned round or left out)"
    return f"{task.measure_in_full} {tau}"


def first_found(table: pd.DataFrame, column: str = "kappa", model: str = "svm") -> str:
    """Where each feature's kappa first reaches the mark."""
    found = reaches(mean_kappas(table, column, model), FOUND)
    first = found.idxmax(axis=1)[found.any(axis=1)]
    never = found.index[~found.any(axis=1)]
    parts = [f"in {axes}-D for {listing(names.index)}" for axes, names in first.groupby(first)]
    reached = f"kappa first reaches {FOUND} {'; '.join(parts)}" if parts else ""
    missed = f"{'it' if parts else 'kappa'} stays below {FOUND} for {listing(never)}" if len(never) else ""
    relapsing = found.index[(found.cummax(axis=1) & ~found).any(axis=1)]
    relapse = f" For {listing(relapsing)}, it falls below that again in a larger space." if len(relapsing) else ""
    return "; ".join(filter(None, [reached, missed])) + "." + relapse


def degenerate_variants(variants: pd.DataFrame) -> str:
    where = [
        f"{name} in {spans(own['dimensions'])}" for name, own in variants[variants["degenerate"]].groupby("variant")
    ]
    return f"These spaces are degenerate, and their kappas mean little: {'; '.join(where)}." if where else ""


def shorter_variants(fits: pd.DataFrame, dimensions: Iterable[int]) -> str:
    highest = fits.groupby("variant", sort=False)["dimensions"].max()
    short = highest[highest < max(dimensions)]
    return " ".join(f"The variant {name} has too few rated pairs to go beyond {top}-D." for name, top in short.items())


def chance(robustness: pd.DataFrame) -> str:
    levels = robustness.groupby("dimensions")["kappa_chance"].mean()
    lowest, highest = (f"{levels.iloc[at]:.1f}" for at in (0, -1))
    ends = [lowest] if lowest == highest else [f"{lowest} in {levels.index[0]}-D", f"{highest} in {levels.index[-1]}-D"]
    return f"On the training items, even shuffled labels reach a kappa of about {listing(ends)}."


def significance(robustness: pd.DataFrame, column: str = "p_value") -> str:
    above = robustness[column] < SIGNIFICANT
    return f"{above.sum()} of the {len(above)} in-sample kappas are above chance after correction (p < {SIGNIFICANT})."


def published_size(regions: pd.DataFrame) -> str:
    if not len(regions):
        return ""
    compared = regions.dropna(subset="overlap_published")
    equal = (compared["overlap"] == compared["overlap_published"]).sum()
    text = f"On the published coordinates, this count gives {equal} of the {len(compared)} published overlaps."
    gaps = regions[["size", "size_first_axis"]].sub(regions["size_published"], axis=0).abs().max()
    if gaps["size_first_axis"] < 1e-4 < gaps["size"]:
        text += (
            " The published sizes equal the size along the first coordinate alone, in every dimensionality,"
            " which a slip"
            " in an array's shape easily brings about. The sizes in this report use every coordinate."
        )
    return text


def verdicts(claims: pd.DataFrame, study: Study) -> list[tuple[str, list[Any]]]:
    """The rows of the claims, grouped under what became of them."""
    first = "Reproduces" if study.claims and study.published.tables else "Holds in sample"
    weak = f"Weak (above chance, but kappa is below {FOUND})"
    headings = {
        ("holds", "holds"): f"{first}, and holds out of sample",
        ("holds", "not judged"): f"{first}; no out-of-sample test",
        ("holds", "weak"): f"{first}, but is weak out of sample",
        ("holds", "not shown"): f"{first}, but is not shown out of sample",
        ("holds", "fails"): f"{first}, but fails out of sample",
        ("weak", "holds"): "Weak in sample, yet holds out of sample",
        **{("weak", other): weak for other in ("weak", "not shown", "not judged")},
        ("fails", "holds"): "Fails in sample, yet holds out of sample",
        ("fails", "fails"): "Fails, in sample and out of it",
        ("fails", "not judged"): "Fails; no out-of-sample test",
        **{("not shown", other): "Not shown by these data" for other in ("not shown", "not judged")},
        ("not judged", "not judged"): "Cannot be judged by this run",
    }
    groups: dict[str, list[Any]] = {heading: [] for heading in headings.values()}
    for row in claims.itertuples():
        groups[headings[row.verdict, row.verdict_held_out]].append(row)
    return [(heading, rows) for heading, rows in groups.items() if rows]


def claim_with_effect(row: Any) -> str:
    return f"{row.claim} ({row.effect})" if row.effect else row.claim


def beyond_baselines(study: Study, spaces: pd.DataFrame, baselines: pd.DataFrame, stress: pd.DataFrame) -> str:
    if not len(baselines):
        return "There is no baseline to compare with."
    _, held_out, measure, *_ = study.task
    bar = baselines[measure].max()
    scores = spaces[f"{measure}_held_out"].drop(stress.loc[stress["degenerate"], "dimensions"]).dropna()
    p_values = p_held_out_above(study, scores.to_numpy(), max(bar, chance_score(study))) if len(scores) else np.ones(0)
    ahead = scores.index[p_values <= BEYOND_CHANCE]
    where = f"beats that in {spans(ahead)}" if len(ahead) else "never beats that"
    return (
        f"The best baseline ({baselines[measure].idxmax()}) has {'a tau' if measure == 'tau' else 'an accuracy'} of"
        f" {number(bar)}. On held-out {held_out}, the space {where} by more than chance (p ≤ {BEYOND_CHANCE})."
    )


def regions(study: Study, table: pd.DataFrame, stress: pd.DataFrame) -> str:
    level = chance_level(study.claims)
    sound = table[table["dimensions"].isin(stress.loc[~stress["degenerate"], "dimensions"])]
    size, overlap = (
        spans(sound.loc[sound[column] <= level, "dimensions"]) or "no dimensionality"
        for column in ("size_p", "overlap_p")
    )
    return (
        f"Against {table['shuffles'].iloc[0]:,} shuffles (p ≤ {level} in each space by itself), the categories are"
        f" smaller in {size}, and overlap less in {overlap}."
    )


def learners(table: pd.DataFrame, axes: int) -> str:
    """How far the learners that exist for every feature agree in one space."""
    means = (
        table[table["dimensions"] == axes]
        .groupby("learner", sort=False)[["kappa_held_out", "angle"]]
        .mean()
        .drop("hard-margin")
    )
    kappas = means["kappa_held_out"]
    found = reaches(_kappas_by_learner(table, axes), FOUND)
    disputed = found.columns[found.nunique() > 1]
    verdict = (
        f"They disagree on whether it reaches {FOUND} for {listing(disputed)}."
        if len(disputed)
        else f"They agree on which features reach {FOUND}."
    )
    return (
        f"In {axes}-D, and leaving the hard margin aside, the learners' mean held-out kappa runs from"
        f" {_kappa(kappas.min())} to {_kappa(kappas.max())},"
        f" and the SVM's is {_kappa(kappas['svm'])}. {verdict}"
        " On average, the direction farthest from the SVM's is"
        f" {means['angle'].max():.0f}° away ({means['angle'].idxmax()})."
    )


def _kappa(value: float) -> str:
    return number(value, *KAPPA_MARKS)


def _kappas_by_learner(table: pd.DataFrame, axes: int) -> pd.DataFrame:
    rows = table[(table["dimensions"] == axes) & (table["learner"] != "hard-margin")]
    return rows.pivot_table("kappa_held_out", "learner", "feature", sort=False)


def curved_rescue(table: pd.DataFrame, key: tuple[str, str] | None, axes: int) -> str:
    feature, condition = key or (None, None)
    rows = table[(table["dimensions"] == axes) & (table["feature"] == feature) & (table["condition"] == condition)]
    if not len(rows):
        return "The study has no such feature on a plane, so there is nothing for a curve to rescue."
    kappas = rows.set_index("learner")["kappa_held_out"]
    curved = kappas[kappas.index.str.contains(" ")]
    if reaches(kappas["svm"], FOUND):
        outcome = "is not needed"
    elif reaches(curved.max(), FOUND):
        outcome = "reaches it, though the best of several learners can do so by luck"
    else:
        outcome = "does not rescue it"
    return (
        f"On held-out items in {axes}-D, the line has a kappa of {_kappa(kappas['svm'])} and the best of"
        f" {len(curved)} kernel learners {_kappa(curved.max())}. By the mark of {FOUND}, a curved boundary {outcome}."
    )


def terms(table: pd.DataFrame, groups: pd.DataFrame, rate: float) -> list[str]:
    fair, published = table["selected"], table["published_selected"]
    return [
        f"Of {len(table):,} frequent terms, {fair.sum():,} are directions in a space built from the texts,"
        f" at a false discovery rate of {rate:.0%}.",
        f"They form {len(groups)} groups, led by {listing(f'“{term}”' for term in groups['group'][:6])}."
        if len(groups)
        else "The test needs some hundreds of documents to have power. A lower min_documents scores more terms.",
        f"The rule of Derrac and Schockaert (2015) selects {published.sum():,} terms,"
        f" of which {(published & ~fair).sum():,} fail the test used here.",
    ]


def mapping(table: pd.DataFrame, dimensionality: pd.DataFrame) -> str:
    axes = focus_dimensions(dimensionality)
    best = table[table["dimensions"] == axes].nlargest(1, "r2_held_out").iloc[0]
    if best["r2_held_out"] <= 0:
        return f"No encoder places a held-out item in {axes}-D from its picture: the best R² is not above 0."
    r2 = number(best["r2_held_out"], 0, 1)
    placed = f"From its picture alone, a held-out item is placed in {axes}-D with an R² of {r2}"
    return f"{placed}, by the encoder “{best['encoder']}”."


def beside_likelihood(by_stress: pd.DataFrame, by_likelihood: pd.DataFrame) -> str:
    """From the two methods' tables of dimensionality."""
    ours, theirs = (table.set_index("dimensions")["tau_held_out"].dropna() for table in (by_stress, by_likelihood))
    if not len(ours) or not len(theirs):
        return ""
    one, other = told_apart(ours.max(), theirs.max())
    chosen = chosen_dimensions(by_likelihood)
    return (
        f"The best held-out tau is {one} by stress, in {ours.idxmax()}-D, and {other} by likelihood, in"
        f" {theirs.idxmax()}-D. By likelihood, {f'{chosen}-D' if chosen else 'no dimensionality'} is chosen."
    )


def surviving_claims(by_stress: pd.DataFrame, by_likelihood: pd.DataFrame) -> list[str]:
    sentences = []
    for column, where in (("verdict", "in sample"), ("verdict_held_out", "out of sample")):
        before, after = (table.set_index("claim")[column] == "holds" for table in (by_stress, by_likelihood))
        lost, gained = ("; ".join(before.index[changed]) for changed in (before & ~after, after & ~before))
        held = f"{counted(before.sum(), 'claim')} that {'holds' if before.sum() == 1 else 'hold'} {where}"
        sentences.append(f"Of the {held} by stress, the likelihood fit upholds {(before & after).sum()}.")
        if lost:
            sentences.append(f"Lost: {lost}.")
        if gained:
            sentences.append(f"Gained: {gained}.")
    return sentences
