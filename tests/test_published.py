"""The shape study against its authors' results."""

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis.claims import comparison
from benchmarks.reference import reference_stress


def test_the_ratings_give_the_published_matrices(shapes):
    assert comparison.published_matrices(shapes)["largest_gap"].max() < 1e-9
    assert set(shapes.published.matrices) == {"mean", "median"}


def test_stress_is_at_or_below_the_published_coordinates(shapes, fitted):
    for row in fitted.stress.itertuples():
        assert row.stress == pytest.approx(reference_stress(shapes.dissimilarities, fitted.spaces[row.dimensions]))
        assert row.stress <= reference_stress(shapes.dissimilarities, shapes.published.spaces[row.dimensions])


def joined(shapes, spaces):
    ours = analysis.score_directions(shapes, spaces).directions
    return ours.merge(shapes.published.tables["directions"], on=["feature", "condition", "dimensions", "model"])


def test_published_coordinates_give_all_published_kappas_and_correlations(shapes):
    both = joined(shapes, shapes.published.spaces)
    assert len(both) == 120
    np.testing.assert_allclose(both["kappa_x"], both["kappa_y"], atol=1e-6)
    np.testing.assert_allclose(both["spearman_x"], both["spearman_y"], atol=2e-3)


def test_own_spaces_give_the_published_svm_kappas_from_2d(shapes, fitted):
    both = joined(shapes, fitted.spaces).query("model == 'svm' and dimensions > 1")
    np.testing.assert_allclose(both["kappa_x"], both["kappa_y"], atol=1e-6)


def test_published_coordinates_give_the_published_taus(shapes):
    assert comparison.check_published_taus(shapes) == (10, 10)
    ours = analysis.score_distances(shapes, {}).query("detail == 'attentive'")
    theirs = shapes.published.tables["distances"].query("predictor == 'features'")[:6]
    gaps = np.abs(ours["tau"].to_numpy() - theirs["tau"].to_numpy())
    assert gaps[::2].max() < 1e-5  # fixed weights
    assert gaps[1::2].max() < 0.005  # fitted weights, which depend on the folds


def test_published_coordinates_give_the_published_overlaps_and_explain_the_sizes(shapes):
    regions = analysis.score_regions(shapes, {axes: shapes.published.spaces[axes] for axes in range(1, 6)}).regions
    assert list(regions["overlap"]) == [143, 12, 1, 0, 0]
    assert regions["size"][2] == pytest.approx(0.3863, abs=1e-4)
    np.testing.assert_allclose(regions["overlap_shuffled"][:3], [439.56, 122.13, 6.15], rtol=0.06)
    table = comparison.published_regions(shapes)
    np.testing.assert_allclose(table["size_first_axis"], table["size_published"], atol=1e-5)


def test_noise_ceiling_and_blocks(shapes):
    raters, ceiling = analysis.rater_agreement(shapes)
    assert sorted(raters["block"].value_counts()) == [15, 15, 16, 16]
    np.testing.assert_allclose(ceiling.loc[0, ["lower", "upper"]], [0.46, 0.54], atol=0.005)


def test_the_median_matrix_is_degenerate_in_10d(shapes):
    stress = analysis.fit_spaces(shapes.with_parameters(aggregate="median", dimensions=[3, 10])).stress
    assert stress["stress"][0] <= 0.069351 + 1e-6
    assert list(stress["degenerate"]) == [False, True]


@pytest.fixture(scope="module")
def run(shapes, tmp_path_factory):
    return analysis.Run(shapes.with_parameters(n_resamples=2), tmp_path_factory.mktemp("shapes"))


def test_held_out_kappa_and_chance_match_an_independent_trial(run):
    table = run.table("robustness").query("condition == 'attentive' and dimensions in (2, 3, 10)")
    np.testing.assert_allclose(table["kappa_held_out"], [0.8, 0.67, 0.87, 0.53, 0.93, 0.87, 0.87, 1, 1], atol=0.005)
    by_category = [0.8, 0.67, 0.87, 0.27, 0.87, 0.6, 0.87, 1, 0.93]
    np.testing.assert_allclose(table["kappa_held_out_category"], by_category, atol=0.005)
    np.testing.assert_allclose(table["kappa_chance"], [0.35, 0.39, 0.61] * 3, atol=0.02)


def test_verdicts(run):
    claims = run.table("claims")
    assert list(claims["verdict"]) == ["holds"] * 8 + ["not judged"]
    assert list(claims["verdict_held_out"][:7]) == ["holds"] * 3 + ["fails"] * 2 + ["not judged", "holds"]
    assert claims["published"][8] == "features 0.354, pixels 0.315"


def test_verdicts_follow_the_tables(run):
    names = ("stress", "dimensionality", "distances", "directions", "named_coordinates")
    tables = {name: run.table(name) for name in names}
    tables["directions"] = tables["directions"].assign(kappa=0.9)
    tables["named_coordinates"] = tables["named_coordinates"].assign(position=lambda table: -table["position"])
    verdicts = analysis.judge_claims(run.study, **tables)["verdict"]
    assert list(verdicts[:6]) == ["fails", "holds", "fails", "holds", "fails", "fails"]


def test_the_committed_claims_are_current(run):
    from tests.made import ROOT

    pd.testing.assert_frame_equal(analysis.read_table(ROOT / "reports/headline/claims.csv"), run.table("claims"))
