"""The kinds of shape that a user may ask for."""

from typing import NamedTuple

from ...polynomials.arrays import Floats
from .primitives import Primitive


class Kind(NamedTuple):
    """A shape's dimension, the dimension of the flat that it spans, and the fewest points that fix it."""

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
# The surfaces that are fitted about an axis.
AXIAL = frozenset({"cylinder", "cone", "torus"})
# The surfaces of which machined parts are made.
FACES = AXIAL | {"plane", "sphere"}
# The name of the flat of each dimension.
FLATS = {kind.span: name for name, kind in KINDS.items() if kind.span == kind.dimension}


def freedom(kind: str, columns: int) -> int:
    """Return how many parameters a shape has in a space with this many columns.

    They are those of the flat that it spans and, unless it is that flat, one for each point that is needed to fix it.
    """
    dimension, span, fewest = KINDS[kind]
    of_flat = (columns - span) * (span + 1)
    return of_flat + fewest if span > dimension else of_flat


class Known(NamedTuple):
    """The primitive that a set is, with its parameters in the local coordinates of the set's frame."""

    primitive: Primitive
    parameters: Floats
