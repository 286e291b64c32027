"""Measure a named shape on all its rows in one pass: its extent, its form error and more precise parameters.

The search sees only a sample. Here each block of rows is reduced to sums, which can be added up. The total gives one
Gauss–Newton step from the estimate on the sample.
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

# A row costs as many operations as the equation has terms, for each parameter. A shape with more terms than this keeps
# its estimate from the sample.
_MOST_TERMS = 100
# The chance that a step which is right is rejected because the sample contradicts it.
_VETO = 1e-6
# A row that is this many gates from the shape counts neither towards its extent nor in the refit.
_FAR = 4.0
# The bias from curvature is measured on this many points.
_PROBED = 200


def is_refitted(system: System) -> bool:
    """Return whether a shape is to be refitted to all its rows.

    It is not if its equation is large, or is made of the user's own terms, which a refit would not keep to.
    """
    return system.frame.terms is None and len(system.coefficients) <= _MOST_TERMS


class _Sums(NamedTuple):
    """The sums over some rows that a robust regression of residual vectors on a design needs.

    ``gram`` and ``moments`` are the two sides of the normal equations. ``squares`` is the sum of the squared pulls
    (weighted residuals), and ``stiffness`` that of their derivatives. The last three have a row for each cell of
    neighbours: its number of rows, and its sums of the pulls and of the weighted design.
    """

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
        """Sum over some rows. ``scale`` is that of the robust loss, and ``homes`` has each row's cell."""
        shares = weights(np.sqrt(np.einsum("pv,pv->p", vectors, vectors)), scale)
        pulls, weighted = vectors * shares[:, None], design * shares[:, None]
        slopes = shares * (1 + 2 * np.log(shares) / codimension)
        by_cell = (cell_sums(table, homes, cells) for table in (np.ones((len(homes), 1)), pulls, weighted))
        gram = (design * slopes[:, None]).T @ design
        squares = float(np.vdot(pulls, pulls))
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
        """The solution of the normal equations, which is the Gauss–Newton step."""
        return self.whitener @ self.whitener.T @ self.moments

    def errors(self, sites: Floats, codimension: int, distinct: float) -> Floats:
        """Return independent changes of the step by one standard error, as columns.

        Only ``distinct`` of the rows differ from each other, and repeated rows add no precision.
        """
        count = self.sizes.sum()
        variance = self.squares / (count * codimension)
        spare = int(count * codimension)
        smooth = pattern_variance(sites, self.sizes[:, 0], self.pulls, self.design @ self.whitener)
        factor = max(inflation(smooth / (codimension * variance), codimension, spare), count / distinct)
        return self.whitener * sqrt(variance * count / self.stiffness * factor)


class Totals(NamedTuple):
    """The summary of some rows of a shape, which can be merged with that of others.

    ``near`` counts the rows that are near the shape. ``residuals`` bounds the residuals, and ``bounds`` the coordinates
    along the shape. ``within`` has the sums that refit the equation, and ``across`` those that refit the hull; either
    is None if that is not refitted.
    """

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
        residuals = self.residuals.merged(other.residuals)
        bounds = self.bounds.merged(other.bounds)
        return Totals(self.near + other.near, residuals, bounds, within, across)


@dataclass(frozen=True, eq=False)
class Survey:
    """The pass over the rows of one shape. Call ``totals`` on each block, merge the results, and call ``finished``.

    ``distinct`` is about how many distinct rows the shape has, or zero if it is not to be refitted to them.
    """

    estimate: Estimate
    distinct: float

    def totals(self, rows: Floats) -> Totals:
        """Return the summary of a (rows, columns) block of the shape's rows."""
        feet, distances, slopes = self.estimate.system.descend(rows)
        landed = np.isfinite(distances)
        if not landed.all():
            rows, feet, distances, slopes = rows[landed], feet[landed], distances[landed], slopes[landed]
        system, hull = self.estimate.system, self.estimate.hull
        signed = distances
        if system.rank == 1 or system.codimension == 1:
            signed = np.einsum("pv,pv->p", rows - feet, system.normals(feet))
        residuals = Bounds(signed.min(initial=np.inf, keepdims=True), signed.max(initial=-np.inf, keepdims=True))
        if hull.robust:
            near = distances < _FAR * gate(system.codimension) * self._noise
            if not near.all():
                rows, feet, signed = rows[near], feet[near], signed[near]
        within = across = None
        if self._refits:
            local = hull.local(feet)
            homes = nearest(local, self._sites, 1).indices[:, 0] if local.size else np.zeros(len(rows), int)
            scale = hull.loss_scale(self._noise / hull.size)
            cells = len(self._sites)
            if system.rank:
                within = _Sums.of(signed[:, None] / hull.size, self._design(feet), 1, scale, homes, cells)
            if hull.codimension:
                scale = scale * sqrt(hull.codimension)
                affine = np.column_stack([np.ones(len(rows)), local])
                across = _Sums.of(hull.heights(rows), affine, hull.codimension, scale, homes, cells)
        return Totals(len(rows), residuals, self._ruler.bounds(feet), within, across)

    def finished(self, totals: Totals, rng: np.random.Generator) -> tuple[System, Shape]:
        """Return the final set and its measurements, given the totals of all its rows."""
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
        """Whether all the rows can improve on the sample.

        They cannot on exact data, since rounding does not average out.
        """
        hull = self.estimate.hull
        measured = self.estimate.shape.centre is not None and self._noise > hull.least_noise
        return is_refitted(self.estimate.system) and measured and self.distinct > len(hull.members)

    @cached_property
    def _sites(self) -> Floats:
        """The local coordinates of the centres of the cells in which correlated residuals are sought."""
        feet, span = self._sample[0], self.estimate.hull.frame.span
        cells = len(self.estimate.deviations) + SPARE_CELLS if span else 1
        return self.estimate.hull.local(feet[spread(len(feet), cells)])

    @cached_property
    def _changes(self) -> Floats:
        """The change of the equation's coefficients under each deviation, as columns, by central differences."""
        at, parameters = self.estimate.system_at, self.estimate.parameters
        steps = self.estimate.deviations / 100
        return 50 * np.hstack(
            [at(parameters + step).coefficients - at(parameters - step).coefficients for step in steps]
        )

    def _design(self, feet: Floats) -> Floats:
        """Return how far each deviation moves the set at some feet, along its normals and in local coordinates."""
        system = self.estimate.system
        slopes = np.linalg.norm(system.jacobians(feet)[:, 0], axis=1, keepdims=True)
        values = system.monomials(system.frame.coordinates(feet)) @ self._changes
        return -values / (self.estimate.hull.size * np.maximum(slopes, self._least_slope))

    @cached_property
    def _least_slope(self) -> float:
        """A lower bound on slopes, since near a singular point the distance is no longer the value over the slope."""
        return 0.01 * float(np.median(np.linalg.norm(self.estimate.system.jacobians(self._sample[0])[:, 0], axis=1)))

    def _curvature_bias(self) -> Floats:
        """Return the part of the step that noise along the set causes, by carrying points to its convex side."""
        system, hull, feet = self.estimate.system, self.estimate.hull, self._sample[0]
        feet, axes = feet[spread(len(feet), _PROBED)], system.frame.axes.T
        probes = (feet[:, None] + self._noise * np.vstack([axes, -axes])).reshape(-1, feet.shape[1])
        landed = system.descend(probes, tolerance=1e-6).feet
        signed = np.einsum("pv,pv->p", probes - landed, system.normals(landed)).reshape(len(feet), -1)
        return np.linalg.lstsq(self._design(feet), np.nan_to_num(signed).sum(axis=1) / (2 * hull.size), 3e-5)[0]

    def _refitted(self, totals: Totals) -> Estimate:
        """Return the estimate from all the rows, or the old one if the sample contradicts it.

        That happens when one row is repeated very often.
        """
        estimate, hull, within, across = self.estimate, self.estimate.hull, totals.within, totals.across
        parameters = estimate.parameters
        deviations = estimate.deviations
        share = len(hull.members) / totals.near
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
    """Return the shape with its axis reversed if that points away from the other's.

    The angles of its extent were taken about the other's axis.
    """
    if shape.axis is None or other.axis is None or shape.axis @ other.axis > 0:
        return shape
    return replace(shape, axis=-shape.axis)
