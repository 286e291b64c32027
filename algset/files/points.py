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
    """The points in a file, as a frame of floats that ``decompose`` and ``fit`` take directly.

    ``path`` is a file's name, a folder of Parquet files or an open file. The suffix, or else ``format``, gives the
    format: CSV, TSV, XYZ or PTS text, xlsx, NPY, NPZ, MAT, HDF5, Parquet, PLY, PCD, LAS, OBJ, STL or OFF, perhaps
    compressed as .gz, .bz2, .xz or .zip. Rows keep their order, and a missing value is NaN. A warning names whatever
    is left out, and an ambiguous file raises ``ValueError``.

    ``columns`` lists names, or positions from 0. The default is x, y and z of a scan, and otherwise all that hold
    numbers; columns without names are x0, x1, …. ``variable`` picks an array of an NPZ, MAT or HDF5 file, or a sheet.
    ``transpose`` says whether the points are in columns; by default they are in a nameless table over three times
    wider than tall. ``header`` (whether the first row holds names, or the number of the line that does), ``delimiter``
    (" " for any white space), ``decimal`` and ``comments`` (whether #, % and // start them) are read from the text
    unless given, and ``encoding`` is UTF-8 unless given.
    """
    options = {"variable": variable, "transpose": transpose, "header": header, "comments": comments}
    with reading(path):
        table = read_table(path, format, delimiter=delimiter, decimal=decimal, encoding=encoding, **options)
        return table.points([columns] if isinstance(columns, str | int) else columns)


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
            if foreign := given.keys() - applicable:
                raise ValueError(f"the option {min(foreign)!r} does not apply to {suffix} files.")
            return reader(file, **given)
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

    if decompress := DECOMPRESSORS.get(name.suffix.lower()):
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
