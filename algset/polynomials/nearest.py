"""Projection that is safe everywhere, and sampling, both guided by anchors: points known to lie on the set."""

import numpy as np
from scipy.spatial import KDTree

from .arrays import Floats
from .system import Projection, System

_TOLERANCE = 1e-8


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
    return found


def sample(system: System, anchors: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Points of the set near the anchors: each is an anchor, moved by about the anchors' spacing and projected."""
    chosen = anchors[rng.integers(len(anchors), size=count)]
    if len(anchors) == 1 or not count:
        return chosen
    spacing = KDTree(anchors).query(chosen, [min(3, len(anchors))])[0]
    return project(system, chosen + rng.normal(size=chosen.shape) * spacing / 2, anchors).feet
