import numpy as np
import pytest
from scipy import stats
from scipy.spatial import KDTree

from algset.fitting.neighbours import log_density_along, nearest
from algset.fitting.noise import fit_student, gate, log_density_across, noise_level, residual_pattern


def lengths(codimension, count=5000):
    return np.linalg.norm(np.random.default_rng(0).normal(0, 0.3, (count, codimension)), axis=1)


@pytest.mark.parametrize("codimension", [1, 2, 10])
def test_the_noise_level_is_the_deviation_per_coordinate(codimension):
    assert noise_level(lengths(codimension), codimension) == pytest.approx(0.3, rel=0.03)
    assert np.mean(lengths(codimension) < 0.3 * gate(codimension, 0.9)) == pytest.approx(0.9, abs=0.015)


def test_a_few_strays_barely_move_the_noise_level():
    assert noise_level(np.r_[lengths(1), np.full(100, 1e6)], 1) == pytest.approx(0.3, rel=0.1)


def test_the_noise_level_allows_for_fitted_parameters():
    residuals = np.random.default_rng(0).normal(0, 0.3, 2000)
    basis = np.linalg.qr(np.random.default_rng(1).normal(size=(2000, 500)))[0]
    assert noise_level(np.abs(residuals - basis @ (basis.T @ residuals)), 1, 500) == pytest.approx(0.3, rel=0.05)


@pytest.mark.parametrize("codimension", [1, 3])
def test_the_density_across_is_students(codimension):
    offsets = np.random.default_rng(0).normal(size=(9, codimension))
    expected = stats.multivariate_t(shape=0.25 * np.eye(codimension), df=4).logpdf(offsets)
    assert log_density_across(np.linalg.norm(offsets, axis=1), 0.5, codimension, 4) == pytest.approx(expected)


def test_heavy_tails_are_told_from_gaussian_ones():
    heavy, weights = np.abs(0.3 * np.random.default_rng(0).standard_t(4, 5000)), np.ones(5000)
    assert fit_student(heavy, weights, 1, 0) == pytest.approx((0.3, 4), rel=0.05)
    assert fit_student(lengths(1), weights, 1, 0)[1] >= 20


@pytest.mark.parametrize("share", [0, 0.3, 0.9])
def test_neighbours_share_misfit_and_not_noise(share):
    rng = np.random.default_rng(0)
    along = rng.uniform(0, 1, 1000)
    across = np.sqrt(2 * share) * np.sin(20 * along) + np.sqrt(1 - share) * rng.normal(size=1000)
    pattern = residual_pattern(np.c_[along, across], np.c_[along, np.zeros(1000)], 1)
    assert pattern.correlation == pytest.approx(share, abs=0.06)
    assert pattern.white == (share == 0)


def test_nearest_neighbours_are_those_of_a_sort():
    queries, landmarks = np.random.default_rng(0).normal(size=(2, 40, 3))
    squares = ((queries[:, None] - landmarks) ** 2).sum(axis=2)
    indices, found = nearest(queries, landmarks, 5)
    assert indices.tolist() == squares.argsort()[:, :5].tolist()
    assert found == pytest.approx(np.sort(squares)[:, :5])


def test_the_density_along_a_sphere_is_one_over_its_area():
    feet = stats.uniform_direction(3).rvs(1000, random_state=0)
    squares = nearest(feet, feet, 8, np.arange(1000)).squares
    assert log_density_along(squares, 1000, 2).mean() == pytest.approx(-np.log(4 * np.pi), abs=0.05)


def test_neighbours_are_exact_where_the_density_jumps_from_one_query_to_the_next():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(900, 3)) * 10.0 ** rng.integers(-4, 3, (900, 1))
    indices, squares = nearest(points, points, 8, np.arange(900))
    distances, expected = (each[:, 1:] for each in KDTree(points).query(points, 9))
    assert np.array_equal(indices, expected)
    assert squares == pytest.approx(distances**2, rel=1e-9)
