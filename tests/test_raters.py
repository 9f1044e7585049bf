"""Raters who did not do the task are named to the owner, numbered on the page, and can be left out."""

import re
import tomllib

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis.report.methods import methods_paragraph
from analysis.report.opening import opening_cautions
from benchmarks.ratings import likelihood_fit, simulated_ratings
from tests.made import shape_space, study_of, tables, write_study


@pytest.fixture
def ratings():
    """The raters p00, p01 and p02 are reversed, random and constant."""
    table = simulated_ratings(20, 2, 30, 80).table
    return table.assign(rater=table["rater"].map("p{:02}".format))


def test_flags_reach_the_table_and_the_top_of_the_page(ratings, tmp_path):
    run = analysis.Run(study_of({"ratings": ratings}, dimensions=2, n_init=2), tmp_path)
    (caution,) = opening_cautions(run)
    assert (
        list(analysis.read_table(tmp_path / "tables/raters.csv")["flag"])
        == ["reversed", "random", "constant"] + [""] * 27
    )
    assert caution.startswith(
        "Of the 30 raters, 1 ran opposite to the others, as if they had the scale backwards (number 1); 1 agreed with"
        " the others no better than chance (number 2); 1 gave the same rating throughout (number 3). The fit weighs"
    )
    slopes = re.search(r"is (\S+) for the reversed, (\S+) for the random and (\S+) for the constant", caution).groups()
    assert list(map(float, slopes)) == pytest.approx([-1, 0, 0], abs=0.4)
    (caution,) = opening_cautions(analysis.Run(run.study.with_parameters(aggregate="median"), tmp_path))
    assert "count in each pair's median like anyone's" in caution


def test_check_prints_a_line_that_leaves_the_flagged_out(ratings, tmp_path):
    folder = write_study(tmp_path, {"ratings": ratings}, 'exclude_raters = "P29"')
    printed = shape_space("check", folder).stdout
    assert "Flagged as reversed: p00." in printed
    line = printed.splitlines()[-1]
    assert tomllib.loads(line) == {"exclude_raters": ["p29", "p00", "p01", "p02"]}
    write_study(folder, {"ratings": ratings}, line)
    printed = shape_space("check", folder).stdout
    assert "320 ratings of 4 excluded raters" in printed
    assert "No rater is flagged" in printed
    study = analysis.load_study(folder, dimensions=2, n_init=2, n_resamples=2)
    without = study_of({"ratings": ratings[ratings["rater"].between("p03", "p28")]})
    assert study.ratings.table().equals(without.ratings.table())
    text = methods_paragraph(analysis.Run(study, tmp_path / "out"))
    assert "from 26 raters" in text
    assert "after excluding 4 raters" in text


def test_raters_can_be_excluded_by_number_or_by_file_and_from_variants_too(tmp_path):
    table = tables(8)["ratings"]
    numbered = table.assign(rater=table["rater"].str[1].astype(int))
    assert list(analysis.make_study(ratings=numbered, ratings_are="dissimilarities", exclude_raters=[1, 3]).raters) == [
        "0",
        "2",
    ]
    for rater, own in table.groupby("rater"):
        own.drop(columns="rater").to_csv(tmp_path / f"{rater}.csv", index=False)
    variants = [{"name": "some", "ratings": str(tmp_path / "r[012].csv")}]
    keys = {"ratings": str(tmp_path / "r*.csv"), "ratings_are": "dissimilarities", "variants": variants}
    study = analysis.make_study(**keys, exclude_raters=["r0", "r3.csv"])
    assert list(study.raters) == list(study.variants[0][1].raters) == ["r1.csv", "r2.csv"]


@pytest.mark.parametrize(
    ("raters", "excluded", "message"),
    [
        (4, ["r9"], "'r9', who is not one of the raters. The nearest is"),
        (2, ["r0", "r1"], "leaves no ratings"),
        (0, ["r0"], "name no raters"),
    ],
)
def test_a_slip_in_exclude_raters_is_named(raters, excluded, message):
    table = tables(8, raters=raters)["ratings"] if raters else tables(8, raters=1)["ratings"].drop(columns="rater")
    with pytest.raises(analysis.StudyError, match=message):
        analysis.make_study(ratings=table, ratings_are="dissimilarities", exclude_raters=excluded)


def with_self_ratings(values):
    """The last three raters gave too few ratings to be judged by them: one reversed, one random, and one sound."""
    table = simulated_ratings(20, 2, 30, 80, bad=0).table
    table = table[(table["rater"] < 27) | (table.groupby("rater").cumcount() < 9)].copy()
    table.loc[table["rater"] == 27, "rating"] = 8 - table["rating"]
    table.loc[table["rater"] == 28, "rating"] = [1, 7, 1, 7, 4, 7, 1, 7, 1]
    selves = [(rater, item, item, value) for rater in range(30) for item, value in enumerate(values(rater))]
    return pd.concat([table, pd.DataFrame(selves, columns=table.columns)])


def test_ratings_of_an_item_against_itself_are_an_attention_check():
    table = with_self_ratings(lambda rater: {0: [1, 1, 7], 27: [7, 7, 6], 28: [6, 2, 5]}.get(rater, [1, 1, 2]))
    raters = analysis.rater_agreement(study_of({"ratings": table})).raters
    assert list(raters["flag"]) == [""] * 27 + ["reversed", "random", ""]
    np.testing.assert_allclose(raters["self_check"][[0, 1, 27, 28]], [2 / 3, 1, 0, 1 / 3])
    ignored = analysis.make_study(ratings=table, ratings_are="dissimilarities", ignore_self_pairs=True)
    assert set(analysis.rater_agreement(ignored).raters["flag"]) == {""}


def test_a_diagonal_of_fillers_flags_nobody():
    raters = likelihood_fit(with_self_ratings(lambda rater: [7, 7, 7]), 2).raters_
    assert raters["self_check"].isna().all()
    assert set(raters["flag"]) == {""}


def test_of_two_raters_who_cancel_out_neither_is_blamed(tmp_path):
    table = tables(14, raters=2)["ratings"]
    table["rating"] = table["rating"].where(table["rater"] == "r0", 6 - table["rating"])
    assert set(analysis.rater_agreement(study_of({"ratings": table})).raters["flag"]) == {""}
    assert "Check whether some" in shape_space("check", write_study(tmp_path, {"ratings": table})).stdout


@pytest.mark.parametrize("minority", [4, 6])
def test_a_group_with_another_view_is_not_called_careless(minority):
    flagged = []
    for seed in range(8):
        one, other = (simulated_ratings(20, 2, 12, 190, own, bad=0).table for own in (seed, seed + 50))
        table = pd.concat([one[one["rater"] >= minority], other[other["rater"] < minority]])
        flagged += list(likelihood_fit(table, 4).raters_["flag"] != "")
    assert np.mean(flagged) < 0.05
