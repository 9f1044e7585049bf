"""`ChoiceMDS` beside cblearn, on real choices and on simulated ones whose truth is known."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import analysis
from benchmarks.harness import heading, in_fresh_process, row, timed
from benchmarks.ratings import likeness

MOST_ALIKE, ODD_ONE_OUT = "most alike", "odd one out"
_PEERS = ("SOE", "STE", "TSTE", "CKL", "GNMDS")
_AT_ONCE = 100_000


def simulated_choices(
    items: int, axes: int, trials: int, kind: str, seed: int = 0, options: int = 2, noise: float = 0.25
) -> tuple[np.ndarray, np.ndarray]:
    """Trials and the true points. Options go by distance plus normal noise, which is not the model's."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(items, axes)) / np.sqrt(axes)
    parts = []
    for start in range(0, trials, _AT_ONCE):
        shown = rng.integers(items, size=(min(_AT_ONCE, trials - start), options + 1), dtype=np.int32)
        while (repeats := (np.diff(np.sort(shown)) == 0).any(axis=1)).any():
            shown[repeats] = rng.integers(items, size=(repeats.sum(), options + 1))
        if kind == ODD_ONE_OUT:  # the odd one is the one whose two companions are nearest
            distances = np.linalg.norm(points[shown[:, [1, 0, 0]]] - points[shown[:, [2, 2, 1]]], axis=2)
            order = np.argsort(-distances + rng.normal(0, noise, distances.shape))
        else:
            distances = np.linalg.norm(points[shown[:, 1:]] - points[shown[:, :1]], axis=2)
            order = np.insert(1 + np.argsort(distances + rng.normal(0, noise, distances.shape)), 0, 0, axis=1)
        parts.append(np.take_along_axis(shown, order, axis=1))
    return np.concatenate(parts), points


def choice_fit(trials: object, axes: int, kind: str, **options: int) -> "analysis.ChoiceMDS":
    return analysis.ChoiceMDS(axes, choices_are=kind, random_state=0, n_jobs=1, **options).fit(trials)


def accuracy(points: np.ndarray, trials: np.ndarray, kind: str) -> float:
    ends = [(0, 1), (0, 2), (1, 2)] if kind == ODD_ONE_OUT else [(0, 1), (0, 2)]
    chosen, *others = (np.linalg.norm(points[trials[:, i]] - points[trials[:, j]], axis=1) for i, j in ends)
    return float(np.mean(chosen < np.min(others, axis=0)))


def _cblearn(python: Path, name: str, trials: np.ndarray, kind: str, most_seconds: float) -> tuple[float, np.ndarray]:
    """CPU seconds and embedding in 10-D. An odd-one-out trial becomes two triplets."""
    triplets = np.r_[trials, trials[:, [1, 0, 2]]] if kind == ODD_ONE_OUT else trials
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "triplets.npy"), Path(folder, "points.npy")
        np.save(source, triplets.astype(np.uint32))
        command = [python, Path(__file__).with_name("cblearn_peer.py"), name, "10", source, result]
        done = subprocess.run(command, check=True, capture_output=True, text=True, timeout=most_seconds)
        return float(done.stdout), np.load(result)


def _beside_peers(name: str, train: np.ndarray, test: np.ndarray, kind: str, python: Path) -> None:
    seconds, fit = timed(choice_fit, train, 10, kind, repeats=3)
    peers = {}
    for peer in _PEERS:
        patience = 15 + min((spent for spent, _ in peers.values()), default=3600)
        try:
            spent, points = _cblearn(python, peer, train, kind, patience)
            peers[peer] = spent, accuracy(points, test, kind)
        except subprocess.TimeoutExpired:
            continue
    fastest, best = min(peers, key=lambda one: peers[one][0]), max(peers, key=lambda one: peers[one][1])
    ours = f"{accuracy(fit.embedding_, test, kind):.3f}", f"{seconds:.2f}"
    theirs = f"{peers[best][1]:.3f} ({best})", f"{peers[fastest][0]:.1f} ({fastest})"
    row(name, *ours, *theirs, f"{peers[fastest][0] / seconds:.0f}×")


def beside_cblearn(outside: Path, python: Path) -> None:
    """A peer is stopped once it has taken 15 s more than the fastest."""
    columns = "accuracy", "CPU s", "cblearn's best accuracy", "its least CPU s", "ratio"
    heading("Held-out choices in 10-D", "study", *columns)
    train, test = (pd.read_csv(outside / f"materials/{part}.csv.gz").to_numpy() for part in ("train", "test"))
    choice_fit(test, 10, MOST_ALIKE)  # which loads the kernels
    _beside_peers("materials", train, test, MOST_ALIKE, python)
    things = np.random.default_rng(100).permutation(np.loadtxt(outside / "things/trials.txt.gz", int)[:, :3])
    test, train = np.split(things, [len(things) // 10])
    _beside_peers("things", train, test, ODD_ONE_OUT, python)
    test, train = np.split(simulated_choices(1000, 10, 1_020_000, MOST_ALIKE)[0], [20_000])
    _beside_peers("a million simulated triplets of 1,000 items", train, test, MOST_ALIKE, python)


def _large_fit() -> tuple[float, float]:
    trials, points = simulated_choices(1854, 50, 5_000_000, ODD_ONE_OUT, noise=0.1)
    start = time.perf_counter()
    fit = choice_fit(trials, 50, ODD_ONE_OUT)
    return time.perf_counter() - start, likeness(fit.embedding_, points)


def large() -> None:
    heading("1,854 simulated items, 5 million trials, 50-D", "wall s", "peak GB", "correlation with the truth")
    (seconds, correlation), peak = in_fresh_process(_large_fit)
    row(f"{seconds:.1f}", f"{peak:.2f}", f"{correlation:.2f}")


def random_choices(items: int, kind: str, seed: int, raters: int = 12) -> pd.DataFrame:
    """Everyone gets the same trials in the same layout, and presses a key by chance, with a liking for the first."""
    rng = np.random.default_rng([items, seed])
    shown = np.tile(rng.random((10 * items, items)).argsort()[:, :3], (raters, 1))
    is_odd = kind == ODD_ONE_OUT
    table = pd.DataFrame(shown, columns=["left", "middle", "right"] if is_odd else ["anchor", "left", "right"])
    sides, shares = (["left", "middle", "right"], [0.5, 0.3, 0.2]) if is_odd else (["left", "right"], [0.65, 0.35])
    table = "i" + table.astype(str)
    return table.assign(response=rng.choice(sides, len(table), p=shares), rater=np.repeat(range(raters), 10 * items))
