"""Buchberger's algorithm in block orders, with each reduction done by FLINT."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import add, attrgetter, sub
from typing import NamedTuple

from flint import fmpz_mpoly, fmpz_mpoly_ctx, fmpz_mpoly_vec

from ..arithmetic import Monomial, Polynomial, ring, terms
from ..budget import checkpoint
from .monomials import HilbertSeries, divides, hilbert_series, lcm

Blocks = tuple[tuple[int, ...], ...]


class Order:
    """A monomial order: earlier blocks of variables dominate, and each block is graded reverse lexicographic.

    FLINT has no block orders. But such an order compares partial sums of exponents lexicographically, so those sums
    go in front as further exponents. That map respects products and divisibility, so FLINT's division in its
    lexicographic order is division in ours. One last variable is spare; see :meth:`GroebnerBasis.normal_form`.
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
class Element:
    polynomial: fmpz_mpoly
    lead: Monomial
    sugar: int


class _Pair(NamedTuple):
    sugar: int
    key: Monomial
    lcm: Monomial
    first: Element
    second: Element | None  # None for a generator that waits for its turn


_urgency = attrgetter("sugar", "key")


def remainder(f: fmpz_mpoly, divisors: fmpz_mpoly_vec) -> fmpz_mpoly:
    checkpoint()
    return f.reduction_primitive_part(divisors)  # type: ignore[attr-defined]


def buchberger(
    generators: Iterable[Polynomial], order: Order, series: HilbertSeries | None = None
) -> Iterator[Element]:
    """A Gröbner basis, by the sugar strategy (Giovini, Mora, Niesi, Robbiano, Traverso 1991).

    The ``series`` of homogeneous generators tells how many elements each degree lacks. Once they are found, that
    degree's other pairs would reduce to zero, and are skipped (Traverso 1996).
    """
    pairs = []
    for generator in filter(None, generators):
        f = order.encode(generator)[0]
        element = Element(f, order.monomial(f.monomial(0)), int(generator.total_degree()))
        pairs.append(_Pair(element.sugar, order.key(element.lead), element.lead, element, None))
    basis: list[Element] = []
    divisors = fmpz_mpoly_vec([], order.context)
    degree, lacking, reached = -1, math.inf, None
    pairs.sort(key=_urgency, reverse=True)
    while pairs:
        pair = pairs.pop()
        if series is not None and pair.sugar > degree:
            reached = reached or hilbert_series((element.lead for element in basis), order.count)
            degree, lacking = pair.sugar, reached.up_to(pair.sugar) - series.up_to(pair.sugar)
        if not lacking or (f := remainder(_s_polynomial(pair, order), divisors)).is_zero():
            continue
        yield (new := Element(f, order.monomial(f.monomial(0)), pair.sugar))
        if f.is_constant():
            return
        lacking, reached = lacking - 1, None
        pairs = sorted(_updated(pairs, basis, new, order), key=_urgency, reverse=True)
        basis = [old for old in basis if not divides(new.lead, old.lead)]
        _clear_tails(basis, new, order)
        basis = sorted([*basis, new], key=lambda element: len(element.polynomial))
        divisors = fmpz_mpoly_vec([element.polynomial for element in basis], order.context)


def _clear_tails(basis: list[Element], new: Element, order: Order) -> None:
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


def _updated(pairs: list[_Pair], basis: list[Element], new: Element, order: Order) -> list[_Pair]:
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
