"""The MDS against vegan's monoMDS and scikit-learn's SMACOF."""

import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.manifold import smacof

import analysis
from analysis.plots.canvas import NARROW, Canvas
from analysis.plots.style import use_style
from benchmarks.harness import heading, in_fresh_process, row, simulated_matrix, timed, vegan
from benchmarks.reference import reference_stress

# Textbook stress in 2-D, by matrix and treatment of ties.
CLASSIC = {
    ("ekman", "primary"): 0.0231,
    ("FaceExp", "primary"): 0.1062,
    ("morse", "primary"): 0.1807,
    ("wish", "primary"): 0.1850,
    ("ekman", "secondary"): 0.0316,
    ("morse", "secondary"): 0.2016,
}


def _shapes() -> np.ndarray:
    analysis.MDS(n_init=2).sweep(simulated_matrix(10), [1, 2])  # compiling and loading are timed apart
    return analysis.load_study("shapes").dissimilarities.to_numpy()


def _matrix(path: Path, ratings_are: str) -> np.ndarray:
    return analysis.make_study(ratings=path, ratings_are=ratings_are).dissimilarities.to_numpy()


def sweep() -> None:
    """The paper's sweep: 1-D to 10-D, 256 starts each."""
    matrix, one, two = _shapes(), *(analysis.MDS(n_init=256, random_state=0, n_jobs=jobs) for jobs in (1, 2))
    line_seconds, fits = timed(one.sweep, matrix, [1], repeats=3)
    seconds, higher = timed(one.sweep, matrix, range(2, 11), repeats=3)
    walls = [timed(mds.sweep, matrix, range(2, 11), repeats=7, wall=True)[0] for mds in (one, two)]
    seeds = [analysis.MDS(n_init=256, random_state=seed).sweep(matrix, range(1, 11)) for seed in range(10)]
    heading("The paper's sweep", "dimensions", "stress", "worst of ten seeds", "vegan's stress", "vegan, CPU s")
    peer = {}
    for axes, fit in (fits | higher).items():
        peer[axes], points = vegan(matrix, axes, 256)
        worst = max(reference_stress(matrix, other[axes].embedding_) for other in seeds)
        stresses = reference_stress(matrix, fit.embedding_), worst, reference_stress(matrix, points)
        row(axes, *(f"{value:.7f}" for value in stresses), f"{peer[axes]:.1f}")
    total = sum(peer.values())
    print(f"\n2-D to 10-D: {seconds:.2f} s against {total - peer[1]:.1f} s, {(total - peer[1]) / seconds:.0f}×.")
    print(f"Second core: {walls[0] / walls[1]:.2f}×.")
    print(f"1-D: {line_seconds:.2f} s, 1/{total / line_seconds:.0f} of vegan's whole sweep.")


def _against_vegan(name: str, matrix: np.ndarray, axes: int, starts: int) -> tuple[float, float]:
    seconds, fit = timed(analysis.MDS(axes, n_init=starts, random_state=0, n_jobs=1).fit, matrix, repeats=2)
    peer, points = vegan(matrix, axes, starts)
    stresses = (f"{reference_stress(matrix, found):.7f}" for found in (fit.embedding_, points))
    row(name, axes, starts, f"{seconds:.3f}", f"{peer:.2f}", f"{peer / seconds:.0f}×", *stresses)
    return seconds, peer


_COLUMNS = "matrix", "dimensions", "starts", "CPU s", "vegan, CPU s", "ratio", "stress", "vegan's stress"


def sizes(plot: Path | None) -> None:
    """Tie-free simulated matrices of growing size."""
    _shapes()
    heading("Simulated matrices without ties", *_COLUMNS)
    counts = [20, 50, 100, 200, 500, 1000]
    times = np.array([_against_vegan(f"{count} items", simulated_matrix(count, count), 3, 32) for count in counts])
    if plot:
        use_style()
        axis = Canvas((NARROW, 3.6)).ax
        axis.loglog(counts, times[:, 1], "s--", label="vegan monoMDS")
        axis.loglog(counts, times[:, 0], "o-", label="analysis.MDS")
        axis.set(xlabel="items", ylabel="CPU seconds", title="Simulated tie-free matrices, 3-D, 32 starts")
        axis.set_xticks(counts, map(str, counts))
        axis.yaxis.set_major_formatter("{x:g}")
        axis.minorticks_off()
        axis.legend()
        axis.figure.savefig(plot)


def few_starts() -> None:
    _shapes()
    heading("Few starts, on simulated matrices without ties", *_COLUMNS)
    for starts in (1, 2, 4):
        _against_vegan("1000 items", simulated_matrix(1000, 10 + starts), 3, starts)


def small() -> None:
    """Each cell sums five matrices, as vegan's clock counts in milliseconds."""
    _shapes()
    dimensions = (1, 2, 3, 5, 8)
    heading("Small simulated matrices, 32 starts: the ratio", "items", *(f"{axes}-D" for axes in dimensions))
    worst = -np.inf
    for items in (20, 30, 40):
        seconds = np.zeros((2, len(dimensions)))
        for seed, (at, axes) in product(range(100, 105), enumerate(dimensions)):
            matrix = simulated_matrix(items, seed)
            own, fit = timed(analysis.MDS(axes, n_init=32, random_state=0, n_jobs=1).fit, matrix, repeats=3)
            peer, points = vegan(matrix, axes, 32)
            seconds[:, at] += own, peer
            worst = max(worst, reference_stress(matrix, fit.embedding_) - reference_stress(matrix, points))
        row(items, *(f"{ratio:.0f}×" for ratio in seconds[1] / seconds[0]))
    print(f"\nAt worst, the stress lies {worst:.0e} above vegan's.")


def sweep_on_avx2() -> None:
    """The sweep in a process whose compiler and NumPy keep to AVX2, as on most laptops."""
    narrow = {
        "NUMBA_CPU_NAME": "x86-64-v3",
        "NUMBA_CPU_FEATURES": "",
        "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
        "OPENBLAS_CORETYPE": "Haswell",
    }
    print("\nWith AVX2 only:", flush=True)
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | narrow | {"NUMBA_CACHE_DIR": cache}
        subprocess.run([sys.executable, "-m", "benchmarks", "sweep"], env=environment, check=True)


def outside(folder: Path) -> None:
    """Other people's matrices, from a folder that holds rocks/, mur92/, kubilius_fonts/ and classic/."""
    _shapes()
    heading("Outside matrices", *_COLUMNS)
    for name, kind in (("rocks", "similarities"), ("mur92", "dissimilarities"), ("kubilius_fonts", "dissimilarities")):
        matrix = _matrix(folder / name / "ratings.csv", kind)
        for axes in (1, 2, 3, 8):
            _against_vegan(name, matrix, axes, 32)
    heading("Textbook stress in 2-D", "matrix", "ties", "stress", "reference")
    for (name, ties), expected in CLASSIC.items():
        kind = "similarities" if name in ("ekman", "wish") else "dissimilarities"
        matrix = _matrix(folder / "classic" / f"{name}.csv", kind)
        points = analysis.MDS(ties=ties, random_state=0).fit_transform(matrix)
        row(name, ties, f"{reference_stress(matrix, points, ties=ties):.4f}", f"{expected:.4f}")


def metric() -> None:
    """Ratio and interval levels. scikit-learn has no interval level, so its ratio fit is scored at both."""
    heading("Metric levels, 3-D", "matrix", "level", "starts", "CPU s", "SMACOF, CPU s", "ratio", "stress", "SMACOF's")
    for name, matrix, starts in (("shapes", _shapes(), 256), ("300 simulated", simulated_matrix(300), 32)):
        peer, (points, _) = timed(smacof, matrix, n_components=3, n_init=starts, random_state=0)
        for level in ("ratio", "interval"):
            mds = analysis.MDS(3, level=level, n_init=starts, random_state=0, n_jobs=1)
            seconds, found = timed(mds.fit_transform, matrix, repeats=3)
            stresses = (f"{reference_stress(matrix, each, level):.7f}" for each in (found, points))
            row(name, level, starts, f"{seconds:.3f}", f"{peer:.2f}", f"{peer / seconds:.0f}×", *stresses)


def _fit_large(items: int, starts: int | str) -> tuple[float, float]:
    matrix, start = simulated_matrix(items), time.perf_counter()
    stress = analysis.MDS(3, n_init=starts, random_state=0).fit(matrix).stress_
    return time.perf_counter() - start, stress


def large() -> None:
    heading("Large simulated matrices, 3-D", "items", "n_init", "wall s", "peak GB, with the input", "stress")
    for items, starts in ((1000, "auto"), (3000, "auto"), (10_000, 1), (10_000, "auto")):
        (seconds, stress), peak = in_fresh_process(_fit_large, items, starts)
        row(items, starts, f"{seconds:.1f}", f"{peak:.2f}", f"{stress:.6f}")


def compiling() -> None:
    """The first calls of a process, after its imports, with an empty compiler cache and then a full one."""
    script = (
        "import time, numpy as np; from analysis import MDS, linear_svms; start = time.perf_counter();"
        "x = np.triu(np.random.rand(9, 9), 1); MDS(n_init=2).sweep(x, [1, 2]); linear_svms(x, [1] * 4 + [-1] * 5);"
        "print(round(time.perf_counter() - start, 2))"
    )
    heading("Compiling the MDS and the SVM", "cache", "wall s")
    with tempfile.TemporaryDirectory() as cache:
        for state in ("empty", "full"):
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            row(state, subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).strip())
