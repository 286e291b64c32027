"""Ideals of dimension zero. Their quotient rings are finite-dimensional, so linear algebra replaces Buchberger."""

import random
from collections.abc import Iterable, Sequence

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz_mat

from ..arithmetic import Polynomial, evaluated, factors, primitive, ring, univariate
from ..groebner.flint_ideal import FlintIdeal
from ..groebner.monomials import minimal, staircase, successors, unit
from ..matrices import LinearMap, echelon_rows, require_room


class QuotientRing:
    """The polynomials modulo an ideal of dimension zero. An element is a row over the descending standard monomials."""

    def __init__(self, ideal: FlintIdeal) -> None:
        self.ideal, self.size = ideal, ideal.series.degree
        require_room(self.size, self.size)
        self.monomials = staircase(ideal.basis.leads, ideal.count)[::-1]
        self._columns = {monomial: column for column, monomial in enumerate(self.monomials)}
        self.one = [fmpq()] * (self.size - 1) + [fmpq(1)]

    def row(self, f: Polynomial) -> list[fmpq]:
        """The element that a polynomial of low degree, or a standard monomial times one, stands for."""
        if len(f) > 1 or tuple(map(int, f.monomial(0) if f else ())) not in self._columns:
            f = self.ideal.basis.product(f, f**0)
        row = [fmpq()] * self.size
        for monomial, coefficient in zip(f.monoms(), f.coeffs(), strict=True):
            row[self._columns[monomial]] = coefficient
        return row

    def multiplication(self, form: Polynomial) -> LinearMap:
        """The map from an element to its product with a linear form, or a normal form."""
        term = form.context().term
        return LinearMap(fmpq_mat([self.row(term(1, monomial) * form) for monomial in self.monomials]))

    def modulo(self, elements: Sequence[Sequence[fmpq]]) -> FlintIdeal:
        """The larger ideal that these elements span. Their echelon form completes the old basis."""
        context, rows = ring(self.ideal.count), echelon_rows(fmpq_mat(elements))
        return self._completed(context.from_dict(dict(zip(self.monomials, row, strict=True))) for row in rows)

    def kernel(self, functionals: Sequence[Sequence[fmpq]]) -> FlintIdeal:
        """The larger ideal on which these linear functionals vanish (Faugère, Gianni, Lazard, Mora 1993)."""
        ascending, context = self.monomials[::-1], ring(self.ideal.count)
        rows = echelon_rows(fmpq_mat([row[::-1] for row in functionals]))
        standard = [ascending[next(column for column, entry in enumerate(row) if entry)] for row in rows]
        leads = set(minimal(set(successors(standard)) - set(standard)))
        return self._completed(
            context.term(1, m) - context.from_dict({s: row[column] for s, row in zip(standard, rows, strict=True)})
            for column, m in enumerate(ascending)
            if m in leads
        )

    def _completed(self, polynomials: Iterable[Polynomial]) -> FlintIdeal:
        return FlintIdeal.of_basis(self.ideal.basis.completed(polynomials))


def minimal_polynomial(ideal: FlintIdeal, form: Polynomial) -> Polynomial:
    """The polynomial p of least degree with p(form) in the ideal, for a linear form or a normal form."""
    quotient = QuotientRing(ideal)
    return primitive(evaluated(quotient.multiplication(form).minimal_polynomial(quotient.one), ring(1).gen(0)))


def maximal_ideals(ideal: FlintIdeal) -> list[tuple[FlintIdeal, Polynomial, Polynomial]]:
    """The minimal primes, each with a linear form that generates its field, and that form's minimal polynomial.

    A generic form generates the quotient ring of a radical ideal. Else its minimal polynomial has a repeated factor.
    """
    quotient, variables, rng = QuotientRing(ideal), ring(ideal.count).gens(), random.Random(0)
    needed = [x for v, x in enumerate(variables) if unit(v, ideal.count) in quotient.monomials]
    form, reach = needed[-1], 3
    while not (product := quotient.multiplication(form)).is_cyclic():
        if (smaller := _without_repeats(quotient, product)) is not quotient:
            quotient = smaller
        else:
            reach *= 10
            form = sum((rng.randint(-reach, reach) * x for x in needed[:-1]), needed[-1])
    whole = product.minimal_polynomial(quotient.one)
    pieces = factors(evaluated(whole, ring(1).gen(0)))
    if pieces[0].total_degree() == whole.degree():
        return [(quotient.ideal.reduced(), form, pieces[0])]
    return [(part, form, f) for f, part in zip(pieces, _of_factors(quotient, product, whole, pieces), strict=True)]


def _without_repeats(quotient: QuotientRing, product: LinearMap) -> QuotientRing:
    """The ring with the same zeros in which a form has a squarefree minimal polynomial; the same, if it has one."""
    whole = product.minimal_polynomial(quotient.one)
    repeated = whole.gcd(whole.derivative())
    if not repeated.degree():
        return quotient
    return QuotientRing(quotient.modulo(_multiples(quotient, product, whole // repeated)))


def _multiples(quotient: QuotientRing, product: LinearMap, f: fmpq_poly) -> list[list[fmpq]]:
    """The products of f(form) with the standard monomials."""
    context, basis = ring(quotient.ideal.count), quotient.ideal.basis
    value = context.from_dict(dict(zip(quotient.monomials, product.polynomial(f, quotient.one), strict=True)))
    one, *others = reversed(quotient.monomials)
    products = {one: value}
    for monomial in others:
        variable = max(v for v, power in enumerate(monomial) if power)
        parent = (*monomial[:variable], monomial[variable] - 1, *monomial[variable + 1 :])
        products[monomial] = basis.product(products[parent], context.gen(variable))
    return [[g[column] for column in quotient.monomials] for g in products.values()]


def _of_factors(
    quotient: QuotientRing, product: LinearMap, whole: fmpq_poly, pieces: Sequence[Polynomial]
) -> Iterable[FlintIdeal]:
    """The quotient ring is Q[t] / whole, and each factor f gives a maximal ideal.

    A large f has few multiples, which span that ideal. For a small f, few functionals vanish on it: the multiples of
    whole / f, applied to any functional.
    """
    dual, size, rng = product.transposed(), quotient.size, random.Random(0)
    orbit = None
    for f in map(univariate, pieces):
        if 2 * f.degree() > size:
            yield quotient.modulo(product.orbit(product.polynomial(f, quotient.one), size - f.degree()))
            continue
        cofactor, functional = (whole // f).numer(), [fmpq()]
        while not any(functional):
            if orbit is None:
                orbit = fmpq_mat(dual.orbit([fmpq(rng.randint(-9, 9)) for _ in range(size)], size)).numer_denom()[0]
            functional = fmpq_mat(fmpz_mat([[cofactor[power] for power in range(size)]]) * orbit).entries()
            orbit = orbit if any(functional) else None
        yield quotient.kernel(dual.orbit(functional, f.degree()))


def count_zeros(ideal: FlintIdeal) -> int:
    """The number of distinct zeros. With a squarefree polynomial in each variable, an ideal is radical (Seidenberg)."""
    quotient = QuotientRing(ideal)
    for x in ring(ideal.count).gens():
        quotient = _without_repeats(quotient, quotient.multiplication(x))
    return quotient.size
