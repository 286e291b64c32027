"""The kinds of shape that a user may ask for."""

from typing import NamedTuple

from ...polynomials.arrays import Floats
from .primitives import Primitive


class Kind(NamedTuple):
    """A shape's dimension, that of the flat that it spans, and the fewest points that fix it."""

    dimension: int
    span: int
    fewest: int


KINDS = {
    "point": Kind(0, 0, 1),
    "line": Kind(1, 1, 2),
    "plane": Kind(2, 2, 3),
    "circle": Kind(1, 2, 3),
    "ellipse": Kind(1, 2, 5),
    "sphere": Kind(2, 3, 4),
    "ellipsoid": Kind(2, 3, 9),
    "cylinder": Kind(2, 3, 5),
    "cone": Kind(2, 3, 6),
    "torus": Kind(2, 3, 7),
}
AXIAL = frozenset({"cylinder", "cone", "torus"})
FACES = AXIAL | {"plane", "sphere"}
FLATS = {kind.span: name for name, kind in KINDS.items() if kind.span == kind.dimension}


def freedom(kind: str, columns: int) -> int:
    """How many parameters a shape has: those of its flat, and as many more as points fix it there."""
    dimension, span, fewest = KINDS[kind]
    return (columns - span) * (span + 1) + (span > dimension) * fewest


class Known(NamedTuple):
    """The primitive that a set is, with its parameters in the local coordinates of the set's frame."""

    primitive: Primitive
    parameters: Floats
