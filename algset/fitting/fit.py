"""A set measured on its points: their noise, whether that is all that is left, and the nats that describe them."""

from dataclasses import dataclass
from functools import cached_property
from math import e, log, pi, sqrt

import numpy as np

from ..polynomials.arrays import Floats
from ..polynomials.system import Projection, System
from .neighbours import LANDMARKS, log_density_along, spread
from .noise import COARSE, Pattern, noise_level, residual_pattern
from .rules import description_cost, parameter_count

# The share of the residuals' variance that a slight misfit has.
SLIGHT_PATTERN = 0.16
PATTERN_POINTS = 700
# The nats for choosing a sheet, from which much of a set is sheets that lie within the noise of each other.
LAYERED = 0.25
_PROBES = 160
# A warp is less than this share of the spread along a flat, and this many times the misfit that a bent set leaves.
_WARP, WARP_RISE = 0.03, 4.0
# The nats per point by which two estimates of entropy can differ by their biases alone.
_CLEARLY_BRIEFER = 0.55


@dataclass(frozen=True, eq=False)
class Fit:
    """A set, the points that it was fitted to, and their projection onto it."""

    system: System
    points: Floats
    projection: Projection
    floor: float

    @cached_property
    def noise(self) -> float:
        system = self.system
        return max(noise_level(self.projection.distances, system.codimension, parameter_count(system)), self.floor)

    @cached_property
    def pattern(self) -> Pattern:
        rows = spread(len(self.points), PATTERN_POINTS)
        return residual_pattern(self.points[rows], self.projection.feet[rows], self.system.codimension)

    @property
    def white(self) -> bool:
        """Whether what the set leaves unexplained is only noise."""
        return self.noise <= self.floor or self.pattern.white

    @property
    def nearly_white(self) -> bool:
        return self.white or self.pattern.correlation <= SLIGHT_PATTERN

    @property
    def coarse(self) -> bool:
        return bool(self.noise > COARSE * self.system.frame.scales[0])

    def is_warped(self, bent: "Fit") -> bool:
        """Whether it is a flat that a ``bent`` set only follows into a slight warp, as of a wall or a scanner's error.

        The residuals are then thin beside the flat's own width, and the bent set leaves a fair part of them as misfit.
        """
        thin = not self.system.rank and self.noise < _WARP * self.system.frame.scales[-1]
        return bool(thin and not bent.white and self.noise < WARP_RISE * bent.noise)

    @cached_property
    def log_volume(self) -> float:
        """The entropy of the points along the set."""
        feet = self.projection.feet[spread(len(self.points), LANDMARKS // 2)]
        return -float(log_density_along(feet, feet, self.system.dimension, np.arange(len(feet))).mean())

    @property
    def thin(self) -> bool:
        """Whether the set is more than a way through some blobs.

        With p parameters for each normal direction it can pass through any p blobs, so it must be larger than that.
        """
        system = self.system
        blobs = self.log_volume - system.dimension * log(sqrt(2 * pi * e) * self.noise)
        return blobs > log(1.5 * parameter_count(system) / system.codimension)

    @property
    def fills_space(self) -> bool:
        """Whether the points are described clearly more briefly by their own density, with no set at all."""
        if not self.coarse:
            return False
        some = self.points[spread(len(self.points), LANDMARKS // 2)]
        entropy = -log_density_along(some, some, some.shape[1], np.arange(len(some))).mean()
        box = np.log(np.ptp(self.points, axis=0) + self.floor).sum()
        return self.cost / len(self.points) > min(entropy, box) + _CLEARLY_BRIEFER

    @cached_property
    def log_sheets(self) -> float:
        """The nats per point that say which of several sheets, too close to tell apart, it is on.

        Stacked sheets always shrink the residuals, by cutting the noise into layers. A step off one of j sheets
        heads for another in (j − 1) / j of the cases, and then ends nearer to the set than it was long.
        """
        if not self.system.rank or self.noise <= self.floor:
            return 0.0
        rows = spread(len(self.points), _PROBES)
        feet, distances, _ = self.projection.take(rows)
        step, signs = 3.5 * self.noise, 1 - 2 * (np.arange(len(rows)) % 2)
        probes = feet + (self.points[rows] - feet) * (step * signs / (distances + 1e-300))[:, None]
        crowded = min(float(np.mean(self.system.descend(probes).distances < 0.8 * step)), 0.9)
        return max(2 * log(2) * crowded, -log(1 - crowded))

    @property
    def cost_across(self) -> float:
        """The nats that describe the set and the residuals."""
        count = len(self.points)
        residual = self.system.codimension * log(sqrt(2 * pi * e) * self.noise) + self.log_sheets
        return count * residual + description_cost(self.system, self.noise, count)

    @property
    def cost(self) -> float:
        """The nats that describe the points in full, which is comparable between dimensions."""
        return self.cost_across + len(self.points) * self.log_volume
