"""The top of the page: what was studied, what a reader must know first, and an answer to each of their questions."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from analysis.claims.predictions import NOT_JUDGED
from analysis.report import cautions, findings, groups, predictors, sampling
from analysis.steps.dimensionality import chosen_dimensions, focus_dimensions
from analysis.steps.grades import FOUND, HOLDS, NOT_SHOWN, WEAK, rank_features, reaches
from analysis.steps.held_out import chance_score
from analysis.steps.structure import has_structure, is_trusted
from analysis.study.model import Study
from analysis.study.summary import group_sizes, what_people_did, what_was_given
from analysis.study.tasks import CHOICES, RATINGS
from analysis.tables import Tables
from analysis.terms.questions import TermQuestions
from analysis.wording import counted, listing

_EXAMPLES = 4
_MOST_NAMED = 8
_LEANS = 0.7  # a correlation
_GOOD_RECOVERY = 0.95


class Answer(NamedTuple):
    """The opening has the first sentences, and a section of its own has all."""

    anchor: str
    question: str
    in_short: str
    sentences: Sequence[str]
    exhibits: Sequence[str]  # their anchors
    notebook: str
    more: Sequence[str] = ()
    more_says_all: bool = False  # so its section does not repeat the first sentences
    is_in_opening: bool = True


def opening_cautions(tables: Tables) -> list[str]:
    """What the study's owner must know before any result."""
    flagged = cautions.flagged_raters(tables.table("raters"), tables.study) if tables.study.judgements else ""
    return list(filter(None, [*banners(tables), flagged]))


def banners(tables: Tables) -> list[str]:
    """Those that cast doubt on every result."""
    if not tables.study.judgements:
        return []
    sentences = [
        cautions.no_structure(tables.table("structure"), tables.study.task),
        cautions.opposed_raters(tables.study, tables.table("ceiling"), tables.table("raters")),
        cautions.level(tables.study, tables.table("stress"), tables.table("item_stress")),
    ]
    if sentences[0] and tables.study.claims is not None:
        sentences[0] += " The study's own claims are judged by their criteria alone, which noise can meet."
    return list(filter(None, sentences))


def what_was_studied(study: Study) -> str:
    """As far as the data tell. It follows the study's own `about`."""
    count = len(study.items)
    examples = "" if study.about else f" Among the items are {listing(study.items[:: -(-count // _EXAMPLES)])}."
    if study.documents:
        return f"{count:,} documents were placed in a space by the words that they use.{examples}"
    own = study.require("judgements")
    given = f"{what_was_given(own)} {'between' if study.task == RATINGS else 'of'} {count:,} items"
    if len(own.raters) and not study.task.by_person:
        given += f", from {counted(len(own.raters), 'rater')},"
    is_told = study.about or (study.task == RATINGS and not len(own.raters))
    task = "" if is_told else f"{what_people_did(own)} "
    sentences = [f"{task}{given} were scaled into spaces in which alike items lie close together.{examples}"]
    if study.groups is not None:
        sentences.append(f"The groups are {group_sizes(study.groups)}.")
    if study.categories is not None and not study.about:
        sentences.append(f"The categories are {listing(sorted(study.categories.dropna().unique()))}.")
    return " ".join(sentences)


def glossary(study: Study) -> str:
    if study.documents:
        return "A term is a direction if the documents that use it lie towards one side of the space."
    sentences = ["Held-out data, or those out of sample, were not used for the fit that predicts them."]
    if study.task == CHOICES:
        sentences.append("Accuracy is the share of choices predicted, and a lower log-loss is better.")
    else:
        sentences.append("Tau is a rank correlation: 0 is chance, and 1 is perfect.")
    if study.has("features"):
        sentences.append(
            "A feature is a direction if it grows along a straight line through the space. Kappa scores that, from 0"
            f" for chance to 1, and the bar is {FOUND}."
        )
    if study.claims is None:
        sentences.append("What is not shown may still be true: these data give no evidence for it.")
    if study.has("images"):
        sentences.append("R² is the share of variance explained.")
    return " ".join(sentences)


def tally(claims: pd.DataFrame, study: Study) -> str:
    """Of a study's own claims."""
    holding, tested = claims["verdict"] == HOLDS, claims["verdict_held_out"] != NOT_JUDGED
    what = "published claims, this run reproduces" if study.published.tables else "claims, this run upholds"
    sentence = f"Of the {len(claims)} {what} {holding.sum()}."
    if not (holding & tested).any():
        return sentence
    again = (holding & (claims["verdict_held_out"] == HOLDS)).sum()
    return f"{sentence} Of those, {(holding & tested).sum()} can be checked on held-out data, and {again} passed."


def answers(tables: Tables) -> list[Answer]:
    study = tables.study
    if study.documents:
        return [_most(tables), _terms(tables)]
    found = [_dimensions(tables)]
    if study.has("raters"):
        found.append(_raters(tables))
    if not has_structure(tables.table("structure")):
        return found
    if study.has("raters") and chosen_dimensions(tables.table("dimensionality")):
        found.append(_enough_raters(tables))
    if study.has("features"):
        found.append(_features(tables))
    if study.claims is None and study.has("angles"):
        found.append(
            _of_verdicts(tables, "circle", "Are the circular features angles?", ["table-circles"], "06_robustness")
        )
    if study.claims is None and study.has("categories"):
        found.append(_of_verdicts(tables, "regions", "Do the categories cluster?", ["figure-regions"], "04_regions"))
    if study.has("groups"):
        found.append(_groups(tables))
    if study.predictors:
        found.append(_predictors(tables))
    if study.has("images"):
        sentence = findings.mapping(tables.table("mapping"), tables.table("dimensionality"))
        found.append(
            Answer("pictures", "Can a new picture be placed?", "", [sentence], ["figure-mapping"], "09_images")
        )
    return found


def _dimensions(tables: Tables) -> Answer:
    study = tables.study
    stress, structure, dimensionality = map(tables.table, ("stress", "structure", "dimensionality"))
    chosen = chosen_dimensions(dimensionality) if has_structure(structure) else None
    sentences = [findings.dimensionality(dimensionality, structure, study.task), cautions.degeneracy(stress)]
    if study.task != RATINGS and (ceiling := tables.table("ceiling"))["lower"].notna().all():
        sentences.append(findings.agreement(ceiling, study.require("judgements")))
    exhibits = ["figure-map_with_directions" if study.has("features") else "figure-map", "figure-dimensionality"]
    in_short = f"{counted(chosen, 'dimension')}." if chosen else "These data do not tell."
    more = [cautions.search(stress)]
    return Answer("how-many", "How many dimensions?", in_short, sentences, exhibits, "02_spaces", more)


def _raters(tables: Tables) -> Answer:
    study, raters = tables.study, tables.table("raters")
    flags = raters.loc[raters["flag"] != "", "flag"]
    in_short, sentences = "None is flagged.", []
    if len(flags):
        in_short = f"{len(flags):,} of {len(raters):,} {'is' if len(flags) == 1 else 'are'} flagged."
        sentences = [cautions.flags_in_short(flags, study), "Their judgements are still in the data."]
    more = [cautions.flagged_raters(raters, study) or cautions.none_flagged(study)]
    if study.task == RATINGS:
        more.append(findings.agreement(tables.table("ceiling"), study.require("judgements")))
    question, exhibits = "Which raters stand out?", ["figure-agreement"]
    return Answer("raters", question, in_short, sentences, exhibits, "01_ratings", more, more_says_all=True)


def _enough_raters(tables: Tables) -> Answer:
    recovery, needed = tables.table("recovery"), tables.table("raters_needed")
    in_short, sentences = "That cannot be told.", []
    if len(row := needed[needed["recovery"] == _GOOD_RECOVERY]):
        in_short = f"{sampling.how_exactly(_GOOD_RECOVERY, recovery).capitalize()} {row['raters'].item():,}."
        sentences = [f"Their space would correlate {_GOOD_RECOVERY} with that of endlessly many."]
    question, exhibits = "How many raters are needed?", ["figure-recovery"]
    more = [sampling.raters_needed(recovery, needed, len(tables.table("raters")))]
    answer = Answer("enough", question, in_short, sentences, exhibits, "06_robustness", more, more_says_all=True)
    return answer._replace(is_in_opening=tables.study.claims is None)  # a study's own claims take that room


def _features(tables: Tables) -> Answer:
    axes = focus_dimensions(tables.table("dimensionality"))
    ranked = rank_features(tables.study, tables.table("directions"), tables.table("robustness"), axes)
    if not is_trusted(tables.table("stress"), tables.table("structure"), axes):
        ranked["grade"] = NOT_SHOWN
    holds = ranked["grade"] == HOLDS
    is_clear = holds & reaches(ranked["kappa_held_out"], FOUND)
    kinds = {
        f"Kappa is at least {FOUND} even on held-out items for": is_clear,
        f"Kappa reaches {FOUND}, but not on held-out items, for": holds & ~is_clear,
        "Weak, but above chance:": ranked["grade"] == WEAK,
        "These data give no evidence for": ranked["grade"] == NOT_SHOWN,
    }
    sentences = [f"{words} {listing(ranked.index[own], _MOST_NAMED)}." for words, own in kinds.items() if own.any()]
    in_short = f"{is_clear.sum() or 'None'} of {len(ranked):,} clearly, in {axes}-D."
    exhibits, more = ["figure-features"], []
    if tables.study.claims is not None:
        exhibits, more = ["figure-kappa_with_chance"], [findings.significance(tables.table("robustness"))]
    return Answer("features", "Which features are directions?", in_short, sentences, exhibits, "06_robustness", more)


def _of_verdicts(tables: Tables, kind: str, question: str, exhibits: list[str], notebook: str) -> Answer:
    claims = tables.table("claims")
    rows = list(claims[claims["kind"] == kind].itertuples())
    holding = sum(row.verdict == HOLDS for row in rows)
    in_short = "More than by chance." if holding == len(rows) else "In part."
    if not any(row.verdict in (HOLDS, WEAK) for row in rows):
        in_short = "That is not shown."
    sentences = [
        f"{findings.claim_with_effect(row)}." if row.verdict == HOLDS else f"{row.verdict.capitalize()}: {row.claim}."
        for row in rows
    ]
    return Answer(kind, question, in_short, sentences, exhibits, notebook)


def _groups(tables: Tables) -> Answer:
    tests = tables.table("groups")
    sentences = groups.comparison(tests, tables.table("stretches"), tables.table("stretch_positions"))
    differing = len(groups.differing(tests))
    in_short = "That is not shown." if not differing else "Yes." if differing == len(tests) else "Some do."
    exhibits = ["figure-group_maps", "figure-stretches"]
    return Answer("groups", "Do the groups differ?", in_short, sentences, exhibits, "12_groups")


def _predictors(tables: Tables) -> Answer:
    study, scores, tests = tables.study, tables.table("predictors"), tables.table("predictor_tests")
    of_all, of_groups = (
        predictors.winners(scores[rows], tests, study.task, chance_score(study))
        for rows in (scores["group"] == "", scores["group"] != "")
    )
    more = [*of_groups, predictors.ceilings(tables.table("ceiling"), study.task)]
    return Answer("predictors", "Which predictor does best?", "", of_all, ["figure-predictors"], "03_distances", more)


def _most(tables: Tables) -> Answer:
    ask = TermQuestions(*map(tables.table, ("term_spaces", "term_normals", "term_groups")))
    terms = tables.table("terms")
    most = ask.most(tables.parameters.example_term or terms["term"].iloc[0], _EXAMPLES)
    sentences = []
    if terms.loc[terms["term"] == most.name, "selected"].any():
        sentences.append(f"The term “{most.name}” passes the test for being a direction.")
    else:
        sentences.append("But that term is not shown to be a direction, so the order means little.")
    if (lean := abs(ask.along(str(most.name)).corr(ask.space["d1"]))) >= _LEANS:
        sentences.append(
            f"It correlates {lean:.2f} with the space's first axis, so it partly measures whatever divides the"
            " documents most."
        )
    in_short = f"{listing(f'“{name}”' for name in most.index)}."
    return Answer("most", f"Which lie farthest towards “{most.name}”?", in_short, sentences, ["table-most"], "08_terms")


def _terms(tables: Tables) -> Answer:
    rate = tables.parameters.false_discovery_rate
    sentences = findings.terms(tables.table("terms"), tables.table("term_groups"), rate)
    exhibits = ["figure-term_groups", "figure-terms_by_kappa"]
    return Answer("terms", "Which words are directions?", "", sentences, exhibits, "08_terms")
