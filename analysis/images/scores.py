"""Can a new picture be placed in the space?"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.images.encoders import Blocks, encode_pictures, encoders_of
from analysis.images.regression import predict_held_out
from analysis.parallel import run_tasks
from analysis.stats.held_out import category_numbers
from analysis.stats.streams import stream
from analysis.steps.spaces import Spaces, axis_names, points_of
from analysis.study.model import Study

FOLDS = 10


class MappingScores(NamedTuple):
    mapping: pd.DataFrame
    mapping_predictions: pd.DataFrame


class Design(NamedTuple):
    items: pd.Index
    by_item: np.ndarray  # each item's fold; every fold has a part of every category
    by_category: np.ndarray | None  # folds of whole categories
    shuffle: np.ndarray  # an order of the items, for the floor


def score_mappings(
    study: Study,
    spaces: Spaces,
    cache: Path | None = None,
    n_jobs: int = -1,
    *,
    encoders: str | list[str] | None = None,
    seed: int | None = None,
) -> MappingScores:
    """Variance-weighted R² of each encoder's regression into each space, on held-out items and categories.

    Beside it stand the R² of predicting the training mean, and that of the same regression into a shuffled space.
    `error` is the root mean squared distance of a held-out item from its true place.
    """
    study = study.under(encoders=encoders, seed=seed)
    paths = study.require("images").values()
    encoded = {name: encode_pictures(paths, encoder, cache) for name, encoder in encoders_of(study).items()}
    return cross_validate_mappings(encoded, spaces, design_of(study), n_jobs=n_jobs)


@cached
def cross_validate_mappings(
    encoded: dict[str, Blocks], spaces: Spaces, design: Design, *, n_jobs: int = -1
) -> MappingScores:
    true = np.hstack(list(points_of(spaces, design.items).values()))
    shuffled = true[design.shuffle]
    edges = np.cumsum([0, *spaces])
    by_mean = np.array([true[design.by_item != fold].mean(axis=0) for fold in range(FOLDS)])[design.by_item]
    all_folds = [folds for folds in (design.by_item, design.by_category) if folds is not None]
    rows, predictions = [], []
    for name, blocks in encoded.items():
        tasks = [(blocks, np.c_[true, shuffled], folds) for folds in all_folds]
        by_item, *by_category = run_tasks(predict_held_out, tasks, n_jobs)
        found, by_chance = np.hsplit(by_item, 2)
        for axes, own in zip(spaces, map(slice, edges, edges[1:]), strict=True):
            about = {"encoder": name, "dimensions": axes}
            scores = {
                "r2_held_out": r_squared(true[:, own], found[:, own]),
                "r2_held_out_category": r_squared(true[:, own], by_category[0][:, own]) if by_category else np.nan,
                "r2_mean": r_squared(true[:, own], by_mean[:, own]),
                "r2_shuffled": r_squared(shuffled[:, own], by_chance[:, own]),
                "error": np.sqrt(((true[:, own] - found[:, own]) ** 2).sum(axis=1).mean()),
            }
            rows.append(about | scores)
            predicted = pd.DataFrame(found[:, own], design.items, axis_names(axes))
            predictions.append(predicted.reset_index().assign(**about))
    return MappingScores(pd.DataFrame(rows), pd.concat(predictions, ignore_index=True))


def design_of(study: Study) -> Design:
    rng = stream(study.parameters.seed, "pictures")
    count = len(study.items)
    groups = np.zeros(count, int) if study.categories is None else category_numbers(study.categories)
    by_item = np.lexsort((rng.random(count), groups)).argsort() % FOLDS
    by_category = None if study.categories is None else rng.permutation(groups.max() + 1)[groups] % FOLDS
    return Design(study.items, by_item, by_category, rng.permutation(count))


def r_squared(true: np.ndarray, predicted: np.ndarray) -> float:
    return float(1 - ((true - predicted) ** 2).sum() / ((true - true.mean(axis=0)) ** 2).sum())


def best_encoder(mapping: pd.DataFrame, axes: int) -> pd.Series:
    return mapping.loc[mapping.loc[mapping["dimensions"] == axes, "r2_held_out"].idxmax()]
