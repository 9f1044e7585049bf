"""Groups of simulated raters, with one space or with a known stretch."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

import analysis
from analysis.report import groups as sentences
from analysis.stats.two_samples import holm, p_same_mean
from benchmarks.groups import Group, outcome, simulated_groups

CLEAR = (Group(24, 300, 0.25), Group(16, 300, 0.25))
SMALL = simulated_groups((Group(3, 60, 0.3), Group(2, 60, 0.3)), 1, 0, items=8)[0]
RATINGS = SMALL.pop("ratings")
TABLE = RATINGS[["rater", "group"]].drop_duplicates()
EXPECTED = {"a0": "a", "a1": "a", "a2": "a", "b0": "b", "b1": "b"}


def study_of(ratings=RATINGS, **keys):
    return analysis.make_study(ratings=ratings, **SMALL, **keys)


def fitted(entries, **keys):
    study = analysis.make_study(**entries, **keys, parameters={"dimensions": [3], "n_init": 4, "n_permutations": 199})
    return study, analysis.fit_spaces(study).spaces[3]


def test_groups_from_a_column_or_a_table(tmp_path):
    plain = RATINGS.drop(columns="group")
    assert study_of().groups.to_dict() == EXPECTED
    assert study_of(RATINGS.rename(columns={"group": "sight"}), columns={"group": "sight"}).groups.to_dict() == EXPECTED
    assert study_of(plain, raters=TABLE.assign(rater=TABLE["rater"].str.upper())).groups.to_dict() == EXPECTED
    assert study_of(RATINGS.assign(group=(RATINGS["group"] == "b") + 1)).groups.nunique() == 2
    assert study_of(columns={"group": ""}).groups is None
    for rater, own in RATINGS.groupby("rater"):
        own.drop(columns="rater").to_csv(tmp_path / f"{rater}.csv", index=False)
    assert list(study_of(tmp_path).groups) == list(study_of(tmp_path, raters=TABLE).groups) == list(EXPECTED.values())


def test_a_group_that_varies_within_raters_is_unused_unless_it_is_named():
    varying = RATINGS.assign(group=np.where(np.arange(len(RATINGS)) % 7, "x", "y"))
    assert study_of(varying).groups is None
    with pytest.raises(analysis.StudyError, match="the rater 'a0' is in the groups 'y' and 'x'"):
        study_of(varying, columns={"group": "group"})


def test_a_group_of_one_and_a_rater_in_two_are_named():
    with pytest.raises(analysis.StudyError, match="the group 'c' has only one rater"):
        study_of(raters=TABLE.assign(group=list("aacbb")))
    with pytest.raises(analysis.StudyError, match="the rater 'a0' is in the groups 'a' and 'b'"):
        study_of(raters=pd.concat([TABLE, TABLE[:1].assign(group="b")]))
    study = study_of(RATINGS.assign(group=RATINGS["group"].mask(RATINGS["rater"] == "a2", "a2")))
    assert "the group 'a2' has only one rater" in " ".join(study.notes).lower()
    assert "a2" not in " ".join(study.shared_notes)
    assert study.groups.count() == 4


@pytest.mark.parametrize("task", ["ratings", "choices"])
def test_a_stretch_is_found_named_and_seen_in_the_raters(task):
    entries, truth = simulated_groups(CLEAR, 0.6, 0, task)
    study, space = fitted(entries, features=truth.set_axis(["hue", "size", "age"], axis=1))
    groups = analysis.compare_groups(study, space).groups
    assert groups["p_value"].item() <= 0.01
    assert groups["correlation"].item() < groups["if_alike"].item()
    stretches, positions = analysis.stretch_groups(study, space)
    first = stretches.iloc[0]
    assert first["low"] < 0.6 < first["high"] < 0.8
    assert "the direction of hue" in " ".join(sentences.comparison(groups, stretches, positions))
    for without_groups in (False, True):
        own = fitted(entries, columns={"group": ""})[0] if without_groups else study
        weights, axes = analysis.weigh_raters(own, space)
        assert abs(axes[axes["axis"] == 1].set_index("item")["position"].corr(truth[0])) > 0.9
        medians = weights[weights["axis"] == 1].groupby(weights["rater"].str[0])["weight"].median()
        assert medians["b"] / medians["a"] == pytest.approx(0.6, abs=0.12)


def test_one_item_that_a_group_places_elsewhere_is_found_and_listed_first():
    entries, _ = simulated_groups(CLEAR, 1, 1)
    table = entries["ratings"]
    ends = table.loc[table["group"] == "b", ["item_a", "item_b"]]
    table.loc[ends.index, ends.columns] = ends.replace({"i0": "i1", "i1": "i0"})
    groups, _, moves = analysis.compare_groups(*fitted(entries))
    assert groups["p_value"].item() <= 0.01
    assert set(moves["item"][:2]) == {"i0", "i1"}


def test_of_three_groups_only_the_odd_one_differs():
    groups = analysis.compare_groups(*fitted(simulated_groups((CLEAR[0], CLEAR[1], CLEAR[1]), 0.5, 2)[0])).groups
    assert sentences.differing(groups)[["group_a", "group_b"]].to_numpy().tolist() == [["a", "c"], ["b", "c"]]


@pytest.mark.parametrize("task", ["ratings", "choices", "sorts"])
def test_a_small_noisy_group_with_another_scale_is_not_called_different(task):
    p_values = [outcome((Group(16, 150, 0.3), Group(6, 60, 0.7, 0.9)), 1, seed, task)[0] for seed in range(12)]
    assert np.count_nonzero(np.array(p_values) <= 0.05) <= 2
    assert np.median(p_values) > 0.2


def test_the_test_holds_its_level_where_noise_differs_and_agrees_with_welch():
    rng = np.random.default_rng(0)
    is_first = np.arange(40) < 10
    noise = np.where(is_first, 3, 1)[:, None]
    p_values = [p_same_mean([noise * rng.normal(size=(40, 30))], np.ones(40), is_first, 99, rng) for _ in range(300)]
    assert 0.02 <= np.mean(np.array(p_values) <= 0.05) <= 0.08
    values = rng.normal(size=40) + 0.7 * is_first
    welch = ttest_ind(values[is_first], values[~is_first], equal_var=False).pvalue
    assert p_same_mean([values[:, None]], np.ones(40), is_first, 4999, rng) == pytest.approx(welch, abs=0.03)
    assert list(holm(np.array([0.04, 0.01, 0.03]))) == pytest.approx([0.06, 0.03, 0.06])


def test_a_line_and_a_group_that_leaves_items_out_stop_nothing(tmp_path):
    thin = RATINGS[(RATINGS["group"] == "a") | ~RATINGS[["item_a", "item_b"]].isin(["i0"]).any(axis=1)]
    run = analysis.Run(study_of(thin, parameters={"dimensions": [1]}), tmp_path)
    assert np.isnan(run.table("groups")["correlation"].item())
    assert 0 < run.table("groups")["p_value"].item() <= 1
    assert len(run.table("stretches")) == len(run.table("rater_weights")) == 0


@pytest.mark.parametrize(
    ("groups", "task"),
    [
        ((Group(20, 100, 0.2, pairs=(0, 0.5)), Group(20, 100, 0.2, pairs=(0.5, 1))), "ratings"),
        ((Group(20, 100, 0.2, pairs=(0, 0.5)), Group(20, 100, 0.2, pairs=(0.5, 1))), "choices"),
        ((Group(20, 200, 0.2), Group(20, 200, 0.2, steepness=20)), "ratings"),
    ],
)
@pytest.mark.slow
def test_a_space_that_is_too_small_does_not_part_groups_with_other_pairs_or_an_extreme_style(groups, task):
    p_values = np.array([outcome(groups, 1, seed, task, items=12, axes=6)[0] for seed in range(10)])
    assert np.count_nonzero(p_values <= 0.05) <= 1


def test_a_group_that_had_the_scale_backwards_sees_nothing_differently():
    entries, _ = simulated_groups((CLEAR[1], CLEAR[1]), 1, 0)
    table = entries["ratings"]
    table["rating"] = table["rating"].where(table["group"] == "a", 8 - table["rating"])
    assert analysis.compare_groups(*fitted(entries)).groups["p_value"].item() > 0.05


def test_too_few_raters_are_said_to_be_so():
    study, space = fitted({"ratings": RATINGS, **SMALL})
    said = sentences.comparison(analysis.compare_groups(study, space).groups, *analysis.stretch_groups(study, space))
    assert "too few raters" in said[0]


def test_marks_for_no_group_and_the_setting_for_none():
    plain = RATINGS.drop(columns="group")
    assert study_of(plain, raters=TABLE.assign(group=["#N/A", "none", "none", "b", "b"])).groups.count() == 4
    assert "a blank or NA" in " ".join(study_of(RATINGS.replace({"group": {"b": "NA"}})).notes)
    assert study_of(plain, raters=TABLE, columns={"group": ""}).groups is None
    with pytest.raises(analysis.StudyError, match="no column 'sight'"):
        study_of(plain, raters=TABLE, columns={"group": "sight"})
