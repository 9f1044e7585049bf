"""The choice of a dimensionality, the regions and the raters needed, on simulated studies whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import analysis
from analysis.report import findings, sampling
from analysis.stats.resamples import drawn_parts, error_covariances
from analysis.steps.dimensionality import chosen_dimensions, focus_dimensions
from analysis.steps.spaces import fitted_model
from benchmarks.calibration import noise_study
from benchmarks.ratings import simulated_ratings
from benchmarks.sampling import chosen, complete_ratings, coverage, planned_and_reached, sparse
from tests.made import study_of, tables

FOUND = pd.DataFrame({"found": [True]})


def choice_from(means, wobble=0.0, pairs=10_000):
    folds = pd.DataFrame({"fold": range(1, 6), "shared": [-0.05, 0.05, 0, 0.02, -0.02], "sign": [1, -1, 0, 1, -1]})
    table = folds.merge(pd.DataFrame({"dimensions": range(1, len(means) + 1), "mean": means}), how="cross")
    table["tau"] = table["mean"] + table["shared"] + wobble * table["sign"] * (table["dimensions"] == len(means))
    stress = pd.DataFrame({"dimensions": range(1, len(means) + 1), "degenerate": False})
    return analysis.choose_dimensions(table.assign(pairs=pairs), stress)


def test_the_rule_for_a_dimensionality():
    clear = choice_from([0.4, 0.48, 0.5])  # what a fold's pairs do to every space alike hides no gain
    assert (chosen_dimensions(clear), clear["close"].any()) == (3, False)
    assert "close call" not in findings.dimensionality(clear, FOUND)
    assert chosen_dimensions(choice_from([0.4, 0.48, 0.5], wobble=0.05)) == 2
    close = choice_from([0.4, 0.492, 0.496, 0.499, 0.5])
    assert (chosen_dimensions(close), list(close.loc[close["close"], "dimensions"])) == (3, [2, 4])
    assert "about as well in 2-D and 4-D" in findings.dimensionality(close, FOUND)
    none = choice_from([0.1, 0.12, 0.11], pairs=20)
    assert (chosen_dimensions(none), focus_dimensions(none)) == (None, 2)
    assert findings.dimensionality(none, FOUND).startswith("No dimensionality is chosen")


@pytest.mark.parametrize("method", ["likelihood", "stress"])
def test_noise_has_no_dimensionality(method, tmp_path):
    for seed in range(4):
        study = study_of(noise_study(20, seed), method=method, dimensions=[1, 2, 3], n_init=4)
        assert not analysis.Run(study, tmp_path).table("dimensionality")["chosen"].any()


def test_the_choice_is_the_truth_whatever_the_seed():
    made = simulated_ratings(60, 3, 40, 150, 1)
    assert {chosen(made, dimensions=[2, 3, 4, 5], n_init=4, seed=seed) for seed in range(4)} == {3}


@pytest.mark.parametrize("method", ["likelihood", "stress"])
@pytest.mark.parametrize("design", ["sparse", "small blocks"])
@pytest.mark.slow
def test_the_regions_hold_about_95_in_100_true_positions(design, method):
    made = [
        simulated_ratings(40, 2, 30, 80, seed) if design == "sparse" else complete_ratings(30, 2, 12, seed, blocks=4)
        for seed in range(8)
    ]
    held = np.mean([coverage(one, method=method, n_init=16, n_resamples=20) for one in made])
    assert 0.9 <= held <= (0.98 if method == "likelihood" else 0.995)  # stress suffers more from halving three raters


def test_halves_vary_as_much_as_a_mean_does():
    """The textbook variance of a stratified mean, in blocks as small as two, where a plain bootstrap gives half."""
    rng, blocks = np.random.default_rng(0), np.repeat(np.arange(20), 2)
    values = rng.normal(size=(40, 500, 2)) + 5 * rng.normal(size=(20, 1, 1))[blocks]
    halves = np.array([values[drawn_parts(blocks, 2, rng) == 0].mean(axis=0) for _ in range(100)])
    found = error_covariances(halves - values.mean(axis=0), free_raters=20)
    np.testing.assert_allclose(found.mean(axis=0), np.eye(2) / 40, atol=0.0015)


@given(sizes=st.lists(st.integers(1, 9), min_size=1, max_size=8), parts=st.integers(2, 8), seed=st.integers(0, 99))
def test_parts_are_even_in_all_and_in_every_block(sizes, parts, seed):
    rng = np.random.default_rng(seed)
    blocks = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    part = drawn_parts(blocks, parts, rng)
    for own in (part, *(part[blocks == block] for block in range(len(sizes)))):
        assert np.ptp(np.bincount(own, minlength=parts)) <= 1


def test_raters_who_share_no_pair_get_intervals_unless_a_half_falls_apart(tmp_path):
    frames = tables(12, raters=1)
    frames["ratings"]["rater"] = np.arange(66) % 6
    run = analysis.Run(study_of(frames, dimensions=2, n_resamples=10), tmp_path)
    assert (run.table("ellipses")["var_1"] > 0).sum() == 12

    frames["ratings"] = frames["ratings"].query("item_a == 'i0' or item_a == 'i1' and item_b == 'i2'")
    frames["ratings"]["rater"] = range(12)
    run = analysis.Run(study_of(frames, n_resamples=10), tmp_path)
    assert run.table("robustness")["kappa_low"].isna().all()
    assert "holds all items together" in sampling.raters_needed(*analysis.plan_raters(run.study, 1), 12)


@pytest.mark.slow
def test_a_pilot_foretells_what_more_raters_reach():
    found = np.mean([planned_and_reached(sparse(60, 3, 20, 120), seed) for seed in range(4)], axis=0)
    planned_now, now, planned_later, later, _, reached = found
    assert planned_now == pytest.approx(now, abs=0.03)
    assert planned_later == pytest.approx(later, abs=0.015)
    assert 0.94 < reached < 0.98


@pytest.mark.parametrize("method", ["likelihood", "stress"])
def test_no_number_of_raters_is_promised_for_noise(method):
    for seed in range(3):
        recovery, needed = analysis.plan_raters(study_of(noise_study(20, seed), method=method), 2)
        assert recovery["measured"].all()
        assert "hardly agree" in sampling.raters_needed(recovery, needed, 8)


def test_an_item_that_was_rated_once_gets_a_wide_region(tmp_path):
    frames = tables(11, raters=5)
    table = frames["ratings"]
    has_last = table["item_b"] == "i10"
    frames["ratings"] = pd.concat([table[~has_last], table[has_last][:1]])
    for method in ("likelihood", "stress"):
        ellipses = analysis.Run(study_of(frames, method=method, dimensions=2), tmp_path).table("ellipses")
        sizes = ellipses.set_index("item").eval("var_1 + var_2")
        assert sizes["i10"] > 0.3 > 5 * sizes.drop("i10").median()


def test_one_rater_who_did_the_task_gives_no_intervals(tmp_path):
    frames = tables(10, raters=2)
    frames["ratings"].loc[frames["ratings"]["rater"] == "r1", "rating"] = 2.0
    run = analysis.Run(study_of(frames, dimensions=2), tmp_path)
    assert not len(run.table("ellipses"))
    assert "cannot be told" in sampling.raters_needed(run.table("recovery"), run.table("raters_needed"), 2)


def test_flagged_raters_hide_neither_the_structure_nor_the_dimensionality(tmp_path):
    frames, rng = tables(14, raters=7), np.random.default_rng(0)
    table = frames["ratings"]
    is_reversed, is_guessing = table["rater"].isin(["r0", "r1"]), table["rater"].isin(["r2", "r3"])
    table.loc[is_reversed, "rating"] = 4 - table.loc[is_reversed, "rating"]
    table.loc[is_guessing, "rating"] = rng.uniform(-1, 5, is_guessing.sum()).round(2)
    run = analysis.Run(study_of(frames, n_init=16), tmp_path)
    assert list(run.table("raters")["flag"]) == ["reversed"] * 2 + ["random"] * 2 + [""] * 3
    assert run.table("structure")["found"].item()
    assert chosen_dimensions(run.table("dimensionality")) == 2
    assert run.table("recovery")["recovery"].is_monotonic_increasing
    assert (run.table("stress")["starts_agreeing"] <= 16).all()
    by_stress = analysis.Run(run.study.fitted_by("stress"), tmp_path).table("dimensionality")
    assert by_stress["tau_screened"].equals(by_stress["tau_held_out"])


def test_raters_with_very_unequal_shares_get_no_projection():
    table = tables(14, raters=5)["ratings"]
    table = table[(table["rater"] == "r0") | (np.random.default_rng(0).random(len(table)) < 0.1)]
    assert not len(analysis.plan_raters(study_of({"ratings": table}), 2).raters_needed)
    with pytest.raises(analysis.StudyError, match="one space at a time"):
        analysis.plan_raters(study_of({"ratings": table}), [1, 2])


@pytest.mark.parametrize("method", ["stress", "likelihood"])
def test_a_refit_from_a_larger_space_is_as_good_as_one_by_itself(method):
    model = fitted_model(study_of(tables(items=40, axes=6, raters=6), method=method, dimensions=[2]))
    together = model.refit(dict.fromkeys([2, 5, 6, 7], 1), seed=0)
    assert list(together) == [2, 5, 6, 7]
    for axes, fit in together.items():
        assert fit.points.shape == (40, axes)
        assert fit.stress < 1.02 * model.refit({axes: 16}, seed=0)[axes].stress
