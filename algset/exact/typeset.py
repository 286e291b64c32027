"""The one printer of polynomials: as text, as LaTeX, and for Singular and Macaulay2. A variable's name stays text.

HTML holds the text, with its Unicode powers, since a notebook that is not trusted strips richer markup.
"""

from __future__ import annotations

import json
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate, count, product
from math import comb, prod
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias, TypeVar

from .names import LETTER_AND_INDEX, distinct_names, latex_name, text_name

# sympy is slow to import, and formulas with rational or decimal coefficients do not need it.
if TYPE_CHECKING:
    import sympy as sp

# A rational number, a rounded one, or any other factor, such as sqrt(2).
Coefficient: TypeAlias = "Fraction | Decimal | sp.Expr"
Term = tuple[Coefficient, dict[str, int]]

COMMENTS = {"latex": "%", "singular": "//", "macaulay2": "--"}
# The scripts call their ring R and their ideal I, and Macaulay2 calls its outputs o1, o2, …
_TAKEN = re.compile(r"R|I|o[0-9]+")
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
# A number that would need more zeros than this to place its point is written with a power of ten.
_MOST_ZEROS = 5


class _HasDegree(Protocol):
    @property
    def degree(self) -> int: ...


_Equation = TypeVar("_Equation", bound=_HasDegree)


class _Notation(NamedTuple):
    """How one language writes the parts of a term.

    ``gap`` follows the coefficient, and ``times`` stands between variables. ``number`` is told whether any follow.
    """

    minus: str
    gap: str
    times: str
    variable: Callable[[str], str]
    number: Callable[[Coefficient, bool], str]
    power: Callable[[str, int], str]


@dataclass(frozen=True)
class Formula:
    """A polynomial as its ``terms`` by falling degree, each a coefficient and the power of each variable in it.

    A variable that has an entry in ``origin`` stands for its difference from that value.

    >>> Formula([(Fraction(9, 4), {"x": 2}), (Decimal("-2.5E-9"), {"x": 1, "y": 1}), (Fraction(1, 3), {})]).text()
    '(9/4)x² − 2.5×10⁻⁹xy + 1/3'
    >>> formula = Formula([(Decimal(1), {"x0": 2}), (Decimal(-1), {"a%": 1})], {"x0": Decimal("512345.6")})
    >>> print(formula.text(), formula.latex(), sep="   ")
    (x0 − 512345.6)² − 'a%'   (x_{0} - 512345.6)^{2} - \\textrm{a\\%}
    """

    terms: Sequence[Term]
    origin: Mapping[str, Decimal] = field(default_factory=dict)

    @classmethod
    def of(cls, expression: sp.Expr, variables: Sequence[sp.Symbol]) -> Formula:
        """Return an expression as a formula, with its terms in the graded order of the variables.

        The expression is not expanded.
        """
        import sympy as sp

        names = dict(zip(map(_identity, variables), distinct_names(variables), strict=True))
        places = {name: place for place, name in enumerate(names.values())}
        terms = [_term(term, names, places) for term in sp.Add.make_args(expression) if term != 0]
        return cls(sorted(terms, key=lambda term: _rank(term[1], places)))

    @property
    def degree(self) -> int:
        return max((sum(powers.values()) for _, powers in self.terms), default=0)

    def about(self, origin: Mapping[str, Decimal], variables: Sequence[str]) -> Formula:
        """Return the same polynomial about another origin. Rational or decimal coefficients become fractions."""
        moves = {v: Fraction(origin.get(v, 0)) - Fraction(self.origin.get(v, 0)) for v in (*origin, *self.origin)}
        sums: dict[tuple[tuple[str, int], ...], Fraction] = defaultdict(Fraction)
        for value, powers in self.terms:
            for kept in product(*(range(k + 1) if moves.get(v) else [k] for v, k in powers.items())):
                parts = list(zip(powers, powers.values(), kept, strict=True))
                weight = prod(comb(k, j) * moves.get(v, 0) ** (k - j) for v, k, j in parts)
                sums[tuple((v, j) for v, _, j in parts if j)] += Fraction(value) * weight
        places = {name: place for place, name in enumerate(variables)}
        terms = [(value, dict(powers)) for powers, value in sums.items() if value]
        return Formula(sorted(terms, key=lambda term: _rank(term[1], places)), origin)

    def text(self, width: int | None = None) -> str:
        """Return plain text. Past ``width`` characters, not counting the origin, the middle terms are left out."""
        # Single letters multiply without a space, and words with a dot.
        names = self._names()
        gap = "" if all(len(text_name(name)) == 1 for name in names) else " "
        has_words = any(len(text_name(name).rstrip("0123456789")) > 1 for name in names)
        notation = _Notation("−", gap, "·" if has_words else gap, text_name, _text_number, _text_power)
        pieces, ends = self._pieces(notation), list(accumulate(map(len, Formula(self.terms)._pieces(notation))))
        if width is None or ends[-1] <= width or len(pieces) < 4:
            return "".join(pieces)
        tail = f" + …{pieces[-1]} ({len(pieces):,} terms)"
        return "".join(pieces[: max(bisect(ends, width - len(tail)), 1)]) + tail

    def latex(self) -> str:
        """Return LaTeX for math mode, without dollar signs."""
        times = r" \cdot " if any(r"\textrm" in latex_name(name) for name in self._names()) else " "
        return "".join(self._pieces(_Notation("-", " ", times, latex_name, _latex_number, "{}^{{{}}}".format)))

    def code(self, names: Mapping[str, str], rounded: bool) -> str:
        """Return input for an algebra system, with other ``names`` for the variables.

        Decimals become fractions unless ``rounded``. The coefficient goes first, as Singular reads x^2/3 as x^(2/3).
        """

        def number(value: Coefficient, _: bool) -> str:
            if rounded and isinstance(value, Decimal):
                return f"{value:f}"
            return digits(*Fraction(value).as_integer_ratio())

        return "".join(self._pieces(_Notation("-", "*", "*", names.__getitem__, number, "{}^{}".format)))

    def _names(self) -> set[str]:
        return {name for _, powers in self.terms for name in powers}

    def _pieces(self, notation: _Notation) -> list[str]:
        """Return each term with the sign before it."""
        pieces: list[str] = []
        for value, powers in self.terms:
            negative, size = _signed(value)
            term = notation.times.join(self._factor(name, power, notation) for name, power in powers.items())
            if not powers:
                term = notation.number(size, False)
            elif size != 1:
                term = notation.number(size, True) + notation.gap + term
            if pieces:
                pieces.append(f" {notation.minus if negative else '+'} {term}")
            else:
                pieces.append(notation.minus + term if negative else term)
        return pieces or ["0"]

    def _factor(self, name: str, power: int, notation: _Notation) -> str:
        base = notation.variable(name)
        if offset := self.origin.get(name):
            base = f"({base} {notation.minus if offset > 0 else '+'} {notation.number(offset.copy_abs(), False)})"
        return base if power == 1 else notation.power(base, power)


def digits(numerator: int, denominator: int = 1) -> str:
    """Return an integer or a fraction in decimal digits. Python's ``str`` refuses more than 4,300 of them."""
    whole = f"{Decimal(int(numerator)):f}"
    return whole if denominator == 1 else f"{whole}/{digits(denominator)}"


def latex_fraction(numerator: int, denominator: int) -> str:
    """Return a rational number as LaTeX."""
    if denominator == 1:
        return digits(numerator)
    sign = "- " if numerator < 0 else ""
    return rf"{sign}\frac{{{digits(abs(numerator))}}}{{{digits(denominator)}}}"


def shown(formulas: Sequence[_Equation], most: int) -> Sequence[_Equation]:
    """Return all the formulas if there are at most ``most``, and else one fewer. Linear ones are left out first."""
    if len(formulas) <= most:
        return formulas
    chosen = sorted(range(len(formulas)), key=lambda index: formulas[index].degree < 2)[: most - 1]
    return [formulas[index] for index in sorted(chosen)]


def check_format(format: object) -> None:
    if not isinstance(format, str) or format not in COMMENTS:
        raise ValueError(f'format must be "latex", "singular" or "macaulay2", not {format!r}.')


def aligned(formulas: Iterable[Formula], relation: str = "=") -> str:
    """Return LaTeX for math mode that sets each formula equal to zero, on a line of its own."""
    rows = " \\\\\n".join(f"{formula.latex()} &{relation} 0" for formula in formulas) or "0 &= 0"
    return f"\\begin{{aligned}}\n{rows}\n\\end{{aligned}}"


def script(
    formulas: Iterable[Formula], variables: Sequence[str], format: str, rounded: bool = False, number: int | None = None
) -> str:
    """Return a "singular" or "macaulay2" script that defines a ring ``R`` and an ideal ``I``, over Q unless rounded.

    With a ``number``, such as 0, they are called ``ring0`` and ``ideal0``.

    >>> import sympy as sp
    >>> x, time = sp.symbols("x time")
    >>> print(script([Formula.of(x**2 / 2 - time, (x, time))], ["x", "time"], "singular"), end="")
    // v2 is "time"
    ring R = 0, (x, v2), dp;
    ideal I = 1/2*x^2 - v2;
    """
    names, taken = {}, set(variables)
    for place, name in enumerate(variables, 1):
        names[name] = name
        if not LETTER_AND_INDEX.fullmatch(name) or _TAKEN.fullmatch(name):
            names[name] = next(new for index in count(place) if (new := f"v{index}") not in taken)
            taken.add(names[name])
    comments = "".join(f"{COMMENTS[format]} {new} is {json.dumps(old)}\n" for old, new in names.items() if new != old)
    ring, ideal = ("R", "I") if number is None else (f"ring{number}", f"ideal{number}")
    listed, generators = ", ".join(names.values()), ",\n  ".join(f.code(names, rounded) for f in formulas) or "0"
    if format == "singular":
        numbers = "(real, 17)" if rounded else "0"
        return f"{comments}ring {ring} = {numbers}, ({listed}), dp;\nideal {ideal} = {generators};\n"
    numbers = "RR" if rounded else "QQ"
    return f"{comments}{ring} = {numbers}[{listed}];\n{ideal} = ideal matrix({ring}, {{{{{generators}}}}});\n"


def _identity(symbol: sp.Symbol) -> sp.Symbol | str:
    """Return what identifies a variable: its name, unless it is a ``Dummy``, which differs from every other."""
    return symbol if symbol.is_Dummy else symbol.name


def _term(term: sp.Expr, names: Mapping[sp.Symbol | str, str], places: Mapping[str, int]) -> Term:
    import sympy as sp

    powers, others = {}, []
    for factor in sp.Mul.make_args(term):
        base, power = factor.as_base_exp()
        if base.is_Symbol and _identity(base) in names and power.is_Integer and power > 0:
            powers[names[_identity(base)]] = int(power)
        else:
            others.append(factor)
    value = sp.Mul(*others)
    ordered = {name: powers[name] for name in sorted(powers, key=places.__getitem__)}
    return Fraction(int(value.p), int(value.q)) if value.is_Rational else value, ordered


def _rank(powers: Mapping[str, int], places: Mapping[str, int]) -> tuple[int, list[tuple[int, int]]]:
    return -sum(powers.values()), [(places[name], -power) for name, power in powers.items()]


def _signed(value: Coefficient) -> tuple[bool, Coefficient]:
    """Return whether a coefficient is written with a minus, and what follows. Negating a decimal would round it."""
    if isinstance(value, Decimal):
        return value < 0, value.copy_abs()
    negative = value < 0 if isinstance(value, Fraction) else value.could_extract_minus_sign()
    return negative, -value if negative else value


def _text_number(value: Coefficient, followed: bool) -> str:
    if isinstance(value, Decimal):
        return _decimal(value, "×", _text_power)
    if isinstance(value, Fraction):
        written = digits(*value.as_integer_ratio())
        return f"({written})" if followed and value.denominator != 1 else written
    from . import printing

    return f"({printing.text(value)})" if followed or value.is_Add else printing.text(value)


def _text_power(base: str, power: int) -> str:
    return base + str(power).translate(_SUPERSCRIPTS)


def _latex_number(value: Coefficient, _: bool) -> str:
    if isinstance(value, Decimal):
        return _decimal(value, r" \times ", "{}^{{{}}}".format)
    if isinstance(value, Fraction):
        return latex_fraction(*value.as_integer_ratio())
    from . import printing

    return rf"\left({printing.latex(value)}\right)" if value.is_Add else printing.latex(value)


def _decimal(value: Decimal, times: str, power: Callable[[str, int], str]) -> str:
    plain = f"{value:f}"
    figures = plain.replace(".", "").strip("0")
    if len(plain.replace(".", "")) - len(figures) <= _MOST_ZEROS:
        return plain
    mantissa = f"{figures[0]}.{figures[1:]}".rstrip(".")
    return ("" if mantissa == "1" else mantissa + times) + power("10", value.adjusted())
