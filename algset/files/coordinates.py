"""Which columns give a point's position, and which its normal, colour, intensity or identifier."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

POSITIONS = (("x", "y", "z"), ("easting", "northing", "elevation"), ("easting", "northing", "height"))
# Any one of these groups of names beside a position makes a table a scan.
NORMALS = (("nx", "ny", "nz"), ("normalx", "normaly", "normalz"), ("xnormal", "ynormal", "znormal"))
COLOURS = (("red", "green", "blue"), ("r", "g", "b"), ("rf", "gf", "bf"), ("rgb",), ("rgba",))
INTENSITIES = (("intensity",), ("scalarintensity",), ("reflectance",), ("reflectivity",))
# The columns that come from a field of three values, such as position__0000.
VECTOR_PART = re.compile(r"(positions?|pos|points?|xyz|normals?)__000([012])$")
IDENTIFIER = re.compile(r"(?i:(.*[\W_])?id|identifier|idx|no\.|nr\.?|unnamed: 0)|.*[a-z](ID|Id)")
# Columns without names are judged by this many rows.
SAMPLE = 1000


def is_identifier(column: pd.Series) -> bool:
    """Whether a column is named as identifiers are, and holds whole numbers."""
    return bool(
        IDENTIFIER.fullmatch(str(column.name)) and (pd.to_numeric(column, errors="coerce").dropna() % 1 == 0).all()
    )


def named_coordinates(names: Sequence[str]) -> list[str]:
    """Of these numeric columns, the position if the others' names show them to be a scan's, and else all."""
    attributes, positions = _groups(names, NORMALS + COLOURS + INTENSITIES), _groups(names, POSITIONS)
    if positions and attributes:
        return positions[0]
    rest = [name for name in names if not any(name in group for group in attributes)]
    return rest if len(rest) >= 3 and _groups(names, NORMALS) else list(names)


def axis_order(names: Sequence[str]) -> list[int]:
    """For each of x, y and z, the position of its column. Columns that are not named after axes keep their order.

    Of two columns, the axis that is lacking gets the position 2.

    >>> axis_order(["y", "x", "z"]), axis_order(["X (mm)", "Z (mm)"]), axis_order(["b", "a"])
    ([1, 0, 2], [0, 2, 1], [0, 1, 2])
    """
    meanings = [_meaning(name) for name in names]
    for axes in POSITIONS:
        if len(set(meanings) & set(axes)) == len(names) > 0:
            return [meanings.index(axis) if axis in meanings else 2 for axis in axes]
    return [0, 1, 2]


def _groups(names: Sequence[str], groups: Sequence[tuple[str, ...]]) -> list[list[str]]:
    """The columns of each group that is whole among the names."""
    meanings = {name: _meaning(name) for name in names}
    present = set(meanings.values())
    return [[name for name in names if meanings[name] in group] for group in groups if set(group) <= present]


def _meaning(name: str) -> str:
    """A name without its case, its unit and the groups that it lies in: "X (mm)", "x_m" and "scan/x" all mean x."""
    name = re.sub(r"[\[(].*|[ _][cm]?m$", "", name.lower())
    name = VECTOR_PART.sub(lambda found: f"{found[1]}.{'xyz'[int(found[2])]}", name)
    path = [re.sub(r"[\W_]", "", part) for part in re.split(r"[/.]", name)]
    # The x of a group "normals" is no position.
    return f"n{path[-1]}" if path[-2:-1] in (["normal"], ["normals"]) else path[-1]


def offered(cells: pd.DataFrame, has_names: bool, scan: bool) -> list[str]:
    """The columns of a text file that may be coordinates.

    In a ``scan`` format they are x, y and z, or without names the first three of numbers, after any running number. In
    another file without names they are the first three if the rest are normals or colours, and at most an intensity.
    """
    if has_names:
        return next(iter(_groups(list(cells), POSITIONS) if scan else ()), list(cells))
    if not (scan or 6 <= cells.shape[1] <= 10):
        return list(cells)
    sample = cells.iloc[:: len(cells) // SAMPLE + 1].apply(pd.to_numeric, errors="coerce").dropna(axis=1, how="all")
    names, top = list(sample), sample.replace([np.inf, -np.inf], np.nan).dropna().to_numpy()
    if scan:
        is_numbered = (
            len(names) > 3 and len(cells) > 2 and _counts(cells[names[0]]) and (top[:, 1:4] % 1).any(axis=0).all()
        )
        return names[1:4] if is_numbered else names[:3]
    position, others = top[:, :3], top[:, 3:]
    is_scan = len(top) and others.shape[1] >= 3 and not _is_attribute(position) and _are_attributes(others, spare=1)
    return names[:3] if is_scan else list(cells)


def _counts(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and bool((np.diff(column) == 1).all())


def _are_attributes(columns: np.ndarray, spare: int) -> bool:
    """Whether the columns fall into normals and colours, and at most ``spare`` single ones."""
    if columns.shape[1] <= spare:
        return True
    if columns.shape[1] >= 3 and _is_attribute(columns[:, :3]) and _are_attributes(columns[:, 3:], spare):
        return True
    return spare > 0 and _are_attributes(columns[:, 1:], spare - 1)


def _is_attribute(triples: np.ndarray) -> bool:
    lengths = np.linalg.norm(triples, axis=1)
    is_normal = lengths.any() and (np.abs(lengths[lengths > 0] - 1) < 0.01).all()
    return bool(is_normal or (np.isin(triples, np.arange(256)).all() and triples.max() > 31))
