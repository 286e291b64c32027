"""The exact set behind a fitted one: solved from fractions, or lifted from floats."""

from operator import mul

import numpy as np
import sympy as sp

from ..exact import AlgebraicSet, Ideal
from ..exact.budget import checkpoint
from ..exact.groebner.interpolation import TooFewPoints, vanishing_generators
from ..exact.symbolic import to_flint, to_sympy
from ..fitting.neighbours import spread, subsample
from ..fitting.noise import residual_pattern
from ..polynomials.monomials import monomial_count
from .algebraic_lifting import lift_algebraic
from .covariance import EPSILON, RESOLUTION, Estimate, Observations
from .echelon import as_fmpq, echelon, extent
from .fitted_system import FittedSystem
from .lifting import NoExactForm, lift
from .number_fields import NumberField
from .varieties import satisfied

# Residuals are misfit, and not noise, when neighbours share more than this of their variance.
_SHARED = 0.3
_PATTERN_POINTS, _SOLVED_ROWS = 700, 2000
# Fractions are solved beyond the degree of the floating-point fit, as far as both of these allow.
_MOST_DEGREE, _MOST_MONOMIALS = 10, 500
# Estimating an equation takes about as long as this many steps of exact algebra, and more in many columns.
_STEPS_PER_EQUATION = 40


def exact_form(fitted: FittedSystem, algebraic: bool = False) -> AlgebraicSet | str:
    """The set over Q, or if ``algebraic`` over one small number field; or the reason why the data supports none."""
    try:
        generators = _from_floats(fitted, algebraic) if fitted.fractions is None else _from_fractions(fitted)
    except NoExactForm as refusal:
        return str(refusal)
    return AlgebraicSet(generators, fitted.variables)


def _from_floats(fitted: FittedSystem, algebraic: bool = False) -> tuple[sp.Expr, ...]:
    system = fitted.system
    if not system.codimension:
        raise NoExactForm("the points satisfy no equation")
    observations = Observations.of(system, fitted.points, fitted.noise)
    if _is_misfit(fitted, observations):
        raise NoExactForm("neighbouring points share their residuals, so the equations only approximate them")
    generators, size, numbers = [], observations.size * fitted.units.max(), NumberField()
    for equation in echelon(system, fitted.units):
        checkpoint(_STEPS_PER_EQUATION + len(fitted.columns) // 2)
        estimate = Estimate.of(equation, observations)
        try:
            generators.append(lift(estimate, fitted.variables, size))
        except NoExactForm:
            if not algebraic:
                raise
            generators.append(lift_algebraic(estimate, fitted.variables, size, numbers))
    return tuple(generators)


def _is_misfit(fitted: FittedSystem, observations: Observations) -> bool:
    """Whether the equations are like a Taylor polynomial, whose coefficients are simple though it is not the set."""
    points, feet = observations.points, observations.feet
    if not fitted.dimension or fitted.noise <= max(RESOLUTION * observations.size, EPSILON * np.abs(points).max()):
        return False
    rows = spread(len(points), _PATTERN_POINTS)
    pattern = residual_pattern(points[rows], feet[rows], fitted.system.codimension)
    return not pattern.white and pattern.correlation > _SHARED


def _from_fractions(fitted: FittedSystem) -> tuple[sp.Expr, ...]:
    """Equations that hold at every row exactly. They are solved on a sample, which the rows that they miss join."""
    assert fitted.fractions is not None
    rows = fitted.fractions
    chosen = spread(len(rows), _SOLVED_ROWS)
    while True:
        generators = _through(fitted, rows[chosen].tolist())
        if len(chosen) == len(rows) or (zeros := satisfied(to_flint(generators, fitted.variables), rows)).all():
            return generators
        chosen = np.union1d(chosen, subsample(np.flatnonzero(~zeros), _SOLVED_ROWS))


def _through(fitted: FittedSystem, points: list[list[object]]) -> tuple[sp.Expr, ...]:
    """Equations that hold at these points exactly, and that combine only the user's terms if there are any."""
    if not fitted.system.frame.span and all(point == points[0] for point in points):
        return tuple(x - sp.Rational(value) for x, value in zip(fitted.variables, points[0], strict=True))
    if fitted.system.frame.terms is None:
        return _solved(fitted, points)
    try:
        lifted = _from_floats(fitted)
        if satisfied(to_flint(lifted, fitted.variables), np.array(points, object)).all():
            return lifted
    except NoExactForm:
        pass
    solved = _solved(fitted, points)
    if not all(_within_terms(fitted, generator) for generator in solved):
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
