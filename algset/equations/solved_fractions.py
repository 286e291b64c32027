"""The exact equations of a set over all monomials whose rows are fractions. They are solved for, and not inferred."""

from collections.abc import Callable
from contextlib import suppress
from operator import mul

import numpy as np
import sympy as sp

from ..exact import Ideal
from ..exact.groebner.interpolation import TooFewPoints, vanishing_generators
from ..exact.symbolic import to_flint, to_sympy
from ..fitting.neighbours import spread, subsample
from ..polynomials.monomials import monomial_count
from .covariance import EPSILON, RESOLUTION
from .echelon import as_fmpq, extent
from .fitted_system import FittedSystem
from .recognition import NoExactForm
from .terms import RationalTerms, as_flint, from_flint
from .varieties import satisfied

_SOLVED_ROWS = 2000
# Fractions are solved beyond the degree of the floating-point fit, as far as both of these allow.
_MOST_DEGREE, _MOST_MONOMIALS = 10, 500


def solve_fractions(
    fitted: FittedSystem, rows: np.ndarray, lift: Callable[[], list[RationalTerms]]
) -> list[RationalTerms]:
    """Return equations that hold at all the exact ``rows``, or raise ``NoExactForm``.

    They are solved on a sample, which the rows that they miss then join. If the user gave terms, the equations that
    ``lift`` infers from floats are tried first.
    """
    if fitted.system.frame.span and fitted.system.frame.terms is not None:
        with suppress(NoExactForm):
            lifted = lift()
            if satisfied([as_flint(terms, rows.shape[1]) for terms in lifted], rows).all():
                return lifted
    chosen = spread(len(rows), _SOLVED_ROWS)
    while True:
        generators = to_flint(_through(fitted, rows[chosen].tolist()), fitted.variables)
        zeros = np.ones(len(rows), bool) if len(chosen) == len(rows) else satisfied(generators, rows)
        if zeros.all():
            return list(map(from_flint, generators))
        chosen = np.union1d(chosen, subsample(np.flatnonzero(~zeros), _SOLVED_ROWS))


def _through(fitted: FittedSystem, points: list[list[object]]) -> tuple[sp.Expr, ...]:
    """Return equations that hold at these points exactly, and that combine only the user's terms if there are any."""
    if not fitted.system.frame.span and all(point == points[0] for point in points):
        return tuple(x - sp.Rational(value) for x, value in zip(fitted.variables, points[0], strict=True))
    solved = _solved(fitted, points)
    if fitted.system.frame.terms is not None and not all(_within_terms(fitted, generator) for generator in solved):
        raise NoExactForm("the equations that the fractions satisfy exactly do not combine the given terms alone")
    return solved


def _solved(fitted: FittedSystem, points: list[list[object]]) -> tuple[sp.Expr, ...]:
    """Raise the degree until the equations have the fit's dimension. Floats say only when to stop looking."""
    system, variables = fitted.system, fitted.variables
    visible = extent(system.frame) * RESOLUTION > EPSILON * np.abs(system.frame.origin).max()
    wanted = system.dimension if visible and system.dimension and system.codimension else None
    generators: tuple[sp.Expr, ...] = ()
    reached, degree, free = False, system.degree, system.frame.span
    reason = "the fractions satisfy too few equations exactly. If they are rounded measurements, pass them as floats"
    while degree == system.degree or (degree <= _MOST_DEGREE and monomial_count(free, degree) <= _MOST_MONOMIALS):
        try:
            before, generators = generators, vanishing_generators(points, degree, variables)
        except TooFewPoints as error:
            if error.degree < system.degree:
                reason = f"the points are too few for equations of degree {error.degree + 1}"
            generators, degree = error.generators, _MOST_DEGREE + system.degree
        curved = sum(f.total_degree() > 1 for f in to_flint(generators, variables))
        reached = bool(generators) and (wanted is None or Ideal(generators, variables).dimension <= wanted)
        # Several curved equations may need still more, of the next degree, to generate all that vanishes.
        if reached and wanted is not None and (curved < 2 or degree > _MOST_DEGREE or generators == before):
            break
        degree, free = degree + 1, len(variables) - len(generators) + curved
    if not reached:
        raise NoExactForm(reason)
    return tuple(to_sympy(f / f.leading_coefficient(), variables) for f in to_flint(generators, variables))


def _within_terms(fitted: FittedSystem, generator: sp.Expr) -> bool:
    frame, (f,) = fitted.system.frame, to_flint([generator], fitted.variables)
    degree, local = int(f.total_degree()), f.context().gens()
    if degree > fitted.system.degree:
        return False
    columns = [
        sum(map(mul, map(as_fmpq, slopes), local), f.context().constant(as_fmpq(origin))) * as_fmpq(unit)
        for slopes, origin, unit in zip(frame.axes * frame.scales, frame.origin, fitted.units, strict=True)
    ]
    f = f.compose(*columns)
    largest, terms = max(map(abs, f.coeffs())), frame.terms_up_to(fitted.system.degree)
    coefficients = np.array([float(f[tuple(row)] / largest) for row in fitted.system.monomials.exponents.tolist()])
    return terms is not None and bool(np.abs(coefficients - terms @ (terms.T @ coefficients)).max() < RESOLUTION)
