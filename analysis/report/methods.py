"""A methods paragraph for a paper. Every clause is built from what the run did."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from analysis.fitting.selection import model_of
from analysis.identity import versions
from analysis.report.cautions import SCALING
from analysis.steps.common_space import common_space
from analysis.steps.dimensionality import SMALL_GAIN, chosen_dimensions, focus_dimensions
from analysis.steps.distances import MOST_PAIRS
from analysis.steps.groups import permutations_for
from analysis.steps.held_out import FOLD_STARTS, folds_of
from analysis.steps.resampling import warm_dimensions
from analysis.steps.spaces import fitted_level, set_apart
from analysis.steps.structure import has_structure
from analysis.study.chance import BEYOND_CHANCE, FEWEST_SHUFFLES
from analysis.study.classes import DEFAULT_SHARE, class_size
from analysis.study.model import Study
from analysis.study.summary import what_people_did, what_was_given
from analysis.study.tasks import ARRANGEMENTS, CHOICES, RATINGS, SORTS
from analysis.tables import Tables
from analysis.wording import counted, listing, spans

_AS_PAIRS = {
    SORTS: "A sort gave each pair of its items a dissimilarity of 0 if they shared a pile, and otherwise 1.",
    ARRANGEMENTS: "An arrangement gave each pair of its items their distance, scaled to a root mean square of 1.",
}
_OWN_TAU = "Kendall's tau among the comparisons that they did not tie (Somers' D)"
_HELD_OUT = {  # over what the folds are dealt, what is never held out, and the score
    RATINGS: ("pairs", "a spanning tree of pairs was", "Kendall's tau-b"),
    CHOICES: ("questions (each with all its repeats)", "", "accuracy and log-loss"),
    SORTS: ("sorters", "", f"each held-out sorter's {_OWN_TAU}"),
    ARRANGEMENTS: ("raters", "", f"each held-out rater's {_OWN_TAU}"),
}
_SHUFFLED = {
    CHOICES: ", in which the options of each question changed places",
    SORTS: ", in which each sorter's items changed places",
    ARRANGEMENTS: ", in which each rater's items changed places",
}


def methods_paragraph(tables: Tables) -> str:
    sentences = ["All data were simulated."] if tables.study.simulated else []
    if tables.study.judgements:
        of_spaces = _data, _scaling, _choice, _structure
        for part in (
            *of_spaces,
            _regions,
            _directions,
            _circles,
            _resamples,
            _groups,
            _predictors,
            _pictures,
            _verdicts,
        ):
            sentences += part(tables)
    else:
        sentences += _documents(tables)
    software = f"shape-space {versions().get('shape-space', '')}".strip()
    return " ".join([*sentences, f"The analysis ran in {software} with random seed {tables.parameters.seed}."])


def _data(tables: Tables) -> list[str]:
    study = tables.study
    task, own = study.task, study.require("judgements")
    who = f" from {len(own.raters):,} raters" if len(own.raters) and not task.by_person else ""
    pairs = "on" if task == CHOICES else f"covering {own.rated_pairs:,} pairs of"
    sentences = [f"We analysed {what_was_given(own)}{who}, {pairs} {len(study.items):,} items."]
    if excluded := study.account.excluded_raters:
        sentences.append(f"This was after excluding {counted(len(excluded), 'rater')}.")
    if task != RATINGS:
        sentences.append(what_people_did(own))
    if task == CHOICES:
        if len(own.checks):
            sentences.append(f"A further {counted(len(own.checks), 'catch trial')} served only to check attention.")
        return sentences
    if task.by_person:
        sentences.append(_AS_PAIRS[task])
    if len(own.values) > own.rated_pairs and tables.parameters.method == "stress":
        sentences.append(f"Each pair was represented by its {tables.parameters.aggregate}.")
    if own.are == "similarities":
        sentences.append(f"Similarities were subtracted from the highest value given ({own.values.max():g}).")
    return sentences


def _scaling(tables: Tables) -> list[str]:
    if tables.parameters.method == "stress":
        return _by_stress(tables)
    task, has_raters = tables.study.task, tables.study.has("raters")
    if task == CHOICES:
        model = "the choices, taking a pair to be chosen in proportion to exp(−consistency × distance)"
        model += ", with a consistency for each rater" if has_raters else ""
        model += ", and a ranking to be a series of such choices" if tables.study.require("choices").ranked > 1 else ""
        measured = []
    else:
        model = "these dissimilarities" if task.by_person else "the single ratings"
        model += ", each modelled as a learnt, rising function of distance plus normal noise"
        if task.by_person:
            model += ", with an offset for each person and the same weight for all"
        elif has_raters:
            model += ", with an offset, a slope and a noise variance for each rater"
        what = "was" if task.by_person else "and Kendall's tau were"
        measured = [f"Stress-1 (ordinal, with primary ties) {what} measured against each pair's mean."]
    return [
        f"We fitted {spans(tables.parameters.dimensions)} to {model}.",
        "The points had a normal prior whose strength was estimated from the data, and each space was centred and"
        " scaled to a root mean squared length of 1.",
        *measured,
        *_flagged(tables),
    ]


def _flagged(tables: Tables) -> list[str]:
    if not tables.study.has("raters") or not (flagged := (tables.table("raters")["flag"] != "").sum()):
        return []
    outcomes = {
        RATINGS: "To test for structure, choose a dimensionality and draw halves of the raters, reversed ones were"
        " turned round, and random or constant ones left out.",
        CHOICES: "To test for structure and draw halves of the raters, they were left out.",
    }
    return [f"Screening flagged {counted(flagged, 'rater')}.", outcomes.get(tables.study.task, "They were kept.")]


def _by_stress(tables: Tables) -> list[str]:
    used = tables.parameters
    level = fitted_level(tables.table("stress"))
    ties = f" with {used.ties} ties" if level == "ordinal" else ""
    sentences = [
        f"We fitted {spans(used.dimensions)} by {SCALING[level].replace('scaling', 'multidimensional scaling')}{ties},"
        f" minimising stress-1 from {counted(used.n_init, 'start')}, and centred and scaled each space to a root mean"
        " squared length of 1."
    ]
    if used.level == "auto" and level != "ordinal":
        tried = "Ordinal scaling was" if level == "interval" else "Ordinal and interval scaling were"
        sentences.append(f"{tried} tried first, and gave degenerate (collapsed or underdetermined) spaces.")
    return sentences


def _choice(tables: Tables) -> list[str]:
    used = tables.parameters
    table = tables.table("dimensionality")
    task = tables.study.task
    units, linking, score = _HELD_OUT[task]
    fold, usable = folds_of(tables.study)
    if not usable:
        return [f"There were too few {task.held_out} for cross-validation."]
    kept = f", in which {linking} never held out" if (fold < 0).any() else ""
    starts = f" from {counted(min(FOLD_STARTS, used.n_init), 'start')}" if used.method == "stress" else ""
    deals = tables.table("held_out_taus")["deal"].nunique()
    repeated = f" that was repeated {deals} times" if deals > 1 else ""
    sentences = [
        f"Each space was refitted{starts} for {counted(len(usable), 'fold')} of a cross-validation over"
        f" {units}{repeated}{kept}, and scored by {score}."
    ]
    chosen = chosen_dimensions(table)
    if chosen is None:
        sentences.append(
            f"No sound space predicted held-out {task.held_out} beyond chance, so {focus_dimensions(table)}-D stood in."
        )
    elif len(table) > 1:
        aside = ", leaving degenerate spaces aside" if table["degenerate"].any() else ""
        merit = "gain in log-loss over guessing" if task == CHOICES else "tau"
        sentences.append(
            f"We chose {chosen}-D, the fewest dimensions whose held-out {merit} was within {SMALL_GAIN:.0%} of the"
            f" best or within one standard error of their difference{aside}."
        )
    if task == RATINGS and len(fold) > MOST_PAIRS:
        sentences.append(f"Other values of tau were computed on a random {MOST_PAIRS:,} pairs.")
    return sentences


def _structure(tables: Tables) -> list[str]:
    study = tables.study
    row = tables.table("structure").iloc[0]
    what = f"the {study.task.name}"
    if row["ratings"] < model_of(study).judgements:
        what = f"part of {what}" if study.task.by_person else f"{row['ratings']:,} of {what}"
    how = _SHUFFLED.get(study.task, " within raters" if study.has("raters") else "")
    measure = f"the stress of a {row['dimensions']}-D interval fit to {what}"
    if "strength" in row:
        measure = f"the strongest {row['dimensions']}-D pattern in {what} (leading eigenvalues of their Laplacian)"
    sentences = [
        f"To test for structure, {measure} was compared with that for {row['shuffles']} shuffles of them{how}."
    ]
    if len(apart := study.items[set_apart(study, tables.table("item_stress"))]):
        sentences.append(
            f"We left {listing(apart)}, which lay far from the other items, out of this test and of any test of"
            " categories or of a feature's change across a space."
        )
    return sentences


def _regions(tables: Tables) -> list[str]:
    if not tables.study.has("categories"):
        return []
    return [
        "The overlap of the categories' convex hulls, and their size, were compared with"
        f" {tables.table('regions')['shuffles'].iloc[0]:,} shuffles of the labels."
    ]


def _directions(tables: Tables) -> list[str]:
    study = tables.study
    used = tables.parameters
    if not study.has("features"):
        return []
    features, conditions = (len(study.classes.columns.unique(level)) for level in ("feature", "condition"))
    counts = {"features": features, "conditions": conditions, "dimensionalities": len(used.dimensions)}
    several = [name for name, count in counts.items() if count > 1]
    correction = f", corrected over all {listing(several)} by Westfall and Young's step-down method" if several else ""
    sentences = [
        f"For each feature{' and condition' if conditions > 1 else ''}, a linear SVM (squared hinge loss,"
        f" C = {used.C:g}) separated a high class from a low one.",
        *class_rules(study),
        "The SVM's normal was scored by Cohen's kappa, at the best threshold on the training items and by leave-one-out"
        " prediction.",
        f"P-values for kappa came from {used.n_permutations:,} permutations of the items{correction}.",
        "Whether a feature changes across a space was tested by the R² of its values or ranks on the coordinates,"
        f" against {max(used.n_permutations, FEWEST_SHUFFLES):,} permutations"
        f"{', corrected over the features' if features > 1 else ''}.",
    ]
    if conditions > 1:
        sentences.append(
            "A feature's kappa is the mean over its conditions, which were pooled as standard scores for R²."
        )
    if used.learner != "svm":
        sentences.append(f"The directions on maps come from the learner {used.learner!r}.")
    return sentences


def class_rules(study: Study) -> list[str]:
    """One sentence for each way in which classes were made, with the sizes that they came to."""
    share = study.parameters.class_share or DEFAULT_SHARE
    ways = {}
    tied = f"cut at {share:.0%} from each end, keeping tied items together"
    given = study.named_classes.columns if study.named_classes is not None and not study.parameters.class_share else []
    for key, signs in study.classes.items():
        values = study.require("features")[key].dropna()
        size = class_size(len(values), share)
        if key in given:
            way = "given in a file"
        elif values.nunique() == 2:
            way = "the feature's two values"
        elif abs(size - share * len(values)) > 0.5 + 1e-6:
            way = "the highest and lowest items"
        elif (signs > 0).sum() == (signs < 0).sum() == size:
            way = f"the top and bottom {share:.0%} of the rated items"
        else:
            way = tied
        ways[key] = way
    by_way = pd.Series(ways).rename_axis(study.classes.columns.names)
    sentences = []
    for way, own in by_way.groupby(by_way, sort=False):
        signs = study.classes[own.index]
        sizes = np.r_[(signs > 0).sum(), (signs < 0).sum()]
        spread = " to ".join(dict.fromkeys([f"{sizes.min():,}", f"{sizes.max():,}"]))
        names = [_name(study, own.index, feature) for feature in own.index.unique("feature")]
        subject = "The classes" if len(own) == len(by_way) else f"For {listing(names)}, the classes"
        sentences.append(f"{subject} were {way} ({spread} items each).")
        if way == tied and len(own) > 1:
            key = (signs != 0).sum().idxmax()
            high, low = (signs[key] > 0).sum(), (signs[key] < 0).sum()
            largest = _name(study, [key], key[0])
            sentences.append(f"Ties made them largest for {largest}, with {high:,} high and {low:,} low items.")
    return sentences


def _name(study: Study, keys: Iterable[tuple[str, str]], feature: str) -> str:
    """The feature, with its conditions if `keys` holds only some of them."""
    conditions = [condition for name, condition in keys if name == feature]
    return feature if len(conditions) == study.classes[feature].shape[1] else f"{feature} ({listing(conditions)})"


def _resamples(tables: Tables) -> list[str]:
    if not tables.study.has("raters") or not len(refits := tables.table("refits")):
        return []
    blocks = tables.table("raters")["block"].nunique()
    within = f", within {blocks:,} blocks of raters who shared pairs" if blocks > 1 else ""
    return [
        f"For intervals, we drew {refits['resample'].nunique():,} random halves of the raters{within}, and fitted each"
        f" afresh. In {spans(warm_dimensions(tables.parameters.dimensions))} each was also fitted from the full"
        " solution, and the better fit was kept."
    ]


def _groups(tables: Tables) -> list[str]:
    if not tables.study.has("groups") or not len(pairs := tables.table("groups")):
        return []
    axes = common_space(tables.table("spaces"), tables.table("dimensionality")).shape[1]
    corrected = ", with Holm's correction over the pairs of groups" if len(pairs) > 1 else ""
    permutations = permutations_for(tables.parameters.n_permutations, len(pairs))
    return [
        f"Groups were compared in the common {axes}-D space by {permutations:,} permutations of the raters{corrected}.",
        "The statistic was a studentised distance between the stretches, or the moves of items, that their judgements"
        " called for. Each group's stretch was fitted as in IDIOSCAL, with jackknife intervals over raters.",
    ]


def _circles(tables: Tables) -> list[str]:
    if (angles := tables.study.angles) is None:
        return []
    return [
        f"For {listing(angles.columns)}, the cosine and the sine were regressed on the coordinates, and R² was tested"
        " by permutations of the items."
    ]


def _predictors(tables: Tables) -> list[str]:
    if not tables.study.predictors:
        return []
    raters = tables.study.require("judgements").raters
    units = "the items and one over the raters" if len(raters) > 2 else "the items"
    return [
        f"The predictors ({listing(tables.study.predictors)}) were compared as given, with Euclidean distances between"
        f" any coordinates. Intervals and tests between them came from a jackknife over {units}, with Holm's"
        " correction."
    ]


def _pictures(tables: Tables) -> list[str]:
    if not tables.study.has("images"):
        return []
    encoders = listing(tables.table("mapping")["encoder"].unique())
    return [
        "Pictures were mapped into each space by kernel ridge regression on image features"
        f" ({encoders}), scored by variance-weighted R² in cross-validation,"
        " with each regression's settings chosen inside the training folds."
    ]


def _verdicts(tables: Tables) -> list[str]:
    if tables.study.claims is not None:
        return []
    if not has_structure(tables.table("structure")):
        return [f"The test for structure did not reach p ≤ {BEYOND_CHANCE}, so no other claim was judged."]
    return [f"Each kind of claim had to beat chance at p ≤ {BEYOND_CHANCE}, which allows for up to five kinds."]


def _documents(tables: Tables) -> list[str]:
    used = tables.parameters
    terms = tables.table("terms")
    return [
        f"We weighted the term counts of {len(tables.study.items):,} documents by positive pointwise mutual"
        " information, and"
        f" reduced the angles between documents to {max(used.dimensions)} dimensions by classical scaling.",
        f"For each of the {len(terms):,} terms in at least {used.min_documents} documents,"
        " a linear SVM with balanced class"
        f" weights (C = {used.C:g}) separated the documents that use it from the rest.",
        f"Each term was scored by Cohen's kappa on held-out documents ({used.n_folds} folds),"
        " within bands of document length,"
        " in a space built without it.",
        "Terms were selected against meaningless decoy terms at a false discovery rate of"
        f" {used.false_discovery_rate:.0%}, and"
        f" grouped until each was within a cosine of {used.group_cosine:g} of a group's centre.",
    ]
