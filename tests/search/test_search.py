"""Clouds on which a greedy search goes astray."""

import numpy as np
import pytest
from scipy.stats import ortho_group

import algset


def circle(rng, count, centre=(0, 0), radius=1.0):
    angles = rng.uniform(0, 2 * np.pi, count)
    return radius * np.c_[np.cos(angles), np.sin(angles)] + centre


def segment(rng, count, start, end):
    return np.add(start, np.outer(rng.random(count), np.subtract(end, start)))


def with_clutter(rng, points, count):
    return np.r_[points, rng.uniform(points.min(axis=0), points.max(axis=0), (count, points.shape[1]))]


def degrees(result):
    return sorted(component.degrees for component in result)


def test_a_sparse_circle_is_not_bent_by_the_dense_one_that_it_crosses():
    rng = np.random.default_rng(2)
    points = rng.normal(np.r_[circle(rng, 1500), circle(rng, 50, (1.2, 0.2), 0.7)], 0.03)
    dense, sparse = algset.decompose(points, 4)
    assert (dense.shape.radius, sparse.shape.radius) == pytest.approx((1, 0.7), abs=0.03)


@pytest.mark.parametrize("seed", [0, 2])
def test_two_lines_in_heavy_noise_are_no_hyperbola(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(np.r_[segment(rng, 150, (-2, 0.5), (2, 1.5)), segment(rng, 150, (-2, -0.5), (2, -1.5))], 0.1)
    assert degrees(algset.decompose(points, 2)) == [(1,), (1,)]


@pytest.mark.parametrize("seed", range(3))
def test_the_tails_of_heavy_noise_are_no_outliers(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(np.r_[circle(rng, 200), circle(rng, 200, (1, 0))], 0.1)
    assert algset.decompose(points, 2).outliers == 0


def test_a_secant_is_cut_off_a_twisted_cubic():
    rng = np.random.default_rng(0)
    t = rng.uniform(-1.3, 1.3, 250)
    points = rng.normal(np.r_[np.c_[t, t**2, t**3], segment(rng, 150, (-1.5, 1, -1.5), (1.5, 1, 1.5))], 0.03)
    assert degrees(algset.decompose(points, 4)) == [(1, 1), (2, 2, 2)]


def test_no_equation_is_given_up_to_take_in_an_outlier():
    rng = np.random.default_rng(4)
    turns = ortho_group.rvs(3, 400, random_state=rng)
    rotations = (turns * np.linalg.det(turns)[:, None, None]).reshape(-1, 9)
    assert degrees(algset.decompose(with_clutter(rng, rng.normal(rotations, 0.01), 100), 2)) == [(2,) * 20]


def test_a_line_is_not_the_cubes_of_its_equations():
    data = algset.datasets.random_union(noise=0.001, random_state=1125)
    assert degrees(algset.decompose(data.points)) == sorted(data.degrees)
