"""The hard family of Lemma 20: two mirrored curves that realise any labelling of N balls."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from math import ceil, cos, hypot, log2, pi, prod
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from flint import fmpq, fmpq_poly
from numpy.typing import ArrayLike

from ..exact import AlgebraicSet
from ..exact.arithmetic import Point
from ..exact.symbolic import as_point, as_rational, to_rational
from ..polynomials.arrays import Integers
from .bounds import whole

# The digits of a point on a curve grow with the number of balls, and those of F's exact value with its square.
MOST_BALLS = 512


class HardFamily:
    """A family of distributions on two curves that no supervised learner can learn from few labels.

    It has N disjoint balls just above the axis x1 = 0, near the Chebyshev nodes. For a point zᵢ in each ball and labels
    yᵢ = ±1, the polynomial p with p(zᵢ[0]) = yᵢ·zᵢ[1] puts zᵢ on the curve yᵢ·x1 = p(x0). The balls are so low that the
    Jacobian of z ↦ p varies by less than a factor 2 over the labellings.

    Parameters
    ----------
    balls : int
        The number N of balls, from 2 to 512.

    Attributes
    ----------
    radius : Fraction
        The radius of every ball.
    centres : tuple
        The centre of each ball, as two fractions.

    Examples
    --------
    >>> member = HardFamily(4).member([1, -1, -1, 1])
    >>> points, labels = member.sample(5)
    >>> positive, negative = member.curves
    >>> [point in positive for point in points] == (labels > 0).tolist()
    True
    """

    def __init__(self, balls: int) -> None:
        self.balls = whole("balls", balls, 2)
        if balls > MOST_BALLS:
            raise ValueError(f"balls must be at most {MOST_BALLS}, as the arithmetic is exact, not {balls}.")
        # |p′| ≤ N²·Λ·3·radius by Markov's inequality, with the Lebesgue constant Λ ≤ 1 + ln N. This radius leaves
        # |p′| below 1/√N with room to spare, and then Π √(1 + p′²) ≤ √e.
        self.radius = Fraction(1, 2 ** ceil(log2(8 * balls**2.5 * log2(2 * balls))))
        nodes = (round(-cos(pi * (i + 0.5) / balls) / self.radius) * self.radius for i in range(balls))
        self.centres = tuple((node, 2 * self.radius) for node in nodes)

    def __repr__(self) -> str:
        return f"HardFamily({self.balls})"

    def coefficients(self, points: Any, labels: ArrayLike) -> tuple[Fraction, ...]:
        """Return the polynomial p whose two curves put each point on the curve of its label.

        Parameters
        ----------
        points : array-like of shape (balls, 2)
            One rational point zᵢ in each ball, in the order of the centres.
        labels : array-like of shape (balls,)
            −1 or +1 for each ball.

        Returns
        -------
        tuple of Fraction
            The coefficients of p, lowest first.
        """
        found = self._polynomial(self._read_points(points), labels)
        return tuple(_fraction(found[power]) for power in range(self.balls))

    def jacobian_squared(self, points: Any, labels: ArrayLike) -> Fraction:
        """Return the squared Jacobian of the map from the points to the coefficients of p.

        The Jacobian is ``Π √(1 + p′(zᵢ[0])²) / |det M|``, with M the Vandermonde matrix.

        Parameters
        ----------
        points : array-like of shape (balls, 2)
            One rational point zᵢ in each ball, in the order of the centres.
        labels : array-like of shape (balls,)
            −1 or +1 for each ball.

        Returns
        -------
        Fraction
            Its square, which is rational.
        """
        given = self._read_points(points)
        slope = self._polynomial(given, labels).derivative()
        determinant = prod((a[0] - b[0] for a, b in combinations(given, 2)), start=fmpq(1))
        return _fraction(prod(1 + slope(x) ** 2 for x, _ in given) / determinant**2)

    def member(self, labels: ArrayLike | None = None, random_state: Any = 0) -> "Member":
        """Return the distribution whose curves pass through a uniformly drawn point of each ball.

        Parameters
        ----------
        labels : array-like of shape (balls,), optional
            −1 or +1 for each ball; by default random ones.
        random_state : int or Generator, default=0
            The seed.

        Returns
        -------
        Member
            The distribution.
        """
        rng = np.random.default_rng(random_state)
        signs = self._read_labels(rng.choice([-1, 1], self.balls) if labels is None else labels)
        # Exact coefficients would have N² digits. Rounding them so finely moves each point by 10⁻¹² radii at most,
        # and the curves of the rounded ones are again exactly a member.
        bits = 128 + 3 * self.balls
        lengths, angles = np.sqrt(rng.uniform(0, 1 - 1e-9, self.balls)), rng.uniform(0, 2 * pi, self.balls)
        offsets = np.c_[np.cos(angles), np.sin(angles)] * lengths[:, None]
        with mpmath.workprec(2 * bits):
            nodes, heights = (np.array(self.centres, float) + offsets * mpmath.mpf(float(self.radius))).T
            found = _interpolate(list(nodes), list(heights * signs))
            rounded = fmpq_poly([int(mpmath.ldexp(c, bits)) for c in found], 2**bits)
        return Member(self, tuple(signs), rounded)

    def _polynomial(self, points: list[Point], labels: ArrayLike) -> fmpq_poly:
        values = [sign * height for sign, (_, height) in zip(self._read_labels(labels), points, strict=True)]
        nodes = [x for x, _ in points]
        return fmpq_poly(_interpolate(nodes, values))

    def _read_points(self, points: Any) -> list[Point]:
        given = [as_point(point, 2) for point in points]
        if len(given) != self.balls or not all(map(self._holds, range(self.balls), given)):
            raise ValueError(f"points must be {self.balls} points, one in each ball and in the order of the centres.")
        return given

    def _read_labels(self, labels: ArrayLike) -> list[int]:
        given = np.asarray(labels)
        if given.shape != (self.balls,) or not np.isin(given, [-1, 1]).all():
            raise ValueError(f"labels must be -1 or +1 for each of the {self.balls} balls.")
        return given.astype(int).tolist()

    def _holds(self, ball: int, point: Point) -> bool:
        squares = ((x - as_rational(centre)) ** 2 for x, centre in zip(point, self.centres[ball], strict=True))
        return sum(squares) <= as_rational(self.radius) ** 2


@dataclass(frozen=True, eq=False)
class Member:
    """A distribution of the hard family: a uniform ball, and then a point of its curve inside it, by arc length.

    Attributes
    ----------
    family : HardFamily
        The family.
    labels : tuple of int
        The label of each ball, which its points take.

    Examples
    --------
    >>> [curve.dimension for curve in HardFamily(3).member().curves]
    [1, 1]
    """

    family: HardFamily
    labels: tuple[int, ...]
    _polynomial: fmpq_poly = field(repr=False)

    @property
    def coefficients(self) -> tuple[Fraction, ...]:
        """The coefficients ω of p, lowest first."""
        return tuple(_fraction(self._polynomial[power]) for power in range(self.family.balls))

    @cached_property
    def curves(self) -> tuple[AlgebraicSet, ...]:
        """The components x1 = p(x0) and −x1 = p(x0), of the labels +1 and −1."""
        x0, x1 = sp.symbols("x0:2")
        p = sp.Add(*(to_rational(c) * x0**power for power, c in enumerate(self._polynomial.coeffs())))
        return tuple(AlgebraicSet([sign * x1 - p], (x0, x1)) for sign in (1, -1))

    def sample(self, n: int, random_state: Any = 0) -> tuple[np.ndarray, Integers]:
        """Draw labelled points.

        Parameters
        ----------
        n : int
            The number of points.
        random_state : int or Generator, default=0
            The seed.

        Returns
        -------
        points : ndarray of shape (n, 2)
            Fractions that lie exactly on their curves.
        labels : ndarray of shape (n,)
            −1 or +1 for each point.
        """
        rng = np.random.default_rng(random_state)
        balls = rng.integers(self.family.balls, size=whole("n", n, 0))
        points = [[_fraction(x) for x in self._draw(ball, rng)] for ball in balls]
        return np.array(points, dtype=object).reshape(n, 2), np.array(self.labels)[balls]

    @cached_property
    def _slope(self) -> fmpq_poly:
        return self._polynomial.derivative()

    def _draw(self, ball: int, rng: np.random.Generator) -> Point:
        """By rejection: the abscissa is kept in proportion to the arc length over it, which is below √2."""
        centre, radius = as_rational(self.family.centres[ball][0]), as_rational(self.family.radius)
        while True:
            x = centre + radius * fmpq(int(rng.integers(-(2**32), 2**32)), 2**32)
            point = (x, self.labels[ball] * self._polynomial(x))
            if self.family._holds(ball, point) and rng.uniform(0, 2**0.5) < hypot(1, float(self._slope(x))):
                return point


def _interpolate(nodes: Sequence[Any], values: Sequence[Any]) -> list[Any]:
    """Solve the Vandermonde system in N² steps (Björck and Pereyra 1970), in the arithmetic of its entries."""
    found, last = list(values), len(nodes) - 1
    for order in range(1, last + 1):
        for i in range(last, order - 1, -1):
            found[i] = (found[i] - found[i - 1]) / (nodes[i] - nodes[i - order])
    for order in reversed(range(last)):
        for i in range(order, last):
            found[i] -= nodes[order] * found[i + 1]
    return found


def _fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))
