"""Closures of images under rational maps (Cox, Little, O'Shea, section 3.3)."""

from collections.abc import Iterable, Sequence
from typing import Any

import sympy as sp

from ..arithmetic import Polynomial, degrees, factors, gcd, restricted, resultant
from ..groebner.flint_ideal import FlintIdeal
from ..symbolic import Variables, as_system, names_of, symbols_of, without_assumptions
from .equations import Equations, aligned


def as_map(coordinates: Iterable[Any], variables: Iterable[sp.Symbol]) -> tuple[tuple[sp.Expr, ...], Variables]:
    """The coordinates of a map, one for each of the variables of its target."""
    expressions, names = as_system(coordinates, variables)
    if len(expressions) != len(names):
        raise ValueError(f"The map has {len(expressions)} coordinates, but there are {len(names)} variables.")
    return tuple(expressions), names


def image(source: Equations, coordinates: Sequence[sp.Expr], variables: Variables) -> Equations:
    """All polynomials that vanish on the image of the source's complex zeros, where no denominator vanishes."""
    if strangers := set(names_of(symbols_of(coordinates))) - set(names_of(source.variables)):
        raise ValueError(
            f"The map uses {min(strangers, key=str)}, which is not among the variables {source.variables}."
        )
    size, targets = len(source.variables), [sp.Dummy() for _ in variables]
    fractions = [f.as_numer_denom() for f in coordinates]
    equations = [below * y - above for y, (above, below) in zip(targets, fractions, strict=True)]
    graph = Equations.read([*equations, sp.Mul(*{below for _, below in fractions})], (*source.variables, *targets))
    if len(graph.ideal.generators) <= len(equations):
        raise ValueError("A denominator of the map is zero.")
    first, count = len(graph.variables), len(graph.variables) + len(source.constants)
    widened = source.ideal.widened(count, [*range(size), *range(first, count)])
    graph, domain = aligned([graph, Equations(graph.variables, widened, source.constants, source.given)])
    *generators, poles = graph.ideal.generators
    if size == 1 and len(variables) == 2 and not source.ideal.generators and not graph.constants:
        return Equations(variables, _plane_curve(*generators)).reduced()
    closure = FlintIdeal([*generators, *domain.lifted.generators], graph.ideal.count).saturation(poles)
    return Equations(variables, closure.eliminated(range(size, closure.count)), graph.constants, graph.given).reduced()


def _plane_curve(first: Polynomial, second: Polynomial) -> FlintIdeal:
    """The ideal of the curve q₁(t)·x − p₁(t) = q₂(t)·y − p₂(t) = 0, given those two polynomials in (t, x, y).

    If both fractions are in lowest terms, their resultant in t is a power of the curve's equation (Sendra, Winkler and
    Pérez-Díaz 2008). That is much quicker to find than a Gröbner basis.
    """
    first, second = first / gcd(first, first.derivative(1)), second / gcd(second, second.derivative(2))
    if degrees(first)[0] == degrees(second)[0] == 0:
        return FlintIdeal([restricted(first, (1, 2)), restricted(second, (1, 2))], 2)
    return FlintIdeal(factors(restricted(resultant(first, second, 0), (1, 2))), 2)


def implicitised(coordinates: Sequence[sp.Expr], variables: Variables) -> Equations:
    """The prime ideal of a parametrisation, in which every symbol is a parameter."""
    coordinates = without_assumptions(coordinates)
    parameters = symbols_of(coordinates)
    equations = image(Equations(parameters, FlintIdeal([], len(parameters))), coordinates, variables)
    if equations.lifted.dimension < 0:
        raise ValueError("A denominator of the map is zero.")
    return equations
