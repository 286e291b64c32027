"""The nearest points of a sparse set, whose columns may differ by many orders of magnitude."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..polynomials.arrays import Floats, Mask
from ..polynomials.sparse import SparseSystem
from ..polynomials.system import Projection

_TOLERANCE = 1e-8
# A point is on the set if each equation would hold after changing its cells by this share of their sizes.
_ON_THE_SET = 1e-10
# A point that needs less change than this to reach the set is too near to it for another sheet to be nearer.
_NEAR = 0.02
_MOST_SLIDES, _MOST_FAILURES = 25, 5


@dataclass(frozen=True, eq=False)
class ScaledSet:
    """The zeros of a ``system``, with the ``scales`` below which each column's cells count as small.

    It measures in two ways. The *even* coordinates ``arcsinh(x / scales)`` treat every decade of every column alike,
    and Newton's method is safe in them. Distances for the user are Euclidean.
    """

    system: SparseSystem
    scales: Floats

    def even(self, points: Floats) -> Floats:
        """Return the even coordinates of some points."""
        return np.arcsinh(points / self.scales)

    def from_even(self, coordinates: Floats) -> Floats:
        """Return the points that have some even coordinates."""
        return np.sinh(coordinates) * self.scales

    def sizes(self, points: Floats) -> Floats:
        """Return the change of each cell that is a unit step in even coordinates."""
        return np.hypot(points, self.scales)

    def holds(self, points: Floats) -> Mask:
        """Return whether each point is on the set, to the precision of floating point."""
        on = np.asarray(np.isfinite(points).all(axis=1))
        with np.errstate(all="ignore"):
            for equation in self.system.equations:
                terms, gradients, _ = equation.scaled_terms(points)
                on &= np.abs(terms.sum(axis=1)) <= _ON_THE_SET * np.abs(gradients * self.sizes(points)).sum(axis=1)
        return on

    def settle(self, points: Floats) -> tuple[Floats, Mask]:
        """Return points of the set that are near some points in even coordinates, and whether each was reached."""
        feet = np.array(points)
        active = np.flatnonzero(~self.holds(feet))
        for _ in range(_MOST_SLIDES):
            if not len(active):
                break
            feet[active] = self.system.descend(feet[active], cutoff=-1.0, deviations=self.sizes).feet
            active = active[~self.holds(feet[active])]
        reached = np.ones(len(points), bool)
        reached[active] = False
        # Convergence is quadratic, so one more step gives all the digits.
        feet[reached] = self.system.descend(feet[reached], cutoff=-1.0, deviations=self.sizes).feet
        return feet, reached

    def project(self, points: Floats, anchors: Floats, metric: Floats) -> Projection:
        """Return the nearest point of the set to each point, with ``metric`` as the unit of length in each column.

        A point near the set needs one descent. Others slide along the set from their nearest ``anchors`` as well, so
        no distance is larger than that to an anchor.
        """
        if not len(points):
            return Projection(points, np.zeros(0), np.zeros(0))
        found = self.system.descend(points, tolerance=_TOLERANCE, deviations=lambda rows: metric + 0 * rows)
        feet, distances = found.feet, np.where(self.holds(found.feet), found.distances, np.inf)
        near = np.isfinite(distances) & (np.abs(self.even(points) - self.even(feet)).max(axis=1) < _NEAR)
        rows = np.flatnonzero(~near)
        targets = points[rows]
        settled, reached = self.settle(targets)
        nearest = anchors[np.minimum(KDTree(anchors / metric).query(targets / metric)[1], len(anchors) - 1)]
        for usable, starts in ((reached, settled), (np.ones(len(rows), bool), nearest)):
            slid, gaps = self._slide(targets[usable], starts[usable], metric)
            nearer = ~(distances[rows[usable]] <= gaps)
            feet[rows[usable][nearer]], distances[rows[usable][nearer]] = slid[nearer], gaps[nearer]
        return Projection(feet, distances, found.slopes)

    def _slide(self, targets: Floats, starts: Floats, metric: Floats) -> tuple[Floats, Floats]:
        """Move points of the set along it towards their targets, and return them with their distances.

        Each step heads for the target's projection onto the tangent space, at a pace that follows Barzilai and
        Borwein (1988), and is taken only if it comes nearer.
        """
        feet, distances = starts.copy(), np.hypot.reduce((targets - starts) / metric, axis=1)
        paces, failures, taken = np.ones(len(feet)), np.zeros(len(feet), int), np.zeros_like(feet)
        before, active = np.zeros_like(feet), np.arange(len(feet))
        with np.errstate(all="ignore"):
            for _ in range(_MOST_SLIDES):
                tangent = self.system.descend(targets[active], feet[active], 0, -1.0, lambda rows: metric + 0 * rows)
                pulls = (tangent.feet - feet[active]) / metric
                moving = np.hypot.reduce(pulls, axis=1) > 1e-7 * distances[active]
                active, pulls = active[moving], pulls[moving]
                if not len(active):
                    break
                secant = np.sum(taken[active] ** 2, axis=1) / np.sum(taken[active] * (before[active] - pulls), axis=1)
                paces[active] = np.where(secant > 0, np.minimum(secant, 4 * paces[active]), paces[active])
                moved, reached = self.settle(feet[active] + paces[active, None] * pulls * metric)
                gaps = np.hypot.reduce((targets[active] - moved) / metric, axis=1)
                nearer = reached & (gaps < distances[active])
                taken[active] = np.where(nearer[:, None], (moved - feet[active]) / metric, 0)
                before[active] = pulls
                feet[active[nearer]], distances[active[nearer]] = moved[nearer], gaps[nearer]
                paces[active[~nearer]] /= 5
                failures[active[~nearer]] += 1
                active = active[failures[active] < _MOST_FAILURES]
        return feet, distances
