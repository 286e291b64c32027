"""One set fitted to some points, and the nats that describe the points by it."""

from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from ..polynomials.arrays import Floats
from ..polynomials.system import Projection
from .description import parameter_cost
from .families import Model
from .measurements import Measurements, Probes, along_neighbours
from .neighbours import local_dimension, spread
from .noise import log_density_across
from .rules import Rules

# The density along a set and the pattern of its residuals are measured on this many points.
_PROBES = 320
# The degrees of freedom of Student's t, under which the residuals are priced.
_TAILS = 12.0
# No residual costs more than an outlier, which may lie anywhere within this many sizes of the set.
_OUTLIER_REACH = 4.0
# An outlier also pays these nats, which are those of a share of 2%.
_OUTLIER_SHARE = 4.0


@dataclass(frozen=True, eq=False)
class Fit(Measurements):
    """A set, the points that it was fitted to, and their projection onto it. All the points are its members."""

    model: Model
    points: Floats
    projection: Projection
    rules: Rules

    @property
    def member_points(self) -> Floats:
        return self.points

    @property
    def member_projection(self) -> Projection:
        return self.projection

    @cached_property
    def probes(self) -> Probes:
        rows = spread(len(self.points), _PROBES)
        rows = rows[np.isfinite(self.projection.distances[rows])]
        feet = self.projection.feet[rows]
        return Probes(self.points[rows], feet, along_neighbours(self.system, feet, np.arange(len(feet))))

    @cached_property
    def local_dimension(self) -> float:
        """The intrinsic dimension of the points' feet, which is below the set's if they do not fill it."""
        return local_dimension(self.probes.neighbours.squares)

    @cached_property
    def cost_across(self) -> float:
        """The nats that describe the set and the residuals.

        The rest of the cost differs little between sets of one dimension.
        """
        system, count = self.system, len(self.points)
        size = max(system.frame.scales.max(initial=0), 3 * self.noise)
        log_outlier = -system.codimension * log(_OUTLIER_REACH * size) - _OUTLIER_SHARE
        logs = log_density_across(self.projection.distances, self.noise, system.codimension, _TAILS)
        parameters = parameter_cost(self.model, self.noise, count, self.rules.sampled)
        surcharge = count * self.rules.prices.of_freedom(self.model)
        return parameters + surcharge - float(np.maximum(logs, log_outlier).sum())

    @cached_property
    def cost(self) -> float:
        """The nats that describe the set, the residuals, and where the points lie along the set."""
        return self.cost_across + len(self.points) * (self.log_volume + self.thickness + self.shape_price)
