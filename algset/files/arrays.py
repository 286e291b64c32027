"""Files of named arrays: NumPy, MATLAB and HDF5."""

import warnings
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from ..extras import needs
from .table import Table, field_columns, from_columns, is_transposed, listed, named, native, warn

MATLAB_NUMBERS = {
    b"double",
    b"single",
    *(f"{sign}int{bits}".encode() for sign in ("", "u") for bits in (8, 16, 32, 64)),
}
# The attributes by which the CF conventions pack numbers, and those by which they mark missing ones.
SCALES = ("scale_factor", "add_offset")
LIMITS = ("_FillValue", "missing_value", "valid_range", "valid_min", "valid_max")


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
        return _from_variables(_matlab_variables(file), variable, transpose)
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
    datasets = {name: item for name, item in items.items() if getattr(item, "shape", None) is not None}
    # NetCDF stores a dimension without values as a dataset of zeros.
    return {name: item for name, item in datasets.items() if "not a netCDF variable" not in str(item.attrs.get("NAME"))}


def _matlab_variables(file: BinaryIO) -> dict[str, np.ndarray]:
    """The variables of a MAT file before version 7.3, which stores logical arrays as bytes."""
    from scipy.io import loadmat

    stored = dict(_leaves(loadmat(file, simplify_cells=True)))
    if all(array.dtype != np.uint8 for array in stored.values()):
        return stored
    # Only mat_dtype tells logical arrays from bytes. It also drops imaginary parts, so nothing else is taken from it.
    with warnings.catch_warnings(action="ignore", category=np.exceptions.ComplexWarning):
        typed = _leaves(loadmat(file, simplify_cells=True, mat_dtype=True))
        return stored | {name: array for name, array in typed if array.dtype == bool}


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
    """An array or an HDF5 dataset in memory. A dataset is unpacked by the CF conventions, with NaN for no data."""
    array, attributes = native(np.asarray(stored)), getattr(stored, "attrs", {})
    packing = {name: attributes[name] for name in (*SCALES, *LIMITS, "_Unsigned") if name in attributes}
    if not packing or array.dtype.kind not in "iuf":
        return array
    with needs("hdf5", "Reading packed HDF5 datasets"):
        import xarray
    for name, value in packing.items():
        if name in SCALES:  # In single precision they would have the values unpacked in single precision too.
            if np.size(value) != 1:
                raise ValueError(f"{name} of {stored.name!r} has {np.size(value)} values, and it must have one.")
            packing[name] = np.asarray(value, float)
        elif name == "_Unsigned":
            packing[name] = np.bytes_(value).decode()
        elif array.dtype.kind == "f":  # 1e20 in single precision differs from 1e20 in double precision.
            packing[name] = np.asarray(value, array.dtype)
    packed = xarray.Dataset({"values": ([f"axis{axis}" for axis in range(array.ndim)], array, packing)})
    with warnings.catch_warnings(action="ignore", category=xarray.SerializationWarning):
        values = xarray.decode_cf(packed)["values"].to_numpy()
    # xarray leaves the valid range, which is stated in packed values, to its user.
    low, high = packing.get("valid_range", (packing.get("valid_min", -np.inf), packing.get("valid_max", np.inf)))
    is_invalid = (array < low) | (array > high)
    return np.where(is_invalid, np.nan, values) if is_invalid.any() and "_Unsigned" not in packing else values


def _cells(array: np.ndarray, transpose: bool | None) -> pd.DataFrame:
    if array.dtype.names and array.size == max(array.shape, default=1):
        array = array.ravel()
        return from_columns(field_columns("", array))
    if array.ndim not in (1, 2):
        raise ValueError(f"the array has shape {array.shape}, and points are a table: (points, coordinates).")
    array = native(array[:, None] if array.ndim == 1 else array)
    return named(pd.DataFrame(array.T if is_transposed(array.shape, transpose) else array))


def _from_variables(arrays: Mapping[str, Any], variable: str | None, transpose: bool | None) -> Table:
    """The one matrix among the variables, with the vectors that are as long as it offered as further columns.

    ``variable`` names that matrix, or else a group or structure to which the search is confined.
    """
    inventory = ", ".join(f"{name!r} {array.shape}" for name, array in arrays.items()) or "none"
    if variable is not None and variable not in arrays:
        members = {name: array for name, array in arrays.items() if name.startswith((f"{variable}/", f"{variable}."))}
        if not members:
            raise ValueError(f"it has no variable {variable!r}. Its variables are {inventory}.")
        return _from_variables(members, None, transpose)
    vectors = {
        name: array
        for name, array in arrays.items()
        if 1 < array.size == max(array.shape, default=0) and not array.dtype.names
    }
    matrices = [
        name for name, array in arrays.items() if name not in vectors and array.size > 1 and array.dtype.kind in "iufcV"
    ]
    chosen = matrices if variable is None else [variable]
    lengths = {vector.size for vector in vectors.values()}
    if len(chosen) == 1:
        cells = _cells(_loaded(arrays[chosen[0]]), transpose)
        count = len(cells)
    elif not chosen and len(lengths) == 1:
        cells, count = pd.DataFrame(), lengths.pop()
    else:
        raise ValueError(f"set the option 'variable' to the one that holds the points. Its variables are {inventory}.")

    further = {
        name: _loaded(vector).ravel() for name, vector in vectors.items() if vector.size == count and name not in chosen
    }
    unused = [name for name in arrays if name not in (*chosen, *further)]
    if variable is None and unused:
        warn(f"Left out the variables {listed(unused)}. The option 'variable' chooses.")
    joined = pd.concat([cells, pd.DataFrame(further)], axis="columns")
    joined = named(joined, list(joined.columns))
    return Table(joined, tuple(joined.columns[: cells.shape[1]]) if chosen and further else None)
