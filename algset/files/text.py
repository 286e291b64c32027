"""Delimited text. A sample of the lines settles the layout, and pandas reads the rest."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from .numerals import MISSING, NUMERALS, decimal_mark, is_number, value
from .table import Table, listed, named, upright, warn

# In order of preference; a space stands for any run of white space.
DELIMITERS = ("\t", ";", "|", ",", " ")
# The header is sought among this many rows, and as many again are sampled from the whole file.
SAMPLE = 300
# A spreadsheet's error value, such as #N/A or #DIV/0!, starts no comment.
COMMENT = re.compile(r"^[ \t]*(?:#(?!N/A|[A-Z/0]+[!?])|//|%)+(.*)", re.MULTILINE)


class Row(NamedTuple):
    """The cells of a row that is not blank, and the number of its last line."""

    line: int
    cells: list[str]


def read_text(
    path: Path,
    *,
    transpose: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
) -> Table:
    """The table in a text file, under its header if it has one."""
    if delimiter is not None and len(delimiter) != 1:
        raise ValueError(f"the option 'delimiter' must be one character, not {delimiter!r}.")
    if decimal is not None and decimal not in NUMERALS:
        raise ValueError(f"the option 'decimal' must be '.' or ',', not {decimal!r}.")
    original = _decoded(path, encoding)
    lines = COMMENT.sub("", original).split("\n")
    delimiter = delimiter or _delimiter(_spread(lines))

    top = list(islice(_rows(lines, delimiter), SAMPLE))
    header, first, width = _layout(top)
    names = header.cells if header else _commented_names(original, first, width, delimiter)
    if skipped := [row for row in top if row.line < first and row is not header]:
        titles = (lines[row.line - 1].strip()[:60] for row in skipped)
        warn(f"Skipped {listed(titles)} above the points, which start on line {first}.")

    body = lines[first - 1 :]
    sample = [*islice(_rows(body, delimiter), SAMPLE), *_rows(_spread(body), delimiter)]
    decimal = decimal or decimal_mark((cell for row in sample for cell in row.cells), delimiter)
    cells = _parse(body, first, delimiter, decimal, max(width, *(len(row.cells) for row in sample)))
    cells = _without_blanks(cells, lines, delimiter, max(width, len(names)))
    return _table(cells, names, transpose)


def _decoded(path: Path, encoding: str) -> str:
    try:
        text = path.read_text(encoding=encoding)
    except LookupError:
        raise ValueError(f"there is no text encoding {encoding!r}.") from None
    except UnicodeError as error:
        problem = str(error)
    else:
        if "\0" not in text:
            return text
        problem = "it holds null characters"
    raise ValueError(
        f"it is not {encoding.removesuffix('-sig')} text ({problem}). "
        "Save it as UTF-8, or set the option 'encoding', such as to 'utf-16' or 'cp1252'."
    )


def _spread(lines: list[str]) -> list[str]:
    filled = [line for line in lines if line.strip()]
    return filled[:: len(filled) // SAMPLE + 1]


def _rows(lines: list[str], delimiter: str) -> Iterable[Row]:
    spaced = delimiter == " "
    source = (" ".join(line.split()) + "\n" if spaced else line + "\n" for line in lines)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    for record in reader:
        if any(cells := [" ".join(cell.split()) for cell in record]):
            yield Row(reader.line_num, cells)


def _delimiter(lines: list[str]) -> str:
    """The first delimiter that cuts numbers out of most lines and leaves none stuck together, or else the closest."""

    def is_stuck(cell: str) -> bool:
        return not is_number(cell) and all(map(is_number, re.findall(r"[^\s;|,]+", cell) or [""]))

    def share(delimiter: str) -> float:
        rows = [row.cells for row in _rows(lines, delimiter)]
        clean = sum(len(cells) > 1 and any(map(is_number, cells)) and not any(map(is_stuck, cells)) for cells in rows)
        return min(clean / max(len(rows), 1), 0.6)

    return max(DELIMITERS, key=share)


def _layout(rows: list[Row]) -> tuple[Row | None, int, int]:
    """The header, the line on which the points start, and the number of columns."""
    numeric = [row for row in rows if any(map(is_number, row.cells))]
    if not numeric:
        raise ValueError("it holds no numbers." if rows else "it is empty.")
    # Ties go to the later rows, which are the less likely to be a title.
    width = Counter(len(row.cells) for row in reversed(numeric)).most_common(1)[0][0]
    full = [row.cells for row in numeric if len(row.cells) == width]
    columns = [j for j in range(width) if 2 * sum(is_number(cells[j]) for cells in full) > len(full)]

    def measured(row: Row) -> list[str]:
        return [row.cells[j] if j < len(row.cells) else "" for j in columns]

    def is_header(row: Row) -> bool:
        cells = measured(row)
        if columns[:1] == [0] and len(cells) > 1 and not cells[0]:  # Row numbers have no name.
            cells = cells[1:]
        return not any(row.cells[width:]) and not any(cell in MISSING or is_number(cell) for cell in cells)

    def is_point(row: Row) -> bool:
        # A dash may be a missing value, but a row of them gives units.
        values = [cell in MISSING or is_number(cell) for cell in measured(row) if cell.strip("-")]
        return 2 * len(row.cells) > width and 2 * sum(values) >= len(values) > 0

    complete = next((row for row in numeric if all(map(is_number, measured(row)))), numeric[0])
    # Of several rows of words, units tend to repeat themselves, and titles stand higher than names.
    headers = [row for row in rows if row.line < complete.line and is_header(row)]
    header = max(headers, key=lambda row: (len(set(measured(row))), row.line), default=None)
    below = [row for row in rows if row.line > (header.line if header else 0)]
    return header, next((row for row in below if is_point(row)), complete).line, width


def _commented_names(text: str, first: int, width: int, delimiter: str) -> list[str]:
    """The names in a comment just above the points, where NumPy and CloudCompare write them."""
    above = "\n".join(text.split("\n", first - 1)[:-1]).rstrip().rpartition("\n")[2]
    for mark in (delimiter, " ", ","):
        for _, cells in _rows(COMMENT.findall(above), mark):
            if len(cells) == width and not any(map(is_number, cells)):
                return cells
    return []


def _parse(body: list[str], first: int, delimiter: str, decimal: str, width: int) -> pd.DataFrame:
    """A row for every line, indexed by its number. Columns that are not plain numbers are read cell by cell."""
    try:
        cells = pd.read_csv(
            io.StringIO("\n" * (first - 1) + "\n".join(body)),
            sep=r"\s+" if delimiter == " " else delimiter,
            decimal=decimal,
            names=range(width),
            skiprows=first - 1,
            skip_blank_lines=False,
            skipinitialspace=True,
            na_values=list(MISSING),
            keep_default_na=False,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        raise ValueError(f"its rows do not form a table: {str(error).rpartition('error: ')[2].strip()}.") from None
    cells.index = pd.RangeIndex(first, first + len(cells), name="line")
    for position in cells.columns[[dtype.kind == "O" for dtype in cells.dtypes]]:
        cells[position] = cells[position].astype(object).map(lambda cell: value(str(cell), decimal)).infer_objects()
    return cells


def _without_blanks(cells: pd.DataFrame, lines: list[str], delimiter: str, width: int) -> pd.DataFrame:
    """Drop blank rows, keep those whose values are missing, and refuse rows that do not fit the columns."""
    blank = []
    for line in cells.index[cells.iloc[:, :width].isna().any(axis="columns")]:
        row = next(iter(_rows([lines[line - 1]], delimiter)), None)
        if row is None and cells.loc[line].isna().all():
            blank.append(line)
        elif row is not None and delimiter == " " and len(row.cells) < width:
            raise ValueError(f"line {line} has {len(row.cells)} values, and the other lines have {width}.")
    if len(long := cells.index[cells.iloc[:, width:].notna().any(axis="columns")]):
        raise ValueError(f"line {long[0]} has more values than the other lines, which have {width}.")
    return cells.iloc[:, :width].drop(index=blank)


def _table(cells: pd.DataFrame, names: list[str], transpose: bool | None) -> Table:
    """Name the columns, and set aside the numbering of rows and columns that pandas and R write."""
    if not names and _starts_with_positions(cells):
        warn(f"Took line {cells.index[0]}, which counts 0, 1, …, as a header.")
        numbered = pd.isna(cells.iloc[0, 0])
        names = [""] * numbered + [f"x{position}" for position in range(cells.shape[1] - numbered)]
        cells = cells.iloc[1:]
    names = names + [""] * (cells.shape[1] - len(names))
    used = [position for position in cells if names[position] or cells[position].notna().any()]
    cells, names = cells[used], [names[position] for position in used]
    if transpose or not any(names):
        return Table(upright(cells, transpose))
    if names[0] or not all(names[1:]):
        return Table(named(cells, names))
    cells = named(cells, ["index", *names[1:]])
    return Table(cells, tuple(cells.columns[1:]))


def _starts_with_positions(cells: pd.DataFrame) -> bool:
    """Whether the first row is 0, 1, …, above numbers that are not whole."""
    if not all(dtype.kind in "if" for dtype in cells.dtypes):
        return False
    top = cells.iloc[0].dropna()
    return len(top) > 1 and list(top) == list(range(len(top))) and bool(np.any(cells.iloc[1:, -1] % 1 > 0))
