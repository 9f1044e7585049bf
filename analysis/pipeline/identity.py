"""Which code and libraries are running, for telling whether a result is stale."""

from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from analysis.disk import joint_digest
from analysis.study.locations import PACKAGE

_LIBRARIES = (
    "shape-space numpy scipy pandas numba scikit-learn scikit-image pillow matplotlib seaborn plotly torch transformers"
)


@cache
def versions() -> dict[str, str]:
    """Of the libraries that results rest on, where they are installed."""
    found = {}
    for name in _LIBRARIES.split():
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


@cache
def source_digest() -> str:
    """Changes whenever a table could, and not for a change to figures or pages."""
    sources = (
        path
        for path in PACKAGE.rglob("*.py")
        if not {"plots", "report", "bundled"} & set(path.relative_to(PACKAGE).parts)
    )
    return joint_digest(sorted(sources))
