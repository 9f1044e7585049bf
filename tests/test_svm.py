import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from sklearn.svm import SVC, LinearSVC

from analysis import best_threshold_kappa, linear_svms, max_margin
from analysis.hyperplanes.kappa import kappa


def problems(kind, seed=0):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(40, 5))
    scores = points @ rng.normal(size=(5, 11)) + rng.normal(size=(40, 11)) * (kind != "separable") * 2
    labels = np.where(scores > np.quantile(scores, 0.7, axis=0), 1, -1) * (rng.random((40, 11)) < 0.85)
    if kind == "duplicated":
        points[20:] = points[:20]
    return points * ([1e-4, 1e-2, 1, 1e2, 1e3] if kind == "badly scaled" else 1), labels


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("kind", ["separable", "overlapping", "duplicated", "badly scaled"])
def test_equals_a_tightly_converged_linear_svc(kind, class_weight):
    points, labels = problems(kind)
    for coef, intercept, signs in zip(*linear_svms(points, labels, 0.7, class_weight), labels.T, strict=True):
        peer = LinearSVC(dual=False, C=0.7, tol=1e-14, max_iter=100_000, class_weight=class_weight)
        peer.fit(points[signs != 0], signs[signs != 0])
        tolerance = 1e-3 if kind == "badly scaled" else 1e-5  # there, the peer is the one that stops early
        np.testing.assert_allclose(np.r_[coef, intercept], np.r_[peer.coef_[0], peer.intercept_], atol=tolerance)


@given(seed=st.integers(0, 10**6), scale=st.integers(-6, 5), penalty=st.integers(-3, 3))
def test_the_gradient_vanishes_at_any_scale(seed, scale, penalty):
    points, labels = problems(["separable", "overlapping"][seed % 2], seed)
    points, C = points * 10.0**scale, 10.0**penalty
    weights, padded = np.c_[linear_svms(points, labels, C)].T, np.c_[points, np.ones(40)]
    pull = 2 * C * padded.T @ (labels * (1 - labels * (padded @ weights)).clip(min=0))
    assert (np.abs(weights - pull) <= 1e-7 * C * np.abs(padded).sum(axis=0)[:, None]).all()


@pytest.mark.parametrize(
    ("labels", "cause"), [([1, 1, 0], "one labelled -1"), ([1, 2, -1], r"\+1, -1, or 0"), ([1, -1], "one row for each")]
)
def test_bad_labels_are_refused(labels, cause):
    with pytest.raises(ValueError, match=cause):
        linear_svms(np.eye(3), labels)


@given(seed=st.integers(0, 10**6))
def test_kappa_matches_scikit_learn_at_every_threshold(seed):
    rng = np.random.default_rng(seed)
    scores, labels = rng.integers(6, size=14) * 1.0, np.r_[1, -1, rng.integers(-1, 2, 12)]
    used = labels != 0
    peer = [cohen_kappa_score(labels[used] > 0, scores[used] > threshold) for threshold in range(-1, 6)]
    assert kappa(scores > 2, labels) == pytest.approx(peer[3])
    assert best_threshold_kappa(scores[:, None], labels[:, None])[0] == pytest.approx(max(peer))


def test_one_ranking_can_be_scored_against_many_labellings():
    labels = np.array([[1, -1], [1, 1], [-1, 1], [-1, -1]])
    assert best_threshold_kappa([4, 3, 2, 1], labels).tolist() == [1, 0.5]
    with pytest.raises(ValueError, match="3 items"):
        best_threshold_kappa([4, 3, 2], labels)


def test_an_item_without_a_score_is_never_called_positive():
    scores = np.array([[5, 4, 3, 2, 1, np.nan], [np.nan, 4, 3, 2, 1, 0]]).T
    assert best_threshold_kappa(scores, [1, 1, 1, -1, -1, -1]) == pytest.approx([1, 2 / 3])


def test_hard_margin_worked_by_hand():
    widest = max_margin([[0, 0], [-3, 1], [2, 2], [5, 4], [1, 1]], [-1, -1, 1, 1, 0])
    np.testing.assert_allclose([*widest.coef, widest.intercept, widest.margin], [0.5, 0.5, -1, 2**0.5], atol=1e-4)
    assert list(widest.support) == [0, 2]
    with pytest.raises(ValueError, match="No hyperplane"):
        max_margin([[0, 0], [1, 1], [0, 1], [1, 0]], [1, 1, -1, -1])


@pytest.mark.parametrize("seed", range(5))
def test_hard_margin_equals_scikit_learns(seed):
    points, labels = problems("separable", seed)
    used = labels[:, 0] != 0
    peer = SVC(kernel="linear", C=1e8, tol=1e-8).fit(points[used], labels[used, 0])
    widest = max_margin(points, labels[:, 0])
    np.testing.assert_allclose([*widest.coef, widest.intercept], [*peer.coef_[0], *peer.intercept_], atol=2e-3)
    assert list(widest.support) == sorted(np.flatnonzero(used)[peer.support_])
