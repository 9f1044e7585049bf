"""Simulated ratings, written in every layout that is read. Each writer returns the keys that name its files."""

import csv
import json

import numpy as np
import pandas as pd
from scipy.io import savemat

LABELS = {1: "1 - not at all", 4: "neutral (4)", 7: "7 = very similar"}


def ratings_of(names, raters, seed):
    rng, (first, second) = np.random.default_rng(seed), np.triu_indices(len(names), 1)
    pairs = pd.DataFrame({"item_a": np.array(names)[first], "item_b": np.array(names)[second]})
    return pd.concat(
        [pairs.assign(rater=f"P{at + 1}", rating=rng.integers(1, 8, len(pairs))) for at in range(raters)],
        ignore_index=True,
    )


def _shuffled(table):
    """In a random order, with the items of a pair on random sides."""
    table = table.sample(frac=1, random_state=0)
    swap = np.arange(len(table)) % 2 == 0
    return table.assign(
        item_a=table["item_a"].mask(swap, table["item_b"]), item_b=table["item_b"].mask(swap, table["item_a"])
    )


def _wide(table):
    return table.pivot(index=["item_a", "item_b"], columns="rater", values="rating")


def _matrix(own):
    names = sorted({*own["item_a"], *own["item_b"]})
    half = own.pivot(index="item_a", columns="item_b", values="rating").reindex(index=names, columns=names)
    return half.combine_first(half.T).rename_axis(index=None, columns=None)


def pair_list(table, folder):
    _shuffled(table).to_csv(folder / "r.csv", sep=";")
    return {"ratings": "r.csv"}


def column_per_rater(table, folder):
    _wide(table).assign(mean=_wide(table).mean(axis=1)).to_csv(folder / "r.tsv", sep="\t", encoding="utf-16")
    return {"ratings": "r.tsv"}


def row_per_rater(table, folder):
    wide = _wide(table).T
    wide.set_axis([" vs ".join(pair) for pair in wide.columns], axis=1).assign(age=30).to_csv(folder / "r.csv")
    return {"ratings": "r.csv"}


def sheet_per_rater(table, folder):
    with pd.ExcelWriter(folder / "r.xlsx") as book:
        pd.DataFrame({"Notes": ["collected in May"]}).to_excel(book, sheet_name="read me", index=False)
        for rater, own in table.groupby("rater"):
            _matrix(own).to_excel(book, sheet_name=rater)
    return {"ratings": "r.xlsx"}


def matrix_per_file(table, folder):
    for rater, own in table.groupby("rater"):
        _matrix(own).to_csv(folder / f"{rater}.csv")
    return {"ratings": "P*.csv"}


def matlab(table, folder):
    matrices = [_matrix(own).fillna(0) for _, own in table.groupby("rater")]
    savemat(folder / "r.mat", {"study": {"all": np.dstack(matrices), "stimuli": np.array(matrices[0].index, object)}})
    return {"ratings": "r.mat"}


def _jspsych_trials(own, survey):
    """jsPsych adds trial_type, trial_index and time_elapsed to what a plugin records. A Likert survey counts from 0."""
    trials = [{"trial_type": "instructions", "view_history": [{"page_index": 0}], "rt": 5021}]
    for row in _shuffled(own).itertuples():
        pair = {"pic_left": row.item_a, "pic_right": row.item_b}
        trials.append({"trial_type": "html-keyboard-response", "stimulus": "+", "rt": None, "response": None} | pair)
        answer = {"trial_type": "html-slider-response", "slider_start": 4, "response": row.rating}
        if survey:
            answer = {"trial_type": "survey-likert", "response": {"Q0": row.rating}, "question_order": [0]}
        trials.append(answer | pair | {"rt": 700 + row.Index})
    trials.append({"trial_type": "survey-text", "response": {"comment": "fine, thanks"}, "rt": 88})
    return [trial | {"trial_index": at, "time_elapsed": 900 * at + 7} for at, trial in enumerate(trials)]


def jspsych(table, folder):
    for rater, own in table.groupby("rater"):
        trials = _jspsych_trials(own, survey=False)
        cells = [
            {key: one if isinstance(one, str) else json.dumps(one) for key, one in trial.items()} for trial in trials
        ]
        pd.DataFrame(cells).to_csv(folder / f"{rater}.csv", index=False, quoting=csv.QUOTE_ALL, lineterminator="\r\n")
    return {"ratings": "P*.csv"}


def jspsych_json(table, folder):
    for rater, own in table.groupby("rater"):
        (folder / f"{rater}.json").write_text(json.dumps(_jspsych_trials(own, survey=True)))
    return {"ratings": "P*.json"}


def psychopy(table, folder):
    """It writes a byte-order mark, and ends each line with a comma."""
    for rater, own in table.groupby("rater"):
        own, count = _shuffled(own), np.arange(len(own))
        trials = {"wordL": own["item_a"], "wordR": own["item_b"], "trials.thisRepN": 0, "trials.thisTrialN": count}
        trials |= {"trials.thisIndex": count[::-1], "thisRow.t": count * 2.5, "slider.started": count * 2.5 + 0.5}
        trials |= {"slider.response": own["rating"] * 1.0, "slider.rt": 1 + count % 3 / 7}
        welcome = pd.DataFrame({"key_resp.keys": ["space"], "key_resp.rt": 3.2})
        info = {"participant": rater, "session": "001", "date": "2026-05-02_10h01", "frameRate": 59.95, "": ""}
        pd.concat([welcome, pd.DataFrame(trials)]).assign(**info).to_csv(
            folder / f"{rater}.csv", index=False, encoding="utf-8-sig"
        )
    return {"ratings": "P*.csv"}


def qualtrics(table, folder):
    """Three heading rows, a preview, other questions, and answers as choice text."""
    wide = _wide(table).T
    fields = [
        "StartDate",
        "EndDate",
        "Status",
        "Duration (in seconds)",
        "ResponseId",
        "Q1",
        "Q2_First Click",
        "Q2_Page Submit",
    ]
    texts = ["Start Date", "End Date", "Response Type", "Duration (in seconds)", "Response ID"]
    texts += ["I have read and agree to the terms", "Timing - First Click", "Timing - Page Submit"]
    fields += [f"Q3_{at + 1}" for at in range(wide.shape[1])]
    texts += [f"How similar are these,\nin your view? - {one} and {other}" for one, other in wide.columns]
    rows = [fields, texts, [json.dumps({"ImportId": field}) for field in fields]]
    for rater, status, answers in [
        ("R_0", "Survey Preview", wide.iloc[0]),
        *((one, "IP Address", own) for one, own in wide.iterrows()),
    ]:
        about = ["2026-05-02 10:01:00", "2026-05-02 10:09:00", status, 480, rater, "Yes", 1.2, 3.4]
        rows.append([*about, *(LABELS.get(answer, answer) for answer in answers)])
    with (folder / "r.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return {"ratings": "r.csv"}


WRITERS = [
    *(pair_list, column_per_rater, row_per_rater, sheet_per_rater, matrix_per_file),
    *(matlab, jspsych, jspsych_json, psychopy, qualtrics),
]
