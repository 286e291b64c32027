"""Arrays, MATLAB, Parquet and the formats of laser scans, each through its own library."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..extras import needs
from .table import Table, listed, named, upright, warn


def read_numpy(path: Path, *, variable: str | None = None, transpose: bool | None = None) -> Table:
    """An NPY array or an NPZ archive. Arrays of Python objects are refused, since they would be unpickled."""
    with path.open("rb") as file:
        if not file.read(6).startswith((np.lib.format.MAGIC_PREFIX, b"PK")):
            raise ValueError("it is not a NumPy file.")
        file.seek(0)
        content = np.load(file, allow_pickle=False)
        if isinstance(content, np.ndarray):
            return Table(_cells(content, transpose))
        arrays = {}
        for name in content:
            try:
                arrays[name] = content[name]
            except ValueError as error:
                warn(f"Could not read the variable {name!r}: {error}.")
    return _from_variables(arrays, variable, transpose)


def read_matlab(path: Path, *, variable: str | None = None, transpose: bool | None = None) -> Table:
    """A MAT file. The fields of a structure are variables too, named ``structure.field``."""
    from scipy.io import matlab

    with path.open("rb") as file:
        if matlab.matfile_version(file)[0] < 2:
            return _from_variables(dict(_leaves(matlab.loadmat(file, simplify_cells=True))), variable, transpose)
        with needs("hdf5", "Reading MATLAB 7.3 files"):
            import h5py
        # That version is HDF5, with the axes in reverse.
        with h5py.File(file) as content:
            return _from_variables({name: array.T.squeeze() for name, array in _leaves(content)}, variable, transpose)


def read_parquet(path: Path) -> Table:
    """A Parquet table. An index that pandas stored is offered as a column."""
    with needs("parquet", "Reading Parquet files"):
        import pyarrow.parquet as parquet
    with path.open("rb") as file:
        cells = parquet.read_table(file).to_pandas()
    names = [f"x{name}" if isinstance(name, int) else name for name in cells.columns]
    cells = named(cells, names)
    if not any(cells.index.names):
        return Table(cells.reset_index(drop=True))
    return Table(cells.reset_index(), tuple(cells.columns))


def read_ply(path: Path) -> Table:
    """The vertices of a PLY cloud or mesh."""
    with needs("ply", "Reading PLY files"):
        from trimesh.exchange.ply import load_ply
    with path.open("rb") as file:
        vertex = load_ply(file, fix_texture=False, skip_materials=True)["metadata"]["_ply_raw"]["vertex"]
    fields = {name: vertex["data"][name] for name in vertex["properties"]} if vertex["length"] else {}
    return _scan(fields, vertex["length"])


def read_pcd(path: Path) -> Table:
    """A cloud of the Point Cloud Library."""
    with needs("pcd", "Reading PCD files"):
        import pypcd4
    cloud = pypcd4.PointCloud.from_path(path)
    return _scan({name: cloud.pc_data[name] for name in cloud.fields}, cloud.metadata.points)


def read_las(path: Path) -> Table:
    """A LAS or LAZ scan, with its scale and offset applied."""
    with needs("las", "Reading LAS files"):
        import laspy
    with laspy.open(path) as reader:
        count, scan = reader.header.point_count, reader.read()
    others = [name for name in scan.point_format.dimension_names if name not in ("X", "Y", "Z")]
    return _scan({name: scan[name] for name in ("x", "y", "z", *others)}, count)


def _scan(fields: Mapping[str, Any], count: int) -> Table:
    columns = {name: _native(np.asarray(field).reshape(-1)) for name, field in fields.items()}
    cells = pd.DataFrame({name: column for name, column in columns.items() if len(column) == count})
    if any(len(column) != count for name, column in columns.items() if name in ("x", "y", "z")):
        raise ValueError(f"its header announces {count:,} points, and it holds {len(columns['x']):,}.")
    return Table(cells, tuple(name for name in cells if name.lower() in ("x", "y", "z")) or None)


def _native(array: np.ndarray) -> np.ndarray:
    """The array in this machine's byte order, which pandas needs."""
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _cells(array: np.ndarray, transpose: bool | None) -> pd.DataFrame:
    if array.dtype.names and array.ndim == 1:
        return named(pd.DataFrame(_native(array)), array.dtype.names)
    if array.ndim not in (1, 2):
        raise ValueError(f"the array has shape {array.shape}, and points are a table: (points, coordinates).")
    return upright(pd.DataFrame(_native(array)), transpose)


def _leaves(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    for name, content in variables.items():
        if name.startswith(("__", "#")):  # The format's own bookkeeping.
            continue
        if isinstance(content, Mapping):
            yield from _leaves(content, f"{prefix}{name}.")
        else:
            yield prefix + name, np.asarray(content, dtype=object if isinstance(content, list) else None)


def _from_variables(arrays: Mapping[str, np.ndarray], variable: str | None, transpose: bool | None) -> Table:
    """The one matrix among the variables, with the vectors that are as long as it offered as further columns."""
    inventory = ", ".join(f"{name!r} {array.shape}" for name, array in arrays.items()) or "none"
    if variable is not None and variable not in arrays:
        raise ValueError(f"it has no variable {variable!r}. Its variables are {inventory}.")
    vectors = {
        name: array.ravel()
        for name, array in arrays.items()
        if 1 < array.size == max(array.shape, default=0) and not array.dtype.names
    }
    matrices = [
        name for name, array in arrays.items() if name not in vectors and array.size > 1 and array.dtype.kind in "iufcV"
    ]
    chosen = matrices if variable is None else [variable]
    if len(chosen) == 1:
        cells = _cells(arrays[chosen[0]], transpose)
        count = len(cells)
    elif not chosen and len(lengths := {len(vector) for vector in vectors.values()}) == 1:
        cells, count = pd.DataFrame(), lengths.pop()
    else:
        raise ValueError(f"set the option 'variable' to the one that holds the points. Its variables are {inventory}.")

    further = {name: _native(vector) for name, vector in vectors.items() if len(vector) == count and name not in chosen}
    if variable is None and (unused := [name for name in arrays if name not in (*chosen, *further)]):
        warn(f"Left out the variables {listed(unused)}. The option 'variable' chooses.")
    joined = pd.concat([cells, pd.DataFrame(further)], axis="columns")
    joined = named(joined, list(joined.columns))
    return Table(joined, tuple(joined.columns[: cells.shape[1]]) if chosen and further else None)
