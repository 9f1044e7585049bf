"""Is a circular feature an angle in the space? Nothing here depends on where its zero lies."""

import numpy as np
import pandas as pd
from scipy.linalg import orth

from analysis.cache import cached
from analysis.stats.permutations import item_permutations, plain_p_values
from analysis.stats.streams import stream
from analysis.stats.two_samples import holm
from analysis.steps.spaces import Spaces, points_of, set_apart
from analysis.study.chance import FEWEST_SHUFFLES
from analysis.study.model import Study

_COLUMNS = ["feature", "dimensions", "r2", "skill", "skill_held_out", "error_held_out", "p_value"]
_FEWEST_ITEMS = 5


def score_circles(
    study: Study,
    spaces: Spaces,
    item_stress: pd.DataFrame | None = None,
    *,
    n_permutations: int | None = None,
    seed: int | None = None,
) -> pd.DataFrame:
    """Regress each circular feature's cosine and sine on the coordinates, and read an angle off the fit.

    `skill` is the mean cosine of its error, scaled to 0 for always naming the mean angle and to 1 for no error. Out of
    sample, each item is left out in turn, and `error_held_out` is the median error in degrees of a full turn. `p_value`
    is that of R² against permutations of the items, corrected over the features.
    """
    study = study.under(n_permutations=n_permutations, seed=seed)
    angles = study.require("angles")[~set_apart(study, item_stress)]
    shuffles = max(study.parameters.n_permutations, (FEWEST_SHUFFLES + 1) * angles.shape[1])
    return fit_circles(spaces, angles, shuffles=shuffles, seed=study.parameters.seed)


@cached
def fit_circles(spaces: Spaces, angles: pd.DataFrame, *, shuffles: int, seed: int) -> pd.DataFrame:
    rows = []
    for name, column in angles.items():
        known = column.dropna()
        turns = np.exp(1j * known.to_numpy())
        if len(known) < _FEWEST_ITEMS or abs(turns.mean()) > 1 - 1e-9:
            continue
        orders = np.vstack([np.arange(len(known)), item_permutations(len(known), shuffles, stream(seed, "circles"))])
        rows += [
            (name, axes, *_scores(points, turns, orders)) for axes, points in points_of(spaces, known.index).items()
        ]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    return table.assign(p_value=table.groupby("dimensions")["p_value"].transform(lambda own: holm(own.to_numpy())))


def _scores(points: np.ndarray, turns: np.ndarray, orders: np.ndarray) -> tuple[float, ...]:
    """`turns` are points on the complex unit circle, and the first of the `orders` leaves them as they are."""
    basis = orth(points - points.mean(axis=0))
    centred = turns - turns.mean()
    r2 = ((np.abs(centred[orders] @ basis) ** 2).sum(axis=1) / (np.abs(centred) ** 2).sum()).round(9)
    fitted = turns.mean() + basis @ (centred @ basis)
    leverage = (1 / len(turns) + (basis**2).sum(axis=1)).clip(max=1 - 1e-9)
    errors = [np.angle(own / turns) for own in (fitted, turns - (turns - fitted) / (1 - leverage))]
    skills = [(np.cos(own).mean() - abs(turns.mean())) / (1 - abs(turns.mean())) for own in errors]
    return r2[0], *skills, np.degrees(np.median(np.abs(errors[1]))), float(plain_p_values(r2[0], r2[1:]))
