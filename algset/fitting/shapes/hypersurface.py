"""Measure how well a general equation fits its points, which is the standard that a named shape has to meet."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...polynomials.arrays import Floats
from ...polynomials.system import System
from ..neighbours import spread
from ..noise import EFFECT_SIZE, median, noise_level, residual_pattern
from .estimation import Residuals, linearised_step, loss
from .hull import Hull

# The correlation between neighbours' residuals is measured on this many points.
_PATTERN_POINTS = 1500


@dataclass(frozen=True, eq=False)
class Hypersurface:
    """One equation in a hull, with the points' ``feet``, ``normals`` and signed ``distances`` in local coordinates.

    ``jacobian`` has the derivatives of the distances by the weight of each of the allowed ``terms``.
    """

    hull: Hull
    feet: Floats
    normals: Floats
    distances: Floats
    terms: Floats
    jacobian: Floats

    @classmethod
    def of(cls, system: System, points: Floats, floor: float) -> "Hypersurface | None":
        """Measure a system of one equation on some points. Return None if too few of them have a foot on it."""
        frame, terms = system.frame, system.frame.terms_up_to(system.degree)
        terms = np.eye(len(system.coefficients)) if terms is None else terms
        feet, gaps, slopes = system.descend(points)
        landed = np.isfinite(gaps) & (slopes > 0)
        if not landed.all():
            points, feet = points[landed], feet[landed]
        if len(points) < max(terms.shape[1], frame.span + 5) + 1:
            return None
        hull = Hull(frame, points, floor)
        gradients, local = system.jacobians(feet)[:, 0], hull.local(feet)
        slopes = np.sqrt(np.einsum("pv,pv->p", gradients, gradients)) + 1e-300
        normals = gradients / slopes[:, None]
        distances = np.einsum("pv,pv->p", hull.points - local, normals)
        # Within the noise of a singular point, the distance no longer follows the value over the slope.
        slopes = hull.size * np.hypot(slopes, min(3 * median(np.abs(distances)) + 1e-4, 1) * median(slopes))
        jacobian = (terms.T @ system.monomials(frame.coordinates(feet)).T / slopes).T
        return cls(hull, local, normals, distances, terms, jacobian)

    @property
    def freedom(self) -> int:
        """The number of parameters of the equation."""
        return self.terms.shape[1] - 1

    @cached_property
    def scale(self) -> float:
        """The noise level in local coordinates, or the floor if that is larger."""
        return max(noise_level(np.abs(self.distances), 1, self.freedom), self.hull.floor)

    @cached_property
    def _step(self) -> tuple[Floats, Floats]:
        return linearised_step(self.distances, self.jacobian, self.scale, self.freedom)

    @cached_property
    def residuals(self) -> Residuals:
        """The residuals after one more Gauss–Newton step.

        Without it, an equation that was not quite the best would give a named shape an advantage.
        """
        change, whitener = self._step
        left = (self.distances + self.jacobian @ change)[:, None]
        return Residuals(left, 1, self.jacobian @ whitener, self.feet, self.scale, self.hull.floor)

    @property
    def deviations(self) -> Floats:
        """Independent changes of the coefficients by one standard error, as rows.

        The last row is the Gauss–Newton step that was not taken, which is an error too.
        """
        change, whitener = self._step
        return np.vstack([whitener.T * self.residuals.error, change]) @ self.terms.T

    @cached_property
    def white(self) -> bool:
        """Whether the residuals are only noise, both across the whole set and between neighbours."""
        if self.scale <= self.hull.floor:
            return True
        if self.residuals.correlated(0.997):
            return False
        rows = spread(len(self.feet), _PATTERN_POINTS)
        return residual_pattern(self.hull.points[rows], self.feet[rows], 1).white

    def excess(self, distances: Floats) -> float:
        """Return twice the log likelihood ratio by which the equation beats a shape that leaves these distances."""
        return (loss(distances, self.scale) - loss(self.residuals.vectors, self.scale)) / self.residuals.unit

    def matched_by(self, distances: Floats, freedom: int) -> bool:
        """Return whether a shape with ``freedom`` parameters, which leaves these distances, fits as well.

        Where the residuals are white, the shape must not be significantly worse. Where they are misfit, every parameter
        is significant, so the shape's noise must only be within a factor of the equation's.
        """
        slight = noise_level(np.abs(distances), 1, freedom) < EFFECT_SIZE * self.scale
        significant = self.excess(distances) > self.residuals.critical(max(self.freedom - freedom, 1))
        # The pattern is costly, and matters only where the two tests disagree.
        if slight != significant:
            return slight
        return not significant if self.white else slight

    def allows(self, system: System) -> bool:
        """Return whether an equation of unit norm is a combination of the allowed terms."""
        return bool(np.linalg.norm(system.coefficients - self.terms @ (self.terms.T @ system.coefficients)) < 1e-9)
