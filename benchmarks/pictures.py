"""How well pictures predict a space, on outside studies. With the vision extra, the network joins in."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score
from sklearn.model_selection import StratifiedKFold

import analysis
from analysis.images.encoders import encoders_of
from benchmarks.harness import heading, row

_SPLIT = 2027  # a split that played no part in choosing the defaults


def pictures(outside: Path) -> None:
    heading("Pictures to coordinates, held out", "study", "encoder", "variance-weighted R²", "wall s")
    rocks, fonts = outside / "rocks", outside / "kubilius_fonts"
    study = analysis.make_study(ratings=rocks / "ratings.csv", ratings_are="similarities", images=rocks / "images")
    tables = (
        pd.read_csv(rocks / name, index_col="item").loc[study.items]
        for name in ("published_mds_8d.csv", "categories.csv")
    )
    targets, subtypes, folds = next(tables).to_numpy(), next(tables)["subtype"], np.empty(len(study.items))
    for fold, (_, test) in enumerate(StratifiedKFold(10, shuffle=True, random_state=_SPLIT).split(targets, subtypes)):
        folds[test] = fold
    for encoder in encoders_of(study):
        start = time.perf_counter()
        predicted = analysis.predict_held_out(analysis.encode_pictures(study.images.values(), encoder), targets, folds)
        score = r2_score(targets, predicted, multioutput="variance_weighted")
        row("rocks, published 8-D", encoder, f"{score:.3f}", f"{time.perf_counter() - start:.0f}")
    files = {"ratings": fonts / "ratings.csv", "items": fonts / "categories.csv", "images": fonts / "images"}
    study = analysis.make_study(**files, ratings_are="dissimilarities", parameters={"dimensions": 3})
    for scores in analysis.score_mappings(study, analysis.fit_spaces(study).spaces).mapping.itertuples():
        row("kubilius_fonts, own 3-D", scores.encoder, f"{scores.r2_held_out:.3f}", "")
