"""Proofs that an approximate root is near a true one, by Krawczyk's test in ball arithmetic.

For a box X around x and any matrix Y, let K = x − Y·f(x) + (1 − Y·f′(X))·(X − x). If K lies in the interior of X, then
X holds exactly one root, which is simple and lies in K (Krawczyk 1969; Breiding, Rose and Timme 2023).
"""

from collections.abc import Sequence
from typing import NamedTuple

from flint import acb, acb_mat, arb, ctx, fmpz_mat

from ..arithmetic import Monomial, Polynomial, primitive, terms

# The box is this many times as wide as Newton's step.
_WIDENING = 8


class Enclosure(NamedTuple):
    """The result of the test. If it is ``proved``, the ``balls`` hold a simple root, which may be proved ``real``."""

    balls: list[acb]
    proved: bool
    real: bool


class _Evaluator:
    """Polynomials with integer coefficients, evaluated together as a matrix times the values of their monomials."""

    def __init__(self, polynomials: Sequence[Polynomial]) -> None:
        rows = [dict(terms(f)) for f in polynomials]
        self._places = {(0,) * polynomials[0].context().nvars(): 0}
        # Each monomial after the first is an earlier one times a variable.
        self._products: list[tuple[int, int]] = []
        for row in rows:
            for monomial in row:
                self._include(monomial)
        self._coefficients = acb_mat(fmpz_mat([[row[m].p if m in row else 0 for m in self._places] for row in rows]))

    def _include(self, monomial: Monomial) -> None:
        missing = []
        while monomial not in self._places:
            variable = monomial.index(max(monomial))
            missing.append((monomial, variable))
            monomial = (*monomial[:variable], monomial[variable] - 1, *monomial[variable + 1 :])
        place = self._places[monomial]
        for multiple, variable in reversed(missing):
            self._products.append((place, variable))
            place = self._places[multiple] = len(self._places)

    def __call__(self, point: Sequence[acb]) -> acb_mat:
        values = [acb(1)]
        for place, variable in self._products:
            values.append(values[place] * point[variable])
        return self._coefficients * acb_mat(len(values), 1, values)


class KrawczykTest:
    """The test for a square system over Q. Call it with an approximate root, inside ``working_precision``."""

    def __init__(self, system: Sequence[Polynomial]) -> None:
        system = list(map(primitive, system))
        self._size = size = len(system)
        self._values = _Evaluator(system)
        self._derivatives = _Evaluator([f.derivative(v) for f in system for v in range(size)])
        self._identity = acb_mat([[int(i == j) for j in range(size)] for i in range(size)])

    def __call__(self, point: Sequence[acb]) -> Enclosure:
        """Return the box K around the point's midpoint. Proved or not, its centre is a step of Newton's method."""
        centre = [z.mid() for z in point]
        inverse = self._jacobian(centre).solve(self._identity, nonstop=True, algorithm="approx").mid()
        step = inverse * self._values(centre)
        length = max(z.abs_upper() for z in step.entries())
        # Even around an exact root the box needs room for rounding errors.
        least = (1 + max(z.abs_upper() for z in centre)) * arb(2) ** (-ctx.prec // 2)
        radius = (_WIDENING * length + least).upper()
        offset = acb(arb(0, radius), arb(0, radius))
        box = [z + offset for z in centre]
        offsets = acb_mat(self._size, 1, [ball - z for ball, z in zip(box, centre, strict=True)])
        spread = (self._identity - inverse * self._jacobian(box)) * offsets
        balls = (acb_mat(self._size, 1, centre) - step + spread).entries()
        proved = all(
            outer.is_finite() and outer.contains_interior(inner) for outer, inner in zip(box, balls, strict=True)
        )
        # The conjugate of a root is a root. If it is in the box as well, the two are the same.
        real = proved and all(outer.contains(inner.conjugate()) for outer, inner in zip(box, balls, strict=True))
        return Enclosure(balls, proved, real)

    def _jacobian(self, point: Sequence[acb]) -> acb_mat:
        return acb_mat(self._size, self._size, self._derivatives(point).entries())
