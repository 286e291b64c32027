"""Parquet files, and the folders of them that Dask and Spark write."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from ..extras import needs
from .table import Table, field_columns, from_columns, listed, named, warn


def read_parquet(source: BinaryIO | Path) -> Table:
    """Read a Parquet table. An index that pandas stored, and the keys of a folder's partitions, are no coordinates."""
    with needs("parquet", "Reading Parquet files"):
        import pyarrow.parquet as parquet
    parts = list(_folder(source)) if isinstance(source, Path) else [_part(parquet.read_table(source), {})]
    parts = [part for part in parts if len(part.cells)] or parts
    # Each part has its own types and columns, and pandas widens the types to hold them all.
    cells = pd.concat([part.cells for part in parts], ignore_index=True)
    lacking = [name for name in cells if not all(name in part.cells for part in parts)]
    if lacking:
        warn(f"Some parts lack the columns {listed(lacking)}, which are missing values in their rows.")
    offered = {name for part in parts for name in part.coordinates or ()}
    return Table(cells).offering(name for name in cells if name in offered)


def _folder(folder: Path) -> Iterator[Table]:
    from pyarrow import dataset, parquet

    # Names that start with _ or . are the writer's bookkeeping.
    base = folder.resolve()
    files = [path for path in base.rglob("*") if not any(part[0] in "_." for part in path.relative_to(base).parts)]
    found = [
        path.as_posix() for path in files if path.is_file() and path.suffix.lower() in (".parquet", ".parq", ".pq", "")
    ]
    # Rows keep their order, so part.2 comes before part.10.
    paths = sorted(found, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
    if not paths:
        raise ValueError("it is a folder without Parquet files.")
    whole = dataset.dataset(paths, format="parquet", partitioning="hive", partition_base_dir=base.as_posix())
    for fragment in whole.get_fragments():
        with parquet.ParquetFile(fragment.path) as file:
            yield _part(file.read(), dataset.get_partition_keys(fragment.partition_expression))


def _part(stored: Any, keys: dict[str, object]) -> Table:
    """The table of one file, with the ``keys`` of its partition as further columns."""
    import pyarrow

    while any(map(pyarrow.types.is_struct, stored.schema.types)):
        stored = stored.flatten()
    frame = stored.to_pandas(integer_object_nulls=True)
    frame = named(frame, [f"x{name}" if isinstance(name, int) else name for name in frame.columns])
    own = [pair for name, column in frame.items() for pair in _spread(name, column.reset_index(drop=True))]
    levels = [name for name in frame.index.names if name not in (None, "__null_dask_index__", *frame.columns)]
    index = [(name, frame.index.get_level_values(name)) for name in levels]
    further = [(name, [value] * len(frame)) for name, value in keys.items() if name not in (*frame.columns, *levels)]
    cells = from_columns([*index, *own, *further])
    return Table(cells).offering(cells.columns[len(index) : len(index) + len(own)])


def _spread(name: str, column: pd.Series) -> list[tuple[str, Any]]:
    """A column of equally long lists of numbers as one column for each place in them, and any other as it is."""
    lists = column.dropna() if column.dtype == object else column.iloc[:0]
    is_numeric = len(lists) and isinstance(lists.iloc[0], np.ndarray) and lists.iloc[0].dtype.kind in "iuf"
    if not is_numeric or lists.map(len).nunique() > 1 or not len(lists.iloc[0]):
        return [(name, column)]
    places = field_columns(name, np.stack(lists.tolist()))
    return [(place, pd.Series(values, lists.index).reindex(column.index)) for place, values in places]
