"""Sentences, tables and figures as a notebook's output.

Output holds nothing that differs between runs or machines, so that nbval can compare it. A study's names stay text.
What the page must know of an output stands under `shape_space` in its metadata.
"""

import base64
import io
from collections.abc import Sequence
from hashlib import sha256
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib import pyplot
from matplotlib.figure import Figure

from analysis.disk import write_whole
from analysis.exports import table_bytes
from analysis.report.headings import plain_heading
from analysis.wording import ROUNDING, number

MOST_ROWS = 40
_MOST_COLUMNS = 16  # which still fit a printed page
_SAVING: dict[str, dict[str, Any]] = {
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 3}},
    "svg": {"metadata": {"Date": None}},
}
_NO_MATHS = "tex2jax_ignore mathjax_ignore"  # JupyterLab would typeset an item called $x$


class Label(NamedTuple):
    name: str  # of its file, and of its place on the page
    caption: str
    simulated: bool

    def in_full(self, *remarks: str) -> str:
        return " ".join(filter(None, [self.caption.strip(), "Simulated data." if self.simulated else "", *remarks]))


def show_text(text: str) -> None:
    _show(text, f'<p class="finding {_NO_MATHS}">{escape(text)}</p>')


def show_skip(text: str) -> None:
    """The page leaves out a section that has nothing else to show."""
    _show(text, f'<p class="{_NO_MATHS}">{escape(text)}</p>', kind="skip")


def show_table(table: pd.DataFrame, label: Label, digits: int, marks: Sequence[float], rows: int, folder: Path) -> None:
    """Show its first rows, and save it whole in `folder`."""
    headings = _headings(table)
    table = table.reset_index(drop=table.index.names == [None], allow_duplicates=True)
    content = table_bytes(table.assign(simulated=True) if label.simulated else table)
    digest = sha256(content).hexdigest()
    name = label.name or digest[:8]
    write_whole(folder / f"{name}.csv", content)

    cells = table.set_axis(headings, axis=1).iloc[:rows, :_MOST_COLUMNS]
    cells = cells.astype(object).map(lambda cell: _cell_text(cell, digits, marks))
    parts = zip(cells.shape, table.shape, ("rows", "columns"), strict=True)
    cuts = " and ".join(f"{shown} of {whole:,} {what}" for shown, whole, what in parts if shown < whole)
    caption = label.in_full(cuts and f"The first {cuts} are shown, and {folder.name}/{name}.csv has all.")
    page = f'<figure class="{_NO_MATHS}"><figcaption>{escape(caption)}</figcaption>{_as_html(cells)}</figure>'
    text = f"{caption}\n{cells.to_string(index=False)}".lstrip("\n")
    about = {"caption": label.in_full(), "cuts": cuts, "columns": cells.shape[1], "digest": digest}
    _show(text, page, kind="table", name=name, **about)


@pyplot.rc_context({"figure.autolayout": False, "figure.constrained_layout.use": False})  # so that None means no layout
def show_figure(drawn: Any, label: Label, folder: Path) -> None:
    figure = drawn if isinstance(drawn, Figure) else np.ravel(drawn)[0].figure
    if label.simulated:
        figure.text(0.01, 0, "simulated data", ha="left", va="top", fontsize=8, style="italic")
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)  # or each file would be laid out anew, and drawn twice
    files = {}
    for kind, options in _SAVING.items():
        content = io.BytesIO()
        figure.savefig(content, format=kind, bbox_inches="tight" if label.simulated else None, **options)
        files[kind] = content.getvalue()
        write_whole(folder / f"{label.name}.{kind}", files[kind])
    pyplot.close(figure)  # or the notebook would show it again
    in_words = f"Figure: {label.name.replace('_', ' ')}"
    look = {"width": round(100 * figure.get_figwidth()), "alt": label.caption.partition(". ")[0] or in_words}
    about = {"kind": "figure", "name": label.name, "caption": label.in_full(), **look}
    content_by_type = {"text/plain": in_words, "image/png": base64.b64encode(files["png"]).decode()}
    display(content_by_type, metadata={"image/png": look, "shape_space": about}, raw=True)
    if caption := label.in_full():
        _show(caption, f'<p class="{_NO_MATHS}"><small>{escape(caption)}</small></p>', kind="caption")


def _show(text: str, page: str, **about: Any) -> None:
    display({"text/plain": text, "text/html": page}, metadata={"shape_space": about} if about else None, raw=True)


def _headings(table: pd.DataFrame) -> list[str]:
    """Columns that have a name of their own, as after a pivot, hold the study's words. Those stay as they are."""
    if table.columns.name == "dimensions":
        own = [f"{axes}-D" for axes in table.columns]
    else:
        own = list(map(str if table.columns.name else plain_heading, table.columns))
    return own if table.index.names == [None] else [*(plain_heading(name or "row") for name in table.index.names), *own]


def _as_html(cells: pd.DataFrame) -> str:
    head = "".join(f'<th scope="col">{escape(heading)}</th>' for heading in cells.columns)
    rows = [
        f'<tr><th scope="row">{escape(name)}</th>{"".join(f"<td>{escape(cell)}</td>" for cell in rest)}</tr>'
        for name, *rest in cells.itertuples(index=False, name=None)
    ]
    return f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>"


def _cell_text(cell: Any, digits: int, marks: Sequence[float]) -> str:
    if pd.isna(cell):
        return ""
    if isinstance(cell, float) and 0 in marks and 0 < cell <= ROUNDING:
        return "< 0.0001"
    if isinstance(cell, float):
        return number(cell, *marks, digits=digits)
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return str(cell)
