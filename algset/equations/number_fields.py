"""Recognise measured numbers as members of one small real number field, but only where that is unlikely to be chance.

Each candidate is an integer relation, which LLL finds. Its risk is the chance that a random number, measured as well,
has a relation that is as simple.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import sympy as sp
from flint import fmpq, fmpq_poly, fmpz_mat

from ..exact.arithmetic import Polynomial, ring
from ..exact.groebner.monomials import staircase
from ..exact.real.radicals import to_number
from ..exact.real.roots import RealRoot, evaluated_at, real_roots, relations
from .recognition import MOST_RISK, recognise

# The field of a regular heptagon's sides has this degree. Double precision supports few relations in larger ones.
MOST_DEGREE = 6
# A relation counts if its risk is below this. Over all kinds, at most about one random number in 400 then passes.
_MOST_CHANCE = 1e-3
# Fractions have a cost of their own, which is multiplied by this, as they now compete with so many other candidates.
_DOUBT = 10
# The powers of a number that are tried, each with the highest degree of its minimal polynomial.
_POWERS = {1: 4, 2: 3, 3: 1}
# Exact numbers enter the fit as fractions with this many bits.
_BITS = 200


class Candidate(NamedTuple):
    """A number, and its ``risk`` as a share of the most that is allowed."""

    risk: float
    number: RealRoot


def approximation(number: RealRoot) -> fmpq:
    return number.rational if number.degree == 1 else number.interval(_BITS)[0]


@dataclass
class NumberField:
    """The field of the numbers that have been recognised so far."""

    generators: tuple[RealRoot, ...] = ()

    def recognise(self, value: fmpq, error: fmpq, critical: fmpq) -> Candidate | None:
        """The least risky number within ``critical`` standard errors of a value that keeps the field small."""
        window = critical * error
        candidates = []
        for power in _POWERS if abs(value) > 2 * window else [1]:
            slope = power * abs(value) ** (power - 1)
            for risk, f in self._polynomials(value**power, slope * error, critical, _POWERS[power]):
                factors = f(fmpq_poly([0, 1]) ** power).factor()[1] if risk <= 1 else []
                roots = (root for factor, _ in factors for root in real_roots(factor))
                candidates += [Candidate(risk, root) for root in roots if abs(approximation(root) - value) <= window]
        candidates.sort(key=lambda candidate: candidate.risk)
        return next((c for c in candidates if _degree((*self.generators, c.number)) <= MOST_DEGREE), None)

    def adjoin(self, number: RealRoot) -> None:
        """A quadratic number is replaced by the plain square root, over which others have the smallest coordinates."""
        if _degree((*self.generators, number)) == _degree(self.generators):
            return
        if number.degree == 2:
            radicand = sp.sqrt(int(number.polynomial.numer().discriminant())).as_coeff_Mul()[1] ** 2
            number = real_roots(fmpq_poly([-int(radicand), 0, 1]))[1]
        self.generators = (*self.generators, number)

    def written(self, number: RealRoot) -> sp.Expr:
        return to_number(number, {root: to_number(root, {}) for root in self.generators if root.degree == 2})

    def _polynomials(self, value: fmpq, error: fmpq, critical: fmpq, degree: int) -> Iterator[tuple[float, fmpq_poly]]:
        """Polynomials that may vanish at the value, with their risks: of fractions, the field's members, and others."""
        if guess := recognise(value, error * _DOUBT, critical / _DOUBT):
            yield float(guess.risk / MOST_RISK), fmpq_poly([-guess.value, 1])
        if self.generators and degree > 1:
            basis = self._basis()
            numbers = list(map(approximation, self.generators))
            risk, (scale, *weights) = _relation([value, *(f(*numbers) for f in basis)], [fmpq(1)], critical * error)
            member = -sum((weight * f for weight, f in zip(weights, basis, strict=True)), basis[0] * 0)
            if risk <= 1 and scale and not member.is_constant():
                yield risk, evaluated_at(member / scale, self.generators).polynomial
        for top in range(2, degree + 1):
            slopes = [power * value ** max(power - 1, 0) for power in range(top + 1)]
            risk, weights = _relation([value**power for power in range(top + 1)], slopes, critical * error)
            # One with a factor stands for a simpler number, which has had its turn.
            if [f.degree() for f, _ in fmpq_poly(weights).factor()[1]] == [top]:
                yield risk, fmpq_poly(weights)

    def _basis(self) -> list[Polynomial]:
        size = len(self.generators)
        return [ring(size).term(1, m) for m in staircase(relations(self.generators).basis.leads, size)]


def _degree(numbers: Sequence[RealRoot]) -> int:
    irrational = tuple(dict.fromkeys(number for number in numbers if number.degree > 1))
    return relations(irrational).series.degree if irrational else 1


def _relation(values: Sequence[fmpq], slopes: Sequence[fmpq], window: fmpq) -> tuple[float, list[int]]:
    """The risk of the shortest integer relation, and its weights. The first values move at ``slopes`` in the window.

    There are (2h + 1)ⁿ / 2 relations of height at most h. The values of each are spread over about h times the largest
    value, and the window takes a share of that. One more factor h makes the sum over all heights converge.
    """
    size, tolerance = len(values), window * max(map(abs, slopes))
    rows = [[*(int(i == j) for j in range(size)), int((value / tolerance).floor())] for i, value in enumerate(values)]
    weights = list(map(int, fmpz_mat(rows).lll().tolist()[0][:size]))
    height = max(map(abs, weights))
    share = tolerance / max(map(abs, values))
    return float(min(share * (2 * height + 1) ** size * height, fmpq(1))) / _MOST_CHANCE / 2, weights
