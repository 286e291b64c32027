"""Lines of text cut into cells by the ``csv`` module, which tells the line of each row and of each fault."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from .layout import SAMPLE, SPACES, TABS, Row
from .numerals import is_number

# No text holds this character, so as a last line it shows whether a quote is still open.
END = "\0"


def find_delimiter(text: str) -> str:
    """The first delimiter that cuts numbers out of most lines and leaves none stuck together, or else the closest."""
    lines = list(islice(filter(str.strip, _lines(text)), SAMPLE))

    def is_stuck(cell: str) -> bool:
        return not is_number(cell) and all(map(is_number, re.findall(r"[^\s;|,]+", cell) or [""]))

    def share(delimiter: str) -> float:
        split = list(filter(any, (split_line(line[:2000], delimiter) for line in lines[-60:])))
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


def _lines(text: str) -> Iterator[str]:
    return (found[0] for found in re.compile(r".*\n").finditer(text, 1))


def split_rows(text: str, delimiter: str, first: int = 1) -> Iterator[Row]:
    """The rows that are not blank, of a text whose ``first`` line follows its first line break."""
    reader, line = csv_reader(chain(_lines(text), [END]), delimiter), first
    try:
        for cells in reader:
            joined = "".join(cells)
            if "\n" in joined.rstrip():
                _check_quotes(joined, len(cells), delimiter)
            if joined.strip() not in ("", END):
                yield Row(line, cells)
            line = first + reader.line_num
    except csv.Error as error:
        raise ValueError(f"its rows do not form a table: on line {line}, {error}.") from None


def _check_quotes(joined: str, width: int, delimiter: str) -> None:
    """Raise if the line breaks within a row, whose cells are ``joined``, come from a stray quote."""
    if END in joined:
        raise csv.Error("a quote is never closed")
    inner = (split_line(line, delimiter) for line in joined.split("\n")[1:])
    if any(len(cells) == width and sum(map(is_number, cells)) > 1 for cells in inner):
        raise csv.Error("a stray quote takes in the rows that follow")


def csv_reader(lines: Iterable[str], delimiter: str) -> Any:
    """A ``csv.reader`` of these lines, for which a run of white space may be one delimiter."""
    if delimiter in (SPACES, TABS):
        lines = (delimiter[0].join(filter(None, line.strip().split("\t"))) + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter[0], skipinitialspace=True)


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of one line, without the spaces around them."""
    return [cell.strip() for cell in next(csv_reader([line[: csv.field_size_limit() - 1]], delimiter), [])]
