"""The container of a saved result: an uncompressed ZIP of one JSON document and the NPY arrays that it names."""

import io
import json
import math
import re
import zipfile
from decimal import Decimal
from fractions import Fraction
from typing import Any, BinaryIO

import numpy as np

Fields = dict[str, Any]

POSITIVE = float(np.finfo(float).smallest_subnormal)
DOCUMENT = "algset.json"
DECIMAL = re.compile(r"-?[0-9]{1,4000}(\.[0-9]{1,4000})?(E[-+][0-9]{1,4})?")
FRACTION = re.compile(r"-?[0-9]+(/[1-9][0-9]*)?")


def write_archive(file: BinaryIO, document: Fields) -> None:
    """Write a document of plain values and arrays. Each array becomes a member, which the document names."""
    arrays: dict[int, tuple[str, np.ndarray]] = {}

    def plain(value: np.ndarray | np.generic) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        return arrays.setdefault(id(value), (f"{len(arrays)}.npy", value))[0]

    # A bare ZipInfo has a fixed date, so that one result gives one file.
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(DOCUMENT), json.dumps(document, default=plain, indent=1))
        for name, array in arrays.values():
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                stored = np.asarray(array).astype("<f8" if array.dtype.kind == "f" else "<i8", copy=False)
                np.lib.format.write_array(member, stored, version=(1, 0), allow_pickle=False)


def is_archive(file: BinaryIO) -> bool:
    """Return whether a file starts with the header of the document. It may be cut short after that."""
    start = file.read(30 + len(DOCUMENT))
    return start.startswith(b"PK\x03\x04") and start.endswith(DOCUMENT.encode())


class Archive:
    """An open container. Nothing in it is compressed, so it never takes much more memory than it does disk."""

    def __init__(self, file: BinaryIO) -> None:
        self._zip = zipfile.ZipFile(file)
        self._arrays: dict[str, np.ndarray] = {}
        if DOCUMENT not in self._zip.namelist():
            raise ValueError("it is not a result saved by algset. To open a file of points, use read_points.")
        members = self._zip.infolist()
        if any(member.compress_type != zipfile.ZIP_STORED or member.flag_bits & 1 for member in members):
            raise ValueError("it has been compressed or encrypted since algset saved it.")
        if sum(member.file_size for member in members) > file.seek(0, io.SEEK_END):
            raise zipfile.BadZipFile("it announces more data than it holds")

    def document(self) -> "Record":
        document = Record(json.loads(self._zip.read(DOCUMENT)), self, "")
        self.version = document["version"].whole(1)
        return document

    def array(self, name: str) -> np.ndarray | None:
        """Return a member's array; None if it is absent, of a foreign type, or of another size than it announces."""
        if name not in self._arrays and name in self._zip.NameToInfo and name.endswith(".npy"):
            content = io.BytesIO(self._zip.read(name))
            np.lib.format.read_magic(content)
            shape, _, dtype = np.lib.format.read_array_header_1_0(content)
            if dtype.str in ("<f8", "<i8") and content.tell() + 8 * math.prod(shape) == len(content.getbuffer()):
                content.seek(0)
                self._arrays[name] = np.lib.format.read_array(content, allow_pickle=False)
        return self._arrays.get(name)


class Record:
    """A JSON value whose every reading is checked. A failed check names the value's place in the document."""

    def __init__(self, value: Any, archive: Archive, place: str) -> None:
        self.value, self._archive, self._place = value, archive, place

    def __getitem__(self, key: str) -> "Record":
        self.require(self.has(key), f"an object with the field {key!r}")
        return Record(self.value[key], self._archive, f"{self._place}.{key}".lstrip("."))

    def has(self, key: str) -> bool:
        """Return whether the value is an object with this field."""
        return isinstance(self.value, dict) and key in self.value

    def since(self, version: int, key: str, before: Any = None) -> "Record":
        """Return a field that was added in a version of the format or, from an earlier file, the value ``before``."""
        return self[key] if self._archive.version >= version else Record(before, self._archive, key)

    def require(self, condition: Any, expected: str) -> None:
        if not condition:
            raise ValueError(f"it is inconsistent: {self._place or 'the document'} should be {expected}.")

    def items(self, count: int | None = None) -> list["Record"]:
        self.require(isinstance(self.value, list), "a list")
        self.require(count in (None, len(self.value)), f"a list of {count}")
        return [Record(item, self._archive, f"{self._place}[{index}]") for index, item in enumerate(self.value)]

    def text(self) -> str:
        self.require(isinstance(self.value, str), "text")
        return self.value

    def flag(self) -> bool:
        self.require(isinstance(self.value, bool), "true or false")
        return self.value

    def decimal(self) -> Decimal:
        self.require(DECIMAL.fullmatch(self.text()), "a decimal number")
        return Decimal(self.value)

    def integer(self) -> int:
        """Return an integer of any size that is written as text."""
        self.require(self.fraction().denominator == 1, "an integer")
        return int(self.fraction())

    def fraction(self) -> Fraction:
        self.require(FRACTION.fullmatch(self.text()), "a fraction")
        return Fraction(self.value)

    def texts(self) -> tuple[str, ...]:
        return tuple(item.text() for item in self.items())

    def whole(self, least: int = 0, most: int = 2**63) -> int:
        self.require(type(self.value) is int and least <= self.value <= most, f"an integer from {least} to {most}")
        return self.value

    def real(self, least: float = -math.inf) -> float:
        self.require(type(self.value) in (int, float) and self.value >= least, f"a number of at least {least:g}")
        return float(self.value)

    def floats(self, *shape: int | None, least: float = -math.inf) -> np.ndarray:
        """Return a finite array of this shape, in which None stands for any length."""
        array = self._array("f", shape)
        self.require(np.isfinite(array).all(), "finite")
        self.require((array >= least).all(), f"at least {least:g}")
        return array.astype(float, copy=False)

    def measurements(self, *shape: int | None) -> np.ndarray | float:
        """Return an array of this shape, or with none a number. It may be infinite, as an unbounded error is."""
        return self._array("f", shape) if shape else self.real()

    def integers(self, least: int, most: int) -> np.ndarray:
        array = self._array("i", (None,))
        self.require(((least <= array) & (array <= most)).all(), f"from {least} to {most}")
        return array.astype(np.intp, copy=False)

    def _array(self, kind: str, shape: tuple[int | None, ...]) -> np.ndarray:
        array = self._archive.array(self.text())
        self.require(array is not None, "the name of a whole array in the file")
        assert array is not None
        self.require(array.dtype.kind == kind, "floats" if kind == "f" else "integers")
        fits = array.ndim == len(shape) and all(n in (None, m) for n, m in zip(shape, array.shape, strict=True))
        self.require(fits, f"of shape {shape}, not {array.shape}".replace("None", "any"))
        return array
