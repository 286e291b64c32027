"""How far a shape's points reach along it: the ends of a segment, the angles of an arc, the rectangle of a plane."""

from dataclasses import dataclass
from functools import cached_property
from math import log, tau
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from ...polynomials.arrays import Floats
from .shape import Shape

# The kinds that have a length along their axis.
_STRAIGHT = ("line", "cylinder", "cone", "elliptic cylinder", "hyperbolic cylinder", "elliptic cone")
# The kinds that have an angle about their axis or centre.
_ROUND = ("circle", "ellipse", "cylinder", "cone", "torus", "elliptic cylinder", "elliptic cone")
# An angle's least and greatest values are kept in each of this many sectors, which shows the gaps between them.
_SECTORS = 360
# Ends move outward by a random share of the extent, between these two, so that none gives away the foot of a row.
_MARGINS = (2e-5, 5e-5)


class Bounds(NamedTuple):
    """The least and the greatest value of each straight coordinate, and then of each sector of each angle."""

    low: Floats
    high: Floats

    def merged(self, other: "Bounds") -> "Bounds":
        """Return the bounds that hold both these and the others."""
        return Bounds(np.minimum(self.low, other.low), np.maximum(self.high, other.high))


@dataclass(frozen=True, eq=False)
class Ruler:
    """Coordinates along a shape, whose directions are chosen on a ``sample`` of its points."""

    shape: Shape
    sample: Floats

    @cached_property
    def _plane(self) -> Floats | None:
        """The direction from which angles count and that of a quarter turn, as rows, or None.

        For a plane they are two directions in it.
        """
        shape = self.shape
        if shape.kind not in (*_ROUND, "plane") or shape.centre is None:
            return None
        if len(shape.centre) == 2:
            return np.eye(2)
        if len(shape.centre) == 3 and shape.axis is not None:
            first = _across(np.eye(3)[np.argmax(np.abs(shape.axis) < 0.9)], shape.axis)
            return np.array([first, np.cross(shape.axis, first)])
        return shape.axes if shape.axes is not None and shape.kind in ("circle", "ellipse", "plane") else None

    @cached_property
    def _straight(self) -> Floats:
        """The directions along which lengths are taken, as rows."""
        if self.shape.kind == "plane" and self._plane is not None:
            return _sides((self.sample - self.sample.mean(axis=0)) @ self._plane.T) @ self._plane
        straight = self.shape.kind in _STRAIGHT and self.shape.axis is not None
        return np.array([self.shape.axis] if straight else []).reshape(-1, self.sample.shape[1])

    def coordinates(self, points: Floats) -> tuple[Floats, Floats]:
        """Return the (points, lengths) and the (points, angles) coordinates along the shape.

        Angles run from 0 to 2π. The first is about the axis, and the second about a torus's tube.
        """
        shape, angles = self.shape, []
        offsets = points if shape.centre is None else points - shape.centre
        if shape.kind != "plane" and self._plane is not None:
            x, y = self._plane @ offsets.T
            angles.append(np.arctan2(y, x))
            if shape.kind == "torus" and shape.radii is not None and shape.axis is not None:
                angles.append(np.arctan2(offsets @ shape.axis, np.hypot(x, y) - shape.radii[0]))
        return offsets @ self._straight.T, np.reshape(angles, (len(angles), len(points))).T % tau

    def bounds(self, points: Floats) -> Bounds:
        """Return the bounds of some points' coordinates along the shape."""
        lengths, angles = self.coordinates(points)
        low, high = np.full((2, angles.shape[1] * _SECTORS), [[np.inf], [-np.inf]])
        sectors = np.minimum(angles * (_SECTORS / tau), _SECTORS - 1).astype(int)
        sectors += _SECTORS * np.arange(angles.shape[1])
        np.minimum.at(low, sectors.ravel(), angles.ravel())
        np.maximum.at(high, sectors.ravel(), angles.ravel())
        return Bounds(
            np.r_[lengths.min(axis=0, initial=np.inf), low], np.r_[lengths.max(axis=0, initial=-np.inf), high]
        )

    def fields(self, bounds: Bounds, count: int, final: Shape, rng: np.random.Generator) -> dict[str, Any]:
        """Return the fields of a ``Shape`` that give the extent of ``count`` points with these bounds.

        They are placed on ``final``, the refitted shape, which is within its errors of the ruler's own.
        """
        fields: dict[str, Any] = {}
        straight = len(self._straight)
        if straight:
            assert self.shape.centre is not None
            assert final.centre is not None
            limits = np.array([_widened(low, high, rng) for low, high in np.transpose(bounds)[:straight]])
            fields = dict(zip(("length", "width"), np.ptp(limits, axis=1).tolist(), strict=False))
            if straight == 1 and final.axis is not None:
                ends = self.shape.centre + limits.T @ self._straight - final.centre
                fields["ends"] = final.centre + np.outer(ends @ final.axis, final.axis)
            else:
                corners = np.column_stack([limits[0, [0, 1, 1, 0]], limits[1, [0, 0, 1, 1]]]) @ self._straight
                fields["corners"] = self.shape.centre + corners
                if final.axis is not None:
                    fields["corners"] -= np.outer((fields["corners"] - final.centre) @ final.axis, final.axis)
        low, high = (bound[straight:].reshape(-1, _SECTORS) for bound in bounds)
        for name, lows, highs in zip(("angles", "tube_angles"), low, high, strict=False):
            fields[name] = _arc(lows, highs, count, rng)
        if len(low) and self._plane is not None:
            fields["reference"] = self._plane[0] if final.axis is None else _across(self._plane[0], final.axis)
        return fields


def _across(direction: Floats, axis: Floats) -> Floats:
    """Return the unit vector along the part of ``direction`` that is perpendicular to a unit ``axis``."""
    rest = direction - (direction @ axis) * axis
    return rest / np.linalg.norm(rest)


def _sides(points: Floats) -> Floats:
    """Return the directions, as rows, of the sides of the least rectangle around 2D points, the longer first.

    One side of that rectangle follows an edge of their convex hull.
    """
    try:
        outline = ConvexHull(points)
    except QhullError:
        return np.eye(2)
    normals = outline.equations[:, :2]
    turns = np.stack([normals, normals[:, ::-1] * [-1, 1]], axis=1)
    sides = np.ptp(turns @ points[outline.vertices].T, axis=2)
    best = np.argmin(sides.prod(axis=1))
    return turns[best, np.argsort(-sides[best])]


def _widened(low: float, high: float, rng: np.random.Generator) -> Floats:
    """Return an interval whose ends have moved outward by small random margins."""
    return np.array([low, high]) + (high - low) * rng.uniform(*_MARGINS, 2) * [-1, 1]


def _arc(low: Floats, high: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Return the start and the end of the arc that ``count`` angles cover, from their bounds in each sector.

    The arc is all but the widest gap, and starts between −π and π. It is a whole turn if that gap is no wider than the
    spacing of the points explains.
    """
    low, high = low[np.isfinite(low)], high[np.isfinite(low)]
    gaps = np.append(low[1:], low[0] + tau) - high
    widest, ranked = int(np.argmax(gaps)), np.sort(np.append(gaps, 0))
    # Among random angles the widest gap passes the next by six mean gaps once in 400 times.
    by_chance = ranked[-1] < min(ranked[-2] + 6 * tau / count, 3 * ranked[-2], (log(count) + 6) * tau / count)
    if by_chance or ranked[-1] < tau / _SECTORS or (count > 8 and ranked[-1] < 1.5 * np.median(gaps)):
        return np.array([0, tau])
    start = (low[(widest + 1) % len(low)] + tau / 2) % tau - tau / 2
    return _widened(start, start + tau - gaps[widest], rng)
