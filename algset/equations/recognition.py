"""Recognise a measured number as a fraction, but only where that is unlikely to be chance."""

import math
from collections.abc import Sequence
from decimal import Context, Decimal
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np
from flint import fmpq, fmpz
from scipy.special import fdtri

from .covariance import critical_score
from .echelon import as_fmpq
from .rounding import log_size, terminating
from .terms import Powers, as_fraction, monomial_text

Form = TypeVar("Form")

# A fraction counts if its cost times the standard error is below this. A random number then passes for a whole one in
# at most 4% of cases, for a half, a third or a quarter in at most 1%, and in ever fewer as the error shrinks.
MOST_RISK = fmpq(1, 24)
_WHOLE, _QUARTER = 8, 125
# The cost is multiplied by these for a power of ten, and for a short decimal times a power of ten.
_POWER_OF_TEN, _ROUND_NUMBER = 2, 10
# Above this size a number costs more, by the square root of the excess, since people seldom choose so many digits.
_LARGE = 100
# The chance that noise hides a true form: by moving one coefficient too far, and by moving them all.
_MISS_ONE, _MISS_ALL = 0.002, 0.0002
# The costs of fractions allow for a window of this many standard errors. Few points need a wider one.
_USUAL_WINDOW = 4.5
# No coefficient is known whose standard error is above this share of the largest, whatever the unit.
VAGUE = 0.02

MISFIT = "neighbouring points share their residuals, so the equations only approximate them"


class NoExactForm(ValueError):
    """The data does not support exact equations. The message is the reason, as the end of a sentence."""


class Guess(NamedTuple):
    """A fraction, and its ``risk``: its cost, times the standard error of the number that it explains."""

    risk: fmpq
    value: fmpq


def recognise(value: fmpq, error: fmpq, critical: fmpq) -> Guess | None:
    """Return the cheapest fraction within ``critical`` standard errors of a value, or None if that is too risky.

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
        risk = error * 100 * 20**places
        if risk > min(guesses[0].risk, MOST_RISK):
            break
        decimal = fmpq((value * 10**places + fmpq(1, 2)).floor(), 10**places)
        if abs(decimal - value) <= window:
            guesses.append(Guess(risk, decimal))
            break
    best = min(guesses)
    return best if best.risk <= MOST_RISK else None


def recognise_at_any_scale(value: fmpq, error: fmpq, critical: fmpq) -> Guess | None:
    """Return the least risky of a simple fraction and a short decimal times a power of ten, or None. It is not zero.

    Units of measurement differ by powers of ten, so 10000 needs as little relative precision as 1 does.

    >>> recognise_at_any_scale(fmpq(100003, 10), fmpq(1, 2), fmpq(4)).value
    10000
    >>> recognise_at_any_scale(fmpq(98763, 10), fmpq(1, 2), fmpq(4)) is None
    True
    """
    size = log_size(as_fraction(value))
    doubt = as_fmpq(10 ** max((size - math.log10(_LARGE)) / 2, 0))
    guesses = [recognise(value, error * doubt, critical / doubt)]
    # A value just below a power of ten belongs to that power.
    power = fmpq(10) ** math.floor(size + 0.02)
    digits = recognise(value / power, error / power, critical) if power != 1 else None
    if digits is not None and terminating(as_fraction(digits.value)) is not None:
        cost = _POWER_OF_TEN if abs(digits.value) == 1 else _ROUND_NUMBER
        guesses.append(Guess(digits.risk * cost, digits.value * power))
    return min((guess for guess in guesses if guess and guess.value and guess.risk <= MOST_RISK), default=None)


def window_of(freedom: int, count: int) -> tuple[fmpq, fmpq]:
    """Return the factor by which to widen the errors of ``count`` coefficients, and the window in widened errors."""
    critical = critical_score(_MISS_ONE, freedom, count)
    return as_fmpq(max(critical / _USUAL_WINDOW, 1)), as_fmpq(min(critical, _USUAL_WINDOW))


def check_scores(scores: Sequence[float], freedom: int) -> None:
    """Raise ``NoExactForm`` if the recognised values are together too many standard errors from the fitted ones."""
    if scores and np.mean(np.square(scores)) > fdtri(len(scores), freedom, 1 - _MISS_ALL):
        raise NoExactForm("the nearest simple equation fits the points worse than the fitted one")


def only_one(found: Sequence[Form], failures: Sequence[NoExactForm]) -> Form:
    """Return the form on which all successful attempts agree. Raise ``NoExactForm`` if they differ or there is none."""
    if not found:
        raise failures[0]
    if any(form != found[0] for form in found):
        raise NoExactForm("several simple equations fit, and the data cannot tell them apart")
    return found[0]


def not_recognised(term: Powers, unit: Powers, value: fmpq, error: fmpq, columns: Sequence[str]) -> NoExactForm:
    """Return the refusal that names a coefficient, measured with that of the term ``unit`` as one."""

    def rounded(number: fmpq, digits: int) -> Decimal:
        return Context(prec=digits).divide(int(number.p), int(number.q))

    digits = int(log_size(as_fraction(abs(value) / error + 1))) + 2
    subject = f"the coefficient of {monomial_text(term, columns)}" if term else "the constant"
    return NoExactForm(
        f"with {monomial_text(unit, columns) if unit else 'the constant'} as the unit, {subject} is "
        f"{rounded(value, digits):g} ± {rounded(error, 2):g}, which pins down no simple fraction"
    )


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """Return a fraction with the least denominator in a closed interval, from the continued fractions of its ends.

    >>> simplest_between(fmpq(314, 100), fmpq(315, 100))
    22/7
    """
    numerators, denominators = (fmpz(0), fmpz(1)), (fmpz(1), fmpz(0))
    while low.ceil() > high:
        whole = low.ceil() - 1
        numerators = numerators[1], whole * numerators[1] + numerators[0]
        denominators = denominators[1], whole * denominators[1] + denominators[0]
        low, high = 1 / (high - whole), 1 / (low - whole)
    whole = low.ceil()
    return fmpq(whole * numerators[1] + numerators[0], whole * denominators[1] + denominators[0])


def root_above(number: fmpz, power: int) -> fmpz:
    """Return the least whole number whose ``power`` is a multiple of ``number``.

    >>> root_above(fmpz(50), 2)
    10
    """
    root = fmpz(1)
    for prime, exponent in number.factor():
        root *= prime ** -(-int(exponent) // power)
    return root
