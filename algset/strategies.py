"""Hypothesis strategies for polynomials, ideals and algebraic sets. Coefficients are small rationals.

>>> from hypothesis import find
>>> from sympy.abc import x, y
>>> find(graphs((x, y)), lambda curve: curve.ideal.degree == 2).irreducibility().status
'irreducible'
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations_with_replacement
from operator import or_
from typing import Any

import numpy as np
import sympy as sp

from .exact import AlgebraicSet, Ideal
from .exact.symbolic import Variables, as_count, as_variables, fresh
from .polynomials.arrays import Floats, Integers

try:
    from hypothesis import strategies as st
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError('algset.strategies needs Hypothesis: pip install "algset[strategies]"') from missing

__all__ = [
    "SampledUnion",
    "affine_changes",
    "graphs",
    "ideals",
    "irreducible_sets",
    "polynomials",
    "rational_sets",
    "sampled_unions",
]

# Hypothesis shrinks towards the first of a list, so simpler values come first.
_SMALL = st.sampled_from([0, 1, -1, 2, -2])
_POSITIVE = st.builds(sp.Rational, st.integers(1, 5), st.integers(1, 3))
_NONZERO = st.builds(sp.Mul, st.sampled_from([1, -1]), _POSITIVE)


@dataclass(frozen=True)
class SampledUnion:
    """A union of irreducible sets with points on it, as :func:`sampled_unions` draws it. Its repr builds it again.

    Parameters
    ----------
    components : tuple of AlgebraicSet
        The irreducible sets, of which none lies within another.
    size : int
        The number of points on each.
    seed : int
        The seed of the points.

    Examples
    --------
    >>> from sympy.abc import x, y
    >>> case = SampledUnion((AlgebraicSet([x - y]), AlgebraicSet([x + y])), size=2, seed=0)
    >>> case.points.shape, case.labels.tolist(), case.union.generators
    ((4, 2), [0, 0, 1, 1], (x**2 - y**2,))
    """

    components: tuple[AlgebraicSet, ...]
    size: int
    seed: int

    @property
    def union(self) -> AlgebraicSet:
        """The union of the components, as one algebraic set."""
        return reduce(or_, self.components)

    @cached_property
    def points(self) -> Floats:
        """The (components × size, variables) points, component by component."""
        rng = np.random.default_rng(self.seed)
        return np.vstack([component.sample(self.size, rng) for component in self.components])

    @property
    def labels(self) -> Integers:
        """The index of each point's component."""
        return np.repeat(np.arange(len(self.components)), self.size)


def polynomials(variables: Iterable[sp.Symbol], *, max_degree: int = 3) -> st.SearchStrategy[sp.Expr]:
    """Return a strategy for polynomials that are not constant.

    Parameters
    ----------
    variables : sequence of sympy.Symbol
        The variables.
    max_degree : int, default 3
        The highest total degree.

    Returns
    -------
    SearchStrategy of sympy expressions
        Polynomials of up to four terms and perhaps a constant, with small rational coefficients.

    Examples
    --------
    >>> from hypothesis import find
    >>> from sympy.abc import x, y
    >>> find(polynomials((x, y)), lambda f: f.has(y)).is_polynomial(x, y)
    True
    """
    names, degrees = as_variables(variables), range(1, as_count(max_degree, 1, "max_degree") + 1)
    monomials = st.sampled_from([math.prod(word) for d in degrees for word in combinations_with_replacement(names, d)])
    return _built(
        lambda terms, constant: sp.Add(constant, *(c * monomial for monomial, c in terms.items())),
        st.dictionaries(monomials, _NONZERO, min_size=1, max_size=4),
        st.just(0) | _NONZERO,
    )


def ideals(variables: Iterable[sp.Symbol], *, max_degree: int = 3) -> st.SearchStrategy[Ideal]:
    """Return a strategy for ideals with one to three generators.

    Parameters
    ----------
    variables : sequence of sympy.Symbol
        The variables.
    max_degree : int, default 3
        The highest total degree.

    Returns
    -------
    SearchStrategy of Ideal
        Ideals whose generators are often products, so that many are neither prime nor radical.

    Examples
    --------
    >>> from hypothesis import find
    >>> from sympy.abc import x, y
    >>> find(ideals((x, y)), lambda ideal: True).variables
    (x, y)
    """
    names = as_variables(variables)
    generators = polynomials(names, max_degree=max_degree)
    if max_degree > 1:
        factors = (polynomials(names, max_degree=degree) for degree in (max_degree // 2, (max_degree + 1) // 2))
        generators |= st.builds(sp.Mul, *factors)
    return _built(Ideal, st.lists(generators, min_size=1, max_size=3), st.just(names))


def graphs(
    variables: Iterable[sp.Symbol], *, dimension: int = 1, max_degree: int = 3
) -> st.SearchStrategy[AlgebraicSet]:
    """Return a strategy for graphs of polynomial maps on the first ``dimension`` variables.

    Parameters
    ----------
    variables : sequence of sympy.Symbol
        The variables.
    dimension : int, default 1
        The dimension of the sets, which must be below the number of variables.
    max_degree : int, default 3
        The highest total degree.

    Returns
    -------
    SearchStrategy of AlgebraicSet
        The graphs. In the plane they are the curves β·y = p(x).

    Examples
    --------
    >>> from hypothesis import find
    >>> from sympy.abc import x, y
    >>> find(graphs((x, y)), lambda curve: True).dimension
    1
    """
    names = as_variables(variables)
    if as_count(dimension, 1, "dimension") >= len(names):
        raise ValueError(f"dimension must be below the number of variables, {len(names)}, but it is {dimension}.")
    values = polynomials(names[:dimension], max_degree=max_degree) | _SMALL
    equations = (st.builds(lambda y, beta, p: beta * y - p, st.just(y), _NONZERO, values) for y in names[dimension:])
    return _built(AlgebraicSet, st.tuples(*equations), st.just(names))


def affine_changes(variables: Iterable[sp.Symbol]) -> st.SearchStrategy[dict[sp.Symbol, sp.Expr]]:
    """Return a strategy for invertible affine changes of variables, with small integer entries.

    Parameters
    ----------
    variables : sequence of sympy.Symbol
        The variables.

    Returns
    -------
    SearchStrategy of dict
        Substitutions, to be applied with ``f.xreplace(change)``.

    Examples
    --------
    >>> from hypothesis import find
    >>> from sympy.abc import x, y
    >>> list(find(affine_changes((x, y)), lambda change: True))
    [x, y]
    """
    return _affine_changes(as_variables(variables))


def irreducible_sets(variables: Iterable[sp.Symbol], *, max_degree: int = 3) -> st.SearchStrategy[AlgebraicSet]:
    """Return a strategy for graphs and ellipsoids of any dimension, moved by an affine change.

    Parameters
    ----------
    variables : sequence of sympy.Symbol
        Two or more variables.
    max_degree : int, default 3
        The highest total degree.

    Returns
    -------
    SearchStrategy of AlgebraicSet
        Smooth sets that are irreducible over Q, R and C. Their generators generate all that vanishes on them.

    Examples
    --------
    >>> from hypothesis import find
    >>> from sympy.abc import x, y
    >>> find(irreducible_sets((x, y)), lambda curve: True).irreducibility().status
    'irreducible'
    """
    names = as_variables(variables)
    if len(names) < 2:
        raise ValueError(f"irreducible_sets needs at least two variables, not {names}.")
    shapes = [graphs(names, dimension=dimension, max_degree=max_degree) for dimension in range(1, len(names))]
    if max_degree > 1:
        shapes.append(st.builds(_sphere, st.just(names), st.integers(1, len(names) - 1), _POSITIVE))
    return _built(_moved, st.one_of(shapes), _affine_changes(names))


def rational_sets(
    variables: Iterable[sp.Symbol], *, dimension: int = 1, max_degree: int = 2
) -> st.SearchStrategy[AlgebraicSet]:
    """Return a strategy for sets with a rational parametrisation, over one denominator with no real zero.

    Parameters
    ----------
    variables : sequence of sympy.Symbol
        The variables.
    dimension : int, default 1
        The dimension of the sets, which must be below the number of variables.
    max_degree : int, default 2
        The highest degree of the numerators and the denominator, and so of a curve.

    Returns
    -------
    SearchStrategy of AlgebraicSet
        Irreducible sets that keep their parametrisation.

    Examples
    --------
    >>> from hypothesis import find
    >>> from sympy.abc import x, y
    >>> find(rational_sets((x, y)), lambda curve: True).dimension
    1
    """
    names = as_variables(variables)
    if as_count(dimension, 1, "dimension") >= len(names):
        raise ValueError(f"dimension must be below the number of variables, {len(names)}, but it is {dimension}.")
    parameters = tuple(fresh(f"t{index}", names) for index in range(dimension))
    numerators = st.tuples(*[polynomials(parameters, max_degree=max_degree) | _SMALL] * len(names))
    denominators = st.sampled_from([1, 1 + sum(t**2 for t in parameters)][:max_degree])
    sets = _built(_parametrised, numerators, denominators, st.just(names))
    return sets.filter(lambda zeros: zeros.dimension == dimension)


def sampled_unions(
    components: st.SearchStrategy[AlgebraicSet], *, max_components: int = 3, size: int = 200
) -> st.SearchStrategy[SampledUnion]:
    """Return a strategy for unions of irreducible sets, with points on each.

    Parameters
    ----------
    components : SearchStrategy of AlgebraicSet
        A strategy that draws irreducible sets, such as :func:`irreducible_sets` or :func:`rational_sets`.
    max_components : int, default 3
        The most sets in a union.
    size : int, default 200
        The number of points on each set.

    Returns
    -------
    SearchStrategy of SampledUnion
        Unions in which no set lies within another.

    Examples
    --------
    >>> from hypothesis import find
    >>> from sympy.abc import x, y
    >>> find(sampled_unions(graphs((x, y)), size=5), lambda case: True).points.shape
    (5, 2)
    """
    drawn = st.lists(components, min_size=1, max_size=as_count(max_components, 1, "max_components"))
    return _built(SampledUnion, drawn.map(_maximal), st.just(as_count(size, 1, "size")), st.integers(0, 999))


@st.composite
def _built(draw: st.DrawFn, build: Callable[..., Any], *arguments: st.SearchStrategy[Any]) -> Any:
    """As ``st.builds``, but a failing example shows as its repr, and not as a call of a private function."""
    return build(*map(draw, arguments))


def _parametrised(numerators: Iterable[sp.Expr], denominator: sp.Expr, names: Variables) -> AlgebraicSet:
    return AlgebraicSet.from_parametrisation([sp.Mul(f) / denominator for f in numerators], names)


def _maximal(sets: list[AlgebraicSet]) -> tuple[AlgebraicSet, ...]:
    kept: list[AlgebraicSet] = []
    for zeros in sorted(sets, key=lambda zeros: -zeros.dimension):
        if not any(zeros <= other for other in kept):
            kept.append(zeros)
    return tuple(kept)


@st.composite
def _affine_changes(draw: st.DrawFn, names: Variables) -> dict[sp.Symbol, sp.Expr]:
    """A permutation times two triangular matrices is invertible, so no draw is rejected."""
    size = len(names)
    lower = sp.Matrix(size, size, lambda i, j: draw(_SMALL) if i > j else int(i == j))
    upper = sp.Matrix(size, size, lambda i, j: draw(_SMALL) if i < j else 0)
    upper += sp.diag(*(draw(st.sampled_from([1, -1, 2])) for _ in names))
    images = lower * upper * sp.Matrix(draw(st.permutations(names)))
    return {name: image + draw(_SMALL) for name, image in zip(names, images, strict=True)}


def _sphere(names: Variables, dimension: int, radius: sp.Rational) -> AlgebraicSet:
    return AlgebraicSet([sum(x**2 for x in names[: dimension + 1]) - radius**2, *names[dimension + 1 :]], names)


def _moved(zeros: AlgebraicSet, change: dict[sp.Symbol, sp.Expr]) -> AlgebraicSet:
    return AlgebraicSet([f.xreplace(change) for f in zeros.generators], zeros.variables)
