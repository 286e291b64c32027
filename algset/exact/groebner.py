"""Gröbner bases in block orders: Buchberger's algorithm, with each reduction done by FLINT."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import add, attrgetter, sub
from typing import NamedTuple

from flint import fmpq, fmpz_mpoly, fmpz_mpoly_ctx, fmpz_mpoly_vec

from .arithmetic import Monomial, Polynomial, moved, restricted, ring, terms
from .budget import checkpoint
from .monomials import HilbertSeries, divides, hilbert_series, lcm, minimal, unit

Blocks = tuple[tuple[int, ...], ...]


class Order:
    """A monomial order: earlier blocks of variables dominate, and each block is graded reverse lexicographic.

    FLINT has no block orders. But such an order compares partial sums of exponents lexicographically, so those sums
    go in front as further exponents. That map respects products and divisibility, so FLINT's division in its
    lexicographic order is division in ours. One last variable is spare; see :meth:`Basis.normal_form`.
    """

    def __init__(self, blocks: Blocks) -> None:
        self.blocks = blocks
        self.count = sum(map(len, blocks))
        self._native = blocks == (tuple(range(self.count)),)
        self._offset = 0 if self._native else self.count
        self.context = fmpz_mpoly_ctx.get(("x", self._offset + self.count + 1), "degrevlex" if self._native else "lex")

    def key(self, monomial: Monomial) -> Monomial:
        """Larger monomials have larger keys."""
        return tuple(s for block in self.blocks for s in reversed([*accumulate(monomial[i] for i in block)]))

    def exponents(self, monomial: Monomial) -> Monomial:
        return (*monomial, 0) if self._native else (*self.key(monomial), *monomial, 0)

    def monomial(self, exponents: Sequence[int]) -> Monomial:
        return tuple(map(int, exponents[self._offset : -1]))

    def encode(self, f: Polynomial) -> tuple[fmpz_mpoly, int]:
        """An integer multiple of ``f``, and the multiplier."""
        parts = terms(f)
        scale = math.lcm(*(int(c.q) for _, c in parts))
        return self.context.from_dict({self.exponents(m): (c * scale).p for m, c in parts}), scale

    def decode(self, f: fmpz_mpoly) -> Polynomial:
        return ring(self.count).from_dict({exponents[self._offset : -1]: c for exponents, c in f.terms()})


@dataclass
class _Element:
    polynomial: fmpz_mpoly
    lead: Monomial
    sugar: int


class _Pair(NamedTuple):
    sugar: int
    key: Monomial
    lcm: Monomial
    first: _Element
    second: _Element | None  # None for a generator that waits for its turn


_urgency = attrgetter("sugar", "key")


class Basis:
    """The reduced Gröbner basis of an ideal, ascending by leading monomial."""

    def __init__(self, order: Order, elements: Iterable[fmpz_mpoly]) -> None:
        """Reduce ``elements``, which must be a Gröbner basis already."""
        self.order = order
        self.leads: list[Monomial] = []
        self._elements: list[fmpz_mpoly] = []
        for f in sorted(elements, key=lambda f: order.key(order.monomial(f.monomial(0)))):
            lead = order.monomial(f.monomial(0))
            if not any(divides(other, lead) for other in self.leads):
                self._elements.append(_reduce(f, fmpz_mpoly_vec(self._elements, order.context)))
                self.leads.append(lead)
        self._divisors = fmpz_mpoly_vec(self._elements, order.context)

    @classmethod
    def of(cls, order: Order, polynomials: Iterable[Polynomial]) -> "Basis":
        return cls(order, (order.encode(f)[0] for f in polynomials))

    @cached_property
    def polynomials(self) -> list[Polynomial]:
        return [self.order.decode(f) for f in self._elements]

    def contains(self, f: Polynomial) -> bool:
        return _reduce(self.order.encode(f)[0], self._divisors).is_zero()

    def normal_form(self, f: Polynomial) -> Polynomial:
        """FLINT finds remainders only up to a factor. The spare variable is irreducible, and records that factor."""
        if self.leads and not any(self.leads[0]):
            return f * 0
        encoded, scale = self.order.encode(f)
        spare = self.order.context.gen(self.order.context.nvars() - 1)
        remainder = _reduce(encoded + spare, self._divisors)
        factor = remainder[spare.monomial(0)]
        return self.order.decode(remainder - factor * spare) / fmpq(factor * scale)


def graded_order(count: int) -> Order:
    return Order((tuple(range(count)),))


def groebner(generators: Iterable[Polynomial], count: int) -> Basis:
    """The graded reverse lexicographic basis of the generators' ideal."""
    order = graded_order(count)
    return Basis(order, [element.polynomial for element in list(_buchberger(generators, order))])


def converted(basis: Basis, blocks: Blocks) -> Basis:
    """The basis in a block order, from the graded one."""
    order = Order(blocks)
    wider, stream = _homogeneous_run(basis, blocks)
    leads = {element.lead[:-1]: element for element in list(stream)}
    return Basis.of(order, (_dehomogenised(wider.decode(leads[lead].polynomial)) for lead in minimal(leads)))


def eliminants(basis: Basis, kept: Sequence[int]) -> Iterator[Polynomial]:
    """A graded basis of the members in the variables ``kept`` alone, moved to their ring. It comes by rising degree."""
    count = basis.order.count
    gone = tuple(variable for variable in range(count) if variable not in kept)
    wider, stream = _homogeneous_run(basis, tuple(filter(None, (gone, tuple(kept)))))
    for element in stream:
        if not any(element.lead[variable] for variable in gone):
            yield restricted(_dehomogenised(wider.decode(element.polynomial)), kept)


def saturating(basis: Basis, f: Polynomial) -> list[Polynomial]:
    """What a graded basis lacks to generate its saturation by ``f``: nothing, unless ``f`` is a zero divisor.

    Homogenise, and adjoin a last variable y with yᵈ = f. In the reverse lexicographic order, y divides a form when it
    divides its leading monomial, so dividing the basis by y saturates it (Bayer and Stillman 1987).
    """
    count, degree = basis.order.count, int(f.total_degree())
    order, y = graded_order(count + 2), ring(count + 2).gen(count + 1)
    *generators, form = (moved(_homogenised(g), count + 2) for g in (*basis.polynomials, f))
    series = hilbert_series([(*lead, 0, 0) for lead in basis.leads] + [unit(count + 1, count + 2, degree)], count + 2)
    elements = list(_buchberger([*generators, y**degree - form], order, series))
    quotients = (order.decode(e.polynomial) / y ** e.lead[-1] for e in elements if e.lead[-1])
    return [g.deflate([1] * (count + 1) + [degree]).compose(*ring(count).gens(), f**0, f) for g in quotients]


def _homogeneous_run(basis: Basis, blocks: Blocks) -> tuple[Order, Iterator[_Element]]:
    """Homogenising a graded basis keeps its Hilbert series, and lets each degree finish before the next starts."""
    count = basis.order.count
    order = Order((*blocks[:-1], (*blocks[-1], count)))
    series = hilbert_series([(*lead, 0) for lead in basis.leads], count + 1)
    return order, _buchberger(map(_homogenised, basis.polynomials), order, series)


def _homogenised(f: Polynomial) -> Polynomial:
    degree = int(f.total_degree())
    return ring(f.context().nvars() + 1).from_dict({(*m, degree - sum(m)): c for m, c in terms(f)})


def _dehomogenised(f: Polynomial) -> Polynomial:
    count = f.context().nvars() - 1
    return moved(f.subs({count: 1}), count)


def _reduce(f: fmpz_mpoly, divisors: fmpz_mpoly_vec) -> fmpz_mpoly:
    checkpoint()
    return f.reduction_primitive_part(divisors)  # type: ignore[attr-defined]


def _buchberger(
    generators: Iterable[Polynomial], order: Order, series: HilbertSeries | None = None
) -> Iterator[_Element]:
    """A Gröbner basis, by the sugar strategy (Giovini, Mora, Niesi, Robbiano, Traverso 1991).

    The ``series`` of homogeneous generators tells how many elements each degree lacks. Once they are found, that
    degree's other pairs would reduce to zero, and are skipped (Traverso 1996).
    """
    pairs = []
    for generator in filter(None, generators):
        f = order.encode(generator)[0]
        element = _Element(f, order.monomial(f.monomial(0)), int(generator.total_degree()))
        pairs.append(_Pair(element.sugar, order.key(element.lead), element.lead, element, None))
    basis: list[_Element] = []
    divisors = fmpz_mpoly_vec([], order.context)
    degree, lacking, reached = -1, math.inf, None
    pairs.sort(key=_urgency, reverse=True)
    while pairs:
        pair = pairs.pop()
        if series is not None and pair.sugar > degree:
            reached = reached or hilbert_series((element.lead for element in basis), order.count)
            degree, lacking = pair.sugar, reached.up_to(pair.sugar) - series.up_to(pair.sugar)
        if not lacking or (f := _reduce(_s_polynomial(pair, order), divisors)).is_zero():
            continue
        yield (new := _Element(f, order.monomial(f.monomial(0)), pair.sugar))
        if f.is_constant():
            return
        lacking, reached = lacking - 1, None
        pairs = sorted(_updated(pairs, basis, new, order), key=_urgency, reverse=True)
        basis = [old for old in basis if not divides(new.lead, old.lead)]
        _clear_tails(basis, new, order)
        basis = sorted([*basis, new], key=lambda element: len(element.polynomial))
        divisors = fmpz_mpoly_vec([element.polynomial for element in basis], order.context)


def _clear_tails(basis: list[_Element], new: _Element, order: Order) -> None:
    """Cancel the new leading monomial in the other elements: reduced elements have far smaller coefficients."""
    exponents = new.polynomial.monomial(0)
    for old in basis:
        if coefficient := old.polynomial[exponents]:
            old.polynomial = (
                old.polynomial * new.polynomial.leading_coefficient() - new.polynomial * coefficient
            ).primitive()[1]


def _s_polynomial(pair: _Pair, order: Order) -> fmpz_mpoly:
    if pair.second is None:
        return pair.first.polynomial
    f, g = pair.first.polynomial, pair.second.polynomial
    a, b = f.leading_coefficient(), g.leading_coefficient()
    u, v = (order.exponents(tuple(map(sub, pair.lcm, element.lead))) for element in (pair.first, pair.second))
    common = a.gcd(b)
    return order.context.term(b // common, u) * f - order.context.term(a // common, v) * g


def _updated(pairs: list[_Pair], basis: list[_Element], new: _Element, order: Order) -> list[_Pair]:
    """The pairs that remain necessary when ``new`` joins the basis (Gebauer and Möller 1988)."""
    kept = [
        pair
        for pair in pairs
        if pair.second is None
        or not divides(new.lead, pair.lcm)
        or pair.lcm in (lcm(pair.first.lead, new.lead), lcm(pair.second.lead, new.lead))
    ]
    candidates = [(lcm(old.lead, new.lead), old) for old in basis]
    coprime = {multiple for multiple, old in candidates if multiple == tuple(map(add, old.lead, new.lead))}
    seen: list[Monomial] = []
    for multiple, old in sorted(candidates, key=lambda candidate: sum(candidate[0])):
        if not any(divides(other, multiple) for other in seen):
            seen.append(multiple)
            if multiple not in coprime:
                sugar = sum(multiple) + max(element.sugar - sum(element.lead) for element in (old, new))
                kept.append(_Pair(sugar, order.key(multiple), multiple, old, new))
    return kept
