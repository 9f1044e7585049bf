import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import squareform

import analysis
from analysis.scaling.descent import SETTLED, Batch, Precision, descend, normalised
from analysis.scaling.kernels.layout import EXACT, SCREENING
from analysis.scaling.problem import Problem
from benchmarks.reference import reference_stress
from tests.made import noisy_matrix

MODELS = [("ordinal", "primary"), ("ordinal", "secondary"), ("interval", "primary"), ("ratio", "primary")]


def evaluated(pairs, points, layout=EXACT):
    batch = Batch(pairs, points.shape[-1], layout)
    losses = batch.descend(points, Precision(layout, 0.0, 1e-12, 1)).losses
    return losses, batch.stack(batch.state.gradient)


@pytest.mark.parametrize(("level", "ties"), MODELS)
def test_gradient_matches_finite_differences(level, ties):
    rng = np.random.default_rng(0)
    matrix, truth = noisy_matrix(12, digits=0)
    matrix[0, 1] = matrix[1, 0] = np.nan
    weights, points = squareform(rng.uniform(0.2, 3, 66)), normalised(truth + rng.normal(size=truth.shape))
    problem = Problem.of(matrix, weights, level, ties)
    gradient = evaluated(problem.exact, points[problem.rank.argsort()][None])[1][0][problem.rank]
    steps = 1e-6 * np.eye(points.size).reshape(-1, *points.shape)
    losses = [
        [reference_stress(matrix, points + s * step, level, ties, weights) ** 2 for s in (1, -1)] for step in steps
    ]
    np.testing.assert_allclose(gradient.ravel(), -np.diff(losses).ravel() / 2e-6, atol=1e-7)


@pytest.mark.parametrize(("level", "ties"), MODELS)
@given(seed=st.integers(0, 10**6), items=st.integers(4, 30), values=st.integers(2, 500), spread=st.floats(0, 3))
def test_fit_matches_scipy_isotonic_regression(level, ties, seed, items, values, spread):
    rng, pairs = np.random.default_rng(seed), items * (items - 1) // 2
    matrix = squareform(np.r_[0.0, 1, rng.integers(values, size=pairs - 2)])
    weights, points = squareform(rng.lognormal(sigma=spread, size=pairs)), rng.normal(size=(items, 1 + seed % 3))
    expected = reference_stress(matrix, points, level, ties, weights)
    assert analysis.stress(matrix, points, level, ties, weights) == pytest.approx(expected, abs=1e-8)


def test_each_lane_is_its_own_problem():
    pairs = Problem.of(noisy_matrix(20, digits=1)[0]).exact
    starts = np.random.default_rng(0).normal(size=(16, 20, 2))
    alone = [evaluated(pairs, start[None])[0][0] for start in starts]
    np.testing.assert_allclose(evaluated(pairs, starts, SCREENING)[0], alone, rtol=1e-4)


@pytest.mark.parametrize("axes", [1, 3, 4, 5, 8, 9])
def test_a_single_fit_has_the_gradient_of_a_lane_however_its_axes_are_packed(axes):
    pairs = Problem.of(noisy_matrix(22, digits=1)[0]).exact  # an odd number of pairs, in more than one run
    start = np.random.default_rng(axes).normal(size=(1, 22, axes))
    np.testing.assert_allclose(evaluated(pairs, start)[1][0], evaluated(pairs, start, SCREENING)[1][0], atol=1e-6)


def test_a_large_fit_from_one_start_ends_at_a_minimum():
    matrix = noisy_matrix(380)[0]
    problem = Problem.of(matrix)
    assert problem.is_large
    fit = analysis.MDS(3, n_init=1, random_state=0).fit(matrix)
    further = descend(problem.exact, fit.embedding_[problem.rank.argsort()][None], SETTLED)
    assert reference_stress(matrix, fit.embedding_) == pytest.approx(np.sqrt(further.losses[0]), abs=1e-8)
