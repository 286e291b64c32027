from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import assume, given
from sympy.abc import x, y, z

from algset import AlgebraicSet, Ideal
from algset.strategies import affine_changes, graphs, ideals, irreducible_sets

PLANE, SPACE = (x, y), (x, y, z)
CIRCLE, UMBRELLA = AlgebraicSet([x**2 + y**2 - 1]), AlgebraicSet([x**2 - y**2 * z])


@given(graphs(PLANE, max_degree=5), affine_changes(PLANE))
def test_the_graph_of_a_polynomial_is_irreducible_also_after_an_affine_change(curve, change):
    for zeros in (curve, AlgebraicSet([f.xreplace(change) for f in curve.generators], PLANE)):
        for field in ("real", "complex", "rational"):
            verdict = zeros.irreducibility(field)
            assert verdict.status == "irreducible"
            assert verdict.verify()


@given(graphs(PLANE, max_degree=4), graphs(PLANE, max_degree=4))
def test_a_union_of_two_distinct_graphs_is_reducible_and_gives_both_back(first, second):
    assume(first.ideal != second.ideal)
    union = first | second
    verdict = union.irreducibility()
    assert verdict.status == "reducible"
    assert verdict.verify()
    assert {component.ideal for component in union.components()} == {first.ideal, second.ideal}


@given(irreducible_sets(SPACE, max_degree=2), irreducible_sets(SPACE, max_degree=2))
def test_an_irreducible_set_meets_another_in_lower_dimension_unless_it_lies_in_it(first, second):
    assert ((first & second).dimension < first.dimension) != (second.ideal <= first.ideal)
    assert first & second <= first <= first | second


@given(ideals(PLANE))
def test_a_sum_of_squares_has_the_real_zeros_of_its_parts(ideal):
    parts, total = AlgebraicSet(ideal.generators, PLANE), AlgebraicSet([sum(f**2 for f in ideal.generators)], PLANE)
    assert total == parts
    assert (total.dimension, total.irreducibility().status) == (parts.dimension, parts.irreducibility().status)


@pytest.mark.parametrize(
    ("f", "dimensions"),
    [
        (x**2 + y**2 + 1, []),
        (x**2 + y**2, [0]),
        (x**2 - 2 * y**2, [1, 1]),
        (x**3 - 2 * y**3, [1]),
        (x**3 + 2 * y**3 - 6 * x * y + 4, [1, 0]),
        (y**2 - x**2 * (x - 1), [1]),
        (x**4 * y**2 + x**2 * y**4 - 3 * x**2 * y**2 + 1, [0] * 4),
        ((x - 1000) ** 2 + y**2 - sp.Rational(1, 10**40), [1]),
        ((x - 1000) ** 2 + y**2 + sp.Rational(1, 10**40), []),
        (x**2 - y**2 * z, [2]),
        (x**2 + (y * z) ** 2, [1, 1]),
    ],
)
def test_real_components(f, dimensions):
    zeros = AlgebraicSet([f])
    assert [component.dimension for component in zeros.components()] == dimensions
    assert zeros.dimension == max(dimensions, default=-1)
    assert all(part <= zeros and part.irreducibility().status == "irreducible" for part in zeros.components())


def test_components_take_algebraic_coefficients_where_they_need_them():
    lines = AlgebraicSet([x**2 - 2 * y**2])
    first, second = lines.components()
    assert first | second == lines != first
    assert {first, second} == {AlgebraicSet([x - sign * sp.sqrt(2) * y]) for sign in (1, -1)}
    points = AlgebraicSet([x**3 - 3 * x + 1]).components()
    roots = sorted(point.sample(1).item() for point in points)
    assert roots == pytest.approx(sorted(np.roots([1, 0, -3, 1])))
    with pytest.raises(ValueError, match="irrational"):
        _ = first.ideal


def test_membership_is_exact():
    assert (Fraction(3, 5), sp.Rational(4, 5)) in CIRCLE
    assert (Fraction(3, 5), Fraction(4, 5) + Fraction(1, 10**50)) not in CIRCLE
    assert (1, 1) not in AlgebraicSet([x - sp.sqrt(2) * y])


def test_membership_of_algebraic_points():
    root = sp.sqrt(2)
    assert (root / 2, 1 / root) in CIRCLE
    assert (root, 1) in AlgebraicSet([x - root * y])
    assert (-root, 1) not in AlgebraicSet([x - root * y])


def test_containment_speaks_of_real_points():
    origin = AlgebraicSet([x**2 + y**2])
    assert AlgebraicSet([x**2 + y**2 + 1]) < origin < AlgebraicSet([x], PLANE)
    assert origin.ideal == Ideal([x**2 + y**2]) != origin.components()[0].ideal


def test_tangents_rest_on_the_set_and_not_on_its_generators():
    assert AlgebraicSet([(x**2 + y**2 - 1) ** 2]).tangent_space((1, 0)) == sp.Matrix([0, 1])
    assert AlgebraicSet([x**2 + y**2], SPACE).rank((0, 0, 5)) == 2
    assert [AlgebraicSet([x * y]).rank(point) for point in [(0, 0), (0, 1)]] == [0, 1]


def test_singular_loci():
    assert CIRCLE.singular_locus().dimension == -1
    assert AlgebraicSet([y**2 - x**3]).singular_locus() == AlgebraicSet([x, y])
    assert (CIRCLE | AlgebraicSet([y], PLANE)).singular_locus() == AlgebraicSet([x**2 - 1, y])


def test_distances_and_feet_agree_with_the_torus_closed_form():
    torus = AlgebraicSet([(x**2 + y**2 + z**2 + 3) ** 2 - 16 * (x**2 + y**2)])
    points = np.random.default_rng(0).uniform(-4, 4, (100, 3))

    def distances(p):
        return np.abs(np.hypot(np.hypot(p[:, 0], p[:, 1]) - 2, p[:, 2]) - 1)

    assert torus.distances(points) == pytest.approx(distances(points), abs=1e-6)
    assert distances(np.vstack([torus.project(points), torus.sample(50)])).max() < 1e-7


def test_distances_see_the_thin_parts_of_a_set():
    assert UMBRELLA.distances([[0.1, 0, -5]]) == pytest.approx([0.1])
    assert AlgebraicSet([y**2 - x**2 * (x - 1)]).distances([[0, 0.1]]) == pytest.approx([0.1])


def test_distances_of_frames_gaps_and_the_empty_set():
    assert AlgebraicSet([x - 1], PLANE).distances(pd.DataFrame({"y": [0.0], "x": [4.0]})) == pytest.approx([3])
    assert np.isnan(CIRCLE.distances([[np.nan, 0], [2, 0]])).tolist() == [True, False]
    assert AlgebraicSet([x**2 + 1]).distances([[0]]).tolist() == [np.inf]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: AlgebraicSet([x - 0.1]), TypeError, r"float.*exact\(\)"),
        (lambda: AlgebraicSet([x - sp.pi]), ValueError, "pi is not rational"),
        (lambda: AlgebraicSet([x - sp.I]), ValueError, "I is not real"),
        (lambda: (0.6, 0.8) in CIRCLE, TypeError, "float"),
        (lambda: (1, 0, 0) in CIRCLE, ValueError, "3 coordinates"),
        (lambda: (x, 0) in CIRCLE, TypeError, "Expected"),
        (lambda: CIRCLE.tangent_space((0, 0)), ValueError, "not on the set"),
        (lambda: CIRCLE | UMBRELLA, ValueError, "different variables"),
        (lambda: CIRCLE & CIRCLE.ideal, TypeError, "Expected an AlgebraicSet"),
        (lambda: CIRCLE.irreducibility("R"), ValueError, "field must be"),
        (lambda: AlgebraicSet([x - sp.sqrt(2)]).irreducibility("rational"), ValueError, "irrational"),
        (lambda: CIRCLE.distances([1, 2]), ValueError, "shape"),
        (lambda: CIRCLE.sample(-1), ValueError, "at least 0"),
        (lambda: AlgebraicSet([x**2 + 1]).sample(1), ValueError, "no real points"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()
