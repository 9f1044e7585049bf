"""Term directions, on a simulated corpus with planted themes."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import cohen_kappa_score
from sklearn.svm import LinearSVC

import analysis
from analysis.study.angles import angular_dissimilarities, ppmi
from analysis.terms.scores import term_folds


def corpus(documents=500, seed=0, themes=4):
    """Each theme has ten synonyms. `flat` terms fall on documents at random, `long` ones in proportion to length."""
    rng = np.random.default_rng(seed)
    length, has_theme = rng.lognormal(sigma=0.7, size=(documents, 1)), rng.random((documents, themes)) < 0.2
    rates = {
        f"theme{t}word{w}": length[:, 0] * (0.01 + 0.6 * has_theme[:, t]) for t in range(themes) for w in range(10)
    }
    rates |= {f"flat{at}": np.full(documents, rng.uniform(0.04, 0.3)) for at in range(100)}
    rates |= {f"long{at}": length[:, 0] * rng.uniform(0.04, 0.3) for at in range(100)}
    counts = (
        pd.DataFrame(rates).apply(rng.poisson).rename(lambda at: f"d{at}").rename_axis(index="document", columns="term")
    )
    return counts.stack().rename("count").reset_index().query("count > 0")


def found_in(table, **parameters):
    study = analysis.make_study(documents=table, parameters={"dimensions": 20} | parameters)
    spaces = analysis.fit_term_spaces(study)
    return study, spaces, analysis.find_term_directions(study, spaces)


@pytest.fixture(scope="module")
def planted():
    return found_in(corpus())


def test_planted_themes_are_recovered_and_their_synonyms_grouped(planted):
    terms = planted[2].terms[planted[2].terms["term"].str.startswith("theme")]
    assert terms["selected"].all()
    assert (terms["group"].str[:6] == terms["term"].str[:6]).all()
    assert terms["group"].nunique() == 4


@pytest.mark.slow
def test_meaningless_terms_stay_within_the_false_discovery_rate():
    runs = [found_in(corpus(seed=seed))[2].terms for seed in range(1, 9)]
    false_shares = pd.Series([1 - terms.query("selected")["term"].str.startswith("theme").mean() for terms in runs])
    assert false_shares.mean() <= 0.05 + 2 * false_shares.sem()
    for kind in ("flat", "long"):
        meaningless = pd.concat(runs).set_index("term").filter(like=kind, axis=0)
        assert abs(meaningless["kappa_held_out"].mean()) < 0.02
        assert meaningless["kappa"].mean() > 0.15  # the published score is fooled


def test_the_published_kappa_is_a_balanced_linear_svcs(planted):
    study, spaces, found = planted
    for row in found.terms[::40].itertuples():
        used = study.documents.counts[:, [study.documents.terms.get_loc(row.term)]].toarray().ravel() > 0
        peer = LinearSVC(dual=False, class_weight="balanced", tol=1e-12).fit(spaces[20], used)
        assert row.kappa == pytest.approx(cohen_kappa_score(used, peer.predict(spaces[20])))


def test_ppmi_and_angles_match_their_definitions():
    counts = np.random.default_rng(0).poisson(np.r_[[0.02] * 60, [1] * 20], (80, 80)) + np.eye(80)
    with np.errstate(divide="ignore"):
        expected = np.log(counts * counts.sum() / np.outer(counts.sum(axis=1), counts.sum(axis=0))).clip(min=0)
    np.testing.assert_allclose(ppmi(sparse.csr_array(counts)).toarray(), expected, atol=1e-12)
    angles = squareform(np.arccos(1 - pdist(expected, "cosine")) * 2 / np.pi)
    np.testing.assert_allclose(angular_dissimilarities(sparse.csr_array(expected)), angles, atol=1e-9)


def test_a_word_takes_its_phrases_out_of_the_space():
    terms = pd.Index(["arts", "fine arts", "martial", "martial arts"])
    for seed in range(10):
        scored_in, left_out = term_folds(terms, np.array([30, 9, 20, 19]), seed)
        assert left_out[scored_in, np.arange(4)].all()
        assert left_out[scored_in[0], [1, 3]].all()
        assert scored_in[3] == scored_in[2]


def test_questions(planted):
    study, spaces, found = planted
    ask = analysis.TermQuestions(spaces, found.term_normals, found.term_groups)
    counts = pd.DataFrame(study.documents.counts.toarray(), study.items, study.documents.terms).filter(like="theme0")
    most, plain = ask.most("THEME0word1", 5).index, ask.along("theme0word1").idxmin()
    assert (counts.loc[most].sum(axis=1) >= 3).all()
    assert ask.compare(most[0], plain, "theme0word2") > 2
    assert (ask.like(plain, more="theme0word1")["gain"] >= 1).all()
    assert any(name.startswith("theme0") and gap > 2 for name, gap in ask.differences(most[0], plain).items())
    with pytest.raises(analysis.StudyError, match="nearest is 'theme0word1'"):
        ask.most("theme0wurd1")


def test_named_coordinates_predict_a_label_with_one_threshold(planted):
    table = corpus()
    themed = table[table["term"].str.startswith("theme1")].groupby("document")["count"].sum()
    labels = (themed.reindex(planted[0].items, fill_value=0) > 2).astype(int).rename("themed").reset_index()
    study = analysis.make_study(documents=table, features=labels)
    kappas = analysis.predict_labels(study, planted[1], planted[2].term_groups).set_index(["rule", "coordinates"])
    single = kappas["kappa_held_out"]["one threshold"]
    assert single["named coordinates"] > max(0.7, single["raw space"])


def test_counts_texts_and_a_folder_give_the_same_documents(tmp_path):
    texts = {f"doc {at}": f"The funny FILM, funny\nword{at % 3}" for at in range(21)} | {"empty": ""}
    for name, text in texts.items():
        (tmp_path / f"{name}.TXT").write_text(text)
    counts = {"funny": 2, "film": 1, "funny film": 1, "film funny": 1}
    rows = [
        (f"doc {at}", *pair)
        for at in range(21)
        for pair in (counts | {f"word{at % 3}": 1, f"funny word{at % 3}": 1}).items()
    ]
    expected = analysis.make_study(documents=pd.DataFrame(rows, columns=["document", "term", "count"])).documents
    for source in (tmp_path, pd.DataFrame(texts.items(), columns=["Document", "Text"])):
        study = analysis.make_study(documents=source)
        assert list(study.documents.terms) == list(expected.terms)
        assert (study.documents.counts != expected.counts).nnz == 0
        assert "left out: empty" in study.notes[0]


@pytest.mark.slow
def test_the_films_leading_groups():
    study = analysis.load_study("films", dimensions=50)
    found = analysis.find_term_directions(study, analysis.fit_term_spaces(study))
    group, leading = found.terms.set_index("term")["group"], set(found.term_groups["group"][:15])
    assert group["comedy"] == group["funny"] == group["jokes"]
    assert len({group[term] for term in ("comedy", "animation", "documentary", "action", "thriller")} & leading) == 5
