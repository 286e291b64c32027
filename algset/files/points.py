"""From a file of any supported kind to a frame of points."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import IO, Any

import pandas as pd

from . import arrays, scans
from .parquet import read_parquet
from .pcd import read_pcd
from .ply import read_ply
from .table import Table, listed
from .text import read_text
from .workbook import read_workbook

Source = str | PathLike[str] | IO[str] | IO[bytes]

ARRAYS = ("variable", "transpose")
TEXT = ("transpose", "header", "decimal", "delimiter", "encoding", "comments")
# The suffixes of a format, its reader, and the options that apply to it.
FORMATS: list[tuple[str, Callable[..., Table], tuple[str, ...]]] = [
    (".csv .tsv .tab .txt .dat", read_text, TEXT),
    (".xyz .xyzn .xyzrgb .pts .asc", partial(read_text, scan=True), TEXT),
    (".xlsx .xlsm", read_workbook, (*ARRAYS, "header", "decimal")),
    (".npy .npz", arrays.read_numpy, ARRAYS),
    (".mat", arrays.read_matlab, ARRAYS),
    (".h5 .hdf5", arrays.read_hdf5, ARRAYS),
    (".parquet .pq", read_parquet, ()),
    (".ply", read_ply, ()),
    (".pcd", read_pcd, ()),
    (".las .laz", scans.read_las, ()),
    (".obj", scans.read_obj, ()),
    (".stl", scans.read_stl, ()),
    (".off", scans.read_off, ()),
]
READERS = {suffix: (reader, options) for suffixes, reader, options in FORMATS for suffix in suffixes.split()}
DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def read_points(
    path: Source,
    columns: Sequence[str | int] | None = None,
    *,
    variable: str | None = None,
    transpose: bool | None = None,
    header: int | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    comments: bool | None = None,
    format: str | None = None,
) -> pd.DataFrame:
    """Read the points in a file, as a frame of floats that ``decompose`` and ``fit`` take directly.

    Rows keep their order, and a missing value is NaN. A warning names whatever is left out. The options are needed only
    where the file is ambiguous, and the error then names the one that decides.

    Parameters
    ----------
    path : str, path or open file
        A file of delimited text (CSV, TSV, XYZ, PTS), or an xlsx, NPY, NPZ, MAT, HDF5, Parquet, PLY, PCD, LAS, OBJ, STL
        or OFF file, perhaps compressed as .gz, .bz2, .xz or .zip; or a folder of Parquet files. The suffix gives the
        format, and an open file without one is taken for delimited text.
    columns : sequence of str or int, optional
        The coordinates, by name or by position from 0. By default they are x, y and z of a scan, and otherwise all
        columns of numbers but identifiers. Columns without names are ``x0``, ``x1`` and so on.
    variable : str, optional
        The sheet of a workbook, or the array, group or structure of an NPZ, HDF5 or MAT file.
    transpose : bool, optional
        Whether each column is a point. By default it is in a table without names that is over three times wider
        than tall.
    header : bool or int, optional
        Whether the first row names the columns, or the number of the line that does, from 1.
    delimiter : str, optional
        The character between cells, where ``" "`` stands for any white space.
    decimal : {".", ","}, optional
        The decimal mark. The other mark may group thousands.
    encoding : str, optional
        The encoding of a text file, which is UTF-8 by default.
    comments : bool, optional
        Whether lines that start with ``#``, ``%`` or ``//`` are comments, as they are by default.
    format : str, optional
        A suffix such as ``"ply"``, for a file whose name has none or a wrong one.

    Returns
    -------
    pandas.DataFrame
        A row for each point and a column of floats for each coordinate. The columns' names become the variables of
        the equations.

    Raises
    ------
    ValueError
        If the file is damaged or ambiguous, or a cell of a coordinate is not a number.
    ModuleNotFoundError
        If the format needs an extra that is not installed.

    Examples
    --------
    >>> import io
    >>> read_points(io.StringIO("time;east;north\\n0;0,5;1,25\\n1;0,75;2,5"), columns=["east", "north"])
       east  north
    0  0.50   1.25
    1  0.75   2.50
    """
    options = {"variable": variable, "transpose": transpose, "header": header, "comments": comments}
    with reading(path):
        table = read_table(path, format, delimiter=delimiter, decimal=decimal, encoding=encoding, **options)
        return table.points([columns] if isinstance(columns, str | int) else columns)


def read_frame(source: Source, columns: Sequence[str | int] | None = None, **options: Any) -> pd.DataFrame:
    """Read a whole table: numbers as floats, gaps as NaN, and text, dates and logical values as the file has them.

    The arguments are those of ``read_points``. The index of a text file or a sheet holds each row's line.
    """
    with reading(source):
        return read_table(source, **options).frame(columns)


def read_table(source: Source, format: str | None = None, **options: Any) -> Table:
    """All the columns of a file. Options that are None are left to the reader."""
    given = {name: value for name, value in options.items() if value is not None}
    _check_options(source, given)
    suffix = ""
    try:
        with ExitStack() as opened:
            file, suffix = _open(source, format, opened)
            if suffix not in READERS:
                raise ValueError(f"its name must end in one of {' '.join(READERS)}, or set the option 'format'.")
            reader, applicable = READERS[suffix]
            foreign = given.keys() - applicable
            if foreign:
                raise ValueError(f"the option {min(foreign)!r} does not apply to {suffix} files.")
            table = reader(file, **given)
            if table.cells.empty:
                raise ValueError("it holds no points.")
            return table
    except (ValueError, ImportError, MemoryError, Warning):
        raise
    except Exception as error:  # Each library has its own ways to fail on a damaged file.
        if isinstance(error, OSError) and error.filename:
            raise
        kind = suffix or Path(_name(source)).suffix
        raise ValueError(f"it is damaged, or not a {kind} file ({type(error).__name__}: {error}).") from error


@contextmanager
def reading(source: Source) -> Iterator[None]:
    """Name the file in any complaint about its content."""
    if not (isinstance(source, str | PathLike) or hasattr(source, "read")):
        raise TypeError(f"Expected a file's name or an open file, not {type(source).__name__}.")
    try:
        yield
    except ValueError as error:
        raise ValueError(f"Cannot read {_name(source) or 'the open file'}: {error}") from error


def _check_options(source: Source, given: dict[str, Any]) -> None:
    if len(given.get("delimiter", ",")) != 1:
        raise ValueError(f"the option 'delimiter' must be one character, not {given['delimiter']!r}.")
    if given.get("decimal", ".") not in (".", ","):
        raise ValueError(f"the option 'decimal' must be '.' or ',', not {given['decimal']!r}.")
    if isinstance(source, io.TextIOBase) and "encoding" in given:
        raise ValueError("the option 'encoding' does not apply to a file that is open as text.")
    try:
        io.TextIOWrapper(io.BytesIO(), given.get("encoding", "utf-8"))
    except LookupError:
        raise ValueError(f"there is no text encoding {given['encoding']!r}.") from None


def _name(source: Source) -> str:
    name = source if isinstance(source, str | PathLike) else getattr(source, "name", None)
    return fspath(name) if isinstance(name, str | PathLike) else ""


def _open(source: Source, format: str | None, opened: ExitStack) -> tuple[Any, str]:
    """The content as a binary file that can seek, or a folder's path; and the suffix of its format."""
    name = Path(_name(source))
    if not isinstance(source, str | PathLike):
        content = source.read()
        file: Any = io.BytesIO(content.encode() if isinstance(content, str) else content)
        # What gzip.open returns has the compressed file's name, and plain content.
        if isinstance(content, str) or isinstance(source, gzip.GzipFile | bz2.BZ2File | lzma.LZMAFile):
            name = name.with_suffix("") if name.suffix.lower() in DECOMPRESSORS else name
    elif re.match(r"[a-zA-Z][\w+.-]+:[/\\]", fspath(source)) and not name.exists():
        raise ValueError("it is a URL, and algset reads only local files. Download it first.")
    elif name.is_dir():
        if not (format or name.suffix.lower() in (".parquet", ".pq") or any(name.rglob("*.parquet"))):
            raise ValueError("it is a folder without Parquet files.")
        return name, ".parquet"
    else:
        file = opened.enter_context(name.open("rb"))
        file = file if file.seekable() else io.BytesIO(file.read())

    decompress = DECOMPRESSORS.get(name.suffix.lower())
    if decompress:
        file, name = opened.enter_context(decompress(file)), name.with_suffix("")
    elif name.suffix.lower() == ".zip":
        archive = opened.enter_context(zipfile.ZipFile(file))
        members = [member for member in archive.namelist() if not re.search(r"^__MACOSX/|/$", member)]
        if len(members) != 1:
            raise ValueError(f"it must hold one file, and holds {listed(members) or 'none'}. Unpack it.")
        file = opened.enter_context(archive.open(members[0]))
        name = Path(members[0]) if Path(members[0]).suffix else name.with_suffix("")
    if not file.read(1):
        raise ValueError("it is empty.")
    file.seek(0)
    if format is not None:
        return file, "." + format.lower().removeprefix(".")
    return file, name.suffix.lower() or ("" if isinstance(source, str | PathLike) else ".csv")
