"""The density of points that lie on no set."""

from dataclasses import dataclass
from math import log, pi, sqrt

import numpy as np
from scipy.spatial import ConvexHull

from ..fitting.spectrum import principal_frame
from ..polynomials.arrays import Floats
from ..polynomials.system import Frame
from .skew import Skewed

# A point is ignored if it is this many times as far out as nine in ten, or all the others would seem crowded.
_WILD = 10
# The background is at most this many times as wide along one axis as along the next. What is thinner is a flat.
_ASPECT = 4.0
# The background has one cell for this many points.
_CELL_POINTS = 50
_MOST_CELLS = 12
# No cell is narrower than this share of the cloud, or it could follow a thin set.
_NARROWEST = 0.15
# The convex hull is taken of this many points.
_HULL_POINTS = 600
# In more dimensions than this, a convex hull has too many faces.
_HULL_SPAN = 4


@dataclass(frozen=True, eq=False)
class Background:
    """The coarse densities that a mixture weights to describe outliers: a uniform one, a Gaussian and a few cells.

    The uniform density goes on outside the cloud, so that a far point is an outlier and not a component's tail. The
    cells are Gaussians with (cells, span) ``centres`` and ``widths`` in the frame's coordinates. They are round, so
    they can follow a skewed or lumpy cloud but not a thin set. The last density is the ``skewed`` one, if any.
    """

    log_uniform: float
    frame: Frame
    centres: Floats
    widths: Floats
    skewed: Skewed | None = None

    @classmethod
    def around(cls, points: Floats, floor: float, dimension: int | None = None, may_skew: bool = False) -> "Background":
        """Fit the densities to (points, columns) coordinates. None is narrower than the noise ``floor`` allows.

        If the sets are known to have a ``dimension``, the background is thin in no direction in which they are. A
        skewed density is tried only if ``may_skew``.
        """
        points = points[is_tame(points)]
        frame = principal_frame(points, np.full(len(points), 1 / len(points)))
        scales = np.maximum(frame.scales, floor)
        for axis in range(1, len(scales)):
            scales[axis] = max(scales[axis], scales[min(axis, dimension or axis) - 1] / _ASPECT)
        widened = bool((scales > frame.scales).any())
        frame = Frame(frame.origin, frame.axes, scales)
        inside = frame.coordinates(points)
        # A uniform density with a standard deviation of one is √12 wide.
        least_side = sqrt(12) if widened else 0.0
        volumes = [np.log(np.maximum(np.ptp(inside, axis=0), least_side) * scales + floor).sum()]
        if not widened and frame.span == points.shape[1]:
            volumes.append(np.log(np.ptp(points, axis=0) + floor).sum())
            if 1 < frame.span <= _HULL_SPAN and len(points) > 3 * _HULL_SPAN:
                volumes.append(_log_convex_volume(inside) + np.log(scales).sum())
        skewed = Skewed.around(points, _ASPECT) if may_skew and len(points) > _CELL_POINTS > points.shape[1] else None
        return cls(-float(min(volumes)), frame, *_cells(inside, scales), skewed)

    def __len__(self) -> int:
        count = 2 + len(self.centres)
        return count if self.skewed is None else count + 1

    def log_densities(self, points: Floats) -> Floats:
        """Return the (densities, points) log densities: the uniform, the Gaussian, the cells, and any skewed one."""
        span = self.frame.span
        inside = np.clip(self.frame.coordinates(points), -1e100, 1e100)
        centres = np.vstack([np.zeros(span), self.centres])
        widths = np.vstack([np.ones(span), self.widths])
        constants = np.log(widths * self.frame.scales).sum(axis=1) + span * log(2 * pi) / 2
        constants += ((centres / widths) ** 2).sum(axis=1) / 2
        logs = (centres / widths**2) @ inside.T - (0.5 / widths**2) @ (inside**2).T - constants[:, None]
        skewed = [self.skewed.log_density(points)] if self.skewed else []
        return np.vstack([np.full(len(points), self.log_uniform), logs, *skewed])


def is_tame(points: Floats) -> np.ndarray:
    """Return a mask of the points that are not extremely far from the median of all."""
    offsets = np.abs(points - np.median(points, axis=0)).max(axis=1)
    return offsets <= _WILD * np.quantile(offsets, 0.9)


def _cells(inside: Floats, scales: Floats) -> tuple[Floats, Floats]:
    """Return the (cells, span) centres and widths of round clusters of points, in the coordinates of their frame.

    The widest cell is cut in two until there are enough, and the centres then move as in k-means.
    """
    points = inside[: _MOST_CELLS * 2 * _CELL_POINTS] * scales
    count = min(len(inside) // _CELL_POINTS, _MOST_CELLS)
    if count < 2:
        return np.empty((0, len(scales))), np.empty((0, len(scales)))
    cells = np.zeros(len(points), np.intp)
    spreads = [points.var(axis=0) * len(points)]
    for new in range(1, count):
        widest = int(np.argmax([spread.max() for spread in spreads]))
        column = points[:, spreads[widest].argmax()]
        cells[(cells == widest) & (column > column[cells == widest].mean())] = new
        parts = (points[cells == cell] for cell in (widest, new))
        spreads[widest], last = (((part - part.sum(0) / max(len(part), 1)) ** 2).sum(0) for part in parts)
        spreads.append(last)
    for _ in range(4):
        members = np.eye(count)[:, cells]
        members = members[members.sum(axis=1) >= _CELL_POINTS // 5]
        centres = members @ points / members.sum(axis=1, keepdims=True)
        cells = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
    variances = (members @ points**2 / members.sum(axis=1, keepdims=True) - centres**2).max(axis=1, keepdims=True)
    return centres / scales, np.clip(np.sqrt(np.maximum(variances, 0)) / scales, _NARROWEST, 1)


def _log_convex_volume(points: Floats) -> float:
    """Estimate the log volume of the convex body from which the points were drawn.

    Their convex hull misses a share of the body that equals the share of points that are its vertices (Efron 1965). A
    bounding box would not do, since against it any other filled shape would seem to be structure.
    """
    some = points[:_HULL_POINTS]
    hull = ConvexHull(some, qhull_options="QJ")
    # Sparse outliers reach far beyond a sample's hull.
    farthest = points[np.argsort(np.einsum("pv,pv->p", points, points))[-_HULL_POINTS // 6 :]]
    wide = ConvexHull(np.vstack([some[hull.vertices], farthest]), qhull_options="QJ")
    return log(max(hull.volume * len(some) / (len(some) - len(hull.vertices) + 0.1), wide.volume))
