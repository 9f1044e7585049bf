"""Ratings as people really save them."""

import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.spatial.distance import squareform

import analysis
from analysis.readers import files, program_files, ratings, workbooks

NAMES = ["ant", "bee", "cat", "dog"]
VALUES = np.array([1.5, 2, 3.25, 0, 5, 6])
SQUARE = squareform(VALUES)
PAIRS = "item_a,item_b,rating\nant,bee,1.5\nant,cat,2\nant,dog,3.25\nbee,cat,0\nbee,dog,5\ncat,dog,6\n"
MATRIX = ",ant,bee,cat,dog\nant,0,1.5,2,3.25\nbee,1.5,0,0,5\ncat,2,0,0,6\ndog,3.25,5,6,0\n"
BARE = "0,1.5,2,3.25\n1.5,0,0,5\n2,0,0,6\n3.25,5,6,0\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="r.csv", are="dissimilarities", **keys):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return analysis.make_study(ratings=tmp_path / name, ratings_are=are, **keys)

    return read


def assert_is_the_matrix(study, names=NAMES):
    np.testing.assert_allclose(study.dissimilarities.loc[names, names], SQUARE, atol=1e-6)
    assert len(study.items) == 4


SAVED_AS = {
    "as it is": lambda text: text,
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "tabs and decimal commas": lambda text: text.replace(",", "\t").replace(".", ","),
    "spaces": lambda text: text.replace(",", "  "),
    "spaces and decimal commas": lambda text: text.replace(",", " ").replace(".", ","),
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n  \n") + ",,\n",
    "a title": lambda text: "My first study\n\n" + text,
    "a padded title": lambda text: "Animals,,\nExported,2 May,\n" + text,
    "a separator line": lambda text: "sep=,\n" + text,
    "spaces after commas": lambda text: text.replace(",", ", "),
    "trailing commas": lambda text: text.replace("\n", ",\n"),
    "quotes": lambda text: '"' + text.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "an empty first column": lambda text: "," + text.strip().replace("\n", "\n,"),
}


@pytest.mark.parametrize("how", SAVED_AS)
@pytest.mark.parametrize("clean", [PAIRS, MATRIX, BARE], ids=["pairs", "matrix", "bare"])
def test_dialects(read, clean, how):
    assert_is_the_matrix(read(SAVED_AS[how](clean)), list("1234") if clean is BARE else NAMES)


@pytest.mark.parametrize(
    "text",
    [
        PAIRS.replace("item_a,item_b,rating", "Stimulus 1,STIMULUS 2,Dissimilarity"),
        PAIRS.replace("item_a,item_b,rating", "this,that,answer"),
        PAIRS.partition("\n")[2],
        "\n".join(",".join(["x", *line.split(",")[::-1]]) for line in PAIRS.split()),
        PAIRS.replace("ant,cat,2", "cat,ant,1\nant,cat,3\nant,ant,9\nbee,dog,NA"),
        PAIRS.replace("ant,cat", " ANT ,cat"),
        "n,dog,cat,bee,ant\nant,3.25,2,1.5,\nbee,5,0,,1.5\ncat,6,NA,0,2\ndog,,6,5,3.25",
        ",ant,bee,cat,dog\nant,,1.5,2,3.25\nbee,,,0,5\ncat,,,,6\ndog,,,,",
        ",ant,bee,cat,dog\nant,0,0,0,0\nbee,1.5,0,0,0\ncat,2,0,0,0\ndog,3.25,5,6,0",
        ",ant,bee,cat,dog\nant\nbee,1.5\ncat,2,0\ndog,3.25,5,6",
        "ant bee cat\nbee 1.5\ncat 2 0\ndog 3.25 5 6",
        ",bee,cat,dog\nant,1.5,2,3.25\nbee,,0,5\ncat,,,6",
        "ant,bee,cat,dog\n" + BARE,
        MATRIX.partition("\n")[2],
        MATRIX.replace("bee,1.5,", "bee,1.5000001,").replace(",bee,", ",Bee,"),
        "dog,cat,bee,ant,item\n3.25,2,1.5,0,ant\n5,0,0,1.5,bee\n6,0,0,2,cat\n0,6,5,3.25,dog",
        MATRIX.replace("\n", ",checked\n"),
        ",ant,bee,cat,dog\nant,-,1.5,2,3.25\nbee,1.5,-,0,5\ncat,2,0,-,6\ndog,3.25,5,6,-",
        "ant\nbee,1.5\ncat,2,0\ndog,3.25,5,6",
    ],
)
def test_layouts(read, text):
    assert_is_the_matrix(read(text))


@pytest.mark.parametrize(
    "text",
    [
        "0 1.5 2 3.25\n0 0 0 5\n0 0 0 6\n0 0 0 0",
        "0\n1.5 0\n2 0 0\n3.25 5 6 0",
        "1.5\n2 0\n3.25 5 6",
        ",,,\n1.5,,,\n2,0,,\n3.25,5,6,",
        ",1.5,2,3.25\n,,0,5\n,,,6\n,,,",
        ",1.5,2,3.25\n1.5,,0,5\n2,0,,6\n3.25,5,6,",
        "NA,1.5,2,3.25\n1.5,NA,0,5\n2,0,NA,6\n3.25,5,6,NA",
        ",1,2,3,4\n1,,1.5,2,3.25\n2,1.5,,0,5\n3,2,0,,6\n4,3.25,5,6,",
        ",1,2,3,4\n1,0,1.5,2,3.25\n2,1.5,0,0,5\n3,2,0,0,6\n4,3.25,5,6,0",
        "1,2,3,4\n" + BARE,
        ",V1,V2,V3,V4\n1,0,1.5,2,3.25\n2,1.5,0,0,5\n3,2,0,0,6\n4,3.25,5,6,0",
        "item_a,item_b,rating\n1.0,2,1.5\n1.0,3,2\n1.0,4,3.25\n2.0,3,0\n2.0,4,5\n3.0,4,6",
    ],
)
def test_layouts_without_names(read, text):
    assert_is_the_matrix(read(text), list("1234"))


@pytest.mark.parametrize(
    "names",
    [
        ["NA", "null", "007", "1.10"],
        ["Äpfel", "a/b", "$x$", "<b>"],
        ["=1+1", "--", "a", "A"],
        ["a", "b", "c", "d"],
        ["007", "7", "1.10", "1.1"],
    ],
)
@pytest.mark.parametrize("text", [PAIRS, MATRIX], ids=["pairs", "matrix"])
def test_names_stay_text(read, text, names):
    for plain, name in zip(NAMES, names, strict=True):
        text = text.replace(plain, name)
    assert_is_the_matrix(read(text), names)


def test_columns_and_encoding_named_in_the_study(read):
    text = "wer,größe,l,r,zeit\n" + "".join(
        f"p,{v},{a},{b},1\n" for a, b, v in (row.split(",") for row in PAIRS.split()[1:])
    )
    columns = {"item_a": "L", "item_b": "r", "rating": "größe", "rater": "wer"}
    assert_is_the_matrix(read(text.encode("cp1252"), columns=columns, encoding="cp1252"))


def test_gzip_and_workbooks(read, tmp_path):
    assert_is_the_matrix(read(gzip.compress(PAIRS.encode()), "r.CSV.gz"))
    for text in (PAIRS, MATRIX):
        with pd.ExcelWriter(tmp_path / "r.xlsx") as book:
            pd.DataFrame({"Notes": ["collected in May"]}).to_excel(book, sheet_name="notes", index=False)
            pd.read_csv(io.StringIO(text)).to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
        assert_is_the_matrix(read(None, "r.xlsx"))


@pytest.mark.parametrize(
    "array",
    [SQUARE.astype("f4"), VALUES, np.triu(SQUARE), np.array([SQUARE * 0.5, SQUARE * 1.5]), np.dstack([SQUARE] * 4)],
)
def test_numpy(read, tmp_path, array):
    np.save(tmp_path / "r.npy", array)
    assert_is_the_matrix(read(None, "r.npy"), list("1234"))


def test_matlab_rdms_and_meadows(read, tmp_path):
    structs = np.array(
        [(SQUARE * scale, name) for scale, name in ((0.5, "p"), (1.5, "q"))], [("RDM", "O"), ("name", "O")]
    )
    savemat(tmp_path / "r.mat", {"rdms": structs, "labels": np.array(NAMES, object)}, do_compression=True)
    assert_is_the_matrix(study := read(None, "r.mat"))
    assert list(study.raters) == ["p", "q"]
    stimuli, backwards = [f"{name}.png" for name in NAMES], squareform(SQUARE[::-1, ::-1])
    savemat(
        tmp_path / "m.mat",
        {"stimuli_p": stimuli, "rdmutv_p": VALUES, "stimuli_q": stimuli[::-1], "rdmutv_q": backwards},
    )
    assert_is_the_matrix(study := read(None, "m.mat"))
    assert list(study.raters) == ["p", "q"]
    task = {"task": {"name": "arrange"}, "stimuli": [{"name": name} for name in stimuli], "rdm": list(VALUES)}
    for tree in (task, {"tasks": [{"task": {"name": "info"}, "stimuli": []}, task]}):
        assert_is_the_matrix(read(json.dumps(tree), "m.json"))


def test_one_file_per_rater(read, tmp_path):
    (tmp_path / "p.csv").write_text(PAIRS)
    (tmp_path / "q.csv").write_text(MATRIX)
    assert_is_the_matrix(study := read(None, "*.csv"))
    assert list(study.raters) == ["p.csv", "q.csv"]


def test_dataframes():
    for frame in (pd.read_csv(io.StringIO(PAIRS)), pd.DataFrame(SQUARE, NAMES, NAMES)):
        assert_is_the_matrix(analysis.make_study(ratings=frame, ratings_are="dissimilarities"))
    assert_is_the_matrix(analysis.make_study(ratings=pd.DataFrame(SQUARE), ratings_are="dissimilarities"), list("0123"))


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_negative_similarities_at_any_scale(read, scale):
    similarities = pd.DataFrame((np.eye(4) - SQUARE) * scale, NAMES, NAMES)
    np.testing.assert_allclose(
        read(similarities.to_csv(), are="similarities").dissimilarities / scale, SQUARE, atol=1e-9
    )


def test_blank_pairs_are_missing(read):
    for text in (PAIRS.replace("3.25", ""), MATRIX.replace("3.25", "NaN")):
        assert read(text).dissimilarities.isna().sum(axis=None) == 2


def test_asymmetry_and_a_low_diagonal_are_pointed_out(read):
    assert_is_the_matrix(study := read(MATRIX.replace("ant,0,1.5,2,", "ant,0,1.5,3,").replace("cat,2,", "cat,1,")))
    assert "2 at most" in study.notes[0]
    assert read(MATRIX.replace("bee,1.5,", "bee,1.5000001,")).account.notes == []
    assert "diagonal is below" in read(MATRIX, are="similarities").notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "r.csv: the file is empty"),
        (PAIRS + "ant,bee,-99", r"-99 could be a code(.|\n)*missing = \[-99\]"),
        (",a,b,c,Mean\na,0,1,2,1\nb,1,0,5,2\nc,2,5,0,2.33\nMean,1,2,2.33,", r'exclude_items = \["Mean"\]'),
        ("item_a,item_b,rating\n", "no rows of data"),
        (PAIRS.replace("3.25", "about 3"), "r.csv, row 4, column 3: 'about 3' under 'rating' is not a number"),
        (MATRIX.replace("6,0", "six,0"), r"row 5, column 4: 'six' \(dog, cat\) is not a number"),
        (BARE.replace("\n2,", "\ntwo,"), "row 3, column 1: 'two'"),
        (PAIRS.replace("3.25", "inf"), "row 4, column 3: 'inf'.* is infinite"),
        (PAIRS.replace("3.25", "3,25"), "row 4: more cells than headings"),
        (PAIRS.replace("3.25", '"3,250"').replace("1.5", "950"), "thousands separator"),
        (PAIRS.replace("ant,cat", '"ant,cat'), "row 3: a quotation mark is never closed"),
        (PAIRS + "Total,,17.75\n", "row 8, column 2: the item is blank"),
        (MATRIX.replace("cat,2,0,0,6", "cat,2,0,6"), r"row 4: the matrix is ragged: this row \(cat\)"),
        (MATRIX.replace("cat,2,0,0,6", "cat,2,0,0,6,7"), "row 4, column 6.*ragged"),
        (BARE.replace("2,0,0,6", "2,0,6"), "row 3: the matrix is ragged"),
        (MATRIX.replace("dog", "cat"), "'cat' is duplicated"),
        (MATRIX.replace("\ndog", "\ndogs"), "'dogs' has no column.*'dog'"),
        ("9,1,2\n1,9,3\n2,3,9", "look like similarities"),
        ("0,1,1\n1,0,1\n1,1,0", "all values are equal"),
        ("item_a,item_b,rating\na,b,1\nc,d,2", "not connected: no rated pair links a and b with c and d"),
        (PAIRS + "ant,eel,\n", "no rated pair: eel"),
        (PAIRS.replace("ant", "Äpfel").encode("cp1252"), 'line 2: the text is not UTF-8.*encoding = "cp1252"'),
        (PAIRS.encode("utf-16-le"), "not UTF-8"),
        (
            PAIRS.replace("rating", "rating,similarity")
            .replace("\n", ",1\n")
            .replace("y,1", "y")
            .replace("rating", "sim"),
            "could each be the rating",
        ),
        (",7,3,5\n7,,1,2\n3,1,,4\n5,2,4,", "could be labels or ratings"),
    ],
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(analysis.StudyError, match=message):
        read(content)


@pytest.mark.parametrize("name", ["r.npy", "r.mat", "r.json", "r.xlsx", "r.csv.gz", "r.xls"])
def test_a_damaged_file_is_named(read, name):
    with pytest.raises(analysis.StudyError, match=name):
        read(b"not what the name says" * 20, name)


def test_a_mistyped_name_does_not_silently_become_an_item(read):
    text = PAIRS + "".join(f"eel,{name},1\n" for name in NAMES)
    with pytest.raises(analysis.StudyError, match=r"'ant\.' has few ratings, and looks like a slip for 'ant'"):
        read(text + "ant.,bee,2")
    assert "for annt. Check the spelling. The nearest is 'ant'" in read(text + "annt,bee,2").notes[0]


def test_a_pickle_is_never_loaded(read, tmp_path):
    np.save(tmp_path / "r.npy", np.array([{}, {}, {}]), allow_pickle=True)
    with pytest.raises(analysis.StudyError, match="is a Python pickle"):
        read(None, "r.npy")


def test_limits(read, tmp_path, monkeypatch):
    with pytest.raises(analysis.StudyError, match="limit of 5,000 items"):
        read("item_a,item_b,rating\n" + "".join(f"{at},{at + 1},{at}\n" for at in range(5000)))
    for module in (files, workbooks, program_files):
        monkeypatch.setattr(module, "MAX_FILE_BYTES", 10_000)
    with zipfile.ZipFile(tmp_path / "r.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("sheet", "0" * 20_000)
    savemat(tmp_path / "r.mat", {"rdm": np.zeros((99, 99))}, do_compression=True)
    for content, name in ((gzip.compress(b"0" * 20_000), "r.csv.gz"), (None, "r.xlsx"), (None, "r.mat")):
        with pytest.raises(analysis.StudyError, match="limit of 10,000 bytes when unpacked"):
            read(content, name)
    monkeypatch.setattr(ratings, "MAX_RATINGS", 5)
    with pytest.raises(analysis.StudyError, match="limit of 5 ratings"):
        read(PAIRS)
