"""Sections: views of space in which a surface of revolution, or an extruded one, is a plane curve."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..fitting.families import Model, Primitives
from ..fitting.families.primitives import primitive_families
from ..fitting.shapes.primitives import Meridian, about_axis, about_direction, axes_through
from ..fitting.spectrum import complement, principal_frame
from ..polynomials.arrays import Floats


class Section(NamedTuple):
    """A view about the axis through ``anchor`` in a unit ``direction``; or, with no anchor, along that direction."""

    direction: Floats
    anchor: Floats | None = None

    def project(self, points: Floats) -> Floats:
        """Return the (points, 2) coordinates in this view of some (points, 3) coordinates in space."""
        if self.anchor is None:
            return points @ complement(self.direction[:, None])
        return np.column_stack(Meridian.of(np.concatenate([self.anchor, self.direction]), points)[:2])

    def swept(self, points: Floats, straight: bool) -> Model | None:
        """Return the cylinder, cone or torus through some points whose profile is a line (if ``straight``) or an arc.

        Return None for a line that is seen along a direction, since its surface is a plane.
        """
        cylinders, cones, tori = primitive_families()
        frame = principal_frame(points, np.full(len(points), 1 / len(points)))
        if self.anchor is None:
            return None if straight else cylinders.model(about_direction("cylinder", self.direction, points), frame)
        family = cones if straight else tori
        return family.model(about_axis(family.primitive.kind, self.anchor, self.direction, points), frame)

    def is_like(self, other: "Section", tolerance: float) -> bool:
        """Return whether two sections differ by less than ``tolerance``, both in angle and in the place of the axis."""
        if abs(self.direction @ other.direction) < 1 - tolerance**2 / 2:
            return False
        if self.anchor is None or other.anchor is None:
            return self.anchor is other.anchor
        return bool(self.project(other.anchor[None])[0, 0] < tolerance)


def sections_of(model: Model, feet: Floats) -> Iterator[Section]:
    """Yield the sections that a surface suggests for its neighbours.

    They come from the axis of a named shape, the normal of a plane, or the normals at the ``feet`` of a general set.
    """
    if isinstance(model.family, Primitives) and model.state is not None:
        state = model.family.primitive.anchored(model.state, feet.mean(axis=0))
        yield from (Section(state[3:6], state[:3]), Section(state[3:6]))
    elif not model.system.rank:
        yield Section(complement(model.system.frame.axes)[:, 0])
    elif not model.family.is_named:
        normals = model.system.normals(feet)
        axis = axes_through(feet, normals)[0]
        yield from (Section(axis[3:], axis[:3]), Section(np.linalg.eigh(normals.T @ normals)[1][:, 0]))
