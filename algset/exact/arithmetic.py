"""Polynomials over Q in FLINT. Variables are positions; their names belong to the sympy interface."""

import json
import math
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly

from . import worker
from .budget import checkpoint

Polynomial = fmpq_mpoly
Monomial = tuple[int, ...]
Point = tuple[fmpq, ...]

# FLINT ignores signals. A call on more bits than this, which may take seconds, runs in a process of its own.
LONG_CALL_BITS = 2_000_000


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
    value = argument * 0
    for coefficient in reversed(f.coeffs()):
        value = value * argument + coefficient
    return value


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
    return _call("factor", [f], 0, len(f) * (_height(f) + int(f.total_degree()) ** 2 // 16))


def discriminant(f: Polynomial, variable: int) -> Polynomial:
    return _call("discriminant", [f], variable, _resultant_bits(f, f.derivative(variable), variable))[0]


def resultant(f: Polynomial, g: Polynomial, variable: int) -> Polynomial:
    return _call("resultant", [f, g], variable, _resultant_bits(f, g, variable))[0]


def _height(f: Polynomial) -> int:
    return max((coefficient.height_bits() for coefficient in f.coeffs()), default=0)


def _resultant_bits(f: Polynomial, g: Polynomial, variable: int) -> int:
    """Roughly the size of all subresultants together."""
    m, n = max(degrees(f)[variable], 0), max(degrees(g)[variable], 0)
    others = len({*support(f), *support(g)} - {variable})
    dense = math.comb(max(int(f.total_degree() * g.total_degree()), 0) + others, others)
    return min(dense, len(f) ** n * len(g) ** m) * (n * _height(f) + m * _height(g) + m + n) * min(m, n)


def _call(task: str, operands: Sequence[Polynomial], variable: int, bits: int) -> list[Polynomial]:
    checkpoint()
    if bits < LONG_CALL_BITS:
        return worker.perform(task, operands, variable)
    count = operands[0].context().nvars()
    with tempfile.TemporaryFile("w+") as request:
        json.dump([task, [worker.encode(f) for f in operands], variable, count], request)
        request.seek(0)
        reply = _run([sys.executable, "-P", worker.__file__], request.fileno())
    return [worker.decode(result, count) for result in json.loads(reply)]


def _run(command: list[str], stdin: int) -> bytes:
    """The output of a process that dies with the budget, or with an interrupt."""
    with subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            while child.returncode is None:
                checkpoint()
                with suppress(subprocess.TimeoutExpired):
                    output, errors = child.communicate(timeout=0.05)
        finally:
            child.kill()
    if child.returncode:
        raise RuntimeError(f"FLINT stopped with status {child.returncode}, perhaps out of memory. {errors.decode()}")
    return output
