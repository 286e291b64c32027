"""The flat that a shape lies in, with local coordinates that keep angles, and the conversion to the user's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from ...polynomials.arrays import Floats, Integers
from ...polynomials.monomials import monomials
from ...polynomials.system import Frame, System
from ..noise import noise_level
from ..spectrum import complement
from .estimation import Residuals, linearised_step
from .shape import Shape

Measure = Callable[[Floats], dict[str, Any]]
"""From parameters to the fields of a ``Shape``, in a hull's coordinates."""


def form_indices(variables: int, degree: int) -> Integers:
    """Return the index of the monomial that each entry of a tensor multiplies.

    The tensor acts on ``degree`` copies of (1, x0, x1, …).
    """
    raised = monomials(variables, degree).raised
    steps = np.column_stack([np.arange(len(raised)), raised])
    indices = steps[0]
    for _ in range(degree - 1):
        indices = steps[indices]
    return indices


@dataclass(frozen=True, eq=False)
class Hull:
    """The flat in which a shape lies, as a frame, with the shape's members.

    The *local coordinates* are along the frame's axes, but with one unit, ``size``, for all of them. ``least_noise`` is
    the floor in the members' units. Fits in the hull are ``robust``, or else plain least squares. ``uncertainty`` is
    that of the flat's own position, if it has been measured on more rows than the members.
    """

    frame: Frame
    members: Floats
    least_noise: float
    robust: bool = True
    uncertainty: Floats | None = None

    @cached_property
    def size(self) -> float:
        return float(self.frame.scales.max()) if self.frame.span else self.least_noise

    @property
    def codimension(self) -> int:
        return len(self.frame.origin) - self.frame.span

    @property
    def floor(self) -> float:
        """The least noise that counts, in local coordinates."""
        return self.least_noise / self.size

    def loss_scale(self, noise: float) -> float:
        """Return the scale of the robust loss for a noise level in local coordinates, or inf for least squares."""
        return max(noise, self.floor) if self.robust else np.inf

    def heights(self, points: Floats) -> Floats:
        """Return the (points, columns) perpendicular vectors from the hull to some points, in the local unit."""
        vectors = (points - self.frame.origin) / self.size
        return vectors - vectors @ self.frame.axes @ self.frame.axes.T

    def moved(self, step: Floats, uncertainty: Floats) -> "Hull":
        """Return the hull shifted and tilted by ``step``, with a new uncertainty.

        The (1 + span, columns) step gives the new heights as a small affine function of the local coordinates.
        """
        left, _, right = np.linalg.svd(self.frame.axes + step[1:].T, full_matrices=False)
        frame = replace(self.frame, origin=self.frame.origin + self.size * step[0], axes=left @ right)
        return replace(self, frame=frame, uncertainty=uncertainty)

    def local(self, points: Floats) -> Floats:
        """Return the (points, span) local coordinates of some points."""
        return (points - self.frame.origin) @ (self.frame.axes / self.size)

    @cached_property
    def points(self) -> Floats:
        """The local coordinates of the members."""
        return self.local(self.members)

    @cached_property
    def _units(self) -> Floats:
        """The factors that turn (1, the frame's coordinates) into (1, local coordinates)."""
        return np.append(1, self.frame.scales / self.size)

    def matrices(self, coefficients: Floats) -> Floats:
        """Turn (…, monomials) quadrics in the frame into symmetric matrices that act on (1, local coordinates)."""
        indices = form_indices(self.frame.span, 2)
        return (coefficients / np.bincount(indices.ravel()))[..., indices] / np.outer(self._units, self._units)

    def equation(self, system: System, form: Floats) -> System:
        """Return the system with its one equation replaced by a tensor that acts on (1, local coordinates)."""
        form = form * reduce(np.multiply.outer, [self._units] * form.ndim)
        coefficients = np.bincount(form_indices(self.frame.span, form.ndim).ravel(), form.ravel())
        return replace(system, coefficients=coefficients[:, None] / np.linalg.norm(coefficients))

    def shape(self, kind: str, measure: Measure, parameters: Floats, deviations: Floats, pointed: bool) -> Shape:
        """Return the shape that some parameters describe, with its standard errors, in the user's coordinates.

        ``deviations`` are independent changes of the parameters by one standard error. The sign of the axis has a
        meaning only if the shape is ``pointed``.
        """
        values = measure(parameters)
        others = [measure(parameters + change) for change in deviations]
        fields: dict[str, Any] = {}
        for name, value in values.items():
            varied = np.reshape([other[name] for other in others], (len(others), *np.shape(value)))
            if name == "centre":
                fields[name] = self.frame.origin + self.size * value @ self.frame.axes.T
                error = self.size * self._errors(np.r_[1, value], varied - value)
            elif name in ("axis", "axes"):
                varied = varied * np.copysign(1, np.sum(varied * value, axis=-1, keepdims=True))
                direction = value @ self.frame.axes.T
                fields[name] = direction if pointed and name == "axis" else _upright(direction)
                error = self._errors(np.insert(value, 0, 0, axis=-1), varied - value)
            else:
                # An angle has no unit, and nor have the radii of a cone, which are taken at unit height.
                unit = 1 if kind.endswith("cone") else self.size
                fields[name], error = unit * value, unit * np.linalg.norm(varied - value, axis=0)
            fields[f"{name}_error"] = error
        fields = self._orientation(fields) | fields
        fields |= {name: float(value) for name, value in fields.items() if not np.ndim(value)}
        return Shape(kind, **fields)

    def _orientation(self, fields: dict[str, Any]) -> dict[str, Floats]:
        """Return the fields of a ``Shape`` that say how the hull itself lies: its normal, or else its axes."""
        axes = self.frame.axes
        if axes.shape == (3, 2):
            error = np.linalg.norm(axes @ self._uncertainty[1:], axis=1)
            return {"axis": _upright(complement(axes)[:, 0]), "axis_error": error}
        if 1 < self.frame.span < len(axes) and "axes" not in fields:
            ends = np.eye(self.frame.span + 1)[1:]
            return {"axes": _upright(axes.T), "axes_error": self._errors(ends, np.empty((0, *ends[:, 1:].shape)))}
        return {}

    def _errors(self, homogeneous: Floats, changes: Floats) -> Floats:
        """Return the standard error, in each column, of a point (1, x) or a direction (0, x) in local coordinates.

        It combines the independent ``changes`` inside the hull with the uncertainty of the hull itself.
        """
        axes = self.frame.axes
        outward = np.maximum(1 - np.sum(axes**2, axis=1), 0)
        across = np.sum((homogeneous @ self._uncertainty) ** 2, axis=-1, keepdims=True) * outward
        return np.sqrt(np.sum((changes @ axes.T) ** 2, axis=0) + across)

    @cached_property
    def _uncertainty(self) -> Floats:
        """Independent affine functions, as columns, by which the hull may be off along each of its normals."""
        codimension, freedom = self.codimension, self.frame.span + 1
        if self.uncertainty is not None or not codimension:
            return np.zeros((freedom, 0)) if self.uncertainty is None else self.uncertainty
        vectors = self.heights(self.members)
        distances = np.sqrt(np.einsum("pv,pv->p", vectors, vectors))
        scale = self.loss_scale(noise_level(distances, codimension, codimension * freedom)) * np.sqrt(codimension)
        affine = np.column_stack([np.ones(len(vectors)), self.points])
        whitener = linearised_step(distances, affine, scale, freedom)[1]
        return whitener * Residuals(vectors, codimension, affine @ whitener, self.points, scale, self.floor).error


def _upright(directions: Floats) -> Floats:
    """Return each direction or its opposite, whichever has a positive largest entry."""
    return directions * np.sign(np.take_along_axis(directions, np.abs(directions).argmax(-1, keepdims=True), -1))
