"""Delimited text. A sample of the lines settles the layout, and pandas reads the rest."""

import io
import re
from itertools import islice
from pathlib import Path

import pandas as pd

from .layout import SAMPLE, Layout, find_delimiter, rows, spread
from .numerals import MISSING, NUMERALS, decimal_mark, is_number, value
from .table import Table, listed, named, upright, warn

# A spreadsheet's error value, such as #N/A or #DIV/0!, starts no comment.
COMMENT = re.compile(r"^[ \t]*(?:#(?!N/A|[A-Z/0]+[!?])|//|%)+(.*)", re.MULTILINE)


def read_text(
    path: Path,
    *,
    transpose: bool | None = None,
    header: bool | None = None,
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
    delimiter = delimiter or find_delimiter(spread(lines))

    layout = Layout.of(list(islice(rows(lines, delimiter), SAMPLE)), delimiter)
    heading = layout.header() if header is None else layout.top[0] if header else None
    first, width = layout.first_point(heading), layout.width
    names = heading.cells if heading else _commented_names(original, first, width, delimiter)
    if titles := [
        lines[line - 1].strip()[:60]
        for line, _ in layout.top
        if line < first and not (heading and line == heading.line)
    ]:
        warn(f"Skipped {listed(titles)} above the points, which start on line {first}.")
    if hidden := [text for text in COMMENT.findall(original) if _is_like_a_point(text, layout)]:
        warn(f"Skipped {len(hidden):,} commented lines that look like points, such as {hidden[0][:60]!r}.")

    body = lines[first - 1 :]
    sample = [*islice(rows(body, delimiter), SAMPLE), *rows(spread(body), delimiter)]
    decimal = decimal or decimal_mark((cell for row in sample for cell in row.cells), delimiter)
    cells = _parse(body, first, delimiter, decimal, max(width, len(names), *(len(row.cells) for row in sample)))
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


def _is_like_a_point(text: str, layout: Layout) -> bool:
    return any(
        len(cells) == layout.width and all(is_number(cells[j]) for j in layout.numeric)
        for _, cells in rows([text], layout.delimiter)
    )


def _commented_names(text: str, first: int, width: int, delimiter: str) -> list[str]:
    """The names in a comment just above the points, where NumPy and CloudCompare write them."""
    above = "\n".join(text.split("\n", first - 1)[:-1]).rstrip().rpartition("\n")[2]
    for mark in (delimiter, " ", ","):
        for _, cells in rows(COMMENT.findall(above), mark):
            if len(cells) == width and not any(map(is_number, cells)):
                return cells
    return []


def _parse(body: list[str], first: int, delimiter: str, decimal: str, width: int) -> pd.DataFrame:
    """A row for every line, indexed by its number. Columns that are not plain numbers are read cell by cell."""
    try:
        cells = pd.read_csv(
            io.BytesIO("\n".join([""] * (first - 1) + body + [""]).encode()),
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
    if len(cells) < len(body):
        line = next(number for number, text in enumerate(body, first) if text.count('"') % 2)
        raise ValueError(f"a quoted cell on line {line} goes on to the next line. Give each point one line.")
    cells.index = pd.RangeIndex(first, first + len(cells), name="line")
    for position in cells.columns[[dtype.kind == "O" for dtype in cells.dtypes]]:
        cells[position] = cells[position].astype(object).map(lambda cell: value(str(cell), decimal)).infer_objects()
    return cells


def _without_blanks(cells: pd.DataFrame, lines: list[str], delimiter: str, width: int) -> pd.DataFrame:
    """Drop blank rows, keep those whose values are missing, and refuse rows that do not fit the columns."""
    blank, gaps = [], cells.iloc[:, :width].isna()
    for line in cells.index[gaps.any(axis="columns") if delimiter == " " else gaps.all(axis="columns")]:
        row = next(iter(rows([lines[line - 1]], delimiter)), None)
        if row is None:
            blank.append(line)
        elif delimiter == " " and len(row.cells) < width:
            raise ValueError(f"line {line} has {len(row.cells)} values, and the other lines have {width}.")
    if len(long := cells.index[cells.iloc[:, width:].notna().any(axis="columns")]):
        raise ValueError(f"line {long[0]} has more values than the other lines, which have {width}.")
    return cells.iloc[:, :width].drop(index=blank)


def _table(cells: pd.DataFrame, names: list[str], transpose: bool | None) -> Table:
    """Drop columns with neither name nor values, and set aside the row numbers that pandas and R write."""
    names = names + [""] * (cells.shape[1] - len(names))
    used = [position for position in cells if names[position] or cells[position].notna().any()]
    cells, names = cells[used], [names[position] for position in used]
    if transpose or not any(names):
        return Table(upright(cells, transpose))
    if names[0] or not all(names[1:]):
        return Table(named(cells, names))
    cells = named(cells, ["index", *names[1:]])
    return Table(cells, tuple(cells.columns[1:]))
