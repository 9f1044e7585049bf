"""Can a new picture be placed in the space? And how well do the pictures alone predict the ratings?"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from skimage import color, measure

from analysis.images.descriptors import SIDE
from analysis.images.encoders import CLASSICAL, encode_pictures, encoders_of
from analysis.images.regression import predict_held_out
from analysis.measures.distances import Predictor, score_predictors
from analysis.measures.held_out import category_numbers
from analysis.measures.spaces import Spaces, axis_names
from analysis.measures.streams import stream
from analysis.parallel import run_tasks
from analysis.readers.pictures import open_picture
from analysis.study.model import Study

FOLDS = 10
_SHRINKING = {"minimum": np.min, "mean": np.mean, "median": np.median, "maximum": np.max}
_GRIDS = (4, 8, 16)


class MappingScores(NamedTuple):
    mapping: pd.DataFrame
    mapping_predictions: pd.DataFrame


def score_mappings(study: Study, spaces: Spaces, cache: Path | None = None, n_jobs: int = -1) -> MappingScores:
    """Variance-weighted R² of each encoder's regression into each space, on held-out items and categories.

    Beside it stand the R² of predicting the training mean, and that of the same regression into a shuffled space.
    `error` is the root mean squared distance of a held-out item from its true place.
    """
    paths, rng, count = (
        list(study.require("images").values()),
        stream(study.parameters.seed, "pictures"),
        len(study.items),
    )
    true = np.hstack([space.loc[study.items].to_numpy() for space in spaces.values()])
    groups = np.zeros(count, int) if study.categories is None else category_numbers(study.categories)
    designs = [np.lexsort((rng.random(count), groups)).argsort() % FOLDS]  # every fold has a part of every category
    designs += [rng.permutation(groups.max() + 1)[groups] % FOLDS] * (study.categories is not None)
    shuffled, edges = true[rng.permutation(count)], np.cumsum([0, *spaces])
    by_mean = np.array([true[designs[0] != fold].mean(axis=0) for fold in range(FOLDS)])[designs[0]]
    rows, predictions = [], []
    for name, encoder in encoders_of(study).items():
        blocks = encode_pictures(paths, encoder, cache)
        by_item, *by_category = run_tasks(
            predict_held_out, [(blocks, np.c_[true, shuffled], folds) for folds in designs], n_jobs
        )
        found, by_chance = np.hsplit(by_item, 2)
        for axes, own in zip(spaces, map(slice, edges, edges[1:]), strict=True):
            rows.append(
                {
                    "encoder": name,
                    "dimensions": axes,
                    "r2_held_out": r_squared(true[:, own], found[:, own]),
                    "r2_held_out_category": r_squared(true[:, own], by_category[0][:, own]) if by_category else np.nan,
                    "r2_mean": r_squared(true[:, own], by_mean[:, own]),
                    "r2_shuffled": r_squared(shuffled[:, own], by_chance[:, own]),
                    "error": np.sqrt(((true[:, own] - found[:, own]) ** 2).sum(axis=1).mean()),
                }
            )
            predictions.append(
                pd.DataFrame(found[:, own], study.items, axis_names(axes))
                .reset_index()
                .assign(encoder=name, dimensions=axes)
            )
    return MappingScores(pd.DataFrame(rows), pd.concat(predictions, ignore_index=True))


def r_squared(true: np.ndarray, predicted: np.ndarray) -> float:
    return float(1 - ((true - predicted) ** 2).sum() / ((true - true.mean(axis=0)) ** 2).sum())


def best_encoder(mapping: pd.DataFrame, axes: int) -> pd.Series:
    return mapping.loc[mapping.loc[mapping["dimensions"] == axes, "r2_held_out"].idxmax()]


def score_picture_baselines(study: Study, cache: Path | None = None, n_jobs: int = -1) -> pd.DataFrame:
    """Tau of the pixels, in greyscale and shrunk block by block, and of each network's last hidden layer."""
    paths = list(study.require("images").values())
    grey = np.array([color.rgb2gray(np.asarray(open_picture(path, SIDE))) for path in paths])
    predictors = [
        Predictor(
            "pixels",
            f"block {name}",
            measure.block_reduce(grey, (1, SIDE // grid, SIDE // grid), shrink).reshape(len(grey), -1),
        )
        for name, shrink in _SHRINKING.items()
        for grid in _GRIDS
    ]
    networks = {name: encoder for name, encoder in encoders_of(study).items() if encoder not in CLASSICAL}
    predictors += [
        Predictor("network", name, encode_pictures(paths, encoder, cache)[-1].astype(float))
        for name, encoder in networks.items()
    ]
    return score_predictors(study, predictors, n_jobs)
