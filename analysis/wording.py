"""Lists, ranges and numbers as a sentence would have them."""

from collections.abc import Iterable
from itertools import groupby

ROUNDING = 1e-5  # values this close count as equal, since published tables are rounded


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


def counted(count: int, noun: str) -> str:
    """`1 start`, or `1,024 starts`."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def number(value: float, *marks: float, digits: int = 2) -> str:
    """Rounded, but never onto a mark that the value misses: beside a mark of 0.8, 0.796 does not become 0.80."""
    value = round(value, 9)  # so that the last bit does not decide an exact half
    missed = [mark for mark in marks if abs(value - mark) > ROUNDING]
    while any(round(value, digits) == round(mark, digits) for mark in missed):
        digits += 1
    return f"{value:z.{digits}f}"


def told_apart(one: float, other: float, digits: int = 2) -> tuple[str, str]:
    """Two values that are being compared, with enough digits to show which is larger."""
    return number(one, other, digits=digits), number(other, one, digits=digits)


def p_value(p: float, level: float, shuffles: int | None = None) -> str:
    """`p = 0.034` or `p < 0.001`, on the true side of the level that it is compared with."""
    if p < 0.001:
        return "p < 0.001"
    text = f"p = {number(p, level, 1, digits=3 if p < 0.1 else 2)}"
    return f"{text}, the lowest that {shuffles:,} shuffles allow" if shuffles and p * (shuffles + 1) < 1.5 else text
