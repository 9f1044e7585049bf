"""What a report says in words, and draws as arrows, is true of its data."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import analysis
from analysis.plots.maps import item_map
from analysis.report import cautions, findings
from analysis.report.methods import methods_paragraph
from analysis.report.opening import opening_cautions
from analysis.steps.arrows import map_arrows
from analysis.wording import number, p_value
from benchmarks.calibration import noise_study
from tests.made import study_of, tables, write_study
from tests.test_terms import corpus
from tests.test_verdicts import with_an_outlier

QUICK = {"dimensions": [1, 2], "n_init": 4, "n_permutations": 99, "n_resamples": 3}


def run_of(frames, folder, **parameters):
    return analysis.Run(study_of(frames, **QUICK | parameters), folder)


@given(gap=st.floats(2e-5, 0.1), side=st.sampled_from([-1, 1]), mark=st.sampled_from([0, 0.05, 0.8, 1]))
def test_rounding_never_reaches_or_crosses_a_mark(gap, side, mark):
    assert np.sign(float(number(mark + side * gap, mark)) - mark) == side


def test_numbers_as_printed():
    assert [number(value, 0.8) for value in (0.7961, 0.8, 0.8 - 1e-12, 0.734)] == ["0.796", "0.80", "0.80", "0.73"]
    assert number(0.0031, 0) == "0.003"
    assert [p_value(p, 0.01) for p in (0.0002, 0.01004, 0.4)] == ["p < 0.001", "p = 0.01004", "p = 0.40"]


def test_the_methods_give_the_classes_as_they_were(tmp_path):
    frames = tables(40)
    frames["features"]["tied"] = np.r_[[0] * 24, [1] * 13, 2, 3, 4]
    frames["features"]["binary"] = np.arange(40) < 7
    frames["features"] = frames["features"].astype({"binary": int})
    frames["classes"] = pd.DataFrame({"feature": "f1", "item": list(frames["items"]["item"][:5])})
    frames["classes"]["class"] = ["high", "high", "low", "low", "low"]
    text = methods_paragraph(run_of(frames, tmp_path))
    for clause in (
        "For binary, the classes were the feature's two values (7 to 33 items each).",
        "For f0, the classes were the top and bottom 25% of the rated items (10 items each).",
        "For f1, the classes were given in a file (2 to 3 items each).",
        "For tied, the classes were cut at 25% from each end, keeping tied items together (16 to 24 items each).",
    ):
        assert clause in text
    assert "condition" not in text
    assert "block" not in text


def test_the_methods_leave_out_what_was_not_done(tmp_path):
    frames = {"ratings": tables(10, raters=1)["ratings"]}
    text = methods_paragraph(run_of(frames, tmp_path, dimensions=2, n_init=1, level="ratio"))
    assert "2-D by ratio multidimensional scaling, minimising stress-1 from 1 start," in text
    assert [word for word in ("its mean", "We chose", "rater", "SVM", "hull", " ties", "tried") if word in text] == []
    tiny = {"ratings": tables(3, raters=1)["ratings"]}
    assert "too few pairs for cross-validation" in methods_paragraph(run_of(tiny, tmp_path, dimensions=1))


def test_the_methods_of_the_shapes(shapes, tmp_path):
    text = methods_paragraph(analysis.Run(shapes.with_parameters(**QUICK), tmp_path))
    for clause in ("given in a file (15 items each)", "mean over its conditions", "3 random halves", "within 4 blocks"):
        assert clause in text


def test_a_collapse_is_explained_and_its_item_named(tmp_path):
    run = run_of(with_an_outlier(7), tmp_path, method="stress")
    assert opening_cautions(run) == [
        "Ordinal scaling set hammer far apart, and squeezed the other items into a clump."
        " So this report uses interval scaling. The tests of structure, categories and trends leave out hammer."
    ]
    assert "by interval multidimensional scaling" in methods_paragraph(run)
    (caution,) = opening_cautions(run_of(with_an_outlier(7), tmp_path))
    assert caution.startswith("The ratings set hammer so far apart")


def test_noise_opens_with_a_caution_and_sound_ratings_with_none(tmp_path):
    assert opening_cautions(run_of(noise_study(12, 0), tmp_path))[0].startswith("These ratings show no structure")
    assert opening_cautions(run_of(tables(12), tmp_path)) == []


def test_raters_who_cancel_out_have_no_reliability():
    frames = tables(14, raters=2)
    frames["ratings"]["rating"] = frames["ratings"]["rating"].where(frames["ratings"]["rater"] == "r0", lambda x: 6 - x)
    study = study_of(frames)
    ceiling = analysis.rater_agreement(study).ceiling
    assert ceiling.loc[0, ["reliability", "mean_matrix"]].isna().all()
    assert "no reliability can be given" in findings.agreement(ceiling, study.ratings)
    assert "ceiling" not in findings.agreement(ceiling, study.ratings)
    assert "backwards" in cautions.opposed_raters(study, ceiling, analysis.rater_agreement(study).raters)


def test_a_variant_runs_without_features_or_is_named_as_idle(tmp_path):
    variants = '[[variants]]\nname = "line"\nlevel = "interval"\n[[variants]]\nname = "soft"\nC = 0.1'
    study = analysis.load_study(write_study(tmp_path, {"ratings": tables(15)["ratings"]}, variants), **QUICK)
    fits = analysis.Run(study, tmp_path).table("variant_fits")
    assert list(fits["variant"]) == ["line", "line"]
    expected = analysis.MDS(2, level="interval", random_state=0).fit(study.dissimilarities).stress_
    assert fits["stress"][1] == pytest.approx(expected, abs=1e-4)
    assert 0.95 < fits["correlation"][1] < 1
    assert "The variant 'soft' was not run" in study.notes[0]


def test_parameters_without_work_are_named():
    idle = {"C": 3, "encoders": "pixels", "n_resamples": 9, "group_cosine": 0.3, "ties": "secondary", "n_folds": 40}
    notes = " ".join(study_of({"ratings": tables(12, raters=1)["ratings"]}, level="interval", **idle).notes)
    assert [name for name in idle if f"parameter {name} was not used" not in notes] == ["n_folds"]
    assert "at most 13 folds" in notes
    assert "not used" not in " ".join(study_of(tables(), C=3, n_resamples=9, ties="secondary").notes)


def test_settings_that_a_study_of_texts_cannot_use_are_named():
    study = analysis.make_study(documents=corpus(100), variants=[{"name": "soft", "C": 0.1}])
    assert "The setting variants was not used" in study.notes[0]


def test_an_arrow_shows_its_strength_on_the_map_and_the_rest_are_named(tmp_path):
    frames, rng = tables(80, axes=3, raters=1, noise=0.1), np.random.default_rng(3)
    truth = frames["features"].set_index("item")
    frames["features"]["faint"] = truth["f0"].to_numpy() + rng.normal(scale=1.5, size=80)
    study = study_of(frames)
    stress = pd.DataFrame({"dimensions": [3], "degenerate": False})
    space = truth.set_axis(["d1", "d2", "d3"], axis=1)  # so f2 is perfect in the space, and invisible on the map
    arrows = map_arrows(study, {3: space}, stress, pd.DataFrame({"found": [True]}))
    assert arrows["grade"].to_dict() == {"f0": "holds", "f1": "holds", "faint": "weak", "f2": "not shown"}
    figure = item_map(space, arrows=arrows).figure
    shafts = [line for line in figure.axes[0].lines if not line.get_xydata()[0].any()]
    assert [line.is_dashed() for line in shafts] == [False, False, True]
    lengths = np.array([np.linalg.norm(line.get_xydata()[1]) for line in shafts])
    assert lengths[2] / lengths[0] == pytest.approx(
        frames["features"]["faint"].corr(frames["features"]["f0"]), abs=0.05
    )
    assert figure.get_supxlabel() == "No arrow (not shown to be a direction on this map): f2."
    unstructured = map_arrows(study, {3: space}, stress, pd.DataFrame({"found": [False]}))
    assert set(unstructured["grade"]) == {"not shown"}
