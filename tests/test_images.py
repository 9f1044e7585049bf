import runpy
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import analysis
from analysis.images import encoders
from analysis.readers.pictures import open_picture
from tests.made import ROOT, shape_space

GENERATOR = runpy.run_path(str(ROOT / "data/simulated/generate.py"))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    study = analysis.load_study("simulated", n_resamples=2, encoders=["pixels", "descriptor"])
    return analysis.Run(study, tmp_path_factory.mktemp("simulated"))


def test_the_simulated_studys_truth_is_recovered(run):
    assert list(run.table("claims")["verdict"]) == ["holds"] * 3
    assert analysis.procrustes_distance(run.table("spaces")[3], run.study.features) < 0.15
    best = run.table("mapping").query("dimensions == 3 and encoder == 'descriptor'").iloc[0]
    assert min(best["r2_held_out"], best["r2_held_out_category"]) > 0.9
    assert max(best["r2_mean"], best["r2_shuffled"]) < 0.05
    assert "pixels" in set(run.table("distances")["predictor"])
    assert all("simulated" in path.read_text().partition("\n")[0] for path in run.output.glob("tables/*.csv"))


def test_the_generator_makes_the_committed_files(run, tmp_path):
    GENERATOR["main"](tmp_path)
    for name in ("ratings.csv.gz", "features.csv", "items.csv"):
        made, committed = (pd.read_csv(folder / f"simulated_{name}") for folder in (tmp_path, ROOT / "data/simulated"))
        pd.testing.assert_frame_equal(made, committed)
    for path in run.study.images.values():
        assert (
            np.abs(np.subtract(Image.open(path), Image.open(tmp_path / "images" / path.name), dtype=int)).mean() < 0.5
        )


def test_shuffled_pictures_predict_nothing(run):
    scores = []
    for seed in range(4):
        paths = np.random.default_rng(seed).permutation(list(run.study.images.values()))
        shuffled = replace(run.study, images=dict(zip(run.study.items, paths, strict=True)))
        scores += list(analysis.score_mappings(shuffled, {3: run.table("spaces")[3]}, run.cache).mapping["r2_held_out"])
    assert np.mean(scores) < 0.02


def test_a_held_out_item_reaches_no_choice():
    rng, folds = np.random.default_rng(0), np.arange(40) % 4
    blocks = [rng.normal(size=(40, 6)), rng.normal(size=(40, 3))]
    targets = blocks[0][:, :2] + rng.normal(size=(40, 2))
    expected = analysis.predict_held_out(blocks, targets, folds)[0]
    targets[folds == 0] = 99
    blocks[0][4] *= 50  # another picture of the same fold
    np.testing.assert_allclose(analysis.predict_held_out(blocks, targets, folds)[0], expected, atol=1e-9)


def test_a_new_picture_is_placed_by_its_truth(run, tmp_path):
    run.table("placer")
    GENERATOR["draw"](0.6, -0.6, 0.7).resize((300, 300)).save(tmp_path / "new.PNG")
    placed = analysis.place_pictures(run.output, tmp_path / "new.PNG")
    assert list(np.sign(placed.directions.iloc[0][["ELONGATION", "CURVATURE", "ORIENTATION"]])) == [1, -1, 1]
    assert placed.nearest.iloc[0, 0].startswith("slim-angular-upright")
    printed = shape_space("place", run.output, tmp_path / "new.PNG").stdout
    assert all(part in printed for part in (placed.nearest.iloc[0, 0], "ELONGATION +", "expected error", "simulated"))


def test_pictures_as_people_have_them(tmp_path):
    levels = np.full((64, 32), 255, np.uint8)
    levels[:24, :16] = 100
    clean, transparent, turned = Image.fromarray(levels), np.zeros((64, 32, 4), np.uint8), Image.Exif()
    transparent[:24, :16], turned[0x0112] = (100, 100, 100, 255), 6
    clean.save(tmp_path / "clean.png")
    Image.fromarray(transparent).save(tmp_path / "transparent.png")
    Image.fromarray(levels.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    Image.fromarray(levels.astype(np.uint16) * 257).save(tmp_path / "deep.TIF")
    clean.convert("P").save(tmp_path / "palette.gif")
    clean.rotate(90, expand=True).convert("RGB").save(tmp_path / "tagged.JPG", exif=turned, quality=95)
    clean.resize((800, 1600), Image.Resampling.NEAREST).convert("CMYK").save(tmp_path / "large.jpeg")
    expected = np.asarray(open_picture(tmp_path / "clean.png", 64), float)
    for path in tmp_path.iterdir():
        assert np.abs(np.asarray(open_picture(path, 64)) - expected).mean() < 1, path.name


def test_a_missing_or_broken_picture_is_named(tmp_path):
    folder = shutil.copytree(ROOT / "data/simulated", tmp_path / "study")
    picture = folder / "images/slim-round-lying-2.png"
    picture.write_bytes(picture.read_bytes()[:200])
    assert "slim-round-lying-2.png: not a readable picture" in shape_space("check", folder).stderr
    picture.unlink()
    with pytest.raises(analysis.StudyError, match="no picture for slim-round-lying-2"):
        analysis.load_study(folder)


def test_features_are_cached_by_content_and_encoder(run, tmp_path, monkeypatch):
    one, other = list(run.study.images.values())[:2]
    expected = analysis.encode_pictures([one], "pixels", tmp_path)
    monkeypatch.setattr(encoders, "_encode", lambda *_: 1 / 0)
    np.testing.assert_array_equal(
        analysis.encode_pictures([shutil.copy(one, tmp_path / "x.png")], "pixels", tmp_path), expected
    )
    for path, encoder in ((shutil.copy(other, tmp_path / "x.png"), "pixels"), (one, "descriptor")):
        with pytest.raises(ZeroDivisionError):
            analysis.encode_pictures([path], encoder, tmp_path)
