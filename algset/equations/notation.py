"""Polynomials as a scientist would write them."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import sympy as sp

from ..exact.symbolic import Variables, to_flint
from .decimals import Terms

_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
# A number that would need more zeros than this to place its point is written with a power of ten.
_MOST_ZEROS = 5

Term = tuple[str, dict[str, int]]


@dataclass(frozen=True)
class Equation:
    """The side of an equation that is not zero, as plain ``text`` and as ``terms`` by falling degree.

    A term is a coefficient, such as "-8.98" or "55/16", and the power of each column that occurs in it.

    >>> Equation.of([("1", {"x": 2}), ("-2.5E-9", {"x": 1, "y": 1}), ("1/3", {})], "xy").text
    'x² − 2.5×10⁻⁹xy + 1/3'
    >>> Equation.of([("9/4", {"x0": 2}), ("-1", {"a b": 1})], ["x0", "a b"]).text
    "(9/4) x0² − 'a b'"
    """

    text: str
    terms: tuple[Term, ...]

    @classmethod
    def of(cls, terms: Sequence[Term], columns: Sequence[str]) -> "Equation":
        return cls(_sum(terms, _separator(columns)), tuple(terms))

    @classmethod
    def from_decimals(cls, terms: Terms, columns: Sequence[str]) -> "Equation":
        return cls.of([(str(value), {columns[c]: k for c, k in powers}) for powers, value in terms.items()], columns)

    @classmethod
    def from_exact(cls, generator: sp.Expr, variables: Variables) -> "Equation":
        (f,), columns = to_flint([generator], variables), [variable.name for variable in variables]
        pairs = sorted(f.terms(), key=lambda pair: (sum(pair[0]), pair[0]), reverse=True)
        sign = 1 if pairs[0][1] > 0 else -1
        terms = [(str(sign * value), {c: int(k) for c, k in zip(columns, m, strict=True) if k}) for m, value in pairs]
        return cls.of(terms, columns)

    def expression(self, most: int | None = None) -> sp.Expr:
        """The first ``most`` terms, or all, in sympy. A decimal becomes a float of just its digits."""
        return sp.Add(
            *(
                sp.Mul(_number(value), *(sp.Symbol(column) ** power for column, power in powers.items()))
                for value, powers in self.terms[:most]
            )
        )

    def abridged(self, width: int) -> str:
        """The text or, if it is wider than this, its first terms and its last."""
        if len(self.text) <= width or len(self.terms) < 4:
            return self.text
        separator = _separator([column for _, powers in self.terms for column in powers])
        head, *middle, last = (_signed(term, separator) for term in self.terms)
        head, tail = _unsigned(head), f" + …{last} ({len(self.terms):,} terms)"
        for piece in middle:
            if len(head + piece + tail) > width:
                break
            head += piece
        return head + tail


def name(column: str) -> str:
    """A column's name, in quotes and with escapes unless it is a plain word.

    >>> print(name("Δt"), name("x − y"), name("two\\nlines"))
    Δt 'x − y' 'two\\nlines'
    """
    return column if column.isidentifier() and column.isprintable() else repr(column)


def _separator(columns: Sequence[str]) -> str:
    """Single letters multiply without a space."""
    return "" if all(len(name(column)) == 1 for column in columns) else " "


def _sum(terms: Sequence[Term], separator: str) -> str:
    return _unsigned("".join(_signed(term, separator) for term in terms))


def _unsigned(text: str) -> str:
    return text[3:] if text.startswith(" + ") else f"−{text[3:]}"


def _signed(term: Term, separator: str) -> str:
    value, powers = term
    size = value.removeprefix("-")
    factors = [name(column) + (_superscript(power) if power > 1 else "") for column, power in powers.items()]
    if "/" in size:
        factors.insert(0, f"({size})" if factors else size)
    elif Decimal(size) != 1 or not factors:
        factors.insert(0, _decimal(Decimal(size)))
    return f" {'+' if size == value else '−'} {separator.join(factors)}"


def _decimal(value: Decimal) -> str:
    plain = f"{value:f}"
    digits = plain.replace(".", "").strip("0")
    if len(plain.replace(".", "")) - len(digits) <= _MOST_ZEROS:
        return plain
    mantissa = f"{digits[0]}.{digits[1:]}".rstrip(".")
    return f"{'' if mantissa == '1' else f'{mantissa}×'}10{_superscript(value.adjusted())}"


def _superscript(number: int) -> str:
    return str(number).translate(_SUPERSCRIPTS)


def _number(text: str) -> sp.Expr:
    if "/" in text or text.removeprefix("-").isdigit():
        return sp.Rational(*Fraction(*map(int, text.split("/"))).as_integer_ratio())
    return sp.Float(text, max(len(Decimal(text).as_tuple().digits), 15))
