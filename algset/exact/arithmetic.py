"""Polynomials over Q in FLINT. Variables are positions; their names belong to the sympy interface."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly

from .long_calls import call

Polynomial = fmpq_mpoly
Monomial = tuple[int, ...]
Point = tuple[fmpq, ...]


@cache
def ring(count: int) -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("x", count), "degrevlex")


def terms(f: Polynomial) -> list[tuple[Monomial, fmpq]]:
    return [(tuple(map(int, monomial)), coefficient) for monomial, coefficient in f.terms()]


def degrees(f: Polynomial) -> list[int]:
    return list(map(int, f.degrees()))


def support(f: Polynomial) -> list[int]:
    """The variables that occur."""
    return [variable for variable, degree in enumerate(degrees(f)) if degree > 0]


def moved(f: Polynomial, count: int, positions: Iterable[int] | None = None) -> Polynomial:
    """``f`` in ``count`` variables, variable ``i`` going to ``positions[i]``, or staying. The rest become zero."""
    positions = range(min(count, f.context().nvars())) if positions is None else positions
    # FLINT ignores the mapping when the ring stays the same, so it goes by way of another.
    source = f.project_to_context(ring(count + 1)) if f.context() is ring(count) else f
    return source.project_to_context(ring(count), mapping=dict(enumerate(positions)))


def restricted(f: Polynomial, kept: Sequence[int]) -> Polynomial:
    """``f``, in which only the variables ``kept`` occur, in a ring of those alone."""
    return moved(f, len(kept), [kept.index(v) if v in kept else 0 for v in range(f.context().nvars())])


def substituted(f: Polynomial, values: Iterable[tuple[int, int | fmpq]]) -> Polynomial:
    """``f`` with a value for each of some variables."""
    return f.subs(dict(values))


def coefficients(f: Polynomial, variables: Sequence[int]) -> dict[Monomial, Polynomial]:
    """``f`` as a polynomial in ``variables``, whose coefficients are polynomials in the others."""
    groups: dict[Monomial, dict[Monomial, fmpq]] = defaultdict(dict)
    for monomial, coefficient in terms(f):
        rest = tuple(0 if variable in variables else power for variable, power in enumerate(monomial))
        groups[tuple(monomial[variable] for variable in variables)][rest] = coefficient
    return {monomial: f.context().from_dict(group) for monomial, group in groups.items()}


def univariate(f: Polynomial) -> fmpq_poly:
    """A polynomial in which at most one variable occurs, in FLINT's dense form."""
    dense = [fmpq()] * (int(f.total_degree()) + 1)
    for monomial, coefficient in f.terms():
        dense[sum(monomial)] = coefficient
    return fmpq_poly(dense)


def evaluated(f: fmpq_poly, argument: Polynomial) -> Polynomial:
    return composed(ring(1).from_dict({(power,): c for power, c in enumerate(f.coeffs())}), [argument])


def primitive(f: Polynomial) -> Polynomial:
    """The multiple with coprime integer coefficients and a positive leading one."""
    if f.is_zero():
        return f
    monic = f / f.leading_coefficient()
    return monic * math.lcm(*(int(coefficient.q) for coefficient in monic.coeffs()))


def distinct(polynomials: Iterable[Polynomial]) -> list[Polynomial]:
    """The polynomials without zeros and repeats, in order."""
    return list({str(f): f for f in polynomials if not f.is_zero()}.values())


def factors(f: Polynomial) -> list[Polynomial]:
    """The distinct irreducible factors over Q, each primitive."""
    if f.total_degree() <= 1:
        return [] if f.is_constant() else [primitive(f)]
    degree = int(f.total_degree())
    # However few the terms are, the factors are lifted as dense polynomials.
    dense = degree**2 if len(support(f)) == 1 else degree**3
    return call("factor", f, bits=len(f) * (_height(f) + degree**2 // 16) + dense)


def discriminant(f: Polynomial, variable: int) -> Polynomial:
    return call("discriminant", f, variable, bits=_resultant_bits(f, f.derivative(variable), variable))


def resultant(f: Polynomial, g: Polynomial, variable: int) -> Polynomial:
    return call("resultant", f, g, variable, bits=_resultant_bits(f, g, variable))


def gcd(f: Polynomial, g: Polynomial) -> Polynomial:
    return call("gcd", f, g, bits=sum(len(h) * _height(h) + int(h.total_degree()) ** 2 for h in (f, g)))


def composed(f: Polynomial, values: Sequence[Polynomial]) -> Polynomial:
    """``f`` with a polynomial for each variable."""
    degree, used = max(int(f.total_degree()), 0), [values[variable] for variable in support(f)]
    top = degree * max((int(value.total_degree()) for value in used if value), default=0)
    dense = math.comb(top + len({variable for value in used for variable in support(value)}), top)
    sparse = len(f) * math.comb(sum(max(len(value) - 1, 0) for value in used) + degree, degree)
    height = _height(f) + degree * max((_height(value) + len(value).bit_length() for value in used), default=0)
    return call("compose", f, values, bits=min(dense, sparse) * (64 + height) * degree // 256)


def times_power(f: Polynomial, g: Polynomial, power: int) -> Polynomial:
    """f·gᵖ."""
    size = expansion_size([(f, 1), (g, power)])
    height = _height(f) + power * (_height(g) + len(g).bit_length() - 2)
    return call("product", f, g, power, bits=size * height // 32 + len(f) * min(len(g) ** power, size) // 16)


def expansion_size(powers: Sequence[tuple[Polynomial, int]]) -> int:
    """A bound on the number of terms in a product of powers."""
    sums = [(f, power) for f, power in powers if len(f) > 1]
    degree, variables = (
        sum(int(f.total_degree()) * power for f, power in sums),
        {v for f, _ in sums for v in support(f)},
    )
    sparse = math.prod(math.comb(len(f) + power - 1, power) for f, power in sums)
    return min(sparse, math.comb(degree + len(variables), degree))


def _height(f: Polynomial) -> int:
    return max((coefficient.height_bits() for coefficient in f.coeffs()), default=0)


def _resultant_bits(f: Polynomial, g: Polynomial, variable: int) -> int:
    """Roughly the size of all subresultants together."""
    m, n = max(degrees(f)[variable], 0), max(degrees(g)[variable], 0)
    others = len({*support(f), *support(g)} - {variable})
    dense = math.comb(max(int(f.total_degree() * g.total_degree()), 0) + others, others)
    return min(dense, len(f) ** n * len(g) ** m) * (n * _height(f) + m * _height(g) + m + n) * min(m, n)
