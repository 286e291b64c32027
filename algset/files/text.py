"""Delimited text, cut into rows of cells in one pass."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse, islice, tee
from typing import Any, BinaryIO

from .layout import SAMPLE, SPACES, TABS, Row, tabulate
from .numerals import is_number
from .table import Table
from .totals import without_counts

# A spreadsheet's error value, such as #N/A or #DIV/0!, starts no comment, and nor does a colour such as #ff0000.
COMMENT = re.compile(r"[ \t]*(?:#(?!N/A|[A-Z/0]+[!?]|[0-9a-fA-F]{6}(?:[0-9a-fA-F]{2})?[,;|\s])|//|%|```)+")
# The sign belongs to the name in "% fat", "%Mn" and "# of cells", and not in "% x".
SIGNED_NAME = re.compile(r"%[^\WxX]|% ?\w\w|# of ")


def read_text(file: BinaryIO, *, scan: bool = False, encoding: str = "utf-8-sig", **options: Any) -> Table:
    """In a ``scan``, x, y and z come first, and a line may count the points below it."""
    try:
        with io.TextIOWrapper(file, encoding) as lines:
            rows, delimiter, comments = _read_rows(lines, options.get("delimiter"), options.get("comments"))
            return tabulate(without_counts(rows) if scan else rows, comments, delimiter, scan, options)
    except UnicodeError as error:
        advice = "Save it as UTF-8, or set the option 'encoding', such as to 'utf-16' or 'cp1252'."
        raise ValueError(f"it is not {encoding.removesuffix('-sig')} text ({error}). {advice}") from None


def _read_rows(file: Iterable[str], mark: str | None, comments: bool | None) -> tuple[Iterator[Row], str, list[Row]]:
    """The rows that are not blank, their delimiter, and the comments, which are gathered as the rows are read."""
    lines, top, sample = tee(file, 3)
    if "\0" in next(top, ""):
        raise UnicodeError("it holds null characters")
    if comments is None:  # If every row starts like #12, the sign is part of the first cell.
        comments = not all(re.match(r"#\S", line) for line in filter(str.strip, top))
    mark = mark or _delimiter(list(islice(filterfalse(COMMENT.match, sample) if comments else sample, SAMPLE)))
    skipped: list[Row] = []
    return _rows(lines, mark, skipped if comments else None), mark, skipped


def _rows(lines: Iterable[str], delimiter: str, comments: list[Row] | None) -> Iterator[Row]:
    start = 0  # The line on which the row that is being read began; 0 between rows.

    def uncommented() -> Iterator[str]:
        nonlocal start
        for number, line in enumerate(lines, 1):
            if start or comments is None or not (sign := COMMENT.match(line)):
                start = start or number
                yield line
            else:
                mark = next((mark for mark in (delimiter.strip(" "), ",") if mark and mark[0] in line), SPACES)
                text = line if mark != SPACES and SIGNED_NAME.match(line) else line[sign.end() :]
                comments.append((number, _cells(text, mark)))
        if start:
            raise csv.Error("a quote is never closed")

    try:
        for cells in _reader(uncommented(), delimiter):
            inner = [_cells(line, delimiter) for line in text.split("\n")] if "\n" in (text := "".join(cells)) else ()
            if inner and any(len(row) == len(cells) and sum(map(is_number, row)) > 1 for row in inner[1:]):
                raise csv.Error("a stray quote takes in the rows that follow")
            if text.strip():
                yield start, cells
            start = 0
    except csv.Error as error:
        raise ValueError(f"its rows do not form a table: on line {start}, {error}.") from None


def _reader(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    if delimiter in (SPACES, TABS):
        lines = (delimiter[0].join(filter(None, line.strip().split("\t"))) + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter[0], skipinitialspace=True)


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(_reader([line[: csv.field_size_limit() - 1]], delimiter))]


def _delimiter(lines: list[str]) -> str:
    """The first that cuts numbers out of most lines and leaves none stuck together, or else the closest."""

    def is_stuck(cell: str) -> bool:
        return not is_number(cell) and all(map(is_number, re.findall(r"[^\s;|,]+", cell) or [""]))

    def share(delimiter: str) -> float:
        split = list(filter(any, (_cells(line[:2000], delimiter) for line in lines)))
        clean = sum(len(cells) > 1 and any(map(is_number, cells)) and not any(map(is_stuck, cells)) for cells in split)
        return min(clean / max(len(split), 1), 0.6)  # Titles and headers suit no delimiter.

    delimiter = max(("\t", ";", "|", ",", SPACES), key=share)
    # Tabs that align columns leave as many values in every row. Those around a missing value do not.
    shapes = {tuple(map(bool, line.rstrip("\n").split("\t"))) for line in lines if "\t" in line.strip()}
    if delimiter != "\t" or len(shapes) < 2 or len(set(map(sum, shapes))) > 1:
        return delimiter
    if len(set(map(len, shapes))) == 1:
        raise ValueError("runs of tabs may align columns or mark gaps. Set the option 'delimiter' to ' ' or to a tab.")
    return TABS if any("\t\t" in line.strip() for line in lines) else delimiter
