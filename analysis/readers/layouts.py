"""Which layout a table of ratings has. It is settled first, and then only that layout's reader is tried."""

import pandas as pd

from analysis.readers import item_columns
from analysis.readers.bare_matrices import read_bare
from analysis.readers.errors import MAX_ITEMS, StudyError, within_limit
from analysis.readers.grid import Grid
from analysis.readers.joined_pairs import by_one_column
from analysis.readers.matrices import labelled_part, read_labelled
from analysis.readers.matrix_pairs import pairs_of_matrices
from analysis.readers.other_judgements import refuse_sorts_and_arrangements
from analysis.readers.pair_lists import read_pair_list
from analysis.readers.rater_rows import find_survey, is_qualtrics, read_survey
from analysis.readers.reading import COLUMN_PER_RATER, MATRIX, PAIRS, ROW_PER_RATER, Account, Reading


def ratings_in(grid: Grid, reading: Reading, account: Account) -> pd.DataFrame:
    """Without `layout`, the surest signs are looked for first. A bare matrix has no sign, so it comes last."""
    layout = ROW_PER_RATER if reading.layout is None and is_qualtrics(grid) else reading.layout
    may_be_pairs = layout in (None, PAIRS, COLUMN_PER_RATER)
    labelled = labelled_part(grid) if layout in (None, MATRIX) else None
    if labelled is None:
        if may_be_pairs and "pair" in reading.columns and (found := by_one_column(grid, reading)):
            return read_pair_list(found, reading, account)
        if may_be_pairs and (found := item_columns.by_headings(grid, reading)):
            return read_pair_list(found, reading, account)
        if layout in (None, ROW_PER_RATER) and (survey := find_survey(grid, reading)):
            return read_survey(survey, is_qualtrics(grid), reading, account)
        if layout is None and len(grid.cells) > 1:
            refuse_sorts_and_arrangements(grid.source, grid.cells[grid.first_full_row()])
        if may_be_pairs and (found := item_columns.by_content(grid) or by_one_column(grid, reading)):
            return read_pair_list(found, reading, account)
    if layout == ROW_PER_RATER:
        raise StudyError(
            f"{grid.source}: no headings name pairs of items. Give their wording in study.toml, such as pair_heading ="
            ' "How alike are {} and {}?", or each column\'s pair, such as pairs = { Q1 = ["ant", "bee"] }.'
        )
    if layout not in (None, MATRIX):
        raise StudyError(
            f"{grid.source}: no two columns name the items. Give them in study.toml under [columns], as"
            ' item_a = "..." and item_b = "...", or change the layout.'
        )
    within_limit(grid.source, grid.cells.shape[1] - 2, MAX_ITEMS, "items")
    if labelled is None:
        matrix = read_bare(grid, reading, account)
    else:
        account.set_aside(len(grid.cells) - len(labelled.cells), "row", "above the matrix")
        matrix = read_labelled(labelled, reading, account)
    account.decide("layout", MATRIX)
    account.use("a matrix")
    return pairs_of_matrices([matrix], reading, account)
