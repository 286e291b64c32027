"""Refit a set to more rows than fit in a sample, by a Gauss–Newton step from a tall-skinny QR.

Each block of rows gives the triangular factor of its linearised residuals, and factors merge by stacking (Demmel,
Grigori, Hoemmen and Langou 2012). The loss is Welsch's, as for named shapes, so stray rows count for nothing.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import add
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from ..data.sampling import row_keys
from ..data.sources import Source
from ..fitting.families.coefficients import change_of_several
from ..fitting.noise import median, noise_level
from ..fitting.rules import parameter_count
from ..fitting.shapes.estimation import loss, weights
from ..fitting.spectrum import triangular_factor
from ..polynomials.arrays import Floats
from ..polynomials.system import Projection, System
from .chart import Chart

# A row costs the square of the factor's width. Up to this width every row is used.
_WIDE = 100
# For a wider factor, only as many rows are used as this many operations allow.
_MOST_WORK = 2e10
# The chance that the test on the sample rejects a step that is right.
_VETO = 1e-6


class Refit(NamedTuple):
    """A refitted set, and the sample moved slightly so that a fit to it agrees with the fit to all the rows.

    A named shape that is fitted to ``sample`` therefore gains the precision of all the rows. Its standard errors stay
    those of the sample. They are upper bounds, which hold even where residuals are correlated in ways that the sample
    cannot show.
    """

    system: System
    sample: Floats


def refit_to_all(system: System, sample: Floats, source: Source, count: int, chart: Chart, units: Floats) -> Refit:
    """Return the set that best fits the ``count`` rows of a source, from one that nearly does and a sample of the rows.

    The sets and samples are in the chart. The set is returned unchanged unless the loss on all the rows falls, and the
    loss on the sample rises by no more than chance. It rises by more when one row is repeated very often.
    """
    unchanged = Refit(system, sample)
    width = len(system.coefficients) + len(system.degrees) + sample.shape[1]
    rate = 1.0 if width <= _WIDE else _MOST_WORK / width**2 / count
    if not system.codimension or min(rate, 1) * count < len(sample):
        return unchanged
    problem = _Problem(system, sample)
    # Residuals of rounding do not average out.
    if not chart.floor < problem.noise < np.inf:
        return unchanged
    rows = partial(_inside, chart=chart, units=units, rate=rate)
    factors = source.fold(lambda block: problem.factors(rows(block)), _Factors.merged)
    better = problem.stepped(factors)
    limit = 2 * problem.noise**2 * chdtri(parameter_count(system), _VETO)
    if not problem.loss(better, sample) - problem.loss(system, sample) < limit:
        return unchanged
    if not source.fold(lambda block: problem.loss(better, rows(block)), add) < factors.loss:
        return unchanged
    ours = problem.stepped(problem.factors(sample)).descend(sample)
    theirs = better.descend(sample)
    near = np.maximum(ours.distances, theirs.distances) < problem.cutoff
    return Refit(better, sample + np.where(near[:, None], theirs.feet - ours.feet, 0))


def _inside(block: Floats, chart: Chart, units: Floats, rate: float) -> Floats:
    """Return a share ``rate`` of the finite rows of a block, in the chart. The same rows are chosen in each pass."""
    if rate < 1 or not np.isfinite(block).all():
        block = block[row_keys(block, 0) < min(rate, 1)]
    return chart.inward(block / units)


class _Factors(NamedTuple):
    """The ``loss`` of some rows, and least-squares factors for the affine ``hull`` and the ``equations`` in it."""

    loss: float
    hull: Floats
    equations: Floats

    def merged(self, other: "_Factors") -> "_Factors":
        """Return the loss and the factors of both groups of rows together."""
        hull, equations = (_reduced(np.vstack(pair)) for pair in zip(self[1:], other[1:], strict=True))
        return _Factors(self.loss + other.loss, hull, equations)


def _reduced(rows: Floats) -> Floats:
    """Return a matrix with the same least squares, which has fewer rows if they were well over the columns."""
    return triangular_factor(rows) if len(rows) > 2 * rows.shape[1] > 0 else rows


@dataclass(frozen=True, eq=False)
class _Problem:
    """The residuals of a set, linearised at the feet. Its scales come from the sample, so that all blocks agree."""

    system: System
    sample: Floats

    @cached_property
    def _projection(self) -> Projection:
        return self.system.descend(self.sample)

    @cached_property
    def noise(self) -> float:
        return noise_level(self._projection.distances, self.system.codimension)

    @property
    def _scale(self) -> float:
        return self.noise * self.system.codimension**0.5

    @property
    def cutoff(self) -> float:
        """The distance at which a row's weight is a ten-millionth."""
        return 12 * self._scale

    @cached_property
    def _least_slope(self) -> float:
        """Within the noise of a singular point, the distance no longer follows the value over the slope."""
        return min(2 * self.noise / self.system.frame.scales.min() + 1e-4, 1) * median(self._projection.slopes) + 1e-300

    @cached_property
    def _step_length(self) -> float:
        """The factor that makes a reweighted step Newton's: mean weight over mean derivative of a weighted residual."""
        shares = weights(self._projection.distances, self._scale)
        return 1 / max(1 + 2 * np.average(np.log(shares), weights=shares) / self.system.codimension, 0.5)

    def loss(self, system: System, points: Floats) -> float:
        """Return the total loss of some points about a set."""
        return loss(system.descend(points, cutoff=self.cutoff).distances, self._scale)

    def factors(self, points: Floats) -> _Factors:
        """Return the loss of some points, and the factors of their weighted and linearised residuals."""
        system, frame = self.system, self.system.frame
        feet, distances, slopes = system.descend(points, cutoff=self.cutoff)
        total = loss(distances, self._scale)
        near = distances < self.cutoff
        if not near.all():
            points, feet, distances, slopes = points[near], feet[near], distances[near], slopes[near]
        roots = np.sqrt(weights(distances, self._scale))[:, None]
        coordinates = frame.coordinates(feet)
        residuals = points - feet
        hull, equations = np.empty((0, 0)), np.empty((0, 0))
        within = residuals @ frame.axes
        if frame.span < points.shape[1]:
            hull = roots * np.column_stack([np.ones(len(feet)), coordinates, residuals - within @ frame.axes.T])
        if system.rank:
            design = system.monomials(coordinates)
            values = design @ system.coefficients + np.einsum("pev,pv->pe", system.jacobians(feet), within)
            equations = np.vstack([design.T, values.T]).T
            equations *= roots / np.hypot(slopes, self._least_slope)[:, None]
        return _Factors(total, _reduced(hull), _reduced(equations))

    def stepped(self, factors: _Factors) -> System:
        """Return the set after the Gauss–Newton step that some factors give."""
        system, frame = self.system, self.system.frame
        coefficients = system.coefficients + self._step_length * change_of_several(system, factors.equations)
        if frame.span < len(frame.origin):
            affine, heights = np.hsplit(factors.hull, [frame.span + 1])
            motion = self._step_length * np.linalg.lstsq(affine, heights)[0]
            left, _, right = np.linalg.svd(frame.axes + motion[1:].T / frame.scales, full_matrices=False)
            frame = replace(frame, origin=frame.origin + motion[0], axes=left @ right)
        return replace(system, frame=frame, coefficients=coefficients)
