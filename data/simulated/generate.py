"""Make the simulated study: line shapes with a known truth, and noisy simulated raters.

python data/simulated/generate.py [FOLDER]
"""

import sys
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

SEED = 2020
FEATURES = {"ELONGATION": ("stout", "slim"), "CURVATURE": ("angular", "round"), "ORIENTATION": ("lying", "upright")}
PER_CATEGORY, BLOCKS, RATERS_PER_BLOCK = 9, 3, 6
SQUEEZE = np.array([1, 1, 0.7])  # the second group minds ORIENTATION less
CHOOSERS, TRIALS_EACH, SHARED_TRIALS = 12, 400, 40
SIDE, SUPERSAMPLING = 96, 4


def true_values(rng: np.random.Generator) -> pd.DataFrame:
    """Eight categories at the corners of a cube, with their members scattered round them, from -1 to 1."""
    rows = []
    for corner in product((0, 1), repeat=len(FEATURES)):
        category = " ".join(words[side] for words, side in zip(FEATURES.values(), corner, strict=True))
        for member in range(1, PER_CATEGORY + 1):
            values = np.array(corner) - 0.5 + rng.uniform(-0.45, 0.45, len(corner))
            rows.append((f"{category.replace(' ', '-')}-{member}", category, *values.round(3)))
    return pd.DataFrame(rows, columns=["item", "category", *FEATURES]).set_index("item")


def draw(elongation: float, curvature: float, orientation: float) -> Image.Image:
    """An outline between a rectangle and an ellipse, 1.3 to 3.5 times as long as wide, from lying to upright."""
    around = np.linspace(0, 2 * np.pi, 361)
    x, y, roundness = np.cos(around), np.sin(around), (curvature + 1) / 2
    reach = roundness + (1 - roundness) / np.maximum(np.abs(x), np.abs(y))
    aspect = 1.3 * (3.5 / 1.3) ** ((elongation + 1) / 2)
    outline = (x * reach * aspect**0.5 + 1j * y * reach / aspect**0.5) * np.exp(-1j * np.pi / 4 * (orientation + 1))
    size = SIDE * SUPERSAMPLING
    picture = Image.new("L", (size, size), "white")
    path = [(point.real, point.imag) for point in size * (0.235 * outline + 0.5 + 0.5j)]
    ImageDraw.Draw(picture).line(path, fill="black", width=2 * SUPERSAMPLING, joint="curve")
    return picture.reduce(SUPERSAMPLING)


def ratings(truth: pd.DataFrame, rng: np.random.Generator, first: int = 1) -> pd.DataFrame:
    """Similarity from 1 to 7 falls with noisy distance. Each block of raters rates its own share of the pairs."""
    pairs = np.array(list(combinations(truth.index, 2)))
    distances = np.linalg.norm(truth.loc[pairs[:, 0]].to_numpy() - truth.loc[pairs[:, 1]].to_numpy(), axis=1)
    block_of, tables = rng.permutation(len(pairs)) % BLOCKS, []
    for rater in range(BLOCKS * RATERS_PER_BLOCK):
        own = block_of == rater // RATERS_PER_BLOCK
        felt = distances[own] * rng.uniform(0.85, 1.15) + rng.normal(scale=0.4, size=own.sum())
        rating = np.round(8 * np.exp(-0.6 * felt)).clip(1, 7).astype(int)
        tables.append(
            pd.DataFrame(
                {"rater": f"sim{first + rater:02}", "item_a": pairs[own, 0], "item_b": pairs[own, 1], "rating": rating}
            )
        )
    return pd.concat(tables)


def choices(truth: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Of two options, the one at the smaller noisy distance from an anchor. Some trials go to every rater."""

    def drawn(trials: int) -> np.ndarray:
        return rng.random((trials, len(truth))).argsort()[:, :3]

    shared, points, tables = drawn(SHARED_TRIALS), truth.to_numpy(), []
    for rater in range(CHOOSERS):
        shown = np.r_[shared, drawn(TRIALS_EACH - SHARED_TRIALS)]
        distances = np.linalg.norm(points[shown[:, 1:]] - points[shown[:, :1]], axis=2)
        felt = distances + rng.normal(scale=rng.uniform(0.3, 0.5), size=distances.shape)
        table = pd.DataFrame(truth.index.to_numpy()[shown], columns=["anchor", "left", "right"])
        table.insert(0, "rater", f"sim{BLOCKS * RATERS_PER_BLOCK + rater + 1}")
        tables.append(table.assign(response=np.where(felt[:, 0] < felt[:, 1], "left", "right")))
    return pd.concat(tables)


def main(folder: Path) -> None:
    rng = np.random.default_rng(SEED)
    items = true_values(rng)
    truth = items[list(FEATURES)]
    (folder / "images").mkdir(parents=True, exist_ok=True)
    for item, values in truth.iterrows():
        draw(*values).save(folder / "images" / f"{item}.png")
    items[["category"]].to_csv(folder / "simulated_items.csv")
    truth.to_csv(folder / "simulated_features.csv")
    usual, chosen = ratings(truth, rng), choices(truth, rng)
    rated = pd.concat([usual.assign(group="even"), ratings(truth * SQUEEZE, rng, first=31).assign(group="squeezed")])
    for name, table in (("ratings", rated), ("choices", chosen)):
        table.to_csv(folder / f"simulated_{name}.csv.gz", index=False, compression={"method": "gzip", "mtime": 0})


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
