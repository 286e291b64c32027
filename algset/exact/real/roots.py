"""Real roots of polynomials over Q, and real algebraic numbers, by Descartes' rule of signs in exact arithmetic."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count, pairwise

from flint import acb, arb, ctx, fmpq, fmpq_poly

from ..arithmetic import Polynomial, evaluated, restricted, ring, support, terms, univariate
from ..budget import checkpoint
from ..groebner.flint_ideal import FlintIdeal
from ..long_calls import call
from ..precision import working_precision
from ..primes.minimal import minimal_primes
from ..primes.zero_dimensional import minimal_polynomial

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
            candidates = [f for f, most in zip(candidates, counts, strict=True) if most]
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
    """A closed interval around the one simple root of ``f`` between ``low`` and ``high``, halved at least so often.

    The secant picks one of many equal parts, and their number squares each time that it is right (Abbott 2014).
    """
    left, right, bits = f(low), f(high), 1
    while halvings > 0 and left and right:
        checkpoint()
        bits = min(bits, halvings)
        step, gap = (high - low) / 2**bits, left - right
        start = low + step * (left.p * gap.q * 2**bits // (left.q * gap.p))
        first, second = left if start == low else f(start), right if start + step == high else f(start + step)
        if sign(first) != sign(second):
            low, high, left, right, halvings, bits = start, start + step, first, second, halvings - bits, 2 * bits
        elif bits > 1:
            bits //= 2
        elif start == low:
            low, left, halvings = start + step, second, halvings - 1
        else:
            high, right, halvings = start, first, halvings - 1
    return (low, low) if not left else (high, high) if not right else (low, high)


def precisions() -> Iterator[int]:
    """Ever more bits, for enclosures that are narrowed until they decide a question."""
    for doubling in count():
        checkpoint()
        yield 128 << doubling


def complex_roots(f: fmpq_poly) -> list[acb]:
    """Disjoint enclosures of the roots of a squarefree polynomial, at the working precision."""
    boxes = call("complex roots", f, ctx.prec, bits=f.degree() ** 2 * (ctx.prec + f.numer().height_bits()) // 16)
    return [acb(arb(*box[:2]), arb(*box[2:])) for box in boxes]


def _root_bound(f: fmpq_poly) -> fmpq:
    """A power of two above the modulus of every root (Fujiwara 1916)."""
    *rest, top = (abs(coefficient).bit_length() for coefficient in f.numer().coeffs())
    return fmpq(2) ** max([0, *((bits - top + 1) // gap + 2 for gap, bits in enumerate(reversed(rest), 1))])


def _most_roots(f: fmpq_poly, low: fmpq, high: fmpq) -> int:
    """Descartes' bound on the number of roots in the open interval. It is exact when it is 0 or 1."""
    height = f.numer().height_bits() + f.degree() * max(low.height_bits(), high.height_bits())
    return call("sign variations", f, low, high, bits=f.degree() * height // 16)


@dataclass(frozen=True)
class RealRoot:
    """The real root number ``index``, from the left, of the irreducible polynomial with these integer coefficients."""

    coefficients: tuple[int, ...]
    index: int
    _interval: tuple[tuple[int, int], ...] = field(compare=False, repr=False)

    @property
    def polynomial(self) -> fmpq_poly:
        return fmpq_poly(list(self.coefficients))

    @property
    def degree(self) -> int:
        return len(self.coefficients) - 1

    @property
    def rational(self) -> fmpq:
        """The value of a root of degree one."""
        return fmpq(-self.coefficients[0], self.coefficients[1])

    def __lt__(self, other: "RealRoot") -> bool:
        if self.coefficients == other.coefficients:
            return self.index < other.index
        halvings = 0
        while True:
            (low, high), (other_low, other_high) = self.interval(halvings), other.interval(halvings)
            if high < other_low or other_high < low:
                return high < other_low
            halvings = 2 * halvings + 4

    def ball(self) -> arb:
        """An enclosure at the working precision."""
        low, high = self.interval(ctx.prec)
        return arb(low).union(arb(high))

    def isolates(self, ball: arb) -> bool:
        """Whether the enclosure of a root of the same polynomial is sure to be this one's."""
        low, high = self.interval()
        return bool(arb(low) < ball < arb(high))

    def interval(self, halvings: int = 0) -> Interval:
        """A closed interval around the number, which halves on request."""
        low, high = (fmpq(*end) for end in self._interval)
        return narrowed(self.polynomial, low, high, halvings) if halvings else (low, high)

    def sign_of(self, f: fmpq_poly) -> int:
        """The sign of ``f`` at this number."""
        f %= self.polynomial
        halvings = 0
        while f.degree() > 0:
            low, high = self.interval(halvings)
            if low == high or _most_roots(f, low, high) == 0:
                return sign(f((low + high) / 2))
            halvings = 2 * halvings + 4
        return sign(f[0])


def real_roots(irreducible: fmpq_poly) -> list[RealRoot]:
    return list(_real_roots(tuple(map(int, (irreducible / irreducible.leading_coefficient()).numer().coeffs()))))


@lru_cache(maxsize=256)
def _real_roots(coefficients: tuple[int, ...]) -> tuple[RealRoot, ...]:
    return tuple(
        RealRoot(coefficients, index, tuple((int(end.p), int(end.q)) for end in interval))
        for index, interval in enumerate(isolate([fmpq_poly(list(coefficients))]))
    )


def enclosed(ball: arb, roots: Sequence[RealRoot]) -> RealRoot | None:
    """Which of a polynomial's real roots is in an enclosure of one of them; None if that is too wide to tell."""
    return next((root for root in roots if root.isolates(ball)), None)


def value_at(f: Polynomial, numbers: Sequence[RealRoot]) -> arb:
    """An enclosure at the working precision."""
    balls = {variable: numbers[variable].ball() for variable in support(f)}
    return sum((math.prod((balls[v] ** m[v] for v in balls if m[v]), start=arb(c)) for m, c in terms(f)), arb())


@lru_cache(maxsize=256)
def relations(numbers: tuple[RealRoot, ...], known: FlintIdeal | None = None) -> FlintIdeal:
    """The maximal ideal of the polynomials over Q that vanish at some numbers. That of the first few may be ``known``.

    It is a prime of the last one's minimal polynomial over the others. Ever narrower enclosures rule out the rest.
    """
    size = len(numbers)
    if known is not None and known.count == size:
        return known
    last = evaluated(numbers[-1].polynomial, ring(size).gen(size - 1))
    if size == 1:
        return FlintIdeal([last], 1)
    conjugates = FlintIdeal([*relations(numbers[:-1], known).widened(size).generators, last], size)
    primes, bits = [model.prime for model in minimal_primes(conjugates)], precisions()
    while len(primes) > 1:
        with working_precision(next(bits)):
            primes = [prime for prime in primes if all(value_at(f, numbers).contains(0) for f in prime.generators)]
    return primes[0]


def evaluated_at(f: Polynomial, numbers: tuple[RealRoot, ...]) -> RealRoot:
    """The value of a polynomial that is not constant, as a root of its own minimal polynomial."""
    used = support(f)
    f, numbers = restricted(f, used), tuple(numbers[variable] for variable in used)
    if f == f.context().gen(0):
        return numbers[0]
    field = relations(numbers)
    roots, bits = real_roots(univariate(minimal_polynomial(field, field.basis.normal_form(f)))), precisions()
    while True:
        with working_precision(next(bits)):
            if root := enclosed(value_at(f, numbers), roots):
                return root
