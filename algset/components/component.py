"""One component of a mixture: a set, the noise across it, and the density along it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from ..fitting.fit import Fit
from ..fitting.neighbours import LANDMARKS, log_density_along, lots, spread
from ..fitting.noise import fit_student, gate, log_density_across, median, noise_level
from ..fitting.rules import description_cost, parameter_count
from ..polynomials.arrays import Floats, Integers, Mask
from ..polynomials.system import Projection, System
from .cloud import Cloud

# Beyond this many gates from a set, its density is so small that rough distances and no density along it will do.
REACH = 8
# Bands beside a ridge: their offset and half-width in noise levels, and how much denser its middle must be.
_RIDGE = ((2.5, 1.0, 1.6), (1.5, 0.5, 1.2))
# The nats that choose between two sheets. Where all sheets are stacked so closely, no band lies beside any.
_STACKED = 0.65
# How small the slope is at a crossing, against its median.
_SINGULAR = 0.35
_USUAL_TAILS = 20.0
# The nats by which the density along a set is below its typical value at a stray member.
_STRAY = 1.2


@dataclass(frozen=True, eq=False)
class Density:
    """A probability density around a set: Student's t across it, and along it that of the ``landmarks``.

    Without the density along it, a curve drawn on a surface would beat the surface, and an unbounded set would
    take points wherever it happened to pass.
    """

    system: System
    scale: float
    tails: float
    landmarks: Floats
    # The directions that noise takes. They are fewer than the set's own if the whole cloud lies in a flat.
    codimension: int

    @classmethod
    def around(cls, system: System, points: Floats, noise: float) -> "Density":
        """The density of points that all belong to one set."""
        feet = system.descend(points[spread(len(points), LANDMARKS)]).feet
        return cls(system, noise, _USUAL_TAILS, feet, system.codimension)

    @property
    def cutoff(self) -> float:
        return REACH * gate(max(self.codimension, 1)) * self.scale

    def along(self, projection: Projection, own: Integers | None = None) -> Floats:
        """The log density along the set at some feet, of which those at ``own`` are the landmarks."""
        near = projection.distances < self.cutoff
        if own is not None:
            near[own] = True
            own = np.cumsum(near)[own] - 1
        logs = np.full(len(near), self._sparsest)
        logs[near] = log_density_along(projection.feet[near], self.landmarks, self.system.dimension, own)
        return logs

    def across(self, distances: Floats) -> Floats:
        return log_density_across(distances, self.scale, self.codimension, self.tails)

    def __call__(self, points: Floats) -> Floats:
        """The log density at any points."""
        projection = self.system.descend(points, cutoff=self.cutoff)
        return self.along(projection) + self.across(projection.distances)

    @cached_property
    def _sparsest(self) -> float:
        some = spread(len(self.landmarks), 16)
        return float(log_density_along(self.landmarks[some], self.landmarks, self.system.dimension).min()) - 1


@dataclass(frozen=True, eq=False, repr=False)
class Component:
    """A density, measured on a cloud of ``points``. ``fit`` is a sample of its ``members``."""

    density: Density
    members: Integers
    fit: Fit
    projection: Projection
    log_along: Floats
    log_density: Floats
    points: Floats

    def __repr__(self) -> str:
        kind = f"{self.system.dimension}/{self.system.frame.span}d {len(self.system.degrees)}×{self.system.degree}"
        return f"<{kind}: {len(self.members)} points, {'noise' if self.fit.white else 'misfit'} {self.noise:.2g}>"

    @property
    def system(self) -> System:
        return self.density.system

    @property
    def noise(self) -> float:
        return self.fit.noise

    def presence(self, rows: Integers) -> Floats:
        """One where the feet of these rows are among the members', and falling to zero away from them."""
        return np.exp(np.minimum(self.log_along[rows] - self._typical_along + 1, 0))

    def reaches(self, rows: Integers) -> Mask:
        """Whether the members reach to the foot of each of these rows."""
        return self.log_along[rows] > self._typical_along - 2

    @cached_property
    def core(self) -> Integers:
        """The members without the strays that a spare branch of the set picks up in clutter."""
        return self.members[self.log_along[self.members] > self._typical_along - _STRAY]

    @property
    def evening(self) -> Floats:
        """What moves the log density along the set towards its typical value, by one nat at most."""
        return np.clip(self._typical_along - self.log_along, -1, 1)

    @cached_property
    def _typical_along(self) -> float:
        return median(self.log_along[self.members])

    @cached_property
    def is_crossed(self) -> bool:
        """Whether it may cross itself among its members, as a product does. A hypersurface shows it in its slope."""
        slopes = self.fit.projection.slopes
        return self.system.rank > 1 or bool(np.quantile(slopes, 0.03) < _SINGULAR * median(slopes))

    @cached_property
    def is_ridge(self) -> bool:
        """Whether points are clearly denser on a hypersurface than on either side, unlike on a layer of a solid."""
        return self.is_ridge_among(np.ones(len(self.points)))

    def is_ridge_among(self, weights: Floats) -> bool:
        """The same, if each point counts with a weight."""
        if self.system.codimension > 1 or self.noise <= self.fit.floor:
            return True
        if self.fit.log_sheets > _STACKED:
            return False
        rows = np.flatnonzero(self.projection.distances < 3.5 * self.noise)
        feet, distances, _ = self.projection.take(rows)
        sides = np.sign(np.einsum("pv,pv->p", self.points[rows] - feet, self.system.normals(feet)))
        heights, weights = sides * distances / self.noise, weights[rows] * self.presence(rows)
        # In coarse noise there may be no room for a wide band between two sheets.
        for offset, width, ratio in _RIDGE[: 1 + self.fit.coarse]:
            below, core, above = (weights[np.abs(heights - middle) < width].sum() for middle in (-offset, 0, offset))
            if core <= ratio * max(below, above):
                return False
        return True

    @cached_property
    def cost(self) -> float:
        """The nats that describe it."""
        return description_cost(self.system, self.noise, len(self.members)) + self.overhead

    @property
    def overhead(self) -> float:
        """The nats for its place, its share and its noise."""
        return log(len(self.log_density)) + 6


def describe(
    cloud: Cloud, system: System, members: Integers, projection: Projection | None = None, shares: Floats | None = None
) -> Component | None:
    """The component that a set makes with some members, or None when they are too few to test it.

    ``shares`` are the responsibilities of a mixture for every point. With them the tails are estimated too; members
    that passed a gate have none to show.
    """
    rules, codimension = cloud.rules, system.codimension
    if projection is None:
        level = noise_level(system.descend(cloud.points[members[spread(len(members), 100)]]).distances, codimension)
        projection = system.descend(cloud.points, cutoff=REACH * gate(codimension) * max(level, rules.floor))
    members = members[np.isfinite(projection.distances[members])]
    if len(members) < parameter_count(system) / codimension + 3:
        return None
    rows = members[spread(len(members), 2000)]
    fit = Fit(system, cloud.points[rows], projection.take(rows), rules.floor)
    scale, tails = fit.noise, _USUAL_TAILS
    if shares is not None:
        rows = np.flatnonzero(shares > 0.02)
        rows = rows[spread(len(rows), 4000)]
        scale, tails = fit_student(projection.distances[rows], shares[rows], codimension, rules.floor)
        scale /= np.sqrt(1 - parameter_count(system) / (codimension * len(members)))
    # Similar members give similar landmarks, or the luck of the draw would outweigh small changes to a mixture.
    own = np.sort(members[np.argsort(lots(len(cloud))[members])[:LANDMARKS]])
    density = Density(system, scale, tails, projection.feet[own], codimension)
    along = density.along(projection, own)
    return Component(
        density, members, fit, projection, along, along + density.across(projection.distances), cloud.points
    )


def union_gain(pieces: Sequence[Component], whole: Component) -> float:
    """The nats by which some pieces describe the members of a whole more briefly than it does."""
    rows, sizes = whole.members, np.array([len(piece.members) for piece in pieces])
    apart = np.logaddexp.reduce(np.log(sizes / sizes.sum())[:, None] + [piece.log_density[rows] for piece in pieces])
    return float(np.sum(apart - whole.log_density[rows])) + whole.cost - sum(piece.cost for piece in pieces)
