"""From an estimated equation to one with real algebraic coefficients, where the data supports it."""

import math
from dataclasses import dataclass, field

import numpy as np
import sympy as sp
from flint import fmpq

from ..exact.arithmetic import Monomial
from ..exact.budget import checkpoint
from ..exact.real.roots import RealRoot
from ..exact.symbolic import Variables, to_rational
from ..polynomials.arrays import Integers
from .covariance import Estimate
from .lifting import Attempt, NoExactForm
from .number_fields import Candidate, NumberField, approximation


def lift_algebraic(estimate: Estimate, variables: Variables, size: float, numbers: NumberField) -> sp.Expr:
    """The equation over the field of ``numbers``, which it may enlarge; else :class:`NoExactForm`.

    It is sought in the user's unit, and then in the power of ten nearest to the ``size`` of the set.
    """
    names = tuple(variables[column] for column in estimate.equation.basis.columns)
    failures = []
    for exponent in dict.fromkeys([0, round(math.log10(size))]):
        attempt = _AlgebraicAttempt.of(estimate, names, fmpq(10) ** exponent, None)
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
    raise failures[0] if failures else NoExactForm("the data pins down neither fractions nor algebraic numbers")


@dataclass
class _AlgebraicAttempt(Attempt):
    """``coefficients`` has each recognised number with its unit. In the fit, a close fraction stands in for it."""

    numbers: NumberField = field(default_factory=NumberField)
    coefficients: dict[int, tuple[RealRoot, fmpq]] = field(default_factory=dict)

    def expression(self) -> sp.Expr:
        def monomial(index: int) -> sp.Expr:
            return sp.Mul(*map(sp.Pow, self.names, self._monomial(index)))

        terms = (
            self.numbers.written(number) * to_rational(unit) * monomial(index)
            for index, (number, unit) in self.coefficients.items()
        )
        return sp.expand_mul(sp.Add(monomial(self.pivot), *terms))

    def _fix_degree(self, level: Integers) -> dict[Monomial, fmpq]:
        """The most precise coefficient that can be recognised goes first, as each one narrows the others."""
        local = {self._monomial(self.pivot): fmpq(1)} if self.pivot in level else {}
        waiting = [int(index) for index in level if index != self.pivot and index not in self.estimate.equation.zeros]
        unit = self.unit**self.degrees_fixed
        while waiting:
            waiting.sort(key=lambda index: np.linalg.norm(self.root[index]))
            found = next(((index, guess) for index in waiting if (guess := self._candidate(index, unit))), None)
            if found is None:
                raise NoExactForm(self._complaint(waiting[0]) + " or algebraic number")
            index, (_, number) = found
            self.numbers.adjoin(number)
            self.coefficients[index] = number, unit
            local[self._monomial(index)] = self._fix(index, approximation(number) * unit)
            waiting.remove(index)
        return local

    def _candidate(self, index: int, unit: fmpq) -> Candidate | None:
        checkpoint()
        if (measurement := self._measurement(index)) is None:
            return None
        value, error, window = measurement
        return self.numbers.recognise(value / unit, error / unit, window)
