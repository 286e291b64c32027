"""Rational points in every region that a real hypersurface cuts out."""

import random
from collections.abc import Iterator, Sequence
from itertools import combinations

from flint import fmpq, fmpq_mat, fmpq_poly

from ..arithmetic import (
    Point,
    Polynomial,
    coefficients,
    composed,
    degrees,
    discriminant,
    distinct,
    factors,
    resultant,
    ring,
    substituted,
    support,
    univariate,
)
from .roots import isolate, narrowed, separators, sign

# How long the search guesses before it pays for a decomposition. These affect the time, and never the answer.
DESCENTS, STEPS = 3, 10


def sample_points(f: Polynomial) -> Iterator[Point]:
    """Points of every connected component of f ≠ 0, for an irreducible f. Those that are cheap to find come first."""
    yield from _guesses(f)
    yield from open_cells(f)


def open_cells(f: Polynomial) -> Iterator[Point]:
    """One point in each open cell of a cylindrical decomposition (McCallum 1993, Strzeboński 2000).

    Over a connected open set where leading coefficients, discriminants and resultants have no zero, the real roots in
    the next variable are disjoint continuous functions. So one sample stands for the whole set.
    """
    levels = []
    polynomials = factors(f)
    while polynomials:
        variable = _cheapest_variable(polynomials)
        level = [g for g in polynomials if variable in support(g)]
        levels.append((variable, level))
        polynomials = distinct([*(g for g in polynomials if variable not in support(g)), *_projected(level, variable)])
    # A variable without a level of its own, as x in (y − x)² + 1, has one cell: the whole line.
    count, split = f.context().nvars(), {variable for variable, _ in levels}
    yield from _samples(levels, {variable: fmpq() for variable in range(count) if variable not in split})


def _cheapest_variable(polynomials: Sequence[Polynomial]) -> int:
    def cost(variable: int) -> tuple[int, int, int]:
        powers = [degrees(f)[variable] for f in polynomials]
        return max(powers), sum(powers), sum(len(f.derivative(variable)) for f in polynomials)

    return min(sorted({variable for f in polynomials for variable in support(f)}), key=cost)


def _projected(level: Sequence[Polynomial], variable: int) -> list[Polynomial]:
    """The irreducible polynomials on whose zeros the roots in ``variable`` may meet or escape."""
    moving = [f for f in level if len(support(f)) > 1]
    critical = [coefficients(f, [variable])[degrees(f)[variable],] for f in moving]
    critical += [discriminant(f, variable) for f in moving]
    critical += [resultant(f, g, variable) for f, g in combinations(level, 2) if f in moving or g in moving]
    return [factor for f in critical for factor in factors(f)]


def _samples(levels: Sequence[tuple[int, list[Polynomial]]], fixed: dict[int, fmpq]) -> Iterator[Point]:
    if not levels:
        yield tuple(fixed[variable] for variable in sorted(fixed))
        return
    variable, level = levels[-1]
    for value in separators([univariate(substituted(f, fixed.items())) for f in level]):
        yield from _samples(levels[:-1], {**fixed, variable: value})


def _guesses(f: Polynomial) -> Iterator[Point]:
    """Points on both sides of each crossing with some lines: the axes, and then the steps of descents towards zero.

    A descent searches whole lines, in Newton's, the steepest and random directions. It is exact, so it finds a tiny
    oval far from the origin as easily as any other.
    """
    count, used = f.context().nvars(), support(f)
    for variable in used:
        yield from _crossings(f, (fmpq(),) * count, tuple(fmpq(other == variable) for other in range(count)))
    rng = random.Random(0)
    gradient = [f.derivative(variable) for variable in range(count)]
    hessian = [[g.derivative(variable) for variable in range(count)] for g in gradient]
    for attempt in range(min(DESCENTS, len(used) - 1)):
        point = tuple(fmpq(rng.randint(-9, 9), 2**attempt) for _ in range(count))
        for step in range(STEPS):
            direction = tuple(fmpq(rng.randint(-9, 9)) for _ in range(count))
            if step % 4:
                direction = tuple(g(*point) for g in gradient)
            if step % 2:
                direction = _newton(hessian, point, direction, used)
            if any(direction):
                largest = max(map(abs, direction))
                direction = tuple(fmpq((entry / largest * 2**24 + fmpq(1, 2)).floor(), 2**24) for entry in direction)
                yield from _crossings(f, point, direction)
                point = _lowest(f, point, direction)


def _newton(hessian: list[list[Polynomial]], point: Point, gradient: Point, used: list[int]) -> Point:
    # A unit on the diagonal keeps the variables that do not occur from making the matrix singular.
    matrix = fmpq_mat(
        [[h(*point) + (i == j and i not in used) for j, h in enumerate(row)] for i, row in enumerate(hessian)]
    )
    return tuple(matrix.solve(fmpq_mat(len(point), 1, gradient)).entries()) if matrix.det() else gradient


def _restricted(f: Polynomial, point: Point, direction: Point) -> fmpq_poly:
    return univariate(composed(f, [p + d * ring(1).gen(0) for p, d in zip(point, direction, strict=True)]))


def _crossings(f: Polynomial, point: Point, direction: Point) -> list[Point]:
    line = _restricted(f, point, direction)
    steps = separators([factor for factor, _ in line.factor_squarefree()[1]])
    return [_along(point, direction, step) for step in steps]


def _lowest(f: Polynomial, point: Point, direction: Point) -> Point:
    """Near the critical point on the line at which ``f`` gets furthest towards its other sign."""
    line = _restricted(f, point, direction)
    slopes = [factor for factor, _ in line.derivative().factor_squarefree()[1]]
    steps = [fmpq(), *(narrowed(g, low, high, 40)[1] for g in slopes for low, high in isolate([g]))]
    return _along(point, direction, min(steps, key=lambda step: sign(line[0]) * line(step)))


def _along(point: Point, direction: Point, step: fmpq) -> Point:
    return tuple(p + step * d for p, d in zip(point, direction, strict=True))
