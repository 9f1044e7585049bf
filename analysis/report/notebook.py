"""What a notebook calls: open the run, then show sentences, tables and figures.

Output holds nothing that differs between runs or machines, so that nbval can compare it. A study's names stay text.
"""

import base64
import html
import io
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd
from IPython.display import display

from analysis.disk import write_whole
from analysis.pipeline.run import Run
from analysis.report.aliases import with_paths
from analysis.study.loading import load_study
from analysis.study.model import HOW_TO_ADD
from analysis.study.settings import Parameters
from analysis.wording import number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NO_MATHS = "tex2jax_ignore mathjax_ignore"  # JupyterLab would typeset an item called $x$
_MOST_ROWS = 40


class NotebookRun(Run):
    def say(self, *sentences: str) -> None:
        if text := " ".join(filter(None, sentences)):
            display(
                {"text/plain": text, "text/html": f'<p class="finding {_NO_MATHS}">{html.escape(text)}</p>'}, raw=True
            )

    def has(self, part: str) -> bool:
        """Whether the study has a part. If not, says in one line how to add it."""
        if not self.study.has(part):
            self.say(f"Skipped. To get this part, add {HOW_TO_ADD[part]}.")
        return self.study.has(part)

    def show_table(self, table: pd.DataFrame | pd.Series, digits: int = 2, marks: Sequence[float] = ()) -> None:
        """Round and show a table, but round no number onto one of `marks`. An index without a name is left out."""
        table = pd.DataFrame(table)
        table = table.rename(columns=lambda name: f"{name}-D") if table.columns.name == "dimensions" else table
        table = table.reset_index(drop=table.index.names == [None], allow_duplicates=True).rename_axis(columns=None)
        cells = table[:_MOST_ROWS].astype(object).map(lambda cell: _cell_text(cell, digits, marks))
        remarks = ["Simulated data."] * self.study.simulated + [f"{_MOST_ROWS} of {len(table):,} rows."] * (
            len(table) > _MOST_ROWS
        )
        page = cells.to_html(index=False, border=0) + "".join(f"<small>{remark}</small> " for remark in remarks)
        text = "\n".join([cells.to_string(index=False), *remarks])
        display({"text/plain": text, "text/html": f'<div class="scrolls {_NO_MATHS}">{page}</div>'}, raw=True)

    def show_figure(self, figure: "Figure", name: str) -> None:
        """Show a figure, and save it as figures/NAME.png and .svg."""
        if self.study.simulated:
            figure.text(0.01, 0, "simulated data", ha="left", va="top", fontsize=8, style="italic")
        files: dict[str, bytes] = {}
        for kind, metadata in (("png", {"Software": None}), ("svg", {"Date": None})):
            figure.savefig(
                content := io.BytesIO(),
                format=kind,
                metadata=metadata,
                bbox_inches="tight" if self.study.simulated else None,
            )
            figure.set_layout_engine("none")
            write_whole(self.output / "figures" / f"{name}.{kind}", files.setdefault(kind, content.getvalue()))
        about = {"width": round(100 * figure.get_figwidth()), "alt": f"Figure: {name.replace('_', ' ')}"}
        display(
            {"text/plain": about["alt"], "image/png": base64.b64encode(files["png"]).decode()},
            metadata={"image/png": about},
            raw=True,
        )


def open_run(cell: dict[str, Any]) -> NotebookRun:
    """The run that a notebook's parameters cell describes. Pass `globals()`."""
    from analysis.plots.fonts import use_fonts_for

    cell = with_paths(cell)
    declared = cell.keys() & Parameters.model_fields.keys()
    study = load_study(cell["study"], **{name: cell[name] for name in declared if cell[name] is not None})
    names = [*study.items, *(study.documents.terms if study.documents else ()), *map("".join, study.classes.columns)]
    names += [variant.name for variant, _ in study.variants or ()]
    use_fonts_for(names + ([] if study.categories is None else list(study.categories.dropna())))
    cache, scheduler = os.environ.get("SHAPE_SPACE_CACHE"), os.environ.get("SHAPE_SPACE_SCHEDULER")
    return NotebookRun(study, cell["output"], cell["n_jobs"], cache, scheduler, declared)


def _cell_text(cell: Any, digits: int, marks: Sequence[float]) -> str:
    if pd.isna(cell):
        return ""
    if isinstance(cell, float):
        return number(cell, *marks, digits=digits)
    return ("yes" if cell else "no") if isinstance(cell, bool) else str(cell)
