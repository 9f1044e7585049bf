"""Tables are cached by exactly what they depend on."""

import inspect

import pandas as pd
import pytest

import analysis
from analysis.pipeline.steps import STEP_OF, STEPS
from analysis.pipeline.tables import write_table
from tests.made import tables
from tests.test_terms import corpus

QUICK = {"dimensions": [1, 2], "n_init": 4, "n_permutations": 99, "n_resamples": 3}


def test_text_survives_a_table_and_cannot_run_in_a_spreadsheet(tmp_path):
    names = ["=1+1", "--", "+x", "@y", "'z", "NA", "null", "007", "1.10", "", "a,b", "True"]
    table = pd.DataFrame({"item": names, "d1": [-1.5] * 11 + [float("nan")]})
    write_table(table, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().split()[1:6] == [f"'{name},-1.5" for name in names[:5]]
    pd.testing.assert_frame_equal(analysis.read_table(tmp_path / "t.csv"), table)


def test_a_change_recomputes_what_depends_on_it_and_nothing_else(tmp_path):
    frames = tables(12)

    def computed(**parameters):
        before = set(tmp_path.glob(".cache/*/*"))
        study = analysis.make_study(**frames, ratings_are="dissimilarities", parameters=QUICK | parameters)
        analysis.Run(study, tmp_path).table("claims")
        return {path.parent.name for path in set(tmp_path.glob(".cache/*/*")) - before}

    everything = computed()
    assert computed() == set()
    frames["features"].loc[0, "f0"] += 0.01
    by_features = {"score_directions", "name_coordinates", "score_robustness", "score_distances", "judge_claims"}
    assert computed() == by_features
    assert computed(n_resamples=4) == {"resample_spaces", "score_robustness", "judge_claims"}
    frames["ratings"].loc[0, "rating"] += 0.5
    assert computed() == everything


UNUSUAL = {"seed": 7, "C": 0.3, "n_folds": 3}
STUDIES = {
    "simulated": lambda: analysis.load_study(
        "simulated",
        **QUICK | UNUSUAL,
        level="interval",
        aggregate="median",
        class_share=0.4,
        learner="mira",
        split_by="category",
        encoders=["pixels"],
    ),
    "ties": lambda: analysis.load_study("shapes", **QUICK, ties="secondary"),
    "documents": lambda: analysis.make_study(
        documents=corpus(100),
        parameters=UNUSUAL | {"dimensions": [4], "min_documents": 7, "false_discovery_rate": 0.3, "group_cosine": 0.9},
    ),
}


@pytest.mark.parametrize("name", STUDIES)
def test_each_step_declares_all_that_it_reads(name, tmp_path):
    """In a run, a step sees only what it declares. Called directly, it sees the whole study."""
    study = STUDIES[name]()
    run = analysis.Run(study, tmp_path)
    for step in (step for step in STEPS if all(map(study.has, step.needs.split()))):
        function, names = getattr(analysis, step.function), step.tables.split()
        wanted = inspect.signature(function).parameters
        direct = function(
            **{key: study if key == "study" else run.table(key) for key in wanted if key in {*STEP_OF, "study"}}
        )
        for table, result in zip(names, direct if len(names) > 1 else [direct], strict=True):
            if isinstance(result, pd.DataFrame):
                numbers = result.select_dtypes("number").reset_index(drop=True)
                pd.testing.assert_frame_equal(run.table(table)[numbers.columns], numbers, check_dtype=False, obj=table)
            elif table.endswith("spaces"):
                pd.testing.assert_frame_equal(pd.concat(run.table(table)), pd.concat(result))
