"""`ChoiceMDS`, on simulated choices whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.spatial.distance import pdist
from scipy.special import logsumexp
from sklearn.model_selection import GridSearchCV

import analysis
from analysis.scaling.choice_table import numbered_choices, trials_of
from analysis.scaling.kernels.layout import CountedChoices, stack_in
from analysis.scaling.kernels.lbfgs import advance
from analysis.scaling.posterior import start_at
from benchmarks.choices import MOST_ALIKE, ODD_ONE_OUT, accuracy, choice_fit, simulated_choices
from benchmarks.ratings import likeness

KINDS = [(MOST_ALIKE, 2, 1), (ODD_ONE_OUT, 2, 1), (MOST_ALIKE, 8, 2), (MOST_ALIKE, 5, 5)]


@pytest.mark.parametrize(("kind", "options", "ranked"), KINDS)
def test_the_kernel_computes_the_loss_and_its_gradient(kind, options, ranked):
    rng = np.random.default_rng(0)
    trials = simulated_choices(10, 3, 60, kind, options=options)[0][rng.integers(60, size=90)]
    rater, consistency = rng.integers(3, size=90), np.array([2.0, -0.5, 1])
    points, units, precision = rng.normal(size=(10, 3)), rng.uniform(0.5, 2, (10, 3)), rng.uniform(1, 3, 3)
    ends = [(0, 1), (0, 2), (1, 2)] if kind == ODD_ONE_OUT else [(0, at + 1) for at in range(options)]

    def loss(flat):
        moved = flat.reshape(10, 3) * units
        gaps = np.array([np.linalg.norm(moved[trials[:, i]] - moved[trials[:, j]], axis=1) for i, j in ends])
        utility = -consistency[rater] * np.hypot(gaps, 0.2)
        surprise = sum(logsumexp(utility[rank:], axis=0) - utility[rank] for rank in range(ranked))
        return (2 * surprise.sum() + (precision * moved**2).sum()) / 10

    own = numbered_choices(trials_of(pd.DataFrame(trials).assign(rater=rater), kind, ranked))
    room = np.empty(len(own.first)), np.empty(len(ends))
    problem = CountedChoices(10, *own[2:8], consistency, 0.2, *room)
    state, work = start_at(problem, points, units, precision)
    advance(problem, work, state, 0, 1, 0.0, 0.0)
    flat = (points / units).ravel()
    assert state.progress.numbers[0, 0] == pytest.approx(loss(flat))
    np.testing.assert_allclose(stack_in(state.gradient, 10, 3).ravel(), approx_fprime(flat, loss, 1e-7), atol=1e-4)


@pytest.mark.parametrize("axes", [1, 2, 5])
@pytest.mark.parametrize(("kind", "options", "ranked"), KINDS)
def test_a_known_space_is_recovered_from_each_kind(kind, options, ranked, axes):
    trials, points = simulated_choices(40, axes, 4000 // ranked, kind, options=options)
    fit = choice_fit(trials, axes, kind, n_ranked=ranked)
    assert likeness(fit.embedding_, points) > 0.95
    assert list(fit.labels_) == list(range(40))
    assert (fit.embedding_**2).sum(axis=1).mean() == pytest.approx(1)


@settings(max_examples=8)
@given(seed=st.integers(0, 10**6), case=st.sampled_from(KINDS))
def test_the_order_of_rows_and_of_options_changes_nothing(seed, case):
    kind, options, ranked = case
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(simulated_choices(15, 2, 300, kind, seed, options)[0]).assign(rater=rng.integers(4, size=300))
    mixed = table.sample(frac=1, random_state=seed)
    unordered = [0, 1] if kind == ODD_ONE_OUT else list(range(1 + ranked, options + 1))
    mixed[unordered] = rng.permuted(mixed[unordered].to_numpy(), axis=1)
    one, other = (choice_fit(own, 2, kind, n_ranked=ranked) for own in (table, mixed))
    np.testing.assert_array_equal(one.embedding_, other.embedding_)
    pd.testing.assert_frame_equal(one.raters_, other.raters_)


def test_names_named_columns_and_threads_change_nothing():
    trials = simulated_choices(10, 2, 300, MOST_ALIKE)[0]
    names = np.array(list("abcdefghij"))
    table = pd.DataFrame(names[trials], columns=["anchor", "chosen", "other"]).assign(seconds=1.5)
    fit = analysis.ChoiceMDS(choices_are=MOST_ALIKE, random_state=0, n_jobs=2).fit(table[table.columns[::-1]])
    np.testing.assert_array_equal(fit.embedding_, choice_fit(trials, 2, MOST_ALIKE).embedding_)
    assert list(fit.labels_) == list(names)
    assert fit.score(names[trials].tolist()) == accuracy(fit.embedding_, trials, MOST_ALIKE)


@pytest.mark.parametrize("kind", [MOST_ALIKE, ODD_ONE_OUT])
def test_held_out_probabilities_are_calibrated(kind):
    train, test = np.split(simulated_choices(30, 3, 12_000, kind)[0], [4000])
    fit = choice_fit(train, 3, kind)
    shares = fit.predict_proba(test)
    is_right = shares.argmax(axis=1) == (2 if kind == ODD_ONE_OUT else 0)
    assert fit.score(test) == is_right.mean()
    assert shares.max(axis=1).mean() == pytest.approx(is_right.mean(), abs=0.03)


@pytest.mark.parametrize(("kind", "chance"), [(MOST_ALIKE, 1 / 2), (ODD_ONE_OUT, 1 / 3)])
def test_random_choices_are_predicted_at_chance(kind, chance):
    train, test = np.split(simulated_choices(30, 2, 8000, kind, noise=1e6)[0], [3000])
    fit = choice_fit(train, 4, kind)
    assert fit.score(test) == pytest.approx(chance, abs=0.025)
    assert fit.predict_proba(test).max(axis=1).mean() < chance + 0.1


def test_raters_get_a_consistency_and_catch_trials_only_check_them():
    rng = np.random.default_rng(0)
    trials, points = simulated_choices(25, 2, 3000, MOST_ALIKE)
    table = pd.DataFrame(trials, columns=["anchor", "chosen", "other"]).assign(rater=np.arange(3000) % 10)
    is_swapped = (table["rater"] == 0) | ((table["rater"] == 1) & (rng.random(3000) < 0.5))
    table.loc[is_swapped, ["chosen", "other"]] = trials[is_swapped][:, [2, 1]]
    catches = pd.DataFrame([(3, 3, 4, 1), (5, 6, 5, 1), (3, 3, 4, 2)], columns=table.columns)
    fit = choice_fit(pd.concat([table, catches]), 2, MOST_ALIKE)
    np.testing.assert_array_equal(fit.embedding_, choice_fit(table, 2, MOST_ALIKE).embedding_)
    backwards, guessing, *sound = fit.raters_["consistency"]
    assert backwards < -0.7 < 0.7 < min(sound)
    assert abs(guessing) < 0.25
    np.testing.assert_array_equal(fit.raters_["self_check"][:3], [np.nan, 0.5, 1])
    assert set(fit.raters_["trials"]) == {300}
    assert likeness(fit.embedding_, points) > 0.98
    assert fit.score(pd.concat([table, catches])) == fit.score(table)


def test_choices_without_noise_weld_no_items():
    trials, points = simulated_choices(20, 2, 3000, MOST_ALIKE, noise=0)
    fit = choice_fit(trials, 2, MOST_ALIKE)
    assert likeness(fit.embedding_, points) > 0.998
    assert pdist(fit.embedding_).min() > 0.3 * pdist(points).min()


def test_a_grid_search_finds_the_dimensionality():
    model = analysis.ChoiceMDS(choices_are=ODD_ONE_OUT, n_init=1, random_state=0)
    search = GridSearchCV(model, {"n_components": [1, 2, 3]}, cv=3).fit(simulated_choices(25, 3, 2400, ODD_ONE_OUT)[0])
    assert search.best_params_ == {"n_components": 3}


GOOD = [("a", "b", "c"), ("b", "c", "d"), ("d", "a", "b")]
KEY_PRESSES = np.c_[simulated_choices(30, 2, 200, MOST_ALIKE)[0], np.arange(200) % 2 + 100]


@pytest.mark.parametrize(
    ("trials", "options", "message"),
    [
        (GOOD, {"choices_are": None}, "choices_are must be"),
        (GOOD, {"n_components": 4}, "from 1 to 3"),
        (GOOD, {"n_ranked": 3}, "n_ranked must be"),
        (GOOD, {"n_init": 0}, "n_init must be"),
        ([*GOOD, ("a", "c", "c")], {}, "row 3 shows one item twice"),
        ([*GOOD, ("a", "a", "c")], {"choices_are": ODD_ONE_OUT}, "row 3 shows one item twice"),
        ([*GOOD, ("a", None, "c")], {}, "row 3 has a blank"),
        ([*GOOD, ("x", "y", "z")], {}, "no trial links a, b, c and d with x, y and z"),
        ([*GOOD, ("a", "a", "z")], {}, "have no trial: z"),
        ([("a", "a", "c")], {}, "There is no trial"),
        (np.empty((0, 3)), {}, "There is no trial"),
        ([row[:2] for row in GOOD], {}, "need the columns anchor, chosen, other"),
        ([1, 2, 3], {}, "a row for each trial"),
        (pd.DataFrame(GOOD, columns=["item_a", "item_b", "odd"]), {}, "those of choices_are='odd one out'"),
        (pd.DataFrame(GOOD).assign(Subject=1), {}, "Rename the column 'Subject'"),
        (pd.DataFrame(GOOD, columns=["target", "left", "right"]), {}, "which was chosen"),
        (KEY_PRESSES, {}, "column 3 has few items in common"),
    ],
)
def test_bad_input_gets_a_clear_error(trials, options, message):
    with pytest.raises(ValueError, match=message):
        analysis.ChoiceMDS(**{"choices_are": MOST_ALIKE} | options).fit(trials)
