"""Downloads from the Meadows platform, as MATLAB variables or as a JSON tree."""

import re
from collections.abc import Iterator
from typing import Any

from analysis.readers.arrays import as_matrices
from analysis.readers.matrix_pairs import Matrix
from analysis.readers.names import clean

_MEDIA_EXTENSION = re.compile(r"\.(png|jpe?g|gif|bmp|tiff?|svg|webp|wav|mp3|ogg|mp4|webm|txt)$", re.IGNORECASE)


def meadows_matrices(source: str, content: dict[str, Any]) -> Iterator[Matrix]:
    """Nothing, if the content is not Meadows'. Each participant, or each arrangement task, is a rater."""
    for name in content:
        if name.startswith("rdmutv"):
            names, rater = _names(content[name.replace("rdmutv", "stimuli")]), name.removeprefix("rdmutv").strip("_")
            yield from as_matrices(source, content[name], names, rater or None, vectors=True)
    is_one_task = "task" in content and "stimuli" in content
    for task in [content] if is_one_task else content.get("tasks", []):
        if isinstance(task, dict) and task.get("rdm"):
            names = _names([stimulus["name"] for stimulus in task["stimuli"]])
            yield from as_matrices(source, task["rdm"], names, None if is_one_task else task["task"]["name"])


def _names(files: Any) -> list[str]:
    files = [clean(str(file)) for file in files]
    names = [_MEDIA_EXTENSION.sub("", file) for file in files]
    return names if len(set(names)) == len(names) else files
