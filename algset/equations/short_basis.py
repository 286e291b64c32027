"""Exchange generators for shorter ones of the same ideal.

Echelon form makes a basis canonical, but may hide a short law: it turns a + b = c and c + d = e into a + b + d = e
and c + d = e. Subtracting a multiple of one generator from another brings the law back.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from .terms import Powers, in_order, total_degree

# An equation is replaced only by one of at most so many terms, since among many terms some cancel by chance.
_SHORT = 8
# Longer equations than this take no part, and neither do the equations of a longer system than this.
_MOST_TERMS, _MOST_EQUATIONS = 16, 200


class Measured(NamedTuple):
    """A coefficient, as a float or a fraction, with the ``doubt`` within which the truth lies as a share of it."""

    value: Any
    doubt: float = 0.0


MeasuredTerms = dict[Powers, Measured]


def shortened(equations: Sequence[MeasuredTerms]) -> dict[int, MeasuredTerms]:
    """Return, by their positions, shorter replacements for some generators. Each keeps its degree.

    >>> from fractions import Fraction
    >>> a, b, c, d, e = (((column, 1),) for column in range(5))
    >>> one, minus = Measured(Fraction(1)), Measured(Fraction(-1))
    >>> list(shortened([{a: one, b: one, d: one, e: minus}, {c: one, d: one, e: minus}])[0]) == [a, b, c]
    True
    """
    current = {index: terms for index, terms in enumerate(equations) if len(terms) <= _MOST_TERMS}
    if len(current) > _MOST_EQUATIONS:
        return {}
    degrees = {index: total_degree(terms) for index, terms in current.items()}
    replaced: dict[int, MeasuredTerms] = {}
    improved = True
    while improved:
        improved = False
        for index, other in product(current, current):
            if index == other or len(current[index]) < 3 or degrees[other] > degrees[index]:
                continue
            for multiple in _multiples(current[other], current[index], degrees[index] - degrees[other]):
                reduced = _reduced(current[index], multiple)
                shorter = 0 < len(reduced) <= min(len(current[index]) - 1, _SHORT)
                if shorter and total_degree(reduced) == degrees[index]:
                    current[index] = replaced[index] = in_order(reduced)
                    improved = True
                    break
    return replaced


def _multiples(terms: MeasuredTerms, target: MeasuredTerms, most_degree: int) -> Iterator[MeasuredTerms]:
    """Yield the products of ``terms`` and a monomial of which more than half the terms are among the target's."""
    if not most_degree:
        if 2 * len(terms.keys() & target.keys()) > len(terms):
            yield terms
        return
    quotients = Counter(_combined(own, powers, -1) for own in target for powers in terms)
    for quotient, shared in quotients.items():
        is_monomial = all(power > 0 for _, power in quotient)
        if is_monomial and 2 * shared > len(terms) and total_degree([quotient]) <= most_degree:
            yield {_combined(powers, quotient, 1): value for powers, value in terms.items()}


def _combined(first: Powers, second: Powers, sign: int) -> Powers:
    """Return the product of two monomials or, with a negative sign, their quotient."""
    powers = dict(first)
    for column, power in second:
        powers[column] = powers.get(column, 0) + sign * power
    return tuple(sorted((column, power) for column, power in powers.items() if power))


def _reduced(terms: MeasuredTerms, other: MeasuredTerms) -> MeasuredTerms:
    """Return ``terms`` less the multiple of ``other`` that cancels the most of them."""
    ratios = {
        powers: Measured(own.value / other[powers].value, own.doubt + other[powers].doubt)
        for powers, own in terms.items()
        if powers in other
    }

    def cancelled_by(ratio: Measured) -> set[Powers]:
        return {key for key, each in ratios.items() if abs(each.value / ratio.value - 1) <= each.doubt + ratio.doubt}

    ratio = max(ratios.values(), key=lambda each: (len(cancelled_by(each)), -each.doubt))
    cancelled = cancelled_by(ratio)
    reduced = {powers: own for powers, own in terms.items() if powers not in cancelled}
    for powers in other.keys() - cancelled:
        own, change = terms.get(powers, Measured(0)), ratio.value * other[powers].value
        value = own.value - change
        doubt = own.doubt * abs(own.value / value) + (ratio.doubt + other[powers].doubt) * abs(change / value)
        reduced[powers] = Measured(value, doubt)
    return reduced
