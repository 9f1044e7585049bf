"""Files that could be misread without anyone noticing. Each is read rightly, or refused with the line to add."""

import pickle
import shutil
import tomllib

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image
from scipy.io import loadmat, savemat

import analysis
from analysis.readers.errors import Undecided
from analysis.readers.pictures import open_picture
from tests.made import ROOT, tables
from tests.test_reading_ratings import NAMES, PAIRS, SQUARE, assert_is_the_matrix

CASES = ROOT / "tests/cases"


def case(name, are="similarities", **keys):
    return analysis.make_study(ratings=CASES / name, ratings_are=are, **keys)


def options(name, are="similarities", **keys):
    """What is offered, after checking that the message gives each as TOML."""
    with pytest.raises(Undecided) as raised:
        case(name, are, **keys)
    printed = [tomllib.loads(line) for line in str(raised.value).splitlines() if line.startswith("  ")]
    assert printed == [{key.split(".")[-1]: value} for one in raised.value.options for key, value in one.items()]
    return raised.value.options


def size(study):
    return len(study.items), len(study.ratings.raters), len(study.ratings.values)


@pytest.mark.parametrize("name", ["odd_one_out.csv", "which_is_closer.csv", "triplets.npy"])
def test_choices_are_never_read_as_ratings(name):
    with pytest.raises(analysis.StudyError, match="key `choices`"):
        case(name)


def test_two_candidates_are_asked_about_and_clocks_and_counters_are_none():
    name = "two_candidate_columns.csv"
    assert options(name) == [{"columns.rating": "distance"}, {"columns.rating": "slider.response"}]
    study = case(name, columns={"rating": "slider.response"})
    assert study.ratings.values.sum() == pd.read_csv(CASES / name)["slider.response"].sum()
    assert "ratings in 'slider.response'" in analysis.describe(study)["read from"]


@pytest.mark.parametrize(
    ("name", "wrong", "right"),
    [
        ("self_pairs_lowest.csv", "similarities", "dissimilarities"),
        ("high_diagonal.csv", "dissimilarities", "similarities"),
    ],
)
def test_items_against_themselves_show_a_reversed_scale(name, wrong, right):
    assert options(name, wrong) == [{"ratings_are": right}, {"ignore_self_pairs": True}]
    assert size(case(name, right)) == size(case(name, wrong, ignore_self_pairs=True))


def test_one_odd_cell_does_not_hide_a_high_diagonal_and_zeros_show_nothing(tmp_path):
    matrix = pd.read_csv(CASES / "high_diagonal.csv", index_col=0)
    matrix.iloc[3, 3] = 0.01
    matrix.to_csv(tmp_path / "odd.csv")
    assert options(tmp_path / "odd.csv", "dissimilarities")[0] == {"ratings_are": "similarities"}
    for blank in (0, np.nan):
        matrix.mask(np.eye(10, dtype=bool), blank).to_csv(tmp_path / "blank.csv")
        assert size(case(tmp_path / "blank.csv")) == size(case(tmp_path / "blank.csv", "dissimilarities"))


@pytest.mark.parametrize(
    ("name", "code", "scale"),
    [("minus99_on_0to100.csv", -99, [0, 100]), ("minus9_on_1to9.csv", -9, [1, 9]), ("minus1_on_1to7.csv", -1, [1, 7])],
)
def test_codes_are_refused_until_settled(name, code, scale):
    assert options(name)[0] == options(name, scale=scale)[0] == {"missing": [code]}
    study = case(name, missing=[code], scale=scale)
    assert size(study)[2] == size(case(name, missing=[code]))[2] == 172
    assert analysis.describe(study)["set aside"] == f"8 cells with the missing code {code}"
    assert size(case(name, missing=[]))[2] == size(case(name, scale=[code, scale[1]]))[2] == 180


@pytest.mark.parametrize("codes", [[98, 99], [888], [9]])
def test_other_codes(codes, tmp_path):
    table = pd.read_csv(CASES / "minus1_on_1to7.csv")
    table.loc[table["similarity"] == -1, "similarity"] = np.resize(codes, 8)
    table.to_csv(tmp_path / "r.csv", index=False)
    assert options(tmp_path / "r.csv")[0] == options(tmp_path / "r.csv", missing=codes[1:] or None)[0] | {
        "missing": codes
    }
    assert size(case(tmp_path / "r.csv", missing=codes))[2] == 172


def test_eight_and_nine_after_a_five_point_scale(tmp_path):
    table = pd.read_csv(CASES / "minus1_on_1to7.csv")
    table["similarity"] = table["similarity"].replace({6: 5, 7: 8, -1: 9})
    table.to_csv(tmp_path / "r.csv", index=False)
    assert options(tmp_path / "r.csv")[0] == {"missing": [8, 9]}


@pytest.mark.parametrize(("raters", "is_asked"), [(3, True), (4, True), (10, True), (11, False)])
def test_a_stack_of_triangles_with_a_column_per_rater(raters, is_asked, tmp_path):
    values = np.random.default_rng(0).integers(1, 8, (28, raters))
    np.save(path := tmp_path / "r.npy", values)
    if is_asked:
        assert {"layout": "column per rater"} in options(path)
    study = case(path, "dissimilarities", layout="column per rater" if is_asked else None)
    np.testing.assert_allclose(study.dissimilarities.to_numpy()[np.triu_indices(8, 1)], values.mean(axis=1))


def test_a_code_in_one_half_of_a_matrix_is_not_averaged_away(tmp_path):
    matrix = SQUARE.copy()
    matrix[0, 1] = -99
    np.savetxt(tmp_path / "m.txt", matrix)
    assert options(tmp_path / "m.txt", "dissimilarities")[0] == {"missing": [-99]}
    assert_is_the_matrix(case(tmp_path / "m.txt", "dissimilarities", missing=[-99]), list("1234"))


@pytest.mark.parametrize(
    ("values", "missing", "blanks"),
    [
        ([0, 1, 0, 1, 0, 1, 1, -99], [-99], 1),
        ([1, 2, 3, 5, 8, 12, 20, 99], [], 0),
        ([-1, 1, -1, 1, -1, 1, -1, 1], [-1], 0),
        ([-3, -2, -1, 0, 1, 2, 3, 3], [-1], 0),
    ],
)
def test_codes_in_features(values, missing, blanks):
    frames = tables(8) | {"features": pd.DataFrame({"item": [f"i{at}" for at in range(8)], "f": values})}
    if abs(values[-1]) == 99:
        with pytest.raises(Undecided, match="99, which could be a code"):
            analysis.make_study(**frames, ratings_are="dissimilarities")
    assert (
        analysis.make_study(**frames, ratings_are="dissimilarities", missing=missing).features.isna().sum(axis=None)
        == blanks
    )


def test_thousands():
    assert options("thousands.csv") == [{"decimal": ","}, {"decimal": "."}]
    values = case("thousands.csv", decimal=",").ratings.values
    assert (values.min(), values.max()) == (513, 2393)
    assert case("thousands.csv", decimal=".").ratings.values.min() < 2


def test_a_bad_cell_is_named_and_no_sheet_vanishes(tmp_path):
    with pytest.raises(analysis.StudyError, match=r"sheet session2, row 5, column 4: '\?'"):
        case("two_sheets.xlsx")
    assert size(case("two_sheets.xlsx", missing=["?"])) == (10, 5, 224)
    book = openpyxl.load_workbook(CASES / "two_sheets.xlsx")
    book["session2"]["D5"] = 3
    book.save(tmp_path / "mended.xlsx")
    assert size(case(tmp_path / "mended.xlsx")) == (10, 5, 225)
    book.copy_worksheet(book["session1"])
    book.save(tmp_path / "copied.xlsx")
    assert {"sheets": ["session1"]} in options(tmp_path / "copied.xlsx")
    assert size(case(tmp_path / "copied.xlsx", sheets=["session1", "SESSION2"])) == (10, 5, 225)


def test_merged_cells_hold_for_their_range():
    ratings = tables(names=list("abcdefgh"))["ratings"]
    study = analysis.make_study(ratings=ratings, ratings_are="dissimilarities", items=CASES / "merged_categories.xlsx")
    assert list(study.categories.value_counts()) == [4, 4]


def test_a_formula_without_a_value_is_named():
    with pytest.raises(analysis.StudyError, match="cell C4: the formula has no stored value"):
        case("formulas.xlsx")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pair_list.npy", (10, 0, 45)),
        ("instruction_rows.csv", (10, 0, 45)),
        ("column_per_rater.csv", (10, 4, 180)),
        ("row_per_rater.csv", (10, 4, 180)),
        ("utf16.txt", (10, 5, 225)),
    ],
)
def test_read_without_any_key(name, expected):
    assert size(case(name)) == expected


def test_the_two_wide_layouts_agree_and_instructions_are_counted():
    pd.testing.assert_frame_equal(
        case("column_per_rater.csv").ratings.table(), case("row_per_rater.csv").ratings.table()
    )
    assert analysis.describe(case("instruction_rows.csv"))["set aside"] == "2 rows with neither item"


def test_labels_come_only_from_a_variable_that_is_plainly_theirs(tmp_path):
    assert list(case("in_struct.mat").items[:2]) == ["apron", "bucket"]
    assert list(case("subject_labels.mat", "dissimilarities").items) == list("12345678")
    savemat(path := tmp_path / "r.mat", {"d": SQUARE, "things": np.array(NAMES, object)})
    assert options(path, "dissimilarities") == [{"labels": "things"}, {"labels": ""}]
    assert_is_the_matrix(case(path, "dissimilarities", labels="things"))
    assert_is_the_matrix(case(path, "dissimilarities", labels=""), list("1234"))


def test_variable_picks_one():
    assert options("both.mat") == [{"variable": "s"}, {"variable": "d"}]
    expected = loadmat(CASES / "both.mat")["d"]
    np.testing.assert_allclose(case("both.mat", "dissimilarities", variable="d").dissimilarities, expected)
    assert options("both.mat", "dissimilarities", variable="s")[0] == {"ratings_are": "similarities"}
    assert case("with_index.mat", variable="sim", labels="stimulus_number").items[0] == "101"


def test_a_square_table_of_coordinates_is_refused():
    with pytest.raises(analysis.StudyError, match="halves are unrelated and the diagonal is ordinary"):
        case("coordinates.csv", "dissimilarities")


def test_a_partly_mirrored_matrix_is_its_full_triangle_or_is_refused(tmp_path):
    matrix = pd.read_csv(CASES / "partly_mirrored.csv", index_col=0)
    found = case("partly_mirrored.csv", "dissimilarities").dissimilarities
    np.testing.assert_allclose(np.triu(found), np.triu(matrix))
    matrix.iloc[1, 0] += 0.5
    matrix.to_csv(tmp_path / "r.csv")
    with pytest.raises(analysis.StudyError, match="35 zeros that face a value"):
        case(tmp_path / "r.csv", "dissimilarities")


def test_an_island():
    with pytest.raises(Undecided, match=r"2 groups, of 10 and 2 items(.|\n)*keep_largest_group = true"):
        case("island.csv")
    study = case("island.csv", keep_largest_group=True)
    assert (size(study), analysis.describe(study)["set aside"]) == ((10, 0, 45), "1 rating outside the largest group")


@pytest.mark.parametrize("heading", ["", ",NA,007,1.10,dog\n"])
@pytest.mark.parametrize("diagonal", ["", ",0"])
def test_a_lower_triangle_of_names_that_look_like_numbers(heading, diagonal, tmp_path):
    (tmp_path / "r.csv").write_text(heading + "NA\n007,1.5\n1.10,2,0\ndog,3.25,5,6\n".replace("\n", diagonal + "\n"))
    assert_is_the_matrix(case(tmp_path / "r.csv", "dissimilarities"), ["NA", "007", "1.10", "dog"])


@pytest.mark.parametrize("white", [4095, 65535])
def test_twelve_bits_in_sixteen(white, tmp_path):
    Image.fromarray(np.array([[0, white], [white // 2, white]], np.uint16)).save(tmp_path / "p.tif")
    assert np.asarray(open_picture(tmp_path / "p.tif", 2))[..., 0].tolist() == [[0, 255], [127, 255]]


@pytest.mark.parametrize(
    ("name", "variable", "raters"),
    [
        ("dist.rds", None, 0),
        ("matrix.rds", None, 0),
        ("several.rda", "trials", 2),
        ("several.rda", "raters", 2),
        ("several.rda", "stack", 2),
        ("rsatoolbox.hdf5", None, 2),
        ("version73.mat", None, 2),
    ],
)
def test_files_that_other_programs_wrote(name, variable, raters):
    assert_is_the_matrix(study := case(name, "dissimilarities", variable=variable))
    assert len(study.ratings.raters) == raters


def test_a_struct_array_of_any_shape(tmp_path):
    structs = np.empty((4, 2), [("RDM", "O"), ("name", "O"), ("color", "O")])
    for at in np.ndindex(4, 2):
        structs[at] = SQUARE * (0.5 + at[1]), f"person {at[0]}, session {at[1]}", np.zeros(3)
    savemat(tmp_path / "r.mat", {"RDMs": structs})
    assert_is_the_matrix(study := case(tmp_path / "r.mat", "dissimilarities"), list("1234"))
    by_rater = study.ratings.table().groupby("rater")["rating"].max()
    assert (len(by_rater), by_rater["person 3, session 0"], by_rater["person 0, session 1"]) == (8, 3, 9)


@pytest.mark.parametrize("name", ["r.pkl", "r.dat", "r.mat"])
def test_a_pickle_is_refused_as_a_pickle(name, tmp_path):
    (tmp_path / name).write_bytes(pickle.dumps(SQUARE))
    with pytest.raises(analysis.StudyError, match="is a Python pickle"):
        case(tmp_path / name)


@pytest.mark.parametrize("name", ["dist.rds", "rsatoolbox.hdf5", "version73.mat"])
def test_a_file_cut_short_is_named(name, tmp_path):
    content = shutil.copy(CASES / name, tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(content[: len(content) // 2])
    with pytest.raises(analysis.StudyError, match=name):
        case(tmp_path / name)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_a_byte_order_mark_says_the_encoding(encoding, tmp_path):
    (tmp_path / "r.txt").write_bytes(("\ufeff" * encoding.endswith("be") + PAIRS).encode(encoding))
    assert_is_the_matrix(case(tmp_path / "r.txt", "dissimilarities"))
