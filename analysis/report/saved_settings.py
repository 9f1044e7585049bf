"""The settings of a report as a study.toml of its own, from which the same report can be made again."""

import glob
from pathlib import Path
from typing import Any

from analysis.disk import path_from
from analysis.readers.errors import toml_line
from analysis.study.settings import PATH_KEYS, Parameters, Settings


def settings_as_run(
    settings: Settings, asked: Parameters, used: Parameters, home: Path, output: Path, own_notebooks: Path | None = None
) -> str:
    """`home` is the study's folder. The paths are rewritten to start from `output`."""

    def moved(entry: Any) -> Any:
        if isinstance(entry, list):
            return list(map(moved, entry))
        if isinstance(entry, dict):  # the predictors, and each matrix among them
            return {key: own if key == "are" and "matrix" in entry else moved(own) for key, own in entry.items()}
        if Path(entry).expanduser().is_absolute():
            return entry
        if (home / entry).exists():
            return path_from(output, home / entry).as_posix()
        return Path(glob.escape(str(path_from(output, home))), entry).as_posix()

    def table(keys: dict[str, Any]) -> list[str]:
        return [
            toml_line(key, moved(value) if key in (*PATH_KEYS, "predictors") else value) for key, value in keys.items()
        ]

    given: dict[str, Any] = {"title": home.name}
    given |= settings.model_dump(exclude_unset=True, exclude_none=True, exclude={"parameters"})
    variants = given.pop("variants") if settings.variants else []
    chosen = asked.chosen
    if settings.kind:  # so that a later default cannot change it
        chosen["method"] = used.method
    if asked.encoders:
        chosen["encoders"] = [moved(name) if (home / name).is_dir() else name for name in asked.encoders]
    defaults = {name: value for name, value in used.that_apply().items() if value is not None and name not in chosen}
    reminder = []
    if own_notebooks is not None:
        where = toml_line("notebooks", path_from(output, own_notebooks).as_posix())
        reminder.append(f"# It ran your own notebooks, whose code is not kept here. Add --notebooks for them: {where}")
    lines = [
        "# The settings of this report, with any -p. To make it again: shape-space report PATH-OF-THIS-FILE",
        *reminder,
        *table(given),
        "",
        "[parameters]",
        *table(chosen),
        "# The others were left to their defaults, which came to:",
        *(f"# {line}" for line in table(defaults)),
    ]
    for variant in variants:
        lines += ["", "[[variants]]", *table(variant)]
    return "\n".join(lines) + "\n"
