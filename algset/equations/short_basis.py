"""Exchange generators for shorter ones of the same ideal.

Echelon form makes a basis canonical, but may hide a short law: it turns a + b = c and c + d = e into a + b + d = e
and c + d = e. Subtracting multiples of one generator from another brings the law back.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any, NamedTuple

from .terms import Powers, RationalTerms, in_order, monic, total_degree

# Among many terms some cancel by chance. So a replacement must have at most the first number of terms, or at most the
# second and the third as a share of those that it replaces.
_VERY_SHORT, _SHORT, _MOST_SHARE = 4, 8, 2 / 3
# Longer equations than this take no part, and neither do the equations of a longer system than this.
_MOST_TERMS, _MOST_EQUATIONS = 16, 200


class Measured(NamedTuple):
    """A coefficient, as a float or a fraction, with the ``doubt`` within which the truth lies as a share of it."""

    value: Any
    doubt: float = 0.0


MeasuredTerms = dict[Powers, Measured]


def shortened(equations: Sequence[MeasuredTerms]) -> dict[int, MeasuredTerms]:
    """Return, by their positions, shorter replacements for some generators. Each keeps its degree.

    >>> a, b, c, d, e = (((column, 1),) for column in range(5))
    >>> one, minus = Measured(1), Measured(-1)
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
        for index, other in permutations(current, 2):
            length = len(current[index])
            if length < 3 or degrees[other] > degrees[index]:
                continue
            most = min(length - 1, max(_VERY_SHORT, _MOST_SHARE * length), _SHORT)
            reductions = _reductions(current[index], current[other], degrees[index], degrees[other])
            short = [each for each in reductions if 0 < len(each) <= most and total_degree(each) == degrees[index]]
            if short:
                current[index] = replaced[index] = in_order(min(short, key=len))
                improved = True
    return replaced


def with_short_basis(generators: Sequence[RationalTerms]) -> list[RationalTerms]:
    """Return rational generators of the same ideal, in which any shorter ones that were found are monic."""
    shorter = shortened([{powers: Measured(value) for powers, value in terms.items()} for terms in generators])
    exact = {index: monic({key: each.value for key, each in terms.items()}) for index, terms in shorter.items()}
    return [exact.get(index, terms) for index, terms in enumerate(generators)]


def _reductions(terms: MeasuredTerms, other: MeasuredTerms, degree: int, other_degree: int) -> Iterator[MeasuredTerms]:
    """Yield those differences of ``terms`` and a multiple of ``other`` that may be shorter than ``terms``."""
    if other_degree == 1 < degree:
        used = {column for powers in terms for column, _ in powers}
        yield from (_without(terms, other, powers) for powers in other if powers and powers[0][0] in used)
    # A product with a monomial helps only if more than half of its terms are among those that it is taken from.
    shared: Counter[Powers] = Counter({(): len(terms.keys() & other.keys())})
    if other_degree < degree:
        shared = Counter(_combined(own, powers, -1) for own in terms for powers in other)
    for factor, count in shared.items():
        is_monomial = all(power > 0 for _, power in factor)
        if 2 * count > len(other) and is_monomial and total_degree([factor]) <= degree - other_degree:
            multiple = _times(other, factor)
            yield from (_cancelled(terms, multiple, powers) for powers in terms if powers in multiple)


def _without(terms: MeasuredTerms, linear: MeasuredTerms, variable: Powers) -> MeasuredTerms:
    """Return the terms with a variable replaced by its value from a linear equation; none if they grow too many."""
    column = variable[0][0]
    while terms and len(terms) <= 4 * _MOST_TERMS:
        highest = max(terms, key=lambda powers: dict(powers).get(column, 0))
        if column not in dict(highest):
            return terms
        terms = _cancelled(terms, _times(linear, _combined(highest, variable, -1)), highest)
    return {}


def _cancelled(terms: MeasuredTerms, other: MeasuredTerms, monomial: Powers) -> MeasuredTerms:
    """Return ``terms`` less the multiple of ``other`` that cancels one monomial, without what vanishes with it."""
    ratio = terms[monomial].value / other[monomial].value
    ratio_doubt = terms[monomial].doubt + other[monomial].doubt
    reduced = dict(terms)
    for powers, each in other.items():
        own, change = reduced.pop(powers, Measured(0)), ratio * each.value
        value = own.value - change
        if powers != monomial and value:
            doubt = own.doubt * abs(own.value / value) + (ratio_doubt + each.doubt) * abs(change / value)
            if doubt < 1:
                reduced[powers] = Measured(value, doubt)
    return reduced


def _times(terms: MeasuredTerms, monomial: Powers) -> MeasuredTerms:
    return {_combined(powers, monomial, 1): value for powers, value in terms.items()}


def _combined(first: Powers, second: Powers, sign: int) -> Powers:
    """Return the product of two monomials or, with a negative sign, their quotient."""
    powers = dict(first)
    for column, power in second:
        powers[column] = powers.get(column, 0) + sign * power
    return tuple(sorted((column, power) for column, power in powers.items() if power))
