"""Irreducible curves and surfaces in standard position. Those without parameters fill the box [−1, 1]ⁿ, or nearly."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy import cos, pi, sin, sqrt

from .piece import Floats, Piece, Rational


def graph(coefficients: Sequence[Rational], reach: Rational = 1) -> Piece:
    """The curve y = Σ αᵢ·xⁱ over |x| ≤ ``reach``; ``coefficients`` is α₁, α₂, …, and the last is not zero."""

    def chart(t: Floats) -> Sequence[Floats]:
        x = float(reach) * t
        return x, x * np.polyval(np.array(coefficients[::-1], dtype=float), x).astype(float)

    def formula(x: Any, y: Any) -> list[Any]:
        return [y - sum(x**power * alpha for power, alpha in enumerate(coefficients, 1))]

    return Piece("graph", 1, (len(coefficients),), (chart,), formula)


def torus(ring: Rational, tube: Rational) -> Piece:
    """The torus around the last axis, at distance ``tube`` from the circle of radius ``ring``."""
    return revolved(
        "torus",
        4,
        lambda v: (float(ring) + float(tube) * cos(pi * v), float(tube) * sin(pi * v)),
        lambda square, z: (square + z**2 + ring**2 - tube**2) ** 2 - square * 4 * ring**2,
    )


def revolved(name: str, degree: int, profile: Any, formula: Any) -> Piece:
    """A surface of revolution, from v ↦ (radius, height) and its equation in the squared radius and the height."""

    def chart(u: Floats, v: Floats) -> Sequence[Floats]:
        radius, height = profile(v)
        return radius * cos(pi * u), radius * sin(pi * u), height

    return Piece(name, 2, (degree,), (chart,), lambda x, y, z: [formula(x**2 + y**2, z)])


def _hyperbola(side: int, t: Floats) -> Sequence[Floats]:
    return side * sqrt(1 + 8 * t**2) / 3, t


def _oval(t: Floats) -> Sequence[Floats]:
    x = (cos(pi * t) - 1) / 2
    return x, sin(pi * t) * sqrt(1 - 2 * x) / 2


def _branch(t: Floats) -> Sequence[Floats]:
    x = 1 / 2 + t**2 / 3
    return x, t * sqrt(2 * x * (x + 1) / 3)


def _twisted_cubic(x: Any, y: Any, z: Any) -> list[Any]:
    square, cube = (y + 1) * Fraction(1, 2), (z + 3 * x) * Fraction(1, 4)
    return [square - x**2, cube - x * square, x * cube - square**2]


def _heart(u: Floats, v: Floats) -> Sequence[Floats]:
    """The cube root of the equation has one zero on each ray, which Newton's method reaches from outside."""
    x, y, z = cos(pi * u) * cos(pi * v / 2), sin(pi * u) * cos(pi * v / 2), sin(pi * v / 2)
    square, lobe = x**2 + 9 / 4 * y**2 + z**2, z * np.cbrt(x**2 + 9 / 80 * y**2)
    r = np.full_like(u, 2)
    for _ in range(10):
        r -= (square * r**2 - lobe * r ** (5 / 3) - 1) / (2 * square * r - 5 / 3 * lobe * r ** (2 / 3))
    return r * x, r * y, r * z


LINE = Piece("line", 1, (1,), (lambda t: (t, 0 * t),), lambda x, y: [y])
ELLIPSE = Piece("ellipse", 1, (2,), (lambda t: (cos(pi * t), sin(pi * t)),), lambda x, y: [x**2 + y**2 - 1])
PARABOLA = replace(graph([0, 2]).moved(shift=(0, -1)), name="parabola")
HYPERBOLA = Piece(
    "hyperbola", 1, (2,), (partial(_hyperbola, 1), partial(_hyperbola, -1)), lambda x, y: [9 * x**2 - 8 * y**2 - 1]
)
CUBIC_GRAPH = replace(graph([-3, 0, 4]), name="cubic graph")
NODAL_CUBIC = Piece(
    "nodal cubic",
    1,
    (3,),
    (lambda t: (2 * t**2 - 1, t * (3 * t**2 - 2)),),
    lambda x, y: [8 * y**2 - (x + 1) * (3 * x - 1) ** 2],
)
SMOOTH_CUBIC = Piece(
    "smooth cubic",
    1,
    (3,),
    (lambda t: (2 * t**2 - 1, t * sqrt((1 + 2 * (6 * t**2 - 4) ** 2) / 9)),),
    lambda x, y: [18 * y**2 - (x + 1) * (1 + 2 * (3 * x - 1) ** 2)],
)
SPLIT_CUBIC = Piece("cubic with an oval", 1, (3,), (_oval, _branch), lambda x, y: [y**2 - x * (x + 1) * (2 * x - 1)])
TWISTED_CUBIC = Piece("twisted cubic", 1, (2, 2, 2), (lambda t: (t, 2 * t**2 - 1, 4 * t**3 - 3 * t),), _twisted_cubic)

PLANE = Piece("plane", 2, (), (lambda u, v: (u, v),), lambda x, y: []).in_space()
ELLIPSOID = revolved("ellipsoid", 2, lambda v: (cos(pi * v / 2), sin(pi * v / 2)), lambda square, z: square + z**2 - 1)
CYLINDER = revolved("cylinder", 2, lambda v: (1, v), lambda square, z: square - 1)
CONE = revolved("cone", 2, lambda v: (v, v), lambda square, z: square - z**2)
PARABOLOID = revolved("paraboloid", 2, lambda v: (v, 2 * v**2 - 1), lambda square, z: 2 * square - z - 1)
HYPERBOLOID = revolved(
    "hyperboloid", 2, lambda v: (sqrt(1 + 3 * v**2) / 2, v), lambda square, z: 4 * square - 3 * z**2 - 1
)
SADDLE = Piece("saddle", 2, (2,), (lambda u, v: (u, v, u**2 - v**2),), lambda x, y, z: [x**2 - y**2 - z])
HEART = Piece(
    "heart",
    2,
    (6,),
    (_heart,),
    lambda x, y, z: [(x**2 + y**2 * Fraction(9, 4) + z**2 - 1) ** 3 - (x**2 + y**2 * Fraction(9, 80)) * z**3],
)
