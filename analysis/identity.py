"""Which code and libraries are running, for telling whether a result is stale."""

from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from analysis.disk import joint_digest

PACKAGE = Path(__file__).resolve().parent
_LIBRARIES = (
    "shape-space numpy scipy pandas numba scikit-learn scikit-image pillow matplotlib seaborn torch transformers"
)
_WITHOUT_NUMBERS = {"plots", "report", "cli.py", "bundled"}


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
    sources = (path for path in PACKAGE.rglob("*.py") if path.relative_to(PACKAGE).parts[0] not in _WITHOUT_NUMBERS)
    return joint_digest(sorted(sources))
