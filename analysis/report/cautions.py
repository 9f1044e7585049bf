"""Sentences on whether the spaces can be trusted at all. They come before any result."""

import pandas as pd

from analysis.scaling.flags import CONSTANT, RANDOM, REVERSED
from analysis.steps.spaces import fitted_level, set_apart
from analysis.steps.structure import beside_shuffles, has_structure
from analysis.study.chance import BEYOND_CHANCE
from analysis.study.model import Study
from analysis.study.tasks import ARRANGEMENTS, CHOICES, RATINGS, SORTS, Task
from analysis.wording import listing, number, p_value, spans

_FEW_PAIRS = 45  # those of ten items
_OPPOSED = -0.3  # a correlation
_BY_CHANCE = {RANDOM: "agreed with the others no better than chance"}
_DEEDS = {
    RATINGS: {
        REVERSED: "ran opposite to the others, as if they had the scale backwards",
        **_BY_CHANCE,
        CONSTANT: "gave the same rating throughout",
    },
    CHOICES: {REVERSED: "chose opposite to the others, as if they had the question backwards", **_BY_CHANCE},
    SORTS: {**_BY_CHANCE, CONSTANT: "put all items in one pile, or each in its own"},
    ARRANGEMENTS: {**_BY_CHANCE, CONSTANT: "left all items in one place"},
}
SCALING = {
    "ordinal": "ordinal scaling",
    "interval": "interval scaling",
    "ratio": "ratio scaling",
    "ranks": "interval scaling of the dissimilarities' ranks",
}


def structure(table: pd.DataFrame, task: Task = RATINGS) -> str:
    row = table.iloc[0]
    values = f"{beside_shuffles(row, task)} ({p_value(row['p_value'], BEYOND_CHANCE, row['shuffles'])}"
    if row["items_left_out"]:
        values = f"without what was set apart, {values}"
    if has_structure(table):
        return f"The {task.name} hold structure: {values})."
    few = f" With only {row['pairs']} pairs, the test can miss real structure." if row["pairs"] < _FEW_PAIRS else ""
    return (
        f"These {task.name} show no structure that can be told from chance: {values}, where {BEYOND_CHANCE} or less is"
        f" needed).{few} Scaling finds a space in any numbers, so the maps and scores of this report may show only"
        " noise."
    )


def no_structure(table: pd.DataFrame, task: Task) -> str:
    return "" if has_structure(table) else structure(table, task)


def opposed_raters(study: Study, ceiling: pd.DataFrame | None, raters: pd.DataFrame | None) -> str:
    """Only where they disagree by more than raters who answer at random are likely to, and no flag says why."""
    if study.task != RATINGS or ceiling is None or raters is None or (raters["flag"] == REVERSED).any():
        return ""
    row = ceiling.iloc[0]
    if row["split_half"] < _OPPOSED:
        what = f"Two halves of the raters correlate at {number(row['split_half'])}"
    elif row["lower"] < _OPPOSED:
        what = f"On average, a rater correlates at {number(row['lower'])} with the others"
    else:
        return ""
    return f"{what}, so their ratings cancel out. Check whether some of them used the scale backwards."


def none_flagged(study: Study) -> str:
    *first, last = _DEEDS[study.task]
    return f"No rater is flagged as {', '.join(first)} or {last}."


def flags_in_short(flags: pd.Series, study: Study) -> str:
    """From the flag of each flagged rater."""
    deeds, counts = _DEEDS[study.task], flags.value_counts()
    if len(counts) == 1:
        return f"{'That rater' if len(flags) == 1 else 'They'} {deeds[counts.index[0]]}."
    return f"Of those, {'; '.join(f'{counts[flag]:,} {deed}' for flag, deed in deeds.items() if flag in counts)}."


def flagged_raters(raters: pd.DataFrame | None, study: Study) -> str:
    """By number, since a page names no rater."""
    if raters is None or not len(flagged := raters[raters["flag"] != ""]):
        return ""
    clauses = []
    for flag, deed in _DEEDS[study.task].items():
        if len(numbers := flagged.loc[flagged["flag"] == flag, "number"]):
            which = "number" if len(numbers) == 1 else "numbers"
            clauses.append(f"{len(numbers):,} {deed} ({which} {listing(numbers)})")
    return (
        f"Of the {len(raters):,} raters, {'; '.join(clauses)}. {what_became_of(flagged, study)} To leave those"
        " raters out, set exclude_raters as shape-space check shows. The numbers are those of tables/raters.csv, and"
        " not the raters' ids."
    )


def what_became_of(flagged: pd.DataFrame, study: Study) -> str:
    used, task = study.parameters, study.task
    if used.method == "stress" or task.by_person:
        return f"Their {task.name} were kept, and count in each pair's {used.aggregate} like anyone's."
    slopes = flagged.groupby("flag")["slope"].median()
    theirs = [f"{number(slopes[flag], digits=1)} for the {flag}" for flag in _DEEDS[task] if flag in slopes]
    scored = "Stress and tau are measured against the plain means of all ratings."
    if task == CHOICES:
        scored = "Accuracy is measured on all choices."
    return (
        f"The fit weighs each rater by a slope, which is 1 for the usual rater. A negative one turns the {task.name}"
        f" round, and one near 0 all but ignores them. The typical slope is {listing(theirs)}. The test for structure,"
        f" the choice of a dimensionality and the intervals allow for these raters too. {scored}"
    )


def level(study: Study, stress: pd.DataFrame, item_stress: pd.DataFrame) -> str:
    """Why the fit is not the ordinal one, and which items are to blame for a clump."""
    used = fitted_level(stress)
    apart = study.items[set_apart(study, item_stress)]
    if study.parameters.method == "likelihood":
        if not len(apart):
            return ""
        return (
            f"The {study.task.name} set {listing(apart)} so far apart from the other items that this alone could"
            f" decide a test. So the tests of structure, categories and trends leave out {listing(apart)}."
        )
    automatic = study.parameters.level == "auto"
    first = SCALING["ordinal" if automatic else used].capitalize()
    sentences = []
    if len(apart):
        sentences.append(f"{first} set {listing(apart)} far apart, and squeezed the other items into a clump.")
    if automatic and used != "ordinal":
        if not len(apart):
            sentences.append(f"{first} gave degenerate spaces, with collapsed points or a stress near zero.")
        sentences.append(f"So this report uses {SCALING[used]}.")
    elif len(apart):
        sentences.append("Leave the parameter level out, and a fit that does not collapse is chosen.")
    if len(apart):
        sentences.append(f"The tests of structure, categories and trends leave out {listing(apart)}.")
    return " ".join(sentences)


def degeneracy(stress: pd.DataFrame) -> str:
    if not len(degenerate := stress.loc[stress["degenerate"], "dimensions"]):
        return ""
    return (
        f"The space is degenerate in {spans(degenerate)}: its points have collapsed or its stress is near zero, so the"
        " judgements do not fix it, and scores in it mean little."
    )


def own_code(edited: list[str]) -> str:
    if not edited:
        return ""
    return (
        f"This report ran code of the study's own, in {listing(edited, 20)}. A change there holds only for that"
        " notebook's tables and figures. The other notebooks, the opening text, the claims, the explorer and the"
        " methods follow the study's settings, and so may disagree with them."
    )


def search(stress: pd.DataFrame) -> str:
    """A likelihood fit takes only its start from the search, so there a lonely start means little."""
    searched = stress[(stress["method"] == "stress") & ~stress["degenerate"]]
    if not len(lonely := searched.loc[searched["starts_agreeing"] == 1, "dimensions"]):
        return ""
    return (
        f"In {spans(lonely)}, only one start reached the best configuration, so a better one may exist: raise n_init."
    )
