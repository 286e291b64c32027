"""Excel workbooks. A sheet is laid out as a text file is."""

from typing import Any, BinaryIO

import pandas as pd

from ..extras import needs
from .layout import tabulate
from .numerals import is_number
from .table import Table, listed, warn


def read_workbook(file: BinaryIO, *, variable: str | None = None, **options: Any) -> Table:
    """The sheet named ``variable``, or else the first that holds numbers."""
    with needs("xlsx", "Reading Excel workbooks"):
        import openpyxl  # noqa: F401
    book = pd.read_excel(file, variable and [variable], header=None, dtype=object, na_filter=False, engine="openpyxl")
    # A number is written as text with the mark that will read it back.
    mark = options.get("decimal") or "."
    sheets = {
        name: [
            [str(cell).replace(".", mark) if isinstance(cell, float) else str(cell) for cell in row]
            for row in cells.values
        ]
        for name, cells in book.items()
    }
    filled = [name for name, cells in sheets.items() if any(any(map(is_number, row)) for row in cells)] or list(sheets)
    if len(filled) > 1:
        warn(f"Took the sheet {filled[0]!r}, and left out {listed(filled[1:])}. The option 'variable' chooses.")
    rows = ((line, cells) for line, cells in enumerate(sheets[filled[0]], 1) if "".join(cells).strip())
    return tabulate(rows, [], ",", False, options)
