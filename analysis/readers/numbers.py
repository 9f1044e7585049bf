"""Cells as numbers: decimal marks, words for a missing value, and answers that come with their label."""

import re
import unicodedata
from collections.abc import Callable

import numpy as np
import pandas as pd

from analysis.readers.errors import StudyError, Undecided
from analysis.readers.grid import Grid
from analysis.readers.reading import Reading

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"})
_PLAIN = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?"
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"),
}
_NUMBER = re.compile("|".join([_PLAIN, *(pattern.pattern for pattern in _GROUPED.values())]), re.ASCII)
_LABEL = r"[^\W\d_][^\d]*"
_LABELLED = [
    re.compile(rf"(?P<number>{_PLAIN})(\s*[-–—:=)(]\s*|\s+)(?P<label>{_LABEL})"),  # 7 - very similar
    re.compile(rf"(?P<label>{_LABEL})(\(|\s[-–—]\s|[:=]\s*)(?P<number>{_PLAIN})\)?"),  # very similar (7)
    re.compile(rf'\{{"[^"]*":\s*"?(?P<number>{_PLAIN}|)"?\}}(?P<label>)'),  # jsPsych's surveys: {"Q0":6}
    re.compile(r"(\[')?(num_)?(?P<number>\d)('\])?(?P<label>)"),  # PsychoPy's keys: num_4, ['4']
]


def _plain(text: str) -> str:
    return (text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-")).lower()


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(_plain(text)))


def is_missing(text: str) -> bool:
    return _plain(text) in MISSING


def is_word(text: str) -> bool:
    """Neither a number nor a way to write a missing one."""
    return not is_missing(text) and not is_number(text)


def is_answer(text: str) -> bool:
    """A number, with or without its label."""
    return is_number(_number_and_label(_plain(text))[0])


def _number_and_label(text: str) -> tuple[str, str]:
    if not _NUMBER.fullmatch(text):
        for pattern in _LABELLED:
            if found := pattern.fullmatch(text):
                return found["number"], found["label"].strip(" )")
    return text, ""


def numbers_in(
    grid: Grid, reading: Reading, about: Callable[[int, int], str] = lambda row, column: "", labelled: bool = False
) -> np.ndarray:
    """Every cell as a float, NaN where it is missing. `about` describes a cell for an error message."""
    codes, distinct = pd.factorize(grid.cells.ravel())
    no_answer = MISSING | {_plain(word) for word in reading.missing or () if isinstance(word, str)}
    texts = ["" if (text := _plain(cell)) in no_answer else text for cell in distinct]

    def fault(which: int, problem: str) -> str:
        row, column = divmod(int((codes == which).argmax()), grid.cells.shape[1])
        return f"{grid.place(row, column)}: {distinct[which]!r}{about(row, column)} {problem}"

    if labelled:
        texts = _without_labels(texts, fault)
    for which, text in enumerate(texts):
        if text.lstrip("+-") in ("inf", "infinity", "∞"):
            raise StudyError(fault(which, "is infinite. Leave the cell blank if it is missing."))
        if text and not _NUMBER.fullmatch(text):
            cure = (
                "Write a number, or leave the cell blank. If it means no answer, list it under missing in study.toml."
            )
            raise StudyError(fault(which, f"is not a number. {cure}"))
    values = np.array([float(text or "nan") for text in _with_decimal_points(texts, grid, reading, fault)])
    if np.isinf(values).any():
        raise StudyError(fault(int(np.isinf(values).argmax()), "is too large to be a number."))
    return values[codes].reshape(grid.cells.shape)


def _without_labels(texts: list[str], fault: Callable[[int, str], str]) -> list[str]:
    """A label that goes with two numbers is a unit or a remark, and no point of a scale."""
    parts, number_of = [_number_and_label(text) for text in texts], dict[str, str]()
    for which, (number, label) in enumerate(parts):
        if label and number_of.setdefault(label, number) != number:
            raise StudyError(fault(which, "is not a number, nor a labelled point of a scale. Write the number alone."))
    return [number for number, _ in parts]


def _with_decimal_points(texts: list[str], grid: Grid, reading: Reading, fault: Callable[[int, str], str]) -> list[str]:
    """The numbers as Python reads them. A mark is a decimal mark unless all that have it could be in thousands."""
    having = {mark: [which for which, text in enumerate(texts) if mark in text] for mark in ".,"}
    could_group = [
        mark for mark in ".," if having[mark] and all(_GROUPED[mark].fullmatch(texts[at]) for at in having[mark])
    ]
    if grid.has_typed_numbers and "." in could_group:
        could_group.remove(".")
    grouping = [mark for mark in could_group if reading.decimal and mark != reading.decimal]
    if reading.decimal is None:
        in_hundreds = any(re.fullmatch(r"[-+]?[1-9]\d\d", text) for text in texts)
        for mark in could_group:
            is_usual_here = mark == "." or grid.separator == ";"
            several_marks = any(len(re.findall("[.,]", texts[at])) > 1 for at in having[mark])
            if in_hundreds or several_marks or not is_usual_here:
                problem = fault(having[mark][0], "could have a decimal mark or a thousands separator.")
                raise Undecided(problem, [{"decimal": ","}, {"decimal": "."}])
    if having["."] and having[","] and not grouping:
        raise StudyError(fault(having[","][0], "has a comma where other numbers have a decimal point. Use one mark."))
    plain = [text.replace(grouping[0], "") for text in texts] if grouping else texts
    for which, text in enumerate(plain):
        if text.count(".") + text.count(",") > 1:
            raise StudyError(fault(which, "has more than one decimal mark. Check decimal in study.toml."))
    return [text.replace(",", ".") for text in plain]
