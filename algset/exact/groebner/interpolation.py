"""The polynomials that vanish on rational points, found degree by degree (Möller and Buchberger 1982)."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from operator import mul
from typing import Any, NamedTuple

import sympy as sp
from flint import fmpq_mat, fmpz_mat, nmod_mat

from ..arithmetic import Monomial, Point, Polynomial, primitive, ring
from ..budget import checkpoint, limit
from ..matrices import kernel, pivots
from ..symbolic import as_count, as_point, as_variables, to_sympy
from .flint_ideal import FlintIdeal
from .monomials import divides, successors

# Ranks modulo this prime choose the points to solve with. The equations are then checked on all points, over Q.
PRIME = 2**61 - 1


class TooFewPoints(ValueError):
    """The points determine the equations only up to ``degree``. ``generators`` holds those equations."""

    degree: int
    generators: tuple[sp.Expr, ...]


class _Layer(NamedTuple):
    """The elements of one degree in the reduced basis, and whether each point follows from the others."""

    equations: list[Polynomial]
    redundant: bool


def vanishing_generators(
    points: Iterable[Any], degree: int, variables: Iterable[sp.Symbol], *, budget: float | None = None
) -> tuple[sp.Expr, ...]:
    """Minimal generators over Q for the polynomials of at most this degree that vanish on the rational points.

    In each degree they are a basis modulo the ideal of those before. Few points satisfy equations merely because they
    are few, so :class:`TooFewPoints` is raised when leaving out one distinct point would change the answer.

    >>> from fractions import Fraction
    >>> from sympy.abc import x, y
    >>> vanishing_generators([(t, Fraction(1, t)) for t in range(1, 12)], 3, (x, y))
    (x*y - 1,)
    """
    names = as_variables(variables)
    degree = as_count(degree, 1, "degree")
    rows = [as_point(point, len(names)) for point in points]
    if not rows:
        raise ValueError("There are no points.")
    found: list[Polynomial] = []
    with limit(budget):
        for reached, layer in enumerate(islice(_layers(rows, len(names)), degree)):
            leads = FlintIdeal(found, len(names)).basis.leads if layer.equations else []
            new = [f for f in layer.equations if not any(divides(lead, f.monomial(0)) for lead in leads)]
            if new and not layer.redundant:
                error = TooFewPoints(
                    f"The {len(set(rows))} distinct points are too few to determine the equations of degree "
                    f"{reached + 1}. Give more points on each component, or lower the degree."
                )
                error.degree, error.generators = reached, tuple(to_sympy(f, names) for f in found)
                raise error
            found += new
    return tuple(to_sympy(f, names) for f in found)


def ideal_of_points(points: Sequence[Point], size: int) -> FlintIdeal:
    if not points:
        return FlintIdeal([ring(size).constant(1)], size)
    return FlintIdeal((f for layer in _layers(points, size) for f in layer.equations), size)


def _layers(points: Sequence[Point], size: int) -> Iterator[_Layer]:
    """The layers of degree 1, 2, …, until the basis is complete.

    ``columns`` has the values of each standard monomial, with every row scaled to integers.
    """
    points = list(dict.fromkeys(points))
    denominators = [math.lcm(*(int(x.q) for x in point)) for point in points]
    numerators = [[(point[v] * d).p for point, d in zip(points, denominators, strict=True)] for v in range(size)]
    columns: dict[Monomial, list[int]] = {(0,) * size: [1] * len(points)}
    for degree in count(1):
        candidates = {}
        for monomial in successors(m for m in columns if sum(m) == degree - 1):
            checkpoint()
            parents = {v: (*monomial[:v], power - 1, *monomial[v + 1 :]) for v, power in enumerate(monomial) if power}
            if all(parent in columns for parent in parents.values()):
                variable, parent = parents.popitem()
                candidates[monomial] = list(map(mul, columns[parent], numerators[variable]))
        if not candidates:
            return
        columns = {m: list(map(mul, column, denominators)) for m, column in columns.items()} | candidates
        layer = _relations(columns)
        for f in layer.equations:
            del columns[f.monomial(0)]
        yield layer


def _relations(columns: dict[Monomial, list[int]]) -> _Layer:
    """For each monomial that depends on earlier ones, the polynomial that says so."""
    monomials, values = list(columns), fmpz_mat(list(columns.values()))
    reduced, rank = nmod_mat(values, PRIME).rref()
    if rank == len(monomials):
        return _Layer([], False)
    chosen = pivots(reduced, rank)
    redundant = all(any(reduced[row, j] for j in range(pivot + 1, values.ncols())) for row, pivot in enumerate(chosen))
    solutions = kernel(fmpq_mat([[column[point] for column in columns.values()] for point in chosen]))
    if not (fmpq_mat(solutions).numer_denom()[0] * values).is_zero():
        solutions = kernel(fmpq_mat(values.transpose()))
    context = ring(len(monomials[0]))
    return _Layer(
        [primitive(context.from_dict(dict(zip(monomials, row, strict=True)))) for row in solutions], redundant
    )
