"""Which exact sets pass through which points."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np

from ..data.columns import match_columns
from ..exact import AlgebraicSet
from ..exact.arithmetic import Point
from ..exact.budget import checkpoint
from ..exact.real.numbers import algebraic_numbers
from ..exact.symbolic import as_point, to_flint, to_rational
from ..polynomials.arrays import Mask


def incidence(sets: Sequence[AlgebraicSet], points: Any, tolerance: float | None) -> Mask:
    """The (points, sets) table of membership: exact, or else by a distance of at most ``tolerance``."""
    if tolerance is not None:
        return np.array([each.distances(points) <= tolerance for each in _in_time(sets)]).T
    rational = _rational(points, [variable.name for variable in sets[0].variables])
    return np.array([_holds(each, rational) for each in sets], dtype=bool).T


def _in_time(items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        checkpoint()
        yield item


def _rational(points: Any, names: list[str]) -> list[Point]:
    rows: np.ndarray = np.ma.filled(np.ma.asarray(match_columns(points, names), dtype=object), np.nan)
    if rows.ndim != 2:
        raise ValueError(f"points must have shape (points, {len(names)}), not {rows.shape}.")
    return [as_point(map(_whole, row), len(names)) for row in _in_time(rows)]


def _whole(value: Any) -> Any:
    """A float that is a whole number is taken at its word; any other may be a rounded one."""
    if not isinstance(value, float | np.floating):
        return value
    if not value.is_integer():
        raise TypeError(
            f"The coordinate {value} is a float, and membership of an exact set needs rationals. "
            "Pass Fractions, or a tolerance= on the distance, or fitted sets."
        )
    return int(value)


def _holds(zeros: AlgebraicSet, points: list[Point]) -> Mask:
    if any(map(algebraic_numbers, zeros.generators)):
        return np.array([map(to_rational, point) in zeros for point in _in_time(points)], dtype=bool)
    # Over Q, plain evaluation is ten times as quick as ``in``.
    on = np.ones(len(points), dtype=bool)
    for f in to_flint(zeros.generators, zeros.variables):
        on[on] = [not f(*point) for point in _in_time(compress(points, on.tolist()))]
    return on
