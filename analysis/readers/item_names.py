"""Names for items that the judgements give as numbers."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.readers.errors import StudyError, Undecided
from analysis.readers.files import kind_of, read_text
from analysis.readers.headings import ONE_ITEM
from analysis.readers.names import clean, heading_key
from analysis.readers.reading import Account, Reading
from analysis.readers.tables import read_grid


def named(source: str, numbers: np.ndarray, reading: Reading, account: Account) -> np.ndarray:
    """Each number's name in `item_names`, which is a list of names in order, or a table of numbers and names."""
    assert reading.item_names
    file = reading.item_names.name
    codes, distinct = pd.factorize(numbers.ravel())
    if word := next((cell for cell in distinct if not _is_whole(cell)), None):
        raise StudyError(f"{source}: the item {word!r} is not a whole number. Correct it, or take item_names out.")
    used = [int(float(cell)) for cell in distinct]
    rows = _rows(reading.item_names, reading.encoding)
    if rows.shape[1] == 1:
        first = _first_number(source, file, used, len(rows), reading)
        account.decide("count_from", first)
        account.use(f"the items' names from a list, in which the first is number {first}")
        names = dict(enumerate(rows[:, 0], first))
    else:
        names = _by_number(file, rows)
        account.use("the items' names from a table of their numbers")
    if unknown := [number for number in used if number not in names]:
        raise StudyError(
            f"{source}: {file} has no name for the item {max(unknown)}. Its numbers run from {min(names)} to"
            f" {max(names)}."
        )
    name, count = Counter(names[number] for number in set(used)).most_common(1)[0]
    if count > 1:
        raise StudyError(f"{file}: {count} items are called {name!r}. Give each a name of its own.")
    return np.array([names[number] for number in used], object)[codes].reshape(numbers.shape)


def _is_whole(cell: str) -> bool:
    return cell.removesuffix(".0").isdecimal()


def _rows(path: Path, encoding: str) -> np.ndarray:
    """One column or two, without a heading. In a plain list, a name may hold spaces and commas."""
    cells = read_grid(path, "item_names", encoding).cells
    numbered = np.array([_is_whole(cell) for cell in cells[:, 0]])
    if cells.shape[1] > 1 and len(cells) > 1 and numbered[numbered.argmax() :].all():
        first, *others = cells[numbered].T
        name = next((own for own in others if not all(map(_is_whole, own))), others[0])
        return np.column_stack([first, name])
    if cells.shape[1] > 1 and kind_of(path) in (".txt", ".csv", ""):
        lines = filter(None, (clean(line).strip(",;\t") for line in read_text(path, encoding).splitlines()))
        cells = np.array([[line.strip('"')] for line in lines], object)
    elif cells.shape[1] > 1:
        raise StudyError(f"{path.name}: give one name to a row, or a column of numbers and then one of names.")
    headed = [at for at, cell in enumerate(cells[:3, 0]) if ONE_ITEM.fullmatch(heading_key(cell).removesuffix("s"))]
    return cells[headed[0] + 1 :] if headed else cells


def _by_number(file: str, rows: np.ndarray) -> dict[int, str]:
    names: dict[int, str] = {}
    for number, name in rows:
        if not name or names.setdefault(int(float(number)), name) != name:
            raise StudyError(f"{file}: the number {number} needs one name, and has {'two' if name else 'none'}.")
    return names


def _first_number(source: str, file: str, used: list[int], names: int, reading: Reading) -> int:
    """A list that is longer than the numbers need may start with a title, which would shift every name."""
    if reading.count_from is not None:
        return reading.count_from
    if min(used) in (0, 1) and max(used) - min(used) + 1 >= names:
        return min(used)
    raise Undecided(
        f"{source}: the items' numbers run from {min(used)} to {max(used)}, but {file} has {names:,} names. If its"
        " first line is not a name, delete that. Otherwise, say which number the first name has.",
        [{"count_from": 0}, {"count_from": 1}],
    )
