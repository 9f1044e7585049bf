import os
import pickle
import platform
import signal
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import procrustes
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.decomposition import PCA
from sklearn.manifold import smacof
from sklearn.neighbors import kneighbors_graph
from sklearn.utils.estimator_checks import parametrize_with_checks

import analysis
from analysis import MDS
from analysis.scaling import problem
from benchmarks.reference import reference_stress
from tests.made import noisy_matrix
from tests.test_kernels import MODELS

LOWEST_KNOWN = [0.451645, 0.270077, 0.182386, 0.141131, 0.113085, 0.097430, 0.085291, 0.075211, 0.066325, 0.059372]


@parametrize_with_checks(
    [MDS(n_init=4, n_jobs=1)],
    expected_failed_checks=lambda _: {"check_estimators_empty_data_messages": "refused as not square"},
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(3))
def test_reaches_the_lowest_known_stress(shapes, seed):
    fits = MDS(n_init=256, random_state=seed).sweep(shapes.dissimilarities, range(1, 11))
    found = [reference_stress(shapes.dissimilarities, fit.embedding_) for fit in fits.values()]
    assert (np.array(found) < np.array(LOWEST_KNOWN) + 1e-6).all()


@pytest.mark.parametrize(("level", "ties"), MODELS)
def test_stress_is_that_of_the_embedding(level, ties):
    matrix, weights = noisy_matrix(25, digits=1)[0], squareform(np.random.default_rng(1).integers(0, 4, 300) * 1.0)
    fit = MDS(level=level, ties=ties, random_state=0).fit(matrix, weights=weights)
    assert fit.stress_ == pytest.approx(reference_stress(matrix, fit.embedding_, level, ties, weights), abs=1e-10)
    assert fit.item_stress_.sum() == pytest.approx(1)


@pytest.mark.parametrize("axes", [1, 2, 4])
def test_recovers_a_configuration_under_a_monotone_distortion(axes):
    matrix, truth = noisy_matrix(50, axes, noise=0)
    assert procrustes(truth, MDS(axes, random_state=0).fit_transform(np.exp(matrix) - 1))[2] < 1e-3


def test_ratio_level_keeps_the_units_and_matches_smacof():
    exact = noisy_matrix(20, 2, noise=0)[0]
    np.testing.assert_allclose(
        pdist(MDS(level="ratio", random_state=0).fit_transform(exact)), squareform(exact), atol=1e-6
    )
    noisy = noisy_matrix(20)[0]
    peer = smacof(noisy, n_init=8, random_state=0, eps=1e-12, max_iter=3000)[0]
    assert MDS(level="ratio", random_state=0).fit(noisy).stress_ <= reference_stress(noisy, peer, "ratio") + 1e-9


@pytest.mark.parametrize("axes", [1, 3])
def test_row_order_units_and_workers_change_nothing(axes):
    matrix, order = noisy_matrix(30, 5, digits=1)[0], np.random.default_rng(0).permutation(30)
    fit = MDS(axes, n_init=130, random_state=0, n_jobs=1).fit_transform
    expected = fit(matrix)
    np.testing.assert_array_equal(MDS(axes, n_init=130, random_state=0, n_jobs=2).fit_transform(matrix), expected)
    np.testing.assert_allclose(fit(matrix[np.ix_(order, order)]), expected[order], atol=1e-9)
    for other in (matrix * 1e-6, matrix * 1e6, matrix - 50, matrix**3):
        np.testing.assert_allclose(fit(other), expected, atol=1e-9)


def test_rounding_error_is_a_tie():
    matrix = noisy_matrix(20, digits=0)[0]
    jitter = squareform(np.random.default_rng(0).uniform(-1e-13, 1e-13, 190))
    assert MDS(random_state=0).fit(matrix + jitter).stress_ == pytest.approx(MDS(random_state=0).fit(matrix).stress_)


def test_missing_pairs_three_ways_and_zero_is_data():
    matrix, rated = noisy_matrix(30)[0], squareform(np.random.default_rng(0).random(435) < 0.6)
    matrix[0, 1] = matrix[1, 0] = 0
    rated[0, 1] = rated[1, 0] = True
    mds, where = MDS(random_state=0), np.nonzero(np.triu(rated))
    expected = mds.fit_transform(np.where(rated, matrix, np.nan))
    np.testing.assert_allclose(mds.fit_transform(matrix, weights=rated * 2.0), expected, atol=1e-9)
    np.testing.assert_allclose(
        mds.fit_transform(sparse.coo_array((matrix[where], where), (30, 30))), expected, atol=1e-9
    )
    assert np.abs(mds.fit_transform(np.where(rated & (matrix > 0), matrix, np.nan)) - expected).max() > 1e-3


def test_a_sparse_problem_too_large_to_be_dense():
    rng, count = np.random.default_rng(0), 60_000  # 29 GB as a matrix
    points, first = rng.normal(size=(count, 2)), np.repeat(np.arange(count), 6)
    second = (first + rng.integers(1, count, len(first))) % count
    matrix = sparse.coo_array((np.linalg.norm(points[first] - points[second], axis=1), (first, second)))
    start = points + rng.normal(scale=0.05, size=points.shape)
    assert MDS(level="ratio", init=start).fit(matrix).stress_ < 0.002


@pytest.mark.parametrize("level", ["ordinal", "ratio"])
def test_a_sheet_rated_only_between_near_neighbours_is_unfolded(level):
    points = np.random.default_rng(0).random((400, 2))
    matrix = kneighbors_graph(points, 15, mode="distance")
    assert procrustes(points, MDS(level=level, n_init=16, random_state=0).fit_transform(matrix))[2] < 0.01


def test_screening_on_a_sample_of_pairs_reaches_the_same_optimum(monkeypatch):
    matrix = noisy_matrix(300)[0]
    expected = MDS(3, n_init=4, random_state=0).fit(matrix).stress_
    monkeypatch.setattr(problem, "SCREENED_PAIRS", 1000)
    assert MDS(3, n_init=4, random_state=0).fit(matrix).stress_ == pytest.approx(expected, abs=1e-7)


def test_stress_never_rises_in_a_sweep():
    for seed in range(5):
        fits = MDS(n_init=1, init="random", random_state=seed).sweep(noisy_matrix(14, noise=0.05)[0], range(1, 9))
        assert (np.diff([fit.stress_ for fit in fits.values()]) <= 1e-9).all()


def test_a_given_start_is_descended_from():
    matrix = noisy_matrix(30, 6)[0]
    poor = max(
        (MDS(n_init=1, init="random", random_state=seed).fit(matrix) for seed in range(8)), key=lambda m: m.stress_
    )
    assert MDS(init=poor.embedding_).fit(matrix).stress_ == pytest.approx(poor.stress_, abs=1e-6)
    assert MDS(random_state=0).fit(matrix).stress_ < poor.stress_ - 1e-3


def test_diagnostics_find_the_odd_item_and_the_degenerate_space():
    matrix = noisy_matrix(25, 2, noise=0.03)[0]
    matrix[7, :7] = matrix[:7, 7] = matrix[7, :7][::-1] * 2
    fit = MDS(random_state=0).fit(matrix)
    assert (fit.item_stress_.argmax(), fit.degenerate_) == (7, False)
    assert 1 < fit.n_best_ <= fit.n_init_
    apart = noisy_matrix(20, 8)[0] + 100 * (np.arange(20)[:, None] // 10 != np.arange(20) // 10)
    assert MDS(random_state=0).fit(apart).degenerate_


def test_shepard_data_give_the_stress():
    matrix, points = noisy_matrix(15, digits=1)
    table = analysis.shepard(matrix, points)
    np.testing.assert_allclose(
        table["distance"], np.linalg.norm(points[table["item_a"]] - points[table["item_b"]], axis=1)
    )
    np.testing.assert_allclose(table["dissimilarity"], matrix[table["item_a"], table["item_b"]])
    assert (table["disparity"].diff()[1:] >= -1e-12).all()
    misfit = np.linalg.norm(table["distance"] - table["disparity"]) / np.linalg.norm(table["distance"])
    assert misfit == pytest.approx(reference_stress(matrix, points))


@pytest.mark.parametrize("level", ["ordinal", "interval", "ratio"])
def test_new_items_land_where_they_belong(level):
    points = np.random.default_rng(0).uniform(size=(60, 2))
    matrix = cdist(points, points) ** (2 if level == "ordinal" else 1)
    fit = pickle.loads(pickle.dumps(MDS(level=level, random_state=0).fit(matrix[:50, :50])))
    matrix[50:, :10] = np.nan
    assert procrustes(points, np.r_[fit.embedding_, fit.transform(matrix[50:, :50])])[2] < 1e-3


@pytest.mark.parametrize("items", [30, 300])
def test_classical_scaling_is_pca_of_the_points(items):
    matrix, points = noisy_matrix(items, 4, noise=0)
    np.testing.assert_allclose(abs(analysis.classical_scaling(matrix, 2)), abs(PCA(2).fit_transform(points)), atol=1e-7)


def test_alignment_matches_scipy():
    one, other = np.random.default_rng(0).normal(size=(2, 12, 3))
    assert analysis.procrustes_distance(one, other) ** 2 == pytest.approx(procrustes(other, one)[2])
    np.testing.assert_allclose(analysis.align(3 - 2 * one[:, ::-1], one), one, atol=1e-12)


def changed(rows, columns, value):
    matrix = noisy_matrix(6)[0]
    matrix[rows, columns] = matrix[columns, rows] = value
    return matrix


@pytest.mark.parametrize(
    ("matrix", "options", "cause"),
    [
        (np.ones((3, 4)), {}, "square"),
        (np.ones((5, 5)), {}, "All dissimilarities equal"),
        (changed(0, 1, np.inf), {}, "0 and 1 is infinite"),
        (changed(2, slice(None), np.nan), {}, "no rated pair: 2"),
        (changed(slice(3), slice(3, 6), np.nan), {}, "not connected"),
        (9 - changed(0, 0, 0), {}, "look like similarities"),
        (changed(0, 1, -1), {"level": "ratio"}, "Negative"),
        (changed(0, 0, 0), {"n_components": 6}, "from 1 to 5"),
        (changed(0, 0, 0), {"ties": "weak"}, "primary, secondary"),
        (changed(0, 0, 0), {"n_init": 0}, "n_init"),
        (changed(0, 0, 0), {"init": np.ones((6, 2))}, "distinct points"),
    ],
)
def test_bad_input_names_the_cause(matrix, options, cause):
    with pytest.raises(ValueError, match=cause):
        MDS(**options).fit(matrix)


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_stops_a_long_fit(jobs):
    script = (
        "import numpy as np, threading; from analysis import MDS;"
        "x = np.triu(np.random.rand(500, 500), 1); MDS().fit(x[:9, :9]);"
        f"threading.Timer(1, lambda: print(flush=True)).start(); MDS(8, n_init=50000, n_jobs={jobs}).fit(x)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        try:
            assert b"KeyboardInterrupt" in process.communicate(timeout=30)[1]  # the fit would take an hour
        finally:
            process.kill()


def test_a_large_matrix_with_ties_gives_one_fit_in_any_order_of_rows():
    rng = np.random.default_rng(0)
    matrix, order = squareform(pdist(rng.normal(size=(1030, 4))).round()), rng.permutation(1030)
    one, other = (MDS(3, n_init=1, random_state=0).fit_transform(own) for own in (matrix, matrix[np.ix_(order, order)]))
    np.testing.assert_allclose(one[order], other, atol=1e-9)


GRID = """
import itertools, sys, numpy as np, pandas as pd, analysis
from scipy.spatial.distance import pdist, squareform
cells = list(itertools.product(range(3), repeat=3))
names, order = list(map(str, cells)), np.random.default_rng(int(sys.argv[1])).permutation(27)
matrix = pd.DataFrame(squareform(pdist(cells)), names, names).iloc[order, order]
ratings = matrix.stack().rename_axis(["item_a", "item_b"]).rename("rating").reset_index().query("item_a < item_b")
fits = [analysis.MDS(3, level=level, n_init=8, random_state=0).fit(matrix) for level in ("ordinal", "interval")]
fits.append(analysis.RatingMDS(3, ratings_are="dissimilarities", random_state=0).fit(ratings))
print(*np.ravel([pd.DataFrame(fit.embedding_, fit.labels_).loc[names] for fit in fits]))
"""


def test_a_grid_gets_the_same_axes_with_another_blas_kernel_and_order_of_rows():
    old_kernel = {"OPENBLAS_CORETYPE": "Nehalem" if platform.machine() == "x86_64" else "ARMV8"}
    one, other = (
        np.array(subprocess.check_output([sys.executable, "-c", GRID, seed], env=os.environ | more).split(), float)
        for seed, more in (("0", {}), ("1", old_kernel))
    )
    np.testing.assert_allclose(one[:162], other[:162], atol=1e-6)
    np.testing.assert_allclose(one, other, atol=0.02)  # the likelihood fit magnifies rounding
