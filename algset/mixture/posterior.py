"""Assign any points to the components of a fitted mixture, by Bayes's rule."""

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

# A row with a larger coordinate than this is an outlier, since its square could overflow.
_LARGEST = 1e120
# Building a spatial index of the points costs about as much as projecting them onto this many sets.
_FEW = 12


@dataclass(frozen=True, eq=False)
class Posterior:
    """A fitted mixture without the points that it was fitted to, which classifies new points.

    ``shares`` has one weight for each of the ``densities``, and then one for each density of the background.
    The densities and the background are of the user's coordinates divided by ``units``.
    """

    densities: tuple[Density, ...]
    background: Background
    shares: Floats
    units: Floats

    def memberships(self, block: Floats) -> Floats:
        """Return the (points, components + 1) probabilities that each row comes from each component.

        The last column is the background's. A row that is not finite belongs wholly to the background.
        """
        usable, points = self._usable(block)
        logs = self._log_joint(points)
        table = np.zeros((len(block), len(self.densities) + 1))
        joint = np.exp(logs - logs.max(axis=0))
        table[usable] = (joint / joint.sum(axis=0)).T
        table[~usable, -1] = 1
        return table

    def labels(self, block: Floats, keys: Floats | None = None) -> Integers:
        """Return the index of the likeliest component for each row, or -1 for the background.

        If ``keys`` gives each row a random key, the label is instead drawn with the posterior probabilities.
        """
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
        """Return a mask of the rows that are finite and not huge, and those rows divided by the units."""
        small = np.abs(block) < _LARGEST
        if small.all():
            return np.ones(len(block), bool), block / self.units
        usable = np.asarray(small.all(axis=1))
        return usable, block[usable] / self.units

    def _log_joint(self, points: Floats) -> Floats:
        """Return the (components + 1, points) logs of share times density. The last row is the background's."""
        logs = [density(points) + weight for density, weight in zip(self.densities, np.log(self.shares), strict=False)]
        for outer, inner in self._nestings:
            piece = self.densities[inner]
            logs[outer] -= yielded(piece, piece.system.descend(points, cutoff=piece.cutoff).distances)
        return np.array([*logs, self._log_clutter(points)])

    def _log_clutter(self, points: Floats) -> Floats:
        """Return the log of the background's weighted density at each point."""
        logs = self.background.log_densities(points) + np.log(self.shares[len(self.densities) :, None])
        peaks = logs.max(axis=0)
        return np.log(np.exp(np.maximum(logs - peaks, -50)).sum(axis=0)) + peaks

    def _nearby_winners(self, points: Floats, bonuses: Floats) -> Integers:
        """Return each point's likeliest label among the background and the components that pass near it.

        ``bonuses`` are added to the log probabilities. The background's label is the number of components.
        """
        cells = Cells(points)
        winners = np.full(len(points), len(self.densities))
        best = self._log_clutter(points) + bonuses[-1]
        for index, density in enumerate(self.densities):
            rows = cells.near(density)
            logs = density(points[rows]) + np.log(self.shares[index]) + bonuses[index % len(bonuses), rows]
            winners[rows[logs > best[rows]]] = index
            best[rows] = np.maximum(best[rows], logs)
        return winners

    def _clear_winners(self, points: Floats, bonuses: Floats) -> tuple[Integers, Mask]:
        """Return a quick guess at each point's label, and a mask of the points where the guess may be wrong.

        The density along a set is the costly part, so the guess uses an upper bound on it for each component. The
        winner is certain if enough landmarks lie so near the point's foot that its true density still beats the
        runner-up's bound.
        """
        winners = np.full(len(points), len(self.densities))
        feet = np.empty_like(points)
        best = self._log_clutter(points) + bonuses[-1]
        second = np.full(len(points), -np.inf)
        indexed = len(self.densities) > _FEW and len(points) > CELL
        cells = Cells(points) if indexed else None
        everything = np.arange(len(points))
        for index, (density, peak) in enumerate(zip(self.densities, self._peaks, strict=True)):
            rows = cells.near(density) if cells else everything
            projection = density.system.descend(points[rows] if cells else points, cutoff=density.cutoff)
            ceilings = density.across(projection.distances) + (peak.height + np.log(self.shares[index]))
            ceilings += bonuses[index, rows] if len(bonuses) > 1 else 0
            near = projection.distances < density.cutoff
            _contend(index, rows, ceilings, near, projection.feet, winners, best, second, feet)
        doubtful_labels = [outer for outer, _ in self._nestings]
        if indexed:
            # A set that the index has passed over might beat the background.
            doubtful_labels.append(len(self.densities))
        unsure = np.isin(winners, doubtful_labels)
        for index, (density, peak) in enumerate(zip(self.densities, self._peaks, strict=True)):
            rows = np.flatnonzero(winners == index)
            taper = GREATEST_TAPER if density.normalised else 0.0
            lead = best[rows] - second[rows] - taper
            radii = peak.radius * np.exp(np.minimum(lead, 50) / max(density.system.dimension, 1))
            surrounded = np.zeros(len(radii), bool)
            _mark_surrounded(feet[rows], radii, density.landmarks, peak.neighbours, surrounded)
            unsure[rows] |= ~surrounded
        return winners, unsure

    @cached_property
    def _nestings(self) -> list[tuple[int, int]]:
        return list(nestings(self.densities))

    @cached_property
    def _peaks(self) -> list["_Peak"]:
        return [_Peak.of(density) for density in self.densities]


class _Peak(NamedTuple):
    """An upper bound, ``height``, on the log density along a set.

    The density would reach it at a foot that had ``neighbours`` landmarks within ``radius``.
    """

    height: float
    radius: float
    neighbours: int

    @classmethod
    def of(cls, density: Density) -> "_Peak":
        """Bound a density from its values at the landmarks.

        A ball that holds some landmarks lies within twice its radius of each of them, so no ball is less than half as
        wide as the least one about a landmark.
        """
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
    """Update ``winners``, the ``best`` and ``second`` scores and the winners' ``feet`` in place, for one component.

    ``ceilings``, ``near`` and ``own`` give its bound, whether it is within its cutoff, and its foot, for each of the
    ``rows``. Where it wins without being near, its lead is set to zero.
    """
    for j in range(len(rows)):
        i = rows[j]
        if ceilings[j] > best[i]:
            winners[i], second[i], best[i] = index, best[i] if near[j] else ceilings[j], ceilings[j]
            for v in range(feet.shape[1]):
                feet[i, v] = own[j, v]
        elif ceilings[j] > second[i]:
            second[i] = ceilings[j]


@kernel
def _mark_surrounded(feet: Floats, radii: Floats, landmarks: Floats, count: int, enough: Mask) -> None:
    """Set ``enough`` for each foot that has at least ``count`` landmarks within its radius."""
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
