"""Where a set's decimal and exact equations come from: a fit over all monomials, a fit of few terms, or algebra.

Only an exact form that has been found needs sympy, so that is imported no sooner.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from flint import fmpq_mat

from ..exact.budget import checkpoint
from ..exact.matrices import kernel
from ..fitting.neighbours import spread
from ..fitting.noise import residual_pattern
from ..polynomials.arrays import Floats
from .covariance import EPSILON, PATTERN_POINTS, RESOLUTION, Estimate, Observations, is_misfit
from .decimals import DecimalEquation, Decimals, decimals, exact_decimals, term_decimals, work
from .few_terms import few_terms, refitted
from .fitted_system import FittedSystem
from .lifting import lift
from .recognition import MISFIT, NoExactForm
from .short_basis import Measured, shortened, with_short_basis
from .term_estimate import TermEstimate
from .term_lifting import lift_terms
from .terms import Powers, RationalTerms, as_flint, as_fraction, monic

if TYPE_CHECKING:
    from ..exact import AlgebraicSet

# Estimating an equation over all monomials takes about as long as this many steps of exact algebra, more in many
# columns, and one more for so many operations of its regression.
_STEPS_PER_EQUATION, _OPERATIONS_PER_STEP = 40, 500_000
# Two ratios of coefficients count as equal within this many standard errors.
_EQUAL = 3.0
# Exact coefficients are solved for on this many rows for each term.
_ROWS_PER_TERM = 20


class EquationSource(Protocol):
    """The equations of one set, worked out on request."""

    @property
    def decimals(self) -> Decimals:
        """The equations in decimals, by ascending degree."""

    @property
    def work(self) -> float:
        """About how many arithmetic operations ``decimals`` takes; a second does 10¹⁰."""

    def exact(self, algebraic: bool) -> "AlgebraicSet":
        """Return the set over Q or, if ``algebraic``, over one small number field. Else raise ``NoExactForm``."""


@dataclass(frozen=True, eq=False)
class KnownEquations:
    """Rational generators that are already known, with some ``points`` of their set and its ``centre``, if any."""

    columns: tuple[str, ...]
    generators: Sequence[RationalTerms]
    points: Floats
    centre: Floats | None
    work = 0.0

    @cached_property
    def decimals(self) -> Decimals:
        return exact_decimals(self.generators, self.points, self.centre)

    def exact(self, algebraic: bool) -> "AlgebraicSet":
        return _algebraic_set(self.generators, self.columns)


@dataclass(frozen=True, eq=False)
class TermEquations:
    """Equations with few terms. ``fractions`` is all the rows, if they are exact.

    They are ``approximate`` if the search saw that their residuals are not only noise.
    """

    columns: tuple[str, ...]
    estimates: Sequence[TermEstimate]
    fractions: np.ndarray | None = None
    approximate: bool = False
    work = 0.0

    @cached_property
    def decimals(self) -> Decimals:
        return Decimals({}, tuple(map(term_decimals, self.estimates)))

    def exact(self, algebraic: bool) -> "AlgebraicSet":
        if self.fractions is not None:
            solved = [_solved_with_terms(list(estimate.terms), self.fractions) for estimate in self.estimates]
            return _algebraic_set(solved, self.columns)
        if self.approximate or any(estimate.is_misfit for estimate in self.estimates):
            raise NoExactForm(MISFIT)
        lift_rational, lift_irrational = partial(lift_terms, columns=self.columns), None
        if algebraic:
            from .algebraic_lifting import lift_terms_algebraic
            from .number_fields import NumberField

            lift_irrational = partial(lift_terms_algebraic, columns=self.columns, numbers=NumberField())
        generators = [_lifted(estimate, lift_rational, lift_irrational) for estimate in self.estimates]
        return _algebraic_set(generators, self.columns)


@dataclass(frozen=True, eq=False)
class DenseEquations:
    """The equations of a system that was fitted over all the monomials up to its degree."""

    fitted: FittedSystem

    @cached_property
    def decimals(self) -> Decimals:
        if self._few_terms is not None:
            return self._few_terms.decimals
        found = decimals(self.fitted)
        if found.origin or self.fitted.system.frame.terms is not None:
            return found
        equations = list(found.equations)
        for index, terms in shortened([_measured(equation) for equation in equations]).items():
            estimate = refitted(self.fitted, {powers: each.value for powers, each in terms.items()})
            if estimate is None:
                return found
            equations[index] = term_decimals(estimate)
        return Decimals({}, tuple(equations))

    @property
    def work(self) -> float:
        return work(self.fitted) if self._few_terms is None else self._few_terms.work

    def exact(self, algebraic: bool) -> "AlgebraicSet":
        fitted = self.fitted
        if fitted.fractions is not None:
            from .solved_fractions import solve_fractions

            generators = solve_fractions(fitted, fitted.fractions, partial(self._lifted, algebraic=False))
        else:
            if self._few_terms is not None:
                # The slower way may still succeed, since it also tries the set's centre as the origin.
                with suppress(NoExactForm):
                    return self._few_terms.exact(algebraic)
            generators = self._lifted(algebraic)
        if fitted.system.frame.terms is None and all(isinstance(terms, dict) for terms in generators):
            generators = with_short_basis(generators)
        return _algebraic_set(generators, fitted.columns)

    @cached_property
    def _few_terms(self) -> TermEquations | None:
        estimates = few_terms(self.fitted)
        return None if estimates is None else TermEquations(self.fitted.columns, estimates)

    def _lifted(self, algebraic: bool) -> list[Any]:
        """Return each equation of the echelon form as rational terms or, with other numbers, as an expression."""
        fitted = self.fitted
        if not fitted.system.codimension:
            raise NoExactForm("the points satisfy no equation")
        observations = Observations.of(fitted.system, fitted.points, fitted.noise)
        if _is_misfit(fitted, observations):
            raise NoExactForm(MISFIT)
        size = observations.size * fitted.units.max()
        lift_rational, lift_irrational = partial(lift, columns=fitted.columns, size=size), None
        if algebraic:
            from .algebraic_lifting import lift_algebraic
            from .number_fields import NumberField

            lift_irrational = partial(lift_algebraic, columns=fitted.columns, size=size, numbers=NumberField())
        generators = []
        for equation in fitted.echelon:
            operations = len(observations.points) * len(equation.coefficients) ** 2
            checkpoint(_STEPS_PER_EQUATION + len(fitted.columns) // 2 + operations // _OPERATIONS_PER_STEP)
            generators.append(_lifted(Estimate.of(equation, observations), lift_rational, lift_irrational))
        return generators


def _lifted(estimate: Any, rational: Callable[[Any], Any], irrational: Callable[[Any], Any] | None) -> Any:
    """Return the rational form of an estimate if it has one, and else the irrational one if that is allowed."""
    try:
        return rational(estimate)
    except NoExactForm:
        if irrational is None:
            raise
        return irrational(estimate)


def _algebraic_set(generators: Sequence[Any], columns: Sequence[str]) -> "AlgebraicSet":
    from .exact_terms import algebraic_set

    return algebraic_set(generators, columns)


def _measured(equation: DecimalEquation) -> dict[Powers, Measured]:
    assert equation.errors is not None
    values = {powers: float(value) for powers, value in equation.expanded.items()}
    return {key: Measured(v, _EQUAL * equation.errors[key] / abs(v) + RESOLUTION) for key, v in values.items()}


def _is_misfit(fitted: FittedSystem, observations: Observations) -> bool:
    points, feet = observations.points, observations.feet
    if not fitted.dimension or fitted.noise <= max(RESOLUTION * observations.size, EPSILON * np.abs(points).max()):
        return False
    rows = spread(len(points), PATTERN_POINTS)
    return is_misfit(residual_pattern(points[rows], feet[rows], fitted.system.codimension))


def _solved_with_terms(monomials: Sequence[Powers], rows: np.ndarray) -> RationalTerms:
    """Return the one equation with these terms that all the exact rows satisfy, or raise ``NoExactForm``."""
    from ..exact.symbolic import as_point
    from .varieties import satisfied

    columns = rows.shape[1]
    terms = [as_flint({powers: Fraction(1)}, columns) for powers in monomials]
    points = [as_point(row, columns) for row in rows[spread(len(rows), _ROWS_PER_TERM * len(terms))].tolist()]
    solutions = kernel(fmpq_mat([[term(*point) for term in terms] for point in points]))
    if len(solutions) == 1:
        solved = {powers: as_fraction(value) for powers, value in zip(monomials, solutions[0], strict=True) if value}
        if satisfied([as_flint(solved, columns)], rows).all():
            return monic(solved)
    raise NoExactForm(
        "the fractions satisfy no one equation with these terms. If they are rounded measurements, pass them as floats"
    )
