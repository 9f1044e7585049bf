"""The report's steps on simulated choices, sorts and arrangements."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import somersd
from sklearn.metrics import log_loss

import analysis
from analysis.fitting.selection import model_of
from analysis.scaling.choice_scores import hits, surprises
from analysis.stats.correlation import somers_d
from analysis.steps.dimensionality import chosen_dimensions
from analysis.steps.trials import split_trials
from benchmarks.boards import recovery, simulated_arrangements, simulated_sorts
from benchmarks.calibration import TASKS, default_verdicts, noise_of_task
from benchmarks.choices import MOST_ALIKE, ODD_ONE_OUT, simulated_choices
from tests.made import shape_space

QUICK = {"dimensions": [1, 2, 3], "n_init": 4, "n_permutations": 199, "n_resamples": 4}


def chosen_by(raters, kind=MOST_ALIKE, trials=2400, options=2, seed=0, items=20):
    numbers, points = simulated_choices(items, 2, trials, kind, seed, options)
    table = ("i" + pd.DataFrame(numbers).astype(str)).add_prefix("item")
    entries = {"choices_are": kind, "layout": "in order"}
    truth = pd.DataFrame(points, [f"i{at}" for at in range(items)])
    return entries | {"choices": table.assign(rater=np.arange(trials) % raters)}, truth


def planted(task):
    """A study of a plane, with one of its axes as a feature, and the truth."""
    if task == "rankings":
        entries, truth = chosen_by(8, trials=600, options=4)
        entries["columns"] = {"chosen": ["item1", "item2"]}
    elif task in (MOST_ALIKE, ODD_ONE_OUT):
        entries, truth = chosen_by(8, task)
    else:
        table, truth = (simulated_sorts if task == "sorts" else simulated_arrangements)(24, 2, 30, share=0.8)
        entries = {task: table}
    return entries | {"features": pd.DataFrame({"item": truth.index, "size": truth[0].to_numpy()})}, truth


@pytest.mark.parametrize("task", [*TASKS, "rankings"])
def test_a_known_plane_is_found_and_its_claims_hold(task, tmp_path):
    entries, truth = planted(task)
    run = analysis.Run(analysis.make_study(**entries, parameters=QUICK), tmp_path)
    space = run.table("spaces")[2]
    assert np.corrcoef(pdist(space), pdist(truth.loc[space.index]))[0, 1] > (0.85 if task == "sorts" else 0.9)
    assert chosen_dimensions(run.table("dimensionality")) in ((2, 3) if run.study.task.by_person else (2,))
    verdicts = run.table("claims").set_index("claim")[["verdict", "verdict_held_out"]]
    assert (verdicts.loc[["Distance tracks dissimilarity", "size is a direction"]] == "holds").all(axis=None)
    assert task == "sorts" or (verdicts.filter(like="better than", axis=0) == "holds").all(axis=None)
    assert not any(run.table("raters")["flag"])
    assert (run.table("ellipses")["var_1"].between(0, 0.1)).all()


@pytest.mark.parametrize("task", TASKS)
def test_no_claim_holds_on_noise(task):
    for seed in range(3):
        verdicts = default_verdicts(noise_of_task(task, 14, seed), seed=seed, **QUICK)
        assert not verdicts[["verdict", "verdict_held_out"]].isin(["holds", "weak"]).any(axis=None)


@pytest.mark.parametrize(("kind", "make"), [("sorts", simulated_sorts), ("arrangements", simulated_arrangements)])
def test_subsets_are_recovered_at_least_as_well_as_by_stress(kind, make):
    made = [make(40, 3, 40, seed, share=0.4) for seed in range(4)]
    ours, theirs = (np.mean([recovery(kind, one, **how) for one in made]) for how in ({}, {"level": "ordinal"}))
    assert ours >= theirs


def test_whole_people_are_held_out_and_whole_questions():
    sorts = model_of(analysis.make_study(sorts=simulated_sorts(12, 2, 10)[0]))
    choices = model_of(analysis.make_study(**chosen_by(4, items=8)[0]))

    def questions(model):
        return {(anchor, *sorted(options)) for anchor, *options in model.choices.shown}

    for model, units_of in ((sorts, lambda own: set(own.ratings.rater)), (choices, questions)):
        fold, usable = model.deal(5, np.random.default_rng(0))
        parts = [units_of(model.subset(np.flatnonzero(fold == at))) for at in usable]
        assert sum(map(len, parts)) == len(set().union(*parts)) == len(units_of(model))


def test_everyone_is_held_out_although_some_have_items_of_their_own():
    study = analysis.make_study(sorts=simulated_sorts(40, 2, 8, share=0.3)[0], parameters={"dimensions": [2]})
    held_out = analysis.held_out_pairs(study)
    assert held_out["number"].nunique() == 8
    assert held_out["tau"].mean() > 0.1


def test_a_persons_tau_is_somers_d_and_gives_nothing_for_ties():
    rng = np.random.default_rng(0)
    judged, coarse = rng.integers(2, size=400), rng.integers(3, size=400)
    predicted = judged + coarse
    assert somers_d(judged, predicted) == pytest.approx(somersd(judged, predicted).statistic)
    assert somers_d(judged, judged + 1e-3 * rng.random(400)) == pytest.approx(1)
    assert somers_d(judged, 0 * judged) == 0


def test_a_few_who_guess_do_not_set_the_usual_consistency():
    trials = simulated_choices(20, 2, 4000, MOST_ALIKE, noise=0.1)[0]
    rater = np.arange(len(trials)) % 10
    trials[rater == 0, 1:] = np.random.default_rng(0).permuted(trials[rater == 0, 1:], axis=1)
    fit = analysis.ChoiceMDS(choices_are=MOST_ALIKE, random_state=0).fit(pd.DataFrame(trials).assign(rater=rater))
    assert 0.9 < fit.raters_["consistency"].median() < 1.3


def test_a_shuffled_sort_keeps_its_piles():
    model = model_of(analysis.make_study(sorts=simulated_sorts(12, 2, 5, share=0.7)[0]))
    before, after = (own.ratings.table() for own in (model, model.shuffled(np.random.default_rng(0))))

    def pile_sizes(table):
        mates = table[table["rating"] == 0].melt("rater", ["item_a", "item_b"]).value_counts(["rater", "value"])
        return mates.groupby("rater").apply(sorted).to_dict()

    assert pile_sizes(before) == pile_sizes(after)
    assert not before.equals(after)


@pytest.mark.parametrize("kind", [MOST_ALIKE, ODD_ONE_OUT])
def test_guessing_and_backward_raters_are_flagged(kind):
    entries, _ = chosen_by(12, kind, trials=3600)
    table, rng = entries["choices"], np.random.default_rng(0)
    options = ["item1", "item2"] if kind == MOST_ALIKE else ["item0", "item1", "item2"]
    table.loc[table["rater"] == 0, options] = rng.permuted(table.loc[table["rater"] == 0, options], axis=1)
    table.loc[table["rater"] == 1, options] = table.loc[table["rater"] == 1, options[::-1]].to_numpy()
    raters = analysis.rater_agreement(analysis.make_study(**entries)).raters
    assert list(raters["flag"]) == ["random", "reversed", *[""] * 10]


def test_a_minority_with_a_view_of_its_own_is_not_flagged():
    entries, _ = chosen_by(9, trials=2700)
    others = chosen_by(3, trials=900, seed=5)[0]["choices"]
    entries["choices"] = pd.concat([entries["choices"], others.assign(rater=others["rater"] + 9)])
    assert "random" not in set(analysis.rater_agreement(analysis.make_study(**entries)).raters["flag"])


def test_careless_sorters_are_flagged():
    table = simulated_sorts(30, 2, 20)[0].astype({"pile": int})
    table.loc[table["rater"] == "p0", "pile"] = 1
    table.loc[table["rater"] == "p1", "pile"] = np.arange(30) % 5
    raters = analysis.rater_agreement(analysis.make_study(sorts=table)).raters
    assert list(raters["flag"]) == ["constant", "random", *[""] * 18]


def test_the_ceiling_holds_the_best_possible_accuracy():
    rng = np.random.default_rng(0)
    shown = np.tile(rng.random((300, 40)).argsort()[:, :3], (9, 1))
    slips = rng.random(len(shown)) < 0.3
    shown[slips] = shown[slips][:, [0, 2, 1]]
    ceiling = analysis.rater_agreement(
        analysis.make_study(choices=shown, choices_are=MOST_ALIKE, layout="in order")
    ).ceiling
    assert 0.64 < ceiling["lower"].item() < 0.7 < ceiling["upper"].item() < 0.74


def test_scores_of_choices_by_hand_and_by_scikit_learn():
    assert list(hits(np.array([[1.0, 2, 3], [2, 1, 3], [1, 1, 1]]), 2)) == pytest.approx([1, 1 / 2, 5 / 12])
    distances = np.random.default_rng(0).random((50, 3))
    shares = np.exp(-2 * distances) / np.exp(-2 * distances).sum(axis=1, keepdims=True)
    assert surprises(distances, np.full(50, 2), 1).mean() == pytest.approx(log_loss([0] * 50, shares, labels=[0, 1, 2]))


def test_the_trials_that_link_an_item_are_never_set_aside():
    choices = analysis.make_study(**chosen_by(2, trials=60, items=30)[0]).judgements
    train, test = split_trials(choices, 0.5, seed=0)
    assert len(test) == 30
    assert len(analysis.ChoiceMDS(choices_are=MOST_ALIKE).fit(train).labels_) == len(choices.items)


@pytest.mark.parametrize(
    ("task", "words"),
    [
        (ODD_ONE_OUT, ["2,400 odd-one-out choices of 20 items", "log-loss", "on held-out trials"]),
        ("sorts", ["30 people's sorts of 24 items", "into piles", "on held-out sorters"]),
    ],
)
@pytest.mark.slow
def test_the_page_names_the_task_and_no_rater(task, words, tmp_path):
    entries, _ = planted(task)
    lines = []
    for key, value in entries.items():
        if isinstance(value, pd.DataFrame):
            value = value.assign(rater="secret" + value["rater"].astype(str)) if "rater" in value else value
            value.to_csv(tmp_path / f"{key}.csv", index=False)
        lines.append(f'{key} = "{value if isinstance(value, str) else key + ".csv"}"')
    lines += ["[parameters]", *(f"{name} = {value}" for name, value in QUICK.items())]
    (tmp_path / "study.toml").write_text("\n".join(lines))
    done = shape_space("report", tmp_path, "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    page = (tmp_path / "out/index.html").read_text(encoding="utf-8").replace("&#39;", "'")
    text = re.sub(r'(?s)<(script|pre)\b.*?</\1>|<section id="appendix">.*?</section>|<[^>]*>', "", page)
    assert [one for one in words if one not in text] == []
    assert "They differ" not in text
    assert "secret" not in text
    assert not re.search(r"\d (dis)?similarities|[Tt]he(se)? ratings|held-out pairs", text)
    again = analysis.load_study(tmp_path / "out/study-as-run.toml")
    assert again.judgements.table().equals(analysis.load_study(tmp_path).judgements.table())
