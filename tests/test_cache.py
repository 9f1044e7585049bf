"""A result is remembered by exactly what it depends on, and nothing that happens to it afterwards can change it."""

import io
import pickle
import runpy
from concurrent.futures import ThreadPoolExecutor
from time import sleep

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import analysis
from analysis import cache
from analysis.exports import write_table
from analysis.fitting.likelihood import LikelihoodModel
from analysis.packing import Damaged, pack, unpack
from tests.made import study_of, tables, write_study

QUICK = {"dimensions": [1, 2], "n_init": 4, "n_permutations": 99, "n_resamples": 3}
AWKWARD = ["=1+1", "--", "+x", "@y", "'z", "NA", "null", "007", "1.10", "", "a,b", "True"]


def exported(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("[!.]*/*")}


def test_text_survives_a_table_and_cannot_run_in_a_spreadsheet(tmp_path):
    table = pd.DataFrame({"item": AWKWARD, "d1": [-1.5] * 11 + [float("nan")]})
    write_table(table, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().split()[1:6] == [f"'{name},-1.5" for name in AWKWARD[:5]]
    pd.testing.assert_frame_equal(analysis.read_table(tmp_path / "t.csv"), table)


@given(st.lists(st.tuples(st.none() | st.text(), st.floats(), st.integers(-9, 9), st.booleans()), max_size=6))
def test_a_frame_comes_out_of_the_cache_as_it_went_in(rows):
    frame = pd.DataFrame(rows, columns=["text", "float", "int", "bool"]).fillna(np.nan)
    by_item = frame.set_axis(pd.Index(AWKWARD[: len(rows)], name="item"))
    found, nested = unpack(pack((frame, {3: by_item})))
    pd.testing.assert_frame_equal(found, frame, check_exact=True)
    pd.testing.assert_frame_equal(nested[3], by_item, check_exact=True)


def test_a_change_recomputes_what_depends_on_it_and_nothing_else(tmp_path):
    frames = tables(12)

    def computed(**parameters):
        before = set(tmp_path.glob(".cache/*.npz"))
        analysis.Run(study_of(frames, **QUICK | parameters), tmp_path).table("claims")
        return {path.name.partition("-")[0] for path in set(tmp_path.glob(".cache/*.npz")) - before}

    everything = computed()
    assert computed() == set()
    frames["features"].loc[0, "f0"] += 0.01  # which moves no item into another class
    assert computed() == {"find_directions", "project_items", "score_on_pairs"}
    assert computed(n_resamples=4) == {"refit_resamples", "kappa_intervals"}
    assert computed(C=3) == {"find_directions", "project_items", "kappa_curves", "challenge_kappas", "kappa_intervals"}
    frames["ratings"].loc[0, "rating"] += 0.5
    assert computed() == everything


def test_editing_a_feature_refits_no_space_even_without_a_run(monkeypatch):
    frames = tables(12)
    expected = analysis.fit_spaces(study_of(frames, **QUICK)).stress
    monkeypatch.setattr(LikelihoodModel, "fit", lambda *_: 1 / 0)
    frames["features"].loc[0, "f0"] += 5
    pd.testing.assert_frame_equal(analysis.fit_spaces(study_of(frames, **QUICK)).stress, expected)
    with pytest.raises(ZeroDivisionError):
        analysis.fit_spaces(study_of(frames, **QUICK), seed=1)


def test_a_call_is_known_by_its_values_and_its_code(tmp_path, monkeypatch):
    calls = []

    @cache.cached
    def total(frame: pd.DataFrame, picture=None, n_jobs=1) -> np.ndarray:
        calls.append(1)
        return np.array(frame.to_numpy().sum())

    def is_computed(*arguments, **keywords):
        before = len(calls)
        total(*arguments, **keywords)
        return len(calls) > before

    frame = pd.DataFrame(np.arange(6.0).reshape(3, 2), list("xyz"), list("ab"))
    assert is_computed(frame)
    assert not is_computed(frame=frame[["a"]].assign(b=frame["b"]), picture=None, n_jobs=2)
    for other in (frame + 1e-15, frame[::-1], frame.set_axis(list("xyw")), frame.set_axis(list("ba"), axis=1)):
        assert is_computed(other)
    for content, is_new in (("one", True), ("two", True), ("one", False)):
        (tmp_path / "picture").write_text(content)
        assert is_computed(frame, tmp_path / "picture") == is_new
    total = cache.cached(total.__wrapped__)
    assert not is_computed(frame)
    monkeypatch.setattr(cache, "source_digest", lambda: "other code")
    total = cache.cached(total.__wrapped__)
    assert is_computed(frame)


def test_a_change_anywhere_in_a_steps_own_file_counts(tmp_path):
    for size in (2, 3):
        step = "@cached\ndef step():\n    return numpy.ones(SIZE)"
        (tmp_path / "own.py").write_text(f"import numpy\nfrom analysis.cache import cached\nSIZE = {size}\n{step}")
        assert len(runpy.run_path(str(tmp_path / "own.py"))["step"]()) == size


@pytest.mark.parametrize("result", [pd.Series([1.0], ["a"]), pd.DataFrame({"v": [1]}, [["a"], ["b"]]), 1.5])
def test_a_result_that_would_not_come_back_whole_is_refused(result):
    with pytest.raises(TypeError, match="A step"):
        pack(result)


def test_saving_keeps_names_and_leaves_the_spaces_alone(shapes, tmp_path):
    run = analysis.Run(shapes, tmp_path)
    run.save(named=shapes.categories, unnamed=pd.DataFrame({"v": [1]}, ["a"]))
    assert list(analysis.read_table(tmp_path / "tables/named.csv")["item"]) == list(shapes.items)
    assert (tmp_path / "tables/unnamed.csv").read_text() == "index,v\na,1\n"
    with pytest.raises(TypeError, match="rotated is a dict"):
        run.save(rotated=shapes.published.spaces)


def test_editing_a_result_changes_no_later_one(tmp_path):
    study = study_of(tables(20), **QUICK)
    expected = analysis.Run(study, tmp_path / "clean").table("directions")
    run = analysis.Run(study, tmp_path / "edited")
    space = run.table("spaces")[2]
    space.iloc[:] = np.random.default_rng(5).normal(size=space.shape)
    pd.testing.assert_frame_equal(run.table("directions"), expected)
    pd.testing.assert_frame_equal(analysis.Run(study, tmp_path / "edited").table("directions"), expected)
    assert exported(tmp_path / "edited") == exported(tmp_path / "clean")


def test_an_edited_argument_is_used_and_not_mistaken_for_the_original():
    study = study_of(tables(20), **QUICK)
    spaces = analysis.fit_spaces(study).spaces
    before = analysis.score_directions(study, spaces).directions
    spaces[2].iloc[:] = np.random.default_rng(5).normal(size=(20, 2))
    assert analysis.score_directions(study, spaces).directions["kappa"].mean() < before["kappa"].mean() - 0.1
    pd.testing.assert_frame_equal(analysis.score_directions(study, analysis.fit_spaces(study).spaces)[0], before)


def flipped(content):
    at = content.rindex(b"NUMPY") + 140  # among the last array's values
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "truncated": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "one bit": lambda path: path.write_bytes(flipped(path.read_bytes())),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_computed_again(damage, tmp_path):
    study = analysis.load_study("simulated", **QUICK, encoders="pixels")
    for output in ("first", "second"):
        run = analysis.Run(study, tmp_path / output, cache=tmp_path / "cache")
        run.table("directions")
        run.table("mapping")
        entries = list(run.cache.rglob("*.npz"))
        assert len(entries) > len(study.items)  # the pictures' too
        for path in entries:
            DAMAGE[damage](path)
    assert exported(tmp_path / "second") == exported(tmp_path / "first")


def test_no_change_to_one_byte_of_an_entry_passes_for_another_result():
    frame = pd.DataFrame({"item": ["a", "b"], "value": [1.0, 2.0]})
    content = pack(frame)
    for at in range(len(content)):
        try:
            found = unpack(content[:at] + bytes([content[at] ^ 0x55]) + content[at + 1 :])
        except Damaged:
            continue
        pd.testing.assert_frame_equal(found, frame)


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_cache_that_came_with_a_study_runs_no_code(tmp_path):
    study = study_of(tables(10), **QUICK)
    expected = analysis.Run(study, tmp_path).table("stress")
    np.savez(archive := io.BytesIO(), outline=np.array([Touch(tmp_path / "ran")]))
    for content in (pickle.dumps(Touch(tmp_path / "ran")), archive.getvalue()):
        next(tmp_path.glob(".cache/*.npz")).write_bytes(content)
        pd.testing.assert_frame_equal(analysis.Run(study, tmp_path).table("stress"), expected)
    assert not (tmp_path / "ran").exists()


def test_nothing_is_computed_from_the_tables_on_disk(tmp_path):
    study = study_of(tables(12), **QUICK)
    expected = analysis.Run(study, tmp_path).table("directions")
    (tmp_path / "spaces/2D.csv").write_text("item,d1,d2\n")
    next(tmp_path.glob(".cache/find_directions-*")).unlink()
    pd.testing.assert_frame_equal(analysis.Run(study, tmp_path).table("directions"), expected)


def test_two_callers_at_once_compute_a_result_once(tmp_path):
    calls = []

    @cache.cached
    def slow(size: int) -> np.ndarray:
        calls.append(size)
        sleep(0.2)
        return np.ones(size)

    with cache.using(cache.Setting(cache.OnDisk(tmp_path))), ThreadPoolExecutor(2) as pool:
        assert [len(ones) for ones in pool.map(slow, [3, 3])] == [3, 3]
    assert calls == [3]


@pytest.mark.parametrize("on_disk", [True, False])
def test_a_full_cache_drops_what_has_gone_unused_for_longest(on_disk, tmp_path, monkeypatch):
    content = pack(np.zeros(100))
    monkeypatch.setattr(cache, "_MOST_BYTES_ON_DISK" if on_disk else "_MOST_BYTES_IN_MEMORY", 2.5 * len(content))
    store = cache.OnDisk(tmp_path) if on_disk else cache.InMemory()
    for entry in ("step-a", "step-b", "step-c"):
        store.read("step-a")
        sleep(0.02)
        store.write(entry, content)
        store.prune()
        sleep(0.02)
    assert [store.read(f"step-{name}") is not None for name in "abc"] == [True, False, True]


@pytest.mark.parametrize(("asked", "fitted"), [([2], [2]), (None, [1, 2, 3, 4, 5, 6])])
def test_a_sparser_variant_is_fitted_in_the_dimensions_that_it_can_fix(asked, fitted, tmp_path):
    frames = tables(50, raters=1)
    frames["ratings"].sample(290, random_state=0).to_csv(tmp_path / "few.csv", index=False)
    folder = write_study(tmp_path, frames, '[[variants]]\nname = "few"\nratings = "few.csv"')
    run = analysis.Run(analysis.load_study(folder, dimensions=asked, n_init=2, level="interval"), tmp_path / "out")
    assert max(run.table("spaces")) == max(asked or [10])
    assert list(run.table("variant_fits")["dimensions"]) == fitted
    assert list(run.table("variants").query("variant == 'few'")["dimensions"].unique()) == fitted
    with pytest.raises(analysis.StudyError, match="variant 'few' has too few rated pairs for more than 6"):
        analysis.fit_variant_spaces(run.study.with_parameters(dimensions=8))


def test_real_spaces_are_not_labelled_simulated_in_a_folder_that_is_used_again(tmp_path):
    analysis.Run(analysis.load_study("simulated", dimensions=[2, 3], n_init=2), tmp_path).table("spaces")
    assert (tmp_path / "spaces/SIMULATED.txt").exists()
    analysis.Run(study_of(tables(10), dimensions=2), tmp_path).table("spaces")
    assert [path.name for path in tmp_path.glob("spaces/*")] == ["2D.csv"]
