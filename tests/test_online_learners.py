import numpy as np
import pytest
from sklearn import linear_model
from sklearn.datasets import make_circles, make_classification
from sklearn.utils.estimator_checks import parametrize_with_checks

from analysis import MIRA, Perceptron
from analysis.hyperplanes import online
from analysis.hyperplanes.learners import learner_scores
from analysis.steps import lessons

VARIANTS = ("plain", "voted", "averaged")


def family(kernel, **options):
    return [*(Perceptron(variant, kernel, **options) for variant in VARIANTS), MIRA(kernel, **options)]


def data(classes):
    return make_classification(120, 7, n_informative=5, n_classes=classes, random_state=0)


@parametrize_with_checks([*family("linear"), *family("rbf"), *family("poly")])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("variant", ["plain", "averaged"])
def test_weights_equal_scikit_learns(variant, classes):
    X, y = data(classes)
    same = {"max_iter": 7, "shuffle": False, "tol": None, "penalty": None}
    averaging = linear_model.SGDClassifier(loss="perceptron", learning_rate="constant", eta0=1, average=True, **same)
    peer = (linear_model.Perceptron(**same) if variant == "plain" else averaging).fit(X, y)
    ours = Perceptron(variant, max_iter=7, shuffle=False).fit(X, y)
    np.testing.assert_allclose(np.c_[ours.coef_, ours.intercept_], np.c_[peer.coef_, peer.intercept_], atol=1e-9)


def test_voted_perceptron_worked_by_hand():
    # (1, 0) is a mistake and gives w = (1, 0), which survives three examples. (1, 2) gives w = (0, -2), for one.
    X, y = [[1, 0], [2, 1], [-1, 0], [1, 2]], ["yes", "yes", "no", "no"]
    model = Perceptron("voted", max_iter=1, shuffle=False, fit_intercept=False).fit(X, y)
    np.testing.assert_allclose(model.decision_function([[1, 5], [1, -1], [-1, -9]]), [(3 - 1) / 4, 1, (1 - 3) / 4])
    assert list(model.predict([[1, 5], [-1, -9]])) == ["yes", "no"]
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize("classes", [2, 3])
def test_each_uncapped_mira_update_meets_the_margin_exactly(classes):
    X, y = data(classes)
    padded, before, updates = np.c_[X, np.ones(len(X))], np.zeros((classes, 8)), 0
    for seen in range(1, 60):
        labels = np.where(np.arange(len(y)) < seen, y, -1)
        after = online.train_miras(X, np.array([labels, y]), np.inf, online.Schedule(epochs=1)).weights[0]
        if moved := list(np.flatnonzero((after != before).any(axis=1))):
            moved.remove(y[seen - 1])
            assert (after[y[seen - 1]] - after[moved[0]]) @ padded[seen - 1] == pytest.approx(1)
            updates += 1
        before = after
    assert updates > 10


def test_miras_step_is_capped():
    model = MIRA(C=0.01, max_iter=1, shuffle=False, fit_intercept=False).fit([[1.0, 0], [0, 1]], [1, 0])
    np.testing.assert_allclose(model.coef_, [[0.02, -0.02]])


@pytest.mark.parametrize("classes", [2, 3])
def test_a_linear_kernel_equals_the_primal_form(classes):
    X, y = data(classes)
    for primal, dual in zip(family("linear"), family("poly", degree=1, gamma=1.0, coef0=0.0), strict=True):
        np.testing.assert_allclose(
            dual.fit(X, y).decision_function(X), primal.fit(X, y).decision_function(X), atol=1e-7
        )


@pytest.mark.parametrize("kernel", ["poly", "rbf"])
def test_kernels_solve_xor_and_rings(kernel):
    xor = np.array([[1, 1], [-1, -1], [1, -1], [-1, 1]]), [0, 0, 1, 1]
    rings, more_rings = (make_circles(200, noise=0.05, factor=0.4, random_state=seed) for seed in (0, 1))
    for model, line in zip(family(kernel), family("linear"), strict=True):
        assert model.fit(*xor).score(*xor) == 1 > line.fit(*xor).score(*xor)
        assert model.fit(*rings).score(*more_rings) > 0.97


def test_kernel_blocks_give_the_same_model_in_bounded_memory(monkeypatch):
    X, y = data(3)
    expected = [model.fit(X, y).decision_function(X) for model in family("rbf", max_iter=3)]
    monkeypatch.setattr(online, "_KERNEL_CELLS", 1000)
    for model, scores in zip(family("rbf", max_iter=3), expected, strict=True):
        np.testing.assert_allclose(model.fit(X, y).decision_function(X), scores, atol=1e-9)


@pytest.mark.parametrize("learner", ["perceptron", "averaged", "voted", "mira", "mira rbf"])
def test_a_batch_of_problems_equals_each_alone(learner):
    rng = np.random.default_rng(0)
    points, labels = rng.normal(size=(30, 3)), rng.integers(-1, 2, (30, 4))
    alone = np.hstack([learner_scores(learner, points, labels[:, [at]]) for at in range(4)])
    np.testing.assert_allclose(learner_scores(learner, points, labels), alone, atol=1e-9)


def test_the_perceptron_stops_within_the_mistake_bound(shapes, fitted):
    easy = lessons.examples(shapes, fitted.spaces)[0]
    stops = lessons.orderings(easy)
    assert easy.key is not None
    assert (stops["mistakes"] <= stops["bound"]).all()
    assert (stops["margin"] > 0).all()
    assert stops["angle"].nunique() > 1
