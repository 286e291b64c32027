"""Recognise a measured number as a fraction, but only where that is unlikely to be chance."""

from itertools import count
from typing import NamedTuple

from flint import fmpq, fmpz

# A fraction counts if its cost times the standard error is below this. A random number then passes for a whole one in
# at most 4% of cases, for a half, a third or a quarter in at most 1%, and in ever fewer as the error shrinks.
MOST_RISK = fmpq(1, 24)
_WHOLE, _QUARTER = 8, 125


class Guess(NamedTuple):
    """A fraction, and its ``risk``: its cost, times the standard error of the number that it explains."""

    risk: fmpq
    value: fmpq


def recognise(value: fmpq, error: fmpq, critical: fmpq) -> Guess | None:
    """The cheapest fraction within ``critical`` standard errors of a value, unless even that one is too risky.

    There are about n² fractions with a denominator up to n in each unit. Beyond quarters such a one costs 6(n + 1)³,
    so that more precision buys safety as well as reach. Decimals, which people prefer, cost twenty times more a place.

    >>> recognise(fmpq(33334, 100000), fmpq(1, 100000), fmpq(4)).value
    1/3
    >>> recognise(fmpq(31416, 10000), fmpq(1, 2000), fmpq(4)) is None
    True
    """
    window = critical * error
    plain = simplest_between(value - window, value + window)
    guesses = [Guess(error * (_WHOLE if plain.q == 1 else _QUARTER if plain.q <= 4 else 6 * (plain.q + 1) ** 3), plain)]
    for places in count(1):
        if (risk := error * 100 * 20**places) > min(guesses[0].risk, MOST_RISK):
            break
        decimal = fmpq((value * 10**places + fmpq(1, 2)).floor(), 10**places)
        if abs(decimal - value) <= window:
            guesses.append(Guess(risk, decimal))
            break
    return best if (best := min(guesses)).risk <= MOST_RISK else None


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """A fraction with the least denominator in a closed interval, from the continued fraction that its ends share.

    >>> simplest_between(fmpq(314, 100), fmpq(315, 100))
    22/7
    """
    numerators, denominators = (fmpz(0), fmpz(1)), (fmpz(1), fmpz(0))
    while (whole := low.ceil()) > high:
        whole -= 1
        numerators = numerators[1], whole * numerators[1] + numerators[0]
        denominators = denominators[1], whole * denominators[1] + denominators[0]
        low, high = 1 / (high - whole), 1 / (low - whole)
    return fmpq(whole * numerators[1] + numerators[0], whole * denominators[1] + denominators[0])


def root_above(number: fmpz, power: int) -> fmpz:
    """The least whole number whose ``power`` is a multiple of ``number``.

    >>> root_above(fmpz(50), 2)
    10
    """
    root = fmpz(1)
    for prime, exponent in number.factor():
        root *= prime ** -(-int(exponent) // power)
    return root
