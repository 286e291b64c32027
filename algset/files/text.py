"""Delimited text. This module finds the delimiter and the comments, and pandas reads the cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from .layout import SAMPLE, SPACES, TABS, Row, find_layout
from .numerals import MISSING, is_number, likely_mark
from .table import Table, is_transposed, warn
from .typed import tabulate

# A spreadsheet's error value, such as #N/A or #DIV/0!, starts no comment, and nor does a colour such as #ff0000.
COMMENT = re.compile(r"\n[ \t]*((?:#(?!N/A|[A-Z/0]+[!?]|[0-9a-fA-F]{6}(?:[0-9a-fA-F]{2})?[,;|\s])|//|%|```)+)(.*)")
# The sign belongs to the name in "% fat", "%Mn" and "# of cells", and not in "% x".
SIGNED_NAME = re.compile(r"%[^\WxX]|% ?\w\w|# of ")
# A quote at the start of a cell, and the quote that closes it, if any. The one in 5" opens no cell.
QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]+|"")*("?)')
COUNT = re.compile(r"\n[ \t]*([0-9]+)[ \t]*(?=\n)")
# No text holds this character, so as a last line it shows whether a quote is still open.
END = "\0"
# A scan's points with their colours and normals have fewer columns than this, and are never taken to be transposed.
SCAN_COLUMNS = 20
# Before version 3.1, pandas by default loses the last digit of some numbers, and all of 0.00000000000000000016.
EXACT_DIGITS = {} if tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1) else {"float_precision": "round_trip"}


def read_text(
    file: BinaryIO,
    *,
    scan: bool = False,
    encoding: str = "utf-8-sig",
    delimiter: str | None = None,
    comments: bool | None = None,
    header: int | None = None,
    decimal: str | None = None,
    transpose: bool | None = None,
) -> Table:
    """Read a table of text. In a ``scan``, x, y and z come first, and a line may count the points below it."""
    # Line n follows the nth line break. What is no row is blanked, so that the lines keep their numbers.
    text = f"\n{_decoded(file, encoding)}\n"
    if comments is None:  # If every row starts like #12, the sign is part of the first cell.
        comments = bool(re.compile(r"\n(?!#\S|[ \t]*\n|\Z)").search(text, 1))
    text, notes = _without_comments(text) if comments else (text, {})
    text, announced = _without_counts(text) if scan else (text, 0)
    delimiter = delimiter or _delimiter(list(islice(filter(str.strip, _lines(text)), SAMPLE)))

    top = list(islice(_rows(text, delimiter), SAMPLE))
    commented = [Row(line, _comment_cells(*note, delimiter)) for line, note in notes.items()]
    layout = find_layout(top, commented, delimiter, header, is_quoted=bool(re.match(r'\s*"', text)))
    mark = decimal or likely_mark([row.cells[:SAMPLE] for row in top if row.line >= layout.start], delimiter)

    body = text.split("\n", layout.start)[-1]
    content, index = _as_it_stands(body, delimiter, layout.start)
    names, width = layout.names, len(layout.names)
    may_be_turned = transpose or not (any(names) or (scan and width < SCAN_COLUMNS))
    is_turned = bool(may_be_turned) and is_transposed((len(index), width), transpose)
    # pandas reads a regular file as it stands. Any other is checked row by row, and rewritten for pandas.
    cells = None if is_turned else _regular(content, delimiter, mark, names)
    if cells is None or len(cells) != len(index):
        lines: list[int] = []
        grid: Iterable[Iterable[str]] = _fitted(_rows("\n" + body, delimiter, layout.start), names, delimiter, lines)
        if is_turned:
            grid = filter(any, zip(*grid, strict=True))
        content, delimiter = _rewritten(grid), ";"
        cells = _read(content, delimiter, decimal=mark, na_values=MISSING)
        index, names = (cells.index, [""] * len(lines)) if is_turned else (pd.Index(lines, name="line"), names)
    if announced and announced != len(index):
        warn(f"The file announces {announced:,} points, and holds {len(index):,}. It may be cut short or damaged.")
    spell = partial(_read, content, delimiter, dtype=str, na_filter=False)
    return tabulate(cells.set_axis(index), spell, names, mark, decimal, scan)


def _decoded(file: BinaryIO, encoding: str) -> str:
    try:
        with io.TextIOWrapper(file, encoding) as stream:
            text = stream.read()
        if "\0" in text:
            raise UnicodeError("it holds null characters")
    except UnicodeError as error:
        advice = "Save it as UTF-8, or set the option 'encoding', such as to 'utf-16' or 'cp1252'."
        raise ValueError(f"it is not {encoding.removesuffix('-sig')} text ({error}). {advice}") from None
    return text.removeprefix("\ufeff")


def _without_comments(text: str) -> tuple[str, dict[int, tuple[str, str]]]:
    """The text with its comments blanked, and the sign and the words of each by its line."""
    kept, notes, position, line = [], {}, 0, 0
    for found in COMMENT.finditer(text):
        before = text[position : found.start() + 1]
        is_within_cell = '"' in before and not all(QUOTED.findall(before))
        if not is_within_cell:
            line += before.count("\n")
            kept.append(before)
            notes[line], position = (found[1], found[2]), found.end()
    return "".join([*kept, text[position:]]), notes


def _without_counts(text: str) -> tuple[str, int]:
    """The text without the lines that count the points of each scan, and the sum of these counts."""
    if re.match(r"(?i)\s*ncols\s", text):
        raise ValueError("it is an Esri grid of heights, and not a list of points. Export it as XYZ.")
    pieces = COUNT.split(text)
    return "\n".join(pieces[::2]), sum(map(int, pieces[1::2]))


def _comment_cells(sign: str, words: str, delimiter: str) -> list[str]:
    mark = next((mark for mark in (delimiter.strip(" "), ",") if mark and mark[0] in words), SPACES)
    return _cells(sign + words if mark != SPACES and SIGNED_NAME.match(sign + words) else words, mark)


def _delimiter(lines: list[str]) -> str:
    """The first delimiter that cuts numbers out of most lines and leaves none stuck together, or else the closest."""

    def is_stuck(cell: str) -> bool:
        return not is_number(cell) and all(map(is_number, re.findall(r"[^\s;|,]+", cell) or [""]))

    def share(delimiter: str) -> float:
        split = list(filter(any, (_cells(line[:2000], delimiter) for line in lines[-60:])))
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


def _as_it_stands(body: str, delimiter: str, start: int) -> tuple[bytes, pd.Index]:
    """The body for pandas, with the rows of empty cells blanked, and the numbers of the lines that remain."""
    content = re.sub(rf'\n(?:[ \t{re.escape(delimiter)}]|"")+(?=\n)', "\n", body).encode()
    ends = np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n"))
    return content, pd.Index(start + np.flatnonzero(np.diff(ends, prepend=-1) > 1), name="line")


def _read(content: bytes, delimiter: str, **options: object) -> pd.DataFrame:
    return pd.read_csv(
        io.BytesIO(content),
        sep=r"\s+" if delimiter in (SPACES, TABS) else delimiter,
        engine="c",
        header=None,
        skipinitialspace=True,
        keep_default_na=False,
        low_memory=False,
        **EXACT_DIGITS,
        **options,
    )


def _regular(content: bytes, delimiter: str, mark: str, names: list[str]) -> pd.DataFrame | None:
    """The cells if pandas finds in each row as many as there are names, and else None."""
    try:
        cells = _read(content, delimiter, decimal=mark, na_values=MISSING)
    except ValueError:
        return None
    if cells.shape[1] != len(names):
        return None
    # pandas fills a short row with NaN, so a gap in the last column needs a look at its line.
    gaps = np.flatnonzero(cells.iloc[:, -1].isna())
    if _may_pad(delimiter, names) or not len(gaps):
        return cells
    lines = list(filter(None, content.split(b"\n")))
    rows = _reader([lines[gap].decode() for gap in gaps], delimiter)
    return cells if all(len(row) == len(names) for row in rows) else None


def _may_pad(delimiter: str, names: list[str]) -> bool:
    """Whether a short row lacks its last cells. Between spaces, or tabs without names, it may lack any."""
    return delimiter not in (SPACES, TABS) and (any(names) or delimiter != "\t")


def _fitted(rows: Iterator[Row], names: list[str], delimiter: str, lines: list[int]) -> Iterator[list[str]]:
    """The cells of each row, one for every column. The row's line is added to ``lines``."""
    width, may_pad = len(names), _may_pad(delimiter, names)
    for line, cells in rows:
        if "".join(cells[width:]).strip() or (len(cells) < width and not may_pad):
            raise ValueError(f"line {line} has {len(cells)} values, not {width}. Correct it, or set 'delimiter'.")
        lines.append(line)
        yield (cells + [""] * width)[:width]


def _rewritten(grid: Iterable[Iterable[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows(grid)
    return text.getvalue().encode()


def _lines(text: str) -> Iterator[str]:
    return (found[0] for found in re.compile(r".*\n").finditer(text, 1))


def _rows(text: str, delimiter: str, first: int = 1) -> Iterator[Row]:
    """The rows that are not blank, of a text whose ``first`` line follows its first line break."""
    reader, line = _reader(chain(_lines(text), [END]), delimiter), first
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
    inner = (_cells(line, delimiter) for line in joined.split("\n")[1:])
    if any(len(cells) == width and sum(map(is_number, cells)) > 1 for cells in inner):
        raise csv.Error("a stray quote takes in the rows that follow")


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    if delimiter in (SPACES, TABS):
        lines = (delimiter[0].join(filter(None, line.strip().split("\t"))) + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter[0], skipinitialspace=True)


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(_reader([line[: csv.field_size_limit() - 1]], delimiter), [])]
