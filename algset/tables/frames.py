"""The user's table, of any library and with any kind of column, and the sample of its rows that is searched."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from ..data.column_noise import ColumnNoise, read_rounding
from ..data.columns import column_names, default_names
from ..data.quantisation import decimal_step
from ..data.sources import Source
from ..data.validation import open_points
from ..polynomials.arrays import Floats, Integers, Mask

MOST_COLUMNS = 200
SAMPLE_ROWS = 3000
# A numeric column with fewer values than this is more of a label than a measurement.
FEW_VALUES = 12
# What pandas calls the contents of a column of Python objects, if they are numbers, and if they can be compared.
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "integer-na"}
_LABELS = {"string", "mixed", "mixed-integer", "empty", "boolean", "categorical", "datetime64", "datetime", "date"}
# A step below this share of a column's spread is that of floating point, not of rounding by intent.
_FINE = 1e-6
# A sample for invariants takes rows from the groups in turns of this many.
_TURN = 25


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct rows of a table in a random order.

    ``numbers`` holds the numeric columns, which have these ``names``, with NaN in the gaps. ``frame`` holds the same
    rows with the text, logical and date columns too.
    """

    frame: pd.DataFrame
    names: tuple[str, ...]

    @cached_property
    def numbers(self) -> Floats:
        return numbers_of(self.frame, self.names)

    @cached_property
    def rounding(self) -> ColumnNoise:
        """How each column was rounded, even if it was then stored in single precision or has some stray digits."""
        rounding = read_rounding(self.numbers)
        steps = rounding.step.copy()
        for column in np.flatnonzero(steps < _FINE * self.spreads):
            cells = self.numbers[np.abs(self.numbers[:, column]) > 0, column][:200]
            if np.allclose(cells, cells.astype(np.float32), rtol=1e-14, atol=0):
                cells = cells.astype(np.float32).astype(str).astype(float)
            usual = np.quantile(
                [decimal_step(part) for part in np.array_split(cells, len(cells) // 8 + 1)], 0.4, method="lower"
            )
            if usual > _FINE * self.spreads[column] and rounding.relative[column] < _FINE:
                steps[column] = usual
        return replace(rounding, step=steps)

    @cached_property
    def spreads(self) -> Floats:
        """Each column's standard deviation, once its most extreme cells have been pulled in."""
        return np.array([robust_spread(column[np.isfinite(column)]) for column in self.numbers.T])

    @cached_property
    def value_counts(self) -> Integers:
        """The number of distinct values in each column."""
        return np.array([len(np.unique(column[np.isfinite(column)])) for column in self.numbers.T])

    def categories(self) -> Iterator[Mask]:
        """Yield the rows of each common value of each column that has few, those of the fewest values first."""
        labels = [self.frame[name] for name in self.frame if name not in self.names and is_comparable(self.frame[name])]
        labels += [self.frame[self.names[column]] for column in np.flatnonzero(self.value_counts <= 3)]
        for codes in sorted((pd.factorize(column)[0] for column in labels), key=np.max):
            counts = np.bincount(codes + 1)[1:]
            for code in np.flatnonzero((counts >= max(0.1 * len(codes), 30)) & (counts < 0.8 * len(codes))):
                yield codes == code

    def complete_rows(self, columns: Integers) -> Integers:
        """Return the indices of the rows that have a cell in each of these columns."""
        return np.flatnonzero(np.isfinite(self.numbers[:, columns]).all(axis=1))


def robust_spread(values: Floats) -> float:
    """Return the standard deviation of some numbers after clipping the lowest and highest 2% of the distinct ones."""
    if len(values) < 2:
        return 0.0
    size = np.abs(values).max() or 1.0
    clipped = np.clip(values, *np.quantile(np.unique(values), [0.02, 0.98]))
    return float(np.std(clipped / size) * size)


def is_comparable(column: pd.Series) -> bool:
    """Test whether the cells of a column are all of one kind that can be compared, unlike lists or mixed objects."""
    return column.dtype != object or infer_dtype(column) in ("string", "boolean")


def is_lazy(table: Any) -> bool:
    """Test whether a table is a Dask frame."""
    return hasattr(type(table), "map_partitions")


def as_frame(table: Any) -> Any:
    """Return a table as a pandas frame whose column names are text. A Dask frame stays one."""
    if isinstance(table, str | bytes) or hasattr(table, "__fspath__"):
        raise TypeError("The table must be a data frame, not a path. Read the file first, as with pandas.read_csv.")
    if hasattr(type(table), "collect"):
        table = table.collect()
    if hasattr(type(table), "get_columns"):
        # Polars' own conversion would need pyarrow.
        table = pd.DataFrame({column.name: _from_polars(column) for column in table.get_columns()})
    elif hasattr(type(table), "column_names"):
        table = table.to_pandas()
    elif isinstance(table, Mapping | list | tuple) or (isinstance(table, np.ndarray) and table.ndim == 2):
        table = pd.DataFrame(table)
    if not (isinstance(table, pd.DataFrame) or is_lazy(table)) or not hasattr(type(table), "columns"):
        raise TypeError(
            f"The table must be a pandas, Polars, Arrow or Dask frame, or a matrix, not a {type(table).__name__}."
        )
    names = list(column_names(table) or default_names(0))
    if names == list(table.columns):
        return table
    return (
        table.map_partitions(pd.DataFrame.set_axis, names, axis=1) if is_lazy(table) else table.set_axis(names, axis=1)
    )


def like(table: Any, frame: Any, changed: Collection[str]) -> Any:
    """Return a frame in the library of the table that ``as_frame`` made it from, if only some numbers have ``changed``.

    A column of whole numbers keeps its type if it still has only those.
    """
    if is_lazy(table):
        return frame.map_partitions(pd.DataFrame.set_axis, table.columns, axis=1)
    if isinstance(table, pd.DataFrame):
        return frame.set_axis(table.columns, axis=1)
    if isinstance(table, np.ndarray):
        return frame.to_numpy()
    for name in changed:
        values = frame[name].to_numpy(float, na_value=np.nan)
        is_whole = not np.any(values[np.isfinite(values)] % 1)
        if hasattr(type(table), "with_columns"):
            import polars as pl

            dtype, cells = table.collect_schema()[name], pl.Series(name, values, nan_to_null=True)
            dtype = dtype if dtype.is_numeric() and (is_whole or not dtype.is_integer()) else pl.Float64
            table = table.with_columns(pl.col(name).cast(dtype).pipe(_without_nans, dtype).fill_null(cells.cast(dtype)))
        elif hasattr(type(table), "column_names"):
            import pyarrow as pa
            import pyarrow.compute as pc

            column = table.column(name)
            if pa.types.is_null(column.type) or (pa.types.is_integer(column.type) and not is_whole):
                column = column.cast(pa.float64())
            cells = pa.array(values, from_pandas=True).cast(column.type, safe=False)
            filled = pc.if_else(pc.is_null(column, nan_is_null=True), cells, column)
            table = table.set_column(table.column_names.index(name), name, filled)
        else:
            return frame
    return table if changed or not isinstance(table, Mapping | list | tuple) else frame


def _without_nans(column: Any, dtype: Any) -> Any:
    return column.fill_nan(None) if dtype.is_float() else column


def _from_polars(column: Any) -> Any:
    values = column.to_numpy()
    return values if values.ndim == 1 else list(values)


def require_columns(frame: Any, names: Sequence[str]) -> None:
    """Raise a ``ValueError`` that names the first of some columns that a frame lacks."""
    for name in names:
        if name not in frame.columns:
            raise ValueError(f"The table has no column {name!r}. Rename one of its columns, or add an empty one.")


def numbers_of(frame: pd.DataFrame, names: Sequence[str]) -> Floats:
    """Return the (rows, names) cells of some numeric columns, with NaN for each cell that is empty or infinite."""
    cells = source_of(frame, names).map(np.asarray)
    return np.where(np.isfinite(cells), cells, np.nan)


def source_of(frame: Any, names: Sequence[str]) -> Source:
    """Return some numeric columns of a frame, to be read a block at a time."""
    return open_points(frame[list(names)], names)


def each_partition(frame: Any, function: Callable[[pd.DataFrame], pd.DataFrame]) -> Any:
    """Apply a function to a pandas frame, or lazily to each partition of a Dask frame."""
    return frame.map_partitions(function, meta=function(frame._meta)) if is_lazy(frame) else function(frame)


def gathered(frame: Any, function: Callable[[pd.DataFrame], pd.DataFrame]) -> pd.DataFrame:
    """Return the results of a function of each partition, joined in memory."""
    results = each_partition(frame, function)
    return results.compute() if is_lazy(frame) else results


def draw_sample(frame: Any, rng: np.random.Generator, groups: str | None = None) -> Sample:
    """Draw at most ``SAMPLE_ROWS`` distinct rows, whatever their order and however they are partitioned.

    With ``groups``, the rows come from few enough groups that each has several.
    """
    kinds = {name: _kind(column) for name, column in (frame._meta if is_lazy(frame) else frame).items()}
    names = tuple(name for name, kind in kinds.items() if kind == "number" and name != groups)
    _check_width(names, [name for name in kinds if name not in names])
    kept = [name for name, kind in kinds.items() if kind is not None or name == groups]
    lowest = partial(_lowest_keys, names=names, groups=groups, seed=rng.integers(2**63, dtype=np.uint64))
    rows = gathered(frame[kept], lowest)
    if not len(rows):
        raise ValueError("The table has no rows.")
    return Sample(lowest(rows).reset_index(drop=True), names)


def _kind(column: pd.Series) -> str | None:
    """Return "number", or "label" for a column that a condition can use, or None for any other."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "label"
    if column.dtype.kind in "iuf":
        return "number"
    contents = infer_dtype(column)
    return "number" if contents in _NUMBERS else "label" if contents in _LABELS else None


def _check_width(names: Sequence[str], others: Sequence[str]) -> None:
    if len(names) > MOST_COLUMNS:
        raise ValueError(
            f"The table has {len(names):,} numeric columns, above the limit of {MOST_COLUMNS}. "
            "Choose the columns that may be related."
        )
    if len(names) < 2:
        advice = f" If {others[0]!r} or another holds numbers as text, convert it first." if others else ""
        raise ValueError(f"A relation needs at least 2 numeric columns, and the table has {len(names)}.{advice}")


def _lowest_keys(frame: pd.DataFrame, names: Sequence[str], groups: str | None, seed: np.uint64) -> pd.DataFrame:
    """Return the rows whose numbers have the lowest hashes. Those of several partitions merge by the same call."""
    if groups is not None:
        frame = frame[frame[groups].notna().to_numpy()]
    keys = np.full(len(frame), seed)
    for name in names:
        cells = frame[name].to_numpy(float, na_value=np.nan)
        # Gaps and zeros each have several patterns of bits.
        keys = pd.util.hash_array(keys ^ np.where(np.isnan(cells), np.inf, cells + 0.0).view(np.uint64))
    order = np.unique(keys, return_index=True)[1]
    if groups is not None:
        labels = pd.util.hash_pandas_object(frame[groups].iloc[order], index=False).to_numpy()
        turns = pd.Series(labels).groupby(labels).cumcount().to_numpy() // _TURN
        order = order[np.lexsort((pd.util.hash_array(labels ^ seed), turns))]
    return frame.iloc[order[:SAMPLE_ROWS]]
