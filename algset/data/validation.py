"""Check the user's points, once, and hand them on as a source of blocks."""

import warnings
from collections.abc import Sequence
from fractions import Fraction
from numbers import Integral, Rational, Real
from typing import Any

import numpy as np

from ..extras import needs
from .columns import column_names, default_names, match_columns
from .sources import ArraySource, Source

MOST_COLUMNS = 2000
_LARGEST = 10**308
# Floats hold every integer below this size.
_EXACT_FLOATS = 2**53
_SEE_RELATIONS = "To find the laws of a table that has other columns too, use algset.relations(table)."


def open_points(points: Any, columns: Sequence[str] | None = None) -> Source:
    """The points as a source. New points need a result's ``columns``, which ``match_columns`` finds."""
    if hasattr(type(points), "column_names"):
        # Converting drops the index that pandas stores in an Arrow table as a column.
        points = points.to_pandas()
    names = column_names(points) if columns is None else tuple(columns)
    if columns is not None:
        points = match_columns(points, columns)
    if hasattr(type(points), "dims") and hasattr(type(points), "data"):
        points = points.data
    if hasattr(type(points), "__dask_graph__"):
        return _dask_source(points, names, columns)
    array = _numbers(points)
    _check_shape(array.shape, columns)
    names = names or default_names(array.shape[1])
    return ArraySource(_without_gaps(array, names) if array.dtype.kind == "O" else array, names)


def warn_of_gaps(count: int, stacklevel: int) -> None:
    """Warn that so many rows are not finite, if any are. ``stacklevel`` counts from the caller."""
    if count:
        rows = "1 row has" if count == 1 else f"{count} rows have"
        warnings.warn(f"{rows} a missing or infinite value, and took no part in the fit.", stacklevel=stacklevel + 1)


def exact_rows(source: Source, labels: Any = None, label: Any = None) -> np.ndarray | None:
    """The finite rows, or those with one label, as fractions; None unless the user gave them as such objects."""
    if not isinstance(source, ArraySource) or source.array.dtype.kind != "O":
        return None
    exact = exact_cells(source.array if labels is None else source.array[labels == label])
    if exact is None or not exact[0].size:
        return None
    return np.frompyfunc(lambda value: Fraction(int(value.numerator), int(value.denominator)), 1, 1)(exact[0])


def exact_cells(array: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The finite rows and a mask of them, if they are all integers or fractions. Whole floats become integers."""
    if array.dtype.kind in "biu":
        return array.astype(np.uint8) if array.dtype.kind == "b" else array, np.ones(len(array), bool)
    finite = np.isfinite(array.astype(float)).all(axis=1)
    rows = array[finite]
    if rows.dtype.kind == "O":
        return (rows, finite) if all(isinstance(value, Rational) for value in rows.flat) else None
    # From that size on every float is whole, and may have been rounded.
    whole = (rows == np.rint(rows)) & (np.abs(rows) < 2 / np.finfo(rows.dtype).eps)
    return (rows.astype(np.int64), finite) if whole.all() else None


def _dask_source(points: Any, names: tuple[str, ...] | None, columns: Sequence[str] | None) -> Source:
    """Only the types are checked, since nothing is computed."""
    if not hasattr(type(points), "shape"):
        raise TypeError(f"The points must be an array or a data frame, not a {type(points).__name__}.")
    with needs("dask", "Working on Dask collections"):
        from .dask_source import DaskSource

    if hasattr(points, "columns"):
        for name, dtype in points.dtypes.items():
            if dtype.kind not in "biuf":
                raise TypeError(
                    f"The points must be real numbers, but column {name!r} is of type {dtype}. {_SEE_RELATIONS}"
                )
        shape: tuple[Any, ...] = (np.nan, len(points.columns))
    elif hasattr(points, "chunks"):
        _check_type(points.dtype, "biuf")
        if np.isnan((shape := points.shape)[1:]).any():
            raise ValueError("The number of columns is unknown. Call points.compute_chunk_sizes() first.")
    else:
        raise ValueError("The points are a single series. Pass a frame with a column for each coordinate.")
    _check_shape(shape, columns)
    return DaskSource(points, names or default_names(shape[1]))


def _numbers(points: Any) -> np.ndarray:
    """An array of real numbers or objects in their own type, without a copy where the input is one."""
    if isinstance(points, str | bytes) or hasattr(points, "__fspath__"):
        raise TypeError("The points must be an array or a data frame. To open a file, use algset.read_points(path).")
    if hasattr(points, "toarray"):
        raise TypeError("The points are a sparse matrix. Pass points.toarray().")
    if hasattr(points, "iloc") and points.ndim == 2 and _mixed_numbers(points.dtypes):
        return _with_all_digits(points.to_numpy(float, na_value=np.nan), points)
    try:
        array = np.asarray(points)
    except ValueError as error:
        raise ValueError("The points must form a table, but their rows differ in length.") from error
    if array.dtype.kind == "O" and not array.ndim:
        raise TypeError(f"The points must be an array or a data frame, not a {type(points).__name__}.")
    _check_type(array.dtype, "biufO")
    return _with_all_digits(np.where(points.mask, np.nan, array) if np.ma.is_masked(points) else array, points)


def _with_all_digits(array: np.ndarray, points: Any) -> np.ndarray:
    """The array of some points; or their own integers as objects, if numpy has rounded those to find a common type."""
    if array.dtype.kind != "f" or array.ndim != 2 or not array.size or not _has_integers(points):
        return array
    finite = array[np.isfinite(array)]
    if not (np.abs(finite) >= _EXACT_FLOATS).any() or (finite != np.rint(finite)).any():
        return array
    if hasattr(points, "iloc"):
        return points.convert_dtypes().astype(object).to_numpy()
    return np.array(points.tolist() if isinstance(points, np.ndarray) else points, object)


def _has_integers(points: Any) -> bool:
    if hasattr(points, "iloc"):
        return any(dtype.kind in "iu" for dtype in points.dtypes)
    if isinstance(points, np.ndarray):
        return points.dtype.kind in "iu"
    return isinstance(points, list | tuple) and all(isinstance(value, Integral) for value in points[0])


def _mixed_numbers(dtypes: Sequence[Any]) -> bool:
    """Whether a frame has numbers alone, of types that numpy would join as slow Python objects."""
    awkward = any(dtype.kind == "b" or not isinstance(dtype, np.dtype) for dtype in dtypes)
    return awkward and all(dtype.kind in "biuf" for dtype in dtypes)


def _check_type(dtype: np.dtype, kinds: str) -> None:
    if dtype.kind == "c":
        raise TypeError("The points are complex. Pass their real and imaginary parts as separate columns.")
    if dtype.names:
        raise TypeError("The points are records. Pass numpy.lib.recfunctions.structured_to_unstructured(points).")
    if dtype.kind not in kinds:
        kind = "text" if dtype.kind in "SUT" else f"of type {dtype}"
        raise TypeError(f"The points must be real numbers, but they are {kind}. {_SEE_RELATIONS}")


def _without_gaps(array: np.ndarray, names: tuple[str, ...]) -> np.ndarray:
    """Python objects as numbers, with NaN for missing values. Fractions stay as they are."""
    array = array.copy()
    for (row, column), value in np.ndenumerate(array):
        if value is None or type(value).__name__ == "NAType":
            array[row, column] = np.nan
        elif not isinstance(value, Real) and (isinstance(value, complex) or not hasattr(value, "__float__")):
            raise TypeError(
                f"The points must be real numbers, but column {names[column]!r} holds {value!r}. {_SEE_RELATIONS}"
            )
        elif isinstance(value, Rational) and abs(int(value.numerator)) > _LARGEST * int(value.denominator):
            raise ValueError(f"Column {names[column]!r} holds a number too large for floating point. Rescale it.")
    return array


def _check_shape(shape: tuple[Any, ...], columns: Sequence[str] | None) -> None:
    if len(shape) != 2:
        advice = "For a single point, pass [point]." if len(shape) == 1 and columns else "Give each point one row."
        raise ValueError(f"The points must have the shape (points, columns), not {shape}. {advice}")
    if columns is not None:
        if shape[1] != len(columns):
            raise ValueError(f"The points have {shape[1]} columns, but the fit used {len(columns)}.")
    elif not shape[0]:
        raise ValueError("There are no points: the input is empty.")
    elif shape[1] < 2:
        raise ValueError(f"The points need at least 2 columns to lie on a curve, but they have {shape[1]}.")
    elif shape[1] > MOST_COLUMNS:
        raise ValueError(
            f"The points have {shape[1]:,} columns, above the limit of {MOST_COLUMNS:,}. "
            "If each column is a point, pass the transpose; otherwise reduce them first, as by PCA."
        )
