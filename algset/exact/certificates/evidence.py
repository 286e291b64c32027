"""Proofs as plain sympy data: how they are written, and how they are checked without trusting their author."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy as sp

from ..arithmetic import Point, Polynomial, evaluated, ring, univariate
from ..groebner.flint_ideal import FlintIdeal
from ..primes import graphs
from ..primes.absolute import Splitting, is_splitting
from ..primes.minimal import covers, is_prime
from ..primes.projection import BirationalModel
from ..real.cells import open_cells
from ..real.equations import Equations
from ..real.fibres import are_independent, has_smooth_real_point
from ..real.images import as_map, implicitised
from ..real.roots import real_roots
from ..real.strata import Stratum, factor_at, sign_changes, singular_part
from ..symbolic import (
    Variables,
    as_expression,
    as_point,
    as_variables,
    fresh,
    names_of,
    to_flint,
    to_rational,
    to_sympy,
)


@dataclass(frozen=True)
class Graph:
    """A certificate that the set is the graph of a polynomial map, and so irreducible.

    Attributes
    ----------
    coordinates : tuple of sympy expressions
        The value of each variable, as a polynomial in those variables that stand for themselves.

    Examples
    --------
    >>> from sympy.abc import x, y
    >>> from algset import AlgebraicSet
    >>> AlgebraicSet([y - x**3]).irreducibility().certificate
    Graph(coordinates=(x, x**3))
    """

    coordinates: tuple[sp.Expr, ...]


@dataclass(frozen=True)
class Parametrisation:
    """A certificate that the generators generate all that vanishes on the image of a rational map.

    Attributes
    ----------
    coordinates : tuple of sympy expressions
        The map, as rational functions of its parameters.

    Examples
    --------
    >>> from sympy.abc import t, x, y
    >>> from algset import AlgebraicSet
    >>> AlgebraicSet.from_parametrisation([t**2, t**3], (x, y)).irreducibility().certificate
    Parametrisation(coordinates=(t**2, t**3))
    """

    coordinates: tuple[sp.Expr, ...]


class SignChange(NamedTuple):
    """Two points at which a real factor of a :class:`Prime` has opposite signs. They prove a smooth real point.

    Attributes
    ----------
    conjugate : int
        Which real root of the minimal polynomial, counted from the left, the factor has for a.
    negative, positive : tuple of sympy.Rational
        The points at which the factor has each sign.
    """

    conjugate: int
    negative: tuple[sp.Rational, ...]
    positive: tuple[sp.Rational, ...]


@dataclass(frozen=True)
class Prime:
    """A prime ideal over Q, with what a verdict needs to know of it.

    Attributes
    ----------
    generators : tuple of sympy expressions
        The generators of the prime.
    free, form, equation
        The map to the ``free`` variables and t = ``form`` is birational onto the irreducible hypersurface ``equation``.
    minimal_polynomial, factor
        Over C the equation is the product of ``factor`` over the roots a of ``minimal_polynomial``.
    sign_changes : tuple of SignChange
        One for each factor that has a smooth real point.
    below : tuple of Prime
        Primes of lower dimension that hold all other real points.
    bases : tuple of points
        Values of the free variables, which stand in for an equation that would be large. The fibre over the first is
        irreducible, so the ideal is prime. Its product with the fibre over the second is irreducible, so the prime does
        not split over C. The fibre over the third has a smooth real point.
    """

    generators: tuple[sp.Expr, ...]
    free: Variables
    form: sp.Expr
    equation: sp.Expr | None
    minimal_polynomial: sp.Expr | None = None
    factor: sp.Expr | None = None
    sign_changes: tuple[SignChange, ...] = ()
    below: tuple["Prime", ...] = ()
    bases: tuple[tuple[sp.Rational, ...], ...] = ()


@dataclass(frozen=True)
class Components:
    """A certificate that lists the minimal primes of the generators.

    Attributes
    ----------
    primes : tuple of Prime
        The primes, whose complex zeros together are those of the generators.

    Examples
    --------
    >>> from sympy.abc import x, y
    >>> from algset import AlgebraicSet
    >>> certificate = AlgebraicSet([x * y]).irreducibility().certificate
    >>> {prime.generators for prime in certificate.primes} == {(x,), (y,)}
    True
    """

    primes: tuple[Prime, ...]


class Refuted(ValueError):
    """A certificate does not prove what it says."""


def write_model(
    model: BirationalModel, symbols: Variables, splitting: Splitting | None = None, bases: Sequence[Point] = ()
) -> Prime:
    free = tuple(symbols[variable] for variable in model.free)
    t, a = fresh("t", symbols), fresh("a", symbols)
    prime = Prime(
        tuple(to_sympy(f, symbols) for f in model.prime.generators), free, to_sympy(model.form, symbols), None
    )
    if splitting is None and model.base is not None:
        return replace(prime, bases=tuple(tuple(map(to_rational, base)) for base in bases or [model.base]))
    prime = replace(prime, equation=to_sympy(model.equation, (*free, t)))
    if splitting is None:
        return prime
    field = to_sympy(evaluated(splitting.field, ring(1).gen(0)), [a])
    return replace(prime, minimal_polynomial=field, factor=to_sympy(splitting.factor, (*free, t, a)))


def write_stratum(stratum: Stratum, symbols: Variables) -> Prime:
    changes = tuple(
        SignChange(root.index, *(tuple(map(to_rational, point)) for point in points))
        for root, points in stratum.sign_changes.items()
    )
    below = tuple(write_stratum(lower, symbols) for lower in stratum.below)
    prime = write_model(stratum.model, symbols, stratum.splitting, stratum.bases)
    return replace(prime, sign_changes=changes, below=below)


def check_graph(graph: Graph, equations: Equations) -> list[Polynomial]:
    """The image lies in the set; and with the parameters given, the equations leave the other coordinates no choice."""
    ideal = equations.ideal
    coordinates = _read(graph.coordinates, equations.symbols)
    _require(len(coordinates) == ideal.count and all(f.compose(*coordinates).is_zero() for f in ideal.generators))
    _require(graphs.solve(ideal, [*graphs.parameters(coordinates), *equations.positions]) == coordinates)
    return coordinates


def check_parametrisation(parametrisation: Parametrisation, equations: Equations) -> None:
    """The ideal of an image is prime over every field, and the images of real parameters are dense in its zeros."""
    closure = implicitised(*as_map(parametrisation.coordinates, equations.variables))
    _require(closure.implies(equations) and equations.implies(closure))


def check_primes(primes: Sequence[Prime], ideal: FlintIdeal, symbols: Variables) -> list[BirationalModel]:
    """They are the minimal primes: each is prime, none contains another, and their zeros are the ideal's."""
    models = [_check_model(prime, symbols) for prime in primes]
    _require(all(ideal <= model.prime for model in models))
    _require(not any(a.prime <= b.prime for a in models for b in models if a is not b))
    _require(covers([model.prime for model in models], ideal))
    return models


def check_splitting(prime: Prime, model: BirationalModel, symbols: Variables) -> Splitting:
    t, a = fresh("t", symbols), fresh("a", symbols)
    (field,), (factor,) = _read([prime.minimal_polynomial], [a]), _read([prime.factor], (*prime.free, t, a))
    splitting = Splitting(univariate(field), factor)
    _require(is_splitting(splitting, model.equation))
    return splitting


def count_conjugates(prime: Prime, model: BirationalModel, symbols: Variables) -> int:
    """The number of components over C of a prime that has been checked."""
    if not prime.bases:
        return check_splitting(prime, model, symbols).count
    _require(len(prime.bases) > 1 and are_independent(model, *_bases(prime)[:2]))
    return 1


def check_strata(primes: Sequence[Prime], ideal: FlintIdeal, symbols: Variables) -> tuple[Stratum, ...]:
    models = check_primes(primes, ideal, symbols)
    return tuple(_check_stratum(prime, model, symbols) for prime, model in zip(primes, models, strict=True))


def _check_stratum(prime: Prime, model: BirationalModel, symbols: Variables) -> Stratum:
    """That a factor keeps its sign has no short witness, so the cylindrical decomposition is built again."""
    if bases := _bases(prime):
        _require(len(bases) == 3 and count_conjugates(prime, model, symbols) == 1)
        _require(has_smooth_real_point(model, bases[2]))
        return Stratum(model, bases=bases)
    splitting = check_splitting(prime, model, symbols)
    roots, size = dict(enumerate(real_roots(splitting.field))), len(model.free) + 1
    changes = {}
    for conjugate, negative, positive in prime.sign_changes:
        _require(conjugate in roots)
        root = roots.pop(conjugate)
        changes[root] = as_point(negative, size), as_point(positive, size)
        _require([root.sign_of(factor_at(splitting, point)) for point in changes[root]] == [-1, 1])
    _require(not sign_changes(splitting, list(roots.values()), open_cells(model.equation)))
    below = check_strata(prime.below, singular_part(model, splitting, len(changes)), symbols)
    return Stratum(model, splitting, changes, below)


def _check_model(prime: Prime, symbols: Variables) -> BirationalModel:
    _require(isinstance(prime, Prime))
    free = tuple(map(names_of(symbols).index, names_of(prime.free)))
    names, bases = as_variables((*prime.free, fresh("t", symbols))), _bases(prime)
    _require(not bases or prime == Prime(prime.generators, prime.free, prime.form, None, bases=prime.bases))
    equation, base = (None, bases[0]) if bases else (_read([prime.equation], names)[0], None)
    *generators, form = _read([*prime.generators, prime.form], symbols)
    model = BirationalModel(FlintIdeal(generators, len(symbols)), free, form, equation, base)
    _require(form.total_degree() <= 1 and is_prime(model))
    return model


def _bases(prime: Prime) -> tuple[Point, ...]:
    return tuple(as_point(base, len(prime.free)) for base in prime.bases)


def _read(expressions: Sequence[sp.Expr | None], symbols: Sequence[sp.Symbol]) -> list[Polynomial]:
    return to_flint(map(as_expression, expressions), symbols)


def _require(fact: bool) -> None:
    if not fact:
        raise Refuted
