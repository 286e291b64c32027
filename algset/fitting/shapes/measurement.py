"""A primitive fitted to the points of a hull, and its measurements with their errors."""

from dataclasses import dataclass, replace

import numpy as np

from ...polynomials.arrays import Floats
from ...polynomials.system import System
from ..neighbours import spread
from ..noise import noise_level
from .estimation import Residuals, gauss_newton, minimise
from .hull import Hull
from .primitives import CONE, Primitive
from .shape import Shape

_CURVATURE_POINTS = 100


@dataclass(frozen=True, eq=False)
class Solid:
    """A primitive with its parameters, which are in the local coordinates of a hull."""

    primitive: Primitive
    parameters: Floats
    hull: Hull

    def fitted(self) -> "Solid":
        primitive, hull = self.primitive, self.hull
        parameters = minimise(primitive.model, self.parameters, hull.points, primitive.freedom, hull.floor, np.inf)[0]
        return replace(self, parameters=parameters)

    def measured(self) -> tuple[System, Shape]:
        """Its equation and its measurements."""
        primitive, parameters, hull = self.primitive, self.parameters, self.hull
        distances, jacobian = primitive.model(parameters, hull.points)
        # The first parameters move the whole shape, so their derivatives are the normals.
        feet = hull.points + distances[:, None] * jacobian[:, : hull.frame.span]
        level = noise_level(np.abs(distances), 1, primitive.freedom)
        scale = max(level, hull.floor)
        whitener = gauss_newton(distances, jacobian, scale, primitive.freedom)[1]
        residuals = Residuals(distances[:, None], 1, jacobian @ whitener, feet, scale, hull.floor)
        parameters = parameters + _curvature_correction(primitive, parameters, feet, level)
        deviations = whitener.T * residuals.error
        shape = hull.shape(primitive.kind, primitive.measure, parameters, deviations, pointed=primitive is CONE)
        form = primitive.form(parameters)
        return hull.equation(System(hull.frame, np.empty((0, 1)), (form.ndim,), 1), form), shape


def _curvature_correction(primitive: Primitive, parameters: Floats, feet: Floats, noise: float) -> Floats:
    """Noise along a curved set carries points to its convex side, by noise² / 2 times the Laplacian of the distance.

    That does not shrink as points are added, and so would soon be larger than the standard errors.
    """
    feet, span = feet[spread(len(feet), max(_CURVATURE_POINTS, 3 * primitive.freedom))], feet.shape[1]
    distances, jacobian = primitive.model(parameters, feet)
    probes = feet[:, None] + noise * np.vstack([np.eye(span), -np.eye(span)])
    around = primitive.model(parameters, probes.reshape(-1, span))[0].reshape(len(feet), -1)
    return -gauss_newton(span * (around.mean(axis=1) - distances), jacobian, np.inf, primitive.freedom)[0]
