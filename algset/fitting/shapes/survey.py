"""One pass over all the rows of a named shape: its extent, its form error, and measurements that use every row.

A block of rows leaves only sums, which merge. They give one Gauss–Newton step from the estimate on the sample.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from ...polynomials.arrays import Floats, Integers
from ...polynomials.system import System
from ..neighbours import nearest, spread
from ..noise import gate, noise_level
from .estimate import Estimate
from .estimation import SPARE_CELLS, cell_sums, inflation, pattern_variance, weights
from .extent import Bounds, Ruler
from .shape import Shape

# A row costs as many operations as its equation has terms, for each parameter. Above this, the sample has to do.
_MOST_TERMS = 100
# The chance that the sample vetoes a step that is right.
_VETO = 1e-6
# A row this many times as far as noise carries one in 300 does not count towards the extent.
_FAR = 4.0
_PROBED = 200


def is_refitted(system: System) -> bool:
    """Whether a shape's equation is small enough for a pass to refit it. One of the user's own terms must stay so."""
    return system.frame.terms is None and len(system.coefficients) <= _MOST_TERMS


class _Sums(NamedTuple):
    """Of a weighted regression of residual vectors on a design. The last three are for each cell of neighbours."""

    gram: Floats
    moments: Floats
    squares: float
    stiffness: float
    sizes: Floats
    pulls: Floats
    design: Floats

    @classmethod
    def of(
        cls, vectors: Floats, design: Floats, codimension: int, scale: float, homes: Integers, cells: int
    ) -> "_Sums":
        shares = weights(np.sqrt(np.einsum("pv,pv->p", vectors, vectors)), scale)
        pulls, weighted = vectors * shares[:, None], design * shares[:, None]
        slopes = shares * (1 + 2 * np.log(shares) / codimension)
        by_cell = (cell_sums(table, homes, cells) for table in (np.ones((len(homes), 1)), pulls, weighted))
        gram, squares = (design * slopes[:, None]).T @ design, float(np.vdot(pulls, pulls))
        return cls(gram, design.T @ pulls, squares, float(slopes.sum()), *by_cell)

    def merged(self, other: "_Sums") -> "_Sums":
        return _Sums(*(getattr(self, name) + getattr(other, name) for name in _Sums._fields))

    @property
    def whitener(self) -> Floats:
        """Columns whose products with themselves add up to the inverse of the Gram matrix, where it has one."""
        values, vectors = np.linalg.eigh(self.gram)
        return vectors[:, values > 1e-9 * values[-1]] / np.sqrt(values[values > 1e-9 * values[-1]])

    @property
    def step(self) -> Floats:
        return self.whitener @ self.whitener.T @ self.moments

    def errors(self, sites: Floats, codimension: int, distinct: float) -> Floats:
        """As columns, independent changes of the step by one standard error. Repeated rows add nothing."""
        count = self.sizes.sum()
        variance, spare = self.squares / (count * codimension), int(count * codimension)
        smooth = pattern_variance(sites, self.sizes[:, 0], self.pulls, self.design @ self.whitener)
        factor = max(inflation(smooth / (codimension * variance), codimension, spare), count / distinct)
        return self.whitener * sqrt(variance * count / self.stiffness * factor)


class Totals(NamedTuple):
    """What some rows leave. ``within`` and ``across`` are for the equation and for the hull, if they are refitted."""

    near: int
    residuals: Bounds
    bounds: Bounds
    within: _Sums | None
    across: _Sums | None

    def merged(self, other: "Totals") -> "Totals":
        within, across = (
            ours and theirs and ours.merged(theirs)
            for ours, theirs in ((self.within, other.within), (self.across, other.across))
        )
        residuals, bounds = self.residuals.merged(other.residuals), self.bounds.merged(other.bounds)
        return Totals(self.near + other.near, residuals, bounds, within, across)


@dataclass(frozen=True, eq=False)
class Survey:
    """``distinct`` is about how many distinct rows the shape has, or zero if it is not to be refitted to them."""

    estimate: Estimate
    distinct: float

    def totals(self, rows: Floats) -> Totals:
        feet, distances, slopes = self.estimate.system.descend(rows)
        if not (landed := np.isfinite(distances)).all():
            rows, feet, distances, slopes = rows[landed], feet[landed], distances[landed], slopes[landed]
        system, hull = self.estimate.system, self.estimate.hull
        signed = distances
        if system.rank == 1 or system.codimension == 1:
            signed = np.einsum("pv,pv->p", rows - feet, system.normals(feet))
        residuals = Bounds(signed.min(initial=np.inf, keepdims=True), signed.max(initial=-np.inf, keepdims=True))
        if hull.robust and not (near := distances < _FAR * gate(system.codimension) * self._noise).all():
            rows, feet, signed = rows[near], feet[near], signed[near]
        within = across = None
        if self._refits:
            local = hull.local(feet)
            homes = nearest(local, self._sites, 1).indices[:, 0] if local.size else np.zeros(len(rows), int)
            scale, cells = hull.loss_scale(self._noise / hull.size), len(self._sites)
            if system.rank:
                within = _Sums.of(signed[:, None] / hull.size, self._design(feet), 1, scale, homes, cells)
            if hull.codimension:
                scale, affine = scale * sqrt(hull.codimension), np.column_stack([np.ones(len(rows)), local])
                across = _Sums.of(hull.heights(rows), affine, hull.codimension, scale, homes, cells)
        return Totals(len(rows), residuals, self._ruler.bounds(feet), within, across)

    def finished(self, totals: Totals, rng: np.random.Generator) -> tuple[System, Shape]:
        """The set and its measurements, given the totals of all its rows."""
        before = self.estimate
        if not totals.near:
            return before.system, before.shape
        after = self._refitted(totals) if self._refits and totals.near > len(before.hull.members) else before
        shape = _turned_like(after.shape, before.shape)
        (low,), (high,) = totals.residuals
        signed = before.system.rank == 1 or before.system.codimension == 1
        extent = self._ruler.fields(totals.bounds, int(min(totals.near, self.distinct or np.inf)), shape, rng)
        return after.system, replace(shape, form_error=float(high - low if signed else 2 * high), **extent)

    @cached_property
    def _sample(self) -> tuple[Floats, float]:
        """The feet of the sample's points that are near the shape, and their noise."""
        system, hull = self.estimate.system, self.estimate.hull
        feet, distances, _ = system.descend(hull.members)
        noise = max(noise_level(distances, system.codimension), hull.least_noise)
        return feet[distances <= (_FAR * gate(system.codimension) * noise if hull.robust else 1e300)], noise

    @property
    def _noise(self) -> float:
        return self._sample[1]

    @cached_property
    def _ruler(self) -> Ruler:
        return Ruler(self.estimate.shape, self._sample[0])

    @cached_property
    def _refits(self) -> bool:
        """Residuals of rounding do not average out."""
        hull = self.estimate.hull
        measured = self.estimate.shape.centre is not None and self._noise > hull.least_noise
        return is_refitted(self.estimate.system) and measured and self.distinct > len(hull.members)

    @cached_property
    def _sites(self) -> Floats:
        feet, span = self._sample[0], self.estimate.hull.frame.span
        cells = len(self.estimate.deviations) + SPARE_CELLS if span else 1
        return self.estimate.hull.local(feet[spread(len(feet), cells)])

    @cached_property
    def _changes(self) -> Floats:
        """As columns, what each deviation does to the equation's coefficients."""
        at, parameters = self.estimate.system_at, self.estimate.parameters
        steps = self.estimate.deviations / 100
        return 50 * np.hstack(
            [at(parameters + step).coefficients - at(parameters - step).coefficients for step in steps]
        )

    def _design(self, feet: Floats) -> Floats:
        """How far each deviation moves the set at some feet, along its normals and in local coordinates."""
        system = self.estimate.system
        slopes = np.linalg.norm(system.jacobians(feet)[:, 0], axis=1, keepdims=True)
        values = system.monomials(system.frame.coordinates(feet)) @ self._changes
        return -values / (self.estimate.hull.size * np.maximum(slopes, self._least_slope))

    @cached_property
    def _least_slope(self) -> float:
        """Near a singular point, the distance no longer follows the value over the slope."""
        return 0.01 * float(np.median(np.linalg.norm(self.estimate.system.jacobians(self._sample[0])[:, 0], axis=1)))

    def _curvature_bias(self) -> Floats:
        """The step that noise along the set causes, by carrying points to its convex side."""
        system, hull, feet = self.estimate.system, self.estimate.hull, self._sample[0]
        feet, axes = feet[spread(len(feet), _PROBED)], system.frame.axes.T
        probes = (feet[:, None] + self._noise * np.vstack([axes, -axes])).reshape(-1, feet.shape[1])
        landed = system.descend(probes, tolerance=1e-6).feet
        signed = np.einsum("pv,pv->p", probes - landed, system.normals(landed)).reshape(len(feet), -1)
        return np.linalg.lstsq(self._design(feet), np.nan_to_num(signed).sum(axis=1) / (2 * hull.size), 3e-5)[0]

    def _refitted(self, totals: Totals) -> Estimate:
        """The estimate from all the rows, unless the sample contradicts it, as when one row is repeated very often."""
        estimate, hull, within, across = self.estimate, self.estimate.hull, totals.within, totals.across
        parameters, deviations, share = estimate.parameters, estimate.deviations, len(hull.members) / totals.near
        for sums, codimension in ((within, 1), (across, hull.codimension)):
            if sums is not None and hull.robust:
                surprise = share * np.vdot(sums.step, sums.moments) / (self._noise / hull.size) ** 2
                if not surprise < 3 * chdtri(len(sums.gram) * codimension, _VETO):
                    return estimate
        if within is not None:
            step = within.step[:, 0] - (self._curvature_bias() if hull.robust else 0)
            parameters = parameters + np.tensordot(step, deviations, 1)
            deviations = np.tensordot(within.errors(self._sites, 1, self.distinct).T, deviations, 1)
        if across is not None:
            hull = hull.moved(across.step, across.errors(self._sites, hull.codimension, self.distinct))
        estimate = replace(estimate, hull=hull, parameters=parameters, deviations=deviations)
        return replace(estimate, system=estimate.system_at(parameters))


def _turned_like(shape: Shape, other: Shape) -> Shape:
    """The shape with the axis of either sign that is nearer the other's, about which its angles were taken."""
    if shape.axis is None or other.axis is None or shape.axis @ other.axis > 0:
        return shape
    return replace(shape, axis=-shape.axis)
