"""The points that a search works on, with their neighbour graph and the density of clutter."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import log, pi

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from ..fitting.fit import Fit
from ..fitting.noise import COARSE, CRISP
from ..fitting.rules import Rules
from ..fitting.spectrum import principal_frame
from ..polynomials.arrays import Floats, Integers, Mask, kernel
from ..polynomials.system import Frame

NEIGHBOURS = 12
# A point this many times as far out as nine in ten would make all the others seem crowded.
_WILD = 10
# A convex hull is taken of so many points, in at most so many dimensions. Beyond, its faces are too many.
_HULL_POINTS, _HULL_SPAN = 600, 4


@dataclass(frozen=True, eq=False)
class Background:
    """Two models of points that lie on no set: uniform where the cloud is, and Gaussian with its moments.

    The uniform density goes on outside, so that a far point is an outlier and not a component's tail.
    """

    log_uniform: float
    frame: Frame

    @classmethod
    def around(cls, points: Floats, floor: float) -> "Background":
        offsets = np.abs(points - np.median(points, axis=0)).max(axis=1)
        points = points[offsets <= _WILD * np.quantile(offsets, 0.9)]
        frame = principal_frame(points, np.full(len(points), 1 / len(points)))
        frame = Frame(frame.origin, frame.axes, np.maximum(frame.scales, floor))
        boxes = (np.ptp(points, axis=0), np.ptp(points @ frame.axes, axis=0))
        volumes = [float(np.log(np.maximum(sides, 4 * floor)).sum()) for sides in boxes]
        if 1 < frame.span == points.shape[1] <= _HULL_SPAN and frame.scales[-1] > floor and len(points) > NEIGHBOURS:
            volumes.append(_log_convex_volume(frame.coordinates(points)) + np.log(frame.scales).sum())
        return cls(-float(min(volumes)), frame)

    def log_densities(self, points: Floats) -> Floats:
        """One row for each model."""
        constant = np.log(self.frame.scales).sum() + self.frame.span * log(2 * pi) / 2
        with np.errstate(over="ignore"):
            gaussian = -(self.frame.coordinates(points) ** 2).sum(axis=1) / 2 - constant
        return np.array([np.full(len(points), self.log_uniform), gaussian])


def _log_convex_volume(points: Floats) -> float:
    """Of the body that the points are drawn from. Their hull misses as large a share as its vertices are (Efron 1965).

    Against a box, any other filled shape would seem to be structure.
    """
    some = points[:_HULL_POINTS]
    hull = ConvexHull(some, qhull_options="QJ")
    # Sparse outliers reach far beyond a sample's hull.
    farthest = points[np.argsort(np.einsum("pv,pv->p", points, points))[-_HULL_POINTS // 6 :]]
    wide = ConvexHull(np.vstack([some[hull.vertices], farthest]), qhull_options="QJ")
    return log(max(hull.volume * len(some) / (len(some) - len(hull.vertices) + 0.1), wide.volume))


@dataclass(frozen=True, eq=False)
class Cloud:
    """Distinct points in random order."""

    points: Floats
    rules: Rules
    background: Background

    def __len__(self) -> int:
        return len(self.points)

    def under(self, rules: Rules) -> "Cloud":
        """The same points, with their graph, under other rules."""
        other = replace(self, rules=rules)
        vars(other).update(neighbours=self.neighbours, radii=self.radii, clutter=self.clutter)
        return other

    def blurred(self, blur: float) -> "Cloud":
        """The same points, with a background that is at least this wide in every direction."""
        return replace(self, background=Background.around(self.points, blur))

    @cached_property
    def clutter(self) -> Floats:
        """The background's log densities at the points."""
        return self.background.log_densities(self.points)

    @cached_property
    def neighbours(self) -> Integers:
        """Each point's nearest others."""
        ranks = list(range(2, min(NEIGHBOURS + 1, len(self)) + 1))
        return KDTree(self.points).query(self.points, ranks)[1]

    @cached_property
    def radii(self) -> Floats:
        """The distance from each point to the farthest of its neighbours."""
        return np.linalg.norm(self.points[self.neighbours[:, -1]] - self.points, axis=1)

    def is_crisp(self, noise: float) -> bool:
        """Whether this noise is so small, beside the cloud, that no wrong set fits many points as closely."""
        return bool(noise < CRISP * self.background.frame.scales[0])

    def is_close(self, fit: Fit) -> bool:
        """Whether a set fits too well to be a wrong one, though not exactly. A flat cannot bend, and gets more room."""
        flat = fit.system.degree == 1 < fit.system.dimension
        return self.rules.floor < fit.noise and (not self.is_coarse(fit.noise) if flat else self.is_crisp(fit.noise))

    def mask(self, rows: Integers) -> Mask:
        return np.bincount(rows, minlength=len(self)) > 0

    def is_coarse(self, noise: float) -> bool:
        """Whether this noise is so large that a mere dense part of the clutter could pass for a set."""
        return bool(noise > COARSE * self.background.frame.scales[0])

    def islands(self, among: Mask, least: int = NEIGHBOURS + 1) -> list[Integers]:
        """The parts of ``least`` points or more, largest first, into which mutual neighbours join some points."""
        parts = parts_among(self.neighbours, among)
        sizes = np.bincount(parts[among], minlength=1)
        return [np.flatnonzero(parts == part) for part in np.argsort(-sizes, kind="stable")[: np.sum(sizes >= least)]]


@kernel
def parts_among(neighbours: Integers, among: Mask) -> Integers:
    """For each of the points the first one of its part, by depth-first search; -1 for the others."""
    parts, stack = np.full(len(among), -1), np.empty(len(among), np.intp)
    for first in range(len(among)):
        if among[first] and parts[first] < 0:
            parts[first], stack[0], top = first, first, 1
            while top:
                top -= 1
                point = stack[top]
                for other in neighbours[point]:
                    if among[other] and parts[other] < 0 and point in neighbours[other]:
                        parts[other], stack[top] = first, other
                        top += 1
    return parts
