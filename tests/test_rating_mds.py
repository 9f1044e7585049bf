"""The likelihood fit, on simulated ratings whose truth is known. `make bench ARGS=ratings` runs more of them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold

import analysis
from analysis.scaling.kernels.layout import PooledPairs, stack_in
from analysis.scaling.kernels.lbfgs import advance
from analysis.scaling.link import fit_link
from analysis.scaling.posterior import start_at
from benchmarks.ratings import likelihood_fit, likeness, mean_matrix, simulated_ratings


@pytest.fixture(scope="module")
def made():
    return simulated_ratings(60, 3, 40, 150)


@pytest.fixture(scope="module")
def fit(made):
    return likelihood_fit(made.table, 3)


def every_pair(values, items):
    first, second = np.triu_indices(items, 1)
    return pd.DataFrame({"item_a": first, "item_b": second, "rating": values})


def test_the_kernel_computes_the_loss_and_its_gradient():
    rng = np.random.default_rng(0)
    points, units = rng.normal(size=(7, 3)), rng.uniform(0.5, 2, (7, 3))
    means, weights, precision = rng.normal(size=21), rng.uniform(1, 50, 21), rng.uniform(1, 3, 3)
    link = fit_link(pdist(points), np.zeros(21), np.tanh(pdist(points) - 2), weights, 0.01)

    def loss(flat):
        moved = flat.reshape(7, 3) * units
        fitted = link.at(np.sqrt(pdist(moved) ** 2 + 0.2**2))[0]
        return (weights @ (fitted - means) ** 2 + (precision * moved**2).sum()) / 7

    pairs = PooledPairs(7, *np.array(np.triu_indices(7, 1), np.uint32), means, weights, *link, 0.2)
    state, work = start_at(pairs, points, units, precision)
    advance(pairs, work, state, 0, 1, 0.0, 0.0)
    flat = (points / units).ravel()
    assert state.progress.numbers[0, 0] == pytest.approx(loss(flat))
    np.testing.assert_allclose(stack_in(state.gradient, 7, 3).ravel(), approx_fprime(flat, loss, 1e-7), atol=1e-4)


@given(seed=st.integers(0, 10**6), factor=st.floats(0.2, 5))
def test_the_link_rises_whatever_the_ratings_and_stretches_with_the_space(seed, factor):
    rng, grid = np.random.default_rng(seed), np.linspace(0, 6, 200)
    link = fit_link(rng.uniform(0, 4, 30), np.full(30, 0.01), rng.normal(size=30), rng.uniform(1, 1e3, 30), 0.1)
    assert (np.diff(link.at(grid)[0]) > 0).all()
    np.testing.assert_allclose(link.stretched(factor).at(factor * grid)[0], link.at(grid)[0], atol=1e-9)


@pytest.mark.parametrize("axes", [1, 2, 5])
@pytest.mark.parametrize("link", [np.sqrt, np.square, lambda distances: 1 - np.exp(-distances)])
def test_exact_ratings_without_raters_give_the_true_space(axes, link):
    points = np.random.default_rng(axes).normal(size=(40, axes))
    fit = likelihood_fit(every_pair(link(pdist(points)), 40), axes)
    assert likeness(fit.embedding_, points) > 0.995
    assert (len(fit.raters_), list(fit.labels_)) == (0, list(range(40)))
    assert fit.embedding_.var(axis=0).sum() == pytest.approx(1)


def test_a_quarter_of_the_raters_beat_stress_on_all():
    table, points, _ = simulated_ratings(80, 4, 60, 130, bad=0)
    by_stress = analysis.MDS(4, n_init=16, random_state=0).fit_transform(mean_matrix(table))
    assert likeness(likelihood_fit(table, 4).embedding_, points) > 0.95
    assert likeness(likelihood_fit(table[table["rater"] < 15], 4).embedding_, points) > likeness(by_stress, points)


def test_spare_axes_do_little_harm(made):
    assert likeness(likelihood_fit(made.table, 8).embedding_, made.points) > 0.95


def test_bad_raters_are_flagged_and_a_reversed_one_counts_turned_round(made, fit):
    assert list(fit.raters_["flag"]) == list(made.flags)
    slopes = fit.raters_.groupby("flag")["slope"]
    assert slopes.max()["reversed"] < -0.5 < 0.5 < slopes.min()[""]
    assert fit.raters_.query("flag in ('random', 'constant')")["slope"].abs().max() < 0.3
    is_reversed = (made.flags == "reversed")[made.table["rater"]]
    mended = made.table.assign(rating=np.where(is_reversed, 8 - made.table["rating"], made.table["rating"]))
    assert likeness(likelihood_fit(mended, 3).embedding_, fit.embedding_) > 0.999


@pytest.mark.parametrize("seed", range(4))
def test_the_majority_sets_the_sign(seed):
    table, points, _ = simulated_ratings(60, 3, 40, 150, seed, bad=0)
    fit = likelihood_fit(table.assign(rating=np.where(table["rater"] < 14, 8 - table["rating"], table["rating"])), 3)
    assert likeness(fit.embedding_, points) > 0.97
    assert list(fit.raters_["flag"]) == ["reversed"] * 14 + [""] * 26


@pytest.mark.parametrize("seed", range(4))
def test_one_reversed_rater_with_most_of_the_ratings_is_outvoted(seed):
    table, points, _ = simulated_ratings(20, 2, 12, 600, seed, bad=0)
    table = table[(table["rater"] == 0) | (table.groupby("rater").cumcount() < 40)]
    fit = likelihood_fit(table.assign(rating=np.where(table["rater"] == 0, 8 - table["rating"], table["rating"])), 2)
    assert likeness(fit.embedding_, points) > 0.9  # inside out, it is negative
    assert list(fit.raters_["flag"]) == ["reversed"] + [""] * 11


def test_a_raters_offset_slope_and_noise_are_recovered():
    rng = np.random.default_rng(0)
    distances = pdist(rng.normal(size=(40, 2)))
    truth = pd.DataFrame({"offset": [-2, 0, 2, 0], "slope": [1, 0.5, 1, 1.5], "noise": [0.3, 0.3, 0.9, 0.6]})
    parts = [
        every_pair(50 + own.offset - own.slope * (distances - distances.mean()) + rng.normal(0, own.noise, 780), 40)
        for own in truth.itertuples()
    ]
    table = pd.concat(parts, keys=list("abcd"), names=["rater", None]).reset_index("rater")
    found = analysis.RatingMDS(ratings_are="similarities", random_state=0).fit(table).raters_
    np.testing.assert_allclose(found[truth.columns], truth, atol=0.08)


def test_on_noise_nothing_is_predicted_and_hardly_anyone_is_flagged():
    scores, flagged = [], []
    for seed in range(12):
        table = simulated_ratings(10 + 4 * seed, 2, 30, 60, seed).table
        table["rating"] = np.random.default_rng(seed).integers(1, 8, len(table)) + table["rater"] % 3 * (seed % 2) * 4
        fit = likelihood_fit(table[::2], 1 + seed % 5)
        scores.append(fit.score(table[1::2]))
        flagged += list(fit.raters_["flag"] != "")
    assert max(scores) < 0.02
    assert np.mean(flagged) < 0.02


def test_one_outlier_does_not_squeeze_the_rest():
    rng = np.random.default_rng(0)
    points = np.r_[rng.normal(size=(16, 2)), [[30, 0]]]
    fit = likelihood_fit(every_pair(pdist(points).clip(max=8) + rng.normal(0, 0.2, 136), 17), 2)
    assert likeness(fit.embedding_[:16], points[:16]) > 0.95


def test_rows_order_ends_units_and_workers_change_nothing(made, fit):
    table = made.table.sample(frac=1, random_state=0).rename(columns={"item_a": "item_b", "item_b": "item_a"})
    idle = pd.DataFrame({"rater": 0, "item_a": [0, 1], "item_b": [0, 2], "rating": [7, np.nan]})
    again = clone(fit).set_params(n_jobs=2).fit(pd.concat([table, idle]))
    np.testing.assert_array_equal(again.embedding_, fit.embedding_)
    turned = clone(fit).set_params(ratings_are="similarities").fit(table.assign(rating=5 - 0.01 * table["rating"]))
    np.testing.assert_allclose(turned.embedding_, fit.embedding_, atol=1e-6)
    np.testing.assert_allclose(turned.predict(table), 5 - 0.01 * fit.predict(table), atol=1e-6)


def test_names_of_any_type_give_the_same_space(made, fit):
    named = made.table.assign(**{end: made.table[end].map("i{:02}".format) for end in ("item_a", "item_b", "rater")})
    for table in (named, named.astype({"item_a": "category", "rating": "Int64"})):
        again = clone(fit).fit(table)
        np.testing.assert_array_equal(again.embedding_, fit.embedding_)
        assert (again.labels_[3], again.raters_.index[3]) == ("i03", "i03")


def test_predictions_follow_each_rater_and_choose_the_true_dimensionality(made, fit):
    assert fit.score(made.table) > fit.score(made.table.drop(columns="rater")) + 0.05
    idle = pd.DataFrame({"rater": 0, "item_a": [0, 1], "item_b": [0, 99], "rating": 7})
    assert fit.score(pd.concat([made.table, idle]).astype({"rater": str})) == pytest.approx(fit.score(made.table))
    strangers = made.table.assign(rater=-1)
    np.testing.assert_array_equal(fit.predict(strangers), fit.predict(strangers.drop(columns="rater")))
    search = GridSearchCV(fit, {"n_components": [1, 2, 3]}, cv=KFold(3, shuffle=True, random_state=0))
    assert search.fit(made.table).best_params_ == {"n_components": 3}


def test_new_items_are_placed_where_they_belong(made):
    is_old = made.table[["item_a", "item_b"]].max(axis=1) < 55
    fit = likelihood_fit(made.table[is_old], 3)
    placed = fit.transform(made.table)
    assert list(placed.index) == [55, 56, 57, 58, 59]
    errors = np.linalg.norm(analysis.align(np.r_[fit.embedding_, placed], made.points) - made.points, axis=1)
    assert errors[55:].mean() < 1.6 * errors[:55].mean() < 0.25
    with pytest.raises(ValueError, match="needs ratings against at least 4 fitted items"):
        fit.transform(made.table[~is_old][:2])
    with pytest.raises(ValueError, match="is not one of the fitted items"):
        fit.predict(made.table)


SOUND = every_pair(np.arange(10.0), 5)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (SOUND, {"ratings_are": None}, "ratings_are must be"),
        (SOUND, {"n_components": 5}, "from 1 to 4"),
        (np.eye(4), {}, "Give a DataFrame"),
        (SOUND.drop(columns="rating"), {}, "has no rating"),
        (SOUND.assign(Participant=1), {}, "Rename the column 'Participant'"),
        (SOUND.assign(rating="high"), {}, "not a number"),
        (SOUND.assign(rating=np.inf), {}, "infinite"),
        (SOUND.assign(rating=np.nan), {}, "at least 3 items"),
        (pd.concat([SOUND, SOUND.assign(item_b=SOUND["item_a"], rating=[0, 1] * 5)]), {}, "are not similarities"),
        (SOUND.assign(rating=3), {}, "All ratings are equal"),
        (SOUND.assign(rater=[None] + ["a"] * 9), {}, "has a blank in the column rater"),
        (SOUND.astype({"item_a": str}), {}, "both as a number and as text"),
        (pd.concat([SOUND, SOUND + 10]), {}, "not connected"),
        (pd.concat([SOUND, SOUND[["rating"]]], axis=1), {}, "occurs twice"),
    ],
)
def test_bad_input_is_named(table, options, message):
    with pytest.raises(ValueError, match=message):
        analysis.RatingMDS(**{"ratings_are": "similarities"} | options).fit(table)


def test_an_unfitted_estimator_says_so_and_the_least_input_gives_a_space():
    with pytest.raises(NotFittedError):
        analysis.RatingMDS().predict(SOUND)
    cancelling = pd.concat([SOUND.assign(rater=0), SOUND.assign(rater=1, rating=9 - SOUND["rating"])])
    only_self_rated = pd.concat([SOUND.assign(rater=0), SOUND[:1].assign(rater=1, item_b=0)])
    for table in (every_pair([1, 2, 4], 3), every_pair([1, 2, 4], 3)[:2], cancelling, only_self_rated):
        assert np.isfinite(likelihood_fit(table, 2).embedding_).all()
