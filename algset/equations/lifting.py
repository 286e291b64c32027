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
from flint import fmpq, fmpq_mat, fmpz

from ..exact.arithmetic import Monomial, Polynomial, moved, ring
from ..exact.budget import checkpoint
from ..exact.matrices import kernel
from ..polynomials.arrays import Floats, Integers
from .covariance import Estimate, condition
from .echelon import as_fmpq
from .recognition import (
    VAGUE,
    Guess,
    NoExactForm,
    check_scores,
    not_recognised,
    only_one,
    recognise,
    root_above,
    window_of,
)
from .terms import RationalTerms, from_flint

# A coefficient may ignore the fine grid that its degree suggests if it is this much more precise than it need be.
_AMPLE = 1000
# The span of a user's terms is known to this share of the coefficients.
_SPAN_ROUNDING = 1e-13
# Updating this many entries of a covariance takes about as long as one step of exact algebra.
_ENTRIES_PER_STEP = 40_000


def lift(estimate: Estimate, columns: Sequence[str], size: float) -> RationalTerms:
    """Return the rational equation of an estimate whose points spread over about ``size``, or raise ``NoExactForm``.

    It is sought in the user's unit and in the power of ten nearest to the size; about the user's origin and, if the
    equation has one, about its centre. All attempts that succeed must agree.
    """
    found: list[Polynomial] = []
    failures: list[NoExactForm] = []
    for exponent in dict.fromkeys([0, round(math.log10(size))]):
        centres: list[Sequence[fmpq] | None] = [None]
        for centre in centres:
            attempt = Attempt.of(estimate, columns, fmpq(10) ** exponent, centre)
            try:
                found.append(attempt.run())
            except NoExactForm as failure:
                failures.append(failure)
            own = attempt.own_centre() if centre is None else None
            if own is not None:
                centres.append(own)
    return from_flint(moved(only_one(found, failures), len(columns), estimate.equation.basis.columns.tolist()))


@dataclass
class Attempt:
    """A Gaussian over an equation's local coefficients, and the part of the equation that is ``fixed`` so far.

    If a set's own measurements are multiples of 1/q, its coefficients k degrees below the top are multiples of 1/qᵏ.
    So the denominators found at the top (``common``) and below it (``fineness``, which is q) give each further degree a
    grid, and the data must resolve that grid: a torus with 8.98 x² could as well end in 12.3201 as in 12.32.
    """

    estimate: Estimate
    columns: Sequence[str]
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
    def of(cls, estimate: Estimate, columns: Sequence[str], unit: fmpq, centre: Sequence[fmpq] | None) -> Self:
        """Return the attempt to lift an estimate in a ``unit`` of length, about a ``centre`` or the user's origin."""
        equation, top = estimate.equation, estimate.equation.basis.levels[0]
        means = equation.coefficients + estimate.step
        root = estimate.root * math.hypot(estimate.noise / math.sqrt(estimate.count), estimate.rounding)
        if equation.directions is not None:
            root = np.hstack([root, _SPAN_ROUNDING * np.abs(means).max() * np.eye(len(means))])
        pivot = equation.pivot
        if np.linalg.norm(root[pivot]) > VAGUE * abs(means[pivot]):
            pivot = int(top[np.argmax(np.abs(means[top]))])
        means, root = means / means[pivot], (root - np.outer(means / means[pivot], root[pivot])) / means[pivot]
        return cls(estimate, columns, unit, centre, means, root, pivot, ring(len(equation.basis.columns)).constant(0))

    def run(self) -> Polynomial:
        """Return the exact equation in its own columns, or raise ``NoExactForm``."""
        basis, variables = self.estimate.equation.basis, self.fixed.context().gens()
        centre = self.centre or [fmpq()] * len(variables)
        local = [
            (x + c) / fmpq(2) ** int(power) - as_fmpq(offset)
            for x, c, power, offset in zip(variables, centre, basis.powers, basis.offsets, strict=True)
        ]
        for level in basis.levels:
            coefficients = ring(len(variables)).from_dict(self._fix_degree(level))
            self.fixed += coefficients.compose(*local) * self._scale(self.pivot)
            self.degrees_fixed += 1
        check_scores(self.scores, self.estimate.freedom)
        return self.fixed.compose(*(x - c for x, c in zip(variables, centre, strict=True)))

    def own_centre(self) -> list[fmpq] | None:
        """Return a point about which the equation has no terms just below the top degree, if enough is fixed."""
        basis = self.estimate.equation.basis
        if basis.degree < 2 or self.degrees_fixed < 2:
            return None
        top = self.fixed.context().from_dict({m: self.fixed[m] for m in map(self._monomial, basis.levels[0])})
        columns = [*map(top.derivative, range(len(basis.columns))), self.fixed]
        solutions = kernel(fmpq_mat([[f[m] for f in columns] for m in map(self._monomial, basis.levels[1])]))
        if not solutions or not solutions[-1][-1]:
            return None
        return solutions[-1][:-1] if basis.degree == 2 or any(solutions[-1][:-1]) else None

    def _fix_degree(self, level: Integers) -> dict[Monomial, fmpq]:
        """Return the exact local coefficients of one degree. Those on the present grid are fixed first."""
        weight, zeros = self.degrees_fixed, self.estimate.equation.zeros
        local = {self._monomial(self.pivot): fmpq(1)} if self.pivot in level else {}
        waiting = [int(index) for index in level if index != self.pivot and index not in zeros]
        grid = start = self.common * self.fineness**weight
        while waiting:
            guesses: dict[int, Guess] = {}
            for index in sorted(waiting, key=lambda index: np.linalg.norm(self.root[index])):
                guess = self._guess(index, grid)
                if guess and self._in_units(guess.value * grid).q == 1:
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
                raise self._refusal(waiting[0])
        if weight:
            self.fineness *= root_above(grid // start, weight)
        else:
            self.common = grid
        return local

    def _guess(self, index: int, grid: fmpz) -> Guess | None:
        """Return the user's coefficient of a monomial, if it can be recognised."""
        checkpoint()
        measurement = self._measurement(index)
        if measurement is None:
            return None
        value, error, window = measurement
        guesses = []
        for steps, doubt in ((self._in_units(grid), 1), (self._in_units(self.denominator), _AMPLE)):
            guess = recognise(value * steps, error * steps * doubt, window / doubt)
            if guess:
                guesses.append(Guess(guess.risk, guess.value / steps))
        # About its centre, a quadric's constant is minus the square of a radius.
        if self.centre is not None and self.estimate.equation.basis.degree == 2 and not index and -value > 100 * error:
            radius = _square_root(-value)
            guess = recognise(radius / self.unit, error / (2 * radius * self.unit), window)
            if guess:
                guesses.append(Guess(guess.risk, -((guess.value * self.unit) ** 2)))
        return min(guesses, default=None)

    def _measurement(self, index: int) -> tuple[fmpq, fmpq, fmpq] | None:
        """Return a coefficient, its error, and how many errors away the truth may be; None if it is too vague."""
        if np.linalg.norm(self.root[index]) > VAGUE * np.abs(self.means).max():
            return None
        widening, window = window_of(self.estimate.freedom, self.estimate.root.shape[1])
        value, error = self._measured(index)
        return value, error * widening, window

    def _fix(self, index: int, value: fmpq) -> fmpq:
        """Give the user's coefficient of a monomial a value, and return the local coefficient that this implies."""
        checkpoint(self.root.size // _ENTRIES_PER_STEP)
        local = (value - self.fixed[self._monomial(index)]) * self._scale(index) / self._scale(self.pivot)
        self.scores.append(condition(self.means, self.root, index, float(local)))
        self.denominator = self.denominator.lcm(self._in_units(value).q)
        return local

    def _measured(self, index: int) -> tuple[fmpq, fmpq]:
        """Return the user's coefficient of a monomial whose higher degrees are fixed, and its standard error."""
        factor = self._scale(self.pivot) / self._scale(index)
        error = max(float(np.linalg.norm(self.root[index])), float(np.spacing(abs(self.means[index]))))
        return self.fixed[self._monomial(index)] + as_fmpq(self.means[index]) * factor, as_fmpq(error) * factor

    def _refusal(self, index: int) -> NoExactForm:
        basis = self.estimate.equation.basis
        return not_recognised(basis.powers_of(index), basis.powers_of(self.pivot), *self._measured(index), self.columns)

    def _in_units(self, coefficient: fmpq | fmpz) -> fmpq:
        return coefficient / self.unit**self.degrees_fixed

    def _monomial(self, index: int) -> Monomial:
        return tuple(self.estimate.equation.basis.monomials.exponents[index].tolist())

    def _scale(self, index: int) -> fmpq:
        basis = self.estimate.equation.basis
        return fmpq(2) ** int(basis.monomials.exponents[index] @ basis.powers)


def _square_root(value: fmpq) -> fmpq:
    """Return the square root, to a hundred bits."""
    return fmpq((value.p * value.q << 200).isqrt(), value.q << 100)
