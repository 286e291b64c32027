"""Conversion between sympy and FLINT. Input is validated here, once."""

from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache, cmp_to_key, reduce
from numbers import Integral, Rational, Real
from operator import mul
from typing import Any

import sympy as sp
from flint import fmpq

from .arithmetic import Point, Polynomial, expansion_size, ring, terms, times_power
from .budget import checkpoint

Variables = tuple[sp.Symbol, ...]

MOST_DEGREE, MOST_TERMS = 10_000, 1_000_000
_SYMPY_ORDER = cmp_to_key(sp.Basic.compare)
_TRUE_OF_ALL_REALS = sp.Symbol("x", real=True).assumptions0


def as_expression(value: Any) -> sp.Expr:
    """A polynomial as users give it. Text is never parsed."""
    if isinstance(value, sp.Poly):
        if value.domain.is_FiniteField:
            raise ValueError(f"{value} has coefficients in a finite field, and not in Q.")
        return value.as_expr()
    if isinstance(value, sp.Equality):
        return value.lhs - value.rhs
    if isinstance(value, sp.Expr) and not value.is_Matrix:
        return value
    if isinstance(value, Real) and not isinstance(value, bool):
        return to_rational(as_rational(value))
    hint = " Text is not parsed: build the expression from sympy.symbols." if isinstance(value, str) else ""
    raise TypeError(f"Expected a sympy expression or Poly, not the {type(value).__name__} {value!r}.{hint}")


def as_system(generators: Iterable[Any], variables: Iterable[sp.Symbol] | None) -> tuple[list[sp.Expr], Variables]:
    """Expressions with their variables: those given, or those that all Polys share, or else in sympy's order."""
    if isinstance(generators, str | sp.Expr | sp.Poly | sp.Equality) or not isinstance(generators, Iterable):
        raise TypeError(f"generators must be a list of sympy expressions, not one {type(generators).__name__}.")
    given = list(generators)
    expressions = [as_expression(generator) for generator in given]
    if variables is None:
        if given and all(isinstance(g, sp.Poly) and names_of(g.gens) == names_of(given[0].gens) for g in given):
            variables = given[0].gens
        else:
            variables = symbols_of(expressions)
    return expressions, as_variables(variables)


def symbols_of(expressions: Iterable[sp.Expr]) -> Variables:
    """One symbol for each name that occurs, in sympy's order: of several, that with the fewest assumptions."""
    symbols = sorted(sp.ordered(sp.Tuple(*expressions).free_symbols), key=lambda symbol: -len(symbol.assumptions0))
    by_name = {name_of(symbol): symbol for symbol in symbols}
    return tuple(map(by_name.__getitem__, sp.Poly(sp.Add(*by_name)).gens)) if by_name else ()


def without_assumptions(coordinates: Sequence[sp.Expr]) -> list[sp.Expr]:
    """Return a map in plain symbols. Positive parameters, say, give an image with the same closure."""
    symbols = sp.Tuple(*coordinates).free_symbols
    plain = {symbol: sp.Symbol(symbol.name) for symbol in symbols if not symbol.is_Dummy}
    return [f.xreplace(plain) for f in coordinates]


def name_of(variable: sp.Symbol) -> sp.Symbol:
    """What identifies a variable: the plain symbol of its name. A Dummy is by definition unlike every other."""
    if not isinstance(variable, sp.Symbol):
        raise TypeError(f"variables must be sympy symbols, not {variable!r}.")
    if type(variable) is sp.Symbol and variable == sp.Symbol(variable.name):
        return variable
    assumed = variable.assumptions0
    if narrowing := [fact for fact, value in assumed.items() if _TRUE_OF_ALL_REALS.get(fact) != value]:
        # sympy lists every consequence too, and writes out only what the user said.
        fact = min(narrowing, key=lambda fact: (f" {fact}=" not in sp.srepr(variable), fact))
        raise ValueError(
            f"The symbol {variable} assumes {fact}={assumed[fact]}, but a variable of an algebraic set ranges over "
            f'all numbers. Use sympy.Symbol("{variable.name}"), and filter the result if you need to.'
        )
    return variable if variable.is_Dummy else sp.Symbol(variable.name)


def names_of(variables: Iterable[sp.Symbol]) -> Variables:
    return tuple(map(name_of, variables))


def as_variables(variables: Iterable[sp.Symbol]) -> Variables:
    if isinstance(variables, Set):
        raise TypeError("variables must be in order, as they name the coordinates: pass a list, and not a set.")
    checked = tuple(variables) if isinstance(variables, Iterable) else (variables,)
    if not all(isinstance(variable, sp.Symbol) for variable in checked):
        raise TypeError(f"variables must be sympy symbols, not {variables!r}.")
    if not checked:
        raise ValueError("There are no variables. Name them with variables=.")
    if len(set(names_of(checked))) < len(checked):
        raise ValueError(f"variables must be distinct in name, but they are {checked}.")
    return checked


def as_count(value: Any, least: int, name: str) -> int:
    if not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} must be an integer of at least {least}, not {value!r}.")
    return int(value)


def as_rational(value: Any) -> fmpq:
    if isinstance(value, Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    if isinstance(value, Real):
        raise TypeError(
            f"{value} is a float, and exact algebra needs exact numbers. Rounded numbers describe a different set: the "
            "least change can merge components, or make one vanish. If this number is exact, write it as a Fraction or "
            "a sympy Rational. If it was measured or rounded, give points to algset.decompose, and call exact()."
        )
    raise TypeError(f"Expected an integer, a Fraction or a sympy Rational, not the {type(value).__name__} {value!r}.")


def as_point(point: Any, count: int) -> Point:
    return tuple(map(as_rational, coordinates(point, count)))


def coordinates(point: Any, count: int) -> tuple[Any, ...]:
    if isinstance(point, str | Set | Mapping) or not (isinstance(point, Iterable) or hasattr(point, "__getitem__")):
        raise TypeError(f"A point is a sequence of {count} rational coordinates, not {point!r}.")
    if len(given := tuple(point)) != count:
        raise ValueError(f"The point has {len(given)} coordinates, but there are {count} variables.")
    return given


def to_rational(value: fmpq) -> sp.Rational:
    return sp.Rational(int(value.p), int(value.q))


def to_flint(expressions: Iterable[sp.Expr], names: Sequence[sp.Expr]) -> list[Polynomial]:
    """Polynomials over Q in ``names``. FLINT does the expanding, which is far quicker than sympy's."""
    context = ring(len(names))
    known = {name_of(name) if name.is_Symbol else name: x for name, x in zip(names, context.gens(), strict=True)}

    def convert(node: sp.Expr) -> Polynomial:
        checkpoint()
        if node in known:
            return known[node]
        if node.is_Rational or node.is_Float:
            return context.constant(as_rational(node))
        if node.is_Add:
            return sum(map(convert, node.args), start=context.constant(0))
        if node.is_Mul:
            return _product([(convert(factor), 1) for factor in node.args])
        if node.is_Pow and node.exp.is_Integer and node.exp >= 0:
            return _product([(convert(node.base), int(node.exp))])
        if node.is_Symbol and name_of(node) in known:
            return known.setdefault(node, known[name_of(node)])
        if node.is_Symbol:
            raise ValueError(f"The symbol {node} is not among the variables {tuple(n for n in names if n.is_Symbol)}.")
        if node.is_number:
            raise ValueError(
                f"The coefficient {node} is not rational. An Ideal is over Q; an AlgebraicSet also takes real "
                "algebraic numbers, such as sqrt(2) or cos(pi/7)."
            )
        raise ValueError(f"{node} is not a polynomial.")

    return [convert(expression) for expression in expressions]


def _product(powers: Sequence[tuple[Polynomial, int]]) -> Polynomial:
    """A product of powers, unless it is too large to expand."""
    degree = sum(int(f.total_degree()) * power for f, power in powers)
    if degree > MOST_DEGREE:
        raise ValueError(f"A polynomial has degree {degree:,}, above the limit of {MOST_DEGREE:,}.")
    if expansion_size(powers) > MOST_TERMS:
        raise ValueError(f"A product of degree {degree:,} may expand to more than the limit of {MOST_TERMS:,} terms.")
    if expansion_size(powers) == 1 and degree:
        return reduce(mul, (f**power for f, power in powers))
    return reduce(lambda product, factor: times_power(product, *factor), powers, powers[0][0] ** 0)


def to_sympy(f: Polynomial, names: Sequence[sp.Expr]) -> sp.Expr:
    """Distinct monomials in symbols, put in sympy's order, need none of its slow simplification."""
    if not all(name.is_Symbol for name in names):
        symbols = [sp.Dummy() for _ in names]
        return sp.expand(to_sympy(f, symbols).xreplace(dict(zip(symbols, names, strict=True))))

    @cache
    def raised(variable: int, power: int) -> sp.Expr:
        return names[variable] ** power

    def arranged(operation: type[sp.Add | sp.Mul], number: fmpq, parts: Iterable[sp.Expr]) -> sp.Expr:
        checkpoint()
        first = [] if (rational := to_rational(number)) is operation.identity else [rational]
        return operation(*first, *sorted(parts, key=_SYMPY_ORDER), evaluate=False)

    products = (
        arranged(sp.Mul, coefficient, (raised(variable, power) for variable, power in enumerate(monomial) if power))
        for monomial, coefficient in terms(f)
        if any(monomial)
    )
    return arranged(sp.Add, f[(0,) * len(names)], products)


def fresh(name: str, taken: Iterable[sp.Symbol]) -> sp.Symbol:
    """A symbol that prints unlike all that are taken."""
    names = {symbol.name for symbol in taken}
    while name in names:
        name += "'"
    return sp.Symbol(name)
