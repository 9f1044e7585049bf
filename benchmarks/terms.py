"""The term step against a loop of LinearSVC, and the published method at the original's size."""

import time

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

import analysis
from analysis.stats.vectors import unit
from analysis.terms.groups import group_directions
from analysis.terms.scores import published_scores
from analysis.terms.space import document_space
from benchmarks.harness import heading, in_fresh_process, row, timed
from benchmarks.hyperplanes import loop_seconds


def simulated_counts(documents: int, terms: int, words: int, themes: int = 100) -> sparse.csr_array:
    """Documents of about `words` words, each a mixture of a few themes over a Zipf vocabulary."""
    rng = np.random.default_rng(0)
    rates = rng.gamma(0.02, size=(themes, terms)) + 0.0002
    rates *= 1 / (np.arange(terms) + 50) / rates.mean(axis=0)
    rates /= rates.sum(axis=1, keepdims=True)
    mixtures = rng.dirichlet(np.full(themes, 0.03), documents) * rng.lognormal(np.log(words), 0.5, (documents, 1))
    parts = np.array_split(mixtures, 1 + documents // 500)
    return sparse.vstack([sparse.csr_array(rng.poisson(part @ rates).astype(float)) for part in parts], format="csr")


def terms() -> None:
    heading("The term step on the films, 50-D", "terms", "CPU s", "LinearSVC loop, CPU s", "ratio")
    study = analysis.load_study("films")
    counts, points = study.documents.counts, analysis.fit_term_spaces(study)[50].to_numpy()
    counts = counts[:, np.bincount(counts.indices) >= study.parameters.min_documents].tocsc()
    seconds = timed(published_scores, points, counts, 1.0, 1, repeats=3)[0]
    peer = loop_seconds(LinearSVC(dual=False, class_weight="balanced"), points, np.sign(counts.toarray() - 0.5))
    row(f"{counts.shape[1]:,}", f"{seconds:.2f}", f"{peer:.1f}", f"{peer / seconds:.0f}×")


def _published_method() -> tuple[float, ...]:
    counts, start = simulated_counts(15_000, 20_000, 2000), time.perf_counter()
    points, scaled = document_space(counts, 100), time.perf_counter()
    coef, kappas = published_scores(points, counts.tocsc(), 1.0, -1)
    groups = group_directions(unit(coef), kappas, kappas > 0.5, kappas > 0.1, 0.5)
    return scaled - start, time.perf_counter() - scaled, len({*groups} - {-1})


def corpus() -> None:
    heading(
        "The published method: 15,000 simulated documents, 20,000 terms, 100-D",
        "space, wall s",
        "terms, wall s",
        "groups",
        "peak GB",
    )
    (space, directions, groups), peak = in_fresh_process(_published_method)
    row(f"{space:.0f}", f"{directions:.0f}", groups, f"{peak:.1f}")
