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
    """The names, after their numbers if there are any. In a plain list, a name may hold spaces and commas."""
    cells = read_grid(path, "item_names", encoding).cells
    is_heading = np.vectorize(lambda cell: bool(ONE_ITEM.fullmatch(heading_key(cell).removesuffix("s"))))(cells[:5])
    top, headed = np.argwhere(is_heading)[0] if is_heading.any() else (-1, None)
    is_whole = np.vectorize(_is_whole)(cells)
    if top < 0 and cells.shape[1] > 1 and is_whole[-1].any():
        top = is_whole.any(axis=1).argmax() - 1
    if not len(body := cells[top + 1 :]):
        raise StudyError(f"{path.name}: there is a heading, but no names.")
    are_numbers = is_whole[top + 1 :].all(axis=0)
    words = [at for at in (headed, *range(cells.shape[1])) if at is not None and not are_numbers[at]]
    if words and are_numbers.any():
        return body[:, [are_numbers.argmax(), words[0]]]
    if cells.shape[1] == 1 or (headed is not None and is_heading[top].size == np.count_nonzero(cells[top])):
        return body[:, words[:1] or [0]]
    if kind_of(path) not in (".txt", ".csv", ""):
        raise StudyError(f"{path.name}: give one name to a row, or a column of numbers and one of names.")
    lines = [line.strip('"') for line in map(clean, read_text(path, encoding).splitlines()) if line]
    return np.array(lines[top + 1 :], object)[:, None]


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
