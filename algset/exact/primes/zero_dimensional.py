"""Ideals of dimension zero. Their quotient rings are finite-dimensional, so linear algebra replaces Buchberger."""

import math

from flint import fmpq_mat

from ..arithmetic import Monomial, Polynomial, evaluated, factors, primitive, ring
from ..groebner.basis import GroebnerBasis
from ..groebner.flint_ideal import FlintIdeal
from ..groebner.monomials import staircase
from ..matrices import annihilator, echelon_rows, require_room


def minimal_polynomial(ideal: FlintIdeal, f: Polynomial) -> Polynomial:
    """The polynomial p of least degree with p(f) in the ideal."""
    monomials, multiplication = _multiplication(ideal, f)
    one = fmpq_mat([[int(not any(monomial)) for monomial in monomials]])
    return primitive(evaluated(annihilator(multiplication, one), ring(1).gen(0)))


def plus(ideal: FlintIdeal, f: Polynomial) -> FlintIdeal:
    """The ideal with one more generator: an echelon form of that one's multiples completes the old basis."""
    monomials, multiplication = _multiplication(ideal, f)
    rows = [f.context().from_dict(dict(zip(monomials, row, strict=True))) for row in echelon_rows(multiplication)]
    return FlintIdeal.of_basis(GroebnerBasis.of(ideal.basis.order, [*rows, *ideal.polynomials]))


def count_zeros(ideal: FlintIdeal) -> int:
    """The number of distinct zeros. With a squarefree polynomial in each variable, an ideal is radical (Seidenberg)."""
    for x in ring(ideal.count).gens():
        ideal = plus(ideal, math.prod(factors(minimal_polynomial(ideal, x)), start=ring(1).gen(0) ** 0).compose(x))
    return ideal.series.degree


def _multiplication(ideal: FlintIdeal, f: Polynomial) -> tuple[list[Monomial], fmpq_mat]:
    """The standard monomials, descending, and a row for the product of each with ``f``."""
    require_room(ideal.series.degree, ideal.series.degree)
    variables = f.context().gens()
    one, *others = staircase(ideal.basis.leads, ideal.count)
    products = {one: ideal.basis.normal_form(f)}
    for monomial in others:
        variable = max(v for v, power in enumerate(monomial) if power)
        parent = (*monomial[:variable], monomial[variable] - 1, *monomial[variable + 1 :])
        products[monomial] = ideal.basis.normal_form(products[parent] * variables[variable])
    monomials = list(reversed(products))
    return monomials, fmpq_mat([[products[row][column] for column in monomials] for row in monomials])
