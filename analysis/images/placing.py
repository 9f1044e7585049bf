"""Where new pictures fall in a report's space. The model is stored as plain arrays, never as a pickle."""

import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.images.encoders import encode_pictures, encoders_of
from analysis.images.regression import Mapping, fit_mapping
from analysis.images.scores import best_encoder
from analysis.readers.errors import StudyError
from analysis.steps.dimensionality import focus_dimensions
from analysis.steps.directions import feature_directions
from analysis.steps.spaces import Spaces, axis_names
from analysis.study.model import Study

MODEL = Path("models", "placer.npz")
_NEAREST = 5


class Placement(NamedTuple):
    """Each table has one row per picture."""

    coordinates: pd.DataFrame
    directions: pd.DataFrame  # positions along the features' directions
    nearest: pd.DataFrame  # items, the nearest first
    expected_error: float  # root mean squared distance on held-out items; the space's radius is 1
    encoder: str
    simulated: bool


def fit_placer(
    study: Study,
    spaces: Spaces,
    dimensionality: pd.DataFrame,
    mapping: pd.DataFrame,
    normals: pd.DataFrame | None = None,
    cache: Path | None = None,
    *,
    encoders: str | list[str] | None = None,
) -> dict[str, np.ndarray]:
    """Fit the best encoder's mapping to all items of the chosen space, and gather all that placing needs."""
    study = study.under(encoders=encoders)
    axes = focus_dimensions(dimensionality)
    best = best_encoder(mapping, axes)
    encoder = encoders_of(study)[best["encoder"]]
    points = spaces[axes].loc[study.items].to_numpy()
    fitted = fit_mapping(encode_pictures(study.require("images").values(), encoder, cache), points)
    if normals is None:
        directions = pd.DataFrame(np.empty((0, axes)))
    else:
        directions = feature_directions(normals, axes, study.parameters.learner)
    return {
        "encoder": np.array(encoder),
        "items": np.array(list(study.items), str),
        "features": np.array(list(directions.index), str),
        "points": points,
        "directions": directions.to_numpy(float),
        "duals": fitted.duals,
        "centre": fitted.centre,
        "error": np.array(best["error"], float),
        "simulated": np.array(study.simulated),
    } | {f"block{at}": block for at, block in enumerate(fitted.training)}


def place_pictures(report: str | Path, pictures: Iterable[str | Path] | str | Path) -> Placement:
    """Place pictures in the chosen space of a report, given as its folder or its index.html."""
    model = _read_model(Path(report))
    paths = [str(pictures)] if isinstance(pictures, str | Path) else list(map(str, pictures))
    training = [block for name, block in model.items() if name.startswith("block")]
    placed = Mapping(training, model["duals"], model["centre"]).predict(encode_pictures(paths, str(model["encoder"])))
    index = pd.Index(paths, name="picture")
    gaps = np.linalg.norm(placed[:, None] - model["points"], axis=2)
    return Placement(
        pd.DataFrame(placed, index, axis_names(placed.shape[1])),
        pd.DataFrame(placed @ model["directions"].T, index, model["features"]),
        pd.DataFrame(model["items"][gaps.argsort(axis=1)[:, :_NEAREST]], index).rename(columns=lambda rank: rank + 1),
        float(model["error"]),
        str(model["encoder"]),
        bool(model["simulated"]),
    )


def _read_model(report: Path) -> dict[str, np.ndarray]:
    path = (report.parent if report.is_file() else report) / MODEL
    if not path.is_file():
        raise StudyError(
            f"{report} is not the report of a study with pictures. Add images to study.toml, and make the report."
        )
    try:
        with np.load(path, allow_pickle=False) as stored:
            return dict(stored)
    except (ValueError, OSError, EOFError, zipfile.BadZipFile):
        raise StudyError(f"{path} is damaged. Make the report again.") from None
