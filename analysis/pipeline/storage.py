"""Where in an output folder each kind of result goes."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.disk import write_whole
from analysis.pipeline.tables import read_table, write_table


def save_result(result: pd.DataFrame | dict[Any, Any], folder: Path, name: str, simulated: bool) -> None:
    """A table, the spaces by dimensionality, or a model as named arrays."""
    if isinstance(result, pd.DataFrame):
        write_table(result.assign(simulated=True) if simulated else result, folder / "tables" / f"{name}.csv")
    elif all(isinstance(key, str) for key in result):
        np.savez(content := io.BytesIO(), allow_pickle=False, **result)
        write_whole(folder / "models" / f"{name}.npz", content.getvalue())
    else:
        for axes, space in result.items():
            write_table(space.reset_index(), folder / "spaces" / f"{axes}D.csv")
        if simulated:
            write_whole(folder / "spaces" / "SIMULATED.txt", b"These coordinates come from simulated data.\n")


def load_result(folder: Path, name: str) -> Any:
    """What `save_result` wrote for one step. For a model, that is its path."""
    if (table := folder / "tables" / f"{name}.csv").exists():
        return read_table(table).drop(columns="simulated", errors="ignore")
    if (model := folder / "models" / f"{name}.npz").exists():
        return model
    spaces = {int(path.stem[:-1]): path for path in folder.glob("spaces/*D.csv")}
    return {axes: read_table(spaces[axes]).set_index("item") for axes in sorted(spaces)}
