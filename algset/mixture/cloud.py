"""The points that a mixture is fitted to, with an index of them and the background's density."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..fitting.rules import Rules
from ..polynomials.arrays import Floats, Integers, Mask, kernel
from .background import Background
from .cells import Cells
from .prices import GENERAL_PRICES, MixturePrices

# The neighbour graph joins each point to this many others.
NEIGHBOURS = 12


@dataclass(frozen=True, eq=False)
class Cloud:
    """Distinct (points, columns) coordinates in random order, so that evenly spaced rows are a random sample.

    If noise was added to hide the rounding of the points (dithering), ``undithered`` has them as they were. ``rules``
    bound the sets that may be fitted, and ``prices`` are the surcharges of the prior.
    """

    points: Floats
    rules: Rules
    background: Background
    undithered: Floats | None = None
    prices: MixturePrices = GENERAL_PRICES

    @classmethod
    def of(cls, points: Floats, rules: Rules, may_skew: bool = False) -> "Cloud":
        """Return a cloud with a background fitted to the points. It has a skewed density only if ``may_skew``."""
        return cls(points, rules, Background.around(points, rules.floor, rules.dimension, may_skew))

    def __len__(self) -> int:
        return len(self.points)

    def under(self, rules: Rules) -> "Cloud":
        """Return the same cloud under other rules. Cached results, such as the neighbour graph, are shared."""
        other = replace(self, rules=rules)
        vars(other).update({name: value for name, value in vars(self).items() if name != "rules"})
        return other

    def priced(self, prices: MixturePrices) -> "Cloud":
        """Return the same cloud under the prices of another prior. Cached results are shared."""
        if prices is self.prices:
            return self
        other = self.under(replace(self.rules, prices=prices))
        vars(other)["prices"] = prices
        return other

    def without_dither(self) -> "Cloud":
        """Return the cloud of the points as they were before any noise was added."""
        return self if self.undithered is None else replace(self, points=self.undithered, undithered=None)

    def part(self, rows: Integers) -> "Cloud":
        """Return the cloud of some rows, which must be in ascending order. It keeps the same background."""
        return replace(
            self, points=self.points[rows], undithered=None if self.undithered is None else self.undithered[rows]
        )

    @cached_property
    def clutter(self) -> tuple[Floats, Floats]:
        """The background's (densities, points) values, scaled so that each point's largest is one, and the (points,)
        logarithms of those scales.
        """
        logs = self.background.log_densities(self.points)
        peaks = logs.max(axis=0)
        return np.exp(np.maximum(logs - peaks, -100)), peaks

    @cached_property
    def cells(self) -> Cells:
        return Cells(self.points)

    @cached_property
    def _graph(self) -> tuple[Floats, Integers]:
        return self.cells.tree.query(self.points, list(range(2, max(min(NEIGHBOURS + 1, len(self)), 2) + 1)))

    @property
    def neighbours(self) -> Integers:
        """The (points, neighbours) rows of each point's nearest other points, nearest first."""
        return self._graph[1]

    @property
    def radii(self) -> Floats:
        """The distance from each point to the farthest of its neighbours."""
        return self._graph[0][:, -1]

    def around(self, rows: Integers, widening: float) -> Integers:
        """Return the rows in or near the bounding ball of some rows, after its radius is multiplied by ``widening``."""
        return self.cells.around(self.points.take(rows, axis=0), widening)

    def even_clutter(self, count: float) -> Floats:
        """Return the log intensity at each point that ``count`` uniformly spread outliers would have."""
        return np.full(len(self), self.background.log_uniform + np.log(count))

    def mask(self, rows: Integers) -> Mask:
        """Return a boolean array over all the points that is true at these rows."""
        mask = np.zeros(len(self), bool)
        mask[rows] = True
        return mask

    def islands(self, among: Mask, least: int = NEIGHBOURS + 1) -> list[Integers]:
        """Return the rows of each connected part that the points ``among`` form in the graph of mutual neighbours.

        Parts come largest first, and those with fewer than ``least`` points are left out.
        """
        return connected_parts(self.neighbours, among, least)


def connected_parts(neighbours: Integers, among: Mask, least: int) -> list[Integers]:
    """Return the nodes of each connected part of a graph that has at least ``least`` nodes, largest first.

    Only the nodes in the mask ``among`` count. Two are joined if each is in the other's row of ``neighbours``.
    """
    rows = np.flatnonzero(among)
    parts = np.empty(len(among), np.intp)
    _first_of_parts(neighbours, among, rows, parts, np.empty_like(parts))
    parts = parts[rows]
    order = np.argsort(parts, kind="stable")
    _, firsts, sizes = np.unique(parts[order], return_index=True, return_counts=True)
    largest = np.argsort(-sizes, kind="stable")[: np.sum(sizes >= least)]
    return [rows[order[firsts[part] : firsts[part] + sizes[part]]] for part in largest]


@kernel
def _first_of_parts(neighbours: Integers, among: Mask, rows: Integers, parts: Integers, stack: Integers) -> None:
    """Label each of the ``rows`` by the first row of its connected part, by depth-first search.

    The labels are written into ``parts``, whose other entries stay as they are. ``stack`` is scratch space.
    """
    for row in rows:
        parts[row] = -1
    for first in rows:
        if parts[first] < 0:
            parts[first], stack[0], top = first, first, 1
            while top:
                top -= 1
                point = stack[top]
                for j in range(neighbours.shape[1]):
                    other = neighbours[point, j]
                    for k in range(neighbours.shape[1] if among[other] else 0):
                        if neighbours[other, k] == point and parts[other] < 0:
                            parts[other], stack[top] = first, other
                            top += 1
