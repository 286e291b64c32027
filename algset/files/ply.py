"""The vertices of a PLY file. Whatever follows them, such as faces or a range grid, is never read."""

from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO, NamedTuple

import numpy as np

from .scans import read_at_most, scan_table, text_columns
from .table import Table

ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
# The format's other names of types, such as float32, are NumPy's too.
TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4"}


class Property(NamedTuple):
    """A field of an element. A list has the type of its ``length`` too."""

    name: str
    dtype: np.dtype
    length: np.dtype | None


def read_ply(file: BinaryIO) -> Table:
    order, elements = _header(file)
    for name, size, properties in elements:
        records = (_binary if order else _ascii)(file, size, properties)
        if name == "vertex":
            scalars = [field.name for field in properties if field.length is None]
            return scan_table(zip(scalars, records, strict=True), size)
    raise ValueError("it has no element 'vertex'.")


def _header(file: BinaryIO) -> tuple[str, list[tuple[str, int, list[Property]]]]:
    """The byte order, which is blank for text, and each element's name, size and properties."""
    if file.readline(9).strip().lower() != b"ply":
        raise ValueError("it is not a PLY file.")
    order, elements = "", list[tuple[str, int, list[Property]]]()
    for line in file:
        match line.decode(errors="replace").split():
            case ["format", layout, *_]:
                order = ORDERS[layout]
            case ["element", name, size]:
                elements.append((name, int(size), []))
            case ["property", "list", length, kind, name]:
                elements[-1][2].append(Property(name, _dtype(kind, order), _dtype(length, order)))
            case ["property", kind, *words]:
                elements[-1][2].append(Property(" ".join(words), _dtype(kind, order), None))
            case ["end_header"]:
                return order, elements
    raise ValueError("its header has no end.")


def _dtype(name: str, order: str) -> np.dtype:
    return np.dtype(TYPES.get(name, name)).newbyteorder(">" if order == ">" else "<")


def _binary(file: BinaryIO, size: int, properties: list[Property]) -> list[np.ndarray]:
    """A column for each property that is no list."""
    record = np.dtype([("", field.dtype) for field in properties if field.length is None])
    if all(field.length is None for field in properties):
        content = read_at_most(file, size * record.itemsize)
    else:
        content = bytearray()
        for _ in range(size):
            for field in properties:
                if field.length is None:
                    content += file.read(field.dtype.itemsize)
                else:
                    (length,) = np.frombuffer(file.read(field.length.itemsize), field.length)
                    file.seek(int(length) * field.dtype.itemsize, 1)
    return [np.frombuffer(content, record, len(content) // record.itemsize)[name] for name in record.names or ()]


def _ascii(file: BinaryIO, size: int, properties: list[Property]) -> list[np.ndarray]:
    lines: Iterator[bytes] = islice(filter(bytes.strip, file), size)
    scalars = [field for field in properties if field.length is None]
    if len(scalars) < len(properties):
        lines = iter([_without_lists(line.split(), properties) for line in lines])
    return text_columns(lines, [1] * len(scalars)) if scalars else []


def _without_lists(words: list[bytes], properties: list[Property]) -> bytes:
    kept, position = [], 0
    for field in properties:
        kept += [words[position]] if field.length is None else []
        position += 1 if field.length is None else 1 + int(words[position])
    return b" ".join(kept)
