"""Files of named arrays: NumPy, MATLAB and HDF5."""

from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from ..extras import needs
from .table import Table, is_transposed, listed, named, native, warn

MATLAB_NUMBERS = {
    b"double",
    b"single",
    *(f"{sign}int{bits}".encode() for sign in ("", "u") for bits in (8, 16, 32, 64)),
}


def read_numpy(file: BinaryIO, *, variable: str | None = None, transpose: bool | None = None) -> Table:
    """An NPY array or an NPZ archive. Arrays of Python objects are refused, since they would be unpickled."""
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


def read_matlab(file: BinaryIO, *, variable: str | None = None, transpose: bool | None = None) -> Table:
    """A MAT file. The fields of a structure are variables too, named ``structure.field``."""
    from scipy.io import matlab

    if matlab.matfile_version(file)[0] < 2:
        masks = {name for name, _, kind in matlab.whosmat(file) if kind == "logical"}
        leaves = _leaves(matlab.loadmat(file, simplify_cells=True))
        return _from_variables(
            {name: a.astype(bool) if name in masks and a.ndim else a for name, a in leaves}, variable, transpose
        )
    with needs("hdf5", "Reading MATLAB 7.3 files"):
        import h5py
    with h5py.File(file) as content:
        stored = {name.replace("/", "."): item for name, item in _datasets(content).items() if not name.startswith("#")}
        return _from_variables({name: _matlab_array(item) for name, item in stored.items()}, variable, transpose)


def read_hdf5(file: BinaryIO, *, variable: str | None = None, transpose: bool | None = None) -> Table:
    """An HDF5 file, whose datasets are its variables, named ``group/dataset``. Only those that are used are read."""
    with needs("hdf5", "Reading HDF5 files"):
        import h5py
    with h5py.File(file) as content:
        datasets = _datasets(content)
        if any("pandas_type" in dataset.parent.attrs for dataset in datasets.values()):
            raise ValueError("it has pandas' own layout, which needs unpickling. Open it with pandas.read_hdf.")
        return _from_variables(datasets, variable and variable.lstrip("/"), transpose)


def _datasets(content: Any) -> dict[str, Any]:
    items: dict[str, Any] = {}
    content.visititems(items.__setitem__)
    return {name: item for name, item in items.items() if getattr(item, "shape", None) is not None}


def _matlab_array(dataset: Any) -> np.ndarray:
    """A variable of version 7.3, which is HDF5 with the axes in reverse and text, masks and objects as integers."""
    kind = np.bytes_(dataset.attrs.get("MATLAB_class", "double"))
    is_array = not (dataset.attrs.get("MATLAB_empty") or "MATLAB_sparse" in dataset.parent.attrs)
    if not (is_array and (kind in MATLAB_NUMBERS or kind == b"logical")):
        return np.array(None)
    array = dataset[...].T.squeeze()
    if array.dtype.names:
        return array["real"] + 1j * array["imag"]
    return array.astype(bool) if kind == b"logical" else array


def _leaves(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    for name, content in variables.items():
        if name.startswith("__"):  # The format's own bookkeeping.
            continue
        if isinstance(content, Mapping):
            yield from _leaves(content, f"{prefix}{name}.")
        else:
            yield prefix + name, np.asarray(content, dtype=object if isinstance(content, list) else None)


def _loaded(stored: Any) -> np.ndarray:
    """An array or a dataset in memory, with NaN for the value that the dataset says means no data."""
    array, fill = native(np.asarray(stored)), getattr(stored, "attrs", {}).get("_FillValue")
    return array if fill is None or array.dtype.kind not in "iuf" else np.where(array == fill, np.nan, array)


def _cells(array: np.ndarray, transpose: bool | None) -> pd.DataFrame:
    if array.dtype.names and array.ndim == 1:
        return named(pd.DataFrame(native(array)), array.dtype.names)
    if array.ndim not in (1, 2):
        raise ValueError(f"the array has shape {array.shape}, and points are a table: (points, coordinates).")
    array = native(array[:, None] if array.ndim == 1 else array)
    return named(pd.DataFrame(array.T if is_transposed(array.shape, transpose) else array))


def _from_variables(arrays: Mapping[str, Any], variable: str | None, transpose: bool | None) -> Table:
    """The one matrix among the variables, with the vectors that are as long as it offered as further columns."""
    inventory = ", ".join(f"{name!r} {array.shape}" for name, array in arrays.items()) or "none"
    if variable is not None and variable not in arrays:
        raise ValueError(f"it has no variable {variable!r}. Its variables are {inventory}.")
    vectors = {
        name: array
        for name, array in arrays.items()
        if 1 < array.size == max(array.shape, default=0) and not array.dtype.names
    }
    matrices = [
        name for name, array in arrays.items() if name not in vectors and array.size > 1 and array.dtype.kind in "iufcV"
    ]
    chosen = matrices if variable is None else [variable]
    if len(chosen) == 1:
        cells = _cells(_loaded(arrays[chosen[0]]), transpose)
        count = len(cells)
    elif not chosen and len(lengths := {vector.size for vector in vectors.values()}) == 1:
        cells, count = pd.DataFrame(), lengths.pop()
    else:
        raise ValueError(f"set the option 'variable' to the one that holds the points. Its variables are {inventory}.")

    further = {
        name: _loaded(vector).ravel() for name, vector in vectors.items() if vector.size == count and name not in chosen
    }
    if variable is None and (unused := [name for name in arrays if name not in (*chosen, *further)]):
        warn(f"Left out the variables {listed(unused)}. The option 'variable' chooses.")
    joined = pd.concat([cells, pd.DataFrame(further)], axis="columns")
    joined = named(joined, list(joined.columns))
    return Table(joined, tuple(joined.columns[: cells.shape[1]]) if chosen and further else None)
