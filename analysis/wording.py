"""Lists and ranges as a sentence would have them."""

from collections.abc import Iterable
from itertools import groupby


def listing(names: Iterable[object], most: int = 6) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    words = [str(name) for name in names]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def spans(dimensions: Iterable[int]) -> str:
    """`1-D and 3-D to 10-D`."""
    ordered = enumerate(sorted({int(axes) for axes in dimensions}))
    runs = [[f"{axes}-D" for _, axes in run] for _, run in groupby(ordered, lambda entry: entry[1] - entry[0])]
    return listing((part for run in runs for part in ([f"{run[0]} to {run[-1]}"] if len(run) > 2 else run)), 20)
