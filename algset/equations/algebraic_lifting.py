"""From an estimated equation to one with real algebraic coefficients, where the data supports it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import sympy as sp
from flint import fmpq

from ..exact.arithmetic import Monomial
from ..exact.budget import checkpoint
from ..exact.real.roots import RealRoot
from ..exact.symbolic import to_rational
from ..polynomials.arrays import Integers
from .covariance import Estimate
from .lifting import Attempt
from .number_fields import Candidate, NumberField, approximation
from .recognition import NoExactForm
from .term_estimate import TermEstimate
from .term_lifting import pin_down
from .terms import Powers

# If none of so many of the most precise coefficients is recognised, the others are not tried.
_MOST_TRIED = 16
_NEITHER = "the data pins down neither fractions nor algebraic numbers"


def lift_algebraic(estimate: Estimate, columns: Sequence[str], size: float, numbers: NumberField) -> sp.Expr:
    """Return the equation over the field of ``numbers``, which it may enlarge, or raise ``NoExactForm``.

    It is sought in the user's unit, and then in the power of ten nearest to the ``size`` of the set.
    """
    failures = []
    for exponent in dict.fromkeys([0, round(math.log10(size))]):
        attempt = _AlgebraicAttempt.of(estimate, columns, fmpq(10) ** exponent, None)
        attempt.numbers = NumberField(numbers.generators)
        try:
            attempt.run()
        except NoExactForm as failure:
            failures.append(failure)
            continue
        # Fractions have failed their own test, which asks more of a fraction than this one does.
        if any(number.degree > 1 for number, _ in attempt.coefficients.values()):
            numbers.generators = attempt.numbers.generators
            return attempt.expression()
    raise failures[0] if failures else NoExactForm(_NEITHER)


def lift_terms_algebraic(estimate: TermEstimate, columns: Sequence[str], numbers: NumberField) -> sp.Expr:
    """Return the same for an equation with few terms. Its first coefficient is one."""
    recognised: dict[Powers, RealRoot] = {}

    def recognise(powers: Powers, value: fmpq, error: fmpq, window: fmpq) -> fmpq | None:
        candidate = numbers.recognise(value, error, window)
        if candidate is None or not approximation(candidate.number):
            return None
        numbers.adjoin(candidate.number)
        recognised[powers] = candidate.number
        return approximation(candidate.number)

    pin_down(estimate, columns, 0, recognise)
    if all(number.degree == 1 for number in recognised.values()):
        raise NoExactForm(_NEITHER)
    terms = (numbers.written(number) * _monomial(powers, columns) for powers, number in recognised.items())
    return sp.expand_mul(sp.Add(_monomial(next(iter(estimate.terms)), columns), *terms))


def _monomial(powers: Powers, columns: Sequence[str]) -> sp.Expr:
    return sp.Mul(*(sp.Symbol(columns[column]) ** power for column, power in powers))


@dataclass
class _AlgebraicAttempt(Attempt):
    """``coefficients`` has each recognised number with its unit. In the fit, a close fraction stands in for it."""

    numbers: NumberField = field(default_factory=NumberField)
    coefficients: dict[int, tuple[RealRoot, fmpq]] = field(default_factory=dict)

    def expression(self) -> sp.Expr:
        """Return the equation with the coefficients that were recognised."""

        def monomial(index: int) -> sp.Expr:
            return _monomial(self.estimate.equation.basis.powers_of(index), self.columns)

        terms = (
            self.numbers.written(number) * to_rational(unit) * monomial(index)
            for index, (number, unit) in self.coefficients.items()
        )
        return sp.expand_mul(sp.Add(monomial(self.pivot), *terms))

    def _fix_degree(self, level: Integers) -> dict[Monomial, fmpq]:
        """Return the local coefficients of one degree. The most precise goes first, as each narrows the others."""
        local = {self._monomial(self.pivot): fmpq(1)} if self.pivot in level else {}
        waiting = [int(index) for index in level if index != self.pivot and index not in self.estimate.equation.zeros]
        unit = self.unit**self.degrees_fixed
        while waiting:
            waiting.sort(key=lambda index: np.linalg.norm(self.root[index]))
            for index in waiting[:_MOST_TRIED]:
                candidate = self._candidate(index, unit)
                if candidate is not None:
                    break
            else:
                raise NoExactForm(f"{self._refusal(waiting[0])} or algebraic number")
            number = candidate.number
            self.numbers.adjoin(number)
            self.coefficients[index] = number, unit
            local[self._monomial(index)] = self._fix(index, approximation(number) * unit)
            waiting.remove(index)
        return local

    def _candidate(self, index: int, unit: fmpq) -> Candidate | None:
        checkpoint()
        measurement = self._measurement(index)
        if measurement is None:
            return None
        value, error, window = measurement
        return self.numbers.recognise(value / unit, error / unit, window)
