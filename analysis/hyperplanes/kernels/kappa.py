"""Cohen's kappa from counts, and its highest value along a ranking."""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from analysis.compiled.jit import OPTIONS, entry_point


@register_jitable(**OPTIONS)
def kappa_of_counts(hits: Any, called: Any, positives: Any, total: Any) -> Any:
    """Kappa, when `called` of `total` items are called positive and `hits` of those are among the `positives`."""
    disagreement_by_chance = called * (total - positives) + positives * (total - called)
    return 2 * (hits * total - called * positives) / (disagreement_by_chance + (disagreement_by_chance == 0))


@entry_point
def best_cuts(scores: np.ndarray, signs: np.ndarray, descending: np.ndarray, kappas: np.ndarray) -> None:
    """Lower a threshold past one item after another. The first three arguments are problems × items."""
    for problem in range(len(scores)):
        own, sign, order = scores[problem], signs[problem], descending[problem]
        positives = total = hits = called = 0
        for item in range(len(sign)):
            positives += sign[item] > 0
            total += sign[item] != 0
        best = 0.0
        for place in range(len(order) - 1):
            item = order[place]
            hits += sign[item] > 0
            called += sign[item] != 0
            if own[order[place + 1]] < own[item]:
                best = max(best, kappa_of_counts(hits, called, positives, total))
        kappas[problem] = best
