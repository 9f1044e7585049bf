"""The bundled notebooks, and what each declares about itself in its metadata."""

import json
from pathlib import Path
from typing import NamedTuple

from analysis.study.locations import BUNDLED


class Notebook(NamedTuple):
    path: Path
    question: str
    needs: list[str]  # keys of HOW_TO_ADD
    turn: int  # when to start it: the slowest first, and last those that wait for others' tables

    @property
    def name(self) -> str:
        return self.path.stem


def notebooks() -> list[Notebook]:
    paths = sorted((BUNDLED / "notebooks").glob("[0-9]*.ipynb"))
    return [Notebook(path, **json.loads(path.read_bytes())["metadata"]["shape_space"]) for path in paths]
