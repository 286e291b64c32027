"""Reduced Gröbner bases, and their changes of order, eliminants and saturations."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from flint import fmpz_mpoly, fmpz_mpoly_vec, fmpz_poly

from ..arithmetic import Monomial, Polynomial, degrees, restricted, ring
from .buchberger import Element, buchberger, remainder
from .order import Blocks, Order, block_order, denominator, graded_order, integral
from .packed import WIDTH, degree

_SWOLLEN_BITS = 5000
# FLINT cannot be interrupted in a division. One is short if the dividend's degree exceeds every divisor's by at most
# the first of these, or if that degree times the number of monomials up to it is at most the second.
_SHORT_GAP, _SHORT_SIZE = 8, 1_000_000


class GroebnerBasis:
    """The reduced Gröbner basis of an ideal, ascending by leading monomial."""

    def __init__(self, order: Order, elements: Iterable[Element]) -> None:
        """Reduce ``elements``, which must be a Gröbner basis already."""
        self.order = order
        by_lead = {element.lead: element.polynomial for element in elements}
        self._packed = sorted(order.packing.minimal(by_lead), key=order.key)
        self._elements: list[fmpz_mpoly] = []
        for lead in self._packed:
            self._elements.append(remainder(by_lead[lead], fmpz_mpoly_vec(self._elements, order.context)))
        self._divisors = fmpz_mpoly_vec(self._elements, order.context)
        self._lowest = min(map(degree, self._packed), default=math.inf)

    @classmethod
    def of(cls, order: Order, polynomials: Iterable[Polynomial]) -> "GroebnerBasis":
        return cls(order, (Element(g := order.encode(integral(f)), order.lead(g)) for f in polynomials))

    @cached_property
    def polynomials(self) -> list[Polynomial]:
        return [self.order.decode(f) for f in self._elements]

    @cached_property
    def leads(self) -> list[Monomial]:
        return [self.order.monomial(lead) for lead in self._packed]

    @cached_property
    def numerator(self) -> fmpz_poly:
        """That of the Hilbert series of the leading monomials, over (1 − z) to the number of variables."""
        return self.order.packing.numerator(self._packed)

    def elements(self) -> list[Element]:
        """A copy of a graded basis, for Buchberger's algorithm to extend."""
        return [Element(f, lead) for f, lead in zip(self._elements, self._packed, strict=True)]

    def completed(self, polynomials: Iterable[Polynomial]) -> "GroebnerBasis":
        """The basis of a larger ideal, of which these polynomials supply all the leading monomials that are new."""
        new = (Element(g := integral(f), self.order.lead(g)) for f in polynomials)
        return GroebnerBasis(self.order, [*self.elements(), *new])

    def contains(self, f: Polynomial) -> bool:
        if not _is_short(f, self._lowest):
            return self.normal_form(f).is_zero()
        return remainder(self.order.encode(integral(f)), self._divisors).is_zero()

    def includes(self, other: "GroebnerBasis") -> bool:
        """Whether the other ideal lies in this one. Both orders are graded."""
        divides = self.order.packing.divides
        if not all(any(divides(mine, lead) for mine in self._packed) for lead in other._packed):
            return False
        if all(_is_short(f, self._lowest) for f in other._elements):
            return not any(remainder(f, self._divisors) for f in other._elements)
        return all(map(self.contains, other.polynomials))

    def normal_form(self, f: Polynomial) -> Polynomial:
        """The remainder. That of a high degree is built up by Horner's rule, in steps that a budget can end."""
        if _is_short(f, self._lowest):
            return self._remainder(f)
        powers = degrees(f)
        top = max(powers)
        x = f.context().gen(powers.index(top))
        value = f * 0
        for power in range(top, -1, -1):
            coefficient, f = divmod(f, x**power)
            value = self.product(value, x) + self.normal_form(coefficient)
        return value

    def product(self, reduced: Polynomial, factor: Polynomial) -> Polynomial:
        """The normal form of a normal form times a polynomial of low degree, which is one short step."""
        return self._remainder(reduced * factor)

    def _remainder(self, f: Polynomial) -> Polynomial:
        """FLINT finds remainders only up to a factor. A spare variable is irreducible, and records that factor."""
        if f.is_zero() or self._packed == [0]:
            return f * 0
        wider, divisors, spare = self._with_spare
        count = self.order.count
        rest = wider.decode(remainder(wider.encode(integral(f, spare=True)) + spare, divisors))
        return rest.project_to_context(ring(count)) / (rest[(0,) * count + (1,)] * denominator(f))

    @cached_property
    def _with_spare(self) -> tuple[Order, fmpz_mpoly_vec, fmpz_mpoly]:
        *blocks, last = self.order.blocks
        count = self.order.count
        wider, context = block_order((*blocks, (*last, count))), graded_order(count + 1).context
        if self.order.is_graded:
            elements = [f.project_to_context(context) for f in self._elements]
        else:
            elements = [wider.encode(integral(f, spare=True)) for f in self.polynomials]
        return wider, fmpz_mpoly_vec(elements, wider.context), wider.encode(context.gen(count))

    @cached_property
    def homogenised(self) -> list[fmpz_mpoly]:
        """A graded basis stays one, with the same leading monomials."""
        return list(map(_homogenised, self._elements))


def _is_short(f: Polynomial | fmpz_mpoly, lowest: float) -> bool:
    top = int(f.total_degree())
    return top <= lowest + _SHORT_GAP or top * math.comb(top + f.context().nvars(), top) <= _SHORT_SIZE


def groebner(generators: Sequence[Polynomial], count: int, known: GroebnerBasis | None = None) -> GroebnerBasis:
    """The graded reverse lexicographic basis of the generators' ideal, plus that of a ``known`` basis.

    Falls in degree make short work of most systems, but each may double the length of the coefficients. If they do
    swell, it starts again with homogeneous generators, whose coefficients are ratios of determinants.
    """
    top = max((f.total_degree() for f in generators), default=0)
    lower = [f for f in generators if f.total_degree() + _SHORT_GAP < top]
    if (lower or known) and not all(_is_short(f, 1) for f in generators):
        # Buchberger's algorithm would divide those of high degree in one step.
        known = groebner(lower, count, known)
        generators = list(map(known.normal_form, generators))
    order, basis = graded_order(count), known.elements() if known else []
    integers = list(map(integral, generators))
    for element in buchberger(integers, order, basis):
        if element.fall and element.polynomial.leading_coefficient().bit_length() > _SWOLLEN_BITS:
            wider, forms = (
                graded_order(count + 1),
                [*(known.homogenised if known else ()), *map(_homogenised, integers)],
            )
            return _affine_basis(order, wider, buchberger(forms, wider, []))
    return GroebnerBasis(order, basis)


def converted(basis: GroebnerBasis, blocks: Blocks) -> GroebnerBasis:
    """The basis in a block order, from the graded one."""
    return _affine_basis(block_order(blocks), *_homogeneous_run(basis, blocks))


def eliminants(basis: GroebnerBasis, kept: Sequence[int]) -> Iterator[Polynomial]:
    """A graded basis of the members in the variables ``kept`` alone, moved to their ring. It comes by rising degree."""
    count = basis.order.count
    gone = tuple(variable for variable in range(count) if variable not in kept)
    wider, stream = _homogeneous_run(basis, tuple(filter(None, (gone, tuple(kept)))))
    for element in stream:
        if not element.lead % (1 << WIDTH * len(gone)):
            yield restricted(wider.decode(element.polynomial).subs({count: 1}), kept)


def saturating(basis: GroebnerBasis, f: Polynomial) -> list[Polynomial]:
    """What a graded basis lacks to generate its saturation by ``f``: nothing, unless ``f`` is a zero divisor.

    Homogenise, and adjoin a last variable y with yᵈ = f. In the reverse lexicographic order, y divides a form when it
    divides its leading monomial, so dividing the basis by y saturates it (Bayer and Stillman 1987).
    """
    count, top = basis.order.count, int(f.total_degree())
    order, y = graded_order(count + 2), ring(count + 2).gen(count + 1)
    known = [Element(_homogenised(old.polynomial, 0), old.lead) for old in basis.elements()]
    form = _homogenised(integral(f), 0)
    elements = list(
        buchberger([order.context.gen(count + 1) ** top - form], order, known, basis.numerator.left_shift(top))
    )
    powers = (element.lead >> WIDTH * (count + 1) for element in elements)
    quotients = (order.decode(e.polynomial) / y**power for e, power in zip(elements, powers, strict=True) if power)
    values = *ring(count).gens(), f**0, f * denominator(f)
    return [g.deflate([1] * (count + 1) + [top]).compose(*values) for g in quotients]


def _homogeneous_run(basis: GroebnerBasis, blocks: Blocks) -> tuple[Order, Iterator[Element]]:
    """Homogenising a graded basis keeps its Hilbert series, and lets each degree finish before the next starts."""
    order = block_order((*blocks[:-1], (*blocks[-1], basis.order.count)))
    return order, buchberger(basis.homogenised, order, [], 1 - basis.numerator)


def _affine_basis(order: Order, wider: Order, stream: Iterator[Element]) -> GroebnerBasis:
    """Set the last variable of a homogeneous basis to one. A power of that variable ends the run."""
    by_lead = {}
    for element in stream:
        by_lead[lead := element.lead % (1 << WIDTH * order.count)] = element.polynomial
        if not lead:
            break
    polynomials = (wider.decode(by_lead[lead]).subs({order.count: 1}) for lead in order.packing.minimal(by_lead))
    return GroebnerBasis.of(order, (f.project_to_context(ring(order.count)) for f in polynomials))


def _homogenised(f: fmpz_mpoly, *further: int) -> fmpz_mpoly:
    """With one more variable to fill up the degree, and then any ``further`` exponents."""
    top, context = f.total_degree(), graded_order(f.context().nvars() + 1 + len(further)).context
    return context.from_dict({(*m, top - sum(map(int, m)), *further): c for m, c in f.terms()})
