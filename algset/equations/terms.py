"""Polynomials as plain numbers, which need no sympy and can be stored."""

from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple


class Root(NamedTuple):
    """An algebraic number: its minimal ``polynomial`` in ascending powers, and its ``place`` among the real roots."""

    polynomial: tuple[int, ...]
    place: int


# The (column, power) pairs of a monomial, and the coefficient of each monomial by falling degree.
Powers = tuple[tuple[int, int], ...]
Terms = dict[Powers, Decimal]
ExactTerms = dict[Powers, Fraction | Root]
