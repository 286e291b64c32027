from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import HealthCheck, given, settings

import algset
from algset import Ideal
from algset.strategies import graphs, irreducible_sets

SPACE = x, y, z = sp.symbols("x0:3")
PLANE = x, y
STEPS = [Fraction(k, 7) for k in range(-15, 15)]
# No double can tell this from its neighbours.
RADIUS = Fraction(12345678901234567, 9876543210987654)


def circle(count=300, noise=0.0, seed=0):
    rng = np.random.default_rng(seed)
    angles = rng.uniform(0, 2 * np.pi, count)
    return rng.normal(np.c_[np.cos(angles), np.sin(angles)], noise)


def rational_circle(radius):
    return [(radius * (1 - t**2) / (1 + t**2), radius * 2 * t / (1 + t**2)) for t in STEPS]


@settings(derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck))
@given(graphs(PLANE) | irreducible_sets(PLANE) | irreducible_sets(SPACE, max_degree=2))
def test_sampling_fitting_and_lifting_returns_the_ideal(zeros):
    assert algset.fit(zeros.sample(300), degree=3).exact(strict=True).ideal == zeros.ideal


@pytest.mark.parametrize("noise", [0, 1e-6, 1e-3, 0.01])
def test_a_rational_circle_is_recovered_from_noise(noise):
    exact = algset.fit(1.25 * circle(2000, noise) + [1, -2], degree=2).exact()
    assert exact.ideal == Ideal([(x - 1) ** 2 + (y + 2) ** 2 - sp.Rational(25, 16)])
    assert exact.irreducibility().verify()


@pytest.mark.parametrize(("scale", "shift"), [(1, 10**6), (sp.Rational(1, 10**9), 0), (10**9, 0)])
def test_neither_unit_nor_origin_matters(scale, shift):
    exact = algset.fit(circle() * float(scale) + shift, degree=2).exact()
    assert exact.ideal == Ideal([(x - shift) ** 2 + (y - shift) ** 2 - scale**2])


@pytest.mark.parametrize("noise", [0, 1e-6, 1e-3])
def test_no_form_is_invented_for_a_random_ellipse(noise):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        points = circle(noise=noise, seed=seed) @ (np.eye(2) + 0.3 * rng.normal(size=(2, 2))) + rng.normal(size=2)
        assert algset.fit(points, degree=2).exact() is None


def test_a_taylor_polynomial_is_no_exact_form():
    t = np.random.default_rng(0).uniform(-0.3, 0.3, 400)
    assert algset.fit(np.c_[t, np.sin(t)], degree=3).exact() is None


def test_strict_gives_the_reason():
    with pytest.raises(ValueError, match=r"the constant is -9\.8696.* no simple fraction"):
        algset.fit(np.pi * circle()).exact(strict=True)
    with pytest.raises(ValueError, match="no equation"):
        algset.fit(np.random.default_rng(0).normal(size=(300, 2))).exact(strict=True)


def test_a_spent_budget_is_not_mistaken_for_no_form():
    fitted = algset.fit(circle())
    with pytest.raises(algset.BudgetExceeded):
        fitted.exact(budget=0)
    assert fitted.exact().generators == (x**2 + y**2 - 1,)


@pytest.mark.parametrize("wrap", [list, pd.DataFrame, lambda points: [tuple(map(sp.Rational, p)) for p in points]])
def test_fractions_are_solved_exactly(wrap):
    assert algset.fit(wrap(rational_circle(RADIUS))).exact().generators == (x**2 + y**2 - RADIUS**2,)


def test_fractions_show_what_floats_cannot():
    bend = Fraction(1, 10**30)
    assert algset.fit([(t, t + bend * t**2) for t in STEPS]).exact().ideal == Ideal([y - x - bend * x**2])


def test_fractions_on_a_space_curve_give_minimal_generators():
    exact = algset.fit([(t, t**2, RADIUS * t**3) for t in STEPS]).exact()
    assert exact.ideal == Ideal([y - x**2, z - RADIUS * x**3])
    assert len(exact.generators) == 3


def test_fractions_that_only_come_near_a_set_have_no_exact_form():
    with pytest.raises(ValueError, match="pass them as floats"):
        algset.fit([tuple(map(Fraction, point)) for point in circle(40)], degree=2).exact(strict=True)


def test_fractions_keep_to_the_given_terms():
    fitted = algset.fit(rational_circle(RADIUS), terms=[x**2 + y**2, x, y, 1])
    assert fitted.exact().generators == (x**2 + y**2 - RADIUS**2,)


def test_each_component_of_fractions_is_solved_exactly():
    found = algset.decompose(rational_circle(RADIUS) + [(t, RADIUS * t + 3) for t in STEPS], degree=2).exact()
    assert {zeros.ideal for zeros in found} == {Ideal([x**2 + y**2 - RADIUS**2]), Ideal([y - RADIUS * x - 3])}


def test_a_decomposition_lifts_the_components_that_it_can():
    result = algset.decompose(np.r_[circle(200), np.pi * circle(100, seed=1)], degree=2)
    assert result.exact() == (algset.AlgebraicSet([x**2 + y**2 - 1]), None)
    with pytest.raises(ValueError, match="Component 1 has no exact form"):
        result.exact(strict=True)


def test_a_component_that_proves_reducible_is_announced():
    both = algset.fit(np.r_[circle(200), 2 * circle(200, seed=1)], degree=4)
    with pytest.warns(UserWarning, match="Component 0 proves reducible"):
        (found,) = replace(algset.decompose(circle(), degree=2), _sets=(both,)).exact()
    assert len(found.components()) == 2
