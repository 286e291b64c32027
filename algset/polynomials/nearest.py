"""The nearest points of a zero set, and samples of it. Both are guided by anchors: points known to lie on the set."""

from functools import cache

import numpy as np
from scipy.spatial import KDTree

from .arrays import Floats, Integers
from .system import Projection, System

_TOLERANCE = 1e-8
# A point that is nearer than this share of the set's size is on the set, up to rounding, and no foot can be nearer.
_ON_SET = 1e-12
# A point is close to one sheet if its distance is below this share of the set's size, and differs from the first-order
# distance by less than this share. Another sheet nearby would bend the equations, and spoil that agreement.
_CLOSE = 0.03
# The other points are projected again from this many starts around them.
_RESTARTS = 12
# A descent's tolerance is a share of the distance, so a point is aimed at from at most this many sizes of the set.
# Each aim shrinks the foot's error by about that factor.
_REACH, _AIMS = 100, 9


def project(system: System, points: Floats, anchors: Floats) -> Projection:
    """Return the nearest zero of a system to each point, as the best of several local descents.

    One descent can stall at a critical point or end on a far sheet. So each point is also projected from its nearest
    anchor, which makes every distance finite, and from starts around it if the set may have a nearer sheet.
    """
    found = system.descend(points, tolerance=_TOLERANCE)
    if not system.rank or not len(anchors) or not len(points):
        return found
    gaps, nearest = KDTree(anchors).query(points)
    starts = anchors[np.minimum(nearest, len(anchors) - 1)]
    size = system.frame.scales.max()
    off = np.flatnonzero(~(found.distances <= _ON_SET * size))
    _keep_nearer(found, off, system.descend(points[off], starts[off], _TOLERANCE))
    _keep_nearer(found, np.arange(len(points)), Projection(starts, gaps, np.zeros(len(points))))
    # The descent to one quadric keeps to the point's side of each plane of symmetry, and so does the nearest zero.
    if system.degrees != (2,):
        _try_other_sheets(system, points, found)
    far = np.flatnonzero(found.distances > _REACH * size)
    if len(far):
        _settle(system, points[far], far, found, starts[far])
    return found


def _keep_nearer(found: Projection, rows: Integers, other: Projection) -> None:
    """Overwrite those ``rows`` of a projection for which ``other``, a projection of the same rows, is nearer."""
    nearer = ~(found.distances[rows] <= other.distances)
    for kept, new in zip(found, other, strict=True):
        kept[rows[nearer]] = new[nearer]


def _try_other_sheets(system: System, points: Floats, found: Projection) -> None:
    """Improve a projection by descents from the sphere about each point through its foot, which a nearer sheet cuts."""
    frame = system.frame
    size = frame.scales.max()
    first_order = system.descend(points, points, cutoff=0.0).distances
    close = np.isclose(first_order, found.distances, rtol=_CLOSE, atol=_ON_SET * size)
    close &= found.distances < _CLOSE * size
    rows = np.flatnonzero(~close & np.isfinite(found.distances))
    for direction in _directions(frame.span) @ frame.axes.T if len(rows) else ():
        distances = found.distances[rows]
        rough = system.descend(points[rows], points[rows] + distances[:, None] * direction)
        elsewhere = np.hypot.reduce(rough.feet - found.feet[rows], axis=1) > 0.2 * distances
        promising = elsewhere & (rough.distances < 1.02 * distances)
        precise = system.descend(points[rows[promising]], rough.feet[promising], _TOLERANCE)
        _keep_nearer(found, rows[promising], precise)


@cache
def _directions(span: int) -> Floats:
    """Return evenly spread unit vectors, as rows: both ends of the axes of random rotations, the same on each call."""
    rng = np.random.default_rng(0)
    axes = np.vstack([np.linalg.qr(rng.normal(size=(span, span)))[0] for _ in range(_RESTARTS // 2)])
    return np.vstack([axes[: _RESTARTS // 2], -axes[: _RESTARTS // 2]])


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
    """Project far points by descending towards nearer targets, on the segment from each foot to its point."""
    frame = system.frame
    for _ in range(_AIMS):
        offsets = (points - feet) @ frame.axes
        shares = _REACH / np.maximum(np.hypot.reduce(offsets, axis=1, initial=0) / frame.scales.max(), _REACH)
        projection = system.descend(feet + (shares[:, None] * offsets) @ frame.axes.T, feet, _TOLERANCE)
        feet = projection.feet
    return projection


def sample(system: System, anchors: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Return ``count`` points of the set. Each is an anchor, moved by about the anchors' spacing and projected."""
    chosen = anchors[rng.integers(len(anchors), size=count)]
    if len(anchors) == 1 or not count:
        return chosen
    spacing = KDTree(anchors).query(chosen, [min(3, len(anchors))])[0]
    moved = chosen + rng.normal(size=chosen.shape) * spacing / 2
    feet, distances, _ = system.descend(moved, tolerance=_TOLERANCE)
    # Any foot that is as near as the anchor will do, so only the other points need the search for the nearest one.
    astray = ~(distances <= np.linalg.norm(moved - chosen, axis=1))
    feet[astray] = project(system, moved[astray], anchors).feet
    return feet
