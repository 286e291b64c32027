"""One step of tracing: a flood fill of the neighbour graph, over the points that a hypersurface predicts.

The fill starts from a region's members and stops just beyond the points that pass, so the rest of the cloud is never
visited. ``admission`` defines leverage, and makes the same test for sets of any codimension.
"""

from math import lgamma, log, pi, sqrt

import numpy as np

from ..fitting.description import WIDTH
from ..fitting.neighbours import spread
from ..mixture.cloud import Cloud
from ..polynomials.arrays import Floats, Integers, Mask, kernel
from ..polynomials.monomials import monomials
from .admission import above_clutter
from .thresholds import AGREEMENT, FINE, LEVERAGE, WINDOW

# The gate of a hypersurface, in noise levels.
_GATE = 3.0
# The states of a point in a fill: not reached; reached from a point that failed; reached from one that passed; within
# the gate; and within the gate where the set is well determined.
_UNSEEN, _BEYOND, _REACHED, _NEAR, _SURE = range(5)


class Flood:
    """A region that grows by flood fills. Its arrays have an entry for each row of the cloud, set only once visited."""

    def __init__(self, cloud: Cloud, seed: Integers, feet: Floats | None, free: Mask, log_clutter: Floats) -> None:
        self.cloud, self.members, self._free, self._log_clutter = cloud, seed, free, log_clutter
        self.feet = np.empty_like(cloud.points)
        self._squared_slopes = np.empty(len(cloud))
        self.feet[seed] = cloud.points[seed] if feet is None else feet
        self._squared_slopes[seed] = 1.0
        self._states = np.zeros(len(cloud), np.uint8)
        self._queue = np.empty(len(cloud), np.intp)
        self._residuals, self._judged = np.empty(len(cloud)), np.empty(len(cloud))

    @property
    def spacing(self) -> float:
        """The radius of the neighbourhood of one member, which stands for the spacing of them all."""
        return self.cloud.radii[self.members[len(self.members) // 2]]

    def sample(self, count: int) -> tuple[Floats, Floats, Floats]:
        """Return up to ``count`` members and their feet, both as (points, columns), and the squared slopes there."""
        rows = self.members[spread(len(self.members), count)]
        return self.cloud.points.take(rows, axis=0), self.feet.take(rows, axis=0), self._squared_slopes[rows]

    def advance(
        self,
        centre: Floats,
        scale: float,
        equation: Floats,
        whitener: Floats,
        degree: int,
        used: int,
        noise: float,
        richer: int,
        fine: bool,
        ring: bool,
        angle: float,
    ) -> tuple[float, float, float] | None:
        """Replace the members by the points that an equation predicts.

        Return their noise level, their rms residual, and their mean log density over that of the clutter; or None if
        too few points pass.

        ``equation`` and ``whitener`` come from ``moments.solve`` on ``used`` members, in coordinates about ``centre``
        in units of ``scale``. The equation's family is ``richer`` steps above the members' own. ``fine`` says that the
        noise is far below the spacing of the points, so that clutter need not narrow the gate. With ``ring``, the
        members' neighbours are taken on trust if the set misses them by less than ``WINDOW`` gates or ``angle``
        radians.
        """
        cloud = self.cloud
        count = len(self.members)
        floor = self.cloud.rules.floor
        table = monomials(len(centre), degree)
        window = WINDOW * _GATE * noise
        self._queue[:count] = self.members
        ring_width = window if ring else 0.0
        work = np.empty((3, max(len(equation), len(centre))))
        visited, inside = _flood(
            (cloud.points, cloud.neighbours, cloud.radii, self._free),
            (table.parents, table.factors, table.raised, table.exponents),
            (centre, scale, equation, whitener),
            (self._queue, self._states, self.feet, self._squared_slopes, self._residuals, self._judged, work),
            (count, used / count, noise, window, LEVERAGE * (1 + richer), FINE, ring_width, angle),
        )
        judged = self._judged[:inside]
        if len(judged) < 4:
            return None
        share, reach = above_clutter(judged / window, 1, noise / window, max(floor, 0.5 * noise) / window, _GATE)
        reach = max(reach * window, _GATE * noise if fine else 0.0)
        noise = max(share * window, floor)
        members = np.empty(visited, np.intp)
        taken, mean_passing = _agreeing(
            self._queue[:visited],
            count,
            cloud.neighbours,
            self._free,
            self._states,
            self._residuals,
            reach,
            AGREEMENT,
            np.empty(visited),
            members,
        )
        self.members = members[:taken]
        if not len(self.members):
            return None
        # A ball of neighbours either spans the noise, or lies within it.
        radii = cloud.radii[self.members] + 1e-300
        dimension = len(centre) - 1
        volumes = dimension * np.log(sqrt(pi) * radii) + np.log(np.minimum(WIDTH * noise, 1.5 * radii))
        excess = log(max(mean_passing, 1.0)) + lgamma(dimension / 2 + 1)
        residuals = self._residuals[self.members]
        rms = sqrt(residuals @ residuals / len(residuals)) + floor
        return noise, rms, excess - (volumes + self._log_clutter[self.members]).sum() / len(radii)


@kernel
def _flood(cloud: tuple, table: tuple, surface: tuple, arrays: tuple, limits: tuple) -> tuple[int, int]:
    """Search breadth first from the members at the head of the queue, through at most one failing point in a row.

    Return how many points were visited, and how many free ones could be judged. The queue, states, feet, slopes,
    residuals and the standardised residuals of those judged are filled in place. ``Flood.advance`` shows what the
    tuples hold.
    """
    (points, neighbours, radii, free), (queue, states, feet, slopes, residuals, judged, work) = cloud, arrays
    count, sampled, noise, window, most_leverage, fine, ring, angle = limits
    for i in range(count):
        states[queue[i]] = _REACHED
    head, tail, inside = 0, count, 0
    while head < tail:
        row, own, head = queue[head], head < count, head + 1
        adjacent, careful = states[row] == _REACHED, not own or count < 6 * len(surface[3])
        within = max(2 * window, angle * radii[row]) if careful else 0.0
        distance, slopes[row], leverage = _project(points[row], feet[row], table, surface, work, within)
        deviation = sqrt(max(1 - sampled * leverage, 0.1) if own else 1 + sampled * leverage)
        residual, sure = (
            distance / deviation,
            sampled * leverage <= most_leverage or window * deviation < fine * radii[row],
        )
        if adjacent and not own and distance < max(angle * radii[row], ring):
            residual, sure = min(residual, 0.7 * _GATE * noise), True
        elif sure and free[row] and residual < window:
            judged[inside], inside = residual, inside + 1
        residuals[row], passes = residual, sure and residual < _GATE * noise
        if residual < _GATE * noise:
            states[row] = _SURE if sure else _NEAR
        if adjacent or (passes and not angle):
            for j in range(neighbours.shape[1]):
                if states[neighbours[row, j]] == _UNSEEN:
                    queue[tail], tail = neighbours[row, j], tail + 1
                    states[neighbours[row, j]] = _REACHED if passes else _BEYOND
    return tail, inside


@kernel
def _project(
    point: Floats, foot: Floats, table: tuple, surface: tuple, work: Floats, within: float
) -> tuple[float, float, float]:
    """Project a point onto the hypersurface by two steps of Newton's method, and write the result into ``foot``.

    Return the distance, the squared slope and the leverage. A point farther away than ``within`` gets leverage zero.
    """
    (parents, factors, raised, exponents), (centre, scale, equation, whitener) = table, surface
    powers, at, gradient, distance, slope = work[0], work[1], work[2], 0.0, 0.0
    for v in range(len(point)):
        at[v] = (point[v] - centre[v]) / scale
    for newton in range(3):
        powers[0], value = 1.0, equation[0]
        for j in range(1, len(equation)):
            powers[j] = powers[parents[j]] * at[factors[j]]
            value += equation[j] * powers[j]
        if newton == 2:
            break
        slope, distance = 1e-300, 0.0
        for v in range(len(point)):
            total = 0.0
            for j in range(len(raised)):
                total += equation[raised[j, v]] * (exponents[j, v] + 1) * powers[j]
            gradient[v], slope = total, slope + total * total
        for v in range(len(point)):
            at[v] -= value * gradient[v] / slope
            foot[v] = centre[v] + scale * at[v]
            distance += (foot[v] - point[v]) ** 2
        distance = sqrt(distance)
        if not distance < within:
            return distance if distance >= 0 else np.inf, slope, 0.0
    leverage = 0.0
    for a in range(len(whitener)):
        total = 0.0
        for j in range(len(equation)):
            total += whitener[a, j] * powers[j]
        leverage += total * total
    return distance, slope, leverage / max(slope, 0.1)


@kernel
def _agreeing(
    visited: Integers,
    count: int,
    neighbours: Integers,
    free: Mask,
    states: np.ndarray,
    residuals: Floats,
    reach: float,
    agreement: float,
    shares: Floats,
    members: Integers,
) -> tuple[int, float]:
    """Fill ``members`` with the free visited points that pass and whose neighbours mostly do too.

    Return their number, and the mean count of an old member's passing neighbours. The first ``count`` of the visited
    points were the members. The states are cleared for the next fill, and ``shares`` is scratch space.
    """
    taken, typical, mean_passing = 0, 0.0, 0.0
    for i in range(len(visited)):
        passing, counted = 0, 0
        for j in range(neighbours.shape[1]):
            other = neighbours[visited[i], j]
            passing += free[other] and states[other] >= _NEAR and residuals[other] < reach
            counted += free[other]
        shares[i] = passing / max(counted, 4)
        if i < count:
            typical, mean_passing = typical + shares[i] / count, mean_passing + passing / count
    for i in range(len(visited)):
        row = visited[i]
        if free[row] and states[row] == _SURE and residuals[row] < reach and shares[i] >= min(agreement * typical, 0.5):
            members[taken], taken = row, taken + 1
        states[row] = _UNSEEN
    return taken, mean_passing
