"""study.toml, and the tables about items."""

import unicodedata

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis.study.classes import classes_by_rule
from tests.made import shape_space, study_of, tables, write_study

NAMES = ["Äpfel", "NA", "007", "cat", "dog", "eel", "fox", "gnu"]
FEATURES = "item,size\n" + "".join(f"{name},{at}\n" for at, name in enumerate(NAMES))


@pytest.fixture
def load(tmp_path):
    def load(toml="", **texts):
        for key, text in texts.items():
            (tmp_path / f"{key}.csv").write_text(text, encoding="utf-8")
        keys = "".join(f'{key} = "{key}.csv"\n' for key in texts)
        return analysis.load_study(write_study(tmp_path, {"ratings": tables(names=NAMES)["ratings"]}, keys + toml))

    return load


@pytest.mark.parametrize(
    "text",
    [
        FEATURES,
        "item,size\n" + "\n".join(FEATURES.split()[:0:-1]),
        unicodedata.normalize("NFD", FEATURES).replace("cat", " CAT "),
        FEATURES.replace("item,", ","),
        FEATURES.replace("item,", "Tier;").replace(",", ";"),
        FEATURES.replace("item,", ""),
        "Sizes, as rated\n\n" + FEATURES,
        "\n".join(",".join(line.split(",")[::-1]) for line in FEATURES.split()),
    ],
)
def test_features_are_matched_by_name(load, text):
    assert list(load(features=text).features.loc[NAMES, ("size", "all")]) == list(range(8))


def test_row_order_changes_nothing():
    frames = tables()
    shuffled = {key: frame.sample(frac=1, random_state=0) for key, frame in frames.items()}
    one, other = (analysis.make_study(**each, ratings_are="dissimilarities") for each in (frames, shuffled))
    for part in ("dissimilarities", "classes", "attributes"):
        pd.testing.assert_frame_equal(getattr(one, part), getattr(other, part), check_exact=True)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, 2, 3, 4, 5, 6, 7, 8], "--....++"),
        ([1, 2, 2, 2, 5, 7, 7, 8], "----.+++"),
        ([0, 0, 0, 0, 0, 0, 1, 1], "------++"),
        ([0, 0, 1, 1, 1, 1, 1, 1], "--++++++"),
        ([0, 0, 0, 0, 0, 0, 0, 1], "-------+"),
        ([1, 5, 5, 5, 5, 5, 5, 9], "-......+"),
        ([1, 2, np.nan, np.nan, 3, 4, 5, 6], "--....++"),
    ],
)
def test_classes(values, expected):
    assert "".join(".+-"[sign] for sign in classes_by_rule(pd.DataFrame({"f": values}))["f"]) == expected


def test_features_that_cannot_be_used_are_left_out_with_the_reason(load):
    rows = [f"{name},1,{at if at < 3 else ''},{'yes' if at % 2 else 'no'},note {at}" for at, name in enumerate(NAMES)]
    study = load(features="\n".join(["item,flat,thin,furry,remark", *rows]))
    assert list(study.classes.columns) == [("furry", "all")]
    assert list(study.classes.loc[NAMES].iloc[:, 0]) == [-1, 1] * 4
    for reason in ("flat is constant", "thin has too few items", "'remark' holds text"):
        assert reason in " ".join(study.notes)


def test_named_classes_override_the_rule_until_a_share_is_set(load):
    study = load(
        features=FEATURES, classes="feature,item,class\nSIZE,cat,high\nsize,dog,HIGH\nsize,eel,low\nsize,fox,low"
    )
    assert list(study.classes.loc[NAMES].iloc[:, 0]) == [0, 0, 0, 1, 1, -1, -1, 0]
    assert list(study.with_parameters(class_share=0.25).classes.loc[NAMES].iloc[:, 0]) == [-1, -1, 0, 0, 0, 0, 1, 1]


def test_the_default_sweep_stops_where_the_pairs_do(load):
    study = load()
    assert study.parameters.dimensions == [1, 2]
    assert "stops at 2-D" in study.notes[0]


@pytest.mark.parametrize(
    ("toml", "texts", "message"),
    [
        ('feature = "f.csv"', {}, "unknown name 'feature'. The nearest is 'features'"),
        ("[parameters]\nninit = 3", {}, "unknown name 'ninit'. The nearest is 'n_init'"),
        ("seed = 3", {}, r"belongs under \[parameters\]"),
        ('[parameters]\nitems = "i.csv"', {}, "belongs at the top"),
        ("[parameters]\nn_init = 0", {}, "n_init.*got 0"),
        ("[parameters]\ndimensions = [8]", {}, "at most 7 dimensions"),
        ('encoding = "klingon"', {}, "not a text encoding"),
        ("title = “x”", {}, "not valid TOML.*line 3"),
        ('features = "rating.csv"', {}, "no file found.*'ratings.csv'"),
        ("", {"features": FEATURES + "cats,1"}, "features.csv, row 10, column 1: 'cats' is not an item.*'cat'"),
        ("", {"features": FEATURES + "cat,1"}, "'cat' is duplicated"),
        ("", {"features": FEATURES.replace(",5", ",big")}, "row 7, column 2: 'big' under 'size' is not a number"),
        ("", {"features": FEATURES.partition("\n")[2]}, "first row is data"),
        ("", {"features": FEATURES, "classes": "feature,item,class\nsize,cat,top"}, "'top' is not a class"),
        (
            '[parameters]\nsplit_by = "sise"',
            {"items": FEATURES.replace("size", "size,category")},
            "no column 'sise'.*'size'",
        ),
    ],
)
def test_refusals_name_the_cause(load, toml, texts, message):
    with pytest.raises(analysis.StudyError, match=message):
        load(toml, **texts)


def test_what_ratings_mean_is_never_guessed(tmp_path):
    (tmp_path / "study.toml").write_text('ratings = "r.csv"')
    with pytest.raises(analysis.StudyError, match="ratings_are is missing"):
        analysis.load_study(tmp_path)


def test_new_then_check(tmp_path):
    name = 'my "r" ü.csv'
    tables()["ratings"][1:].to_csv(tmp_path / name, index=False)
    arguments = "new", "a study", "--ratings", name, "--ratings-are", "dissimilarities"
    assert shape_space(*arguments, cwd=tmp_path).returncode == 0
    written = (tmp_path / "a study/study.toml").read_text()
    checked = shape_space("check", tmp_path / "a study").stdout
    assert all(fact in checked for fact in ("24: i0, i1", "1,103 dissimilarities", "raters:        4", "0 (0.0%)"))
    again = shape_space(*arguments[:-1], "similarities", cwd=tmp_path)
    assert (again.returncode, (tmp_path / "a study/study.toml").read_text()) == (1, written)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "-p", "n_inits", "3"], "The nearest is 'n_init'"),
        (["report", "-p", "n_init"], "-p takes a name and a value"),
        (["report", "--ot", "x"], "Unexpected '--ot'"),
        (["report", "shape"], "no such study"),
        (["new", "x", "--ratings", "r.csv"], "--ratings-are"),
        (["place", ".", "x.png"], "not the report of a study with pictures"),
    ],
)
def test_the_command_fails_without_a_traceback(tmp_path, arguments, message):
    result = shape_space(*arguments, cwd=tmp_path)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert not list(tmp_path.iterdir())


def test_one_feature_over_the_limit_is_refused():
    frames = tables(12)
    wide = pd.DataFrame(np.random.default_rng(0).random((12, 501)), frames["features"]["item"]).add_prefix("f")
    assert study_of(frames | {"features": wide.iloc[:, :500]}).classes.shape[1] == 500
    with pytest.raises(analysis.StudyError, match="limit of 500 features"):
        study_of(frames | {"features": wide})
