"""Projection that is safe everywhere, and sampling, both guided by anchors: points known to lie on the set."""

import numpy as np
from scipy.spatial import KDTree

from .arrays import Floats, Integers
from .system import Projection, System

_TOLERANCE = 1e-8
# A descent's tolerance is a share of the distance, so a point is aimed at from at most this many sizes of the set.
# Each aim shrinks the foot's error by about that factor.
_REACH, _AIMS = 100, 9


def project(system: System, points: Floats, anchors: Floats) -> Projection:
    """The better of the descents from each point and from its nearest anchor.

    Descent alone can stall at a critical point or leap to a far sheet. With the anchor, no distance is infinite or
    larger than that to the anchor itself.
    """
    found = system.descend(points, tolerance=_TOLERANCE)
    if not system.rank or not len(anchors) or not len(points):
        return found
    gaps, nearest = KDTree(anchors).query(points)
    starts = anchors[np.minimum(nearest, len(anchors) - 1)]
    for other in (system.descend(points, starts, _TOLERANCE), Projection(starts, gaps, np.zeros(len(points)))):
        better = ~(found.distances <= other.distances)
        for kept, new in zip(found, other, strict=True):
            kept[better] = new[better]
    far = np.flatnonzero(found.distances > _REACH * system.frame.scales.max())
    if len(far):
        _settle(system, points[far], far, found, starts[far])
    return found


def _settle(system: System, points: Floats, rows: Integers, found: Projection, anchors: Floats) -> None:
    """Correct the ``rows`` of a projection whose points are far away, from their feet and from their anchors."""
    one, other = _aimed(system, points, found.feet[rows]), _aimed(system, points, anchors)
    # The difference of two squared distances, without the cancellation of subtracting them.
    gains = np.einsum("pv,pv->p", other.feet - one.feet, (points - other.feet) + (points - one.feet))
    on_one, on_other = np.isfinite(one.distances), np.isfinite(other.distances)
    for projection, chosen in ((one, on_one), (other, on_other & (~on_one | (gains > 0)))):
        found.feet[rows[chosen]], found.slopes[rows[chosen]] = projection.feet[chosen], projection.slopes[chosen]
    found.distances[rows] = np.hypot.reduce(points - found.feet[rows], axis=1)


def _aimed(system: System, points: Floats, feet: Floats) -> Projection:
    """Descend towards stand-ins on the way from each foot to its point. What is nearer to them is nearer to it."""
    frame = system.frame
    for _ in range(_AIMS):
        offsets = (points - feet) @ frame.axes
        shares = _REACH / np.maximum(np.hypot.reduce(offsets, axis=1, initial=0) / frame.scales.max(), _REACH)
        projection = system.descend(feet + (shares[:, None] * offsets) @ frame.axes.T, feet, _TOLERANCE)
        feet = projection.feet
    return projection


def sample(system: System, anchors: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Points of the set near the anchors: each is an anchor, moved by about the anchors' spacing and projected."""
    chosen = anchors[rng.integers(len(anchors), size=count)]
    if len(anchors) == 1 or not count:
        return chosen
    spacing = KDTree(anchors).query(chosen, [min(3, len(anchors))])[0]
    return project(system, chosen + rng.normal(size=chosen.shape) * spacing / 2, anchors).feet
