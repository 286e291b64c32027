"""sympy expressions as text, and as Python code that builds them again. Integers may have any length."""

import keyword
import sys
from collections.abc import Sequence

import sympy as sp
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from ..data.encoding import printable
from .names import distinct_names
from .typeset import digits, latex_fraction

# A repr with more terms than this is abridged.
MOST_TERMS = 500


class _TextPrinter(StrPrinter):
    def __init__(self, variables: Sequence[sp.Symbol]) -> None:
        super().__init__()
        self._names = dict(zip(variables, distinct_names(variables), strict=True))

    def _print_Rational(self, number: sp.Rational) -> str:
        return digits(number.p, number.q)

    _print_Integer = _print_Rational

    def _print_Dummy(self, symbol: sp.Dummy) -> str:
        return f"_{self._names.get(symbol, symbol.name)}"


class _LatexPrinter(LatexPrinter):
    def _print_Rational(self, number: sp.Rational) -> str:
        return latex_fraction(number.p, number.q)


class _CodePrinter(StrPrinter):
    """A printer of code for a scope that has sympy's names and the variables."""

    def __init__(self, variables: Sequence[sp.Symbol]) -> None:
        super().__init__()
        names = (variable.name for variable in variables)
        self._in_scope = {name for name in names if name.isidentifier() and not keyword.iskeyword(name)}

    def _print_Integer(self, number: sp.Integer) -> str:
        # Python limits the length of decimal literals, but not of hexadecimal ones.
        text = digits(number.p)
        return text if len(text) <= sys.int_info.default_max_str_digits else hex(number.p)

    def _print_Rational(self, number: sp.Rational) -> str:
        # Python would divide 5/4 into a float.
        sign = "-" if number.p < 0 else ""
        return f"{sign}Rational({self._print(sp.Integer(abs(number.p)))}, {self._print(sp.Integer(number.q))})"

    def _print_Symbol(self, symbol: sp.Symbol) -> str:
        return symbol.name if symbol.name in self._in_scope else f"Symbol({symbol.name!r})"

    def _print_Dummy(self, symbol: sp.Dummy) -> str:
        return sp.srepr(symbol)

    def _print_ComplexRootOf(self, root: sp.CRootOf) -> str:
        polynomial = root.poly.as_expr(sp.Symbol("a"))
        return f"CRootOf({self._print_Add(polynomial, order='lex')}, {root.index})"


def text(expression: sp.Expr, variables: Sequence[sp.Symbol] = ()) -> str:
    """Return the expression as ``str`` writes it, with a different name for each of the variables."""
    return _TextPrinter(variables).doprint(expression)


def latex(number: sp.Expr) -> str:
    """Return a number as ``sympy.latex`` writes it."""
    return _LatexPrinter().doprint(number)


def call(function: str, expressions: Sequence[sp.Expr], variables: Sequence[sp.Symbol]) -> str | None:
    """Return code that calls a function on the expressions and variables, or None if they are too long to show."""
    if sum(len(sp.Add.make_args(f)) for f in expressions) + len(variables) > MOST_TERMS:
        return None
    printer = _CodePrinter(variables)
    listed, names = (", ".join(map(printer.doprint, items)) for items in (expressions, variables))
    comma = "," if len(variables) == 1 else ""
    return printable(f"{function}([{listed}], variables=({names}{comma}))")
