"""Matrices as people hand them to `MDS`: each is fitted rightly, or refused with the cause."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import analysis
from analysis import MDS
from tests.made import noisy_matrix

EXACT, POINTS = noisy_matrix(12, 2, noise=0)
SHUFFLE = np.random.default_rng(0).permutation(12)
LABELS = {
    "words": list("abcdefghijkl"),
    "from 0": range(12),
    "from 1": range(1, 13),
    "wavelengths": range(430, 550, 10),
    "decimals": [f"{at / 10:.2f}" for at in range(12)],
    "padded": [f"{at:03}" for at in range(1, 13)],
}


def ratio(**options):
    return MDS(level="ratio", n_init=4, random_state=0, **options)


def through_csv(matrix, labels):
    """Saved in a shuffled order, read as people do, and sorted: rows and columns then differ in type and order."""
    frame = pd.DataFrame(matrix, list(labels), list(labels)).iloc[SHUFFLE, SHUFFLE]
    return pd.read_csv(io.StringIO(frame.to_csv()), index_col=0).sort_index()


@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_a_frame_from_read_csv_is_matched_by_label(labels):
    frame = through_csv(EXACT, labels)
    fit = ratio().fit(frame)
    np.testing.assert_allclose(pdist(fit.embedding_), pdist(POINTS), atol=1e-5)
    np.testing.assert_allclose(fit.transform(frame), fit.embedding_, atol=1e-5)
    np.testing.assert_allclose(fit.transform(frame.iloc[:, :6]), fit.embedding_, atol=1e-4)
    np.testing.assert_allclose(pdist(analysis.classical_scaling(frame)), pdist(POINTS), atol=1e-9)
    truth = pd.DataFrame(POINTS, list(labels)).iloc[SHUFFLE]
    assert analysis.stress(frame, truth, "ratio") < 1e-9
    assert analysis.procrustes_distance(pd.DataFrame(fit.embedding_, fit.labels_), truth) < 1e-5


@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_weights_are_matched_by_label(labels):
    spoilt, weights = EXACT.copy(), np.ones((12, 12))
    spoilt[0, 1] = spoilt[1, 0] = 50
    weights[0, 1] = weights[1, 0] = 0
    assert ratio().fit(through_csv(spoilt, labels), weights=through_csv(weights, labels)[::-1]).stress_ < 1e-5


def test_with_a_default_index_the_columns_name_the_items():
    frame = pd.DataFrame(EXACT, columns=LABELS["words"])
    fit = ratio().fit(frame)
    assert list(fit.labels_) == LABELS["words"]
    np.testing.assert_allclose(fit.transform(frame.iloc[:, SHUFFLE]), fit.embedding_, atol=1e-5)
    np.testing.assert_allclose(fit.transform(EXACT), fit.embedding_, atol=1e-5)
    with pytest.raises(ValueError, match="'z' is not one of the fitted items"):
        fit.transform(frame.rename(columns={"a": "z"}))


def test_labels_that_cannot_be_matched_need_a_mirrored_matrix():
    frame = pd.DataFrame(EXACT, LABELS["from 1"], [f"V{at}" for at in LABELS["from 1"]])
    assert ratio().fit(frame).stress_ < 1e-5
    with pytest.raises(ValueError, match="different labels"):
        ratio().fit(frame.iloc[SHUFFLE])
    with pytest.raises(ValueError, match="a row 'b', but no such column"):
        ratio().fit(pd.DataFrame(EXACT, LABELS["words"], LABELS["words"]).rename(columns={"b": "B"}))


PARTLY_MIRRORED = np.where(np.arange(12) < 3, EXACT, np.triu(EXACT))


@pytest.mark.parametrize("half", [np.triu(EXACT), np.tril(EXACT), np.triu(EXACT)[SHUFFLE][:, SHUFFLE], PARTLY_MIRRORED])
def test_zeros_in_an_unfilled_half_are_not_averaged_in(half):
    expected = squareform(np.maximum(half, half.T))
    fit = ratio().fit(half)
    np.testing.assert_allclose(pdist(fit.embedding_), expected, atol=1e-5)
    np.testing.assert_allclose(fit.transform(half), fit.embedding_, atol=1e-4)
    np.testing.assert_allclose(pdist(analysis.classical_scaling(half)), expected, atol=1e-9)


def test_a_triangle_keeps_its_missing_pairs_and_its_true_zeros():
    half = np.triu(EXACT)
    half[0, 1], half[0, 2] = np.nan, 0
    pairs = analysis.shepard(half, POINTS)
    assert len(pairs) == 65
    assert sorted(pairs.loc[0, ["item_a", "item_b", "dissimilarity"]]) == [0, 0, 2]


def test_a_triangle_printed_without_its_diagonal_is_refused():
    with pytest.raises(ValueError, match="lack one item's row"):
        MDS().fit(np.tril(EXACT)[1:, :-1])


def test_halves_that_really_differ_are_averaged():
    matrix = np.random.default_rng(0).integers(0, 7, (12, 12)) * (1 - np.eye(12))
    found = analysis.shepard(matrix, POINTS)["dissimilarity"]
    np.testing.assert_allclose(np.sort(found), np.sort(squareform(matrix + matrix.T) / 2))


@given(seed=st.integers(0, 10**6), form=st.sampled_from([np.array, np.triu, sparse.csr_array]), odd=st.booleans())
def test_similarities_are_never_fitted_backwards(seed, form, odd):
    distances = noisy_matrix(10, seed=seed)[0]
    similarities = (7 - 6 * distances / distances.max()).round()
    similarities[0, 1] = similarities[1, 0] = 7
    if odd:
        similarities[4, 4] = 1
    with pytest.raises(ValueError, match="look like similarities"):
        MDS().fit(form(similarities))


@given(seed=st.integers(0, 10**6), items=st.integers(10, 40), form=st.sampled_from([np.array, pd.DataFrame]))
def test_a_square_table_of_features_is_refused(seed, items, form):
    table = np.random.default_rng(seed).normal(size=(items, items))
    for scale in (MDS().fit, analysis.classical_scaling):
        with pytest.raises(ValueError, match="table of features"):
            scale(form(np.abs(table)))


def test_confusions_with_a_low_diagonal_are_dissimilarities():
    noise = np.random.default_rng(0).uniform(0, 1, EXACT.shape)
    assert MDS(random_state=0).fit(EXACT + noise).stress_ < 0.15
