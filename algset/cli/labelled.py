"""The user's table with a column of labels, as CSV."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from ..files.atomic import FileKind, replacing
from ..files.numerals import is_number
from ..files.table import Table
from .outputs import redirect_as_utf8

# A spreadsheet takes such a cell for a formula, unless it is a number.
FORMULA = re.compile(r"[-+].*[^-+\s]|[=@\t\r]", re.DOTALL)
# Rows are turned into text about this many cells at a time.
BLOCK = 500_000


def _has_components(file: BinaryIO) -> bool:
    top = _read(file, nrows=100)
    return top.columns[-1].rstrip("_") == "component" and bool(top.iloc[:, -1].str.fullmatch(r"-1|\d+").all())


COMPONENTS = FileKind("a table of points with their components", _has_components)


def classified(table: Table, points: pd.DataFrame, name: str, labelled: np.ndarray) -> FileKind:
    """The kind of file that fills the column ``name`` of this table, of which some rows are ``labelled``.

    Such a file has the columns of the user's own files. So it is known by holding no row that the table lacks, and
    more labels.
    """

    def recognises(file: BinaryIO) -> bool:
        old, new = _read(file), pd.concat(_blocks(table, points))
        column = as_text(name)
        blanks = {"", *new[column][~labelled]}
        if list(old) != list(new) or not (labelled.all() or (~old[column].isin(blanks)).sum() > labelled.sum()):
            return False
        old_rows, new_rows = (pd.util.hash_pandas_object(rows.drop(columns=column), index=False) for rows in (old, new))
        return bool(old_rows.isin(new_rows).all())

    return FileKind("an earlier classification of these rows", recognises)


def write_components(path: Path | None, table: Table, points: pd.DataFrame, labels: np.ndarray, force: bool) -> None:
    """Write the table with each row's component in a further column."""
    name = "component"
    while name in table.cells:
        name += "_"
    write(path, COMPONENTS, force, table, points, pd.Series(labels, name=name))


def write(
    path: Path | None, kind: FileKind, force: bool, table: Table, points: pd.DataFrame, labels: pd.Series
) -> None:
    """Write the table with the column ``labels`` in it, in UTF-8; with no path, to standard output."""
    name, cells = as_text(str(labels.name)), labels.astype(str).map(as_text)
    texts = (
        _with(block, name, cells).to_csv(index=False, header=not position, lineterminator="\n")
        for position, block in enumerate(_blocks(table, points))
    )
    if path is None:
        redirect_as_utf8()
        for text in texts:
            print(text, end="")
    else:
        with replacing(path, kind, overwrite=force) as file:
            file.writelines(text.encode() for text in texts)


def _with(block: pd.DataFrame, name: str, cells: pd.Series) -> pd.DataFrame:
    block[name] = cells.iloc[block.index]
    return block


def _blocks(table: Table, points: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The table's cells as text, some rows at a time, and indexed by position."""
    step = BLOCK // table.cells.shape[1] + 1
    for start in range(0, len(points), step):
        part, columns = table.rows(slice(start, start + step)), {}
        for name, column in part.cells.items():
            cells = part.text(name)
            if name in points:
                cells = list(map(_plain, cells, points[name].iloc[start : start + step].tolist()))
            elif column.dtype.kind == "f":
                cells = [
                    _plain(cell, number) if "," in cell else cell
                    for cell, number in zip(cells, column.tolist(), strict=True)
                ]
            columns[as_text(name)] = cells if name in points else list(map(as_text, cells))
        yield pd.DataFrame(columns, pd.RangeIndex(start, start + len(part.cells)), dtype=object)


def _plain(cell: str, number: float) -> str:
    """A number as it was typed if any program reads it so, and else with a decimal point and no grouping."""
    try:
        is_plain = float(cell) == number
    except ValueError:
        is_plain = False
    return cell if is_plain else "" if np.isnan(number) else repr(number)


def as_text(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) and not is_number(cell.strip()) else cell


def _read(file: BinaryIO, nrows: int | None = None) -> pd.DataFrame:
    return pd.read_csv(file, dtype=object, na_filter=False, nrows=nrows, encoding="utf-8")
