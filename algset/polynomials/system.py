"""A zero set in floating point: an affine frame, and polynomials inside it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .arrays import Floats
from .descent import ROUGH, descend
from .monomials import Monomials, monomial_count, monomials
from .near_descent import descend_near


@dataclass(frozen=True, eq=False)
class Frame:
    """An affine subspace, with coordinates in which the data is of size one.

    ``axes`` is (columns, span) with orthonormal columns, and ``scales`` is the unit of length along each.
    Expanded coefficients lose their digits far from the origin, so all computing happens in a frame.

    ``terms``, unless it is None, has orthonormal (monomials, count) columns in ascending degree. They span the only
    polynomials of the coordinates that equations may be. Such a frame is always the whole space.
    """

    origin: Floats
    axes: Floats
    scales: Floats
    terms: Floats | None = None

    @cached_property
    def span(self) -> int:
        """The dimension of the subspace."""
        return self.axes.shape[1]

    def coordinates(self, points: Floats) -> Floats:
        """Return the (points, span) coordinates of each point's projection onto the subspace."""
        return (points - self.origin) @ (self.axes / self.scales)

    def forms(self, other: "Frame") -> Floats:
        """Return this frame's coordinates as affine functions of another's: a (span, 1 + other span) matrix."""
        slopes = (self.axes / self.scales).T @ (other.axes * other.scales)
        return np.column_stack([self.coordinates(other.origin), slopes])

    def leading(self, span: int) -> "Frame":
        """Return the frame of the first ``span`` axes."""
        return Frame(self.origin, self.axes[:, :span], self.scales[:span], self.terms)

    def terms_up_to(self, degree: int) -> Floats | None:
        """Return the allowed polynomials of at most this degree as (monomials, count) columns, or None if all are."""
        if self.terms is None:
            return None
        if degree not in self._terms_by_degree:
            size = monomial_count(self.span, degree)
            self._terms_by_degree[degree] = self.terms[:size, ~self.terms[size:].any(axis=0)]
        return self._terms_by_degree[degree]

    @cached_property
    def _terms_by_degree(self) -> dict[int, Floats]:
        return {}


class Projection(NamedTuple):
    """The projection of some points onto a set.

    ``feet`` has the (points, columns) points of the set on which they land, and ``distances`` how far away those are.
    ``slopes`` has the Frobenius norm of the equations' Jacobian at each foot.
    """

    feet: Floats
    distances: Floats
    slopes: Floats

    def take(self, rows: np.ndarray) -> "Projection":
        """Return the projection of the points at some indices, or in a mask."""
        return Projection(self.feet[rows], self.distances[rows], self.slopes[rows])


@dataclass(frozen=True, eq=False)
class System:
    """The points of ``frame`` at which some polynomials in its coordinates vanish.

    ``coefficients`` is (monomials, equations), ``degrees`` has one ascending entry for each equation, and ``rank``
    is the rank of their Jacobian on the set. The linear equations of the frame are implied; with no others the
    set is the frame itself.
    """

    frame: Frame
    coefficients: Floats
    degrees: tuple[int, ...]
    rank: int

    @classmethod
    def flat(cls, frame: Frame) -> "System":
        """Return the system without equations, whose set is the frame's whole affine subspace."""
        return cls(frame, np.empty((frame.span + 1, 0)), (), 0)

    @cached_property
    def dimension(self) -> int:
        return self.frame.span - self.rank

    @cached_property
    def codimension(self) -> int:
        return len(self.frame.origin) - self.dimension

    @cached_property
    def degree(self) -> int:
        """The highest degree of an equation."""
        return max(self.degrees, default=1)

    @cached_property
    def kind(self) -> tuple[int, tuple[int, ...]]:
        """The dimension, and the degrees of all the equations, the frame's included."""
        return self.dimension, (1,) * (len(self.frame.origin) - self.frame.span) + self.degrees

    @cached_property
    def monomials(self) -> Monomials:
        return monomials(self.frame.span, self.degree)

    @cached_property
    def _derivatives(self) -> Floats:
        """The (equations, span, monomials) coefficients of the partial derivatives, per unit of true length."""
        return np.ascontiguousarray(self.monomials.derivatives(self.coefficients) / self.frame.scales[:, None])

    def moved_to(self, frame: Frame) -> "System":
        """Return the same polynomials, written in another frame and restricted to it."""
        coefficients = self.monomials.substitution(self.frame.forms(frame)) @ self.coefficients
        return System(frame, coefficients, self.degrees, self.rank)

    def values(self, points: Floats) -> Floats:
        """Return the (points, equations) values of the polynomials."""
        return self.monomials(self.frame.coordinates(points)) @ self.coefficients

    def jacobians(self, points: Floats) -> Floats:
        """Return the (points, equations, span) derivatives along the frame's axes, per unit of true length."""
        lower = monomials(self.frame.span, self.degree - 1)(self.frame.coordinates(points))
        slopes = lower @ self._derivatives.reshape(-1, lower.shape[1]).T
        return slopes.reshape(len(points), len(self.degrees), self.frame.span)

    def normals(self, feet: Floats) -> Floats:
        """Return the (points, columns) unit normals at some points of a hypersurface."""
        if not self.rank:
            return np.tile(np.linalg.svd(self.frame.axes)[0][:, -1], (len(feet), 1))
        gradients = self.jacobians(feet)[:, 0] @ self.frame.axes.T
        return gradients / (np.linalg.norm(gradients, axis=1, keepdims=True) + 1e-300)

    def tangents(self, feet: Floats) -> Floats:
        """Return orthonormal (points, dimension, columns) tangents at some points of the set."""
        if not self.rank:
            return np.tile(self.frame.axes.T, (len(feet), 1, 1))
        return np.linalg.svd(self.jacobians(feet))[2][:, self.rank :] @ self.frame.axes.T

    def descend(
        self, points: Floats, starts: Floats | None = None, tolerance: float = 0.02, cutoff: float = np.inf
    ) -> Projection:
        """Project (points, columns) coordinates onto the set by local descent from ``starts``, or from the points.

        That finds the nearest zero of a point near the set; ``nearest.project`` is safe everywhere. Distances above
        ``cutoff`` are first-order only, and a point that reaches no zero is infinitely far.
        """
        frame = self.frame
        centred = points - frame.origin
        inside = centred @ frame.axes
        squares, slopes = np.zeros(len(points)), np.ones(len(points))
        if frame.span < points.shape[1]:
            outside = centred - inside @ frame.axes.T
            squares = np.einsum("pv,pv->p", outside, outside)
        if self.rank:
            begun = None if starts is None else (starts - frame.origin) @ frame.axes
            inside, distances, slopes = self._descended(inside, begun, tolerance, float(cutoff))
            with np.errstate(over="ignore"):
                squares = squares + distances**2
        return Projection(inside @ frame.axes.T + frame.origin, np.sqrt(squares), slopes)

    def _descended(self, targets: Floats, starts: Floats | None, tolerance: float, cutoff: float) -> Projection:
        """Project points that are given along the frame's axes, in true lengths.

        A single equation is first tried with the fast kernel for near points, which returns NaN where it fails.
        """
        table = np.ascontiguousarray(self.frame.scales), self.monomials.parents, self.monomials.factors
        coefficients = np.ascontiguousarray(self.coefficients.T)
        derivatives = self._derivatives
        general = *table, coefficients, derivatives, self.rank, tolerance, cutoff
        if starts is not None or len(self.degrees) > 1 or tolerance < ROUGH:
            return Projection(*descend(targets, targets if starts is None else starts, *general))
        feet, distances, slopes = descend_near(targets, *table, coefficients[0], derivatives[0], tolerance, cutoff)
        failed = np.flatnonzero(np.isnan(distances))
        if len(failed):
            rest = targets[failed]
            feet[failed], distances[failed], slopes[failed] = descend(rest, rest, *general)
        return Projection(feet, distances, slopes)
