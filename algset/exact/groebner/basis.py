"""Reduced Gröbner bases, and their changes of order, eliminants and saturations."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from flint import fmpq, fmpz_mpoly, fmpz_mpoly_vec

from ..arithmetic import Monomial, Polynomial, moved, restricted, ring, terms
from .buchberger import Blocks, Element, Order, buchberger, remainder
from .monomials import divides, hilbert_series, minimal, unit

_SWOLLEN_BITS = 5000


class GroebnerBasis:
    """The reduced Gröbner basis of an ideal, ascending by leading monomial."""

    def __init__(self, order: Order, elements: Iterable[fmpz_mpoly]) -> None:
        """Reduce ``elements``, which must be a Gröbner basis already."""
        self.order = order
        self.leads: list[Monomial] = []
        self._elements: list[fmpz_mpoly] = []
        for f in sorted(elements, key=lambda f: order.key(order.monomial(f.monomial(0)))):
            lead = order.monomial(f.monomial(0))
            if not any(divides(other, lead) for other in self.leads):
                self._elements.append(remainder(f, fmpz_mpoly_vec(self._elements, order.context)))
                self.leads.append(lead)
        self._divisors = fmpz_mpoly_vec(self._elements, order.context)

    @classmethod
    def of(cls, order: Order, polynomials: Iterable[Polynomial]) -> "GroebnerBasis":
        return cls(order, (order.encode(f)[0] for f in polynomials))

    @cached_property
    def polynomials(self) -> list[Polynomial]:
        return [self.order.decode(f) for f in self._elements]

    def contains(self, f: Polynomial) -> bool:
        return remainder(self.order.encode(f)[0], self._divisors).is_zero()

    def normal_form(self, f: Polynomial) -> Polynomial:
        """FLINT finds remainders only up to a factor. The spare variable is irreducible, and records that factor."""
        if self.leads and not any(self.leads[0]):
            return f * 0
        encoded, scale = self.order.encode(f)
        spare = self.order.context.gen(self.order.context.nvars() - 1)
        rest = remainder(encoded + spare, self._divisors)
        factor = rest[spare.monomial(0)]
        return self.order.decode(rest - factor * spare) / fmpq(factor * scale)


def graded_order(count: int) -> Order:
    return Order((tuple(range(count)),))


def groebner(generators: Sequence[Polynomial], count: int) -> GroebnerBasis:
    """The graded reverse lexicographic basis of the generators' ideal.

    Falls in degree make short work of most systems, but each may double the length of the coefficients. If they do
    swell, it starts again with homogeneous generators, whose coefficients are ratios of determinants.
    """
    order, found = graded_order(count), []
    for element in buchberger(generators, order):
        if element.sugar > sum(element.lead) and element.polynomial.leading_coefficient().bit_length() > _SWOLLEN_BITS:
            wider = graded_order(count + 1)
            return _affine_basis(order, wider, buchberger(map(_homogenised, generators), wider))
        found.append(element)
    return GroebnerBasis(order, [element.polynomial for element in found])


def converted(basis: GroebnerBasis, blocks: Blocks) -> GroebnerBasis:
    """The basis in a block order, from the graded one."""
    return _affine_basis(Order(blocks), *_homogeneous_run(basis, blocks))


def eliminants(basis: GroebnerBasis, kept: Sequence[int]) -> Iterator[Polynomial]:
    """A graded basis of the members in the variables ``kept`` alone, moved to their ring. It comes by rising degree."""
    count = basis.order.count
    gone = tuple(variable for variable in range(count) if variable not in kept)
    wider, stream = _homogeneous_run(basis, tuple(filter(None, (gone, tuple(kept)))))
    for element in stream:
        if not any(element.lead[variable] for variable in gone):
            yield restricted(_dehomogenised(wider.decode(element.polynomial)), kept)


def saturating(basis: GroebnerBasis, f: Polynomial) -> list[Polynomial]:
    """What a graded basis lacks to generate its saturation by ``f``: nothing, unless ``f`` is a zero divisor.

    Homogenise, and adjoin a last variable y with yᵈ = f. In the reverse lexicographic order, y divides a form when it
    divides its leading monomial, so dividing the basis by y saturates it (Bayer and Stillman 1987).
    """
    count, degree = basis.order.count, int(f.total_degree())
    order, y = graded_order(count + 2), ring(count + 2).gen(count + 1)
    *generators, form = (moved(_homogenised(g), count + 2) for g in (*basis.polynomials, f))
    series = hilbert_series([(*lead, 0, 0) for lead in basis.leads] + [unit(count + 1, count + 2, degree)], count + 2)
    elements = list(buchberger([*generators, y**degree - form], order, series))
    quotients = (order.decode(e.polynomial) / y ** e.lead[-1] for e in elements if e.lead[-1])
    return [g.deflate([1] * (count + 1) + [degree]).compose(*ring(count).gens(), f**0, f) for g in quotients]


def _homogeneous_run(basis: GroebnerBasis, blocks: Blocks) -> tuple[Order, Iterator[Element]]:
    """Homogenising a graded basis keeps its Hilbert series, and lets each degree finish before the next starts."""
    count = basis.order.count
    order = Order((*blocks[:-1], (*blocks[-1], count)))
    series = hilbert_series([(*lead, 0) for lead in basis.leads], count + 1)
    return order, buchberger(map(_homogenised, basis.polynomials), order, series)


def _affine_basis(order: Order, wider: Order, stream: Iterator[Element]) -> GroebnerBasis:
    """Set the last variable of a homogeneous basis to one. A power of that variable ends the run."""
    leads = {}
    for element in stream:
        leads[element.lead[:-1]] = element
        if not any(element.lead[:-1]):
            break
    return GroebnerBasis.of(order, (_dehomogenised(wider.decode(leads[lead].polynomial)) for lead in minimal(leads)))


def _homogenised(f: Polynomial) -> Polynomial:
    degree = int(f.total_degree())
    return ring(f.context().nvars() + 1).from_dict({(*m, degree - sum(m)): c for m, c in terms(f)})


def _dehomogenised(f: Polynomial) -> Polynomial:
    count = f.context().nvars() - 1
    return moved(f.subs({count: 1}), count)
