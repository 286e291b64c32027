"""Which component a point comes from, by Bayes's rule."""

from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from ..data.sampling import gumbels
from ..fitting.neighbours import GREATEST_TAPER, log_density_along, nearest
from ..polynomials.arrays import Floats, Integers, Mask, kernel
from .background import Background
from .cells import CELL, Cells
from .density import Density
from .precedence import nestings, yielded

# The square of a larger coordinate could overflow.
_LARGEST = 1e120
# Indexing a block costs about as much as projecting it onto this many sets.
_FEW = 12


@dataclass(frozen=True, eq=False)
class Posterior:
    """A mixture, free of its cloud. ``shares`` has one entry for each density, and then the background's.

    The densities and the background are of the user's coordinates divided by ``units``.
    """

    densities: tuple[Density, ...]
    background: Background
    shares: Floats
    units: Floats

    def memberships(self, block: Floats) -> Floats:
        """The (points, components + 1) probabilities. The last is the background's, which has all that isn't finite."""
        usable, points = self._usable(block)
        logs, table = self._log_joint(points), np.zeros((len(block), len(self.densities) + 1))
        joint = np.exp(logs - logs.max(axis=0))
        table[usable], table[~usable, -1] = (joint / joint.sum(axis=0)).T, 1
        return table

    def labels(self, block: Floats, keys: Floats | None = None) -> Integers:
        """The likeliest component of each row, or -1. Given the rows' keys, one drawn by its probability instead."""
        usable, points = self._usable(block)
        labels, count = np.full(len(block), -1), len(self.densities)
        # The largest of some log probabilities plus Gumbel variates is a draw from them.
        bonuses = np.zeros((1, len(points))) if keys is None else gumbels(keys[usable], count + 1)
        winners, unsure = self._clear_winners(points, bonuses)
        if len(self.densities) > _FEW and not self._nestings and np.count_nonzero(unsure) > CELL:
            winners[unsure] = self._nearby_winners(points[unsure], bonuses[:, unsure])
            # A set that the index has passed over can still beat the background with its far tail.
            unsure &= winners == count
        if unsure.any():
            winners[unsure] = (self._log_joint(points[unsure]) + bonuses[:, unsure]).argmax(axis=0)
        labels[usable] = np.where(winners == count, -1, winners)
        return labels

    def _usable(self, block: Floats) -> tuple[Mask, Floats]:
        if (small := np.abs(block) < _LARGEST).all():
            return np.ones(len(block), bool), block / self.units
        usable = np.asarray(small.all(axis=1))
        return usable, block[usable] / self.units

    def _log_joint(self, points: Floats) -> Floats:
        logs = [density(points) + weight for density, weight in zip(self.densities, np.log(self.shares), strict=False)]
        for outer, inner in self._nestings:
            piece = self.densities[inner]
            logs[outer] -= yielded(piece, piece.system.descend(points, cutoff=piece.cutoff).distances)
        return np.array([*logs, self._log_clutter(points)])

    def _log_clutter(self, points: Floats) -> Floats:
        logs = self.background.log_densities(points) + np.log(self.shares[len(self.densities) :, None])
        peaks = logs.max(axis=0)
        return np.log(np.exp(np.maximum(logs - peaks, -50)).sum(axis=0)) + peaks

    def _nearby_winners(self, points: Floats, bonuses: Floats) -> Integers:
        """The likeliest of the background and the components that pass near each point."""
        cells, winners = Cells(points), np.full(len(points), len(self.densities))
        best = self._log_clutter(points) + bonuses[-1]
        for index, density in enumerate(self.densities):
            rows = cells.near(density)
            logs = density(points[rows]) + np.log(self.shares[index]) + bonuses[index % len(bonuses), rows]
            winners[rows[logs > best[rows]]], best[rows] = index, np.maximum(best[rows], logs)
        return winners

    def _clear_winners(self, points: Floats, bonuses: Floats) -> tuple[Integers, Mask]:
        """The component that would win if each were at its densest along its set, and whether it might still lose.

        The density along a set is the costly part. A leader keeps its lead if a few landmarks lie within the radius
        that the lead allows, and that is quickly seen.
        """
        winners, feet = np.full(len(points), len(self.densities)), np.empty_like(points)
        best, second = self._log_clutter(points) + bonuses[-1], np.full(len(points), -np.inf)
        indexed = len(self.densities) > _FEW and len(points) > CELL
        cells, everything = Cells(points) if indexed else None, np.arange(len(points))
        for index, (density, peak) in enumerate(zip(self.densities, self._peaks, strict=True)):
            rows = cells.near(density) if cells else everything
            projection = density.system.descend(points[rows] if cells else points, cutoff=density.cutoff)
            ceilings = density.across(projection.distances) + (peak.height + np.log(self.shares[index]))
            ceilings += bonuses[index, rows] if len(bonuses) > 1 else 0
            near = projection.distances < density.cutoff
            _contend(index, rows, ceilings, near, projection.feet, winners, best, second, feet)
        unsure = np.isin(winners, [*(outer for outer, _ in self._nestings), *[len(self.densities)] * indexed])
        for index, (density, peak) in enumerate(zip(self.densities, self._peaks, strict=True)):
            rows = np.flatnonzero(winners == index)
            lead = best[rows] - second[rows] - density.normalised * GREATEST_TAPER
            radii = peak.radius * np.exp(np.minimum(lead, 50) / max(density.system.dimension, 1))
            unsure[rows] |= ~_surrounded(feet[rows], radii, density.landmarks, peak.neighbours)
        return winners, unsure

    @cached_property
    def _nestings(self) -> list[tuple[int, int]]:
        return list(nestings(self.densities))

    @cached_property
    def _peaks(self) -> list["_Peak"]:
        return [_Peak.of(density) for density in self.densities]


class _Peak(NamedTuple):
    """A bound on the log density along a set, which it would reach with so many landmarks within this radius."""

    height: float
    radius: float
    neighbours: int

    @classmethod
    def of(cls, density: Density) -> "_Peak":
        """A ball that holds some landmarks lies within twice its radius of each of them."""
        landmarks, dimension = density.landmarks, density.system.dimension
        neighbours = max(density.neighbours, 1)
        squares = nearest(landmarks, landmarks, neighbours).squares
        height = float(log_density_along(squares, len(landmarks), dimension, False).max()) + dimension * log(2)
        return cls(height, sqrt(squares[:, -1].min()) / 2, neighbours)


@kernel
def _contend(
    index: int,
    rows: Integers,
    ceilings: Floats,
    near: Mask,
    own: Floats,
    winners: Integers,
    best: Floats,
    second: Floats,
    feet: Floats,
) -> None:
    """Enter one component, with its ``own`` feet, in each point's contest. Unless it is ``near`` it earns no lead."""
    for j in range(len(rows)):
        i = rows[j]
        if ceilings[j] > best[i]:
            winners[i], second[i], best[i] = index, best[i] if near[j] else ceilings[j], ceilings[j]
            for v in range(feet.shape[1]):
                feet[i, v] = own[j, v]
        elif ceilings[j] > second[i]:
            second[i] = ceilings[j]


@kernel
def _surrounded(feet: Floats, radii: Floats, landmarks: Floats, count: int) -> Mask:
    """Whether each foot has ``count`` landmarks within its radius."""
    enough = np.zeros(len(feet), np.bool_)
    for i in range(len(feet)):
        found = 0
        for j in range(len(landmarks)):
            square = 0.0
            for v in range(feet.shape[1]):
                square += (feet[i, v] - landmarks[j, v]) ** 2
            found += square < radii[i] ** 2
            if found == count:
                enough[i] = True
                break
    return enough
