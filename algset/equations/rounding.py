"""Rounding fractions to the fewest decimal digits that serve."""

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

import numpy as np

from ..polynomials.arrays import Floats

# No number is rounded by more than this share of itself.
_MOST_SLACK = 0.05


def shortest_decimals(values: Sequence[Fraction], slack: Sequence[float] | Floats) -> list[Decimal]:
    """Return the shortest decimal for each nonzero value, within its ``slack`` as a share of it.

    Values that agree within their slack are rounded alike, so that a circle's two squares keep one coefficient.

    >>> shortest_decimals([Fraction(22, 7), Fraction(-9999, 10)], [1e-3, 1e-3])
    [Decimal('3.14'), Decimal('-1E+3')]
    """
    sizes = np.array([log_size(value) for value in values])
    shares = np.clip(slack, 1e-300, _MOST_SLACK)
    allowances = sizes + np.log10(shares)
    pairs = zip(values, sizes, np.maximum(shares, 1e-12), strict=True)
    return [_shortest(value, allowances[np.abs(sizes - size) <= share].min()) for value, size, share in pairs]


def log_size(value: Fraction) -> float:
    """Return the base-10 logarithm of a fraction's absolute value, however large or small that is."""
    return math.log10(abs(value.numerator)) - math.log10(value.denominator)


def terminating(value: Fraction) -> Decimal | None:
    """Return a fraction as a decimal with all its digits, or None if those never end."""
    twos = (value.denominator & -value.denominator).bit_length() - 1
    fives = round(math.log(value.denominator >> twos, 5))
    if value.denominator != 2**twos * 5**fives:
        return None
    places = max(twos, fives)
    return _decimal(int(value * 10**places), -places)


def _shortest(value: Fraction, allowance: float) -> Decimal:
    """Return the shortest decimal within ``10 ** allowance`` of a value."""
    exponent = math.floor(allowance + math.log10(2))
    units = value / Fraction(10) ** exponent
    digits = 10 * round(units / 10)
    if abs(digits - units) > 10 ** (allowance - exponent):
        digits = round(units)
    while digits % 10 == 0:
        digits, exponent = digits // 10, exponent + 1
    return _decimal(digits, exponent)


def _decimal(digits: int, exponent: int) -> Decimal:
    """Return ``digits * 10 ** exponent``. Arithmetic on decimals would round it."""
    sign, figures, _ = Decimal(digits).as_tuple()
    return Decimal((sign, figures, exponent))
