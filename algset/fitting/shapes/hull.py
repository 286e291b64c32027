"""The flat that a shape lies in: coordinates that keep angles, and the way back to the user's."""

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
    """The monomial that each entry multiplies, in a tensor that acts on ``degree`` copies of (1, x0, x1, …)."""
    raised = monomials(variables, degree).raised
    steps = np.column_stack([np.arange(len(raised)), raised])
    indices = steps[0]
    for _ in range(degree - 1):
        indices = steps[indices]
    return indices


@dataclass(frozen=True, eq=False)
class Hull:
    """A frame with the members of a set. Its local coordinates are the frame's, but with one unit for all axes.

    Fits in it are ``robust``, or else plain least squares. ``wobble`` is its uncertainty, if more rows have fixed that.
    """

    frame: Frame
    members: Floats
    least_noise: float
    robust: bool = True
    wobble: Floats | None = None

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
        """The scale of the loss for a noise level in local coordinates."""
        return max(noise, self.floor) if self.robust else np.inf

    def heights(self, points: Floats) -> Floats:
        """The vectors from the hull to some points, in the local unit."""
        vectors = (points - self.frame.origin) / self.size
        return vectors - vectors @ self.frame.axes @ self.frame.axes.T

    def moved(self, step: Floats, wobble: Floats) -> "Hull":
        """The hull at heights that are a small affine function of the local coordinates."""
        left, _, right = np.linalg.svd(self.frame.axes + step[1:].T, full_matrices=False)
        frame = replace(self.frame, origin=self.frame.origin + self.size * step[0], axes=left @ right)
        return replace(self, frame=frame, wobble=wobble)

    def local(self, points: Floats) -> Floats:
        return (points - self.frame.origin) @ (self.frame.axes / self.size)

    @cached_property
    def points(self) -> Floats:
        return self.local(self.members)

    @cached_property
    def _units(self) -> Floats:
        """What turns each monomial of the frame's coordinates, up to degree one, into that of the local ones."""
        return np.append(1, self.frame.scales / self.size)

    def matrices(self, coefficients: Floats) -> Floats:
        """From (…, monomials) quadrics in the frame to symmetric matrices that act on (1, local coordinates)."""
        indices = form_indices(self.frame.span, 2)
        return (coefficients / np.bincount(indices.ravel()))[..., indices] / np.outer(self._units, self._units)

    def equation(self, system: System, form: Floats) -> System:
        """The system with its one equation replaced by a tensor that acts on (1, local coordinates)."""
        form = form * reduce(np.multiply.outer, [self._units] * form.ndim)
        coefficients = np.bincount(form_indices(self.frame.span, form.ndim).ravel(), form.ravel())
        return replace(system, coefficients=coefficients[:, None] / np.linalg.norm(coefficients))

    def shape(self, kind: str, measure: Measure, parameters: Floats, deviations: Floats, pointed: bool) -> Shape:
        """The shape in the user's coordinates. The sign of its axis has a meaning only if it is ``pointed``.

        ``deviations`` are independent changes of the parameters by one standard error.
        """
        values, others = measure(parameters), [measure(parameters + change) for change in deviations]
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
        """The fields that say how the hull itself lies."""
        axes = self.frame.axes
        if axes.shape == (3, 2):
            error = np.linalg.norm(axes @ self._wobble[1:], axis=1)
            return {"axis": _upright(complement(axes)[:, 0]), "axis_error": error}
        if 1 < self.frame.span < len(axes) and "axes" not in fields:
            ends = np.eye(self.frame.span + 1)[1:]
            return {"axes": _upright(axes.T), "axes_error": self._errors(ends, np.empty((0, *ends[:, 1:].shape)))}
        return {}

    def _errors(self, homogeneous: Floats, changes: Floats) -> Floats:
        """The error in each column of a point or direction, from its ``changes`` inside the hull and the hull's own."""
        axes = self.frame.axes
        outward = np.maximum(1 - np.sum(axes**2, axis=1), 0)
        across = np.sum((homogeneous @ self._wobble) ** 2, axis=-1, keepdims=True) * outward
        return np.sqrt(np.sum((changes @ axes.T) ** 2, axis=0) + across)

    @cached_property
    def _wobble(self) -> Floats:
        """As columns, independent affine functions by which the hull may be off along each of its normals."""
        codimension, freedom = self.codimension, self.frame.span + 1
        if self.wobble is not None or not codimension:
            return np.zeros((freedom, 0)) if self.wobble is None else self.wobble
        vectors = self.heights(self.members)
        distances = np.sqrt(np.einsum("pv,pv->p", vectors, vectors))
        scale = self.loss_scale(noise_level(distances, codimension, codimension * freedom)) * np.sqrt(codimension)
        affine = np.column_stack([np.ones(len(vectors)), self.points])
        whitener = linearised_step(distances, affine, scale, freedom)[1]
        return whitener * Residuals(vectors, codimension, affine @ whitener, self.points, scale, self.floor).error


def _upright(directions: Floats) -> Floats:
    """The directions or their opposites, whichever have a positive largest entry."""
    return directions * np.sign(np.take_along_axis(directions, np.abs(directions).argmax(-1, keepdims=True), -1))
