"""Simulated inputs with a known truth, and a way to call the command."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

import analysis

ROOT = Path(__file__).parents[1]
COMMAND = str(Path(sys.executable).with_name("shape-space"))
HOSTILE = "</script><b>x"
NAMES = [HOSTILE, "NA", "007", "$x^$", "=1+1", "_Äpfel", "东京", "a very long name " * 5 + "end", *"abcdefgh"]


def shape_space(*arguments, **options):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)


def noisy_matrix(items, axes=3, noise=0.2, seed=0, digits=None):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(items, axes))
    values = pdist(points) * rng.lognormal(sigma=noise, size=items * (items - 1) // 2)
    return squareform(values if digits is None else values.round(digits)), points


def tables(items=24, axes=2, raters=4, noise=0.3, seed=0, names=None):
    """Ratings, features and items of a study whose features are the axes of its true space."""
    rng = np.random.default_rng(seed)
    names = np.array(names or [f"i{at}" for at in range(items)], object)
    points, (first, second) = rng.normal(size=(len(names), axes)), np.triu_indices(len(names), 1)
    pairs = pd.DataFrame({"item_a": names[first], "item_b": names[second]})
    ratings = [
        pairs.assign(rater=f"r{rater}", rating=(pdist(points) + rng.normal(scale=noise, size=len(pairs))).round(2))
        for rater in range(raters)
    ]
    return {
        "ratings": pd.concat(ratings, ignore_index=True),
        "features": pd.DataFrame(points, pd.Index(names, name="item")).add_prefix("f").reset_index(),
        "items": pd.DataFrame({"item": names, "category": np.where(points[:, 0] > np.median(points[:, 0]), "x", "y")}),
    }


def study_of(frames, **parameters):
    return analysis.make_study(**frames, ratings_are="dissimilarities", parameters=parameters)


def write_study(folder, frames, more=""):
    folder.mkdir(parents=True, exist_ok=True)
    for key, frame in frames.items():
        frame.to_csv(folder / f"{key}.csv", index=False)
    keys = "".join(f'{key} = "{key}.csv"\n' for key in frames)
    (folder / "study.toml").write_text(f'{keys}ratings_are = "dissimilarities"\n{more}', encoding="utf-8")
    return folder


def write_awkward_study(folder):
    """Its names are such as a page, a figure or a spreadsheet could take for something else."""
    frames = tables(axes=3, names=NAMES)
    frames["features"] = frames["features"].rename(columns={"f0": "<i>$size$"})
    frames["features"]["random"] = np.random.default_rng(1).normal(size=len(NAMES))
    frames["items"]["category"] = frames["items"]["category"].replace({"x": "<img src=x>"})
    more = """title = "<u>T"
        about = "<u>Who"
        descriptions = { f1 = { about = "<u>what", low = "<u>$a$", high = "<u>$b$" } }
        [parameters]
        dimensions = [1, 2, 3]
        n_init = 16
        n_permutations = 99
        n_resamples = 8"""
    return write_study(folder, frames, more)
