"""Laser scans and meshes: LAS, and the vertices of OBJ, STL and OFF."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import BinaryIO

import numpy as np
import pandas as pd

from ..extras import needs
from .table import Table, field_columns, from_columns, warn


def scan_table(fields: Iterable[tuple[str, np.ndarray]], count: int) -> Table:
    """A table of the fields of ``count`` points, whose coordinates are x, y and z."""
    columns: list[tuple[str, np.ndarray]] = []
    for name, field in fields:
        if len(field) != count:
            raise ValueError(f"its header announces {count:,} points, and it holds {len(field):,}.")
        columns += field_columns(name, field)
    cells = from_columns(columns)
    return Table(cells).offering(name for name in cells if name.lower() in ("x", "y", "z"))


def read_at_most(file: BinaryIO, size: int) -> bytearray:
    """That many bytes, or all that are left. It reads in steps, since a damaged header may announce any size."""
    content = bytearray()
    while len(content) < size:
        more = file.read(min(size - len(content), 2**24))
        if not more:
            break
        content += more
    return content


def text_columns(lines: Iterator[bytes], widths: list[int]) -> list[np.ndarray]:
    """The numbers on the lines, as fields of these many values each."""
    first = next(lines, None)
    values = np.loadtxt(chain([first], lines), ndmin=2) if first else np.empty((0, sum(widths)))
    if values.shape[1] != sum(widths):
        raise ValueError(
            f"its header announces {sum(widths)} values for a point, and its lines have {values.shape[1]}."
        )
    return np.split(values, np.cumsum(widths[:-1], dtype=int), axis=1)


def read_las(file: BinaryIO) -> Table:
    """A LAS or LAZ scan, with its scales and offsets applied. Withheld points and no-data values are NaN."""
    with needs("las", "Reading LAS files"):
        import laspy
    with laspy.open(file) as reader:
        count, scan = reader.header.point_count, reader.read()
    others = [name for name in scan.point_format.dimension_names if name not in ("X", "Y", "Z")]
    fields = {name: np.asarray(scan[name]) for name in ("x", "y", "z", *others)}
    for record in scan.header.vlrs.get("ExtraBytesVlr"):
        for extra in record.extra_bytes_structs:
            name = extra.format_name()
            # Type 0 is undocumented bytes. Their number stands where other types have the flag for a no-data value.
            if extra.data_type != 0 and extra.no_data is not None and name in fields:
                fields[name] = np.where(scan.points.array[name] == extra.no_data, np.nan, fields[name])
    table, withheld = scan_table(fields.items(), count), fields["withheld"].astype(bool)
    if withheld.any():
        warn(f"The file marks {withheld.sum():,} points as withheld. Their rows are NaN.")
    return replace(table, withheld=withheld)


def read_obj(file: BinaryIO) -> Table:
    """The vertices of a Wavefront mesh, each once and in the file's order, which mesh libraries do not keep."""
    with io.TextIOWrapper(file, "utf-8-sig", errors="replace") as text:
        return _listed([line.lstrip()[2:] for line in text if line.lstrip().startswith(("v ", "v\t"))])


def read_off(file: BinaryIO) -> Table:
    """The vertices of an OFF mesh. Its faces, which trimesh refuses if they have five corners, are never read."""
    with io.TextIOWrapper(file, "utf-8-sig", errors="replace") as text:
        lines = filter(None, (line.partition("#")[0].strip() for line in text))
        keyword = re.fullmatch(r"(?:ST)?C?N?OFF([\d\s]*)", next(lines, ""))
        if not keyword:
            raise ValueError("it is not a text OFF file of points in three dimensions.")
        count = int((keyword[1] or next(lines)).split()[0])
        return _listed(list(islice(lines, count)), count)


def read_stl(file: BinaryIO) -> Table:
    """The corners of an STL mesh. The file repeats each for every triangle that has it; here it comes once."""
    with needs("mesh", "Reading STL files"):
        from trimesh.exchange.stl import load_stl
    mesh = load_stl(file)
    solids = [solid["vertices"] for solid in (mesh["geometry"].values() if "geometry" in mesh else [mesh])]
    if not solids:
        raise ValueError("it holds no triangles, or is cut short.")
    corners = pd.DataFrame(np.concatenate(solids), columns=["x", "y", "z"])
    return Table(corners.drop_duplicates(ignore_index=True))


def _listed(lines: list[str], count: int | None = None) -> Table:
    """The vertices whose x, y and z start these lines."""
    vertices = np.loadtxt(lines, usecols=(0, 1, 2), ndmin=2) if lines else np.empty((0, 3))
    return scan_table(zip("xyz", vertices.T, strict=True), len(lines) if count is None else count)
