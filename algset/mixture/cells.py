"""An index of points by cells, so that a set is measured only on the points that may be near it."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ..polynomials.arrays import Floats, Integers
from .density import Density

# The number of points in a cell.
CELL = 16


class Cells:
    """A spatial index. Each cell is a run of points in the order of a k-d tree, and has a bounding ball."""

    def __init__(self, points: Floats) -> None:
        self.tree = KDTree(points, leafsize=CELL)
        ordered = points[self.tree.indices]
        firsts = np.arange(0, len(points), CELL)
        low = np.minimum.reduceat(ordered, firsts)
        high = np.maximum.reduceat(ordered, firsts)
        self._centres = (low + high) / 2
        self._radii = np.linalg.norm(high - low, axis=1) / 2

    @cached_property
    def _homes(self) -> Integers:
        """The index of the cell that holds each row."""
        return np.argsort(self.tree.indices) // CELL

    def holding(self, rows: Integers) -> frozenset[int]:
        """Return the indices of the cells that hold at least one of these rows."""
        return frozenset(np.flatnonzero(np.bincount(self._homes[rows])).tolist())

    def around(self, points: Floats, widening: float) -> Integers:
        """Return the rows of the cells that meet the points' bounding ball, with its radius times ``widening``."""
        return self._rows(self._meet(points, widening, 0.0))

    def near(self, density: Density) -> Integers:
        """Return the rows of the cells that are among a set's landmarks, or that the set passes close to elsewhere."""
        distances = density.system.descend(self._centres, cutoff=0.0).distances
        return self._rows(
            self._meet(density.landmarks, 1.2, density.cutoff) | (distances < 2 * (self._radii + density.cutoff))
        )

    def _meet(self, points: Floats, widening: float, margin: float) -> np.ndarray:
        """Return a mask of the cells that meet the points' bounding ball, widened by a factor and then a margin."""
        middle = points.mean(axis=0)
        offsets, gaps = points - middle, self._centres - middle
        reach = widening * np.sqrt(np.einsum("pv,pv->p", offsets, offsets).max()) + margin
        return np.einsum("cv,cv->c", gaps, gaps) <= (reach + self._radii) ** 2

    def _rows(self, cells: np.ndarray) -> Integers:
        """Return the rows, in ascending order, of the cells in a mask."""
        if np.count_nonzero(cells) > len(cells) / 8:
            return np.flatnonzero(cells[self._homes])
        places = (np.flatnonzero(cells)[:, None] * CELL + np.arange(CELL)).ravel()
        return np.sort(self.tree.indices[places[places < self.tree.n]])
