"""Which columns give a point's position, and which its normal, colour, intensity or identifier."""

import re
from collections.abc import Sequence

import pandas as pd

POSITIONS = (("x", "y", "z"), ("easting", "northing", "elevation"), ("easting", "northing", "height"))
# Any one of these groups of names beside a position makes a table a scan.
NORMALS = (("nx", "ny", "nz"), ("normalx", "normaly", "normalz"), ("xnormal", "ynormal", "znormal"))
COLOURS = (("red", "green", "blue"), ("r", "g", "b"), ("rf", "gf", "bf"), ("rgb",), ("rgba",))
INTENSITIES = (("intensity",), ("scalarintensity",), ("reflectance",), ("reflectivity",))
# The columns that come from a field of three values, such as position__0000.
VECTOR_PART = re.compile(r"(positions?|pos|points?|xyz|normals?)__000([012])$")
IDENTIFIER = re.compile(r"(?i:(.*[\W_])?id|identifier|idx|no\.|nr\.?|unnamed: 0)|.*[a-z](ID|Id)")


def is_identifier(column: pd.Series) -> bool:
    """Whether a column is named as identifiers are, and holds whole numbers."""
    return bool(
        IDENTIFIER.fullmatch(str(column.name)) and (pd.to_numeric(column, errors="coerce").dropna() % 1 == 0).all()
    )


def named_coordinates(names: Sequence[str]) -> list[str]:
    """Of these numeric columns, the position if the others' names show them to be a scan's, and else all."""
    attributes, position = _groups(names, NORMALS + COLOURS + INTENSITIES), position_columns(names)
    if position and attributes:
        return position
    rest = [name for name in names if not any(name in group for group in attributes)]
    return rest if len(rest) >= 3 and _groups(names, NORMALS) else list(names)


def position_columns(names: Sequence[str]) -> list[str]:
    """The columns that are named as a position in space, such as x, y and z; none if there are no such three."""
    return next(iter(_groups(names, POSITIONS)), [])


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
