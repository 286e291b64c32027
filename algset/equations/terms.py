"""Polynomials as dictionaries of plain numbers, which need no sympy and can be stored."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, SupportsFloat, TypeVar

import numpy as np
from flint import fmpq

from ..exact.arithmetic import Polynomial, ring
from ..polynomials.sparse import SparsePolynomial

Number = TypeVar("Number")


class Root(NamedTuple):
    """An algebraic number: its minimal ``polynomial`` in ascending powers, and its ``place`` among the real roots."""

    polynomial: tuple[int, ...]
    place: int


# The (column, power) pairs of a monomial, and the coefficient of each monomial by falling degree.
Powers = tuple[tuple[int, int], ...]
Terms = dict[Powers, Decimal]
RationalTerms = dict[Powers, Fraction]
ExactTerms = Mapping[Powers, Fraction | Root]


def powers_of(exponents: Iterable[int]) -> Powers:
    """Return the monomial that has one exponent for each column."""
    return tuple((column, int(power)) for column, power in enumerate(exponents) if power)


def total_degree(monomials: Iterable[Powers]) -> int:
    """Return the highest degree among some monomials, such as the keys of a polynomial."""
    return max(sum(power for _, power in powers) for powers in monomials)


def monomial_text(powers: Powers, columns: Sequence[str]) -> str:
    """Return a monomial as Python would write it, such as ``x**2*y``; the constant one is ``1``."""
    return "*".join(columns[c] if power == 1 else f"{columns[c]}**{power}" for c, power in powers) or "1"


def monomial_rank(powers: Powers) -> tuple[int, list[tuple[int, int]]]:
    """Return a key that sorts monomials by falling degree, and within a degree in lexicographic order."""
    return -total_degree([powers]), [(column, -power) for column, power in powers]


def in_order(terms: Mapping[Powers, Number]) -> dict[Powers, Number]:
    """Return the terms in the order of ``monomial_rank``."""
    return {powers: terms[powers] for powers in sorted(terms, key=monomial_rank)}


def monic(terms: RationalTerms) -> RationalTerms:
    """Return the terms in order, divided by the coefficient of the first."""
    ordered = in_order(terms)
    leading = next(iter(ordered.values()))
    return {powers: value / leading for powers, value in ordered.items()}


def as_fraction(value: fmpq) -> Fraction:
    """Return one of FLINT's rationals as a ``Fraction``."""
    return Fraction(int(value.p), int(value.q))


def from_flint(polynomial: Polynomial) -> RationalTerms:
    """Return the terms of a FLINT polynomial whose variables are the columns."""
    return in_order({powers_of(exponents): as_fraction(value) for exponents, value in polynomial.terms()})


def as_flint(terms: RationalTerms, columns: int) -> Polynomial:
    """Return a FLINT polynomial with a variable for each of so many columns."""
    exponents = map(tuple, _exponents(terms, columns).tolist())
    values = (fmpq(*value.as_integer_ratio()) for value in terms.values())
    return ring(columns).from_dict(dict(zip(exponents, values, strict=True)))


def from_sparse(polynomial: SparsePolynomial) -> dict[Powers, float]:
    """Return the terms of a sparse polynomial, in order and without zeros."""
    pairs = zip(polynomial.exponents.tolist(), polynomial.coefficients.tolist(), strict=True)
    return in_order({powers_of(exponents): value for exponents, value in pairs if value})


def as_sparse(terms: Mapping[Powers, SupportsFloat], columns: int) -> SparsePolynomial:
    """Return the polynomial in floating point, in a table of so many columns. Its terms keep their order."""
    return SparsePolynomial(_exponents(terms, columns), np.array([float(value) for value in terms.values()]))


def _exponents(terms: Mapping[Powers, object], columns: int) -> np.ndarray:
    exponents = np.zeros((len(terms), columns), np.intp)
    for row, powers in zip(exponents, terms, strict=True):
        for column, power in powers:
            row[column] = power
    return exponents
