"""However simulated trials are saved, the same choices are read, or the message names the cause."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import analysis
from analysis.readers.errors import Undecided
from analysis.report.scaffold import write_study_file
from benchmarks.choices import MOST_ALIKE, ODD_ONE_OUT, simulated_choices

NAMES = np.array(["NA", "ant", "big bee", "cat", "dog", "eel", "fox", "gnu", "hen", "ibis", "jay", "koi"], object)
RATERS = np.repeat(["p1", "p2", "p3"], 100)


def trials(kind=MOST_ALIKE, options=2):
    return NAMES[simulated_choices(len(NAMES), 2, len(RATERS), kind, options=options)[0]]


def as_shown(ordered):
    """The options in a random order, and the position of each in the order of choosing."""
    order = np.random.default_rng(1).random(ordered.shape).argsort()
    return np.take_along_axis(ordered, order, axis=1), order.argsort()


def rows_of(ordered, kind=MOST_ALIKE, ranked=1, raters=RATERS):
    """What must be read, worked out without the package."""
    if kind == ODD_ONE_OUT:
        return sorted((who, *sorted(row[:2]), row[2]) for who, row in zip(raters, ordered, strict=True))
    return sorted(
        (who, *row[: 1 + ranked], *sorted(row[1 + ranked :])) for who, row in zip(raters, ordered, strict=True)
    )


def read(source, kind=MOST_ALIKE, **keys):
    return rows_in(analysis.make_study(choices=source, choices_are=kind, **keys))


def rows_in(study):
    own = study.judgements
    table = own.table()
    raters = table.pop("rater") if "rater" in table else [""] * len(table)
    return rows_of(table.to_numpy(object), own.are, own.ranked, raters)


def triplets(answers=None, headings=("left", "right")):
    ordered = trials()
    shown, position = as_shown(ordered[:, 1:])
    response = ordered[:, 1] if answers is None else np.array(answers, object)[position[:, 0]]
    columns = {"subject": RATERS, "target": ordered[:, 0], **dict(zip(headings, shown.T, strict=True))}
    return pd.DataFrame(columns | {"response": response, "rt": np.arange(len(RATERS)) % 37 + 400})


@pytest.mark.parametrize(
    ("answers", "headings"),
    [
        (None, ("left", "right")),
        (None, ("this", "that")),
        (["Left", "Right"], ("left_image", "right_image")),
        (["ArrowLeft", "ArrowRight"], ("left", "right")),
        (["['l']", "['r']"], ("left", "right")),
        (["a", "b"], ("option_a", "option_b")),
        (["stim1", "stim2"], ("stim1", "stim2")),
        ([0, 1], ("left", "right")),
        ([1.0, 2.0], ("option1", "option2")),
    ],
)
def test_an_answer_is_a_name_a_side_or_a_position(answers, headings):
    table = triplets(answers, headings)
    assert read(table) == rows_of(trials())
    if headings != ("this", "that"):
        assert read(table.iloc[::-1, ::-1]) == rows_of(trials())


def test_keys_are_asked_for_and_numbers_that_run_backwards_too():
    for answers in (["j", "f"], ["1", "0"]):
        with pytest.raises(Undecided) as asked:
            read(triplets(answers))
        assert {"answers": answers} in asked.value.options
        assert read(triplets(answers), answers=answers) == rows_of(trials())
    with pytest.raises(Undecided, match="stands for"):
        read(triplets([1, 0]).rename(columns={"response": "chose_left"}), columns={"chosen": "chose_left"})


def test_the_odd_one_as_shown_or_in_order():
    ordered = trials(ODD_ONE_OUT)
    shown, position = as_shown(ordered)
    table = pd.DataFrame(shown, columns=["image1", "image2", "image3"]).assign(rater=RATERS)
    expected = rows_of(ordered, ODD_ONE_OUT)
    for answer in (ordered[:, 2], position[:, 2], position[:, 2] + 1):
        assert read(table.assign(odd=answer), ODD_ONE_OUT) == expected
    in_order = pd.DataFrame(ordered, columns=["item_a", "item_b", "odd"]).assign(rater=RATERS)
    assert read(in_order, ODD_ONE_OUT) == expected
    with pytest.raises(Undecided, match="does not go with"):
        read(in_order, MOST_ALIKE)
    with pytest.raises(Undecided, match="no heading says which item is the odd one"):
        read(table, ODD_ONE_OUT)


@pytest.mark.parametrize("ranked", [2, 5])
@pytest.mark.parametrize("form", ["headings", "positions", "columns"])
def test_rankings(ranked, form):
    ordered = trials(options=5)
    shown, position = as_shown(ordered[:, 1:])
    table = pd.DataFrame(shown).rename(columns=lambda at: f"stim{at + 1}").assign(ref=ordered[:, 0], rater=RATERS)
    if form == "columns":
        table = table.assign(**{f"chosen{at + 1}": ordered[:, at + 1] for at in range(ranked)})
    else:
        lists = [[f"stim{at + 1}" if form == "headings" else str(at + 1) for at in row[:ranked]] for row in position]
        table["clicks"] = [str(own) if form == "headings" else ";".join(own) for own in lists]
    assert read(table) == rows_of(ordered, ranked=min(ranked, 4))


def test_ticked_boxes_are_not_a_ranking():
    ordered = trials(options=4)
    shown, position = as_shown(ordered[:, 1:])
    table = pd.DataFrame(shown).add_prefix("option").assign(anchor=ordered[:, 0], rater=RATERS)
    table["answer"] = [";".join(own[np.sort(at[:2])]) for own, at in zip(shown, position, strict=True)]
    each = np.r_[ordered[:, [0, 1, 3, 4]], ordered[:, [0, 2, 3, 4]]]
    assert read(table) == rows_of(each, raters=np.tile(RATERS, 2))


@pytest.mark.parametrize("file", ["t.npy", "t.mat", "t.txt"])
@pytest.mark.parametrize("first", [0, 1])
def test_numbers_without_headings_and_a_list_of_names(file, first, tmp_path):
    numbers = simulated_choices(len(NAMES), 2, len(RATERS), ODD_ONE_OUT)[0] + first
    array = np.column_stack([numbers, np.arange(len(RATERS)) % 9])
    save = {"t.npy": np.save, "t.mat": lambda to, own: savemat(to, {"trials": own * 1.0})}
    save.get(file, lambda to, own: np.savetxt(to, own, "%d"))(tmp_path / file, array)
    (tmp_path / "names.txt").write_text("name\n" + "\n".join(NAMES) + "\n\n")
    entries = {"choices": str(tmp_path / file), "choices_are": ODD_ONE_OUT, "item_names": str(tmp_path / "names.txt")}
    questions = []
    toml = write_study_file(tmp_path / "s", entries, lambda asked: questions.append(asked.options) or asked.options[0])
    assert [options[0] for options in questions] == [{"columns.chosen": "column 3"}, {"columns.rater": "column 4"}]
    assert 'layout = "in order"' in toml.read_text()
    assert rows_in(analysis.load_study(toml)) == rows_of(
        trials(ODD_ONE_OUT), ODD_ONE_OUT, raters=array[:, 3].astype(str)
    )


def test_a_list_of_names_that_may_be_shifted_is_asked_about(tmp_path):
    numbers = simulated_choices(len(NAMES), 2, 300, MOST_ALIKE)[0]
    (names := tmp_path / "names.txt").write_text("Our animals\n" + "\n".join(NAMES))
    with pytest.raises(Undecided, match="13 names"):
        read(numbers, layout="in order", item_names=names)
    pd.Series(NAMES, name="animal").rename_axis("id")[::-1].to_csv(names)
    assert read(numbers, layout="in order", item_names=names) == rows_of(trials(), raters=[""] * 300)


@pytest.mark.parametrize(
    "text",
    [
        "big bee\nant, red\ncat",
        "Names\nbig bee\nant, red\ncat",
        'name,id\ncat,2\nbig bee,0\n"ant, red",1',
        "name;size\nbig bee;small\nant, red;tiny\ncat;large",
        '"","x"\n"0","big bee"\n"1","ant, red"\n"2","cat"',
    ],
)
def test_any_list_of_names(text, tmp_path):
    (names := tmp_path / "names.txt").write_text(text)
    assert read(np.array([[0, 1, 2]]), layout="in order", item_names=names) == [("", "big bee", "ant, red", "cat")]


def test_names_without_headings_keep_their_first_row(tmp_path):
    pd.DataFrame(trials()).to_csv(tmp_path / "t.csv", header=False, index=False)
    with pytest.raises(Undecided, match="which item was chosen"):
        read(tmp_path / "t.csv")
    assert read(tmp_path / "t.csv", layout="in order") == rows_of(trials(), raters=[""] * 300)


def test_raw_exports_with_instructions_timeouts_and_catch_trials(tmp_path):
    for rater, own in triplets(["left", "right"]).groupby("subject"):
        rows = own.drop(columns="subject").to_dict("records")
        catch = {"target": "ant", "left": "ant", "right": "cat", "response": "right" if rater == "p3" else "left"}
        rows += [{"response": " "}, rows[0] | {"response": None}, catch, catch]
        (tmp_path / f"{rater}.json").write_text(json.dumps(rows))
    study = analysis.make_study(choices=sorted(map(str, tmp_path.iterdir())), choices_are=MOST_ALIKE)
    assert rows_in(study) == rows_of(trials(), raters=[f"{rater}.json" for rater in RATERS])
    assert "3 trials without an answer; 6 catch trials" in analysis.describe(study)["set aside"]
    assert list(analysis.rater_agreement(study).raters["self_check"]) == [1, 1, 0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"left": "cat", "right": "cat", "response": "cat", "target": "dog"}, "row 9: 'cat' is offered twice"),
        ({"left": "cat", "right": "dog", "response": "eel"}, "row 9: the answer 'eel' was not offered"),
        ({"target": "x", "left": "y", "right": "z", "response": "y"}, "row 9: nothing links x, y and z"),
        ({"left": ""}, "row 9, column 3: the item is blank"),
    ],
)
def test_a_faulty_trial_is_named_by_its_row(change, message, tmp_path):
    table = triplets()
    table.loc[7, list(change)] = list(change.values())
    table.to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(analysis.StudyError, match=message):
        read(tmp_path / "t.csv")


def test_what_people_chose_is_required_and_stress_is_refused():
    with pytest.raises(analysis.StudyError, match="choices_are is missing"):
        analysis.make_study(choices=triplets())
    with pytest.raises(analysis.StudyError, match="fitted by likelihood"):
        read(triplets(), parameters={"level": "ordinal"})
    with pytest.raises(analysis.StudyError, match="one kind of judgement"):
        read(triplets(), sorts=triplets())


def test_exclusions():
    kept = [row for row in rows_of(trials()) if not {"p2", "cat"}.intersection(row)]
    assert read(triplets(), exclude_raters=["P2"], exclude_items=["Cat"]) == kept


@pytest.mark.parametrize("ranked", [2, 4])
@pytest.mark.parametrize("heading", ["rank{}", "option{}_rank"])
def test_a_rank_for_each_option_is_not_taken_for_an_order(heading, ranked):
    ordered = trials(options=4)
    shown, position = as_shown(ordered[:, 1:])
    ranks = pd.DataFrame(position.argsort() + 1).rename(columns=lambda at: heading.format(at + 1))
    table = pd.DataFrame(shown).rename(columns=lambda at: f"option{at + 1}").join(ranks[ranks <= ranked])
    table = table.assign(anchor=ordered[:, 0], rater=RATERS)
    with pytest.raises(Undecided, match="each option's rank"):
        read(table)
    assert read(table, layout="ranks") == rows_of(ordered, ranked=min(ranked, 3))


def test_options_in_one_cell_as_jspsych_saves_them(tmp_path):
    records = [{"stimulus": "Welcome", "choices": ["Next"], "response": 0, "subject": "p1"}]
    for row in triplets([0, 1]).itertuples():
        records.append({"stimulus": row.target, "choices": [row.left, row.right], "response": row.response})
        records[-1]["subject"] = row.subject
    (tmp_path / "t.json").write_text(json.dumps(records))
    toml = write_study_file(tmp_path, {"choices": str(tmp_path / "t.json"), "choices_are": MOST_ALIKE})
    assert rows_in(analysis.load_study(toml)) == rows_of(trials())
    assert read(tmp_path / "t.json", columns={"options": "choices"}) == rows_of(trials())


def test_whole_numbers_with_a_point(tmp_path):
    numbers = simulated_choices(len(NAMES), 2, 300, MOST_ALIKE)[0]
    np.savetxt(tmp_path / "t.txt", numbers)
    assert read(tmp_path / "t.txt", layout="in order") == read(numbers, layout="in order")


@pytest.mark.parametrize(
    "spare",
    [
        {"chosen": "cat"},
        {"practice.thisN": [*range(20), *[None] * 280]},
        {"AssignmentStatus": ["Rejected"] * 100 + ["Approved"] * 200},
        {"timed_out": [True] * 5 + [False] * 295},
        {"votes": 2},
    ],
)
def test_a_column_that_could_change_the_trials_is_asked_about(spare):
    with pytest.raises(Undecided, match=next(iter(spare))):
        read(triplets(["left", "right"]).assign(**spare))


def test_a_row_may_stand_for_several_trials():
    counted = triplets().drop(columns="rt").value_counts().reset_index()
    assert read(counted, columns={"count": "count"}) == rows_of(trials())


def test_a_file_that_was_downloaded_twice_counts_once(tmp_path):
    for name in ("all.csv", "all (1).csv"):
        triplets().to_csv(tmp_path / name, index=False)
    assert read(tmp_path) == rows_of(trials())
