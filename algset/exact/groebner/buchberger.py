"""Buchberger's algorithm in block orders, with each reduction done by FLINT."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from flint import fmpz_mpoly, fmpz_mpoly_vec, fmpz_poly

from ..budget import checkpoint
from .order import Order
from .packed import FIELD, degree


@dataclass(slots=True)
class Element:
    polynomial: fmpz_mpoly
    lead: int
    fall: int = 0  # how far its degree is below that of the pair that it came from


class _Pair(NamedTuple):
    urgency: list[int]  # the degree of the lcm, and then its key
    lcm: int
    first: Element
    second: Element | None  # None for a generator that waits for its turn


def remainder(f: fmpz_mpoly, divisors: fmpz_mpoly_vec) -> fmpz_mpoly:
    checkpoint(1 + len(f) // 16)
    return f.reduction_primitive_part(divisors)  # type: ignore[attr-defined]


def buchberger(
    generators: Iterable[fmpz_mpoly], order: Order, basis: list[Element], excess: fmpz_poly | None = None
) -> Iterator[Element]:
    """Extend a Gröbner ``basis`` in place by more generators, and yield each new element.

    The order is graded, or else the generators are homogeneous, and pairs are taken by rising degree. For homogeneous
    generators, ``excess`` is the numerator of the basis's Hilbert series less that of the whole ideal's. It tells how
    many elements each degree lacks. Once they are found, that degree's other pairs would reduce to zero, and are
    skipped (Traverso 1996).
    """
    packing = order.packing
    waiting = (Element(f := order.encode(g), order.lead(f)) for g in generators if g)
    pairs = sorted(
        (_Pair([degree(e.lead), *order.key(e.lead)], e.lead, e, None) for e in waiting), key=_urgency, reverse=True
    )
    divisors = _divisors(basis, order)
    while pairs and (excess is None or not excess.is_zero()):
        pair = pairs.pop()
        reached = pair.urgency[0]
        # All lower degrees are complete, so this coefficient counts the leading monomials that this one lacks.
        if excess is not None and not excess[reached]:
            continue
        f = pair.first.polynomial
        if pair.second is not None:
            f = f.spoly(pair.second.polynomial)  # type: ignore[attr-defined]
        if (f := remainder(f, divisors)).is_zero():
            continue
        new = Element(f, lead := order.lead(f), reached - degree(lead))
        quotients = packing.quotients((old.lead for old in basis), new.lead)
        minimal = packing.minimal(quotients)
        if excess is not None:
            excess = excess - packing.numerator(minimal).left_shift(reached)
        pairs = _surviving(pairs, new, order) + _new_pairs(basis, quotients, minimal, new, order) if new.lead else []
        pairs.sort(key=_urgency, reverse=True)
        basis[:] = [old for old, quotient in zip(basis, quotients, strict=True) if quotient + new.lead != old.lead]
        _clear_tails(basis, new, order)
        basis.append(new)
        divisors = _divisors(basis, order)
        yield new


_urgency = itemgetter(0)


def _divisors(basis: list[Element], order: Order) -> fmpz_mpoly_vec:
    return fmpz_mpoly_vec(sorted([element.polynomial for element in basis], key=len), order.context)


def _clear_tails(basis: list[Element], new: Element, order: Order) -> None:
    """Cancel the new leading monomial in the other elements: reduced elements have far smaller coefficients."""
    exponents, least = tuple(map(int, new.polynomial.monomial(0))), degree(new.lead)
    for old in basis:
        gap = old.lead % FIELD - least
        # Only an element with a larger leading monomial can have the new one in its tail.
        larger = gap > 0 or (gap == 0 and old.lead < new.lead) if order.is_graded else gap == 0
        if larger and (coefficient := old.polynomial[exponents]):
            old.polynomial = (
                old.polynomial * new.polynomial.leading_coefficient() - new.polynomial * coefficient
            ).primitive()[1]


def _surviving(pairs: list[_Pair], new: Element, order: Order) -> list[_Pair]:
    """The pairs that remain necessary when ``new`` joins the basis (Gebauer and Möller 1988)."""
    guards, quotients = order.packing.guards, order.packing.quotients
    offset = guards - new.lead
    return [
        pair
        for pair in pairs
        if pair[1] + offset & guards != guards
        or pair.second is None
        or pair.lcm - new.lead in quotients((pair.first.lead, pair.second.lead), new.lead)
    ]


def _new_pairs(
    basis: list[Element], quotients: list[int], minimal: list[int], new: Element, order: Order
) -> list[_Pair]:
    """One pair for each minimal lcm, unless coprime leading monomials have that lcm."""
    partners = dict(zip(reversed(quotients), reversed(basis), strict=True))
    leads = {old.lead for old in basis}
    pairs = []
    for quotient in minimal:
        if quotient not in leads:
            old, multiple = partners[quotient], quotient + new.lead
            pairs.append(_Pair([degree(multiple), *order.key(multiple)], multiple, old, new))
    return pairs
