"""However simulated sorts and arrangements are saved, they say the same of each pair."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis.readers.errors import Undecided
from analysis.report.scaffold import write_study_file
from benchmarks.boards import simulated_arrangements, simulated_sorts

SORTS = simulated_sorts(10, 2, 6, share=0.8)[0]
PLACES = simulated_arrangements(10, 2, 6, share=0.8)[0]
WIDE = SORTS.pivot(index="item", columns="rater", values="pile")


def pairs(**keys):
    table = analysis.make_study(**keys).ratings.table()
    return table.set_index(["rater", "item_a", "item_b"])["rating"].sort_index()


def test_a_sort_gives_0_within_a_pile_and_1_between_piles():
    expected = {
        (rater, one.item, other.item): float(one.pile != other.pile)
        for rater, own in SORTS.groupby("rater")
        for one, other in combinations(own.itertuples(), 2)
    }
    assert pairs(sorts=SORTS).to_dict() == expected


def test_an_arrangement_gives_distances_whatever_its_scale():
    triangle = pd.DataFrame({"item": list("abc"), "x": [0, 3, 0], "y": [0, 0, 4]})
    turned = triangle.assign(x=7 - 100 * triangle["y"], y=100 * triangle["x"])
    found = pairs(arrangements=pd.concat([triangle.assign(rater="p"), turned.assign(rater="q")]))
    assert list(found) == pytest.approx(np.tile([3, 4, 5], 2) / np.sqrt(50 / 3))


@pytest.mark.parametrize(
    "table",
    [
        SORTS[::-1],
        SORTS.assign(pile=SORTS["pile"].map("Pile {}".format), trial=range(len(SORTS))),
        SORTS.set_axis(["user_id", "card_label", "category_id"], axis=1).assign(card_id=1, category_label="same"),
        pd.concat([SORTS, SORTS[:3]]),
        WIDE.reset_index(),
        WIDE.reset_index().rename(columns={"item": ""}),
        WIDE.reset_index().iloc[:, ::-1],
        WIDE.T.reset_index(),
    ],
)
def test_any_layout_of_sorts(table, tmp_path):
    table.to_csv(tmp_path / "t.csv", index=False, sep=";")
    toml = write_study_file(tmp_path, {"sorts": str(tmp_path / "t.csv")})
    assert analysis.load_study(toml).ratings.table().equals(analysis.make_study(sorts=SORTS).ratings.table())


@pytest.mark.parametrize("heading", ["{axis}_{rater}", "{rater} {axis}"])
def test_two_columns_for_each_arrangement(heading):
    wide = PLACES.pivot(index="item", columns="rater")
    wide.columns = [heading.format(axis=axis.upper(), rater=rater) for axis, rater in wide.columns]
    assert pairs(arrangements=wide.assign(year=2020)).equals(pairs(arrangements=PLACES))


def test_a_file_for_each_person(tmp_path):
    for rater, own in SORTS.groupby("rater"):
        own.drop(columns="rater").to_csv(tmp_path / f"{rater}.csv", index=False)
    assert list(pairs(sorts=str(tmp_path))) == list(pairs(sorts=SORTS))


def test_several_sorts_by_one_person_are_kept_apart():
    again = pd.concat([SORTS.assign(trial=1), SORTS.assign(trial=2, pile=SORTS["pile"] % 2)])
    assert len(pairs(sorts=again)) == 2 * len(pairs(sorts=SORTS))
    with pytest.raises(analysis.StudyError, match=r"row \d+: 'i\d' has a second place"):
        pairs(sorts=again.drop(columns="trial"))


def test_a_code_for_an_unsorted_item_is_no_pile():
    with pytest.raises(Undecided, match="-99 could be a code"):
        pairs(sorts=WIDE.fillna(-99))
    assert pairs(sorts=WIDE.fillna(-99), missing=[-99]).equals(pairs(sorts=SORTS))


def test_a_column_of_categories_is_no_sorter():
    with pytest.raises(Undecided) as asked:
        pairs(sorts=WIDE.assign(category="x"))
    assert pairs(sorts=WIDE.assign(category="x"), columns={"piles": asked.value.options[0]["columns.piles"]}).equals(
        pairs(sorts=SORTS)
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sorts": SORTS[SORTS["rater"] == "p0"]}, "one person's"),
        ({"sorts": SORTS.assign(pile=1)}, "nobody put some items closer"),
        ({"sorts": pd.concat([SORTS, pd.DataFrame({"rater": "q", "item": ["y", "z"], "pile": 1})])}, "row 49: nothing"),
        ({"arrangements": PLACES.assign(y=PLACES["y"].mask(PLACES.index == 2))}, "row 3, column 4: .* one coordinate"),
        ({"arrangements": SORTS}, "rater, item, x and y"),
    ],
)
def test_refusals(keys, message):
    with pytest.raises(analysis.StudyError, match=message):
        pairs(**keys)


def first_option(**keys):
    """The pairs, once the one question that the table raises has been given its first answer."""
    with pytest.raises(Undecided) as asked:
        pairs(**keys)
    answer = asked.value.options[0]
    columns = {key.removeprefix("columns."): value for key, value in answer.items() if "." in key}
    return pairs(**keys, columns=columns, **{key: value for key, value in answer.items() if "." not in key})


@pytest.mark.parametrize(
    "table",
    [
        WIDE.T.assign(age=np.arange(6) + 20, Finished=1, mood="calm").reset_index(),
        WIDE.astype(object).fillna("-"),
        WIDE.astype(object).fillna("Unsorted"),
        pd.concat([WIDE, WIDE.nunique().to_frame("Number of piles").T]).rename_axis("item"),
        SORTS.rename(columns={"pile": "response"}).assign(category=SORTS["item"].str[1] < "5"),
        SORTS.rename(columns={"pile": "stack"}).assign(group=SORTS["rater"] < "p3"),
        pd.concat([SORTS.assign(trial="main"), SORTS.assign(trial="practice", pile=1)]),
    ],
)
def test_what_is_no_pile_is_asked_about(table):
    assert first_option(sorts=table).equals(pairs(sorts=SORTS))


def test_what_is_no_place_is_asked_about():
    everything = PLACES.set_index(["rater", "item"]).unstack().stack().fillna(0).reset_index()
    moved = PLACES.rename(columns={"x": "final_x", "y": "final_y"}).assign(x=1, y=range(len(PLACES)))
    for table in (everything, moved):
        assert first_option(arrangements=table).equals(pairs(arrangements=PLACES))
    tipped = PLACES.assign(y=5, z=PLACES["y"])
    assert first_option(arrangements=tipped).equals(pairs(arrangements=PLACES))


def test_people_in_rows():
    wide = PLACES.pivot(index="rater", columns="item")
    wide.columns = [f"{item}_{axis}" for axis, item in wide.columns]
    assert pairs(arrangements=wide).equals(pairs(arrangements=PLACES))
    with pytest.raises(Undecided, match="the people could be"):
        pairs(sorts=WIDE.rename(index=lambda item: f"{item}th").T.rename_axis("Name"))
    assert list(pairs(sorts=pd.DataFrame(WIDE.T.to_numpy()), layout="row per rater").sort_values()) == list(
        pairs(sorts=SORTS).sort_values()
    )


def test_counts_of_shared_piles_are_ratings():
    together = pd.DataFrame(np.arange(16).reshape(4, 4) % 3, list("abcd"), list("abcd"))
    with pytest.raises(analysis.StudyError, match="`ratings`"):
        pairs(sorts=together)
