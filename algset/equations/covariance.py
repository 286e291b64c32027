"""How well points determine the coefficients of an equation."""

from dataclasses import dataclass
from math import hypot, sqrt

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import stdtrit

from ..fitting.noise import ResidualPattern, gate, median
from ..fitting.spectrum import complement, triangular_factor
from ..polynomials.arrays import Floats
from ..polynomials.monomials import monomials
from ..polynomials.system import System
from .echelon import Equation, extent

EPSILON = float(np.finfo(float).eps)
# Fits resolve this share of a set's size. Residuals below it are rounding errors, which do not average out.
RESOLUTION = 1e-9
# Clean points are taken to place a set within this share of its size.
CLEAN = 1e-11
# Residuals are misfit, and not noise, when neighbours among so many points share this much of their variance.
PATTERN_POINTS, _SHARED = 700, 0.3
# Near a singular point an equation's gradient counts as this share of the typical one.
_LEAST_SLOPE = 0.2


@dataclass(frozen=True, eq=False)
class Observations:
    """The ``points`` of a set that lie within its noise, their ``feet`` on it, and its ``size``."""

    points: Floats
    feet: Floats
    size: float

    @classmethod
    def of(cls, system: System, points: Floats, noise: float) -> "Observations":
        """Return those of some points that lie within the noise of a set, with their feet."""
        feet, distances, _ = system.descend(points)
        size = extent(system.frame)
        near = distances <= max(gate(system.codimension, 1 - 1e-5) * noise, RESOLUTION * size, 2 * median(distances))
        near &= np.isfinite(distances)
        return cls(points[near], feet[near], size)


@dataclass(frozen=True, eq=False)
class Estimate:
    """An equation as a linear regression at the feet of its points.

    Its scale is held by the mean size of its gradient, so that nothing depends on which term is the pivot.

    Attributes
    ----------
    root
        The covariance of the coefficients is root·rootᵀ·noise² / count.
    step
        The change that makes the coefficients the least-squares ones.
    reach
        For each monomial, how far a unit of its coefficient moves the set, as a root mean square.
    misfit
        The root mean square residual, as a length.
    noise
        The same after the step, corrected for the ``freedom`` that is left.
    rounding
        The length below which floating point cannot place the set.
    """

    equation: Equation
    root: Floats
    step: Floats
    reach: Floats
    misfit: float
    noise: float
    rounding: float
    count: int
    freedom: int

    @classmethod
    def of(cls, equation: Equation, observations: Observations) -> "Estimate":
        """Return the regression of an equation's monomials on the observations."""
        basis, coefficients = equation.basis, equation.coefficients
        feet, count = basis.coordinates(observations.feet), len(observations.feet)
        gradients = basis.gradients(coefficients, observations.feet)
        slopes = np.linalg.norm(gradients, axis=1)
        weights = 1 / (sqrt(count) * np.hypot(slopes, _LEAST_SLOPE * (median(slopes) or 1)))
        design = weights[:, None] * basis.monomials(feet)
        offsets = observations.points[:, basis.columns] - observations.feet[:, basis.columns]
        residuals = design @ coefficients + weights * np.einsum("pv,pv->p", gradients, offsets)

        reach, misfit = np.linalg.norm(design, axis=0), float(np.linalg.norm(residuals))
        remoteness = np.abs(observations.feet[:, basis.columns]).max(axis=0) @ np.abs(gradients).mean(axis=0)
        rounding = EPSILON * float(observations.size + np.abs(coefficients) @ reach + remoteness / (slopes.mean() or 1))
        directions = _directions(equation, feet, weights[:, None] ** 2 * gradients)
        # What the points leave open is still known to be no larger than the coefficients themselves.
        prior = hypot(misfit / sqrt(count), rounding) / np.linalg.norm(coefficients)
        size = directions.shape[1]
        rows = np.block([[design @ directions, residuals[:, None]], [prior * np.eye(size), np.zeros((size, 1))]])
        factor = triangular_factor(rows)
        root = directions @ solve_triangular(factor[:size, :size], np.eye(size))
        freedom = max(count - size, 1)
        noise = abs(float(factor[size, size])) * sqrt(count / freedom)
        return cls(equation, root, -root @ factor[:size, size], reach, misfit, noise, rounding, count, freedom)

    def critical(self, risk: float) -> float:
        """Return the number of standard errors by which chance moves any coefficient with this risk."""
        return critical_score(risk, self.freedom, self.root.shape[1])


def critical_score(risk: float, freedom: int, count: int) -> float:
    """Return the number of standard errors by which chance moves any of ``count`` coefficients with this risk."""
    return float(stdtrit(freedom, 1 - risk / (2 * max(count, 1))))


def is_misfit(pattern: ResidualPattern) -> bool:
    """Return whether residuals are like those of a Taylor polynomial, which is simple though it is not the set."""
    return not pattern.white and pattern.correlation > _SHARED


def condition(means: Floats, root: Floats, index: int, value: float) -> float:
    """Condition a Gaussian, in place, on one entry having a value. Returns how many deviations away that was."""
    deviation = float(np.linalg.norm(root[index]))
    direction, score = root[index] / deviation, (value - means[index]) / deviation
    gains = root @ direction
    means += gains * score
    root -= np.outer(gains, direction)
    return float(score)


def motions(system: System, rigid: bool) -> Floats:
    """Return the (monomials, count) changes of a polynomial under affine maps or, if ``rigid``, under similarities.

    They are the changes that keep a sphere a sphere, or a paraboloid a paraboloid.
    """
    span, scales, table = system.frame.span, system.frame.scales, system.monomials
    products = table.multiples(table.derivatives(system.coefficients)[0].T).reshape(len(table), span + 1, span)
    shifts, maps = products[:, 0], products[:, 1:]
    if not rigid:
        return products.reshape(len(table), -1)
    maps = maps * scales[:, None] / scales
    turns = (maps - maps.transpose(0, 2, 1))[:, *np.triu_indices(span, 1)]
    return np.column_stack([shifts, turns, np.trace(maps, axis1=1, axis2=2)])


def _directions(equation: Equation, feet: Floats, gradients: Floats) -> Floats:
    """Return an orthonormal basis of the changes that an equation allows and that keep its mean gradient."""
    basis, table = equation.basis, equation.basis.monomials
    pulls = monomials(len(basis.columns), basis.degree - 1)(feet).T @ gradients
    pulls *= basis.stretch * (table.exponents[: len(table.raised)] + 1)
    growth = np.bincount(table.raised.ravel(), pulls.ravel(), len(table))
    if equation.directions is None:
        allowed = np.delete(np.eye(len(table)), equation.zeros, axis=1)
    else:
        allowed = np.linalg.qr(np.column_stack([equation.directions, equation.coefficients]))[0]
    return allowed @ complement((growth @ allowed)[:, None])
