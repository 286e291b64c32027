"""Excel workbooks. A sheet has the layout of a text file, but its cells of numbers are numbers already."""

from typing import BinaryIO

import pandas as pd

from ..extras import needs
from .layout import SAMPLE, Row, find_layout
from .numerals import is_number
from .table import Table, is_transposed, listed, warn
from .typed import tabulate


def read_workbook(
    file: BinaryIO,
    *,
    variable: str | None = None,
    header: int | None = None,
    decimal: str | None = None,
    transpose: bool | None = None,
) -> Table:
    """Read the sheet named ``variable``, or else the first that holds numbers."""
    with needs("xlsx", "Reading Excel workbooks"):
        import openpyxl  # noqa: F401
    book = pd.read_excel(file, variable and [variable], header=None, dtype=object, na_filter=False, engine="openpyxl")
    sheets = {name: _filled_rows(cells) for name, cells in book.items()}
    filled = [name for name, cells in sheets.items() if any(is_number(str(cell)) for cell in cells.to_numpy().flat)]
    if len(filled) > 1:
        warn(f"Took the sheet {filled[0]!r}, and left out {listed(filled[1:])}. The option 'variable' chooses.")
    sheet = sheets[(filled or list(sheets))[0]]
    top = [Row(line, list(map(str, cells))) for line, *cells in sheet.iloc[:SAMPLE].itertuples(name=None)]
    names, start = find_layout(top, [], ",", header)
    cells = sheet.loc[start:]
    if (transpose or not any(names)) and is_transposed(cells.shape, transpose):
        turned = _filled_rows(pd.DataFrame(cells.to_numpy().T))
        cells, names = turned.reset_index(drop=True), [""] * len(cells)
    return tabulate(cells, lambda: cells, names, ".", decimal)


def _filled_rows(cells: pd.DataFrame) -> pd.DataFrame:
    """The rows that are not blank, indexed by their lines."""
    is_filled = [any(str(cell).strip() for cell in row) for row in cells.to_numpy()]
    return cells.set_axis(pd.RangeIndex(1, len(cells) + 1, name="line")).loc[is_filled]
