"""The probability density around one set. It needs no cloud, and is what a result stores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..fitting.neighbours import DENSITY_NEIGHBOURS, LANDMARKS, density_neighbours, log_density_along, nearest, spread
from ..fitting.noise import gate, log_density_across
from ..polynomials.arrays import Floats
from ..polynomials.system import Projection, System

# Beyond this many gates from a set, its density is so small that rough distances and no density along it will do.
REACH = 8
# The degrees of freedom of Student's t for a set whose tails have not been estimated.
USUAL_TAILS = 20.0


@dataclass(frozen=True, eq=False)
class Density:
    """The product of Student's t across a set and the density of its landmarks along it.

    ``scale`` and ``tails`` are the scale and the degrees of freedom of Student's t. ``landmarks`` holds the (landmarks,
    columns) feet of some members.

    Without the density along it, a curve drawn on a surface would beat the surface, and an unbounded set would take
    points wherever it happened to pass. Format version 1 stored densities that are not ``normalised``: they count the
    landmarks of all sheets together, and do not taper off at the ends.
    """

    system: System
    scale: float
    tails: float
    landmarks: Floats
    # The number of directions that noise takes. It is below the set's codimension if the whole cloud lies in a flat.
    codimension: int
    normalised: bool = True

    @classmethod
    def around(cls, system: System, points: Floats, noise: float) -> "Density":
        """Return the density of some points that all belong to one set and have this noise level."""
        feet = system.descend(points[spread(len(points), LANDMARKS)]).feet
        return cls(system, noise, USUAL_TAILS, feet, system.codimension)

    @property
    def cutoff(self) -> float:
        """The distance from the set beyond which the density is only approximated."""
        return REACH * gate(max(self.codimension, 1)) * self.scale

    @property
    def neighbours(self) -> int:
        """The number of nearest landmarks from which the density along the set is estimated."""
        count = len(self.landmarks)
        return density_neighbours(count) if self.normalised else min(DENSITY_NEIGHBOURS, count - 1)

    def along(self, projection: Projection) -> Floats:
        """Return the log density along the set for projected points. Those beyond the cutoff get a low constant."""
        near = projection.distances < self.cutoff
        logs = np.full(len(near), self._sparsest)
        logs[near] = self.at(projection.feet[near])
        return logs

    def at(self, feet: Floats) -> Floats:
        """Return the log density along the set at (points, columns) feet, which must lie on the set."""
        system, normals = self.system, None
        if self.normalised and len(system.degrees) == 1 < system.degree:
            normals = system.jacobians(feet)[:, 0], self._gradients
        squares = nearest(feet, self.landmarks, self.neighbours, normals=normals).squares
        return log_density_along(squares, len(self.landmarks), system.dimension, self.normalised)

    def across(self, distances: Floats) -> Floats:
        """Return the log density of the noise at these distances from the set."""
        return log_density_across(distances, self.scale, self.codimension, self.tails)

    def __call__(self, points: Floats) -> Floats:
        """Return the log density at any (points, columns) coordinates."""
        projection = self.system.descend(points, cutoff=self.cutoff)
        return self.along(projection) + self.across(projection.distances)

    @cached_property
    def _gradients(self) -> Floats:
        return self.system.jacobians(self.landmarks)[:, 0]

    @cached_property
    def _sparsest(self) -> float:
        """A log density along the set that is one nat below the least at a sample of the landmarks."""
        return float(self.at(self.landmarks[spread(len(self.landmarks), 16)]).min()) - 1
