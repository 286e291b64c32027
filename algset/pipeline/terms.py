"""The user's ``terms``: read, fitted by themselves where the monomials are many, and else carried into a frame."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import sympy as sp
from sympy.polys.matrices import DomainMatrix

from ..data.column_noise import ColumnNoise
from ..data.sampling import draw
from ..fitting.noise import noise_level
from ..polynomials.arrays import Floats
from ..polynomials.monomials import monomial_count, monomials
from ..polynomials.sparse import SparseSystem
from ..vanishing.combinations import Terms, nearest_combinations, vanishing_combinations
from ..vanishing.unions import rows_of_primes
from .clean_rows import DRAWN, LARGE, labelled
from .declared_noise import declared_noise
from .solution import Question, Solution

# The search writes the terms over all the monomials of their degree, which is refused above this number.
_MOST_EXPANDED = 50_000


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


def solve_in_terms(question: Question, terms: Any, dimension: int | None, noise: Any) -> Solution | None:
    """The one set whose equations combine the terms, found without the table of all monomials where that is large."""
    columns = question.source.columns
    polys = parse_terms(terms, columns, question.degree)
    if monomial_count(len(columns), max(poly.total_degree() for poly in polys)) <= LARGE:
        return None
    declared = declared_noise(noise, columns)
    table, points = _in_echelon_form(polys), draw(question.source, DRAWN, question.seed).points
    if not len(points):
        return None
    system = vanishing_combinations(table, points)
    if system is not None:
        groups = rows_of_primes(system.equations, points) if question.split else None
        is_union = groups is not None and not groups[0].all()
        found = None if is_union else labelled(question, [system], points)
        return None if found is None else found[1]
    deviations = declared.level_and_units(points)[1] if declared else np.ones(len(columns))
    least = 1 if dimension is None else len(columns) - dimension
    system = None if question.split else nearest_combinations(table, points, deviations, least)
    return None if system is None else _noisy_solution(question, system, points, deviations)


def _in_echelon_form(polys: Sequence[sp.Poly]) -> Terms:
    """A basis of the terms' span in which no leading monomial occurs twice, over just the monomials in use."""
    tables = [poly.as_dict(native=True) for poly in polys]
    descending = sorted(set().union(*tables), key=sp.polys.orderings.grevlex, reverse=True)
    places = {monomial: place for place, monomial in enumerate(descending)}
    rows = {
        row: {places[monomial]: value for monomial, value in table.items()} for row, table in enumerate(tables) if table
    }
    echelon, pivots = DomainMatrix(rows, (len(polys), len(places)), sp.QQ).rref()
    table = np.zeros((len(pivots), len(places)))
    for place, value in echelon.to_dok().items():
        table[place] = float(value)
    return Terms(np.array(descending[::-1], np.intp), table[::-1, ::-1])


def _noisy_solution(question: Question, system: SparseSystem, points: Floats, deviations: Floats) -> Solution:
    """The set that all the rows belong to, whose noise is a multiple of each column's ``deviations``."""
    from ..results.sparse_density import ExactDensity
    from ..results.sparse_sets import independent_columns, sparse_set

    distances = system.descend(points, deviations=lambda rows: np.broadcast_to(deviations, rows.shape)).distances
    level, none = noise_level(distances, system.rank), np.zeros(len(deviations))
    density = ExactDensity(system, independent_columns(points), ColumnNoise(none, level * deviations, none))
    drawn = draw(question.source, 1, question.seed)
    fitted = sparse_set(question.source.columns, density, points, count=drawn.eligible, metric=deviations)
    return Solution([fitted], None, drawn.not_finite, points[:0])


def terms_in_frame(polys: Sequence[sp.Poly], origin: Floats, scales: Floats) -> Floats:
    """``Frame.terms`` for the coordinates (columns − origin) / scales, found exactly: a far origin costs no digits."""
    needed = monomial_count(len(origin), max(poly.total_degree() for poly in polys))
    if needed > _MOST_EXPANDED:
        raise ValueError(
            f"The terms alone give no single set for these rows, and a search takes all {needed:,} monomials of their "
            f"degree, above the limit of {_MOST_EXPANDED:,}. Pass only the columns that the terms use, or use fit() on "
            "the rows of one set."
        )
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
