"""From a file of any supported kind to a frame of points."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from . import binary
from .table import Table
from .text import read_text

READERS: dict[str, Callable[..., Table]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".dat", ".xyz", ".pts", ".asc"), read_text),
    ".npy": binary.read_numpy,
    ".npz": binary.read_numpy,
    ".mat": binary.read_matlab,
    ".parquet": binary.read_parquet,
    ".pq": binary.read_parquet,
    ".ply": binary.read_ply,
    ".pcd": binary.read_pcd,
    ".las": binary.read_las,
    ".laz": binary.read_las,
}


def read_points(
    path: str | PathLike[str],
    columns: Sequence[str | int] | None = None,
    *,
    variable: str | None = None,
    transpose: bool | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """The points in a file, as a frame of floats that ``decompose`` and ``fit`` take directly.

    The suffix gives the format: CSV, TSV or XYZ text, NPY, NPZ, MAT, Parquet, PLY, PCD or LAS. Rows keep their order,
    and a missing value is NaN. A warning names whatever is left out, and an ambiguous file raises ``ValueError``.

    ``columns`` lists names, or positions from 0. The default is x, y and z of a scan, and otherwise all that hold
    numbers; columns without names are x0, x1, …. ``variable`` picks an array of an NPZ or MAT file. ``transpose`` says
    whether the points are in columns; by default they are in a nameless table over three times wider than tall.
    ``header`` (whether the first row holds names), ``delimiter`` (" " for any white space) and ``decimal`` are read
    from the text unless given, and ``encoding`` is UTF-8 unless given.
    """
    options = {"variable": variable, "transpose": transpose, "header": header}
    with reading(Path(path)):
        table = read_table(Path(path), delimiter=delimiter, decimal=decimal, encoding=encoding, **options)
        return table.points([columns] if isinstance(columns, str | int) else columns)


def read_table(path: Path, **options: Any) -> Table:
    """All the columns of a file. Options that are None are left to the reader."""
    if path.is_dir():
        raise ValueError("it is a folder.")
    if path.stat().st_size == 0:
        raise ValueError("it is empty.")
    if (reader := READERS.get(path.suffix.lower())) is None:
        raise ValueError(f"its name must end in one of {' '.join(READERS)}, which gives the format.")
    given = {name: value for name, value in options.items() if value is not None}
    if foreign := given.keys() - inspect.signature(reader).parameters.keys():
        raise ValueError(f"the option {min(foreign)!r} does not apply to {path.suffix} files.")
    try:
        return reader(path, **given)
    except (ValueError, ImportError, PermissionError, MemoryError, Warning):
        raise
    except Exception as error:  # Each library has its own ways to fail on a damaged file.
        raise ValueError(f"it is damaged, or not a {path.suffix} file ({type(error).__name__}: {error}).") from error


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file in any complaint about its content."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"Cannot read {path}: {error}") from error
