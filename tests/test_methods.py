"""Which method a study gets, and that the likelihood fit of a study is `RatingMDS`'s."""

import tomllib

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import pdist

import analysis
from analysis.report import findings
from analysis.report.methods import methods_paragraph
from analysis.report.saved_settings import settings_as_run
from analysis.stats.patterns import strongest_pattern
from analysis.steps.variants import variants_of
from analysis.study.settings import Settings, read_toml
from benchmarks.ratings import likelihood_fit, likeness, mean_matrix, simulated_ratings
from tests.made import study_of, tables, write_study

QUICK = {"dimensions": [1, 2, 3], "n_init": 8, "n_resamples": 4, "n_permutations": 99}


def one_matrix(missing=0):
    frames = tables(12, raters=1)
    return frames | {"ratings": frames["ratings"].drop(columns="rater")[missing:]}


@pytest.mark.parametrize(
    ("frames", "parameters", "method"),
    [
        (tables(12), {}, "likelihood"),
        (one_matrix(missing=1), {}, "likelihood"),
        (one_matrix(), {}, "stress"),
        (one_matrix(), {"method": "Likelihood"}, "likelihood"),
        (tables(12), {"method": "stress"}, "stress"),
        (tables(12), {"level": "auto"}, "stress"),
        (tables(12), {"ties": "primary"}, "stress"),
        (tables(12), {"aggregate": "mean"}, "stress"),
    ],
)
def test_the_default_follows_the_data_and_the_settings(frames, parameters, method):
    assert study_of(frames, **parameters).parameters.method == method
    stress = analysis.fit_spaces(study_of(frames, dimensions=2, n_init=2), **parameters).stress
    assert list(stress["method"]) == [method]


@pytest.mark.parametrize("setting", [{"level": "ordinal"}, {"ties": "primary"}, {"aggregate": "median"}])
def test_the_likelihood_refuses_the_parameters_of_stress(setting):
    refusal = pytest.raises(analysis.StudyError, match=f'takes no {next(iter(setting))}.*method = "stress"')
    with refusal:
        study_of(tables(12), method="likelihood", **setting)
    with refusal:
        analysis.fit_spaces(study_of(tables(12), method="likelihood"), **setting)
    with refusal:
        study_of(tables(12), **setting).with_parameters(method="likelihood")
    with refusal:
        variants = [{"name": "v", "method": "likelihood", **setting}]
        analysis.make_study(**tables(12), ratings_are="dissimilarities", variants=variants)


def test_the_shapes_are_fitted_as_published_unless_asked_otherwise(shapes):
    assert (shapes.parameters.method, shapes.parameters.level) == ("stress", "ordinal")
    assert analysis.load_study("shapes", method="likelihood").parameters.that_apply()["level"] is None


def test_saved_settings_record_the_method(tmp_path):
    folder = write_study(tmp_path, tables(12))
    study = analysis.load_study(folder)
    text = settings_as_run(read_toml(folder / "study.toml", Settings), study.asked, study.parameters, folder, folder)
    assert tomllib.loads(text)["parameters"] == {"method": "likelihood"}
    assert "level" not in text


def test_the_spaces_are_the_estimators_and_stress_keeps_its_meaning():
    study = study_of({"ratings": simulated_ratings(30, 3, 20, 100).table}, dimensions=[2, 4], n_init=8)
    spaces, stress, item_stress = analysis.fit_spaces(study)
    for axes, measured in zip(spaces, stress["stress"], strict=True):
        fit = analysis.RatingMDS(axes, ratings_are="dissimilarities", n_init=8, random_state=42)
        fit.fit(study.ratings.table())
        np.testing.assert_allclose(spaces[axes].loc[fit.labels_], fit.embedding_, atol=1e-6)
        assert measured == pytest.approx(analysis.stress(study.dissimilarities, spaces[axes]))
    assert (stress["stress"] > analysis.fit_spaces(study, method="stress").stress["stress"]).all()
    np.testing.assert_allclose(item_stress.groupby("dimensions")["share"].sum(), 1)


def test_a_variant_keeps_the_studys_method_unless_it_implies_the_other():
    variants = [{"name": "C", "C": 2}, {"name": "median", "aggregate": "median"}, {"name": "l", "method": "likelihood"}]
    for parameters, first in (({}, "likelihood"), ({"level": "interval"}, "stress")):
        study = analysis.make_study(
            **tables(12), ratings_are="dissimilarities", variants=variants, parameters=parameters
        )
        assert [one.parameters.method for one in variants_of(study).values()] == [first, "stress", "likelihood"]


def test_the_methods_paragraph_names_the_method_that_ran(tmp_path):
    by_likelihood, by_stress = (
        methods_paragraph(analysis.Run(study_of(tables(12), method=method, **QUICK), tmp_path))
        for method in ("likelihood", "stress")
    )
    for clause, is_of_stress in (("minimising stress-1", True), ("by its mean", True), ("single ratings", False)):
        assert (clause in by_stress, clause in by_likelihood) == (is_of_stress, not is_of_stress)


def test_claims_that_the_other_method_loses_or_gains_are_named():
    before = pd.DataFrame({"claim": list("abc"), "verdict": ["holds", "holds", "weak"], "verdict_held_out": "fails"})
    after = before.assign(verdict=["holds", "fails", "holds"])
    assert findings.surviving_claims(before, after)[:3] == [
        "Of the 2 claims that hold in sample by stress, the likelihood fit upholds 1.",
        "Lost: b.",
        "Gained: c.",
    ]


@pytest.mark.parametrize("share", [0.5, 0.7])
def test_two_groups_with_other_views_are_blended_as_in_their_mean(share):
    rng = np.random.default_rng(0)
    points, (first, second) = rng.normal(size=(30, 4)), np.triu_indices(30, 1)
    views = np.array([pdist(points[:, :2]), pdist(points[:, 2:])])[(np.arange(20) >= share * 20).astype(int)]
    rater, pair = np.nonzero(rng.random(views.shape) < 0.5)
    rating = views[rater, pair] + rng.normal(size=20)[rater] + rng.normal(0, 0.5, len(pair))
    table = pd.DataFrame({"rater": rater, "item_a": first[pair], "item_b": second[pair], "rating": rating})
    fit = likelihood_fit(table, 4)
    assert np.corrcoef(pdist(fit.embedding_), views.mean(axis=0))[0, 1] > 0.96
    assert set(fit.raters_["flag"]) == {""}


def test_too_few_dimensions_weld_no_items_together(shapes):
    space = analysis.fit_spaces(shapes.by_likelihood, dimensions=2, n_init=16).spaces[2]
    assert pdist(space).min() > 0.003


def test_a_sparse_plane_is_not_left_folded():
    made = [simulated_ratings(60, 2, 20, 60, seed) for seed in range(8)]
    assert np.mean([likeness(likelihood_fit(one.table, 2).embedding_, one.points) for one in made]) > 0.92
    by_stress = [analysis.MDS(n_init=16, random_state=0).fit_transform(mean_matrix(one.table)) for one in made]
    assert np.mean([likeness(space, one.points) for space, one in zip(by_stress, made, strict=True)]) < 0.8


@pytest.mark.parametrize("items", [12, 160])
def test_the_strongest_pattern_is_the_best_of_all_layouts(items):
    rng = np.random.default_rng(0)
    first, second = np.triu_indices(items, 1)
    values = rng.normal(size=len(first))

    def covariation(flat):
        layout = np.linalg.qr(flat.reshape(items, 2))[0]
        return values @ pdist(layout, "sqeuclidean")

    strongest = strongest_pattern(items, first, second, values, 2)
    assert max(covariation(rng.normal(size=2 * items)) for _ in range(50)) < strongest
    if items == 12:
        assert -minimize(lambda flat: -covariation(flat), rng.normal(size=24)).fun == pytest.approx(strongest)
    twice = strongest_pattern(items, np.tile(first, 2), np.tile(second, 2), np.tile(values, 2), 2)
    assert twice == pytest.approx(2 * strongest)


def test_ratings_too_sparse_for_stress_still_show_their_structure():
    studies = [study_of({"ratings": simulated_ratings(100, 4, 30, 60, seed).table}) for seed in range(4)]
    assert all(analysis.check_structure(study)["found"].item() for study in studies)
    assert not all(analysis.check_structure(study.fitted_by("stress"))["found"].item() for study in studies)
