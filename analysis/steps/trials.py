"""Trials to fit, and others to test that fit on."""

import numpy as np
import pandas as pd

from analysis.stats.links import first_to_span
from analysis.stats.streams import stream
from analysis.study.choices import Choices


def split_trials(choices: Choices, share: float, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The trials without a random `share` of them, and that share. Those that tie the items together are kept in."""
    order = stream(seed, "trials").permutation(len(choices.shown))
    shown = choices.shown[order]
    links = shown.shape[1] - 1
    spanning = first_to_span(len(choices.items), np.repeat(shown[:, 0], links), shown[:, 1:].ravel()) // links
    is_test = np.zeros(len(order), bool)
    is_test[np.delete(order, spanning)[: int(np.ceil(share * len(order)))]] = True
    table = choices.table()
    return table[~is_test], table[is_test]
