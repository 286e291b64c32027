"""The units of the columns do not decide the answer, and the answer is in them."""

import numpy as np
import pytest

import algset
from algset.fitting.noise import noise_level


def orbits(noise=0.0):
    rng = np.random.default_rng(0)
    axis, mass = rng.uniform(0.4, 30, 300), rng.uniform(0.5, 2, 300)
    points = np.c_[np.sqrt(axis**3 / mass) * 3.156e7, axis * 1.496e11, mass * 1.989e30]
    return rng.normal(points, noise * points.std(axis=0))


def stretched_circle(factor, seed=0):
    rng = np.random.default_rng(seed)
    angles = rng.uniform(0, 2 * np.pi, 300)
    return rng.normal(np.c_[np.cos(angles), np.sin(angles)], 0.02) * (1, factor)


@pytest.mark.parametrize("noise", [0, 1e-4])
def test_keplers_law_is_found_in_si_units(noise):
    (component,) = algset.decompose(orbits(noise), 3)
    for found in (component, algset.fit(orbits(noise), 3)):
        assert (found.dimension, found.degrees) == (2, (3,))
        assert isinstance(found.noise, float)
        assert found.sample(50).std(axis=0) == pytest.approx(orbits().std(axis=0), rel=0.5)


def test_distances_and_noise_of_standardised_columns_are_in_the_users_units(tmp_path):
    points = stretched_circle(1000)
    found = algset.fit(points, 2)
    assert found._standardised
    found.save(tmp_path / "a.algset")
    for each in (found, algset.load(tmp_path / "a.algset")):
        # Here the nearest point is a step along the first column, and not along the standardised normal.
        assert each.distances([[1.6, 800]]) == pytest.approx(1, abs=0.02)
        assert each.noise == found.noise == pytest.approx(noise_level(each.distances(points), 1), rel=0.2)


def test_sets_that_were_standardised_differently_classify_together():
    first, second = stretched_circle(1000), stretched_circle(5000, 1) + np.array([5, 0])
    sets = [algset.fit(first, 2), algset.fit(second, 2)]
    union = algset.union_erm(sets, np.r_[first[:5], second[:5]], [1] * 5 + [-1] * 5)
    assert np.mean(union.predict(np.r_[first, second]) == np.repeat([1, -1], 300)) > 0.97


@pytest.mark.parametrize("tilt", [0, 6e-17, 0.003])
@pytest.mark.parametrize("noise", [0, 1e-3])
def test_a_thin_column_alone_costs_no_shape_its_name(tilt, noise):
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 300)
    ring = np.c_[np.cos(angles), np.sin(angles) * np.sqrt(1 - tilt**2), np.sin(angles) * tilt]
    (found,) = algset.decompose(np.random.default_rng(1).normal(ring, noise), 2)
    assert found.shape.kind == "circle"


@pytest.mark.parametrize("far", [8, 100, 1e5])
def test_a_far_row_does_not_choose_the_set(far):
    assert algset.fit(np.r_[stretched_circle(1), [[far, far / 3]]]).shape.kind == "circle"


def test_a_column_in_tiny_units_is_no_rounding_of_the_others():
    rng = np.random.default_rng(0)
    momentum, mass = rng.uniform(0, 5e-19, 400), rng.uniform(1e-28, 2e-27, 400)
    (found,) = algset.decompose(np.c_[momentum, mass, np.hypot(3e8 * momentum, 9e16 * mass)], 2)
    assert (found.dimension, found.degrees) == (2, (2,))


@pytest.mark.parametrize("seed", range(3))
def test_a_nearly_straight_exact_curve_keeps_its_points(seed):
    """In these units the parabola passes for a vast circle, whose equation has too few digits."""
    rng = np.random.default_rng(seed)
    along, angles, ball = rng.uniform(-1, 1, 120), rng.uniform(0, 7, 80), rng.normal(size=(2000, 4)) * (1, 1, 1, 0)
    parabola, circle = np.c_[along, along**2, along, -along], np.c_[np.zeros((80, 2)), np.cos(angles), np.sin(angles)]
    points = np.r_[ball / np.linalg.norm(ball, axis=1, keepdims=True), parabola, circle] * (0.026, 0.031, 0.0015, 8600)
    assert [each.count for each in algset.decompose(points, 2)] == [2000, 120, 80]


def three_lines(rng):
    along, angles = rng.uniform(-2, 2, 600), np.repeat([0.3, 1.2, 2.4], 200)
    return rng.normal(along[:, None] * np.c_[np.cos(angles), np.sin(angles)] + angles[:, None] / 4, 0.005)


@pytest.mark.parametrize("factor", [10, 40, 1000, 1e9])
def test_lines_stay_lines_whatever_the_unit_of_a_column(factor):
    result = algset.decompose(three_lines(np.random.default_rng(0)) * (1, factor))
    assert [each.degrees for each in result] == [(1,)] * 3


def test_a_row_number_does_not_merge_the_sets_beside_it():
    rng = np.random.default_rng(0)
    assert [each.degrees for each in algset.decompose(np.c_[three_lines(rng), rng.permutation(600)])] == [(1,)] * 3


def test_a_reading_that_has_won_on_few_rows_is_carried_to_the_whole_sample():
    rng = np.random.default_rng(0)
    result = algset.decompose(np.vstack([three_lines(rng) for _ in range(8)]) * (1, 1000))
    assert [each.count for each in result] == pytest.approx([1600] * 3, abs=40)


def test_sparse_sets_beside_an_unrelated_column_are_found_without_it():
    rng = np.random.default_rng(0)
    angles, along = rng.uniform(0, 2 * np.pi, 60), rng.uniform(-2, 2, 50)
    points = rng.normal(np.r_[np.c_[np.cos(angles), np.sin(angles)], np.c_[along, 0.6 * along + 0.2]], 0.003)
    result = algset.decompose(np.c_[points, rng.normal(0, 50, 110)])
    assert [(each.dimension, each.degrees) for each in result] == [(2, (2,)), (2, (1,))]
    assert not any(each.variables[2] in each.equations[0].as_expr().free_symbols for each in result)


def test_a_column_that_was_set_to_uneven_values_does_not_slice_two_surfaces():
    rng = np.random.default_rng(0)
    levels = np.round(np.add.outer(rng.uniform(5, 25, 25), [0, 0.01]).ravel(), 2)
    amount, rate, months = rng.uniform(1e3, 4e4, 1500).round(), rng.choice(levels, 1500), rng.choice([24, 48], 1500)
    instalment = amount * rate / 1200 / (1 - (1 + rate / 1200) ** -months)
    result = algset.decompose(np.c_[amount, rate, instalment.round(2)], 3)
    assert [each.dimension for each in result] == [2, 2]
    assert len(set(zip(result.labels, months, strict=True))) == 2
