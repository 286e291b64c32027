"""The nearest points of a sparse set, whose columns may differ by many orders of magnitude."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from ..polynomials.arrays import Floats, Mask
from ..polynomials.sparse import SparseSystem
from ..polynomials.system import Projection

_TOLERANCE = 1e-8
# A point is on the set if each equation would hold after changing its cells by the first share of their sizes, or
# its terms by the second.
_ON_THE_SET, _ROUNDING = 1e-13, 2e-15
# A point that needs less change than this to reach the set is too near to it for another sheet to be nearer.
_NEAR = 0.02
_MOST_SLIDES, _MOST_FAILURES = 25, 5
# A foot is at rest if the pull along the set is below this share of its distance, which is then good to the square.
_AT_REST = 1e-6
# With a negative cutoff, a descent ends after its first step.
_ONE_STEP = -1.0


@dataclass(frozen=True, eq=False)
class ScaledSet:
    """The zeros of a ``system``, with the ``scales`` within which cells count as near the ``origin`` of its terms.

    It measures in two ways. The *even* coordinates ``arcsinh((x - origin) / scales)`` treat every decade of every
    column alike, and Newton's method is safe in them. Distances for the user are Euclidean.
    """

    system: SparseSystem
    origin: Floats
    scales: Floats

    def even(self, points: Floats) -> Floats:
        """Return the even coordinates of some points."""
        return np.arcsinh((points - self.origin) / self.scales)

    def from_even(self, coordinates: Floats) -> Floats:
        """Return the points that have some even coordinates."""
        return self.origin + np.sinh(coordinates) * self.scales

    def sizes(self, points: Floats) -> Floats:
        """Return the change of each cell that is a unit step in even coordinates."""
        return np.hypot(points - self.origin, self.scales)

    def holds(self, points: Floats) -> Mask:
        """Return whether each point is on the set, to the precision of floating point."""
        on = np.asarray(np.isfinite(points).all(axis=1))
        with np.errstate(all="ignore"):
            changes = _ON_THE_SET * self.sizes(points) + np.abs(np.spacing(points))
            for equation in self.system.equations:
                terms, gradients, _ = equation.scaled_terms(points)
                reach = np.abs(gradients * changes).sum(axis=1)
                on &= np.abs(terms.sum(axis=1)) <= reach + _ROUNDING * np.abs(terms).sum(axis=1)
        return on

    def settle(self, points: Floats) -> tuple[Floats, Mask]:
        """Return points of the set that are near some points in even coordinates, and whether each was reached."""
        feet = np.array(points)
        active = np.flatnonzero(~self.holds(feet))
        for _ in range(_MOST_SLIDES):
            if not len(active):
                break
            feet[active] = self.system.descend(feet[active], cutoff=_ONE_STEP, deviations=self.sizes).feet
            active = active[~self.holds(feet[active])]
        reached = np.ones(len(points), bool)
        reached[active] = False
        return feet, reached

    def project(self, points: Floats, anchors: Floats, metric: Floats) -> Projection:
        """Return the nearest point of the set to each point, with ``metric`` as the unit of length in each column.

        A point near the set needs one descent. Others slide along the set from their nearest ``anchors`` as well, so
        no distance is larger than that to an anchor.
        """
        if not len(points):
            return Projection(points, np.zeros(0), np.zeros(0))
        lengths = partial(_in_every_row, metric)
        feet, _, slopes = self.system.descend(points, cutoff=_ONE_STEP, deviations=lengths)
        near = np.abs(self.even(points) - self.even(feet)).max(axis=1) < _NEAR
        distances = np.full(len(points), np.inf)
        if near.any():
            found = self.system.descend(points[near], feet[near], _TOLERANCE, deviations=lengths)
            feet[near], distances[near] = found.feet, np.where(self.holds(found.feet), found.distances, np.inf)
        rows = np.flatnonzero(np.isinf(distances))
        targets = points[rows]
        settled, reached = self.settle(targets)
        nearest = anchors[np.minimum(KDTree(anchors / metric).query(targets / metric)[1], len(anchors) - 1)]
        for usable, starts in ((reached, settled), (np.ones(len(rows), bool), nearest)):
            slid, gaps = self._slide(targets[usable], starts[usable], metric)
            nearer = ~(distances[rows[usable]] <= gaps)
            feet[rows[usable][nearer]], distances[rows[usable][nearer]] = slid[nearer], gaps[nearer]
        return Projection(feet, distances, slopes)

    def _slide(self, targets: Floats, starts: Floats, metric: Floats) -> tuple[Floats, Floats]:
        """Move points of the set along it towards their targets, and return them with their distances.

        Each step heads for the target's projection onto the tangent space, at a pace that follows Barzilai and
        Borwein (1988), and is taken only if it comes nearer.
        """
        feet, distances = starts.copy(), np.hypot.reduce((targets - starts) / metric, axis=1)
        paces, failures, taken = np.ones(len(feet)), np.zeros(len(feet), int), np.zeros_like(feet)
        before, active = np.zeros_like(feet), np.arange(len(feet))
        lengths = partial(_in_every_row, metric)
        with np.errstate(all="ignore"):
            for _ in range(_MOST_SLIDES):
                tangent = self.system.descend(targets[active], feet[active], 0, _ONE_STEP, lengths)
                pulls = (tangent.feet - feet[active]) / metric
                moving = np.hypot.reduce(pulls, axis=1) > _AT_REST * distances[active]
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


def _in_every_row(metric: Floats, rows: Floats) -> Floats:
    return np.broadcast_to(metric, rows.shape)
