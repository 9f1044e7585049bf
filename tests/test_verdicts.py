"""The default verdicts, on simulated studies whose truth is known. `make bench ARGS=verdicts` runs many more."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

import analysis
from analysis.report import findings
from analysis.stats.trends import score_trends
from analysis.steps import regions
from analysis.steps.held_out import p_held_out_above
from analysis.steps.spaces import as_space
from analysis.study.settings import Parameters
from benchmarks.calibration import NOISES, SIZES, default_verdicts, noise_study, planted_study
from tests.made import study_of, tables, write_study

QUICK = {"n_init": 2, "n_permutations": 99, "dimensions": [1, 2]}
DISTANCE = "Distance tracks dissimilarity"


@pytest.mark.parametrize("items", SIZES)
@pytest.mark.slow
def test_at_most_one_study_of_noise_in_twenty_has_a_claim_that_holds(items):
    claims = [default_verdicts(noise_study(items, seed, NOISES[seed % 4]), **QUICK, seed=seed) for seed in range(20)]
    assert sum(table.isin(["holds", "weak"]).any(axis=None) for table in claims) <= 1


@pytest.mark.parametrize("items", SIZES)
def test_planted_structure_is_found(items):
    claims = default_verdicts(tables(items, noise=0.4), n_init=16)
    expected = [DISTANCE, "f0 is a direction"]
    if items >= 12:  # the held-out pairs of eight items are too few to ask for the second dimension
        expected += ["f1 is a direction"]
    if items >= 20:  # the categories of fewer items have too few ways to be shuffled
        expected += ["Categories are more compact than chance", "Categories overlap less than chance"]
    assert set(claims.loc[expected, "verdict"]) == {"holds"}


@pytest.mark.slow
def test_a_hundred_random_features_in_a_real_space_are_no_directions():
    claims = [default_verdicts(planted_study(20, seed, real_labels=False), **QUICK) for seed in range(5)]
    assert [table["verdict"][DISTANCE] for table in claims] == ["holds"] * 5
    assert set(pd.concat(claims)["verdict"].filter(like="direction")) == {"not shown"}


def test_raters_with_one_rating_each_still_show_structure():
    frames = tables(15, raters=2)
    frames["ratings"]["rater"] = np.arange(len(frames["ratings"]))
    assert analysis.check_structure(study_of(frames))["found"][0]


def test_the_trend_test_agrees_with_the_f_test_even_where_blanks_follow_the_space():
    rng, frames = np.random.default_rng(1), tables(40)
    points = frames["features"][["f0", "f1"]].to_numpy()
    rated = np.linalg.norm(points, axis=1) > 1
    values = np.where(rated, 0.3 * points[:, 0] + rng.normal(size=40), np.nan)
    values[rated] = stats.rankdata(values[rated])
    design = np.c_[points, np.ones(40)][rated]
    r2 = 1 - np.linalg.lstsq(design, values[rated])[1][0] / (values[rated].var() * rated.sum())
    found_r2, found_p = score_trends(points, values[:, None], 20_000, rng)
    assert found_r2[0] == pytest.approx(r2)
    assert found_p[0] == pytest.approx(stats.beta.sf(r2, 1, (rated.sum() - 3) / 2), abs=0.015)


@pytest.mark.slow
def test_held_out_tau_seldom_beats_zero_on_noise():
    lowest = []
    for seed in range(300):
        study = study_of(noise_study(12, seed), n_init=2, level="ordinal", seed=seed, dimensions=[1, 2])
        taus = analysis.held_out_pairs(study, n_jobs=1).groupby("dimensions")["tau"].mean()
        lowest.append(p_held_out_above(study, taus.max(), 0))
    assert np.mean(np.array(lowest) <= 0.05) <= 0.08
    assert np.mean(np.array(lowest) <= 0.5) > 0.25


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    frames, rng = tables(80, raters=2, noise=0.8), np.random.default_rng(5)
    frames["features"]["faint"] = frames["features"]["f0"] + rng.normal(scale=3, size=80)
    frames["features"]["random"] = rng.normal(size=80)
    study = study_of(frames, dimensions=[1, 2, 3], n_init=8, n_resamples=2)
    return analysis.Run(study, tmp_path_factory.mktemp("graded"))


def test_a_weak_direction_is_told_from_one_not_shown(graded):
    claims = graded.table("claims").set_index("claim").filter(like="direction", axis=0)
    assert list(claims["verdict"]) == list(claims["verdict_held_out"]) == ["holds", "holds", "weak", "not shown"]
    assert [heading[:4] for heading, _ in findings.verdicts(claims.reset_index(), graded.study)] == [
        "Hold",
        "Weak",
        "Not ",
    ]


def test_good_features_do_not_count_against_the_space(graded):
    claims = graded.table("claims").set_index("claim")
    assert list(claims.loc[DISTANCE, ["verdict", "verdict_held_out"]]) == ["holds", "holds"]
    assert claims["verdict"]["The space predicts dissimilarity better than the features"] == "not shown"


def test_the_claims_on_categories_give_their_size(graded):
    row = graded.table("regions").set_index("dimensions").loc[2]
    effects = graded.table("claims").set_index("claim")["effect"].filter(like="Categories")
    assert list(effects) == [
        f"{1 - row['size'] / row['size_shuffled']:.0%} smaller",
        f"{1 - row['overlap'] / row['overlap_shuffled']:.0%} less in 2-D",
    ]


def test_too_few_permutations_are_refused_and_the_fewest_can_pass(monkeypatch):
    for too_few in (19, 98):
        with pytest.raises(analysis.StudyError, match=r"n_permutations.*at least 99"):
            study_of(tables(), n_permutations=too_few)
        with pytest.raises(analysis.StudyError, match="at least 99"):
            study_of(tables()).with_parameters(n_permutations=too_few)
    monkeypatch.setattr(regions, "_HULL_WORK", 0)  # as in a very large study
    for permutations in (99, Parameters().n_permutations):
        claims = default_verdicts(tables(40), n_init=4, n_permutations=permutations)
        assert set(claims["verdict"].filter(regex="Categories|direction")) == {"holds"}


def test_a_claims_file_sets_its_own_fewest_permutations(tmp_path, monkeypatch):
    claim = '[[claims]]\nclaim = "c"\nregions = { size_in = 2, overlap_in = [], p_below = %s }'
    folder = write_study(tmp_path, tables(40), 'claims = "claims.toml"')
    (folder / "claims.toml").write_text(claim % 0.05)
    analysis.load_study(folder, n_permutations=20)
    with pytest.raises(analysis.StudyError, match="at least 20"):
        analysis.load_study(folder, n_permutations=19)
    (folder / "claims.toml").write_text(claim % 0.002)
    monkeypatch.setattr(regions, "_HULL_WORK", 0)
    study = analysis.load_study(folder)
    space = as_space(study.features.to_numpy(), study.items)
    assert analysis.score_regions(study, {2: space}).regions["size_p"][0] < 0.002


def with_an_outlier(distance):
    frames = tables(16, raters=3, noise=0.2)
    others = frames["features"]["item"]
    far = pd.DataFrame({"item_a": "hammer", "item_b": others, "rater": "r0", "rating": distance})
    return frames | {"ratings": pd.concat([frames["ratings"], far])}


@pytest.mark.parametrize(("distance", "level"), [(7, "interval"), (98.5, "ranks")])
@pytest.mark.parametrize("method", ["stress", "likelihood"])
def test_one_outlier_decides_no_verdict(distance, level, method, tmp_path):
    frames = with_an_outlier(distance)
    frames["ratings"]["rating"] *= 1.01  # so that no whole number looks like a code
    run = analysis.Run(study_of(frames, method=method, n_init=16, n_resamples=4), tmp_path)
    assert set(run.table("stress")["level"]) == {level if method == "stress" else "ordinal"}
    assert not run.table("stress")["degenerate"].any()
    assert set(run.table("item_stress").query("apart")["item"]) == {"hammer"}
    claims = run.table("claims").set_index("claim")
    assert set(claims["verdict"].filter(regex="Distance|compact|direction")) == {"holds"}
    assert run.table("robustness")["kappa_low"].max() > 0.8  # so the resamples did not collapse either


@pytest.mark.parametrize("claims", ["", '[[claims]]\nclaim = "c"\nkappa = [{ dimensions = 2, at_least = 0.8 }]'])
def test_a_level_that_was_asked_for_is_kept_and_its_degenerate_spaces_judge_nothing(claims, tmp_path):
    (tmp_path / "claims.toml").write_text(claims)
    folder = write_study(tmp_path, with_an_outlier(7), 'claims = "claims.toml"' if claims else "")
    table = analysis.Run(analysis.load_study(folder, level="ordinal", n_resamples=2, **QUICK), tmp_path).table("claims")
    assert {*table["verdict"], *table["verdict_held_out"]} == {"not judged"}
    assert table["rerun"].str.contains("degenerate").all()


def test_outliers_with_contrary_features_and_categories_spoil_no_test():
    frames = with_an_outlier(9)
    frames["features"].loc[16] = ["hammer", -3, 3]
    frames["items"].loc[16] = ["hammer", "x"]
    verdicts = default_verdicts(frames, n_init=16)["verdict"]
    assert verdicts["Categories are more compact than chance"] == "holds"
    assert set(verdicts.filter(like="direction")) <= {"holds", "weak"}


def test_one_odd_item_among_noise_is_no_structure():
    frames = with_an_outlier(9)
    ratings = frames["ratings"]
    noise = np.random.default_rng(0).integers(1, 6, len(ratings))
    frames["ratings"] = ratings.assign(rating=np.where(ratings["item_a"] == "hammer", 6, noise))
    assert "holds" not in set(default_verdicts(frames, n_init=16)["verdict"])


@pytest.mark.parametrize("items", [6, 7])
def test_a_few_items_on_a_plane_show_structure(items):
    studies = [study_of({"ratings": tables(items, noise=0.02, seed=seed)["ratings"]}) for seed in range(3)]
    assert all(analysis.check_structure(study)["found"][0] for study in studies)


def test_conditions_that_run_opposite_ways_are_no_direction():
    frames = tables(30)
    kids = frames["features"].assign(condition="kids")
    frames["features"] = pd.concat([kids, kids.assign(condition="adults", f0=-10 * kids["f0"])])
    claims = default_verdicts(frames, **QUICK).filter(like="direction", axis=0)
    assert list(claims["verdict"]) == ["not shown", "holds"]
    assert list(claims["note"]) == ["Its conditions adults and kids run opposite ways (r = -1.00).", ""]


def test_exact_distances_do_not_lose_their_last_dimension():
    frames = tables(20, axes=3, raters=1)
    frames["ratings"]["rating"] = pdist(frames["features"].iloc[:, 1:])
    claims = default_verdicts(frames, n_init=16)
    assert claims["criterion"]["f2 is a direction"].startswith("in 3-D")
    assert set(claims["verdict"].filter(like="direction")) == {"holds"}


def test_sound_ratings_keep_the_ordinal_level(shapes):
    stress = analysis.fit_spaces(shapes.with_parameters(level="auto", aggregate="median", n_init=16)).stress
    assert stress["degenerate"].iloc[-1]
    assert set(stress["level"]) == {"ordinal"}


def test_the_ranks_level_is_an_interval_fit_to_the_ranks(shapes):
    matrix, points = shapes.dissimilarities.to_numpy(), shapes.published.spaces[3].to_numpy()
    upper = np.triu_indices(60, 1)
    ranks = np.zeros((60, 60))
    ranks[upper] = stats.rankdata(matrix[upper])
    assert analysis.stress(matrix, points, "ranks") == pytest.approx(analysis.stress(ranks, points, "interval"))
