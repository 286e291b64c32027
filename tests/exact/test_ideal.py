import copy
import math
from fractions import Fraction
from functools import reduce
from operator import and_

import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from sympy.abc import s, t, x, y, z

from algset import Ideal
from algset.strategies import affine_changes, ideals, polynomials

PLANE, SPACE = (x, y), (x, y, z)


@given(ideals(SPACE, max_degree=2) | ideals(PLANE), st.sampled_from(["grevlex", "lex"]))
def test_groebner_bases_agree_with_sympy(ideal, order):
    expected = sp.groebner(ideal.generators, *ideal.variables, order=order, domain="QQ")
    assert ideal.groebner_basis(order) == tuple(expected.exprs)


@given(ideals(SPACE, max_degree=2), polynomials(SPACE, max_degree=4))
def test_normal_forms_agree_with_sympy(ideal, f):
    remainder = sp.groebner(ideal.generators, *SPACE, order="grevlex", domain="QQ").reduce(f)[1]
    assert ideal.normal_form(f) == remainder
    assert f - remainder in ideal
    assert (f in ideal) == (remainder == 0)


@given(polynomials([z, *sp.symbols("x10 x2"), sp.Dummy("a"), sp.Symbol("b", real=True)], max_degree=4))
def test_results_are_the_expressions_that_sympy_would_build(f):
    assert Ideal([f**2]).generators == (sp.expand(f**2),)


@given(ideals(SPACE))
def test_the_minimal_primes_intersect_to_the_radical(ideal):
    primes, radical = ideal.minimal_primes(), ideal.radical()
    assert reduce(and_, primes, Ideal([1], SPACE)) == radical
    assert ideal <= radical == radical.radical()
    # Rabinowitsch's trick shows, without any decomposition, that each generator has a power in the ideal.
    assert all(1 in Ideal([*ideal.generators, 1 - t * f], (*SPACE, t)) for f in radical.generators)
    assert not any(p <= q for p in primes for q in primes if p is not q)
    assert all(prime.minimal_primes() == (prime,) for prime in primes)


@given(ideals(SPACE, max_degree=2), affine_changes(SPACE))
def test_invariants_survive_an_affine_change(ideal, change):
    def invariants(ideal):
        primes = sorted((prime.dimension, prime.degree) for prime in ideal.minimal_primes())
        return ideal.dimension, ideal.degree, ideal.hilbert_function(3), primes

    assert invariants(Ideal([f.xreplace(change) for f in ideal.generators], SPACE)) == invariants(ideal)


@given(ideals(PLANE), ideals(PLANE))
def test_the_laws_of_sum_product_intersection_and_quotient(i, j):
    assert (i + j) * (i & j) <= i * j <= i & j <= i <= i + j
    assert i.quotient(j) * j <= i <= (i * j).quotient(j)
    assert i.quotient(j) <= i.saturation(j) == i.saturation(j).quotient(j)
    assert (i * j).radical() == i.radical() & j.radical()


@given(ideals(SPACE, max_degree=2))
def test_elimination_agrees_with_a_lexicographic_basis(ideal):
    without_x = [f for f in sp.groebner(ideal.generators, *SPACE, order="lex").exprs if not f.has(x)]
    assert ideal.eliminate([x]) == Ideal(without_x, (y, z))


@given(st.sets(st.tuples(*[st.fractions(-3, 3, max_denominator=3)] * 3), max_size=7))
def test_the_ideal_of_points_has_those_points_as_its_primes(points):
    ideal = Ideal.from_points([*points, *points], SPACE)
    assert ideal.degree == len(points)
    assert set(ideal.minimal_primes()) == {Ideal([x - a, y - b, z - c]) for a, b, c in points}


def test_the_twisted_cubic():
    cubic = Ideal.from_parametrisation([t, t**2, t**3], SPACE)
    assert cubic == Ideal([y - x**2, z - x**3])
    assert (cubic.dimension, cubic.degree) == (1, 3)
    assert [cubic.hilbert_function(d) for d in range(5)] == [3 * d + 1 for d in range(5)]


def test_a_parameter_may_share_its_name_with_a_variable():
    assert Ideal.from_parametrisation([x * s, x, s**2], SPACE) == Ideal([x**2 - y**2 * z])


def test_an_embedded_point_is_no_minimal_prime():
    ideal = Ideal([x**2, x * y])
    assert ideal.minimal_primes() == (Ideal([x], PLANE),)
    assert ideal.saturation(Ideal([x, y])) == ideal.radical() > ideal
    assert not ideal < ideal


def test_conjugate_points_that_no_coordinate_separates():
    assert set(Ideal([x**2 - 2, y**2 - 2]).minimal_primes()) == {Ideal([x**2 - 2, x + e * y]) for e in (1, -1)}
    assert len(Ideal([x**2 - 2, y**2 - 3]).minimal_primes()) == 1


def test_the_orthogonal_group_splits_by_its_determinant():
    matrix = sp.Matrix(3, 3, sp.symbols("a0:9"))
    group = Ideal(list(matrix.T * matrix - sp.eye(3)), list(matrix))
    assert (group.dimension, group.degree) == (3, 16)
    assert {prime.normal_form(matrix.det()) for prime in group.minimal_primes()} == {1, -1}


def test_the_zero_and_unit_ideals():
    zero, unit = Ideal([0], PLANE), Ideal([x, x - 1], PLANE)
    assert (zero.generators, zero.dimension, zero.degree, zero.minimal_primes()) == ((), 2, 1, (zero,))
    assert (unit.groebner_basis(), unit.dimension, unit.minimal_primes(), unit.radical()) == ((1,), -1, (), unit)
    assert zero.hilbert_function(3) == math.comb(5, 2)
    assert zero.quotient(zero) == unit


def test_equal_ideals_hash_alike_and_cannot_be_changed():
    ideal = Ideal([x + y, x - y])
    assert len({ideal, Ideal([x, y], (y, x)), Ideal([sp.Poly(x, x, y), sp.Eq(y, 0)]), copy.deepcopy(ideal)}) == 1
    assert ideal != Ideal([x, y], SPACE)
    with pytest.raises(AttributeError):
        ideal.generators = ()


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: Ideal([x - 0.5]), TypeError, r"float.*exact\(\)"),
        (lambda: Ideal([sp.Poly(x - 0.5)]), TypeError, r"float.*exact\(\)"),
        (lambda: Ideal.from_points([(0.5, Fraction(1))], PLANE), TypeError, "float"),
        (lambda: Ideal(["x - 1"]), TypeError, "Text is not parsed"),
        (lambda: Ideal(x - 1), TypeError, "must be a list"),
        (lambda: Ideal([1 / x]), ValueError, "not a polynomial"),
        (lambda: Ideal([sp.sin(x)]), ValueError, "not a polynomial"),
        (lambda: Ideal([x - sp.sqrt(2)]), ValueError, "not rational"),
        (lambda: Ideal([sp.Poly(x + 1, modulus=5)]), ValueError, "finite field"),
        (lambda: Ideal([x * z], PLANE), ValueError, "z is not among the variables"),
        (lambda: Ideal([x], (x, x)), ValueError, "distinct"),
        (lambda: Ideal([x], {x, y}), TypeError, "in order"),
        (lambda: Ideal([]), ValueError, "no variables"),
        (lambda: Ideal([x ** (10**9)]), ValueError, "above the limit"),
        (lambda: Ideal([(x + y + z + t + 1) ** 500]), ValueError, "more than the limit"),
        (lambda: Ideal([x]) + Ideal([y]), ValueError, "different variables"),
        (lambda: Ideal([x * y]).eliminate(PLANE), ValueError, "not all"),
        (lambda: Ideal([x]).groebner_basis("deglex"), ValueError, "order must be"),
        (lambda: Ideal([x]).hilbert_function(-1), ValueError, "at least 0"),
        (lambda: Ideal.from_points([(1, 2, 3)], PLANE), ValueError, "3 coordinates"),
        (lambda: Ideal.from_parametrisation([t], PLANE), ValueError, "1 coordinates"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_a_smooth_sextic_has_no_singular_point_though_falls_in_degree_swell_the_coefficients():
    parts = [(2 * y - 1) * (2 * x + 3 * y + 1), 4 * x**2 * y, 6 * x**3 + 12 * x**2 * y + x * y + 2 * y**2]
    f = sum(part**2 for part in parts)
    assert 1 in Ideal([f, f.diff(x), f.diff(y)], budget=20)
    assert Ideal([(x - 7) * g for g in (f, f.diff(x), f.diff(y))], budget=20).groebner_basis() == (x - 7,)
