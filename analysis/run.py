"""A study and its output folder."""

from pathlib import Path
from typing import Any

from analysis.exports import export
from analysis.study.model import Study
from analysis.tables import Tables

_NOT_SAVED = {"picture_baselines", "refits", "item_errors", "variant_spaces"}  # steps on the way to other tables


class Run(Tables):
    """Gives any table of the report, and saves it. A table is computed only if what it depends on has changed.

    Parameters
    ----------
    study : Study
    output : folder for `tables/`, `spaces/` and `figures/`
    n_jobs : threads; -1 uses every core
    cache : folder of earlier results; by default `.cache` in `output`
    scheduler : the address of a Dask scheduler to send parallel work to
    """

    def __init__(
        self,
        study: Study,
        output: str | Path,
        n_jobs: int = -1,
        cache: str | Path | None = None,
        scheduler: str | None = None,
    ) -> None:
        super().__init__(study, Path(cache or Path(output, ".cache")), n_jobs, scheduler)
        self._output = Path(output)

    @property
    def output(self) -> Path:
        return self._output

    def table(self, name: str) -> Any:
        """A DataFrame, for `spaces` one per dimensionality, and for `placer` the path of the model.

        It is None if the study cannot feed its step. Each call returns a new copy, which is yours to edit.
        """
        result = super().table(name)
        return self.output / "models" / "placer.npz" if name == "placer" and result else result

    def save(self, **results: Any) -> None:
        """Write tables as tables/NAME.csv, and spaces as spaces/3D.csv and so on."""
        for name, result in results.items():
            export(result, self.output, name, self.study.simulated)

    def _keep(self, tables: dict[str, Any]) -> None:
        self.save(**{name: table for name, table in tables.items() if name not in _NOT_SAVED})
        super()._keep(tables)
