"""Wall time and peak memory of the commands, as a user meets them. Linux only."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
import psutil
from scipy import sparse

import analysis
from analysis import cache
from analysis.study.locations import BUNDLED
from benchmarks.harness import heading, row, timed
from benchmarks.terms import simulated_counts

COMMAND = Path(sys.executable).with_name("shape-space")


def measure(name: str, *command: Any) -> None:
    row(name, *_cost(*command))


def _cost(*command: Any) -> tuple[str, str]:
    """Wall seconds, and in GB the largest sum of memory over the command and its kernels."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            time.sleep(min(0.25, 0.005 + (time.perf_counter() - start) / 50))
        if process.returncode:
            raise RuntimeError(process.stderr.read().decode())
    return f"{time.perf_counter() - start:.2f}", f"{peak / 1e9:.2f}"


def simulated_study(folder: Path, items: int = 60, ratings: int = 26_550, features: int = 3) -> Path:
    """Ratings of random pairs in a true 4-D space, by raters of 450 ratings each."""
    rng, names = np.random.default_rng(0), np.array([f"item {at}" for at in range(items)])
    points, (first, second) = rng.normal(size=(items, 4)), rng.integers(items, size=(2, ratings))
    rating = (np.linalg.norm(points[first] - points[second], axis=1) + rng.normal(size=ratings)).round().clip(1, 5)
    values = pd.DataFrame(points @ rng.normal(size=(4, features)) + rng.normal(size=(items, features)))
    frames = {
        "ratings": pd.DataFrame(
            {"rater": np.arange(ratings) // 450, "item_a": names[first], "item_b": names[second], "rating": rating}
        ),
        "features": values.add_prefix("feature ").assign(item=names),
        "items": pd.DataFrame({"item": names, "category": (points[:, :3] > 0) @ [1, 2, 4]}),
    }
    folder.mkdir()
    for key, frame in frames.items():
        frame.to_csv(folder / f"{key}.csv", index=False)
    entries = "".join(f'{key} = "{key}.csv"\n' for key in frames)
    (folder / "study.toml").write_text(
        f'title = "Simulated"\nsimulated = true\nratings_are = "dissimilarities"\n{entries}'
    )
    return folder


def beside_release(released: Path, outside: Path) -> None:
    """`released` is the command of release 0.1.0. Each gets an empty cache for numba, and no image network."""
    heading("Reports beside release 0.1.0", "report", "wall s", "0.1.0, wall s")
    times: dict[str, list[str]] = {}
    for command in (COMMAND, released):
        with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, NUMBA_CACHE_DIR=scratch):
            shapes = shutil.copytree(BUNDLED / "data/shapes", Path(scratch, "shapes"))
            if command == released:
                later_keys = (
                    r"(?m)^about = .*|^\[(descriptions|predictors)\][^[]*|^\[\[variants\]\]\n.*\nmethod.*|^method.*"
                )
                (shapes / "study.toml").write_text(re.sub(later_keys, "", (shapes / "study.toml").read_text()))
            files = {"ratings": "ratings.csv", "features": "feature_ratings.csv", "items": "categories.csv"}
            entries = "".join(f"{key} = '{outside.resolve() / 'rocks' / name}'\n" for key, name in files.items())
            (rocks := Path(scratch, "rocks.toml")).write_text(f'{entries}ratings_are = "similarities"')
            for name, study, out in (
                ("the shapes, compiling included", shapes, "first"),
                ("the shapes", shapes, "shapes-out"),
                ("after editing one feature value", shapes, "shapes-out"),
                ("the rocks, with features", rocks, "rocks-out"),
            ):
                if "editing" in name:
                    _edit_a_feature(shapes)
                times.setdefault(name, []).append(_cost(command, "report", study, "--out", Path(scratch, out))[0])
    for name, seconds in times.items():
        row(name, *seconds)


def _edit_a_feature(shapes: Path) -> None:
    (shapes / "features.csv").write_text((shapes / "features.csv").read_text().replace("0.53777778", "0.5"))


def commands() -> None:
    heading("Commands, once compiled", "command", "wall s", "peak GB")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shapes = shutil.copytree(BUNDLED / "data/shapes", folder / "shapes")
        report = COMMAND, "report", shapes, "--out", folder / "out"
        subprocess.run([*report[:-1], folder / "warm", "-p", "dimensions", "[1, 2]"], check=True, capture_output=True)
        measure("`shape-space --help`", COMMAND, "--help")
        measure("`import analysis`", sys.executable, "-c", "import analysis")
        measure("`shape-space check shapes`", COMMAND, "check", shapes)
        measure("`shape-space report shapes`", *report)
        measure("again, unchanged", *report)
        measure(
            "again, through `make report`",
            "make",
            "-C",
            BUNDLED,
            "report",
            "ARGS=",
            f"STUDY={shapes}",
            f"OUT={folder / 'out'}",
        )
        for name in ("films", "simulated"):
            measure(f"`shape-space report {name}`", COMMAND, "report", name, "--out", folder / name)
        measure(
            "`shape-space place`, one picture",
            COMMAND,
            "place",
            folder / "simulated",
            next(BUNDLED.glob("data/simulated/images/*")),
        )


def growth() -> None:
    heading("Simulated studies at ten times the usual size", "command", "wall s", "peak GB")
    sizes = {
        "60 items, 26,550 ratings, 3 features": {},
        "600 items, 265,500 ratings": {"items": 600, "ratings": 265_500},
        "60 items, 265,500 ratings": {"ratings": 265_500},
        "60 items, 30 features": {"features": 30},
        "60 items, 500 features": {"features": 500},
        "5,000 items, 100,000 ratings": {"items": 5000, "ratings": 100_000},
    }
    with tempfile.TemporaryDirectory() as scratch:
        for at, (name, size) in enumerate(sizes.items()):
            study = simulated_study(Path(scratch, str(at)), **size)
            measure(f"report: {name}", COMMAND, "report", study, "--out", study / "out")
        for ratings in (265_500, 2_655_000):
            measure(
                f"check: 600 items, {ratings:,} ratings",
                COMMAND,
                "check",
                simulated_study(Path(scratch, str(ratings)), 600, ratings),
            )
        for terms in (2000, 20_000):
            counts, study = (
                sparse.coo_array(simulated_counts(1400, terms, terms // 10, 20)),
                Path(scratch, f"terms {terms}"),
            )
            study.mkdir()
            pd.DataFrame({"document": counts.row, "term": counts.col, "count": counts.data}).to_csv(
                study / "counts.csv", index=False
            )
            (study / "study.toml").write_text('simulated = true\ndocuments = "counts.csv"')
            measure(f"report: 1,400 documents, {terms:,} terms", COMMAND, "report", study, "--out", study / "out")


def cluster() -> None:
    """What Dask costs: the same two cores as two worker processes, and as this process's threads."""
    if not find_spec("distributed"):
        print("\nSkipped cluster: it needs the cluster extra.")
        return
    from distributed import LocalCluster

    heading("40 resamples of a simulated study", "items", "threads, wall s", "two Dask workers, wall s")
    workers = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with workers, tempfile.TemporaryDirectory() as scratch:
        for items in (60, 300):
            folder = simulated_study(Path(scratch, str(items)), items, 400 * items)
            study = analysis.load_study(folder, n_resamples=40, n_init=16)
            spaces = analysis.fit_spaces(study).spaces
            local = timed(analysis.resample_spaces, study, spaces, wall=True)[0]
            with analysis.connected(workers.scheduler_address):
                analysis.fit_spaces(study, seed=1)  # the workers import and load the kernels
                with cache.using(cache.Setting(cache.InMemory())):  # an empty one, or it would have the answer
                    far = timed(analysis.resample_spaces, study, spaces, wall=True)[0]
            row(items, f"{local:.1f}", f"{far:.1f}")
