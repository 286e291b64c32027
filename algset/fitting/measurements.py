"""What is measured of a set on its points: their noise, whether that is all that is left, and how they fill the set."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..polynomials.arrays import Floats, Integers
from ..polynomials.system import Projection, System
from .description import log_sheets, thickness
from .families import Model
from .neighbours import Neighbours, density_neighbours, log_density_along, nearest
from .noise import ResidualPattern, noise_level, residual_pattern
from .rules import Rules


def along_neighbours(system: System, feet: Floats, own: Integers) -> Neighbours:
    """Find, for each of some feet on a set, the nearest landmarks on the same sheet of the set.

    The landmarks are the feet at the indices ``own``. An isolated point has no neighbours along it.
    """
    if not system.dimension:
        return Neighbours(np.zeros((len(feet), 0), np.intp), np.zeros((len(feet), 0)))
    inside = (feet - system.frame.origin) @ system.frame.axes
    gradients = system.jacobians(feet)[:, 0] if len(system.degrees) == 1 < system.degree else None
    normals = None if gradients is None else (gradients, gradients[own])
    return nearest(inside, inside[own], density_neighbours(len(own)), own, normals)


class Probes(NamedTuple):
    """Some members of a set, their feet on it, and each foot's nearest neighbours among the others."""

    points: Floats
    feet: Floats
    neighbours: Neighbours


class Measurements(ABC):
    """A set with the points that belong to it, which are its members.

    Both a fit of one set and a component of a mixture are measured here, so that they are judged alike.
    """

    model: Model
    rules: Rules

    @property
    @abstractmethod
    def member_points(self) -> Floats:
        """The coordinates of the members."""

    @property
    @abstractmethod
    def member_projection(self) -> Projection:
        """The projection of the members onto the set."""

    @property
    @abstractmethod
    def probes(self) -> Probes:
        """The members on which everything that needs neighbours is measured."""

    @cached_property
    def system(self) -> System:
        return self.model.system

    @cached_property
    def noise(self) -> float:
        """The standard deviation per coordinate, or the floor of the rules if that is larger."""
        level = noise_level(self.member_projection.distances, self.system.codimension, self.model.parameters)
        return max(level, self.rules.floor)

    @property
    def exact(self) -> bool:
        """Whether the residuals are below the least noise that counts."""
        return self.noise <= self.rules.floor

    @cached_property
    def pattern(self) -> ResidualPattern:
        """What neighbours along the set share of their residuals."""
        points, feet, neighbours = self.probes
        return residual_pattern(points, feet, self.system.codimension, neighbours.indices)

    @property
    def white(self) -> bool:
        """Whether the residuals are white noise, so that the set leaves nothing that a better one could explain."""
        return self.exact or not self.system.dimension or self.pattern.white

    @cached_property
    def log_volume(self) -> float:
        """The entropy of the members along the set, which is the logarithm of the volume that they cover."""
        squares = self.probes.neighbours.squares
        return -float(log_density_along(squares, len(squares), self.system.dimension).mean())

    @cached_property
    def thickness(self) -> float:
        """The nats that each member pays because the noise is large beside the set's extent.

        It is zero if the user gave the noise and the set meets it, since the user has then said that it is so thick.
        """
        if self.rules.noise_is_known and self.noise < 1.2 * self.rules.floor:
            return 0.0
        return thickness(self.model, self.noise, self.log_volume)

    @cached_property
    def shape_price(self) -> float:
        """The nats that each member pays for sheets of the set that lie within its noise, and for its curvature."""
        if self.exact:
            return 0.0
        sheets = log_sheets(self.system, self.member_points, self.member_projection, self.noise)
        return sheets + self.rules.prices.of_curvature(self.system, self.probes.feet)
