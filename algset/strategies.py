"""Hypothesis strategies for polynomials, ideals and algebraic sets. Coefficients are small rationals.

>>> from hypothesis import find
>>> from sympy.abc import x, y
>>> find(graphs((x, y)), lambda curve: curve.ideal.degree == 2).irreducibility().status
'irreducible'
"""

import math
from collections.abc import Iterable
from itertools import combinations_with_replacement

import sympy as sp

from .exact import AlgebraicSet, Ideal
from .exact.symbolic import Variables, as_count, as_variables

try:
    from hypothesis import strategies as st
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError('algset.strategies needs Hypothesis: pip install "algset[strategies]"') from missing

__all__ = ["affine_changes", "graphs", "ideals", "irreducible_sets", "polynomials"]

# Hypothesis shrinks towards the first of a list, so simpler values come first.
_SMALL = st.sampled_from([0, 1, -1, 2, -2])
_POSITIVE = st.builds(sp.Rational, st.integers(1, 5), st.integers(1, 3))
_NONZERO = st.builds(sp.Mul, st.sampled_from([1, -1]), _POSITIVE)


def polynomials(variables: Iterable[sp.Symbol], *, max_degree: int = 3) -> st.SearchStrategy[sp.Expr]:
    """Polynomials that are not constant, with up to four terms and perhaps a constant one."""
    names, degrees = as_variables(variables), range(1, as_count(max_degree, 1, "max_degree") + 1)
    monomials = st.sampled_from([math.prod(word) for d in degrees for word in combinations_with_replacement(names, d)])
    return st.builds(
        lambda terms, constant: sp.Add(constant, *(c * monomial for monomial, c in terms.items())),
        st.dictionaries(monomials, _NONZERO, min_size=1, max_size=4),
        st.just(0) | _NONZERO,
    )


def ideals(variables: Iterable[sp.Symbol], *, max_degree: int = 3) -> st.SearchStrategy[Ideal]:
    """Ideals with one to three generators. Many generators are products, so many ideals are not prime, nor radical."""
    names = as_variables(variables)
    generators = polynomials(names, max_degree=max_degree)
    if max_degree > 1:
        factors = (polynomials(names, max_degree=degree) for degree in (max_degree // 2, (max_degree + 1) // 2))
        generators |= st.builds(sp.Mul, *factors)
    return st.builds(Ideal, st.lists(generators, min_size=1, max_size=3), st.just(names))


def graphs(
    variables: Iterable[sp.Symbol], *, dimension: int = 1, max_degree: int = 3
) -> st.SearchStrategy[AlgebraicSet]:
    """Graphs of polynomial maps on the first ``dimension`` variables. In the plane, the curves β·y = p(x)."""
    names = as_variables(variables)
    if as_count(dimension, 1, "dimension") >= len(names):
        raise ValueError(f"dimension must be below the number of variables, {len(names)}, but it is {dimension}.")
    values = polynomials(names[:dimension], max_degree=max_degree) | _SMALL
    equations = (st.builds(lambda y, beta, p: beta * y - p, st.just(y), _NONZERO, values) for y in names[dimension:])
    return st.builds(AlgebraicSet, st.tuples(*equations), st.just(names))


def affine_changes(variables: Iterable[sp.Symbol]) -> st.SearchStrategy[dict[sp.Symbol, sp.Expr]]:
    """Invertible affine maps with small integer entries, as substitutions: apply one with ``f.xreplace(change)``."""
    return _affine_changes(as_variables(variables))


def irreducible_sets(variables: Iterable[sp.Symbol], *, max_degree: int = 3) -> st.SearchStrategy[AlgebraicSet]:
    """Graphs and ellipsoids of any dimension, in two variables or more, moved by an affine change.

    They are smooth, and irreducible over Q, R and C. The generators generate all that vanishes on them.
    """
    names = as_variables(variables)
    if len(names) < 2:
        raise ValueError(f"irreducible_sets needs at least two variables, not {names}.")
    shapes = [graphs(names, dimension=dimension, max_degree=max_degree) for dimension in range(1, len(names))]
    if max_degree > 1:
        shapes.append(st.builds(_sphere, st.just(names), st.integers(1, len(names) - 1), _POSITIVE))
    return st.builds(_moved, st.one_of(shapes), _affine_changes(names))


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
