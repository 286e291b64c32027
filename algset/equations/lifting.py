"""From an estimated equation to a rational one, where the data supports it.

Coefficients are fixed one at a time, from the top degree down, and each narrows the others through their covariance
(Babai's nearest plane). What the fixed ones contribute to lower degrees is expanded exactly, so a far origin costs no
precision. Every coefficient must be recognised on its own: many simple ones never vouch for one that is not.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import sympy as sp
from flint import fmpq, fmpq_mat, fmpz
from scipy.special import fdtri

from ..exact.arithmetic import Monomial, Polynomial, ring
from ..exact.budget import checkpoint
from ..exact.matrices import kernel
from ..exact.symbolic import Variables, to_rational, to_sympy
from ..polynomials.arrays import Floats, Integers
from .covariance import Estimate, condition
from .echelon import as_fmpq
from .recognition import Guess, recognise, root_above

# The chance that noise hides a true form: by moving one coefficient too far, and by moving them all.
_MISS_ONE, _MISS_ALL = 0.002, 0.0002
# The costs of fractions allow for a window of this many standard errors. Few points need a wider one.
_USUAL_WINDOW = 4.5
# A coefficient may ignore the fine grid that its degree suggests if it is this much more precise than it need be.
_AMPLE = 1000
# No coefficient is known whose standard error is above this share of the largest, whatever the unit.
_VAGUE = 0.02
# The span of a user's terms is known to this share of the coefficients.
_SPAN_ROUNDING = 1e-13


class NoExactForm(ValueError):
    """The data does not support rational equations."""


def lift(estimate: Estimate, variables: Variables, size: float) -> sp.Expr:
    """The rational equation of an estimate whose points are spread over about ``size``; else :class:`NoExactForm`.

    It is sought in the user's unit and in the power of ten nearest to the size; about the user's origin and, if the
    equation has one, about its centre. All attempts that succeed must agree.
    """
    names = tuple(variables[column] for column in estimate.equation.basis.columns)
    found: list[Polynomial] = []
    failures: list[NoExactForm] = []
    for exponent in dict.fromkeys([0, round(math.log10(size))]):
        centres: list[Sequence[fmpq] | None] = [None]
        for centre in centres:
            attempt = Attempt.of(estimate, names, fmpq(10) ** exponent, centre)
            try:
                found.append(attempt.run())
            except NoExactForm as failure:
                failures.append(failure)
            if centre is None and (own := attempt.own_centre()) is not None:
                centres.append(own)
    if not found:
        raise failures[0]
    if any(f != found[0] for f in found):
        raise NoExactForm("several simple equations fit, and the data cannot tell them apart")
    return to_sympy(found[0], names)


@dataclass
class Attempt:
    """A Gaussian over an equation's local coefficients, and the part of the equation that is ``fixed`` so far.

    If a set's own measurements are multiples of 1/q, its coefficients k degrees below the top are multiples of 1/qᵏ.
    So the denominators found at the top (``common``) and below it (``fineness``, which is q) give each further degree a
    grid, and the data must resolve that grid: a torus with 8.98 x² could as well end in 12.3201 as in 12.32.
    """

    estimate: Estimate
    names: Variables
    unit: fmpq
    centre: Sequence[fmpq] | None
    means: Floats
    root: Floats
    pivot: int
    fixed: Polynomial
    common: fmpz = field(default_factory=lambda: fmpz(1))
    fineness: fmpz = field(default_factory=lambda: fmpz(1))
    denominator: fmpz = field(default_factory=lambda: fmpz(1))
    degrees_fixed: int = 0
    scores: list[float] = field(default_factory=list)

    @classmethod
    def of(cls, estimate: Estimate, names: Variables, unit: fmpq, centre: Sequence[fmpq] | None) -> Self:
        equation, top = estimate.equation, estimate.equation.basis.levels[0]
        means = equation.coefficients + estimate.step
        root = estimate.root * math.hypot(estimate.noise / math.sqrt(estimate.count), estimate.rounding)
        if equation.directions is not None:
            root = np.hstack([root, _SPAN_ROUNDING * np.abs(means).max() * np.eye(len(means))])
        pivot = equation.pivot
        if np.linalg.norm(root[pivot]) > _VAGUE * abs(means[pivot]):
            pivot = int(top[np.argmax(np.abs(means[top]))])
        means, root = means / means[pivot], (root - np.outer(means / means[pivot], root[pivot])) / means[pivot]
        return cls(estimate, names, unit, centre, means, root, pivot, ring(len(names)).constant(0))

    def run(self) -> Polynomial:
        basis, variables = self.estimate.equation.basis, ring(len(self.names)).gens()
        centre = self.centre or [fmpq()] * len(variables)
        local = [
            (x + c) / fmpq(2) ** int(power) - as_fmpq(offset)
            for x, c, power, offset in zip(variables, centre, basis.powers, basis.offsets, strict=True)
        ]
        for level in basis.levels:
            coefficients = ring(len(variables)).from_dict(self._fix_degree(level))
            self.fixed += coefficients.compose(*local) * self._scale(self.pivot)
            self.degrees_fixed += 1
        scores = np.array(self.scores)
        if len(scores) and (scores**2).mean() > fdtri(len(scores), self.estimate.freedom, 1 - _MISS_ALL):
            raise NoExactForm("the nearest simple equation fits the points worse than the fitted one")
        return self.fixed.compose(*(x - c for x, c in zip(variables, centre, strict=True)))

    def own_centre(self) -> list[fmpq] | None:
        """A point about which the equation has no terms just below the top degree, if enough is fixed to find one."""
        basis = self.estimate.equation.basis
        if basis.degree < 2 or self.degrees_fixed < 2:
            return None
        top = ring(len(self.names)).from_dict({m: self.fixed[m] for m in map(self._monomial, basis.levels[0])})
        columns = [*map(top.derivative, range(len(self.names))), self.fixed]
        solutions = kernel(fmpq_mat([[f[m] for f in columns] for m in map(self._monomial, basis.levels[1])]))
        if not solutions or not solutions[-1][-1]:
            return None
        return solutions[-1][:-1] if basis.degree == 2 or any(solutions[-1][:-1]) else None

    def _fix_degree(self, level: Integers) -> dict[Monomial, fmpq]:
        """The exact local coefficients of one degree. Those on the present grid go first, and then the least risky."""
        weight, zeros = self.degrees_fixed, self.estimate.equation.zeros
        local = {self._monomial(self.pivot): fmpq(1)} if self.pivot in level else {}
        waiting = [int(index) for index in level if index != self.pivot and index not in zeros]
        grid = start = self.common * self.fineness**weight
        while waiting:
            guesses: dict[int, Guess] = {}
            for index in sorted(waiting, key=lambda index: np.linalg.norm(self.root[index])):
                checkpoint()
                if (guess := self._guess(index, grid)) and self._in_units(guess.value * grid).q == 1:
                    local[self._monomial(index)] = self._fix(index, guess.value)
                    waiting.remove(index)
                    guesses.clear()
                elif guess:
                    guesses[index] = guess
            if guesses:
                index = min(guesses, key=lambda index: guesses[index].risk)
                grid *= self._in_units(guesses[index].value * grid).q
                local[self._monomial(index)] = self._fix(index, guesses[index].value)
                waiting.remove(index)
            elif waiting and not any(self._guess(index, grid) for index in waiting):
                raise NoExactForm(self._complaint(waiting[0]))
        if weight:
            self.fineness *= root_above(grid // start, weight)
        else:
            self.common = grid
        return local

    def _guess(self, index: int, grid: fmpz) -> Guess | None:
        """The user's coefficient of a monomial, if it can be recognised."""
        if (measurement := self._measurement(index)) is None:
            return None
        value, error, window = measurement
        guesses = []
        for steps, doubt in ((self._in_units(grid), 1), (self._in_units(self.denominator), _AMPLE)):
            if guess := recognise(value * steps, error * steps * doubt, window / doubt):
                guesses.append(Guess(guess.risk, guess.value / steps))
        # About its centre, a quadric's constant is minus the square of a radius.
        if self.centre is not None and self.estimate.equation.basis.degree == 2 and not index and -value > 100 * error:
            radius = _square_root(-value)
            if guess := recognise(radius / self.unit, error / (2 * radius * self.unit), window):
                guesses.append(Guess(guess.risk, -((guess.value * self.unit) ** 2)))
        return min(guesses, default=None)

    def _measurement(self, index: int) -> tuple[fmpq, fmpq, fmpq] | None:
        """A coefficient, its error, and how many errors away the truth may be; None if it is too vague to recognise."""
        if np.linalg.norm(self.root[index]) > _VAGUE * np.abs(self.means).max():
            return None
        critical = self.estimate.critical(_MISS_ONE)
        value, error = self._measured(index)
        return value, error * as_fmpq(max(critical / _USUAL_WINDOW, 1)), as_fmpq(min(critical, _USUAL_WINDOW))

    def _fix(self, index: int, value: fmpq) -> fmpq:
        """Give the user's coefficient of a monomial a value, and return the local coefficient that this implies."""
        local = (value - self.fixed[self._monomial(index)]) * self._scale(index) / self._scale(self.pivot)
        self.scores.append(condition(self.means, self.root, index, float(local)))
        self.denominator = self.denominator.lcm(self._in_units(value).q)
        return local

    def _measured(self, index: int) -> tuple[fmpq, fmpq]:
        """The user's coefficient of a monomial whose higher degrees are fixed, and its standard error."""
        factor = self._scale(self.pivot) / self._scale(index)
        error = max(float(np.linalg.norm(self.root[index])), float(np.spacing(abs(self.means[index]))))
        return self.fixed[self._monomial(index)] + as_fmpq(self.means[index]) * factor, as_fmpq(error) * factor

    def _complaint(self, index: int) -> str:
        value, error = map(to_rational, self._measured(index))
        term, pivot = (sp.Mul(*map(sp.Pow, self.names, self._monomial(i))) for i in (index, self.pivot))
        digits = max(int(sp.log(abs(value) / error + 1, 10).evalf()) + 2, 2)
        return (
            f"with {pivot} as the unit, {f'the coefficient of {term}' if index else 'the constant'} is "
            f"{value.evalf(digits)} ± {error.evalf(2)}, which pins down no simple fraction"
        )

    def _in_units(self, coefficient: fmpq | fmpz) -> fmpq:
        return coefficient / self.unit**self.degrees_fixed

    def _monomial(self, index: int) -> Monomial:
        return tuple(self.estimate.equation.basis.monomials.exponents[index].tolist())

    def _scale(self, index: int) -> fmpq:
        basis = self.estimate.equation.basis
        return fmpq(2) ** int(basis.monomials.exponents[index] @ basis.powers)


def _square_root(value: fmpq) -> fmpq:
    """The square root, to a hundred bits."""
    return fmpq((value.p * value.q << 200).isqrt(), value.q << 100)
