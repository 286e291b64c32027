"""Clean rows give the known minimal generators, and approximations give none."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from algset.vanishing.samples import sampled_ideal


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def summary(ideal):
    return ideal.system.dimension, Counter(ideal.system.degrees), ideal.complete_up_to


@pytest.mark.parametrize("rotated", [False, True])
def test_the_grassmannian_of_lines_in_four_space_has_five_quadrics(rng, rotated):
    u, v = rng.normal(size=(2, 5, 900))
    points = np.column_stack([u[i] * v[j] - u[j] * v[i] for i, j in combinations(range(5), 2)])
    rotation = np.linalg.qr(rng.normal(size=(10, 10)))[0] if rotated else np.eye(10)
    ideal = sampled_ideal(points @ rotation, 4)
    assert summary(ideal) == (7, {2: 5}, 4)
    assert rotated or [len(f) for f in ideal.system.equations] == [3] * 5


@pytest.mark.parametrize("rotated", [False, True])
def test_the_smooth_rational_quartic_has_a_quadric_and_three_cubics(rng, rotated):
    s, t = rng.uniform(-1, 1, (2, 300))
    rotation = np.linalg.qr(rng.normal(size=(4, 4)))[0] if rotated else np.eye(4)
    assert summary(sampled_ideal(np.c_[s**4, s**3 * t, s * t**3, t**4] @ rotation, 4)) == (2, {2: 1, 3: 3}, 4)


def test_a_grading_finds_binomials_from_fewer_rows_than_monomials(rng):
    a, b = rng.uniform(0.5, 2, (2, 60, 4))
    ideal = sampled_ideal((a[:, :, None] * b[:, None]).reshape(60, 16), 3)
    assert summary(ideal) == (7, {2: 36}, 1)
    assert ideal.monomials == 153


def test_an_equation_that_breaks_the_grading_is_found(rng):
    s, t = rng.normal(size=(2, 200))
    w = (1 + s + t**3) / (s * t)
    assert summary(sampled_ideal(np.c_[s, t, s * t, w], 3))[0] == 2


def test_units_change_only_the_coefficients(rng):
    x, y = rng.normal(size=(2, 100))
    (f,) = sampled_ideal(np.c_[x, y, x * y * y + 1] * [1e-20, 1e15, 1e3], 3).system.equations
    assert f.coefficients == pytest.approx([1e10, -1e7, 1], rel=1e-9)


@pytest.mark.parametrize("width", [1e-4, 0.03, 1, 4])
def test_the_taylor_polynomials_of_a_smooth_curve_are_no_equations(rng, width):
    t = 1 + width * rng.uniform(-1, 1, 500)
    assert sampled_ideal(np.c_[t, np.exp(t), np.sin(t)], 8) is None


def test_noise_gives_no_equation(rng):
    x, y = rng.normal(size=(2, 300))
    assert sampled_ideal(rng.normal(np.c_[x, y, x * y], 1e-7), 4) is None
