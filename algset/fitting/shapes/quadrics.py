"""Decide which kind of conic or quadric an equation with uncertain coefficients is.

A quadric is a symmetric matrix that acts on (1, x). Its kind follows from the signs of a few numbers, each of the form
uᵀ·matrix·v. A sign counts if it is significant. A number counts as zero if it is not, and its error is small too; the
equation is then moved, as little as the data allows, until that holds exactly. Anything else is undecided.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from ...polynomials.arrays import Floats
from .hull import Measure

# A term is known to be absent when its standard error is below this share of the terms beside it.
_TIGHT = 0.05
# Numbers below this are only rounding, since the matrix has unit norm.
_ROUNDING = 1e-13
# The names of quadrics with a centre, whose equation is a signed sum of squares that equals one. The keys are the
# dimension of the space, and then the numbers of positive and of negative squares.
_CENTRAL = {
    2: {(2, 0): "ellipse", (1, 1): "hyperbola"},
    3: {
        (3, 0): "ellipsoid",
        (2, 1): "hyperboloid of one sheet",
        (1, 2): "hyperboloid of two sheets",
        (2, 0): "elliptic cylinder",
        (1, 1): "hyperbolic cylinder",
    },
}
# The names of quadrics whose signed sum of squares equals another coordinate, with the same keys.
_PARABOLIC = {
    2: {(1, 0): "parabola"},
    3: {(2, 0): "elliptic paraboloid", (1, 1): "hyperbolic paraboloid", (1, 0): "parabolic cylinder"},
}

# Pairs of vectors (u, v), each of which stands for the number uᵀ·matrix·v.
Pairs = list[tuple[Floats, Floats]]


@dataclass(frozen=True, eq=False)
class Quadric:
    """A quadric's symmetric matrix, with independent ``deviations`` of it by one standard error.

    ``straight`` is the number of directions without curvature, whose eigenvalues are taken to be zero.
    """

    matrix: Floats
    deviations: Floats
    straight: int = 0

    @cached_property
    def _principal(self) -> tuple[Floats, Floats]:
        """The ``values``, and all the eigenvectors as rows: first the ``axes`` and then the ``rulings``."""
        values, vectors = np.linalg.eigh(self.matrix[1:, 1:])
        order = np.argsort(-np.abs(values))
        curved = order[: len(order) - self.straight]
        order[: len(curved)] = curved[np.argsort(-1 / (values[curved] + 1e-300))]
        return values[order[: len(curved)]], vectors.T[order]

    @property
    def values(self) -> Floats:
        """The eigenvalues of the quadratic part that are not zero. The positive ones come first, from the least."""
        return self._principal[0]

    @property
    def axes(self) -> Floats:
        """The unit eigenvector of each of the ``values``, as rows."""
        return self._principal[1][: len(self.values)]

    @property
    def rulings(self) -> Floats:
        """The directions without curvature, as rows."""
        return self._principal[1][len(self.values) :]

    @cached_property
    def centre(self) -> Floats:
        return -(self.axes @ self.matrix[0, 1:] / self.values) @ self.axes

    @property
    def constant(self) -> float:
        """The value of the equation at the centre."""
        return float(self.matrix[0, 0] + self.matrix[0, 1:] @ self.centre)

    @property
    def signs(self) -> tuple[int, int]:
        """The numbers of positive and of negative eigenvalues."""
        return int((self.values > 0).sum()), int((self.values < 0).sum())

    def signed(self, sign: float) -> "Quadric":
        """Return the quadric itself if ``sign`` is positive, or else with its equation negated."""
        return self if sign > 0 else replace(self, matrix=-self.matrix)

    def numbers(self, pairs: Pairs) -> tuple[Floats, Floats]:
        """Return uᵀ·matrix·v for each pair, and the (pairs, deviations) changes of those numbers."""
        outer = np.array([np.outer(u, v).ravel() for u, v in pairs])
        return outer @ self.matrix.ravel(), outer @ self.deviations.reshape(len(self.deviations), -1).T

    def estimates(self, pairs: Pairs) -> tuple[Floats, Floats]:
        """Return the absolute value of uᵀ·matrix·v for each pair, and its standard error."""
        numbers, changes = self.numbers(pairs)
        return np.abs(numbers), np.linalg.norm(changes, axis=1) + _ROUNDING

    def without(self, *terms: Callable[["Quadric"], Pairs]) -> "Quadric":
        """Return the likeliest quadric in which these terms vanish, found by Newton's method."""
        quadric = self
        for _ in range(8):
            numbers, changes = quadric.numbers([pair for term in terms for pair in term(quadric)])
            left, singular, right = np.linalg.svd(changes, full_matrices=False)
            free = singular > _ROUNDING
            step = numbers @ left[:, free] / singular[free] @ right[free]
            quadric = replace(quadric, matrix=quadric.matrix - np.tensordot(step, self.deviations, 1))
            if np.abs(numbers).max() < _ROUNDING:
                break
        held = np.tensordot(right[free].T @ right[free], self.deviations, 1)
        return replace(quadric, deviations=self.deviations - held)


def _squares(quadric: Quadric) -> Pairs:
    """Return the pairs that give the coefficient of the square along each curved axis."""
    return [(np.append(0, axis), np.append(0, axis)) for axis in quadric.axes]


def _bends(quadric: Quadric) -> Pairs:
    """Return the pairs that give the quadratic terms along the straight directions."""
    rulings = [np.append(0, ruling) for ruling in quadric.rulings]
    return [(u, v) for index, u in enumerate(rulings) for v in rulings[index:]]


def _slopes(quadric: Quadric) -> Pairs:
    """Return the pairs that give the linear terms along the straight directions."""
    return [(np.append(0, ruling), np.append(1, quadric.centre)) for ruling in quadric.rulings]


def _constant(quadric: Quadric) -> Pairs:
    """Return the pair that gives the value at the centre."""
    return [(np.append(1, quadric.centre),) * 2]


class Verdict(NamedTuple):
    """A kind of quadric, an equation that is exactly of that kind, and the function that measures such a matrix."""

    kind: str
    quadric: Quadric
    measure: Measure


def classify(quadric: Quadric, points: Floats, significant: float) -> Verdict | None:
    """Return the kind of a quadric that was fitted to some centred points, or None if it is undecided or unnamed.

    A number is ``significant`` beyond this many standard errors.
    """
    span = points.shape[1]
    sizes, errors = quadric.estimates(_squares(quadric))
    absent = sizes < significant * errors
    if absent.any():
        if absent.all() or span > 3:
            return None
        least = sizes[~absent].min()
        if sizes[absent].max() > least or errors[absent].max() > _TIGHT * least:
            return None
        free = replace(quadric, straight=int(absent.sum()))
        quadric = free.without(_bends)

    # The typical size of the quadratic terms at the points, beside which a lower term must be small to be absent.
    beside = float(np.mean(((points - quadric.centre) @ quadric.axes.T) ** 2 @ np.abs(quadric.values)))
    if quadric.straight:
        sizes, errors = quadric.estimates(_slopes(quadric))
        if (sizes > significant * errors).any():
            quadric = quadric.signed(quadric.values.sum())
            return _verdict(_PARABOLIC[span].get(quadric.signs), quadric, _parabolic)
        if 2 * errors @ np.std(points @ quadric.rulings.T, axis=0) > _TIGHT * beside:
            return None
        quadric = free.without(_bends, _slopes)

    (size,), (error,) = quadric.estimates(_constant(quadric))
    if size > significant * error:
        quadric = quadric.signed(-quadric.constant)
        names = _CENTRAL.get(span) or {(span - k, k): "hyperboloid" if k else "ellipsoid" for k in range(span)}
        return _verdict(names.get(quadric.signs), quadric, _central)
    if span != 3 or quadric.straight or error > _TIGHT * beside:
        return None
    quadric = quadric.without(_constant).signed(-quadric.values.prod())
    return _verdict("elliptic cone" if quadric.signs == (2, 1) else None, quadric, _conical)


def _verdict(kind: str | None, quadric: Quadric, measure: Callable[[Quadric], dict[str, Any]]) -> Verdict | None:
    rebuilt = partial(Quadric, deviations=quadric.deviations, straight=quadric.straight)
    return None if kind is None else Verdict(kind, quadric, lambda matrix: measure(rebuilt(matrix)))


def _central(quadric: Quadric) -> dict[str, Any]:
    """Measure an ellipse, a hyperbola, an ellipsoid, a hyperboloid, or a cylinder over one of the first two."""
    radii = np.sqrt(np.abs(quadric.constant / quadric.values))
    ruling = {"axis": quadric.rulings[0]} if quadric.straight else {}
    return {"centre": quadric.centre, "axes": quadric.axes, "radii": radii} | ruling


def _parabolic(quadric: Quadric) -> dict[str, Any]:
    """Measure a parabola, a paraboloid or a parabolic cylinder."""
    opening = -(quadric.rulings @ quadric.matrix[0, 1:]) @ quadric.rulings
    slope = np.linalg.norm(opening)
    vertex = quadric.centre + opening * quadric.constant / (2 * slope**2)
    radii = slope / np.abs(quadric.values)
    sizes = {"radii": radii} if len(radii) > 1 else {"radius": radii[0]}
    return {"centre": vertex, "axis": opening / slope, "axes": quadric.axes} | sizes


def _conical(quadric: Quadric) -> dict[str, Any]:
    """Measure an elliptic cone. Its radii are those at unit distance from the apex."""
    axis = quadric.axes[2]
    radii = np.sqrt(np.abs(quadric.values[2] / quadric.values[:2]))
    opening = np.copysign(1, -quadric.centre @ axis) * axis
    return {"centre": quadric.centre, "axis": opening, "axes": quadric.axes[:2], "radii": radii}
