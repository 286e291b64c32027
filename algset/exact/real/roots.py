"""Real roots of polynomials over Q, and real algebraic numbers, by Descartes' rule of signs in exact arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from flint import fmpq, fmpq_poly, fmpz_poly

from ..arithmetic import Polynomial, evaluated, ring
from ..budget import checkpoint
from ..groebner.flint_ideal import FlintIdeal
from ..primes.minimal import minimal_primes

Interval = tuple[fmpq, fmpq]


def sign(value: fmpq) -> int:
    return (value > 0) - (value < 0)


def isolate(polynomials: Sequence[fmpq_poly]) -> list[Interval]:
    """Ascending open intervals, each around one real root of coprime squarefree polynomials. No end is a root.

    This is bisection with Descartes' rule (Collins and Akritas 1976).
    """
    bound = max(map(_root_bound, polynomials), default=fmpq(1))
    found, pending = [], [(-bound, bound, list(polynomials))]
    while pending:
        low, high, candidates = pending.pop()
        counts = [_most_roots(f, low, high) for f in candidates]
        if sum(counts) == 1:
            found.append((low, high))
        elif sum(counts) > 1:
            candidates = [f for f, count in zip(candidates, counts, strict=True) if count]
            middle = (low + high) / 2
            while any(f(middle) == 0 for f in candidates):
                middle = (low + middle) / 2
            pending += [(middle, high, candidates), (low, middle, candidates)]
    return found


def separators(polynomials: Sequence[fmpq_poly]) -> list[fmpq]:
    """One simple rational in each of the open intervals that the real roots leave, the simplest first."""
    intervals = isolate(polynomials)
    if not intervals:
        return [fmpq()]
    between = [min(left[1], right[0], key=fmpq.height_bits) for left, right in pairwise(intervals)]
    return sorted([intervals[0][0], *between, intervals[-1][1]], key=fmpq.height_bits)


def narrowed(f: fmpq_poly, low: fmpq, high: fmpq, halvings: int) -> Interval:
    """A closed interval around the one simple root of ``f`` between ``low`` and ``high``."""
    checkpoint()
    left = sign(f(low))
    for _ in range(halvings):
        middle = (low + high) / 2
        low, high = (middle, high) if sign(f(middle)) == left else (low, middle)
    return low, high


def _root_bound(f: fmpq_poly) -> fmpq:
    """A power of two above the modulus of every root (Fujiwara 1916)."""
    *rest, top = (abs(coefficient).bit_length() for coefficient in f.numer().coeffs())
    return fmpq(2) ** max([0, *((bits - top + 1) // gap + 2 for gap, bits in enumerate(reversed(rest), 1))])


def _most_roots(f: fmpq_poly, low: fmpq, high: fmpq) -> int:
    """Descartes' bound on the number of roots in the open interval. It is exact when it is 0 or 1."""
    checkpoint()
    on_unit_interval = f(fmpq_poly([low, high - low])).numer()
    on_half_line = fmpz_poly(on_unit_interval.coeffs()[::-1])(fmpz_poly([1, 1]))
    return sum(a != b for a, b in pairwise(c > 0 for c in on_half_line.coeffs() if c))


@dataclass(frozen=True)
class RealRoot:
    """The real root number ``index``, from the left, of the irreducible polynomial with these integer coefficients."""

    coefficients: tuple[int, ...]
    index: int
    _interval: tuple[tuple[int, int], ...] = field(compare=False, repr=False)

    @property
    def polynomial(self) -> fmpq_poly:
        return fmpq_poly(list(self.coefficients))

    def interval(self, halvings: int = 0) -> Interval:
        """A closed interval around the number, which halves on request."""
        low, high = (fmpq(*end) for end in self._interval)
        return narrowed(self.polynomial, low, high, halvings)

    def sign_of(self, f: fmpq_poly) -> int:
        """The sign of ``f`` at this number."""
        f %= self.polynomial
        halvings = 0
        while f.degree() > 0:
            low, high = self.interval(halvings)
            if _most_roots(f, low, high) == 0:
                return sign(f((low + high) / 2))
            halvings = 2 * halvings + 4
        return sign(f[0])


def real_roots(irreducible: fmpq_poly) -> list[RealRoot]:
    coefficients = tuple(map(int, (irreducible / irreducible.leading_coefficient()).numer().coeffs()))
    return [
        RealRoot(coefficients, index, tuple((int(end.p), int(end.q)) for end in interval))
        for index, interval in enumerate(isolate([irreducible]))
    ]


def relations(numbers: Sequence[RealRoot]) -> FlintIdeal:
    """The maximal ideal of the polynomials over Q that vanish at these numbers, of which there is at least one.

    It is one of the primes of their minimal polynomials. Ever smaller boxes around the numbers rule out the others.
    """
    variables = ring(len(numbers)).gens()
    conjugates = FlintIdeal(map(evaluated, (number.polynomial for number in numbers), variables), len(numbers))
    primes = [conjugates] if len(numbers) == 1 else [model.prime for model in minimal_primes(conjugates)]
    halvings = 8
    while len(primes) > 1:
        intervals = [number.interval(halvings) for number in numbers]
        box = [low + (high - low) * x for (low, high), x in zip(intervals, variables, strict=True)]
        primes = [prime for prime in primes if all(_may_vanish(f.compose(*box)) for f in prime.generators)]
        halvings *= 2
    return primes[0]


def _may_vanish(f: Polynomial) -> bool:
    """False when the constant term outweighs all others, so that ``f`` has no zero in the unit box."""
    return bool(2 * abs(f[(0,) * f.context().nvars()]) <= sum(map(abs, f.coeffs())))
