"""Equations as people write them: "y = 2x + 1", "ht² bmi = 10000 wt" or "x² + y² − 5.76 = 0".

A term moves to a side of its own where that is shorter. Nothing is divided by a column, so the zeros stay the same.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

from ..exact.typeset import Formula
from .rounding import shortest_decimals, terminating

# An equation with more terms than this is left equal to zero.
_MOST_TERMS = 12
# A fitted equation is not solved for a term that is this many times smaller than its largest.
_SMALL = 10
# What a number and each of its characters add to the length of an equation. A minus sign, a side that is zero and a
# coefficient on the left add the third.
_NUMBER, _CHARACTER, _SIGN = 1.0, 0.1, 0.5

Coefficients = Sequence[Fraction | Decimal]


@dataclass(frozen=True)
class FittedFormula(Formula):
    """A formula with significant digits only, which keeps what it takes to round it again at another scale.

    ``precise`` has each term's coefficient with all its digits, and ``slack`` the share by which rounding may change
    it. Both are empty if the formula has a local origin, or was stored in format version 2.
    """

    precise: Sequence[Decimal] = ()
    slack: Sequence[float] = ()


@dataclass(frozen=True)
class Statement:
    """One equation for display. It is fitted if ``basis`` is None; else exact, and "checked" or "inferred".

    A checked equation has primitive whole coefficients. An inferred one has decimals where those end and are shorter.

    >>> line = Formula([(Fraction(1), {"x": 1}), (Fraction(-4, 5), {"y": 1}), (Fraction(2, 5), {})])
    >>> Statement(line, "inferred").text(), Statement(line, "checked").text()
    ('y = 1.25x + 0.5', '4y = 5x + 2')
    """

    formula: Formula
    basis: str | None

    @property
    def degree(self) -> int:
        return self.formula.degree

    def text(self, width: int | None = None) -> str:
        """Return the whole equation as plain text. A side that is wider than ``width`` is abridged."""
        left, right = self.sides
        return f"{left.text(width)} {'=' if self.basis else '≈'} {right.text(width)}"

    def latex(self, align: bool = False) -> str:
        """Return the whole equation as LaTeX for math mode; with ``align``, with an & before its relation."""
        left, right = self.sides
        relation = "=" if self.basis else r"\approx"
        return f"{left.latex()} {'&' if align else ''}{relation} {right.latex()}"

    @cached_property
    def sides(self) -> tuple[Formula, Formula]:
        """The left and the right side of the shortest way to write the equation. Of equals, the first is taken."""
        isolable = self._isolable_terms()
        units: Sequence[int | None] = isolable if isolable and len(self.formula.terms) == 2 else [None, *isolable]
        options = [(unit, values) for unit in units for values in self._scalings(unit)]
        unit, values = min(options, key=lambda option: self._length(*option))
        monomials, origin = [powers for _, powers in self.formula.terms], self.formula.origin
        terms = list(zip(values, monomials, strict=True))
        if unit is None:
            return Formula(terms, origin), Formula([])
        left = terms.pop(unit)
        right = [(_negated(value), powers) for value, powers in terms]
        # People write "10 − x" and not "−x + 10".
        first = next((place for place, (value, _) in enumerate(right) if value > 0), 0)
        return Formula([left]), Formula([*right[first : first + 1], *right[:first], *right[first + 1 :]])

    def _isolable_terms(self) -> list[int]:
        """Return the terms that may stand alone: columns that appear nowhere else, last first, then a binomial's."""
        terms, slack = self.formula.terms, getattr(self.formula, "slack", ())
        if self.formula.origin or len(terms) > _MOST_TERMS or not (self.basis or slack):
            return []
        uses = Counter(name for _, powers in terms for name in powers)
        columns = [i for i, (_, p) in enumerate(terms) if list(p.values()) == [1] and uses[next(iter(p))] == 1]
        binomial = [i for i, (_, powers) in enumerate(terms) if powers and len(terms) == 2]
        candidates = dict.fromkeys([*reversed(columns), *binomial])
        return [index for index in candidates if not slack or slack[index] <= _SMALL * min(slack)]

    def _scalings(self, unit: int | None) -> Iterator[Coefficients]:
        """Yield the ways to write the coefficients, with a positive one for the term ``unit``, or for the first."""
        values = [value for value, _ in self.formula.terms]
        if self.basis:
            ratios = [Fraction(value) / Fraction(values[unit or 0]) for value in values]
            decimals = [terminating(ratio) for ratio in ratios] if self.basis == "inferred" else [None]
            if None not in decimals:
                yield [number for number in decimals if number is not None]
            yield primitive(ratios)
        elif unit is None:
            yield values
        else:
            assert isinstance(self.formula, FittedFormula)
            ratios = [Fraction(value) / Fraction(self.formula.precise[unit]) for value in self.formula.precise]
            yield shortest_decimals(ratios, self.formula.slack)

    def _length(self, unit: int | None, values: Coefficients) -> float:
        """Return how long a way of writing is. The digits of fitted numbers depend on chance, and do not count."""
        length = _SIGN if unit is None or values[unit] != 1 else 0.0
        for index, (value, (_, powers)) in enumerate(zip(values, self.formula.terms, strict=True)):
            negative = value < 0 if unit in (None, index) else value > 0
            length += _SIGN if negative else 0
            if abs(value) != 1 or not powers:
                characters = len(Formula([(abs(value), {})]).text()) if self.basis else 0
                length += _NUMBER + _CHARACTER * characters
        return round(length, 6)


def primitive(values: Sequence[Fraction]) -> list[Fraction]:
    """Return the smallest whole numbers that are a positive multiple of some fractions."""
    unit = Fraction(math.gcd(*(v.numerator for v in values)), math.lcm(*(v.denominator for v in values)))
    return [value / unit for value in values]


def _negated(value: Fraction | Decimal) -> Fraction | Decimal:
    """Return the negative of a number. The minus operator would round a decimal."""
    return value.copy_negate() if isinstance(value, Decimal) else -value
