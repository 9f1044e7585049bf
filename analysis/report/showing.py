"""Sentences, tables and figures as a notebook's output.

Output holds nothing that differs between runs or machines, so that nbval can compare it. A study's names stay text.
"""

import base64
import html
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib import pyplot
from matplotlib.figure import Figure

from analysis.disk import write_whole
from analysis.wording import number

_NO_MATHS = "tex2jax_ignore mathjax_ignore"  # JupyterLab would typeset an item called $x$
_MOST_ROWS = 40


def show_text(text: str) -> None:
    display({"text/plain": text, "text/html": f'<p class="finding {_NO_MATHS}">{html.escape(text)}</p>'}, raw=True)


def show_table(table: pd.DataFrame, digits: int, marks: Sequence[float], simulated: bool) -> None:
    if table.columns.name == "dimensions":
        table = table.rename(columns=lambda name: f"{name}-D")
    table = table.reset_index(drop=table.index.names == [None], allow_duplicates=True).rename_axis(columns=None)
    cells = table[:_MOST_ROWS].astype(object).map(lambda cell: _cell_text(cell, digits, marks))
    remarks = []
    if simulated:
        remarks.append("Simulated data.")
    if len(table) > _MOST_ROWS:
        remarks.append(f"{_MOST_ROWS} of {len(table):,} rows.")
    page = cells.to_html(index=False, border=0) + "".join(f"<small>{remark}</small> " for remark in remarks)
    text = "\n".join([cells.to_string(index=False), *remarks])
    display({"text/plain": text, "text/html": f'<div class="scrolls {_NO_MATHS}">{page}</div>'}, raw=True)


def show_figure(drawn: Any, name: str, folder: Path, simulated: bool) -> None:
    figure = drawn if isinstance(drawn, Figure) else np.ravel(drawn)[0].figure
    if simulated:
        figure.text(0.01, 0, "simulated data", ha="left", va="top", fontsize=8, style="italic")
    files = {}
    for kind, metadata in (("png", {"Software": None}), ("svg", {"Date": None})):
        content = io.BytesIO()
        figure.savefig(content, format=kind, metadata=metadata, bbox_inches="tight" if simulated else None)
        figure.set_layout_engine("none")  # once is enough
        files[kind] = content.getvalue()
        write_whole(folder / f"{name}.{kind}", files[kind])
    pyplot.close(figure)  # or the notebook would show it again
    about = {"width": round(100 * figure.get_figwidth()), "alt": f"Figure: {name.replace('_', ' ')}"}
    content_by_type = {"text/plain": about["alt"], "image/png": base64.b64encode(files["png"]).decode()}
    display(content_by_type, metadata={"image/png": about}, raw=True)


def _cell_text(cell: Any, digits: int, marks: Sequence[float]) -> str:
    if pd.isna(cell):
        return ""
    if isinstance(cell, float):
        return number(cell, *marks, digits=digits)
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return str(cell)
