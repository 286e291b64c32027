"""Views of space in which a surface of revolution, or an extruded one, is a plane curve."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..fitting.families import Model, Primitives
from ..fitting.families.primitives import primitive_families
from ..fitting.shapes.primitives import Meridian, about_axis, about_direction, axes_through
from ..fitting.spectrum import complement, principal_frame
from ..polynomials.arrays import Floats


class Section(NamedTuple):
    """The meridian of an axis through the ``anchor``; or, without one, the cross-section of a unit ``direction``."""

    direction: Floats
    anchor: Floats | None = None

    def project(self, points: Floats) -> Floats:
        if self.anchor is None:
            return points @ complement(self.direction[:, None])
        return np.column_stack(Meridian.of(np.concatenate([self.anchor, self.direction]), points)[:2])

    def swept(self, points: Floats, straight: bool) -> Model | None:
        """The curved surface of some points whose profile is a line or an arc; None for the plane of a line."""
        cylinders, cones, tori = primitive_families()
        frame = principal_frame(points, np.full(len(points), 1 / len(points)))
        if self.anchor is None:
            return None if straight else cylinders.model(about_direction("cylinder", self.direction, points), frame)
        family = cones if straight else tori
        return family.model(about_axis(family.primitive.kind, self.anchor, self.direction, points), frame)

    def is_like(self, other: "Section", tolerance: float) -> bool:
        """Whether the two differ by less than an angle, or a distance in a cloud of size one."""
        if abs(self.direction @ other.direction) < 1 - tolerance**2 / 2:
            return False
        if self.anchor is None or other.anchor is None:
            return self.anchor is other.anchor
        return bool(self.project(other.anchor[None])[0, 0] < tolerance)


def sections_of(model: Model, feet: Floats) -> Iterator[Section]:
    """Those that a surface suggests for its neighbours: by its own axis or normal, or by the normals at its feet."""
    if isinstance(model.family, Primitives) and model.state is not None:
        state = model.family.primitive.anchored(model.state, feet.mean(axis=0))
        yield from (Section(state[3:6], state[:3]), Section(state[3:6]))
    elif not model.system.rank:
        yield Section(complement(model.system.frame.axes)[:, 0])
    elif not model.family.is_named:
        normals = model.system.normals(feet)
        axis = axes_through(feet, normals)[0]
        yield from (Section(axis[3:], axis[:3]), Section(np.linalg.eigh(normals.T @ normals)[1][:, 0]))
