"""A set measured on its points: their noise, whether that is all that is left, and the nats that describe them."""

from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from ..polynomials.arrays import Floats, Integers
from ..polynomials.system import Projection, System
from .description import log_sheets, parameter_cost, roughness_price, thickness, warp_price
from .families import Model
from .neighbours import Neighbours, density_neighbours, local_dimension, log_density_along, nearest, spread
from .noise import Pattern, log_density_across, noise_level, residual_pattern
from .rules import Rules

# The density along a set and the pattern of its residuals are measured on this many points.
_MEASURED = 320
_TAILS = 12.0
# A stray costs as much as a point anywhere within this many sizes of the set, and the nats for a share of 2%.
_STRAY_REACH, _STRAY_SHARE = 4.0, 4.0


def along_neighbours(system: System, feet: Floats, own: Integers) -> Neighbours:
    """For some feet on a set, the nearest landmarks on the same sheet. The landmarks are the feet at ``own``."""
    inside = (feet - system.frame.origin) @ system.frame.axes
    gradients = system.jacobians(feet)[:, 0] if len(system.degrees) == 1 < system.degree else None
    normals = None if gradients is None else (gradients, gradients[own])
    return nearest(inside, inside[own], density_neighbours(len(own)), own, normals)


@dataclass(frozen=True, eq=False)
class Fit:
    """A set, the points that it was fitted to, and their projection onto it."""

    model: Model
    points: Floats
    projection: Projection
    rules: Rules

    @property
    def system(self) -> System:
        return self.model.system

    @cached_property
    def noise(self) -> float:
        level = noise_level(self.projection.distances, self.system.codimension, self.model.parameters)
        return max(level, self.rules.floor)

    @property
    def exact(self) -> bool:
        return self.noise <= self.rules.floor

    @cached_property
    def _measured(self) -> Integers:
        rows = spread(len(self.points), _MEASURED)
        return rows[np.isfinite(self.projection.distances[rows])]

    @cached_property
    def _neighbours(self) -> Neighbours:
        system, feet = self.system, self.projection.feet[self._measured]
        if not system.dimension:
            return Neighbours(np.zeros((len(feet), 0), np.intp), np.zeros((len(feet), 0)))
        return along_neighbours(system, feet, np.arange(len(feet)))

    @cached_property
    def pattern(self) -> Pattern:
        points, feet = self.points[self._measured], self.projection.feet[self._measured]
        return residual_pattern(points, feet, self.system.codimension, self._neighbours.indices)

    @property
    def white(self) -> bool:
        """Whether what the set leaves unexplained is only noise."""
        return self.exact or not self.system.dimension or self.pattern.white

    @cached_property
    def log_volume(self) -> float:
        """The entropy of the points along the set."""
        return -float(log_density_along(self._neighbours.squares, len(self._measured), self.system.dimension).mean())

    @cached_property
    def local_dimension(self) -> float:
        """The dimension that the points have along the set."""
        return local_dimension(self._neighbours.squares)

    @cached_property
    def thickness(self) -> float:
        """It is zero if the noise was given and is met, since the user has then said that the set is that thick."""
        known = self.rules.noise_is_known and self.noise < 1.2 * self.rules.floor
        return 0.0 if known else thickness(self.model, self.noise, self.log_volume)

    @cached_property
    def cost_across(self) -> float:
        """The nats that describe the set and the residuals. Only they differ much between sets of one dimension."""
        system, count = self.system, len(self.points)
        size = max(system.frame.scales.max(initial=0), 3 * self.noise)
        stray = -system.codimension * log(_STRAY_REACH * size) - _STRAY_SHARE
        logs = log_density_across(self.projection.distances, self.noise, system.codimension, _TAILS)
        prices = count * roughness_price(self.model, self.rules) + parameter_cost(
            self.model, self.noise, count, self.rules.sampled
        )
        return prices - float(np.maximum(logs, stray).sum())

    @cached_property
    def cost(self) -> float:
        """The nats that describe the points in full."""
        sheets = 0.0 if self.exact else log_sheets(self.system, self.points, self.projection, self.noise)
        warp = warp_price(self.system, self.projection.feet[self._measured], self.rules)
        return self.cost_across + len(self.points) * (self.log_volume + self.thickness + sheets + warp)
