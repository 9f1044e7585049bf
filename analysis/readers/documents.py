"""Term counts, from a table of counts, a table of texts or a folder of text files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.readers.errors import MAX_DOCUMENTS, MAX_FILE_BYTES, StudyError, within_limit
from analysis.readers.files import kind_of, read_text
from analysis.readers.grid import Grid, keys_for
from analysis.readers.names import clean, folded, in_natural_order, usual_spelling
from analysis.readers.numbers import numbers_in
from analysis.readers.reading import Reading
from analysis.readers.tables import Source, read_grid
from analysis.wording import listing

FEWEST_DOCUMENTS = 20
_TEXT_KINDS = (".txt", ".text", ".md")
_DOCUMENT = {"document", "doc", "documentid", "docid", "item", "id", "name", "title", "file"}
_TERM, _COUNT = {"term", "word", "token"}, {"count", "n", "frequency", "freq"}
_TEXT = {"text", "content", "body", "review"}


@dataclass(frozen=True)
class Documents:
    names: pd.Index
    terms: pd.Index
    counts: sparse.csr_array  # documents × terms


def read_documents(sources: Sequence[Source], reading: Reading, sheet: str | None, notes: list[str]) -> Documents:
    """One table, or many text files."""
    if len(sources) == 1:
        source = "the documents table" if isinstance(sources[0], pd.DataFrame) else Path(sources[0]).name
        table = _parse(read_grid(sources[0], "documents", reading.encoding, sheet, _is_long_enough), reading)
    else:
        paths = [Path(path) for path in sources]
        source, table = paths[0].parent.name, _count_files(paths, reading.encoding, notes)
    return _tidy(source, table, notes)


def count_terms(names: Sequence[str], texts: Sequence[str]) -> pd.DataFrame:
    """Rows of document, term and count, for words and for two-word phrases. Texts of one name are pooled.

    scikit-learn's English stop words are dropped. A phrase is kept if at least three texts use it: the rest would
    be most of the table, and link no documents.
    """
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(ngram_range=(1, 2), preprocessor=folded, stop_words="english")
    every = pd.DataFrame({"document": list(dict.fromkeys(names)), "term": "", "count": 0})
    if not any(map(counter.build_analyzer(), texts)):
        return every
    counts, terms = sparse.coo_array(counter.fit_transform(texts)), counter.get_feature_names_out()
    kept = (np.bincount(counts.col) >= 3) | np.array([" " not in term for term in terms])
    rows, cols, values = (part[kept[counts.col]] for part in (counts.row, counts.col, counts.data))
    found = pd.DataFrame({"document": np.array(names, object)[rows], "term": terms[cols], "count": values})
    return pd.concat([found, every])  # an empty text is still reported


def _count_files(paths: list[Path], encoding: str, notes: list[str]) -> pd.DataFrame:
    texts = [path for path in paths if kind_of(path) in _TEXT_KINDS]
    if not texts:
        raise StudyError(f"{paths[0].parent}: no .txt files here. Save one text file for each document.")
    if len(texts) < len(paths):
        notes.append(
            f"These are not .txt files, and were left out: {listing(p.name for p in sorted({*paths} - {*texts}))}."
        )
    within_limit(paths[0].parent, len(texts), MAX_DOCUMENTS, "documents")
    within_limit(paths[0].parent, sum(path.stat().st_size for path in texts), MAX_FILE_BYTES, "bytes")
    names = pd.Index([clean(path.name[: path.name.lower().rindex(kind_of(path))]) for path in texts])
    if names.has_duplicates:
        raise StudyError(
            f"{paths[0].parent}: two files are both the document {names[names.duplicated()][0]!r}. Rename one."
        )
    return count_terms(names, [read_text(path, encoding, may_be_empty=True) for path in texts])


def _is_long_enough(sheet: str, grid: Grid) -> bool:
    return len(grid.cells) > FEWEST_DOCUMENTS


def _parse(grid: Grid, reading: Reading) -> pd.DataFrame:
    table = grid.table(grid.header_row(keys_for(reading.columns.get("document"), _DOCUMENT)) or 0)
    names = table.body.names(table.require("document", reading.columns.get("document"), _DOCUMENT), "document")
    if (term := table.find("term", reading.columns.get("term"), _TERM)) is None:
        within_limit(grid.source, len(set(names)), MAX_DOCUMENTS, "documents")
        return count_terms(
            list(names), list(table.body.cells[:, table.require("text", reading.columns.get("text"), _TEXT)])
        )
    count = table.require("count", reading.columns.get("count"), _COUNT)
    counts = numbers_in(table.body.part(columns=[count]), reading)[:, 0]
    if (wrong := ~(counts >= 0)).any():
        raise table.body.error(int(wrong.argmax()), count, "a count must be a number from 0 up.")
    return pd.DataFrame({"document": names, "term": table.body.names(term, "term"), "count": counts})


def _tidy(source: str, table: pd.DataFrame, notes: list[str]) -> Documents:
    used = table[table["count"] > 0]
    names = pd.Index(in_natural_order(used["document"].unique()), name="item")
    within_limit(source, len(names), MAX_DOCUMENTS, "documents")
    if len(names) < FEWEST_DOCUMENTS:
        raise StudyError(
            f"{source}: term directions need at least {FEWEST_DOCUMENTS} documents with text; found {len(names)}."
        )
    if empty := sorted(set(table["document"].unique()) - set(names)):
        notes.append(f"{source}: these documents have no words, and were left out: {listing(empty)}.")
    codes, terms = pd.factorize(usual_spelling(used["term"].to_numpy(object)), sort=True)
    counts = sparse.csr_array((used["count"].to_numpy(float), (names.get_indexer(used["document"]), codes)))
    return Documents(names, pd.Index(terms, name="term"), counts)
