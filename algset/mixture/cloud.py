"""The points that a mixture is fitted to, with an index of them and the background's density."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..fitting.rules import Rules
from ..polynomials.arrays import Floats, Integers, Mask, kernel
from .background import Background
from .cells import Cells
from .prices import GENERAL_PRICES, MixturePrices

NEIGHBOURS = 12


@dataclass(frozen=True, eq=False)
class Cloud:
    """Distinct points in random order, so that evenly spaced rows are a sample.

    If noise was added to hide their rounding, ``undithered`` has the points as they were. The ``prices`` are the
    prior's.
    """

    points: Floats
    rules: Rules
    background: Background
    undithered: Floats | None = None
    prices: MixturePrices = GENERAL_PRICES

    @classmethod
    def of(cls, points: Floats, rules: Rules, may_skew: bool = False) -> "Cloud":
        return cls(points, rules, Background.around(points, rules.floor, rules.dimension, may_skew))

    def __len__(self) -> int:
        return len(self.points)

    def under(self, rules: Rules) -> "Cloud":
        """The same points, with what is known of them, under other rules."""
        other = replace(self, rules=rules)
        vars(other).update({name: value for name, value in vars(self).items() if name != "rules"})
        return other

    def priced(self, prices: MixturePrices) -> "Cloud":
        """Return the same points, with what is known of them, under the prices of another prior."""
        if prices is self.prices:
            return self
        other = self.under(replace(self.rules, prices=prices))
        vars(other)["prices"] = prices
        return other

    def without_dither(self) -> "Cloud":
        """Return the cloud of the points as they were before any noise was added."""
        return self if self.undithered is None else replace(self, points=self.undithered, undithered=None)

    def part(self, rows: Integers) -> "Cloud":
        """Some of the points, in ascending order of their rows."""
        return replace(
            self, points=self.points[rows], undithered=None if self.undithered is None else self.undithered[rows]
        )

    @cached_property
    def clutter(self) -> tuple[Floats, Floats]:
        """The background's (densities, points) table with each column divided by its largest, and the logs of those."""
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
        """Each point's nearest others."""
        return self._graph[1]

    @property
    def radii(self) -> Floats:
        """The distance from each point to the farthest of its neighbours."""
        return self._graph[0][:, -1]

    def around(self, rows: Integers, widening: float) -> Integers:
        """The rows in or near the ball about some rows, once that is so many times as wide."""
        return self.cells.around(self.points.take(rows, axis=0), widening)

    def even_clutter(self, count: float) -> Floats:
        """The log intensity at each point of so many outliers, if they were spread evenly."""
        return np.full(len(self), self.background.log_uniform + np.log(count))

    def mask(self, rows: Integers) -> Mask:
        mask = np.zeros(len(self), bool)
        mask[rows] = True
        return mask

    def islands(self, among: Mask, least: int = NEIGHBOURS + 1) -> list[Integers]:
        """The parts of ``least`` points or more, largest first, into which mutual neighbours join some points."""
        return connected_parts(self.neighbours, among, least)


def connected_parts(neighbours: Integers, among: Mask, least: int) -> list[Integers]:
    """The parts of a graph's mutual edges that have ``least`` nodes or more, largest first."""
    rows = np.flatnonzero(among)
    parts = _first_of_parts(neighbours, among, rows)[rows]
    order = np.argsort(parts, kind="stable")
    _, firsts, sizes = np.unique(parts[order], return_index=True, return_counts=True)
    largest = np.argsort(-sizes, kind="stable")[: np.sum(sizes >= least)]
    return [rows[order[firsts[part] : firsts[part] + sizes[part]]] for part in largest]


@kernel
def _first_of_parts(neighbours: Integers, among: Mask, rows: Integers) -> Integers:
    """For each of the rows the first one of its part, by depth-first search."""
    parts, stack = np.empty(len(among), np.intp), np.empty(len(among), np.intp)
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
    return parts
