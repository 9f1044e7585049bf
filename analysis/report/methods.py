"""A methods paragraph for a paper, built from what a run did."""

from analysis.measures.dimensionality import FOLD_STARTS
from analysis.measures.distances import MOST_PAIRS
from analysis.measures.resampling import warm_starts
from analysis.pipeline.identity import versions
from analysis.pipeline.run import Run
from analysis.study.classes import DEFAULT_SHARE
from analysis.wording import spans


def methods_paragraph(run: Run) -> str:
    parts = ["All data were simulated."] * run.study.simulated + (
        _ratings(run) if run.study.ratings else _documents(run)
    )
    software = f"shape-space {versions().get('shape-space', '')}".strip()
    return " ".join([*parts, f"The analysis ran in {software} with random seed {run.parameters.seed}."])


def _ratings(run: Run) -> list[str]:
    study, used, ratings = run.study, run.parameters, run.study.require("ratings")
    pairs, who = ratings.pair[-1] + 1, f" from {len(ratings.raters):,} raters" * bool(len(ratings.raters))
    reversal = f", and subtracted from the highest value given ({ratings.values.max():g})" * (
        ratings.are == "similarities"
    )
    parts = [
        f"We analysed {len(ratings.values):,} {ratings.are}{who},"
        f" covering {pairs:,} pairs of {len(study.items):,} items.",
        f"Each pair was represented by its {used.aggregate}{reversal}.",
        f"Spaces in {spans(used.dimensions)} were fitted by {used.level} multidimensional scaling"
        f"{f' with {used.ties} ties' * (used.level == 'ordinal')}, minimising stress-1 from {used.n_init} starts, and"
        " were centred and scaled to a root mean squared length of 1.",
        f"Each was refitted from {min(FOLD_STARTS, used.n_init)} starts in"
        f" {run.table('held_out_taus')['fold'].nunique()}-fold"
        " cross-validation over pairs, and we chose the fewest dimensions whose held-out Kendall's tau-b was within one"
        " standard error of the best.",
    ]
    parts += [f"Other values of tau were computed on a random {MOST_PAIRS:,} pairs."] * int(pairs > MOST_PAIRS)
    if study.has("categories"):
        shuffles = run.table("regions")["shuffles"].iloc[0]
        parts.append(
            "The overlap of the categories' convex hulls, and their size,"
            f" were compared with {shuffles:,} shuffles of the labels."
        )
    if study.has("features"):
        classes = f"its top and bottom {used.class_share or DEFAULT_SHARE:.0%} of items"
        classes = (
            "its given high and low items" if study.named_classes is not None and not used.class_share else classes
        )
        parts.append(
            f"For each feature, a linear SVM (squared hinge loss, C = {used.C:g}) separated {classes}."
            " Its normal was scored by"
            " Cohen's kappa, at the best threshold on the training items and by leave-one-out prediction. P-values came"
            f" from {used.n_permutations:,} permutations of the items, corrected over all features, conditions and"
            " dimensionalities by Westfall and Young's step-down method."
        )
        parts += [f"The directions on maps come from the learner {used.learner!r}."] * (used.learner != "svm")
    if study.has("raters") and (resamples := run.table("refits")["resample"].nunique()):
        shaken = spans(axes for axes, starts in warm_starts(study, used.dimensions).items() if starts > 1)
        parts.append(
            f"Intervals came from {resamples:,} resamples of raters within blocks, each refitted from the full solution"
            f"{f', and in {shaken} also from at least 15 random starts' * bool(shaken)}."
        )
    if study.has("images"):
        parts.append(
            "Pictures were mapped into each space by kernel ridge regression on image features,"
            " scored by variance-weighted"
            " R² in cross-validation, with every setting chosen inside the training folds."
        )
    return parts


def _documents(run: Run) -> list[str]:
    used, terms = run.parameters, run.table("terms")
    return [
        f"We weighted the term counts of {len(run.study.items):,} documents by positive pointwise mutual"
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
