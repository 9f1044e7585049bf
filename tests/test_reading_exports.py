"""Raw exports in every layout, and the study.toml that `new` writes for them."""

import os
import pty
import shutil
import subprocess
import tomllib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import analysis
from analysis.readers.errors import Undecided
from analysis.report.scaffold import write_study_file
from tests import exports
from tests.made import COMMAND, shape_space, tables
from tests.test_reading_cases import CASES

NAMES = ["ant", "salt shaker", "t-shirt", "Äpfel", "007", "a/b", "rock_1", "ice and snow", "东京", "x, y", "St. Paul"]
RATINGS = exports.ratings_of(NAMES[:6], 3, 0)


def tidy(table):
    """Without what depends on the layout: the raters' names, the sides and the order."""
    ends = np.sort(table[["item_a", "item_b"]].to_numpy(str), axis=1)
    return sorted(zip(table["rater"].rank(method="dense"), *ends.T, table["rating"], strict=True))


def new(folder, keys):
    return write_study_file(folder, {"ratings": str(folder / keys["ratings"]), "ratings_are": "similarities"})


def read(folder, keys, **more):
    return analysis.make_study(ratings=str(folder / keys["ratings"]), ratings_are="similarities", **more)


@pytest.mark.parametrize("write", exports.WRITERS, ids=lambda write: write.__name__)
@settings(max_examples=12)
@given(
    names=st.lists(st.sampled_from(NAMES), min_size=5, unique=True), raters=st.integers(2, 5), seed=st.integers(0, 999)
)
def test_every_layout_gives_back_the_ratings_with_and_without_the_keys(write, names, raters, seed, tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("layout"), exports.ratings_of(names, raters, seed)
    keys = write(table, folder)
    study = analysis.load_study(new(folder, keys))
    assert tidy(study.ratings.table()) == tidy(table)
    assert tidy(read(folder, keys).ratings.table()) == tidy(table)


@pytest.mark.parametrize("write", exports.WRITERS, ids=lambda write: write.__name__)
def test_no_layout_puts_a_rater_in_what_is_shared(write, tmp_path):
    study = read(tmp_path, write(RATINGS, tmp_path))
    assert "P1" not in " ".join([*analysis.describe(study).values(), *study.shared_notes])


def test_new_writes_down_what_it_found(tmp_path):
    path = new(tmp_path, exports.psychopy(RATINGS, tmp_path))
    written = tomllib.loads(path.read_text(encoding="utf-8"))
    assert (written["layout"], written["scale"]) == ("pairs", [1, 7])
    assert written["columns"] == {
        "item_a": "wordL",
        "item_b": "wordR",
        "rating": "slider.response",
        "rater": "participant",
    }
    assert analysis.describe(analysis.load_study(path))["set aside"] == "3 rows with neither item"
    later = pd.read_csv(tmp_path / "P1.csv").assign(similarity=3, participant="P4")
    later.to_csv(tmp_path / "P4.csv", index=False)
    assert tidy(analysis.load_study(path).ratings.table())[-15:] == [(4, *rest) for _, *rest in tidy(RATINGS)[:15]]
    later.assign(**{"slider.response": 0}).to_csv(tmp_path / "P4.csv", index=False)
    with pytest.raises(analysis.StudyError, match=r"P4\.csv: the rating 0 .* outside the scale of 1 to 7"):
        analysis.load_study(path)


NEW = "new", "study", "--ratings", "two_candidate_columns.csv", "--ratings-are", "similarities"


def test_without_a_terminal_new_stops_and_prints_the_lines(tmp_path):
    shutil.copy(CASES / NEW[3], tmp_path)
    result = shape_space(*NEW, cwd=tmp_path, stdin=subprocess.DEVNULL)
    assert result.returncode == 1
    assert all(f'rating = "{name}"' in result.stderr for name in ("distance", "slider.response"))
    assert shape_space("check", "study", cwd=tmp_path).returncode == 1
    path = tmp_path / "study/study.toml"
    path.write_text(path.read_text().replace('# rating = "slider', 'rating = "slider'))
    assert "ratings in 'slider.response'" in shape_space("check", "study", cwd=tmp_path).stdout


def test_at_a_terminal_new_asks(tmp_path):
    shutil.copy(CASES / NEW[3], tmp_path)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"3\n2\ny\n")
    subprocess.run([COMMAND, *NEW], cwd=tmp_path, stdin=terminal, stdout=terminal, check=True, timeout=60)
    assert b'2. rating = "slider.response"' in os.read(keyboard, 9999)
    assert tomllib.loads((tmp_path / "study/study.toml").read_text())["columns"]["rating"] == "slider.response"
    assert (tmp_path / "study" / NEW[3]).read_bytes() == (CASES / NEW[3]).read_bytes()  # the offer to copy was taken


def study_of(table, **keys):
    return analysis.make_study(ratings=table, ratings_are="similarities", **keys)


def test_practice_trials_are_asked_about_and_filtered():
    table = pd.concat([RATINGS.assign(part="main"), RATINGS[:4].assign(part="Practice", rating=1)], ignore_index=True)
    with pytest.raises(Undecided, match=r'keep_rows = \{ "part" = \["main"\] \}'):
        study_of(table)
    study = study_of(table, keep_rows={"part": "MAIN"})
    assert tidy(study.ratings.table()) == tidy(RATINGS)
    assert analysis.describe(study)["set aside"] == "4 rows by keep_rows"
    assert not any("not used" in note and "part" in note for note in study.notes)


@pytest.mark.parametrize(
    ("columns", "asked"),
    [
        ({"rating": "score", "more": "distance"}, True),
        ({"rating": "response", "more": "similarity"}, True),
        ({"rating": "similarity", "more": "distance"}, False),
        ({"rating": "value", "more": "reaction time (ms)"}, False),
        ({"rating": "value", "more": "trialNumber"}, False),
    ],
)
def test_a_heading_decides_only_where_it_is_plain(columns, asked):
    table = RATINGS.assign(more=np.arange(len(RATINGS)) % 5).rename(columns=columns)
    if asked:
        with pytest.raises(Undecided, match="could each be the rating"):
            study_of(table)
    else:
        assert tidy(study_of(table).ratings.table()) == tidy(RATINGS)


def test_raters_columns_with_names_are_asked_about_and_only_counted():
    wide = RATINGS.pivot(index=["item_a", "item_b"], columns="rater", values="rating").set_axis(
        ["Ann", "Bo", "Cy"], axis=1
    )
    with pytest.raises(Undecided, match=r'ratings = \["Ann", "Bo", "Cy"\]'):
        study_of(wide.reset_index())
    for keys in ({"layout": "column per rater"}, {"columns": {"ratings": ["Ann", "Bo", "Cy"]}}):
        assert tidy((study := study_of(wide.reset_index(), **keys)).ratings.table()) == tidy(RATINGS)
        assert "Ann" not in str(analysis.describe(study))
    one = study_of(wide.reset_index(), columns={"rating": "Ann"})
    assert "Bo" not in " ".join(one.shared_notes)


def test_two_questions_about_each_pair_and_a_heading_out_of_line():
    wide = RATINGS.pivot(index="rater", columns=["item_a", "item_b"], values="rating")
    alike, sure = (wide.set_axis([f"{word}: {a} - {b}" for a, b in wide.columns], axis=1) for word in ("Alike", "Sure"))
    with pytest.raises(Undecided, match="several questions"):
        study_of(alike.join(8 - sure))
    assert tidy(study_of(alike.join(8 - sure), pair_heading="Alike: {} - {}").ratings.table()) == tidy(RATINGS)
    with pytest.raises(analysis.StudyError, match="'Alike: ant / 007' names a pair"):
        study_of(alike.rename(columns={"Alike: ant - 007": "Alike: ant / 007"}))
    pairs = {f"Q{at}": list(pair) for at, pair in enumerate(wide.columns)}
    assert tidy(study_of(wide.set_axis(list(pairs), axis=1), pairs=pairs).ratings.table()) == tidy(RATINGS)


def test_numbered_items_without_headings(tmp_path):
    table = exports.ratings_of(list(range(1, 9)), 2, 1).astype({"item_a": str, "item_b": str})
    table[["item_a", "item_b", "rating"]].to_csv(tmp_path / "r.txt", sep=" ", header=False, index=False)
    assert read(tmp_path, {"ratings": "r.txt"}).dissimilarities.equals(study_of(table).dissimilarities)
    table["rater"] = table["rater"].str[1:]
    table[["rater", "item_a", "item_b", "rating"]].to_csv(tmp_path / "r.txt", sep=" ", header=False, index=False)
    answers = iter([0, 1, 0])
    keys = {"ratings": "r.txt", "ratings_are": "similarities"}
    path = write_study_file(tmp_path, keys, lambda question: question.options[next(answers)])
    assert tidy(analysis.load_study(path).ratings.table()) == tidy(table)


def test_ratings_and_features_as_sheets_of_one_workbook(tmp_path):
    frames = tables(12)
    with pd.ExcelWriter(tmp_path / "all.xlsx") as book:
        for name, key in (("Trials", "ratings"), ("Features", "features"), ("Kinds", "items")):
            frames[key].to_excel(book, sheet_name=name, index=False)
    keys = dict.fromkeys(frames, tmp_path / "all.xlsx") | {"ratings_are": "dissimilarities"}
    found, expected = (analysis.make_study(**keys | own) for own in ({"items_sheet": "kinds"}, frames))
    for part in ("dissimilarities", "features", "attributes"):
        pd.testing.assert_frame_equal(getattr(found, part), getattr(expected, part))


def test_tables_may_list_more_items_than_were_rated():
    frames = tables(24)
    frames["ratings"] = frames["ratings"].query("item_b not in ('i22', 'i23')")
    study = analysis.make_study(**frames, ratings_are="dissimilarities")
    assert (len(study.features), study.features.isna().sum(axis=None)) == (22, 0)
    assert "2 rows went unused" in study.notes[0]
    frames["features"]["item"] = frames["features"]["item"].replace({"i10": "i1O"})
    with pytest.raises(
        analysis.StudyError, match="'i1O' is not an item that was rated, and looks like a slip for 'i10'"
    ):
        analysis.make_study(**frames, ratings_are="dissimilarities")


def test_a_summary_row_is_asked_about_and_excluded():
    matrix = tables(6)["ratings"].pivot_table("rating", "item_a", "item_b")
    matrix = matrix.combine_first(matrix.T)
    expected = study_of(matrix).dissimilarities
    for summed in (matrix.assign(Mean=matrix.mean()), matrix.assign(Mean=2.0).T.assign(Mean=1.0)):
        with pytest.raises(Undecided, match="could sum up"):
            study_of(summed)
        np.testing.assert_allclose(study_of(summed, exclude_items=["mean"]).dissimilarities, expected)


def test_a_sort_points_to_its_key():
    piles = pd.DataFrame({"card_label": list("abcabc"), "category_label": list("xxyxyy"), "user_id": list("111222")})
    with pytest.raises(analysis.StudyError, match="key `sorts`"):
        study_of(piles)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_qualtrics_saved_again_with_a_title(separator, tmp_path):
    keys = exports.qualtrics(RATINGS, tmp_path)
    again = pd.read_csv(tmp_path / "r.csv", dtype=str).to_csv(sep=separator, index=False)
    (tmp_path / "r.csv").write_text("My survey\n" + again, encoding="utf-8")
    assert tidy(read(tmp_path, keys).ratings.table()) == tidy(RATINGS)


def test_a_row_of_totals_is_no_rater():
    wide = RATINGS.pivot(index="rater", columns=["item_a", "item_b"], values="rating")
    wide.columns = [f"{one} VS {other}" for one, other in wide.columns]
    wide = pd.concat([wide, wide.agg(["sum", "std", "count"]).set_axis(["Total", "SD", "N"])]).rename_axis("rater")
    means = RATINGS.groupby(["item_a", "item_b"], as_index=False)["rating"].mean().assign(rater="mean")
    for table in (wide, pd.concat([RATINGS, means], ignore_index=True)):
        assert tidy((study := study_of(table)).ratings.table()) == tidy(RATINGS)
        assert "with a total or a mean" in analysis.describe(study)["set aside"]


@pytest.mark.parametrize("pattern", ["{} - {}", '["{}","{}"]'])
def test_both_items_in_one_column(pattern, tmp_path):
    table = RATINGS.assign(stimulus=list(map(pattern.format, RATINGS["item_a"], RATINGS["item_b"])))
    welcome = pd.DataFrame({"rater": ["P1"], "stimulus": "Welcome"})
    pd.concat([welcome, table[["rater", "stimulus", "rating"]]]).to_csv(tmp_path / "r.csv", index=False)
    study = analysis.load_study(new(tmp_path, {"ratings": "r.csv"}))
    assert tidy(study.ratings.table()) == tidy(RATINGS)


def test_two_measures_in_one_long_table_are_not_averaged():
    table = pd.concat([RATINGS.assign(what="alike"), RATINGS.assign(what="sure", rating=3)], ignore_index=True)
    with pytest.raises(Undecided, match="'what' is 'alike' and 'sure'"):
        study_of(table)
    assert len(study_of(table.rename(columns={"what": "session"})).ratings.values) == len(table)


def test_means_above_the_diagonal_and_deviations_below_are_not_averaged():
    rng = np.random.default_rng(0)
    with pytest.raises(analysis.StudyError, match="two halves seem to hold different things"):
        study_of(pd.DataFrame(np.triu(rng.uniform(2, 7, (8, 8)), 1) + np.tril(rng.random((8, 8)), -1)))


def test_more_headings_than_are_searched_for_their_pattern(tmp_path):
    table = exports.ratings_of([f"item {at}" for at in range(100)], 2, 0)
    assert tidy(read(tmp_path, exports.row_per_rater(table, tmp_path)).ratings.table()) == tidy(table)


def test_a_folder_with_a_mean_a_session_broken_off_and_columns_named_after_raters(tmp_path):
    for (_, own), name in zip(RATINGS.groupby("rater"), ["Ann", "Bo", "Cy"], strict=True):
        own.drop(columns="rater").rename(columns={"rating": name}).to_csv(tmp_path / f"{name}.csv", index=False)
    RATINGS.groupby(["item_a", "item_b"])["rating"].mean().to_csv(tmp_path / "mean.csv")
    (tmp_path / "Di.csv").write_text("item_a,item_b,Di\n")
    study = read(tmp_path, {"ratings": "*.csv"})
    assert tidy(study.ratings.table()) == tidy(RATINGS)
    assert analysis.describe(study)["set aside"] == "1 table without trials; 1 table with a total or a mean"
    assert "Ann" in " ".join(study.notes)
    assert "Ann" not in " ".join([*analysis.describe(study).values(), *study.shared_notes])


def test_files_on_opposite_scales_are_not_pooled(tmp_path):
    for name in ("similarity", "dissimilarity"):
        RATINGS.rename(columns={"rating": name}).to_csv(tmp_path / f"{name}.csv", index=False)
    with pytest.raises(analysis.StudyError, match="some tables hold similarities and others dissimilarities"):
        read(tmp_path, {"ratings": "*.csv"})


@pytest.mark.parametrize("names", [("included", "excluded"), ("Exp1", "Exp2")])
def test_sheets_that_may_be_other_data_are_asked_about(names, tmp_path):
    with pd.ExcelWriter(tmp_path / "r.xlsx") as book:
        for name, (_, own) in zip(names, RATINGS.groupby("rater"), strict=False):
            own.to_excel(book, sheet_name=name, index=False)
    with pytest.raises(Undecided, match="could each hold the ratings"):
        read(tmp_path, {"ratings": "r.xlsx"})


def test_blocks_with_a_column_of_answers_each():
    first = np.arange(len(RATINGS)) % 2 == 0
    blocks = {
        "slider.response": RATINGS["rating"].where(first),
        "keys.keys": ("num_" + RATINGS["rating"].astype(str)).mask(first),
    }
    table = RATINGS.drop(columns="rating").assign(**blocks)
    with pytest.raises(Undecided) as raised:
        study_of(table)
    assert raised.value.options[-1] == {"columns.ratings": list(blocks)}
    assert tidy(study_of(table, columns={"ratings": list(blocks)}).ratings.table()) == tidy(RATINGS)


def test_a_variants_bare_matrix_needs_none_of_the_studys_columns(tmp_path):
    table = exports.ratings_of(list("12345"), 2, 0).rename(columns={"item_a": "this", "item_b": "that"})
    np.savetxt(tmp_path / "m.txt", np.triu(np.arange(25).reshape(5, 5), 1))
    variants = [{"name": "other", "ratings": str(tmp_path / "m.txt")}]
    study = study_of(
        table, columns={"item_a": "this", "item_b": "that"}, layout="pairs", scale=[1, 7], variants=variants
    )
    assert study.variants[0][1].values.max() == 19
