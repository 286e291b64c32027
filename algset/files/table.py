"""Everything that a file holds, and the choice of coordinates from it."""

import inspect
import re
import traceback
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from difflib import get_close_matches
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .coordinates import is_identifier, named_coordinates

# A message lists at most this many names.
MOST_LISTED = 12
# A table without names is taken to have its points in columns when it is this many times wider than it is tall.
WIDE = 3
# With float first, which is far quicker to test for than the abstract class.
REAL = (float, Real, Decimal)
# Floats hold every integer up to this one.
EXACT = 2.0**53
# About this many cells decide whether a column of mixed cells holds numbers.
SAMPLE = 1000
ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Table:
    """The ``cells`` of a file, with distinct column names. The index, named line or row, says where each row stood.

    ``coordinates`` names the columns that may be a point's position, if the format rules out others. ``withheld`` marks
    the rows that the file disowns.
    """

    cells: pd.DataFrame
    coordinates: tuple[str, ...] | None = None
    withheld: np.ndarray | None = None

    def offering(self, names: Iterable[str]) -> "Table":
        """The table with only these columns as its default coordinates."""
        return replace(self, coordinates=tuple(names))

    def text(self, name: str, rows: slice | np.ndarray = ALL) -> list[str]:
        """Some rows of a column as the file spells them. A missing value of a binary format is blank."""
        column = self.cells[name].iloc[rows]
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
        points = self._floats(self._default(besides) if columns is None else self._chosen(columns))
        for name in points:
            self._check_integers(name, points[name].to_numpy())
        if columns is None:
            self._explain(points, besides)
        return points.reset_index(drop=True)

    def frame(self, columns: Sequence[str | int] | None = None) -> pd.DataFrame:
        """The chosen columns, by default all. Those of numbers become floats, and the others stay as they are."""
        cells = self.cells if columns is None else self.cells[self._chosen(columns)]
        floats = self._floats([name for name in cells if self.is_numeric(name)])
        return pd.DataFrame({name: floats.get(name, column) for name, column in cells.items()})

    def is_numeric(self, name: str) -> bool:
        """Whether a column is meant to hold numbers. A few misspelt cells do not make it a column of text."""
        column = self.cells[name]
        if column.dtype.kind != "O":
            return column.dtype.kind in "iufc" and bool(column.notna().any())
        sample = column.iloc[:: len(column) // SAMPLE + 1].dropna()
        if sample.empty:
            sample = column.dropna().iloc[:SAMPLE]
        return 2 * sum(map(self._is_number, sample.tolist())) >= max(len(sample), 1)

    def _is_number(self, cell: object) -> bool:
        return isinstance(cell, REAL) and not isinstance(cell, bool)

    def _numbers(self, names: list[str]) -> pd.DataFrame:
        """These columns as floats, with NaN for each cell that is no number."""
        return pd.DataFrame({name: real_cells(self.cells[name]) for name in names}, self.cells.index)

    def _floats(self, names: list[str]) -> pd.DataFrame:
        """These columns as floats. A cell that is neither a number nor missing raises ``ValueError``."""
        floats = self._numbers(names)
        for name in names:
            column = self.cells[name]
            wrong = column[floats[name].isna() & column.notna()]
            if len(wrong):
                raise ValueError(
                    f"{column.index.name or 'row'} {wrong.index[0]} has {wrong.iloc[0]!r:.60} in column {name!r}, "
                    "which is not a number. Correct it, or leave the column out with the option 'columns'."
                )
        if self.withheld is not None:
            floats[self.withheld] = np.nan
        return floats

    def _check_integers(self, name: str, floats: np.ndarray) -> None:
        """Floats round integers above 2⁵³, such as long identifiers and times in nanoseconds."""
        large = np.abs(floats) >= EXACT
        if not large.any():
            return
        integers = {int(cell) for cell in self.text(name, large) if re.fullmatch(r"\s*[-+]?\d{1,300}\s*", cell)}
        rounded = [integer for integer in integers if float(integer) != integer]
        if rounded:
            cause = f"column {name!r} holds integers above 2^53, such as {min(rounded)}"
            advice = "Subtract a common offset, or leave the column out with the option 'columns'."
            if len(set(map(float, integers))) < len(integers):
                raise ValueError(f"{cause}, and different ones would become the same float. {advice}")
            warn(f"The {cause}, which lose their last digits as floats. {advice}")

    def _chosen(self, columns: Sequence[str | int]) -> list[str]:
        names = [self.name(column) for column in columns]
        if not names or len(set(names)) < len(names):
            raise ValueError(f"the option 'columns' must name one or more columns, each once, not {columns!r}.")
        return names

    def _default(self, besides: str | None) -> list[str]:
        names = [name for name in self.coordinates or self.cells if name != besides and self.is_numeric(name)]
        if not names:
            raise ValueError(f"none of its columns holds numbers. They are {listed(self.cells)}.")
        measured = [name for name in names if not is_identifier(self.cells[name])]
        return named_coordinates(measured if len(measured) > 1 else names)

    def _explain(self, points: pd.DataFrame, besides: str | None) -> None:
        left = [name for name in self.cells if name != besides and name not in points]
        if left:
            warn(f"Took {listed(points)} as coordinates, and left out {listed(left)}. The option 'columns' chooses.")
        whole = [name for name in points if not (np.abs(points[name] - np.rint(points[name])) > 0).any()]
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
    if transpose is None and 1 < rows < columns / WIDE:
        warn(f"Took each column of the {rows} × {columns:,} table as a point. The option 'transpose' chooses.")
        return True
    return bool(transpose)


def field_columns(name: str, field: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """The named columns of a field that has one entry for each point.

    A field h of several values gives h__0000, h__0001, …, and a field p of records gives p.x, p.y, ….
    """
    if field.ndim > 1:
        parts = field.reshape(len(field), np.prod(field.shape[1:])).T
        for position, part in enumerate(parts):
            yield from field_columns(name if len(parts) == 1 else f"{name}__{position:04d}", part)
    elif field.dtype.names:
        for inner in field.dtype.names:
            yield from field_columns(f"{name}.{inner}" if name else inner, field[inner])
    else:
        yield name, native(field)


def from_columns(columns: Iterable[tuple[str, Any]]) -> pd.DataFrame:
    """A frame of these named columns, whose names may repeat."""
    pairs = list(columns)
    return named(pd.DataFrame(dict(enumerate(column for _, column in pairs))), [name for name, _ in pairs])


def native(array: np.ndarray) -> np.ndarray:
    """The array in this machine's byte order, which pandas needs."""
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def real_cells(column: pd.Series) -> np.ndarray:
    """A column as floats, with NaN for text and whatever else is no real number."""
    if column.dtype.kind in "cmM":
        raise ValueError(f"column {column.name!r} holds {column.dtype} values, and coordinates must be real numbers.")
    if column.dtype.kind != "O":
        return column.to_numpy(dtype=float, na_value=np.nan)
    return np.array([np.nan if isinstance(cell, str) or not isinstance(cell, REAL) else cell for cell in column], float)
