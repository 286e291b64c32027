"""Delimited text. Its comments are blanked and its layout is found, and then pandas reads the cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import BinaryIO

import numpy as np
import pandas as pd

from .layout import SAMPLE, SPACES, TABS, Row, find_layout
from .numerals import MISSING, likely_mark
from .rows import csv_reader, find_delimiter, split_line, split_rows
from .table import Table, is_transposed, warn
from .typed import tabulate

# A spreadsheet's error value, such as #N/A or #DIV/0!, starts no comment, and nor does a colour such as #ff0000.
COMMENT = re.compile(r"\n[ \t]*((?:#(?!N/A|[A-Z/0]+[!?]|[0-9a-fA-F]{6}(?:[0-9a-fA-F]{2})?[,;|\s])|//|%|```)+)(.*)")
# The sign belongs to the name in "% fat", "%Mn" and "# of cells", and not in "% x".
SIGNED_NAME = re.compile(r"%[^\WxX]|% ?\w\w|# of ")
# A quote at the start of a cell, and the quote that closes it, if any. The one in 5" opens no cell.
QUOTED = re.compile(r'"(?<![^\s,;|]")(?:[^"]+|"")*("?)')
COUNT = re.compile(r"\n[ \t]*([0-9]+)[ \t]*(?=\n)")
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
    text, notes = _without_comments(text) if comments and any(sign in text for sign in "#/%`") else (text, {})
    text, announced = _without_counts(text) if scan else (text, 0)
    delimiter = delimiter or find_delimiter(text)

    top = list(islice(split_rows(text, delimiter), SAMPLE))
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
        grid: Iterable[Iterable[str]] = _fitted(
            split_rows("\n" + body, delimiter, layout.start), names, delimiter, lines
        )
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
    kept, notes, copied, scanned, line = [], {}, 0, 0, 0
    for found in COMMENT.finditer(text):
        unclosed = [quoted.start() for quoted in QUOTED.finditer(text, scanned, found.start()) if not quoted[1]]
        if unclosed:  # The line continues a quoted cell.
            scanned = unclosed[0]
            continue
        kept.append(text[copied : found.start() + 1])
        line += kept[-1].count("\n")
        notes[line] = found[1], found[2]
        copied = scanned = found.end()
    return "".join([*kept, text[copied:]]), notes


def _without_counts(text: str) -> tuple[str, int]:
    """The text without the lines that count the points of each scan, and the sum of these counts."""
    if re.match(r"(?i)\s*ncols\s", text):
        raise ValueError("it is an Esri grid of heights, and not a list of points. Export it as XYZ.")
    pieces = COUNT.split(text)
    return "\n".join(pieces[::2]), sum(map(int, pieces[1::2]))


def _comment_cells(sign: str, words: str, delimiter: str) -> list[str]:
    mark = next((mark for mark in (delimiter.strip(" "), ",") if mark and mark[0] in words), SPACES)
    return split_line(sign + words if mark != SPACES and SIGNED_NAME.match(sign + words) else words, mark)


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
    rows = csv_reader([lines[gap].decode() for gap in gaps], delimiter)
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
