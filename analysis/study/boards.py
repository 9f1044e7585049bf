"""From sorts and arrangements to what each says of every pair of its items."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from analysis.readers.boards import read_boards
from analysis.readers.errors import MAX_RATINGS, StudyError, within_limit
from analysis.readers.reading import Account, Reading
from analysis.readers.sources import name_of
from analysis.readers.tables import Source
from analysis.study.numbering import linked_rows, look_for_misspellings, numbered_items, numbered_raters
from analysis.study.ratings import Ratings, in_order
from analysis.study.tasks import TASKS

_DIGITS = 9  # so that the units and the turn of someone's table break no tie


def load_boards(sources: Sequence[Source], reading: Reading, account: Account, largest_group: bool = False) -> Ratings:
    source = name_of(sources, account.of)
    table = read_boards(sources, reading, account)
    is_alone = table.groupby("board")["item"].transform("size") < 2
    account.set_aside(is_alone.sum(), "item", "with no other from the same person")
    table = table[~is_alone]
    if table["item"].nunique() < 3:
        raise StudyError(f"{source}: a space needs {account.of} of at least 3 items; found {table['item'].nunique()}.")
    items, (item,) = numbered_items(source, table, ["item"])
    look_for_misspellings(source, items, item, "people placed", account)
    links = np.array([item, pd.Series(item).groupby(table["board"].to_numpy()).transform("first")])
    if not (kept := linked_rows(source, table, item, links, items, largest_group, account)).all():
        table = table[kept]
        items, (item,) = numbered_items(source, table, ["item"])
    raters, rater = numbered_raters(table["rater"].to_numpy(object))
    if not len(raters):
        raise StudyError(
            f"{source}: these {account.of} are one person's, and it takes two to test a space. Name the column of"
            " people in study.toml under [columns], as rater. If one person did several trials, name that column."
        )
    boards = [rows[np.argsort(item[rows])] for rows in table.groupby("board").indices.values()]
    within_limit(source, sum(len(rows) * (len(rows) - 1) // 2 for rows in boards), MAX_RATINGS, "pairs of items")
    places = pd.factorize(table["pile"])[0][:, None] if "pile" in table else table.filter(list("xyz")).to_numpy(float)
    one, other = np.hstack([rows[np.array(np.triu_indices(len(rows), 1))] for rows in boards])
    values = np.concatenate([_dissimilarities(places[rows]) for rows in boards])
    if np.ptp(values) == 0:
        raise StudyError(
            f"{source}: nobody put some items closer than others, as read from {'; '.join(account.uses)}. Each item"
            " needs its pile or place in a cell of its own, as docs/files.md shows."
        )
    ratings = in_order(items, raters, item[one], item[other], rater[one], values, "dissimilarities")
    return replace(ratings, task=TASKS[account.of])


def _dissimilarities(places: np.ndarray) -> np.ndarray:
    """In a sort, 0 within a pile and 1 between piles. In an arrangement, distances with a root mean square of 1."""
    distances = pdist(places)
    if places.shape[1] == 1:
        return (distances > 0).astype(float)
    return (distances / (np.sqrt(np.mean(distances**2)) or 1)).round(_DIGITS)
