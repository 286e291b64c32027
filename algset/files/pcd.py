"""Clouds of the Point Cloud Library."""

import struct
from typing import BinaryIO

import numpy as np

from ..extras import needs
from .scans import read_at_most, scan_table, text_columns
from .table import Table

PADDING = "_"


def read_pcd(file: BinaryIO) -> Table:
    """A PCD file of any version. What its header omits has the library's default: one 32-bit float for a field."""
    header = _header(file)
    names = header.get("FIELDS") or header["COLUMNS"]
    kinds, sizes, counts = (
        header.get(key, [word] * len(names)) for key, word in [("TYPE", "F"), ("SIZE", "4"), ("COUNT", "1")]
    )
    fields = [
        (name, np.dtype((f"<{kind.lower()}{size}", (int(count),))))
        for name, kind, size, count in zip(names, kinds, sizes, counts, strict=True)
        if int(count)
    ]
    points = (
        int(header["POINTS"][0]) if "POINTS" in header else int(header["WIDTH"][0]) * int(header.get("HEIGHT", "1")[0])
    )
    match header["DATA"][0].lower():
        case "ascii":
            columns = text_columns(filter(bytes.strip, file), [dtype.shape[0] for _, dtype in fields])
        case "binary":
            record = np.dtype([("", dtype) for _, dtype in fields])
            content = read_at_most(file, points * record.itemsize)
            columns = [
                np.frombuffer(content, record, len(content) // record.itemsize)[name] for name in record.names or ()
            ]
        case "binary_compressed":
            fields, columns = _decompressed(file, fields, points)
        case other:
            raise ValueError(f"its data are stored as {other!r}, which is no layout of PCD.")
    return scan_table(
        ((name, column) for (name, _), column in zip(fields, columns, strict=True) if name != PADDING), points
    )


def _header(file: BinaryIO) -> dict[str, list[str]]:
    header = {}
    for key, *words in filter(None, (line.decode(errors="replace").split() for line in file)):
        header[key.upper()] = words
        if "DATA" in header:
            return header
    raise ValueError("it is not a PCD file: no line starts with DATA.")


def _decompressed(
    file: BinaryIO, fields: list[tuple[str, np.dtype]], points: int
) -> tuple[list[tuple[str, np.dtype]], list[np.ndarray]]:
    """The fields that are stored, and their values. Each field is one block, with a point's values side by side."""
    with needs("pcd", "Reading compressed PCD files"):
        import lzf
    packed, size = struct.unpack("<II", file.read(8))
    if size < points * sum(dtype.itemsize for _, dtype in fields):  # PCL's own writer drops the padding.
        fields = [(name, dtype) for name, dtype in fields if name != PADDING]
    starts = np.cumsum([0] + [points * dtype.itemsize for _, dtype in fields])
    content = lzf.decompress(bytes(read_at_most(file, packed)), size) if 0 < size == starts[-1] else b""
    if content is None or len(content) != starts[-1]:
        raise ValueError(f"its header announces {points:,} points, and its data are of another size.")
    return fields, [
        np.frombuffer(content, dtype, points, start) for (_, dtype), start in zip(fields, starts, strict=False)
    ]
