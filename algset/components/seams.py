"""Tell a seam, where one smooth hypersurface was cut in two, from a place where two hypersurfaces touch.

In noise, arcs of low degree can follow one curve about as briefly as its own equation does. But two unrelated sets
hardly ever run into each other with the same tangent and end there.
"""

from collections.abc import Sequence
from itertools import combinations
from math import sqrt

import numpy as np

from ..polynomials.arrays import Floats, Integers
from .component import Component

# The nats on each point by which pieces with a seam between them must beat one set.
SEAM_LOSS = 0.2
_FEWEST_POINTS = 6
# The cosine from which two normals agree, and the noise levels by which a probe leaves the set.
_PARALLEL, _PROBE = 0.9, 5.0


def touching(pieces: Sequence[Component], whole: Component | None = None) -> bool:
    """Whether the pieces form a chain, each running along the next somewhere.

    With a ``whole`` that fits them all, it must have a single sheet there. Their product would have two, and so the
    same sign on either side.
    """
    if len(pieces) < 2 or any(piece.system.codimension != 1 for piece in pieces):
        return False
    if whole is not None and (whole.system.codimension != 1 or not whole.system.rank):
        return False
    groups = np.arange(len(pieces))
    for (i, first), (j, second) in combinations(enumerate(pieces), 2):
        rows, normals = _contact(first, second)
        if len(rows) >= _FEWEST_POINTS and (whole is None or _one_sheet(whole, rows, normals)):
            groups[groups == groups[j]] = groups[i]
    return bool((groups == groups[0]).all())


def crossing(first: Component, second: Component) -> bool:
    """Whether they are curves that meet, and only at an angle."""
    if not first.system.dimension == second.system.dimension == 1 or len(rows := _shared(first, second)) < 2:
        return False
    tangents = [piece.system.tangents(piece.projection.feet[rows]) for piece in (first, second)]
    return bool(np.mean(np.abs(np.einsum("pv,pv->p", *tangents)) > _PARALLEL) < 0.1)


def meeting(pieces: Sequence[Component]) -> bool:
    """Whether any two are present at the same points."""
    return any(len(_shared(*pair)) >= _FEWEST_POINTS for pair in combinations(pieces, 2))


def _shared(first: Component, second: Component) -> Integers:
    """The points at which both are present."""
    rows = np.union1d(first.members, second.members)
    for piece in (first, second):
        near = piece.projection.distances[rows] < 2 * sqrt(piece.system.codimension) * piece.noise
        rows = rows[piece.reaches(rows) & near]
    return rows


def _contact(first: Component, second: Component) -> tuple[Integers, Floats]:
    """The points at which both are present and have one normal, with that normal."""
    rows = _shared(first, second)
    normals = [piece.system.normals(piece.projection.feet[rows]) for piece in (first, second)]
    agree = np.abs(np.einsum("pv,pv->p", *normals)) > _PARALLEL
    return rows[agree], normals[0][agree]


def _one_sheet(whole: Component, rows: Integers, normals: Floats) -> bool:
    feet, step = whole.projection.feet[rows], _PROBE * whole.noise * normals
    return bool(np.mean(whole.system.values(feet + step)[:, 0] * whole.system.values(feet - step)[:, 0] < 0) > 0.7)
