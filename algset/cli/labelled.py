"""The user's table with a column of labels, as CSV."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ..files.atomic import CSV, check_writable, csv_kind, replacing
from ..files.table import Table
from ..files.typed import as_text
from .outputs import redirect_as_utf8

# Rows are turned into text about this many cells at a time.
BLOCK = 500_000


def component_column(table: Table) -> str:
    """The name of the column for components, which differs from the table's own."""
    name = "component"
    while name in table.cells:
        name += "_"
    return name


def check_output(path: Path | None, force: bool, table: Table, name: str) -> None:
    """Refuse, before the work starts, to replace a file that has other columns than the table with ``name``."""
    if path is not None:
        names = dict.fromkeys(map(as_text, [*table.cells, name]))
        header = pd.DataFrame(columns=list(names)).to_csv(index=False, lineterminator="\n")
        check_writable(path, csv_kind(header), overwrite=force)


def write(path: Path | None, force: bool, table: Table, points: pd.DataFrame, labels: pd.Series) -> None:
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
        with replacing(path, CSV, overwrite=force) as file:
            file.writelines(text.encode() for text in texts)


def _with(block: pd.DataFrame, name: str, cells: pd.Series) -> pd.DataFrame:
    block[name] = cells.iloc[block.index]
    return block


def _blocks(table: Table, points: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The table's cells as text, some rows at a time, and indexed by position."""
    step = BLOCK // table.cells.shape[1] + 1
    for start in range(0, len(points), step):
        rows, columns = slice(start, start + step), {}
        for name, column in table.cells.items():
            cells = table.text(name, rows)
            if name in points:
                cells = list(map(_plain, cells, points[name].iloc[rows].tolist()))
            elif column.dtype.kind == "f":
                numbers = zip(cells, column.iloc[rows].tolist(), strict=True)
                cells = [_plain(cell, number) if "," in cell else cell for cell, number in numbers]
            columns[as_text(name)] = cells if name in points else list(map(as_text, cells))
        yield pd.DataFrame(columns, pd.RangeIndex(len(points))[rows], dtype=object)


def _plain(cell: str, number: float) -> str:
    """A number as it was typed if any program reads it so, and else with a decimal point and no grouping."""
    try:
        is_plain = float(cell) == number
    except ValueError:
        is_plain = False
    return cell if is_plain else "" if np.isnan(number) else repr(number)
