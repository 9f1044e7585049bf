"""A study's spaces, one for each dimensionality."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.fitting.model import Fit, SpaceModel
from analysis.fitting.selection import model_of
from analysis.scaling.descent import normalised
from analysis.scaling.diagnostics import strays
from analysis.study.model import Study

Spaces = dict[int, pd.DataFrame]
_STRESS_COLUMNS = ["dimensions", "stress", "starts", "starts_agreeing", "degenerate", "level", "method"]
_GOOD_FIT = 0.05  # stress, by Kruskal's rule of thumb


class FittedSpaces(NamedTuple):
    spaces: Spaces
    stress: pd.DataFrame
    item_stress: pd.DataFrame


def fit_spaces(
    study: Study,
    n_jobs: int = -1,
    *,
    dimensions: int | Iterable[int] | None = None,
    n_init: int | None = None,
    method: str | None = None,
    level: str | None = None,
    ties: str | None = None,
    aggregate: str | None = None,
    seed: int | None = None,
) -> FittedSpaces:
    """Scale the judgements in each dimensionality. Spaces are centred, at a root mean squared length of 1.

    The `method` "likelihood" fits single ratings, as `RatingMDS` does, and "stress" each pair's mean, as `MDS` does.
    Setting `level`, `ties` or `aggregate` chooses "stress". Where `level` is "auto", it is the first of ordinal,
    interval and ranks that gives sound spaces. `stress` records the method and the level, and `apart` in `item_stress`
    marks the items for which an ordinal fit, or the one asked for, squeezes the others into a clump.

    Choices are fitted as `ChoiceMDS` does. They have no stress, so that table gives `accuracy` and `log_loss`.
    """
    study = study.under(
        dimensions=dimensions, n_init=n_init, method=method, level=level, ties=ties, aggregate=aggregate, seed=seed
    )
    used = study.parameters
    return scale(model_of(study), dimensions=used.dimensions, n_init=used.n_init, seed=used.seed, n_jobs=n_jobs)


@cached
def scale(model: SpaceModel, *, dimensions: list[int], n_init: int, seed: int, n_jobs: int = -1) -> FittedSpaces:
    model, *fallbacks = model.candidates()
    fits = model.fit(dimensions, n_init, seed, n_jobs)
    apart = model.set_apart(fits[map_dimensions(fits)], seed)
    while fallbacks and not _are_sound(fits):
        model = fallbacks.pop(0)
        fits = model.fit(dimensions, n_init, seed, n_jobs)
    stress = [
        (axes, fit.stress, fit.starts, fit.starts_agreeing, fit.degenerate, model.level, model.method)
        for axes, fit in fits.items()
    ]
    shares = [
        pd.DataFrame({"dimensions": axes, "item": model.items, "share": fit.item_stress, "apart": apart})
        for axes, fit in fits.items()
    ]
    return FittedSpaces(
        {axes: as_space(fit.points, model.items) for axes, fit in fits.items()},
        pd.DataFrame(stress, columns=_STRESS_COLUMNS).join(pd.DataFrame([fit.scores for fit in fits.values()])),
        pd.concat(shares, ignore_index=True),
    )


def _are_sound(fits: dict[int, Fit]) -> bool:
    """Whether the map is sound, and no dimensionality that the ratings need is lost to degeneracy."""
    sound = {axes: fit for axes, fit in fits.items() if not fit.degenerate and not strays(fit.points).any()}
    enough = max(fits) in sound or any(fit.stress < _GOOD_FIT for fit in sound.values())
    return map_dimensions(fits) in sound and enough


def fitted_model(study: Study, n_jobs: int = -1) -> SpaceModel:
    """The candidate that `fit_spaces` settles on, for steps that refit."""
    candidates = model_of(study).candidates()
    if len(candidates) == 1:
        return candidates[0]
    level = fitted_level(fit_spaces(study, n_jobs).stress)
    return next(model for model in candidates if model.level == level)


def fitted_level(stress: pd.DataFrame) -> str:
    return stress["level"].iloc[0]


def as_fitted(study: Study, stress: pd.DataFrame) -> Study:
    """Under the method of this table, and with what the level "auto" came to in its place."""
    if stress["method"].iloc[0] == "likelihood":
        return study.fitted_by("likelihood")
    return study.fitted_by("stress").under(level=fitted_level(stress))


def set_apart(study: Study, item_stress: pd.DataFrame | None) -> np.ndarray:
    """Which items are so unlike the rest that they would decide a test by themselves."""
    return study.items.isin([] if item_stress is None else item_stress.loc[item_stress["apart"], "item"])


def is_degenerate(stress: pd.DataFrame, axes: int) -> bool:
    return bool(stress.set_index("dimensions").loc[axes, "degenerate"])


def points_of(spaces: Spaces, items: pd.Index) -> dict[int, np.ndarray]:
    """Each space as an array, with a row for each of `items` in their order."""
    return {axes: space.loc[items].to_numpy() for axes, space in spaces.items()}


def as_space(points: np.ndarray, items: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(normalised(points), items, axis_names(points.shape[1]))


def axis_names(axes: int) -> list[str]:
    return [f"d{axis}" for axis in range(1, axes + 1)]


def map_dimensions(available: Iterable[int]) -> int:
    """The dimensionality that maps are drawn from: 2 if there is one, else the nearest above, else 1."""
    return min(available, key=lambda axes: (axes < 2, axes))
