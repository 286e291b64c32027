import pickle

import numpy as np
import pytest
import sympy as sp
from sympy.abc import x, y, z

from algset import AlgebraicSet, Ideal

R2, R3 = sp.sqrt(2), sp.sqrt(3)


def test_points_come_in_order_and_each_number_by_its_own_polynomial():
    assert AlgebraicSet([x**2 - 2, y**2 - 3]).points() == ((-R2, -R3), (-R2, R3), (R2, -R3), (R2, R3))
    assert AlgebraicSet([x**3 - x - 1, y - x**3 + x]).points() == ((sp.CRootOf(x**3 - x - 1, 0), 1),)


def test_a_set_may_be_finite_though_its_complex_zeros_are_not():
    assert AlgebraicSet([(x**2 - 2) ** 2 + (y - 1) ** 2]).points() == ((-R2, 1), (R2, 1))
    assert AlgebraicSet([x**2 + y**2 + 1]).points() == ()
    assert AlgebraicSet([x - R2, y - x**2]).points() == ((R2, 2),)


def test_only_the_given_conjugate_is_solved_for():
    assert AlgebraicSet([x**2 - R2]).points() == ((-sp.root(2, 4),), (sp.root(2, 4),))
    assert AlgebraicSet([x**2 + R2]).points() == ()


def test_infinitely_many_solutions_are_refused_with_their_dimension():
    with pytest.raises(ValueError, match="dimension 1"):
        AlgebraicSet([x * y - 1]).points()
    with pytest.raises(ValueError, match="dimension 1"):
        Ideal([x**2 + y**2]).roots()


def test_points_of_high_degree_are_numbers_like_any_other():
    generators = [x**3 - y - 1, y**3 - 2 * y * z - x, z**3 - 3 * z + x * y]
    zeros = AlgebraicSet(generators)
    points, roots = zeros.points(), zeros.ideal.roots()
    assert np.array(points, float) == pytest.approx(roots[: len(points)], abs=1e-15)
    assert roots[len(points) :].imag.any(axis=1).all()
    for point in points:
        values = {variable: number.evalf(60) for variable, number in zip((x, y, z), point, strict=True)}
        assert max(abs(f.subs(values)) for f in generators) < 1e-55
        assert point in zeros
        assert point[::-1] not in zeros
    assert pickle.loads(pickle.dumps(points)) == points


def test_a_multiple_root_comes_once():
    roots = Ideal([(x**2 + 1) ** 2, (y - x) ** 3, x * y * (x - y)]).roots()
    assert roots.tolist() == [[-1j, -1j], [1j, 1j]]
    assert Ideal([x, x - 1]).roots().shape == (0, 1)


def test_roots_that_differ_in_the_fortieth_digit_are_told_apart():
    gap = sp.Rational(1, 10**40)
    assert Ideal([(x - 1) ** 2 + gap**2]).roots().tolist() == [[1 - 1e-40j], [1 + 1e-40j]]
    assert AlgebraicSet([(x - 1) ** 2 - 2 * gap**2]).points() == ((1 - R2 * gap,), (1 + R2 * gap,))


def test_a_root_beyond_the_floats_is_an_error():
    with pytest.raises(OverflowError, match="too large"):
        Ideal([x - 10**400]).roots()


def test_the_equations_of_a_point_show_its_coordinates():
    zeros = AlgebraicSet([x**3 - x - 1, y - x**2])
    ((a, b),), (component,) = zeros.points(), zeros.components()
    assert component.generators == (y - b, x - a)
