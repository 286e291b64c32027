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
    """Distinct irreducible ``components``, with ``size`` points on each. Its repr builds it again."""

    components: tuple[AlgebraicSet, ...]
    size: int
    seed: int

    @property
    def union(self) -> AlgebraicSet:
        return reduce(or_, self.components)

    @cached_property
    def points(self) -> Floats:
        """The (components × size, variables) points, component by component."""
        rng = np.random.default_rng(self.seed)
        return np.vstack([component.sample(self.size, rng) for component in self.components])

    @property
    def labels(self) -> Integers:
        """The component of each point."""
        return np.repeat(np.arange(len(self.components)), self.size)


def polynomials(variables: Iterable[sp.Symbol], *, max_degree: int = 3) -> st.SearchStrategy[sp.Expr]:
    """Polynomials that are not constant, with up to four terms and perhaps a constant one."""
    names, degrees = as_variables(variables), range(1, as_count(max_degree, 1, "max_degree") + 1)
    monomials = st.sampled_from([math.prod(word) for d in degrees for word in combinations_with_replacement(names, d)])
    return _built(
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
    return _built(Ideal, st.lists(generators, min_size=1, max_size=3), st.just(names))


def graphs(
    variables: Iterable[sp.Symbol], *, dimension: int = 1, max_degree: int = 3
) -> st.SearchStrategy[AlgebraicSet]:
    """Graphs of polynomial maps on the first ``dimension`` variables. In the plane, the curves β·y = p(x)."""
    names = as_variables(variables)
    if as_count(dimension, 1, "dimension") >= len(names):
        raise ValueError(f"dimension must be below the number of variables, {len(names)}, but it is {dimension}.")
    values = polynomials(names[:dimension], max_degree=max_degree) | _SMALL
    equations = (st.builds(lambda y, beta, p: beta * y - p, st.just(y), _NONZERO, values) for y in names[dimension:])
    return _built(AlgebraicSet, st.tuples(*equations), st.just(names))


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
    return _built(_moved, st.one_of(shapes), _affine_changes(names))


def rational_sets(
    variables: Iterable[sp.Symbol], *, dimension: int = 1, max_degree: int = 2
) -> st.SearchStrategy[AlgebraicSet]:
    """Sets with a rational parametrisation by ``dimension`` parameters, over one denominator with no real zero.

    Numerators and denominator have at most ``max_degree``, so a curve has at most that degree.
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
    """Unions of one to ``max_components`` irreducible sets, none within another, with ``size`` points on each.

    The strategy ``components`` must draw irreducible sets, as ``irreducible_sets`` and ``rational_sets`` do.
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
