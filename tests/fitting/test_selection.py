"""Which set ``fit`` chooses, and how it writes the equations."""

import numpy as np
import pytest
import sympy as sp
from numpy import cos, sin
from scipy.stats import ortho_group

from algset import fit
from algset.fitting.rules import Rules
from algset.fitting.selection import choose

U, V = np.random.default_rng(0).uniform(-1, 1, (2, 400))
X0, X1, X2 = sp.symbols("x0:3")


def noisy(points, noise=0.01):
    return points + np.random.default_rng(1).normal(0, noise, points.shape)


@pytest.mark.parametrize("bound", [2, 3, 6])
@pytest.mark.parametrize("noise", [0, 0.03])
def test_the_degree_is_only_a_bound(bound, noise):
    assert fit(noisy(np.c_[2 * cos(3 * U), sin(3 * U)], noise), bound).degrees == (2,)


@pytest.mark.parametrize("law", ["normal", "uniform"])
@pytest.mark.parametrize("columns", [2, 3, 5])
def test_points_that_fill_their_space_have_no_equation(law, columns):
    found = fit(getattr(np.random.default_rng(0), law)(size=(400, columns)))
    assert (found.dimension, found.equations) == (columns, ())


@pytest.mark.parametrize("dimension", [2, 3])
def test_points_that_fill_a_flat_are_that_flat(dimension):
    points = np.random.default_rng(0).uniform(-1, 1, (300, dimension)) @ ortho_group.rvs(6, random_state=0)[:dimension]
    assert fit(points, 2).degrees == (1,) * (6 - dimension)


def test_a_rigid_motion_into_more_columns_adds_only_linear_equations():
    points = noisy(np.c_[U, U**3 - U / 2], 0.003)
    plain, moved = fit(points), fit(points @ ortho_group.rvs(8, random_state=0)[:2] + 100)
    assert (plain.degrees, moved.degrees) == ((3,), (1,) * 6 + (3,))


def test_a_slightly_warped_wall_is_a_plane_and_a_curved_one_is_not():
    ripples = 0.01 * sin(9 * U) * cos(7 * V)
    assert fit(noisy(np.c_[U, V, ripples + 0.01 * U**2], 0.002), 2).degrees == (1,)
    assert fit(noisy(np.c_[U, V, ripples + 0.1 * U**2], 0.002), 2).degrees == (2,)


def test_a_given_dimension_is_kept():
    tube = noisy(np.c_[0.02 * cos(9 * V), 0.02 * sin(9 * V), 5 * U], 0.001)
    assert [fit(tube, 2, dimension=dimension).dimension for dimension in (1, 2)] == [1, 2]


def test_terms_that_the_data_cannot_tell_from_zero_are_dropped():
    (equation,) = fit(noisy(np.c_[U, V, U**2 * V], 0.003), 3).equations
    terms = equation.monic().as_expr().as_coefficients_dict()
    assert {term: float(value) for term, value in terms.items()} == pytest.approx({X0**2 * X1: 1, X2: -1}, abs=0.01)


def test_equations_far_from_the_origin_still_vanish_on_the_points():
    points = np.c_[U, U**3 - U / 2] + 1e6
    (equation,) = fit(points).equations
    exact = sp.Poly({powers: sp.Rational(value) for powers, value in equation.terms()}, X0, X1)
    for point in points[:5]:
        rational = tuple(map(sp.Rational, point))
        assert abs(exact(*rational) / exact.diff(X1)(*rational)) < 1e-8


def test_a_sample_of_a_large_cone_is_no_vast_torus():
    rng, chosen = np.random.default_rng(0), []
    for _ in range(40):
        angles, heights = rng.uniform(0, 2 * np.pi, 400), rng.uniform(-1, 1, 400)
        points = np.c_[(1 + heights / 4) * np.cos(angles), (1 + heights / 4) * np.sin(angles), heights]
        chosen.append(choose(rng.normal(points, 0.002), Rules(4, 1e-9, sampled=0.1)).model.parameters)
    assert chosen == [6] * 40
