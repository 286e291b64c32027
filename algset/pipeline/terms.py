"""Carry the user's ``terms`` into a frame, exactly, so that a far origin costs no digits."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import sympy as sp

from ..polynomials.arrays import Floats
from ..polynomials.monomials import monomials


def parse_terms(terms: Any, columns: Sequence[str], degree: int) -> list[sp.Poly]:
    """The terms as polynomials over Q in the columns. Symbols are matched to columns by name."""
    if isinstance(terms, str) or not isinstance(terms, Iterable):
        raise TypeError(f"terms must be a list of sympy polynomials, not {terms!r}.")
    variables = {name: sp.Symbol(name) for name in columns}
    terms = list(terms)
    # Expanding a high power takes minutes. Twice the degree leaves room for top terms that cancel.
    if (highest := max(map(_written_degree, terms), default=0)) > 2 * degree:
        raise ValueError(f"terms reach degree {highest}, above degree={degree}. Pass degree={highest}.")
    polys = [_poly(term, variables) for term in terms]
    if (highest := max((poly.total_degree() for poly in polys), default=0)) > degree:
        raise ValueError(f"terms reach degree {highest}, above degree={degree}. Pass degree={highest}.")
    if not highest:
        raise ValueError("terms must include a polynomial that is not constant.")
    return polys


def _written_degree(term: Any) -> int:
    """The degree if nothing cancels."""
    if isinstance(term, sp.Poly):
        return int(term.total_degree())
    if not isinstance(term, sp.Expr) or term.is_number:
        return 0
    if term.is_Pow and term.exp.is_Rational:
        return _written_degree(term.base) * int(abs(term.exp))
    parts = list(map(_written_degree, term.args)) or [1]
    return sum(parts) if term.is_Mul else max(parts)


def _poly(term: Any, variables: dict[str, sp.Symbol]) -> sp.Poly:
    if isinstance(term, int | float):
        term = sp.Float(term)
    if not isinstance(term, sp.Expr | sp.Poly):
        raise TypeError(f"Each of the terms must be a sympy expression or a number, not {term!r}.")
    expression = term.as_expr()
    if unknown := sorted(str(symbol) for symbol in expression.free_symbols if str(symbol) not in variables):
        raise ValueError(f"The term {term} uses {unknown[0]}, which is not among the columns {list(variables)}.")
    expression = expression.xreplace({symbol: variables[str(symbol)] for symbol in expression.free_symbols})
    try:
        poly = sp.Poly(expression, *variables.values())
        table = {powers: c if c.is_Rational else sp.Rational(float(c)) for powers, c in poly.terms()}
    except (sp.PolynomialError, TypeError) as error:
        raise ValueError(f"The term {term} is not a real polynomial in the columns.") from error
    return sp.Poly.from_dict(table, *variables.values(), domain=sp.QQ)


def terms_in_frame(polys: Sequence[sp.Poly], origin: Floats, scales: Floats) -> Floats:
    """``Frame.terms`` for the coordinates (columns − origin) / scales."""
    ring, *coordinates = sp.ring(f"u:{len(origin)}", sp.QQ)
    columns = [sp.Rational(a) + sp.Rational(b) * u for a, b, u in zip(origin, scales, coordinates, strict=True)]
    substitution = list(zip(coordinates, columns, strict=True))
    moved = [ring.from_dict(poly.as_dict()).compose(substitution) for poly in polys]
    # With the highest monomials first, the echelon form has a basis for the terms of each degree and below.
    exponents = monomials(len(origin), max(poly.total_degree() for poly in polys)).exponents[::-1]
    table = sp.Matrix([[poly.get(tuple(powers), 0) for powers in exponents.tolist()] for poly in moved])
    echelon, pivots = table.rref()
    basis = np.array(echelon[: len(pivots), :], float)[::-1, ::-1].T
    degrees = exponents.sum(axis=1)
    return np.linalg.qr(basis)[0] * (degrees[::-1, None] <= degrees[list(pivots)][::-1])
