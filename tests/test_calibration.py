"""The statistics, on simulated data whose truth is known."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.svm import LinearSVC

import analysis
from analysis.hyperplanes.learners import learner_scores
from analysis.stats.held_out import held_out_scores
from analysis.stats.hulls import overlap_and_spread
from analysis.stats.permutations import category_permutations, plain_p_values
from analysis.steps.dimensionality import chosen_dimensions
from analysis.steps.spaces import as_space
from tests.made import study_of, tables


@pytest.mark.slow
def test_random_features_stay_within_the_family_wise_error():
    study, rng, tests = study_of(tables(40), n_permutations=99), np.random.default_rng(0), []
    points = rng.normal(size=(40, 5))
    spaces = {axes: as_space(points[:, :axes], study.items) for axes in (1, 3, 5)}
    for seed in range(200):
        features = pd.DataFrame(rng.normal(size=(40, 2)), study.items, study.features.columns)
        random = replace(study, features=features, attributes=None).with_parameters(seed=seed)
        tests.append(analysis.score_robustness(random, spaces, n_jobs=1))
    assert 0.005 <= np.mean([(table["p_value"] < 0.05).any() for table in tests]) <= 0.08
    assert np.mean([(table["p_uncorrected"] < 0.05).any() for table in tests]) > 0.08
    assert np.mean([table["kappa_held_out"] for table in tests]) < 0.01
    assert np.mean([table["kappa"] - table["kappa_chance"] for table in tests]) == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("axes", [2, 3, 4])
def test_a_planted_dimensionality_and_its_directions_are_found(axes, tmp_path):
    run = analysis.Run(
        study_of(tables(40, axes, seed=axes), dimensions=range(1, 7), n_init=16, n_resamples=10), tmp_path
    )
    assert chosen_dimensions(run.table("dimensionality")) == axes
    planted = run.table("robustness").query("dimensions == @axes")
    assert planted["kappa_held_out"].min() >= 0.8
    assert planted["p_value"].max() < 0.05
    assert planted["kappa_low"].min() > 0.8
    assert (run.table("angles").query("dimensions == @axes")["angle"] - 90).abs().max() < 35


def test_a_degenerate_space_is_never_chosen():
    taus = pd.DataFrame({"dimensions": [1, 1, 2, 2], "tau": [0.4, 0.5, 0.9, 0.9]})
    stress = pd.DataFrame({"dimensions": [1, 2], "degenerate": [False, True]})
    assert chosen_dimensions(analysis.choose_dimensions(taus, stress)) == 1
    assert chosen_dimensions(analysis.choose_dimensions(taus, stress.assign(degenerate=True))) is None


def test_held_out_scores_equal_scikit_learns_and_ignore_the_held_out_label():
    rng, scorer = np.random.default_rng(0), partial(learner_scores, "svm")
    points, labels, folds = rng.normal(size=(30, 4)), rng.choice([-1, 1], (30, 1)), np.arange(30) // 5
    scores = held_out_scores(points, labels, folds, scorer)
    peer = LinearSVC(dual=False, tol=1e-12)
    expected = cross_val_predict(
        peer, points, labels[:, 0], groups=folds, cv=LeaveOneGroupOut(), method="decision_function"
    )
    np.testing.assert_allclose(scores[:, 0], expected, atol=1e-5)
    labels[:5] *= -1
    np.testing.assert_allclose(held_out_scores(points, labels, folds, scorer)[:5], scores[:5], atol=1e-9)


def test_category_permutations_move_whole_categories():
    categories = np.random.default_rng(0).permutation(np.arange(20) % 4)
    permutations = category_permutations(categories, 50, np.random.default_rng(1))
    assert (np.sort(permutations) == np.arange(20)).all()
    donors = categories[permutations][:, categories == 0]
    assert (donors == donors[:, :1]).all()
    assert set(donors[:, 0]) == {0, 1, 2, 3}


def test_the_category_test_holds_its_level_with_unequal_categories():
    rng, categories, rejected = np.random.default_rng(0), np.repeat(np.arange(8), [4, 20, 4, 10, 8, 4, 6, 4]), []
    for _ in range(600):
        one, other = rng.normal(size=(2, 8))[:, categories] + rng.normal(scale=0.3, size=(2, 60))
        rejected.append(plain_p_values(one @ other, other[category_permutations(categories, 99, rng)] @ one) <= 0.05)
    assert 0.02 < np.mean(rejected) < 0.075


def test_the_svm_stands_in_where_there_is_no_hard_margin():
    frames = tables(40)
    frames["features"]["noise"] = np.random.default_rng(1).normal(size=40)
    study = study_of(frames, dimensions=2, learner="hard-margin")
    table = analysis.score_directions(study, analysis.fit_spaces(study).spaces).directions.set_index(
        ["model", "feature"]
    )
    assert list(table["svm_stands_in"]["hard-margin"]) == [False, False, True]
    assert table["kappa"]["hard-margin", "noise"] == table["kappa"]["svm", "noise"]


@given(seed=st.integers(0, 10**6), axes=st.integers(1, 5), size=st.integers(1, 25), on_grid=st.booleans())
def test_hulls_agree_with_linear_programming(seed, axes, size, on_grid):
    points = np.random.default_rng(seed).normal(size=(size + 8, axes)) * np.r_[[1] * size, [0.5] * 8][:, None]
    points = points.round() if on_grid else points  # many on a face, or on each other
    system = np.r_[points[:size].T, np.ones((1, size))]
    inside = sum(linprog(np.zeros(size), A_eq=system, b_eq=np.r_[point, 1]).success for point in points[size:])
    assert overlap_and_spread(points[None], np.array([0, size, size + 8]))[0, 0, 0] == inside


def test_resampled_ellipses_grow_with_rater_noise(tmp_path):
    sizes = []
    for noise in (0.2, 0.8):
        run = analysis.Run(study_of(tables(20, raters=12, noise=noise), dimensions=2, n_resamples=40), tmp_path)
        sizes.append(np.sqrt(run.table("ellipses")["var_1"].mean()))
        check = run.table("warm_start_check")
        assert check["spread_warm"][0] == pytest.approx(check["spread_cold"][0], rel=0.1)
    assert sizes[1] / sizes[0] == pytest.approx(4, rel=0.35)


def test_fitted_weights_find_the_feature_that_matters():
    frames = tables(30, axes=1)
    alone = analysis.score_distances(study_of(frames), {})["tau"][0]
    frames["features"]["noise"] = np.random.default_rng(1).normal(scale=5, size=30)
    frames["features"]["copy"] = frames["features"]["noise"]
    frames["features"]["flat"] = np.r_[[1e3] * 26, [1e3 + 1e-6] * 4]
    taus = analysis.score_distances(study_of(frames), {}).set_index(["metric", "weights"])["tau"]
    assert taus["Euclidean", "fitted"] > alone - 0.05 > 0.5 > taus["Euclidean", "fixed"]
