"""Reprs that are Python: with sympy's names and the variables in scope, each builds its object again."""

from collections.abc import Sequence

import sympy as sp
from sympy.printing.str import StrPrinter

from ..data.encoding import printable
from .symbolic import Variables

# A system with more terms than this is abridged.
MOST_TERMS = 500


class _Printer(StrPrinter):
    """Python would divide 5/4 into a float, and would not know a parameter."""

    def __init__(self, variables: Variables) -> None:
        super().__init__()
        self._names = {variable.name for variable in variables}

    def _print_Rational(self, number: sp.Rational) -> str:
        return str(number.p) if number.q == 1 else f"{'-' * (number.p < 0)}Rational({abs(number.p)}, {number.q})"

    def _print_Symbol(self, symbol: sp.Symbol) -> str:
        known = symbol.name in self._names and symbol.name.isidentifier()
        return symbol.name if known else f"Symbol({symbol.name!r})"


def call(function: str, expressions: Sequence[sp.Expr], variables: Variables) -> str | None:
    """The call of a function on the expressions and variables, unless they are too long to show."""
    if sum(len(sp.Add.make_args(f)) for f in expressions) + len(variables) > MOST_TERMS:
        return None
    listed, names = (", ".join(map(_Printer(variables).doprint, items)) for items in (expressions, variables))
    return printable(f"{function}([{listed}], variables=({names}{',' * (len(variables) == 1)}))")
