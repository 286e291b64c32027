"""Everything that a file holds, and the choice of coordinates from it."""

import inspect
import traceback
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from difflib import get_close_matches
from numbers import Real

import numpy as np
import pandas as pd

from .coordinates import is_identifier, named_coordinates
from .numerals import EXACT

# A message lists at most this many names.
MOST_LISTED = 12
# A table without names is taken to have its points in columns when it is this many times wider than it is tall.
WIDE = 3
# With float first, which is far quicker to test for than the abstract class.
REAL = (float, Real, Decimal)


@dataclass(frozen=True, eq=False)
class Table:
    """The ``cells`` of a file, with distinct column names. The index, named line or row, says where each row stood.

    ``coordinates`` names the columns that may be a point's position, if the format rules out others. ``typed`` holds
    the cells of a text file or a sheet as they stand there. ``withheld`` marks the rows that the file disowns.
    """

    cells: pd.DataFrame
    coordinates: tuple[str, ...] | None = None
    typed: np.ndarray | None = None
    withheld: np.ndarray | None = None

    def offering(self, names: Iterable[str]) -> "Table":
        """The table with only these columns as its default coordinates."""
        return replace(self, coordinates=tuple(names))

    def rows(self, positions: slice | np.ndarray) -> "Table":
        typed, withheld = (None if part is None else part[positions] for part in (self.typed, self.withheld))
        return replace(self, cells=self.cells.iloc[positions], typed=typed, withheld=withheld)

    def text(self, name: str) -> list[str]:
        """A column as the file spells it. A missing value of a binary format is blank."""
        if self.typed is not None:
            return self.typed[:, self.cells.columns.get_loc(name)].tolist()
        column = self.cells[name]
        # Whole numbers are often stored as floats only because some are missing.
        if column.dtype.kind == "f":
            return ["" if pd.isna(cell) else str(cell).removesuffix(".0") for cell in column.array]
        spelt = (cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell) for cell in column.array)
        return ["" if missing else cell for cell, missing in zip(spelt, column.isna(), strict=True)]

    def name(self, column: str | int) -> str:
        """The name of a column given by name, or else by position from 0."""
        if column in self.cells.columns:
            return str(column)
        names = list(self.cells.columns)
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
        points = pd.DataFrame({name: _floats(self.cells[name]) for name in names})
        if self.withheld is not None:
            points[self.withheld] = np.nan
        if columns is None:
            self._explain(points, besides)
        return points

    def _default(self, besides: str | None) -> list[str]:
        names = [name for name in self.coordinates or self.cells if name != besides and _is_numeric(self.cells[name])]
        if not names:
            raise ValueError(f"none of its columns holds numbers. They are {listed(self.cells)}.")
        measured = [name for name in names if not is_identifier(self.cells[name])]
        return named_coordinates(measured if len(measured) > 1 else names)

    def _explain(self, points: pd.DataFrame, besides: str | None) -> None:
        if left := [name for name in self.cells if name != besides and name not in points]:
            warn(f"Took {listed(points)} as coordinates, and left out {listed(left)}. The option 'columns' chooses.")
        whole = points.columns[~(np.modf(points.to_numpy())[0] ** 2 > 0).any(axis=0)]
        if 0 < len(whole) < points.shape[1] and not {name.lower() for name in points} <= set("xyz"):
            warn(
                f"Took {listed(whole)} as coordinates, though they hold only whole numbers, as identifiers and labels "
                "do. The option 'columns' chooses."
            )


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
    for position, name in enumerate(filled):
        if counts[name] > 1:
            filled[position] = f"{name}_{position}"
            while filled[position] in counts:
                filled[position] += "_"
    return cells.set_axis(filled, axis="columns")


def is_transposed(shape: tuple[int, ...], transpose: bool | None) -> bool:
    """Whether a table without names has a point in each column."""
    rows, columns = shape
    if transpose is None and (transpose := 1 < rows < columns / WIDE):
        warn(f"Took each column of the {rows} × {columns:,} table as a point. The option 'transpose' chooses.")
    return bool(transpose)


def native(array: np.ndarray) -> np.ndarray:
    """The array in this machine's byte order, which pandas needs."""
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _is_numeric(column: pd.Series) -> bool:
    """Whether a column is meant to hold numbers; a few misspelt cells do not make it a column of text."""
    return column.dtype.kind not in "bmM" and 2 * numbers(column).count() >= max(column.count(), 1)


def numbers(column: pd.Series) -> pd.Series:
    """The column with NaN for whatever is no number. Text stays text: only its reader knows the decimal mark."""
    if column.dtype.kind != "O":
        return column
    real = [np.nan if isinstance(cell, str) or not isinstance(cell, REAL) else cell for cell in column.tolist()]
    return pd.Series(np.array(real, dtype=float), column.index)


def _floats(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "cmM":
        raise ValueError(f"column {column.name!r} holds {column.dtype} values, and coordinates must be real numbers.")
    parsed = numbers(column)
    if len(wrong := column[parsed.isna() & column.notna()]):
        raise ValueError(
            f"{column.index.name or 'row'} {wrong.index[0]} has {wrong.iloc[0]!r:.60} in column {column.name!r}, "
            "which is not a number. Correct it, or leave the column out with the option 'columns'."
        )
    floats = parsed.to_numpy(dtype=float, na_value=np.nan)
    if column.dtype.kind != "f":
        _check_integers(column[np.abs(floats) >= EXACT])
    return floats


def _check_integers(large: pd.Series) -> None:
    """Floats round integers above 2⁵³, such as long identifiers and times in nanoseconds."""
    integers = {cell for cell in large.tolist() if isinstance(cell, int)}
    if rounded := [integer for integer in integers if float(integer) != integer]:
        cause = f"column {large.name!r} holds integers above 2^53, such as {min(rounded)}"
        advice = "Subtract a common offset, or leave the column out with the option 'columns'."
        if len(set(map(float, integers))) < len(integers):
            raise ValueError(f"{cause}, and different ones would become the same float. {advice}")
        warn(f"The {cause}, which lose their last digits as floats. {advice}")
