"""How well do the pictures alone predict the judgements?"""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from skimage import color, measure

from analysis.cache import cached
from analysis.images.descriptors import SIDE
from analysis.images.encoders import CLASSICAL, encode_pictures, encoders_of
from analysis.readers.pictures import open_picture
from analysis.steps.distances import score_predictors
from analysis.steps.predictors import Predictor
from analysis.study.model import Study

_SHRINKING = {"minimum": np.min, "mean": np.mean, "median": np.median, "maximum": np.max}
_GRIDS, _COLOUR_GRIDS = (4, 8, 16), (1, 4, 8)


def score_picture_baselines(
    study: Study, cache: Path | None = None, n_jobs: int = -1, *, encoders: str | list[str] | None = None
) -> pd.DataFrame:
    """The score of the pixels, shrunk block by block, and of each network's last hidden layer."""
    study = study.under(encoders=encoders)
    study.require("images")
    return score_predictors(study, picture_predictors(study, cache), n_jobs)


def picture_predictors(study: Study, cache: Path | None = None) -> list[Predictor]:
    """The descriptions that `score_picture_baselines` scores. A study without pictures has none."""
    if not study.has("images"):
        return []
    paths = list(study.require("images").values())
    predictors = [
        Predictor("pixels", f"block {name}", pixels)
        for name, grids in shrink_pictures(paths).items()
        for pixels in grids
    ]
    for name, encoder in encoders_of(study).items():
        if encoder not in CLASSICAL:
            predictors.append(Predictor("network", name, encode_pictures(paths, encoder, cache)[-1].astype(float)))
    return predictors


@cached
def shrink_pictures(paths: list[Path]) -> dict[str, list[np.ndarray]]:
    """By the way of shrinking a block: pictures × cells, for each size of grid."""
    pictures = np.array([np.asarray(open_picture(path, SIDE)) for path in paths])
    grey = np.array([color.rgb2gray(picture) for picture in pictures])
    shrunk: dict[str, list[np.ndarray]] = {name: [] for name in _SHRINKING}
    for name, grid in product(_SHRINKING, _GRIDS):
        cells = measure.block_reduce(grey, (1, SIDE // grid, SIDE // grid), _SHRINKING[name])
        shrunk[name].append(cells.reshape(len(grey), -1))
    if np.ptp(pictures, axis=-1).any():
        blocks = [(1, SIDE // grid, SIDE // grid, 1) for grid in _COLOUR_GRIDS]
        shrunk["mean, in colour"] = [
            measure.block_reduce(pictures, one, np.mean).reshape(len(grey), -1) for one in blocks
        ]
    return shrunk
