"""Where two sheets of one hypersurface run side by side, as they do into a cusp.

A point there may have come from either sheet, so both add to its density. If only the nearer one counted, a curve with
cusps would lose to its own arcs, which do add up in a mixture.
"""

from typing import NamedTuple

import numpy as np

from ..fitting.neighbours import density_neighbours, log_density_along, nearest
from ..polynomials.arrays import Floats, Integers
from ..polynomials.system import Projection, System


class Sheet(NamedTuple):
    """For the points at some ``places``: their distances from a second sheet, and the log density along it there."""

    places: Integers
    distances: Floats
    log_along: Floats


def second_sheet(system: System, points: Floats, projection: Projection, own: Integers, reach: float) -> Sheet | None:
    """Find the points that have a second sheet within ``reach``. The feet at the indices ``own`` are the landmarks.

    Along the normal through a foot the equation is close to a parabola, whose other root lies on the second sheet. Only
    degrees from three are tried, since a quadric with two close sheets is a flat that is counted twice.
    """
    if system.degree < 3 or len(system.degrees) > 1 or system.codimension > 1:
        return None
    feet = projection.feet
    gradients = system.jacobians(feet)[:, 0] @ system.frame.axes.T
    slopes = np.linalg.norm(gradients, axis=1) + 1e-300
    normals = gradients / slopes[:, None]
    bends = (system.values(feet + reach * normals) + system.values(feet - reach * normals))[:, 0] / (2 * reach**2)
    with np.errstate(divide="ignore", over="ignore"):
        offsets = -slopes / bends
    distances = np.abs(np.einsum("pv,pv->p", points - feet, normals) - offsets)
    places = np.flatnonzero(distances < reach)
    if not len(places):
        return None
    # The gradient points the other way on the second sheet, which is how its landmarks are told apart.
    others = feet[places] + offsets[places, None] * normals[places]
    sides = -gradients[places], gradients[own]
    squares = nearest(others, feet[own], density_neighbours(len(own)), normals=sides).squares
    return Sheet(places, distances[places], log_density_along(squares, len(own), system.dimension))
