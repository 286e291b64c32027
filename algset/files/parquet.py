"""Parquet files, and the folders of them that Dask and Spark write."""

import re
from pathlib import Path
from typing import Any, BinaryIO

from ..extras import needs
from .table import Table, named


def read_parquet(source: BinaryIO | Path) -> Table:
    """A Parquet table. An index that pandas stored, and the keys of a folder's partitions, are offered as columns."""
    with needs("parquet", "Reading Parquet files"):
        import pyarrow.parquet as parquet
    stored, keys = _folder(source) if isinstance(source, Path) else (parquet.read_table(source), [])
    cells = stored.to_pandas(integer_object_nulls=True)
    cells = named(cells, [f"x{name}" if isinstance(name, int) else name for name in cells.columns])
    offered = [name for name in cells if name not in keys]
    if levels := [name for name in cells.index.names if name not in (None, "__null_dask_index__", *cells.columns)]:
        cells = cells.reset_index(levels)
    return Table(named(cells.reset_index(drop=True), list(cells.columns))).offering(offered)


def _folder(folder: Path) -> tuple[Any, list[str]]:
    from pyarrow import dataset

    # Names that start with _ or . are the writer's bookkeeping.
    base = folder.resolve()
    files = [path for path in base.rglob("*") if not any(part[0] in "_." for part in path.relative_to(base).parts)]
    found = [
        path.as_posix() for path in files if path.is_file() and path.suffix.lower() in (".parquet", ".parq", ".pq", "")
    ]
    # Rows keep their order, so part.2 comes before part.10.
    parts = sorted(found, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
    if not parts:
        raise ValueError("it is a folder without Parquet files.")
    whole = dataset.dataset(parts, format="parquet", partitioning="hive", partition_base_dir=base.as_posix())
    own = next(whole.get_fragments()).physical_schema.names
    return whole.to_table(), [name for name in whole.schema.names if name not in own]
