"""On a page, a rater is only a number: the one that tables/raters.csv has beside their id."""

import pandas as pd


def with_rater_numbers(table: pd.DataFrame, raters: pd.Index | None) -> pd.DataFrame:
    """In a column called `rater`. Ids that the study does not know get the numbers after its own."""
    if "rater" in table.index.names:
        table = table.reset_index(allow_duplicates=True)
    if "rater" not in table:
        return table
    ids = table["rater"].astype(str)
    numbers = pd.Index([*(() if raters is None else raters), *ids]).unique().get_indexer(ids) + 1
    says_the_same = "number" in table and (table["number"] == numbers).all()
    return table.assign(rater=numbers).drop(columns=["number"] if says_the_same else [])
