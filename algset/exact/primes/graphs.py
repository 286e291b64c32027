"""Graphs of polynomial maps. They are irreducible over every field, and need no Gröbner basis."""

from collections.abc import Sequence

from ..arithmetic import Polynomial, composed, degrees, expansion_size, ring, support
from ..budget import checkpoint
from ..groebner.flint_ideal import FlintIdeal

# Solving a chain of equations can multiply their degrees. Past this many terms, the general method takes over.
MOST_TERMS = 20_000


def solve(ideal: FlintIdeal, free: Sequence[int] = ()) -> list[Polynomial] | None:
    """All coordinates as polynomials in some of them, when the generators can be solved one after another.

    Each step takes a generator c·x − g with x not in g and not ``free``, and substitutes g/c for x everywhere.
    """
    variables = ring(ideal.count).gens()
    coordinates, equations = list(variables), sorted(ideal.generators, key=lambda f: (f.total_degree(), len(f)))
    while equations:
        steps = ((f, v) for f in equations for v in support(f) if v not in free and f.derivative(v).is_constant())
        if (step := next(steps, None)) is None:
            return None
        f, variable = step
        value = variables[variable] - f / f.derivative(variable)
        power = max(degrees(g)[variable] for g in (*coordinates, *equations))
        if expansion_size([(value + 1, power)]) > MOST_TERMS:
            return None
        substitution = [*variables[:variable], value, *variables[variable + 1 :]]
        coordinates = _substituted(coordinates, variable, substitution)
        equations = [g for g in _substituted(equations, variable, substitution) if not g.is_zero()]
    return coordinates


def _substituted(polynomials: Sequence[Polynomial], variable: int, values: Sequence[Polynomial]) -> list[Polynomial]:
    checkpoint(1 + len(polynomials) * len(values) // 1000)
    return [composed(f, values) if f.degrees()[variable] > 0 else f for f in polynomials]


def parameters(coordinates: Sequence[Polynomial]) -> list[int]:
    """The coordinates that stand for themselves."""
    return [variable for variable, f in enumerate(coordinates) if f == f.context().gen(variable)]
