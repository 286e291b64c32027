"""Gröbner bases in block orders: Buchberger's algorithm, with each reduction done by FLINT."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import add, sub
from typing import NamedTuple

from flint import fmpq, fmpz_mpoly, fmpz_mpoly_ctx, fmpz_mpoly_vec

from .arithmetic import Monomial, Polynomial, ring, terms
from .budget import checkpoint
from .monomials import divides, lcm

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


def groebner(generators: Sequence[Polynomial], blocks: Blocks) -> Basis:
    """The basis of the generators' ideal in the block order.

    An order that is not graded goes through homogenisation, which finishes one degree before it starts the next and
    so keeps the intermediate coefficients small.
    """
    order = Order(blocks)
    if len(blocks) == 1:
        return Basis(order, _buchberger(generators, order))
    wider = Order((*blocks[:-1], (*blocks[-1], order.count)))
    elements = _buchberger([_homogenised(f) for f in generators], wider)
    affine = ({order.exponents(wider.monomial(m)[:-1]): c for m, c in f.terms()} for f in elements)
    return Basis(order, map(order.context.from_dict, affine))


def _homogenised(f: Polynomial) -> Polynomial:
    degree = int(f.total_degree())
    return ring(f.context().nvars() + 1).from_dict({(*m, degree - sum(m)): c for m, c in terms(f)})


def _reduce(f: fmpz_mpoly, divisors: fmpz_mpoly_vec) -> fmpz_mpoly:
    checkpoint()
    return f.reduction_primitive_part(divisors)


def _buchberger(generators: Sequence[Polynomial], order: Order) -> list[fmpz_mpoly]:
    """A Gröbner basis, by the sugar strategy (Giovini, Mora, Niesi, Robbiano, Traverso 1991)."""
    pairs = []
    for generator in filter(None, generators):
        f = order.encode(generator)[0]
        element = _Element(f, order.monomial(f.monomial(0)), int(generator.total_degree()))
        pairs.append(_Pair(element.sugar, order.key(element.lead), element.lead, element, None))
    basis: list[_Element] = []
    divisors = fmpz_mpoly_vec([], order.context)
    while pairs:
        pairs.sort(key=lambda pair: pair[:2], reverse=True)
        pair = pairs.pop()
        f = _reduce(_s_polynomial(pair, order), divisors)
        if f.is_constant():
            if f.is_zero():
                continue
            return [f]
        new = _Element(f, order.monomial(f.monomial(0)), pair.sugar)
        pairs = _updated(pairs, basis, new, order)
        basis = [old for old in basis if not divides(new.lead, old.lead)]
        _clear_tails(basis, new, order)
        basis = sorted([*basis, new], key=lambda element: len(element.polynomial))
        divisors = fmpz_mpoly_vec([element.polynomial for element in basis], order.context)
    return [element.polynomial for element in basis]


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
