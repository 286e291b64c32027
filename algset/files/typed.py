"""Tables whose cells people type: text files and sheets. In them a cell of text may spell a number."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .coordinates import position_columns
from .numerals import MISSING, decimal_mark, is_number, parse
from .table import ALL, Table, named, real_cells
from .totals import summary_rows

# A spreadsheet takes such a cell for a formula, unless it is a number.
FORMULA = re.compile(r"[-+].*[^-+\s]|[=@\t\r]", re.DOTALL)


def as_text(cell: str) -> str:
    """The cell for a CSV file: with an apostrophe in front if a spreadsheet would take it for a formula."""
    return f"'{cell}" if FORMULA.match(cell) and not is_number(cell.strip()) else cell


def from_text(cell: str) -> str:
    """The cell without the apostrophe that ``as_text`` gave it."""
    return cell[1:] if cell.startswith("'") and as_text(cell[1:]) == cell else cell


@dataclass(frozen=True, eq=False, kw_only=True)
class TypedTable(Table):
    """A table that keeps its cells as they were typed, which ``spell`` reads on first use.

    The columns of numbers in ``cells`` were read with the decimal mark ``likely``. If a column that is asked for was
    left as text, the columns that are asked for decide the mark, unless the user gave it as ``decimal``.
    """

    spell: Callable[[], pd.DataFrame]
    likely: str
    decimal: str | None
    # Why the default coordinates are in doubt, if they are.
    doubt: str | None = None

    @cached_property
    def _spelt(self) -> pd.DataFrame:
        return self.spell()

    def text(self, name: str, rows: slice | np.ndarray = ALL) -> list[str]:
        return [from_text(str(cell)) for cell in self._spelt[name].iloc[rows].tolist()]

    def _is_number(self, cell: object) -> bool:
        return is_number(cell.strip()) if isinstance(cell, str) else super()._is_number(cell)

    def _default(self, besides: str | None) -> list[str]:
        if self.doubt:
            raise ValueError(self.doubt)
        return super()._default(besides)

    def _numbers(self, names: list[str]) -> pd.DataFrame:
        if all(self.cells[name].dtype.kind != "O" for name in names):
            return super()._numbers(names)
        texts = pd.concat([_text_cells(self._spelt[name]) for name in names])
        mark = self.decimal or decimal_mark(texts, self.likely)
        numbers = {}
        for name in names:
            is_read = self.cells[name].dtype.kind != "O" and mark == self.likely
            numbers[name] = real_cells(self.cells[name]) if is_read else _parsed(self._spelt[name], mark)
        return pd.DataFrame(numbers, self.cells.index)


def tabulate(
    cells: pd.DataFrame,
    spell: Callable[[], pd.DataFrame],
    names: list[str],
    likely: str,
    decimal: str | None,
    scan: bool = False,
) -> Table:
    """Make a table of the ``cells`` below the header, without empty columns that have no name, and without totals.

    ``spell`` gives the same rows and columns as they were typed. In a ``scan`` only a position is offered.
    """
    cells = pd.DataFrame({j: _with_gaps(column) if column.dtype.kind == "O" else column for j, column in cells.items()})
    used = [j for j, name in enumerate(names) if name or cells[j].notna().any()]
    names = [from_text(names[j]) for j in used]
    has_row_names = len(names) > 1 and not names[0] and all(names[1:])  # As pandas and R write them.
    cells = named(cells[used], ["index", *names[1:]] if has_row_names else names)

    def table(rows: slice | np.ndarray, offered: list[str], doubt: str | None = None) -> TypedTable:
        def spelt() -> pd.DataFrame:
            return spell()[used].set_axis(cells.columns, axis="columns").set_axis(cells.index).iloc[rows]

        return TypedTable(cells.iloc[rows], tuple(offered), spell=spelt, likely=likely, decimal=decimal, doubt=doubt)

    offered = list(cells)[1:] if has_row_names else list(cells)
    numeric = list(filter(table(ALL, offered).is_numeric, offered))
    summaries = summary_rows(cells, numeric, lambda column: _parsed(column, likely))
    rows = ~summaries if summaries.any() else ALL
    if not scan:
        return table(rows, offered)
    if any(names):
        return table(rows, position_columns(offered) or offered)
    return table(rows, numeric[:3], _numbering_doubt(cells[numeric]))


def _with_gaps(column: pd.Series) -> pd.Series:
    """The column with NaN for the marks of missing values, which pandas does not know once spaces follow them."""
    texts = _text_cells(column)
    column = column.copy()
    column.loc[texts.index[texts.isin(MISSING)]] = np.nan
    return column.infer_objects()


def _text_cells(column: pd.Series) -> pd.Series:
    """The cells of a column that are text, without the spaces around them."""
    if pd.api.types.infer_dtype(column) != "string":
        column = column[[isinstance(cell, str) for cell in column]]
    return column.dropna().astype(str).str.strip()


def _parsed(column: pd.Series, mark: str) -> np.ndarray:
    """A column as floats. Its cells that are numbers already, as those of a sheet, stay as they are."""
    if column.dtype.kind != "O":
        return real_cells(column)
    parsed = parse(_text_cells(column), mark)
    if len(parsed) == len(column):
        return parsed.to_numpy()
    return pd.Series(real_cells(column), column.index).fillna(parsed).to_numpy()


def _numbering_doubt(cells: pd.DataFrame) -> str | None:
    """Some surveying programs number the points of a scan, which looks the same as an x that rises in steps of one."""
    first = cells.iloc[:, :4]
    if first.shape[1] < 4 or len(first) < 3 or first.shape != first.select_dtypes("number").shape:
        return None
    if not ((np.diff(first.iloc[:, 0]) == 1).all() and (first.iloc[:, 1:] % 1).any().all()):
        return None
    return "its first column may number the points or be x. Set the option 'columns' to 1, 2, 3 or to 0, 1, 2."
