"""The geometry that the bounds rest on: Definitions 12 to 18, Theorem 19 and Lemma 21."""

import numpy as np
import pytest
import sympy as sp
from sympy.abc import x, y

from algset import AlgebraicSet, Ideal, datasets, decompose, fit


def test_irreducible_is_not_connected():
    circles = (x**2 + y**2 - 1) * ((x - 1) ** 2 + y**2 - 1)
    assert AlgebraicSet([x * y - 1]).irreducibility().status == "irreducible"
    assert AlgebraicSet([circles]).irreducibility().status == "reducible"


def test_the_dimension_is_the_columns_less_the_greatest_rank():
    node, point = AlgebraicSet([y**2 - x**2 * (x + 1)]), AlgebraicSet([x**2 + y**2])
    assert (node.rank((0, 0)), node.rank((3, 6)), node.dimension) == (0, 1, 1)
    # The generator has no gradient here, but x and y vanish on the set too.
    assert (point.rank((0, 0)), point.dimension) == (2, 0)


def test_graphs_are_the_components_of_their_union():
    curves = [equation.as_expr() for (equation,) in datasets.graphs().equations]
    components = AlgebraicSet([sp.expand(sp.prod(curves))]).components()
    assert [sum(component.ideal == Ideal([f]) for component in components) for f in curves] == [1, 1]
    assert len(components) == 2


@pytest.mark.parametrize("alphas", [(1, 2, 3), (0, 0, 0, 5), (-1, 0, 1, 0, 0, 7), (0,)])
def test_lemma_21_needs_no_coefficient_to_be_nonzero(alphas):
    graph = 3 * y - sum(alpha * x**power for power, alpha in enumerate(alphas, start=1))
    verdict = AlgebraicSet([graph], (x, y)).irreducibility()
    assert verdict.status == "irreducible"
    assert verdict.verify()


def test_the_support_is_the_least_algebraic_set_that_holds_the_distribution():
    """Two arcs of one circle and a segment: a distribution in P₂, whose support goes on beyond them."""
    u = np.random.default_rng(0).uniform(0, 1, 100)
    arc = np.c_[np.cos(u), np.sin(u)]
    points, (x0, x1) = np.r_[arc, -arc, np.c_[u, 2 - u]], sp.symbols("x0:2")
    circle, line = x0**2 + x1**2 - 1, x0 + x1 - 2
    assert fit(points).exact().ideal == Ideal([circle * line])
    assert [component.ideal for component in decompose(points).exact()] == [Ideal([circle]), Ideal([line])]
