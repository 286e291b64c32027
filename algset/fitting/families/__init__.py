"""The families of sets that compete for some points. Nothing outside this package knows one by name."""

from functools import cache

from ..rules import Rules
from ..shapes.kinds import AXIAL
from .family import Family, Model
from .flats import Flats
from .general import General
from .primitives import Primitives, primitive_families
from .spherical import Cyclides, Spheres

__all__ = ["Family", "Flats", "General", "Model", "Primitives", "families"]


def families(rules: Rules) -> tuple[Family, ...]:
    """Return the families that the rules allow. Each comes after those whose fits it may start from."""
    return _families(rules.degree, rules.frame is not None, rules.shapes)


@cache
def _families(degree: int, terms: bool, shapes: frozenset[str]) -> tuple[Family, ...]:
    if terms:
        return tuple(General(each) for each in range(1, degree + 1))
    general = [General(each) for each in range(2, degree + 1)]
    cylinders, cones, tori = primitive_families()
    listed = [Flats(), Spheres(), *general[:1], Cyclides(), *general[1:3], cylinders, cones, tori, *general[3:]]
    if not shapes:
        return tuple(family for family in listed if family.degree <= degree)
    # Shapes with an axis start from the normals of a general quadric.
    needed = shapes | {"ellipsoid"} if shapes & AXIAL else shapes
    return tuple(family for family in listed if family.kinds & needed)
