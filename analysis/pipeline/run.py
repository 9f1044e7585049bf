"""A study, its parameters and an output folder."""

import inspect
import shutil
from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import joblib
from filelock import FileLock

import analysis
from analysis.disk import files_in, joint_digest, write_whole
from analysis.pipeline.identity import source_digest, versions
from analysis.pipeline.steps import STEP_OF, Step
from analysis.pipeline.storage import load_result, save_result
from analysis.study.model import Study
from analysis.study.settings import Parameters, ParametersInForce

_RESULTS_KEPT = 3  # per step, so that switching between a few settings costs nothing
_OPTIONAL_FIELDS = ("attributes", "features", "named_classes", "images", "variants", "claims", "published")


class Run:
    """Gives any table of the report: from the cache if nothing that it depends on has changed, else computed.

    Parameters
    ----------
    study : Study
    output : folder for `tables/`, `spaces/` and `figures/`
    n_jobs : threads; -1 uses every core
    cache : folder of earlier results; by default `.cache` in `output`
    scheduler : the address of a Dask scheduler to send parallel work to
    declared : if given, a step that depends on any other parameter is an error
    """

    def __init__(
        self,
        study: Study,
        output: str | Path,
        n_jobs: int = -1,
        cache: str | Path | None = None,
        scheduler: str | None = None,
        declared: Collection[str] | None = None,
    ) -> None:
        self.study, self.output, self.n_jobs, self.scheduler = study, Path(output), n_jobs, scheduler
        self.cache = Path(cache) if cache else self.output / ".cache"
        self._declared = set(Parameters.model_fields if declared is None else declared)
        self._keys: dict[Step, str] = {}
        self._tables: dict[str, Any] = {}

    @property
    def parameters(self) -> ParametersInForce:
        return self.study.parameters

    def table(self, name: str) -> Any:
        """A DataFrame, or for `spaces` one per dimensionality. None if the study cannot feed its step."""
        step = STEP_OF[name]
        if name not in self._tables and self._can_feed(step):
            folder = self._result_folder(step)
            self._tables[name] = load_result(folder, name)
            for path in folder.glob("*/*") if step.saved else ():
                write_whole(self.output / path.relative_to(folder), path.read_bytes())
        return self._tables.get(name)

    def _can_feed(self, step: Step) -> bool:
        return all(map(self.study.has, step.needs.split()))

    def _arguments(self, step: Step) -> Collection[str]:
        return inspect.signature(getattr(analysis, step.function)).parameters.keys()

    def _key(self, step: Step) -> str:
        if step not in self._keys:
            if undeclared := set(step.parameters.split()) - self._declared:
                raise NameError(f"{step.function} depends on {sorted(undeclared)}: add them to the parameters cell.")
            fields = {name: getattr(self.study, name) for name in step.reads.split()}
            if fields.get("images"):
                models = [
                    path for name in self.parameters.encoders or () for path in files_in(self.study.folder / name)
                ]
                fields["images"] = joint_digest([*fields["images"].values(), *models])
            earlier = [STEP_OF[name] for name in self._arguments(step) if name in STEP_OF]
            upstream = [self._key(other) for other in earlier if self._can_feed(other)]
            self._keys[step] = joblib.hash((self._common_key, fields, self._parameters_of(step), upstream), "sha1")
        return self._keys[step]

    @cached_property
    def _common_key(self) -> str:
        return joblib.hash(
            (source_digest(), versions(), self.study.ratings, self.study.documents, self.study.simulated), "sha1"
        )

    def _parameters_of(self, step: Step) -> dict[str, Any]:
        return {name: getattr(self.parameters, name) for name in step.parameters.split()}

    def _result_folder(self, step: Step) -> Path:
        """A lock per step makes a notebook wait for a table that another is already computing."""
        home = self.cache / step.function
        folder = home / self._key(step)
        if not folder.is_dir():
            inputs = {name: self.table(name) for name in self._arguments(step) if name in STEP_OF}
            home.mkdir(parents=True, exist_ok=True)
            with FileLock(self.cache / f"{step.function}.lock"):
                if not folder.is_dir():
                    self._store(step, self._compute(step, inputs), folder)
        folder.touch()
        return folder

    def _compute(self, step: Step, inputs: dict[str, Any]) -> Any:
        blank = Study(self.study.title, self.study.items)
        hidden = {name: getattr(blank, name) for name in _OPTIONAL_FIELDS if name not in step.reads.split()}
        study = replace(self.study, **hidden, asked=Parameters(**self._parameters_of(step)))
        offered = {"study": study, "n_jobs": -1 if self.scheduler else self.n_jobs, "cache": self.cache}
        with (
            analysis.connected(self.scheduler)
            if self.scheduler and "n_jobs" in self._arguments(step)
            else nullcontext()
        ):
            return getattr(analysis, step.function)(
                **inputs, **{key: offered[key] for key in offered.keys() & self._arguments(step)}
            )

    def _store(self, step: Step, result: Any, folder: Path) -> None:
        partial, names = folder.with_name("partial"), step.tables.split()
        for old in [
            partial,
            *sorted(folder.parent.iterdir(), key=lambda path: -path.stat().st_mtime)[_RESULTS_KEPT - 1 :],
        ]:
            shutil.rmtree(old, ignore_errors=True)
        for name, table in zip(names, result if len(names) > 1 else [result], strict=True):
            save_result(table, partial, name, self.study.simulated)
        partial.rename(folder)
