"""Everything that a file holds, and the choice of coordinates from it."""

import inspect
import traceback
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from numbers import Real

import numpy as np
import pandas as pd

# A message lists at most this many names.
MOST_LISTED = 12
# A table without names is taken to have its points in columns when it is this many times wider than it is tall.
WIDE = 3


@dataclass(frozen=True, eq=False)
class Table:
    """The ``cells`` of a file, with distinct column names. The index, named line or row, says where each row stood.

    ``coordinates`` names the columns that the format itself marks as a point's position, if it does.
    """

    cells: pd.DataFrame
    coordinates: tuple[str, ...] | None = None

    def name(self, column: str | int) -> str:
        """The name of a column given by name, or else by position from 0."""
        names = list(self.cells.columns)
        if column in names:
            return str(column)
        if str(column).isdecimal() and int(column) < len(names):
            return names[int(column)]
        close = get_close_matches(str(column).lower(), [name.lower() for name in names], n=1)
        hint = f" Did you mean {next(name for name in names if name.lower() == close[0])!r}?" if close else ""
        raise ValueError(f"there is no column {column!r}.{hint} The {len(names)} columns are {listed(names)}.")

    def points(self, columns: Sequence[str | int] | None = None, besides: str | None = None) -> pd.DataFrame:
        """The chosen columns as floats; by default the coordinates, ``besides`` one column that has another use."""
        if self.cells.empty:
            raise ValueError("it holds no points.")
        names = self._default(besides) if columns is None else [self.name(column) for column in columns]
        if not names or len(set(names)) < len(names):
            raise ValueError(f"the option 'columns' must name one or more columns, each once, not {columns!r}.")
        return pd.DataFrame({name: _floats(self.cells[name]) for name in names})

    def _default(self, besides: str | None) -> list[str]:
        offered = [name for name in self.cells if name != besides]
        names = [name for name in self.coordinates or offered if name != besides and _is_numeric(self.cells[name])]
        if not names:
            raise ValueError(f"none of its columns holds numbers. They are {listed(offered)}.")
        if left := [name for name in offered if name not in names]:
            warn(f"Took {listed(names)} as coordinates, and left out {listed(left)}. The option 'columns' chooses.")
        whole = [name for name in names if not np.any(np.modf(_floats(self.cells[name]))[0] ** 2 > 0)]
        if self.coordinates is None and 0 < len(whole) < len(names):
            warn(
                f"Took {listed(whole)} as coordinates, though they hold only whole numbers, as identifiers and labels "
                "do. The option 'columns' chooses."
            )
        return names


def warn(message: str) -> None:
    """Say what was left out of a file, or assumed about it. The warning points at the user's own call."""
    callers = (frame.f_globals.get("__package__") for frame, _ in traceback.walk_stack(inspect.currentframe()))
    warnings.warn(message, stacklevel=next(level for level, name in enumerate(callers, 1) if name != __package__))


def listed(names: Iterable[object]) -> str:
    """Quoted names for a message, cut short when there are many."""
    quoted = [repr(name) for name in names]
    rest = f" and {len(quoted) - MOST_LISTED:,} more" if len(quoted) > MOST_LISTED else ""
    return ", ".join(quoted[:MOST_LISTED]) + rest


def named(cells: pd.DataFrame, names: Sequence[object] = ()) -> pd.DataFrame:
    """The cells under distinct names: a column without one is x0, x1, …, and a repeated name gains its position."""
    given = [str(name).strip() for name in names] + [""] * (cells.shape[1] - len(names))
    filled = [name or f"x{position}" for position, name in enumerate(given)]
    counts = Counter(filled)
    distinct = [name if counts[name] == 1 else f"{name}_{position}" for position, name in enumerate(filled)]
    return cells.set_axis(distinct, axis="columns")


def upright(cells: pd.DataFrame, transpose: bool | None) -> pd.DataFrame:
    """Cells without names, with a point in each row."""
    rows, columns = cells.shape
    if transpose is None and (transpose := 1 < rows < columns / WIDE):
        warn(f"Took each column of the {rows} × {columns:,} table as a point. The option 'transpose' chooses.")
    return named(cells.T.reset_index(drop=True).infer_objects() if transpose else cells)


def _is_numeric(column: pd.Series) -> bool:
    """Whether a column is meant to hold numbers; a few misspelt cells do not make it a column of text."""
    return column.dtype.kind not in "bmM" and 2 * _numbers(column).count() >= max(column.count(), 1)


def _numbers(column: pd.Series) -> pd.Series:
    """The column with NaN for whatever is no number. Text stays text: only its reader knows the decimal mark."""
    if column.dtype.kind != "O":
        return column
    return pd.to_numeric(column.astype(object).map(lambda cell: cell if isinstance(cell, Real | Decimal) else None))


def _floats(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "cmM":
        raise ValueError(f"column {column.name!r} holds {column.dtype} values, and coordinates must be real numbers.")
    numbers = _numbers(column)
    if len(wrong := column[numbers.isna() & column.notna()]):
        raise ValueError(
            f"{column.index.name or 'row'} {wrong.index[0]} has {wrong.iloc[0]!r:.60} in column {column.name!r}, "
            "which is not a number. Correct it, or leave the column out with the option 'columns'."
        )
    return numbers.to_numpy(dtype=float, na_value=np.nan)
