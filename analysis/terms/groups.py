"""Terms whose directions nearly agree."""

import numpy as np

LEADING_GROUPS = 30  # those that are listed as coordinates


def group_directions(
    units: np.ndarray, scores: np.ndarray, may_lead: np.ndarray, may_join: np.ndarray, cosine: float
) -> np.ndarray:
    """For each term, the best-scoring term of its group, or -1 if it is in none.

    The first centre is the best term. Each next one is the term least like any centre so far, until every term that
    may lead is within `cosine` of a centre. Then each term that may join goes to its nearest centre.
    """
    group = np.full(len(units), -1)
    leaders = np.flatnonzero(may_lead)
    members = np.flatnonzero(may_join)
    if not len(leaders):
        return group
    candidates = units[leaders]
    centres = [scores[leaders].argmax()]
    nearest = np.full(len(leaders), -np.inf)
    while True:
        nearest = np.maximum(nearest, candidates @ candidates[centres[-1]])
        nearest[centres[-1]] = 1
        if nearest.min() >= cosine:
            break
        centres.append(nearest.argmin())
    centre_of = (units[members] @ candidates[centres].T).argmax(axis=1)
    for centre in np.unique(centre_of):
        own = members[centre_of == centre]
        group[own] = own[scores[own].argmax()]
    return group
