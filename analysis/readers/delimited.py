"""Text files whose cells are set apart by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from analysis.readers.errors import MAX_FILE_BYTES, MAX_RATINGS, StudyError, within_limit
from analysis.readers.files import read_text
from analysis.readers.grid import Grid

_SEPARATORS = "\t;,|"  # the earlier wins a tie, so that decimal commas do not split
_SAMPLE_LINES = 60

csv.field_size_limit(MAX_FILE_BYTES)  # a cell may hold a whole document


def read_delimited(path: Path, encoding: str) -> Grid:
    name, text = path.name, read_text(path, encoding)
    if text.count("\0", 0, 1000) > len(text[:1000]) / 4:
        raise StudyError(
            f'{name}: the text is not UTF-8. Save it as UTF-8, or set encoding = "utf-16-le" in study.toml.'
        )
    within_limit(name, text.count("\n") - 100, MAX_RATINGS, "rows")
    separator = _separator(text)
    if separator == " ":
        text = re.sub(r"(?m)[ \t]+(?=\r?$)", "", text.replace("\t", " "))
    return Grid.of_rows(name, _rows(name, text, separator), separator)


def _rows(name: str, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader, line = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True), 1
    for row in reader:
        # An unclosed quote swallows the rows below it.
        if reader.line_num > line and (
            len(row) > 0 and row[-1].endswith(("\n", "\r")) and row[-1].count(separator) > 1
        ):
            raise StudyError(f"{name}, row {line}: a quotation mark is never closed. Close it or remove it.")
        if not (row and row[0].startswith("```")):
            yield line, row
        line = reader.line_num + 1


def _separator(text: str) -> str:
    """The mark that splits most rows, and splits them alike. csv.Sniffer is misled by titles and decimal commas."""
    sample = "".join(
        islice((line for line in io.StringIO(text[:4_000_000], newline="") if line.strip()), _SAMPLE_LINES)
    )
    scores = {}
    for separator in _SEPARATORS:
        reader, widths, line = csv.reader(io.StringIO(sample, newline=""), delimiter=separator), list[int](), 0
        for row in reader:  # a row that is split counts once for each line that its quoted cells span
            widths += [len(row)] * (reader.line_num - line if len(row) > 1 else 1)
            line = reader.line_num
        split = Counter(width for width in widths if width > 1)
        if 2 * split.total() >= len(widths) > 0:
            scores[separator] = split.total() + split.most_common(1)[0][1]
    if not re.search(r"(?<!\d),|,(?!\d)|,\d+[,.]", sample) and re.search(r"\d[ \t]+\S*\d", sample):
        scores.pop(",", None)  # every comma is a decimal point
    if "\t" in scores and re.search(r"(?m)^(?=.*\t)[-\d.\s]*\d +[-\d.][-\d.\s]*$", sample):
        return " "  # numbers set out with tabs and spaces mixed
    return max(scores, key=lambda separator: scores[separator], default=" ")
