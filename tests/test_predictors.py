"""A study's own predictors, and features that are circular or have several words."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.spatial.distance import pdist, squareform
from scipy.stats import kendalltau, spearmanr

import analysis
from analysis.report import predictors as sentences
from benchmarks.groups import Group, simulated_groups
from benchmarks.predictors import contest, rivals
from tests.made import shape_space, study_of, tables, write_study

FRAMES = tables(20, raters=5, noise=0.6)
TRUTH = FRAMES.pop("features").set_index("item")
MATRIX = pd.DataFrame(squareform(pdist(TRUTH)), TRUTH.index, TRUTH.index)
QUICK = {"dimensions": [2], "n_init": 4, "n_permutations": 199, "n_resamples": 2}


def with_predictors(**predictors):
    return study_of(FRAMES | {"predictors": predictors}, **QUICK)


def test_coordinates_of_any_width_and_matrices_score_as_scipy_has_it():
    wide = TRUTH @ np.linalg.qr(np.random.default_rng(0).normal(size=(1100, 2)))[0].T
    extra = pd.concat([TRUTH[::-1], pd.DataFrame(0, ["unrated"], TRUTH.columns)]).rename_axis("item")
    study = with_predictors(wide=wide, plain=extra, square={"matrix": 9 - MATRIX, "are": "similarities"})
    scores = contest(study).predictors
    means = squareform(study.dissimilarities.loc[TRUTH.index, TRUTH.index])
    by_rater = [spearmanr(own["rating"], pdist(TRUTH))[0] for _, own in FRAMES["ratings"].groupby("rater")]
    assert list(scores["tau"]) == pytest.approx([kendalltau(means, pdist(TRUTH))[0]] * 3)
    assert list(scores["spearman"]) == pytest.approx([spearmanr(means, pdist(TRUTH))[0]] * 3)
    assert list(scores["spearman_by_rater"]) == pytest.approx([np.mean(by_rater)] * 3)
    distances = analysis.score_distances(study, {})
    assert ((distances["tau_low"] < distances["tau"]) & (distances["tau"] < distances["tau_high"])).all()


@pytest.mark.parametrize(
    ("predictors", "message"),
    [
        ({"m": TRUTH.drop("i3")}, "The predictor 'm'.*no row for i3"),
        ({"m": TRUTH.mask(TRUTH.iloc[2, 1] == TRUTH)}, "'i2' lacks this coordinate"),
        ({"m": MATRIX}, "items on both sides"),
        ({"m": {"matrix": MATRIX.iloc[1:, 1:], "are": "dissimilarities"}}, "nothing on i0"),
        ({"m": {"matrix": MATRIX}}, "are"),
        ({"m": 0 * TRUTH}, "the same for every item"),
        ({"m": {"matrix": 1 - np.eye(20) + 0 * MATRIX, "are": "dissimilarities"}}, "The predictor 'm'"),
        ({"Space": TRUTH}, "cannot be called 'Space'"),
    ],
)
def test_a_faulty_predictor_is_named(predictors, message):
    with pytest.raises(analysis.StudyError, match=message):
        with_predictors(**predictors)


def test_a_predictor_decides_no_claim_that_does_not_name_it(tmp_path):
    claims = analysis.Run(with_predictors(truth=TRUTH), tmp_path).table("claims")
    assert claims.equals(analysis.Run(with_predictors(), tmp_path).table("claims"))
    (path := tmp_path / "claims.toml").write_text(
        '[[claims]]\nclaim = "c"\nbaseline = { predictor = "half", no_better_than = "truth" }'
    )
    study = study_of(FRAMES | {"predictors": {"truth": TRUTH, "half": TRUTH[["f0"]]}, "claims": path}, **QUICK)
    assert analysis.Run(study, tmp_path).table("claims")["verdict"].item() == "holds"


@pytest.mark.parametrize("task", ["ratings", "choices", "sorts"])
def test_a_better_predictor_wins_and_an_equal_one_seldom(task):
    design = task, 30, Group(10, 200, 0.3)
    scores, tests = rivals(*design, 0, (0.6, 0.05))
    assert list(scores["predictor"]) == ["b", "a"]
    assert tests["p_value"].item() < 0.01
    if task == "ratings":
        assert (
            sum(rivals(*design, seed, (0.3, 0.3)).predictor_tests["p_value"].item() <= 0.05 for seed in range(20)) <= 2
        )


def test_each_group_has_its_own_best_predictor():
    entries, truth = simulated_groups((Group(12, 300, 0.2), Group(12, 300, 0.2)), 0.1, 0)
    study = analysis.make_study(**entries, predictors={"all": truth, "two": truth[[1, 2]]})
    scores, tests = contest(study)
    assert scores.groupby("group")["predictor"].first()[["a", "b"]].tolist() == ["all", "two"]
    assert "“two” comes nearest to the ratings of the group “b”" in " ".join(
        sentences.winners(scores, tests, study.task)
    )


def test_pixels_keep_their_colour(tmp_path):
    reds = np.interp(TRUTH["f0"], (TRUTH["f0"].min(), TRUTH["f0"].max()), (0, 250))
    blues = np.interp(TRUTH["f1"], (TRUTH["f1"].min(), TRUTH["f1"].max()), (0, 250))
    for item, red, blue in zip(TRUTH.index, reds, blues, strict=True):  # all of one lightness
        Image.new("RGB", (8, 8), (int(red), int(200 - 0.297 * red - 0.1 * blue), int(blue))).save(
            tmp_path / f"{item}.png"
        )
    pixels = analysis.score_picture_baselines(study_of(FRAMES | {"images": tmp_path}), encoders="pixels")
    best = pixels.groupby(pixels["detail"].str.contains("colour"))["tau"].max()
    assert best[True] > 0.7 > 0.3 > best[False]


def circles(hues, tmp_path):
    study = study_of(FRAMES | {"features": hues.to_frame("hue"), "circular": {"Hue": 360}}, **QUICK)
    run = analysis.Run(study, tmp_path)
    return run.table("circles").iloc[0], run.table("claims").set_index("claim")["verdict"]


def test_a_circular_feature_is_an_angle_wherever_its_zero_lies(tmp_path):
    hues = np.degrees(np.arctan2(TRUTH["f1"], TRUTH["f0"]))
    (one, verdicts), (other, _) = (circles(own, tmp_path) for own in (hues % 360, (123 - hues) % 360))
    assert list(one[1:]) == pytest.approx(list(other[1:]))
    assert one["error_held_out"] < 20
    assert verdicts["hue is an angle in the space"] == "holds"
    assert "hue is a direction" not in verdicts
    noise = pd.Series(np.random.default_rng(0).uniform(0, 360, len(TRUTH)), TRUTH.index)
    assert circles(noise, tmp_path)[1]["hue is an angle in the space"] == "not shown"
    with pytest.raises(analysis.StudyError, match="cannot be a full turn"):
        study_of(FRAMES | {"features": hues.to_frame("hue"), "circular": {"hue": 6.28}})
    with pytest.raises(analysis.StudyError, match="cannot be a full turn"):
        study_of(FRAMES | {"features": np.radians(hues).to_frame("hue"), "circular": {"hue": 360}})


def test_each_of_several_words_is_tested_against_the_rest():
    side = pd.cut(TRUTH["f0"].rank(), 3, labels=["left", "middle", "right"]).astype(object).mask(TRUTH.index == "i0")
    study = study_of(FRAMES | {"features": pd.DataFrame({"side": side, "remark": "on " + TRUTH.index})}, **QUICK)
    assert list(study.classes.columns.unique("feature")) == ["side: left", "side: middle", "side: right"]
    assert study.classes["side: left", "all"].equals(
        ((side == "left") * 2 - 1).mask(side.isna(), 0).astype(np.int8)[study.items]
    )
    kappas = (
        analysis.score_directions(study, analysis.fit_spaces(study).spaces).directions.groupby("feature")["kappa"].max()
    )
    assert kappas["side: left"] > kappas["side: middle"] < kappas["side: right"]


@pytest.mark.slow
def test_the_page_opens_with_groups_and_predictors_and_can_be_made_again(tmp_path):
    entries, truth = simulated_groups((Group(10, 200, 0.2), Group(8, 200, 0.2)), 0.4, 0, items=20)
    ratings = entries["ratings"].assign(rating=lambda own: -own["rating"], rater=lambda own: "secret" + own["rater"])
    more = """missing = []
        [predictors]
        "<b>truth" = "truth.csv"
        square = { matrix = "square.csv", are = "dissimilarities" }
        [parameters]
        dimensions = [3]
        n_init = 4
        n_resamples = 2"""
    folder = write_study(tmp_path / "s", {"ratings": ratings}, more)
    truth.rename_axis("item").set_axis(list("xyz"), axis=1).to_csv(folder / "truth.csv")
    pd.DataFrame(squareform(pdist(truth[[1]])), truth.index, truth.index).to_csv(folder / "square.csv")
    done = shape_space("report", folder, "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    page = (tmp_path / "out/index.html").read_text(encoding="utf-8")
    opening = page.partition("</header>")[0]
    assert "The groups “a” and “b” see the items differently" in opening
    assert "the direction of &lt;b&gt;truth&#39;s x" in opening
    assert "It beats “square”" in opening
    assert "<b>truth" not in page
    assert "secret" not in page
    assert list(analysis.load_study(tmp_path / "out/study-as-run.toml").predictors) == ["<b>truth", "square"]


@pytest.mark.parametrize("heading", ["", "X", "...1", "Unnamed: 0", "id"])
@pytest.mark.parametrize("numbered", [False, True])
def test_a_count_of_the_rows_is_neither_a_coordinate_nor_the_item(heading, numbered, tmp_path):
    name = (lambda item: item[1:]) if numbered else str
    ratings = FRAMES["ratings"].assign(**{end: FRAMES["ratings"][end].map(name) for end in ("item_a", "item_b")})
    table = TRUTH.rename(index=name)[::-1].rename_axis("stimulus").reset_index()
    table.rename(columns={"f1": ""}).assign(kind="stone", remark="").to_csv(tmp_path / "m.csv", index_label=heading)
    study = study_of({"ratings": ratings, "predictors": {"m": tmp_path / "m.csv"}})
    assert study.predictors["m"].values.loc[TRUTH.index.map(name)].to_numpy() == pytest.approx(TRUTH.to_numpy())
    if numbered:
        study = study_of({"ratings": ratings, "predictors": {"m": pd.DataFrame(TRUTH.to_numpy(), columns=["u", "v"])}})
        assert study.predictors["m"].values.to_numpy() == pytest.approx(TRUTH.to_numpy())


def test_a_group_is_scored_the_right_way_round_and_on_the_items_that_it_saw():
    entries, truth = simulated_groups((Group(20, 200, 0.2), Group(4, 200, 0.2)), 1, 0)
    table = entries["ratings"]
    is_b = table["group"] == "b"
    table["rating"] = table["rating"].mask(is_b, 8 - table["rating"])
    entries["ratings"] = table[~is_b | ~table[["item_a", "item_b"]].isin(["i0"]).any(axis=1)]
    study = analysis.make_study(**entries, predictors={"truth": truth, "noise": truth[::-1].set_axis(truth.index)})
    scores, tests = contest(study)
    assert scores.query("group == 'b' and predictor == 'truth'")["tau"].item() > 0.5
    noise = scores[scores["predictor"] == "noise"]
    assert all("No predictor is shown" in sentence for sentence in sentences.winners(noise, tests, study.task))
