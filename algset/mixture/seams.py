"""Find and price seams: places where two components meet with the same tangents, as two parts of one set would."""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from ..fitting.neighbours import END_NEIGHBOURS, lopsidedness, nearest, subsample
from ..fitting.noise import gate, median
from ..polynomials.arrays import Floats
from .component import Component

# Two directions count as parallel if the cosine of their angle is above this.
PARALLEL = 0.92
# The nats that a curve pays for each end at which it runs alongside another. For two unrelated curves, to end on the
# other, in its direction, would be a coincidence in three parameters.
_CUSP_END = 20.0
# A short curve pays at most this many nats for each of its points instead, since its direction at the end is less
# certain.
_CUSP_SHARE = 0.15
# A curve lies on one side of another's end if the mean direction to its points has at least this length.
_ONE_SIDE = 0.5


def join_smoothly(first: Component, second: Component) -> bool:
    """Return whether two components of one dimension are tangent where they meet. The answer is cached."""
    if first.system.dimension != second.system.dimension or not first.system.dimension:
        return False
    if second not in first.joints:
        first.joints[second] = _are_parallel(first, second)
    return first.joints[second]


def _are_parallel(first: Component, second: Component) -> bool:
    """Return whether at least three points could belong to either set, and the sets are parallel at most of them."""
    shared = first.claims[first.cloud.mask(second.rows[second.claims])[first.rows[first.claims]]]
    if len(shared) < 3:
        return False
    feet = first.projection.feet[subsample(shared, 40)]
    # The equations of one set may vanish on the other too, so each is asked only where it has members.
    landmarks = (c.projection.feet[c.own] for c in (first, second))
    here, there = (each[nearest(feet, each, 1).indices[:, 0]] for each in landmarks)
    if first.system.codimension == 1:
        return (
            median(np.abs(np.einsum("pv,pv->p", first.system.normals(here), second.system.normals(there)))) > PARALLEL
        )
    overlaps = first.system.tangents(here) @ second.system.tangents(there).transpose(0, 2, 1)
    return median(np.linalg.svd(overlaps, compute_uv=False)[:, -1]) > PARALLEL


def seam_cost(changed: Sequence[Component], neighbours: Sequence[Component]) -> float:
    """Return the nats for the seams that the ``changed`` components have with each other and with their neighbours."""
    total = 0.0
    for first, second in (*combinations(changed, 2), *product(changed, neighbours)):
        dimension = min(first.system.dimension, second.system.dimension)
        if not dimension or first.cells.isdisjoint(second.cells):
            continue
        small, large = sorted((first, second), key=len)
        if dimension > 1:
            price = small.cloud.prices.of_seam(small, large)
            if price and join_smoothly(small, large):
                total += price
        elif first.system.dimension == second.system.dimension:
            total += _cusp_price(small, large)
    return total


def _cusp_price(small: Component, large: Component) -> float:
    """Return what two curves pay for meeting as the arcs of a cusp do, at a tip beyond which neither goes on.

    Two lines are never tangent, and pay nothing. Nor does a curve that another only continues, as a fillet does a line,
    or one that has merely lost its points to another that touches it.
    """
    if (not small.system.rank and not large.system.rank) or small.exact or large.exact:
        return 0.0
    directions = np.concatenate([_directions_at_ends(small, large), _directions_at_ends(large, small)])
    if not (directions > _ONE_SIDE).any():
        return 0.0
    return np.count_nonzero(directions > -_ONE_SIDE) * min(_CUSP_END, _CUSP_SHARE * len(small))


def ends_at(curve: Component, other: Component) -> bool:
    """Return whether a curve has an end at which it runs into another one tangentially."""
    return len(_directions_at_ends(curve, other)) > 0


def _directions_at_ends(curve: Component, other: Component) -> Floats:
    """Return a number for each end of a curve that touches another one tangentially.

    It is 1 if the other lies back along the curve, 0 if it lies on both sides of the end, and −1 if it lies beyond.
    """
    places, inward = curve.ends
    if not len(places):
        return np.empty(0)
    distances = other.at(curve.members[places], other.projection.distances, np.inf)
    touching = distances < 1.5 * gate(other.system.codimension) * other.noise
    if not touching.any():
        return np.empty(0)
    ends, inward = curve.member_projection.feet[places[touching]], inward[touching]
    theirs = other.member_projection.feet
    indices, squares = nearest(ends, theirs, END_NEIGHBOURS)
    is_parallel = np.abs(np.einsum("ev,ev->e", other.system.tangents(theirs[indices[:, 0]])[:, 0], inward)) > PARALLEL
    is_reached = np.sqrt(squares[:, 0]) < np.sqrt(squares[:, -1]) / 2 + gate(1) * other.noise
    directions = np.einsum("ev,ev->e", lopsidedness(theirs[indices] - ends[:, None]), inward)
    return directions[is_parallel & is_reached]
