import numpy as np
import pandas as pd
import pytest
import sympy as sp

import algset

x, y, z = sp.symbols("x0:3")


def ellipse(seed, noise=0.0):
    rng = np.random.default_rng(seed)
    angles = rng.uniform(0, 2 * np.pi, 400)
    return rng.normal(np.c_[np.sqrt(3) * np.cos(angles), np.sin(angles)], noise)


def coefficients(f):
    return {monomial: float(c) for monomial, c in f.terms()}


@pytest.mark.parametrize("noise", [0, 1e-4, 1e-2])
def test_terms_that_are_only_noise_are_left_out(noise):
    (f,) = algset.fit(ellipse(0, noise), degree=2).equations
    assert coefficients(f) == pytest.approx({(2, 0): 1, (0, 2): 3, (0, 0): -3}, rel=noise + 1e-10)


def test_a_small_term_stays_when_the_data_shows_it():
    (f,) = algset.fit(ellipse(0, 1e-9) + np.array([1e-6, 0]), degree=2).equations
    assert coefficients(f)[1, 0] == pytest.approx(-2e-6, rel=0.01)


def test_the_equations_do_not_depend_on_the_sample():
    def twisted_cubic(seed, low, high):
        t = np.random.default_rng(seed).uniform(low, high, 300)
        return list(map(coefficients, algset.fit(np.c_[t, t**2, t**3]).equations))

    first, second = twisted_cubic(0, -1, 1), twisted_cubic(1, -1.2, 0.9)
    assert [len(f) for f in first] == [2, 2, 2]
    assert first == [pytest.approx(f) for f in second]


def test_a_circle_in_space_is_a_plane_and_its_shortest_quadric():
    points = np.column_stack([ellipse(0), ellipse(0) @ [1, 2] + 3])
    plane, quadric = algset.fit(points).equations
    assert coefficients(plane) == pytest.approx({(1, 0, 0): 1, (0, 1, 0): 2, (0, 0, 1): -1, (0, 0, 0): 3})
    assert coefficients(quadric) == pytest.approx({(2, 0, 0): 1, (0, 2, 0): 3, (0, 0, 0): -3})
    assert algset.fit(points).exact().generators == (x + 2 * y - z + 3, x**2 + 3 * y**2 - 3)


@pytest.mark.parametrize("noise", [0, 1e-3])
def test_echelon_form_hides_no_short_law(noise):
    rng = np.random.default_rng(0)
    a, b, d = rng.normal(size=(3, 300))
    fitted = algset.fit(
        rng.normal(np.c_[a, b, a + np.pi * b, d, a + np.pi * b + np.e * d], noise), degree=1, dimension=3
    )
    assert [len(f.terms()) for f in fitted.equations] == [3, 3]


def test_standard_errors_are_those_of_repeated_measurements():
    scores = []
    for seed in range(25):
        table = algset.fit(ellipse(seed, 0.01) + np.array([5, 0]), degree=2).coefficients.loc[0]
        truth = pd.Series({"x1**2": 3, "x0": -10, "1": 22})
        scores.append(((table.coefficient - truth) / table.standard_error)[truth.index])
        assert table.standard_error["x0**2"] == 0
    assert np.sqrt(np.mean(np.square(scores), axis=0)) == pytest.approx(1, abs=0.35)


def test_far_from_the_origin_the_coefficients_keep_enough_digits():
    points = ellipse(0) + 1e8 * np.array([np.pi, np.e])
    (f,) = algset.fit(points, degree=2).equations
    exactly = sum(sp.Rational(c) * x**i * y**j for (i, j), c in f.terms())
    assert max(abs(exactly.subs({x: sp.Rational(a), y: sp.Rational(b)})) for a, b in points[:10]) < 1e-5


def test_noise_per_column_leaves_the_equations_in_the_users_units():
    points = ellipse(0, 1e-4) * [1, 100]
    (f,) = algset.fit(points, degree=2, noise=[1e-4, 1e-2]).equations
    assert coefficients(f) == pytest.approx({(2, 0): 1, (0, 2): 3e-4, (0, 0): -3}, rel=1e-3)


def test_column_names_become_symbols_without_being_parsed():
    names = ["E", "1 + x"]
    (f,) = algset.fit(pd.DataFrame(ellipse(0), columns=names), degree=2).equations
    assert f.gens == tuple(map(sp.Symbol, names))


def test_hundreds_of_linear_equations_hold_within_the_noise():
    rng = np.random.default_rng(0)
    slopes = np.r_[1, rng.normal(size=149) * (np.arange(149) % 2)]
    clean = np.outer(rng.normal(size=200), slopes)
    fitted = algset.fit(rng.normal(clean, 1e-3), degree=1)
    values = np.array(sp.lambdify(fitted.variables, fitted.formulas)(*clean.T))
    assert len(values) == 149
    assert np.sqrt(np.mean(values**2)) < 5e-4
