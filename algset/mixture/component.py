"""One component of a mixture: a set's density, measured on the rows of a cloud that are near it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import log
from weakref import WeakKeyDictionary

import numpy as np

from ..fitting.description import parameter_cost
from ..fitting.families import Model
from ..fitting.measurements import Measurements, Probes, along_neighbours
from ..fitting.neighbours import (
    LANDMARKS,
    Neighbours,
    curve_ends,
    local_dimension,
    log_density_along,
    quasi_random,
    subsample,
)
from ..fitting.noise import (
    fit_student,
    gate,
    log_density_across,
    median,
    noise_level,
    student_gate,
    student_weights,
)
from ..fitting.refinement import refine
from ..fitting.rules import Rules
from ..polynomials.arrays import Floats, Integers, Mask
from ..polynomials.system import Projection
from .cloud import Cloud
from .density import REACH, USUAL_TAILS, Density
from .sheets import Sheet, second_sheet

# The nats for a component's share, its noise and its ends, for each of its dimensions.
OVERHEAD = 6.0
# On a surface, the estimate of the density along it can follow the lumps of mere clutter. Each point pays for that.
_FREE_ALONG = 0.07
# A few points can be picked from clutter to fit any set. To offset that, a set pays this many nats times the ratio of
# its parameters to its residuals.
_SELECTION = 30.0
# A set is close if its noise is below this share of the cloud's size.
_CLOSE = 0.01
# A set is thin if each member pays less than this many nats for its thickness.
THIN = 0.012
# A set is refitted to at most this many points, or to ten residuals for each parameter if that is more.
_FITTED = 1000
# Neighbours that are this many noise levels apart show the dimension of what they lie on.
_BEYOND_NOISE = 12.0
# A component whose members change by less than this share counts as the same one.
_SAME = 0.15


@dataclass(frozen=True, eq=False, repr=False)
class Component(Measurements):
    """One set of a mixture, with its noise model and the rows of the cloud that are near it.

    ``scale`` and ``tails`` are those of Student's t across the set. ``rows`` are the nearby rows in ascending order,
    and ``projection`` has an entry for each of them. ``own`` has the positions in ``rows`` of the members, whose feet
    are the landmarks.
    """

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

    @property
    def rules(self) -> Rules:  # type: ignore[override]
        return self.cloud.rules

    @property
    def origin(self) -> "Component":
        """The earliest component of which this one is a slight refit, or else itself."""
        return self.ancestor or self

    @cached_property
    def members(self) -> Integers:
        """The rows of the cloud that belong to the component, in ascending order."""
        return self.rows[self.own]

    @cached_property
    def cells(self) -> frozenset[int]:
        """The cells of the cloud's index that hold any of the nearby rows."""
        return self.cloud.cells.holding(self.rows)

    @property
    def member_points(self) -> Floats:
        return self.cloud.points[self.members]

    @cached_property
    def member_projection(self) -> Projection:
        return self.projection.take(self.own)

    @property
    def probes(self) -> Probes:
        return Probes(self.member_points, self.member_projection.feet, self._along[1])

    @cached_property
    def _along(self) -> tuple[Floats, Neighbours]:
        """The log density along the set at each row, and each member's neighbours along it."""
        indices, squares = along_neighbours(self.system, self.projection.feet, self.own)
        logs = log_density_along(squares, len(self), self.system.dimension)
        return logs, Neighbours(indices[self.own], squares[self.own])

    @property
    def neighbours(self) -> Integers:
        """The (members, neighbours) positions in ``members`` of each member's nearest others on the same sheet."""
        return self._along[1].indices

    @cached_property
    def ends(self) -> tuple[Integers, Floats]:
        """For a curve, the positions in ``members`` of its ends, and the unit vector that points inward at each."""
        return curve_ends(self.member_projection.feet, self.neighbours)

    @cached_property
    def filling(self) -> float:
        """The intrinsic dimension of the members over the set's. It is well below one if they lie on smaller sets."""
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
    def log_density(self) -> Floats:
        """The component's log density at each of its ``rows``."""
        return self.log_density_with(self.scale, self.tails)

    def log_density_with(self, scale: float, tails: float) -> Floats:
        """Return the log density at each row if the noise had this scale and these tails.

        Where two sheets of the set run within its noise, both add to the density.
        """
        logs = self._along[0] + log_density_across(self.projection.distances, scale, self.system.codimension, tails)
        sheet = self._second_sheet
        if sheet is not None:
            other = sheet.log_along + log_density_across(sheet.distances, scale, 1, tails)
            logs[sheet.places] = np.logaddexp(logs[sheet.places], other)
        return logs

    @cached_property
    def _second_sheet(self) -> Sheet | None:
        if self.exact:
            return None
        return second_sheet(self.system, self.cloud.points[self.rows], self.projection, self.own, 3 * self.scale)

    @property
    def log_even_density(self) -> Floats:
        """The log density at each row, after the density along the set is moved up to two nats towards its median."""
        return self.log_density + np.clip(median(self._along[0][self.own]) - self._along[0], -2, 2)

    @cached_property
    def reached(self) -> Mask:
        """Whether the foot of each row lies in the part of the set that the members cover."""
        return self._along[0] > median(self._along[0][self.own]) - 1.5

    @cached_property
    def claims(self) -> Integers:
        """The positions in ``rows`` of the points that are so near the members that they could belong to the set."""
        return np.flatnonzero(
            self.reached & (self.projection.distances < 1.5 * gate(self.system.codimension) * self.noise)
        )

    @cached_property
    def joints(self) -> "WeakKeyDictionary[Component, bool]":
        """The cache of ``seams.join_smoothly``: whether this component joins each other one smoothly."""
        return WeakKeyDictionary()

    @cached_property
    def fixed_cost(self) -> float:
        """The nats that describe the set's parameters, position, share of the points, noise and ends."""
        system, place = self.system, log(len(self.cloud))
        chosen = _SELECTION * self.model.parameters / (system.codimension * len(self))
        return parameter_cost(self.model, self.noise, len(self)) + place + OVERHEAD * max(system.dimension, 1) + chosen

    @property
    def close(self) -> bool:
        """Whether the set fits too well to be a wrong one. A flat cannot bend to fit, so it may have more noise."""
        return self.noise < _CLOSE * (1 if self.system.rank else 4) and self.thickness < THIN / 20

    @property
    def is_pinned_down(self) -> bool:
        """Whether the residuals are white, and the set is so long beside them that a wrong set would show misfit."""
        return self.white and self.thickness < THIN / 10

    @property
    def is_sure(self) -> bool:
        """Whether the set is a named shape that is pinned down."""
        return self.model.family.is_named and self.is_pinned_down

    @cached_property
    def cost(self) -> float:
        """The nats that describe the component under its cloud's prior, apart from the likelihood of its points."""
        prices = self.cloud.prices
        each = self.thickness + self.shape_price + prices.of_freedom(self.model)
        if self.system.dimension > 1:
            each += _FREE_ALONG
        return self.fixed_cost + len(self) * each + prices.of_component(self)

    def on(self, cloud: Cloud) -> "Component":
        """Return the same component in a cloud that has the same points, and perhaps another prior."""
        return self if cloud is self.cloud else replace(self, cloud=cloud, ancestor=None)

    def is_much_like(self, members: Integers, noise: float) -> bool:
        """Return whether a refit with these members has nearly the same ones, and over half of this one's noise."""
        changed = len(self) + len(members) - 2 * self.cloud.mask(members)[self.members].sum()
        return bool(changed < _SAME * len(self) and self.noise < 2 * noise)

    def at(self, rows: Integers, values: np.ndarray, missing: float) -> np.ndarray:
        """Look up ``values``, which has an entry for each nearby row, at any rows. The others get ``missing``."""
        places = np.minimum(np.searchsorted(self.rows, rows), len(self.rows) - 1)
        return np.where(self.rows[places] == rows, values[places], missing)

    def gates(self, rows: Integers) -> Floats:
        """Return the distances from the set of any rows of the cloud, in gates."""
        reach = gate(self.system.codimension) * self.noise
        return self.system.descend(self.cloud.points[rows], cutoff=REACH * reach).distances / reach

    def density(self) -> Density:
        """Return the component's density in a form that needs no cloud. It keeps a sample of the landmarks."""
        landmarks = self.projection.feet[subsample(self.own, LANDMARKS)]
        return Density(self.system, self.scale, self.tails, landmarks, self.system.codimension)


def build_component(cloud: Cloud, model: Model, members: Integers) -> Component | None:
    """Return the component of a set whose members are these ascending rows, or None if they are too few to test it."""
    if not _enough(model, len(members)):
        return None
    system = model.system
    distances = system.descend(cloud.points[subsample(members, 300)]).distances
    scale = max(
        noise_level(distances, system.codimension, model.parameters / max(len(members) / 300, 1)), cloud.rules.floor
    )
    return _measured(cloud, model, scale, USUAL_TAILS, members, None) if np.isfinite(scale) else None


def refitted(component: Component, shares: Floats) -> Component | None:
    """Return the component after one maximisation step of EM, or None if it has too few members left.

    ``shares`` has the probability that each of its ``rows`` belongs to it.
    """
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
    """Return whether ``count`` points are enough to fix the set, with a few to spare."""
    return count >= max(model.parameters / model.system.codimension + 3, model.system.frame.span + 2)


def _measured(
    cloud: Cloud, model: Model, scale: float, tails: float, members: Integers, ancestor: Component | None
) -> Component | None:
    """Project the rows around the members onto the set, and return the component of those that are near it.

    The result is None if too few members are among them.
    """
    codimension = model.system.codimension
    gates = np.clip(student_gate(codimension, tails, 0.9999) / gate(codimension), 2, REACH)
    rows = cloud.around(members, 1.2)
    reach = gates * gate(codimension) * scale
    projection = model.system.descend(cloud.points[rows], cutoff=reach)
    near = np.flatnonzero(projection.distances < reach)
    own = np.flatnonzero(cloud.mask(members)[rows[near]])
    if not _enough(model, len(own)):
        return None
    return Component(cloud, model, scale, tails, rows[near], own, projection.take(near), ancestor)
