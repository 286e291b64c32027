"""One component of a mixture: a set's density, measured on the rows of a cloud that are near it."""

from dataclasses import dataclass, field
from functools import cached_property
from math import log
from weakref import WeakKeyDictionary

import numpy as np

from ..fitting.description import log_sheets, parameter_cost, roughness_price, thickness, warp_price
from ..fitting.families import Model
from ..fitting.fit import along_neighbours
from ..fitting.neighbours import (
    LANDMARKS,
    Neighbours,
    local_dimension,
    log_density_along,
    quasi_random,
    spread,
    subsample,
)
from ..fitting.noise import (
    Pattern,
    fit_student,
    gate,
    log_density_across,
    median,
    noise_level,
    residual_pattern,
    student_gate,
    student_weights,
)
from ..fitting.refinement import refine
from ..fitting.rules import Rules
from ..polynomials.arrays import Floats, Integers, Mask
from ..polynomials.system import Projection, System
from .cloud import Cloud
from .density import REACH, USUAL_TAILS, Density

# The nats for a component's share, its noise and its ends, for each of its dimensions.
OVERHEAD = 6.0
# On a surface, the estimate of the density along it can follow the lumps of mere clutter. Each point pays for that.
_FREE_ALONG = 0.07
# A few points can be picked from clutter to fit any set. This times the parameters for each point pays for that.
_SELECTION = 30.0
# On rough data a cut in half must gain this times log 2 in each normal direction, which is a factor of 1.5 in rms.
# Shares are priced down to the second number.
_ROUGH_SHARE, _SMALLEST_SHARE = 0.58, 1 / 25
# On rough data a loose flat can stand in for the background. Each point pays a nat at this noise, and little below it.
_SLAB = 0.055
# A rough cloud has about so many independent residuals, so a parameter must be worth as many points as share one.
_INDEPENDENT, _MOST_SHARING = 400, 6
# A set is close if its noise is below this share of the cloud's size, and thin if its thickness is below the second.
_CLOSE, THIN = 0.01, 0.012
# A set is fitted to this many points, or to ten for each parameter.
_FITTED = 1000
# At a border, a point's strangers lie opposite to its fellow members. It pays these nats for each unit of that cosine
# beyond the second number, which chance reaches. So many members are measured.
_BORDER, _OPPOSED, _PROBED = 4.5, 0.12, 400
# Neighbours that are this many noise levels apart show the dimension of what they lie on.
_BEYOND_NOISE = 12.0
# A component whose members change by less than this share counts as the same one.
_SAME = 0.15


@dataclass(frozen=True, eq=False, repr=False)
class Component:
    """``rows`` ascend, and the arrays have an entry for each. Those at ``own`` are its members and its landmarks."""

    cloud: Cloud
    model: Model
    scale: float
    tails: float
    rows: Integers
    own: Integers
    projection: Projection
    # The earliest component that this one is a slight refit of.
    ancestor: "Component | None" = field(default=None)

    def __repr__(self) -> str:
        system, kind = self.system, type(self.model.family).__name__
        residuals = f"{'noise' if self.white else 'misfit'} {self.noise:.2g}"
        return f"<{kind} {system.dimension}d {len(system.degrees)}×{system.degree}: {len(self)} points, {residuals}>"

    def __len__(self) -> int:
        return len(self.own)

    @cached_property
    def system(self) -> System:
        return self.model.system

    @property
    def origin(self) -> "Component":
        return self.ancestor or self

    @cached_property
    def members(self) -> Integers:
        return self.rows[self.own]

    @cached_property
    def cells(self) -> frozenset[int]:
        return self.cloud.cells.holding(self.rows)

    @cached_property
    def noise(self) -> float:
        level = noise_level(self.projection.distances[self.own], self.system.codimension, self.model.parameters)
        return max(level, self.cloud.rules.floor)

    @property
    def exact(self) -> bool:
        return self.noise <= self.cloud.rules.floor

    @cached_property
    def _along(self) -> tuple[Floats, Neighbours]:
        if not self.system.dimension:
            return np.zeros(len(self.rows)), Neighbours(np.zeros((len(self), 0), np.intp), np.zeros((len(self), 0)))
        indices, squares = along_neighbours(self.system, self.projection.feet, self.own)
        return log_density_along(squares, len(self), self.system.dimension), Neighbours(
            indices[self.own], squares[self.own]
        )

    @property
    def neighbours(self) -> Integers:
        """For each member, the places among the members of its nearest others on the same sheet."""
        return self._along[1].indices

    @cached_property
    def filling(self) -> float:
        """The dimension that the members have, over the set's. It is well below one if they lie on smaller sets."""
        dimension, squares = self.system.dimension, self._along[1].squares[:500]
        if dimension < 2:
            return 1.0
        # Noise fills any set at its own scale, so dense points are thinned until their neighbours are well beyond it.
        count = int(len(self) * np.sqrt(median(squares[:, -1])) / (_BEYOND_NOISE * self.noise))
        if max(count, 50 * dimension) < len(self):
            feet = self.projection.feet[subsample(self.own, max(count, 50 * dimension))]
            squares = along_neighbours(self.system, feet, np.arange(len(feet))).squares
        return local_dimension(squares) / dimension

    @cached_property
    def log_across(self) -> Floats:
        return log_density_across(self.projection.distances, self.scale, self.system.codimension, self.tails)

    def log_density_with(self, tails: float) -> Floats:
        """The log density if the noise had these tails, which puts refitted and fresh components on one footing."""
        return self._along[0] + log_density_across(
            self.projection.distances, self.noise, self.system.codimension, tails
        )

    @cached_property
    def log_density(self) -> Floats:
        return self._along[0] + self.log_across

    @property
    def log_even_density(self) -> Floats:
        """The log density if that along the set were nearer to its typical value, by up to two nats."""
        return self.log_density + np.clip(median(self._along[0][self.own]) - self._along[0], -2, 2)

    @cached_property
    def log_volume(self) -> float:
        """The entropy of the members along the set."""
        return -float(self._along[0][self.own].mean())

    @cached_property
    def reached(self) -> Mask:
        """Whether the members reach to the foot of each row."""
        return self._along[0] > median(self._along[0][self.own]) - 1.5

    @cached_property
    def claims(self) -> Integers:
        """The places of the rows that it could take from a neighbour."""
        return np.flatnonzero(
            self.reached & (self.projection.distances < 1.5 * gate(self.system.codimension) * self.noise)
        )

    @cached_property
    def joints(self) -> "WeakKeyDictionary[Component, bool]":
        """Whether it joins others smoothly, as far as that has been asked."""
        return WeakKeyDictionary()

    @cached_property
    def pattern(self) -> Pattern:
        points, feet = self.cloud.points[self.members], self.projection.feet[self.own]
        return residual_pattern(points, feet, self.system.codimension, self.neighbours)

    @property
    def white(self) -> bool:
        """Whether what the set leaves unexplained is only noise."""
        return self.exact or not self.system.dimension or self.pattern.white

    @cached_property
    def thickness(self) -> float:
        known = self.cloud.rules.noise_is_known and self.noise < 1.2 * self.cloud.rules.floor
        return 0.0 if known else thickness(self.model, self.noise, self.log_volume)

    @cached_property
    def _shape_price(self) -> float:
        if self.exact:
            return 0.0
        system, points, projection = self.system, self.cloud.points[self.members], self.projection.take(self.own)
        return log_sheets(system, points, projection, self.noise) + warp_price(
            system, projection.feet, self.cloud.rules
        )

    @cached_property
    def border_price(self) -> float:
        """What a general surface pays, for each point, if it ends where other points go on.

        The density along a set is too low at its border. So a surface that bends through several faces would gain by
        having fewer borders than they have. Where sets cross, the members lie on both sides of the strangers.
        """
        if self.model.family.irreducible or self.system.dimension != 2 or self.system.codimension > 1:
            return 0.0
        cloud, places = self.cloud, spread(len(self), _PROBED)
        points, neighbours = cloud.points[self.members[places]], cloud.neighbours[self.members[places]]
        strange = ~cloud.mask(self.members)[neighbours]
        outward = np.einsum("pn,pnv->pv", strange, cloud.points[neighbours] - points[:, None])
        inward = cloud.points[self.members[self.neighbours[places]]].mean(axis=1) - points
        lengths = np.linalg.norm(outward, axis=1) * np.linalg.norm(inward, axis=1) + 1e-300
        opposed, border = -np.sum(np.einsum("pv,pv->p", outward, inward) / lengths), strange.any(axis=1).sum()
        return _BORDER * max(opposed - _OPPOSED * border, 0) / len(places)

    @cached_property
    def _fixed_cost(self) -> float:
        system, place = self.system, log(len(self.cloud))
        chosen = _SELECTION * self.model.parameters / (system.codimension * len(self))
        return parameter_cost(self.model, self.noise, len(self)) + place + OVERHEAD * max(system.dimension, 1) + chosen

    @property
    def close(self) -> bool:
        """Whether it fits too well to be a wrong set. A flat cannot bend, and gets more room."""
        return self.noise < _CLOSE * (1 if self.system.rank else 4) and self.thickness < THIN / 20

    @property
    def is_pinned_down(self) -> bool:
        """Whether it is so long beside its noise that it would show if it were a piece of another set."""
        return self.white and self.thickness < THIN / 10

    @property
    def is_sure(self) -> bool:
        """Whether it is a named set, and pinned down."""
        return self.model.family.irreducible and self.is_pinned_down

    def cost(self, rules: Rules, total: int) -> float:
        """The nats that describe it, among a ``total`` of points."""
        share = -rules.roughness * _ROUGH_SHARE * self.system.codimension * log(max(len(self) / total, _SMALLEST_SHARE))
        price = (
            _FREE_ALONG * (self.system.dimension > 1)
            + self.thickness
            + self._shape_price
            + roughness_price(self.model, rules)
            + share
            + rules.roughness * (self.noise / _SLAB) ** 4
        )
        return self._fixed_cost * (1 + rules.roughness * min(total / _INDEPENDENT, _MOST_SHARING)) + len(self) * price

    def is_much_like(self, members: Integers, noise: float) -> bool:
        changed = len(self) + len(members) - 2 * self.cloud.mask(members)[self.members].sum()
        return bool(changed < _SAME * len(self) and self.noise < 2 * noise)

    def at(self, rows: Integers, values: np.ndarray, missing: float) -> np.ndarray:
        """Values that it has for its own rows, at any rows."""
        places = np.minimum(np.searchsorted(self.rows, rows), len(self.rows) - 1)
        return np.where(self.rows[places] == rows, values[places], missing)

    def gates(self, rows: Integers) -> Floats:
        """How far any rows are from the set, as a multiple of the distance within which nearly all noise stays."""
        reach = gate(self.system.codimension) * self.noise
        return self.system.descend(self.cloud.points[rows], cutoff=REACH * reach).distances / reach

    def density(self) -> Density:
        """The density without the cloud. It keeps a sample of the landmarks."""
        landmarks = self.projection.feet[subsample(self.own, LANDMARKS)]
        return Density(self.system, self.scale, self.tails, landmarks, self.system.codimension)


def build_component(cloud: Cloud, model: Model, members: Integers) -> Component | None:
    """The component that a set makes with some members, in ascending order; None if they are too few to test it."""
    if not _enough(model, len(members)):
        return None
    system = model.system
    distances = system.descend(cloud.points[subsample(members, 300)]).distances
    scale = max(
        noise_level(distances, system.codimension, model.parameters / max(len(members) / 300, 1)), cloud.rules.floor
    )
    return _measured(cloud, model, scale, USUAL_TAILS, members, None) if np.isfinite(scale) else None


def refitted(component: Component, shares: Floats) -> Component | None:
    """The maximisation step of EM, given the responsibility for each of its rows. None if it has too few left."""
    cloud, system, projection = component.cloud, component.system, component.projection
    # The draw leaves out doubtful tails, and is the same for the same shares.
    members = component.rows[shares > 0.2 + 0.6 * quasi_random(component.rows)]
    if not _enough(component.model, len(members)):
        return None
    used = subsample(np.flatnonzero(shares > 0.02), max(_FITTED, 10 * component.model.parameters // system.codimension))
    start, shares = projection.take(used), shares[used]
    weights = shares * student_weights(start.distances, component.scale, system.codimension, component.tails)
    model, landed = refine(component.model, cloud.points[component.rows[used]], weights, 1, start)
    scale, tails = fit_student(landed.distances, shares, system.codimension, cloud.rules.floor)
    if scale <= 1.01 * cloud.rules.floor:
        # Residuals below the floor would favour the tallest peak, and say nothing of tails.
        tails = USUAL_TAILS
    else:
        scale /= np.sqrt(max(1 - model.parameters / (system.codimension * shares.sum()), 0.1))
    origin = component.origin
    same = origin.is_much_like(members, component.noise)
    return _measured(cloud, model, scale, tails, members, origin if same else None)


def _enough(model: Model, count: int) -> bool:
    return count >= max(model.parameters / model.system.codimension + 3, model.system.frame.span + 2)


def _measured(
    cloud: Cloud, model: Model, scale: float, tails: float, members: Integers, ancestor: Component | None
) -> Component | None:
    codimension = model.system.codimension
    gates = np.clip(student_gate(codimension, tails, 0.9999) / gate(codimension), 2, REACH)
    rows, reach = cloud.around(members, 1.2), gates * gate(codimension) * scale
    projection = model.system.descend(cloud.points[rows], cutoff=reach)
    near = np.flatnonzero(projection.distances < reach)
    own = np.flatnonzero(cloud.mask(members)[rows[near]])
    if not _enough(model, len(own)):
        return None
    return Component(cloud, model, scale, tails, rows[near], own, projection.take(near), ancestor)
