"""A set whose equations are held over all monomials, in a centred frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from ..data.column_noise import ColumnNoise
from ..equations.fitted_system import FittedSystem
from ..equations.sources import DenseEquations
from ..equations.terms import RationalTerms, as_flint
from ..fitting.noise import noise_level
from ..fitting.shapes import Shape
from ..fitting.spectrum import complement
from ..mixture.density import Density
from ..polynomials import nearest
from ..polynomials.arrays import Floats
from ..polynomials.rescaling import rescaled
from ..polynomials.system import Projection, System
from . import landmarks

# Stand-ins for the rows of a set that was saved with neither them nor its equations are at most so many.
_MOST_STAND_INS = 2000


@dataclass(frozen=True, eq=False)
class DenseRepresentation:
    """A ``Representation`` whose ``density``, noise ``level`` and ``points`` are in coordinates divided by ``units``.

    The units are one, unless noise was given per column or the columns were ``standardised``. Standardising is no
    concern of the user's, so noise and distances are then converted. ``count`` is the number of rows that were fitted.
    """

    density: Density
    units: Floats
    level: float
    points: Floats
    count: int
    standardised: bool
    expandable = True

    @property
    def system(self) -> System:
        return self.density.system

    @property
    def expanded(self) -> Density:
        return self.density

    @property
    def kind(self) -> tuple[int, tuple[int, ...]]:
        return self.system.kind

    @cached_property
    def noise(self) -> Any:
        if self.standardised:
            stand_ins = landmarks.stand_ins(self.anchors, self.level, _MOST_STAND_INS) * self.units
            return noise_level(self.project(stand_ins).distances, max(self.system.codimension, 1))
        return self.level if (self.units == 1).all() else self.level * self.units

    @property
    def column_noise(self) -> ColumnNoise:
        return ColumnNoise(np.zeros(len(self.units)), self.level * self.units, np.zeros(len(self.units)))

    @cached_property
    def anchors(self) -> Floats:
        return landmarks.anchors(self.density)

    @cached_property
    def feet(self) -> Floats:
        if not len(self.points):
            return self.density.landmarks
        return nearest.project(self.system, self.points, self.density.landmarks).feet

    @property
    def offsets(self) -> Floats:
        return self.points - self.feet[: len(self.points)]

    def equations(self, columns: tuple[str, ...], shape: Shape | None, fractions: np.ndarray | None) -> DenseEquations:
        points = self.points
        if not len(points):
            points = landmarks.stand_ins(self.anchors, self.level, min(self.count, _MOST_STAND_INS))
        return DenseEquations(FittedSystem(columns, self.units, self.system, shape, self.level, points, fractions))

    def project(self, points: Floats) -> Projection:
        projection = nearest.project(self.system, points / self.units, self.anchors)
        feet = projection.feet * self.units
        if not self.standardised:
            return projection._replace(feet=feet)
        # What is nearest in the user's units is sought from there, and is then put on the set to its last digits.
        nearer = self._in_users_units.descend(points, feet, 1e-8).feet / self.units
        nearer, gaps, _ = self.system.descend(nearer, tolerance=1e-8)
        before, after = (np.hypot.reduce(points - each, axis=1) for each in (feet, nearer * self.units))
        better = np.isfinite(gaps) & (after < before)
        feet[better] = nearer[better] * self.units
        return Projection(feet, np.where(better, after, before), projection.slopes)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        return nearest.sample(self.system, self.feet, count, rng) * self.units

    def even_coordinates(self, points: Floats) -> Floats:
        return points / self.units

    def log_density(self, points: Floats) -> Floats:
        return self.density(points / self.units) - np.log(self.units).sum()

    def generator_values(self, points: Floats) -> Floats:
        system, points = self.system, points / self.units
        values = (points - system.frame.origin) @ complement(system.frame.axes)
        if not system.degrees:
            return values
        slopes = np.sqrt((system.jacobians(self.density.landmarks) ** 2).sum(axis=2).mean(axis=0))
        return np.hstack([values, system.values(points) / slopes])

    def density_around(self, generators: Sequence[RationalTerms]) -> Density:
        from ..exact import floating

        units = [Fraction(unit) for unit in self.units.tolist()]
        in_units = (
            {
                powers: value * prod(units[column] ** power for column, power in powers)
                for powers, value in terms.items()
            }
            for terms in generators
        )
        polynomials = sorted((as_flint(terms, len(units)) for terms in in_units), key=lambda f: f.total_degree())
        system = floating._system(polynomials, len(units), self.system.dimension)
        feet = system.descend(self.density.landmarks, tolerance=1e-8).feet
        return replace(self.density, system=system, landmarks=feet)

    @cached_property
    def _in_users_units(self) -> System:
        return rescaled(self.system, self.units)
