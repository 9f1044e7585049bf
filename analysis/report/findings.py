"""Sentences built from the tables, for the notebooks and for the top of the page."""

import pandas as pd

from analysis.measures.comparison import Check
from analysis.measures.dimensionality import chosen_dimensions, focus_dimensions
from analysis.measures.directions import FOUND, mean_kappas
from analysis.study.model import Study
from analysis.wording import listing, spans

SIGNIFICANT = 0.05


def search_warnings(stress: pd.DataFrame) -> str:
    degenerate = stress.loc[stress["degenerate"], "dimensions"]
    lonely = stress.loc[(stress["starts_agreeing"] == 1) & ~stress["degenerate"], "dimensions"]
    sentences = [
        f"The space is degenerate in {spans(degenerate)}: its points have collapsed or its stress is near zero,"
        " so the ratings do not fix it."
    ] * bool(len(degenerate))
    sentences += [
        f"In {spans(lonely)}, only one start reached the best configuration, so a better one may exist: raise n_init."
    ] * bool(len(lonely))
    return " ".join(sentences)


def stress_beside_published(stress: pd.DataFrame, published: pd.Series) -> str:
    if not len(published):
        return ""
    lower = (stress.set_index("dimensions")["stress"][published.index] <= published + 1e-9).sum()
    return f"Stress is at or below that of the published coordinates in {lower} of {len(published)} dimensionalities."


def scoring_check(check: Check, what: str) -> str:
    if not check.compared:
        return ""
    return f"On the published coordinates, this scoring gives {check.equal} of the {check.compared} published {what}."


def dimensionality(table: pd.DataFrame) -> str:
    if (chosen := chosen_dimensions(table)) is None:
        return "No dimensionality can be chosen: every space is degenerate, or too few pairs can be held out."
    tau = table.set_index("dimensions").loc[chosen, "tau_held_out"]
    edge = " That is the highest one tried, so more may do better." * (chosen == max(table["dimensions"]))
    return f"Pairs held out of the scaling choose {chosen}-D, which predicts them with Kendall's tau {tau:.2f}.{edge}"


def first_found(table: pd.DataFrame, column: str = "kappa", model: str = "svm") -> str:
    """Where each feature's kappa first reaches the mark."""
    found = mean_kappas(table, column, model) >= FOUND - 1e-9
    first, never = found.idxmax(axis=1)[found.any(axis=1)], found.index[~found.any(axis=1)]
    parts = [f"in {axes}-D for {listing(names.index)}" for axes, names in first.groupby(first)]
    reached = f"kappa first reaches {FOUND} {'; '.join(parts)}" if parts else ""
    missed = f"{'it' if parts else 'kappa'} stays below {FOUND} for {listing(never)}" if len(never) else ""
    relapsing = found.index[(found.cummax(axis=1) & ~found).any(axis=1)]
    relapse = f" For {listing(relapsing)}, it falls below that again in a larger space." * bool(len(relapsing))
    return "; ".join(filter(None, [reached, missed])) + "." + relapse


def degenerate_variants(variants: pd.DataFrame) -> str:
    where = [
        f"{name} in {spans(own['dimensions'])}" for name, own in variants[variants["degenerate"]].groupby("variant")
    ]
    return f"These spaces are degenerate, and their kappas mean little: {'; '.join(where)}." * bool(where)


def chance(robustness: pd.DataFrame) -> str:
    levels = robustness.groupby("dimensions")["kappa_chance"].mean()
    ends = dict.fromkeys(f"{levels[axes]:.1f} in {axes}-D" for axes in (levels.index[0], levels.index[-1]))
    return f"On the training items, even shuffled labels reach a kappa of about {listing(ends)}."


def significance(robustness: pd.DataFrame, column: str = "p_value") -> str:
    above = robustness[column] < SIGNIFICANT
    return f"{above.sum()} of the {len(above)} in-sample kappas are above chance after correction (p < {SIGNIFICANT})."


def warm_starts(check: pd.DataFrame) -> str:
    if not len(check):
        return ""
    ratio = check["spread_warm"] / check["spread_cold"].clip(lower=1e-9)
    if len(narrowed := check[(ratio < 0.9) & (check["spread_cold"] > 1e-3)]):
        worse = (narrowed["stress_cold"] > narrowed["stress_warm"]).all()
        return (
            f"Warm refits vary over a tenth less than cold ones in {spans(narrowed['dimensions'])}, so the intervals"
            " there may be too narrow."
        ) + " The cold refits also fit worse, so part of their spread is the search's own error." * bool(worse)
    return f"In {spans(check['dimensions'])}, warm refits vary at least nine tenths as much as cold ones."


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


def verdicts(claims: pd.DataFrame, study: Study) -> list[tuple[str, list[str]]]:
    """The claims, grouped under what became of them."""
    first = "Reproduces" if study.claims and study.published.tables else "Holds in sample"
    headings = {
        ("holds", "holds"): f"{first}, and holds out of sample",
        ("holds", "fails"): f"{first}, but fails out of sample",
        ("holds", "not judged"): f"{first}; no out-of-sample test",
        ("fails", "holds"): "Fails in sample, yet holds out of sample",
        ("fails", "fails"): "Fails, in sample and out of it",
        ("fails", "not judged"): "Fails; no out-of-sample test",
        ("not judged", "not judged"): "Cannot be judged by this run",
    }
    groups = {key: list(rows["claim"]) for key, rows in claims.groupby(["verdict", "verdict_held_out"])}
    return [(heading, groups[key]) for key, heading in headings.items() if key in groups]


def beyond_baselines(spaces: pd.DataFrame, baselines: pd.DataFrame) -> str:
    if not len(baselines):
        return "There is no baseline to compare with."
    bar, ahead = baselines["tau"].max(), spaces.index[spaces["tau_held_out"] > baselines["tau"].max()]
    where = f"beats that in {spans(ahead)}" if len(ahead) else "never beats that"
    return (
        f"The best baseline ({baselines['tau'].idxmax()}) has a tau of {bar:.2f}. On held-out pairs, the space {where}."
    )


def regions(table: pd.DataFrame) -> str:
    below = {name: spans(table.loc[table[f"{name}_p"] < SIGNIFICANT, "dimensions"]) for name in ("size", "overlap")}
    size, overlap = (below[name] or "no dimensionality" for name in ("size", "overlap"))
    return (
        f"Against {table['shuffles'].iloc[0]:,} shuffles (p < {SIGNIFICANT}), the categories are smaller in {size},"
        f" and overlap less in {overlap}."
    )


def resamples(refits: pd.DataFrame, ceiling: pd.DataFrame) -> str:
    if not len(refits):
        return "The raters cannot be resampled: they share too few pairs for a resample to hold the items together."
    lower, upper, reliability = ceiling.loc[0, ["lower", "upper", "reliability"]]
    return (
        f"These are {refits['resample'].nunique():,} resamples. The noise ceiling for one rater is {lower:.2f} to"
        f" {upper:.2f}, and the mean matrix has a reliability of {reliability:.2f}."
    )


def learners(table: pd.DataFrame, axes: int) -> str:
    """How far the learners that exist for every feature agree in one space."""
    means = (
        table[table["dimensions"] == axes]
        .groupby("learner", sort=False)[["kappa_held_out", "angle"]]
        .mean()
        .drop("hard-margin")
    )
    kappas, found = means["kappa_held_out"], _kappas_by_learner(table, axes) >= FOUND - 1e-9
    disputed = found.columns[found.nunique() > 1]
    verdict = (
        f"They disagree on whether it reaches {FOUND} for {listing(disputed)}."
        if len(disputed)
        else f"They agree on which features reach {FOUND}."
    )
    return (
        f"In {axes}-D, the learners' mean held-out kappa runs from {kappas.min():.2f} to {kappas.max():.2f}, and the"
        f" SVM's is {kappas['svm']:.2f}. {verdict} On average, the direction farthest from the SVM's is"
        f" {means['angle'].max():.0f}° away ({means['angle'].idxmax()})."
    )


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
    outcome = (
        "rescues it"
        if curved.max() >= FOUND > kappas["svm"]
        else "does not rescue it"
        if curved.max() < FOUND
        else "is not needed"
    )
    return (
        f"On held-out items in {axes}-D, the line has a kappa of {kappas['svm']:.2f} and the best of"
        f" {len(curved)} kernel"
        f" learners {curved.max():.2f}. By the mark of {FOUND}, a curved boundary {outcome}."
    )


def terms(table: pd.DataFrame, groups: pd.DataFrame, rate: float) -> list[str]:
    fair, published = table["selected"], table["published_selected"]
    return [
        f"Of {len(table):,} frequent terms, {fair.sum():,} are directions in a space built from the texts,"
        f" at a false discovery rate of {rate:.0%}.",
        f"They form {len(groups)} groups, led by {listing(groups['group'][:6])}."
        if len(groups)
        else "The test needs some hundreds of documents to have power. A lower min_documents scores more terms.",
        f"The published rule selects {published.sum():,} terms,"
        f" of which {(published & ~fair).sum():,} fail the fair test.",
    ]


def mapping(table: pd.DataFrame, dimensionality: pd.DataFrame) -> str:
    axes = focus_dimensions(dimensionality)
    best = table[table["dimensions"] == axes].nlargest(1, "r2_held_out").iloc[0]
    return (
        f"From its picture alone, a held-out item is placed in {axes}-D with an R² of {best['r2_held_out']:.2f}"
        f" ({best['encoder']})."
    )
