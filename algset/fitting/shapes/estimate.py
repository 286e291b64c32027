"""A named shape as parameters with their uncertainty. Naming a set gives one, and ``survey`` improves it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...polynomials.arrays import Floats
from ...polynomials.system import System
from ..neighbours import spread
from ..noise import noise_level
from .estimation import Residuals, linearised_step
from .hull import Hull, Measure
from .kinds import FLATS
from .primitives import Primitive
from .shape import Shape

# The bias from curvature is measured on this many points.
_CURVATURE_POINTS = 100
# A shape is degenerate if a radius is this many times the size of its points. The terms of its equation then cancel to
# a few digits.
_VAST = 1e4


@dataclass(frozen=True, eq=False)
class Estimate:
    """A named shape, with ``parameters`` in the local coordinates of its ``hull``.

    ``deviations`` has, along its first axis, independent changes of the parameters by one standard error. ``measure``
    turns parameters into the fields of a ``Shape``. ``form`` turns them into the equation, as a tensor that acts on (1,
    local coordinates); a flat has none.
    """

    kind: str
    system: System
    hull: Hull
    measure: Measure
    parameters: Floats
    deviations: Floats
    form: Callable[[Floats], Floats] | None = None

    @classmethod
    def of_flat(cls, system: System, hull: Hull) -> "Estimate":
        """Return the estimate of a point, a line or a plane, which is its own hull and has no other parameters."""
        span = hull.frame.span
        fields = {"centre": np.zeros(span)} | ({"axis": np.ones(1)} if span == 1 else {})
        return cls(FLATS[span], system, hull, lambda _: fields, np.empty(0), np.empty(0))

    @classmethod
    def of_primitive(cls, primitive: Primitive, parameters: Floats, hull: Hull) -> "Estimate":
        """Return the estimate, with its errors, from the parameters that fit the hull's points best."""
        distances, jacobian = primitive.model(parameters, hull.points)
        # The first parameters move the whole shape, so their derivatives are the normals.
        feet = hull.points + distances[:, None] * jacobian[:, : hull.frame.span]
        level = noise_level(np.abs(distances), 1, primitive.freedom)
        scale = hull.loss_scale(level)
        whitener = linearised_step(distances, jacobian, scale, primitive.freedom)[1]
        residuals = Residuals(distances[:, None], 1, jacobian @ whitener, feet, scale, hull.floor)
        if hull.robust:
            parameters = parameters + _curvature_correction(primitive, parameters, feet, level)
        form = primitive.form(parameters)
        system = hull.equation(System(hull.frame, np.empty((0, 1)), (form.ndim,), 1), form)
        deviations = whitener.T * residuals.error
        return cls(primitive.kind, system, hull, primitive.measure, parameters, deviations, primitive.form)

    @property
    def pointed(self) -> bool:
        """Whether the sign of the axis has a meaning, as it does where a cone or a parabola opens along it."""
        return "parabol" in self.kind or "cone" in self.kind

    @property
    def degenerate(self) -> bool:
        """Whether it is a torus or an ellipsoid so vast that it stands for a simpler shape, such as a cylinder."""
        radii = self.shape.radii if self.kind in ("torus", "ellipse", "ellipsoid") else None
        return radii is not None and bool(radii.max() > _VAST * self.hull.size)

    @cached_property
    def shape(self) -> Shape:
        if self.kind in ("conic", "quadric"):
            return Shape(self.kind)
        return self.hull.shape(self.kind, self.measure, self.parameters, self.deviations, self.pointed)

    def system_at(self, parameters: Floats) -> System:
        """Return the system that the shape would have with other parameters."""
        system = replace(self.system, frame=self.hull.frame)
        return system if self.form is None else self.hull.equation(system, self.form(parameters))


def _curvature_correction(primitive: Primitive, parameters: Floats, feet: Floats, noise: float) -> Floats:
    """Return the change of the parameters that removes the bias which noise causes on a curved set.

    Noise along the set carries points to its convex side, by noise² / 2 times the Laplacian of the distance. That does
    not shrink as points are added, and so would soon be larger than the standard errors.
    """
    feet, span = feet[spread(len(feet), max(_CURVATURE_POINTS, 3 * primitive.freedom))], feet.shape[1]
    distances, jacobian = primitive.model(parameters, feet)
    probes = feet[:, None] + noise * np.vstack([np.eye(span), -np.eye(span)])
    around = primitive.model(parameters, probes.reshape(-1, span))[0].reshape(len(feet), -1)
    return -linearised_step(span * (around.mean(axis=1) - distances), jacobian, np.inf, primitive.freedom)[0]
