"""The axes of a picture. Each has a place: the columns come first, and then the three principal axes of wide data."""

from collections.abc import Sequence
from numbers import Integral
from typing import NamedTuple

import numpy as np

from ..polynomials.arrays import Floats

AXIS_TITLES = ("First axis", "Second axis", "Third axis")


class View(NamedTuple):
    """A projection onto some named (columns, axes) ``directions``, each measured from its offset."""

    names: tuple[str, ...]
    directions: Floats
    offsets: Floats

    def __call__(self, points: Floats) -> Floats:
        return points @ self.directions - self.offsets


def offered_axes(columns: Sequence[str]) -> list[str]:
    """The name of each place."""
    return [*columns, *(f"principal axis {number}" for number in (1, 2, 3) if len(columns) > 3)]


def default_places(columns: Sequence[str]) -> list[int]:
    """All columns or, if there are more than three, the principal axes."""
    return list(range(len(offered_axes(columns))))[-3:]


def chosen_places(names: Sequence[str], columns: Sequence[str | int] | None) -> list[int]:
    """The places of the ``columns`` that a user gave by name or position."""
    if columns is None:
        return default_places(names)
    if isinstance(columns, str) or len(columns) not in (2, 3):
        raise ValueError(f"columns must list two or three columns, not {columns!r}.")
    places = [_place(names, column) for column in columns]
    if len(set(places)) < len(places):
        raise ValueError(f"columns must list different columns, not {columns!r}.")
    return places


def view_along(places: Sequence[int], columns: Sequence[str], points: Floats) -> View:
    """A principal axis is that of the ``points``, and is named with its share of their variance."""
    width, centre = len(columns), points.mean(axis=0)
    names, principal = list(columns), np.empty((0, width))
    if max(places) >= width:
        _, extents, principal = np.linalg.svd(np.vstack([points - centre, np.zeros((2, width))]), full_matrices=False)
        names += [f"PC {i + 1} ({extents[i] ** 2 / (extents @ extents or 1):.0%})" for i in range(3)]
    directions = np.column_stack([np.eye(1, width, at)[0] if at < width else principal[at - width] for at in places])
    offsets = np.where(np.less(places, width), 0, centre @ directions)
    return View(tuple(names[place] for place in places), directions, offsets)


def _place(names: Sequence[str], column: str | int) -> int:
    if isinstance(column, str) and column in names:
        return names.index(column)
    if isinstance(column, Integral) and -len(names) <= int(column) < len(names):
        return int(column) % len(names)
    raise ValueError(f"There is no column {column!r}. The {len(names)} columns begin with {list(names[:8])}.")
