"""What a study says of itself, and what the explorer says of each item's neighbours."""

import pandas as pd
import pytest

import analysis
from analysis.exports import table_bytes
from analysis.report.neighbours import nearest_by_judgement
from analysis.report.opening import what_was_studied
from tests.made import study_of, tables

FRAMES = tables(12)


def test_descriptions_find_their_features_and_name_an_arrows_end():
    study = study_of(FRAMES | {"descriptions": {"F0": {"low": "small", "high": "large"}, "f1": "how old"}})
    assert (study.ends("f0"), study.ends("f1")) == (("small", "large"), ("", ""))
    space = FRAMES["features"].set_index("item").set_axis(["d1", "d2"], axis=1).loc[study.items]
    sound = pd.DataFrame({"dimensions": [2], "degenerate": False}), pd.DataFrame({"found": [True]})
    axis = analysis.plots.item_map(space, arrows=analysis.map_arrows(study, {2: space}, *sound), labels=False)
    assert {text.get_text() for text in axis.texts} - {""} == {"f0: large", "f1"}


@pytest.mark.parametrize(
    ("descriptions", "message"),
    [
        ({"f00": "x"}, "no feature, condition, group or predictor 'f00'. The nearest is 'f0'"),
        ({"f0": {"low": "small"}}, "both low and high"),
        ({"title": "x"}, "belongs above every"),
    ],
)
def test_a_faulty_description_is_named(descriptions, message):
    with pytest.raises(analysis.StudyError, match=message):
        study_of(FRAMES | {"descriptions": descriptions})


def test_without_an_about_the_data_say_what_was_studied():
    said = what_was_studied(study_of(FRAMES))
    assert "264 dissimilarities between 12 items, from 4 raters" in said
    assert "Among the items are i0, i3, i6 and i9." in said


def listed(study, item):
    return [(study.items[at], text) for at, text in nearest_by_judgement(study)["lists"][study.items.get_loc(item)]]


def test_neighbours_are_given_in_the_terms_of_the_task(shapes):
    ratings = shapes.ratings.table().query("item_a == 'banana' and item_b == 'saw'")["rating"]
    assert listed(shapes, "banana")[0] == ("saw", f"{ratings.mean():.2f} ({len(ratings)} ratings)")
    piles = {"p": "xxyyzz", "q": "xxxyyy", "r": "xyxyzz", "s": "xxyyyz"}
    sorts = [(rater, item, pile) for rater, own in piles.items() for item, pile in zip("abcdef", own, strict=True)]
    study = analysis.make_study(sorts=pd.DataFrame(sorts, columns=["rater", "item", "pile"]))
    assert listed(study, "a")[:2] == [("b", "75% (4 sorts)"), ("c", "50% (4 sorts)")]
    trials = [*["abc"] * 9, "acb", "adc", "bce", "cde", "def", "efa", "fab", "bdf", "cea"]
    choices = pd.DataFrame(map(list, trials), columns=["anchor", "chosen", "other"])
    study = analysis.make_study(choices=choices, choices_are="most alike")
    assert listed(study, "a")[:2] == [("b", "90% (10 trials)"), ("d", "100% (1 trial)")]


def test_a_heading_stays_text_in_a_spreadsheet(tmp_path):
    (tmp_path / "t.csv").write_bytes(table_bytes(pd.DataFrame({"=size": [1]})))
    assert (tmp_path / "t.csv").read_text().startswith("'=size")
    assert list(analysis.read_table(tmp_path / "t.csv")) == ["=size"]
