"""Each doubt is voiced when it is true, and not for the like data that gives no cause."""

import numpy as np
import pytest
from numpy import cos, sin

from algset import fit


def noisy(points, noise=0.01):
    return points + np.random.default_rng(1).normal(0, noise, points.shape)


def ellipsoid(heights):
    angles, reach = np.random.default_rng(2).uniform(0, 2 * np.pi, len(heights)), np.sqrt(1 - heights**2)
    return np.c_[3 * reach * cos(angles), 2 * reach * sin(angles), 2.5 * heights]


def uniform(count, low=-1, high=1):
    return np.random.default_rng(0).uniform(low, high, count)


def ring_and_a_few():
    return fit(noisy(ellipsoid(np.r_[uniform(270, -0.005, 0.005), uniform(30)])), 2)


def wobbling_ring():
    """A compass that was turned on a table, and tilted only once."""
    angles = uniform(300, -np.pi, np.pi)
    return fit(noisy(np.c_[3 * cos(angles), 2 * sin(angles), 0.4 * np.exp(-8 * angles**2)]), 2, dimension=2)


def heavy_tails():
    return fit(ellipsoid(uniform(500)) + 0.01 * np.random.default_rng(1).standard_t(3, (500, 3)), 2)


def ribbon(width):
    """A band of a sphere along the seam of a tennis ball, where it meets a saddle."""
    u = np.random.default_rng(2).uniform(0, 2 * np.pi, 400)
    points = np.c_[cos(u), sin(u), 0.6 * cos(2 * u) + width * uniform(400)]
    return fit(noisy(points), 2, dimension=2)


def rank_two(count):
    """3 × 3 matrices of rank two: a cubic hypersurface, with 220 monomials."""
    left, right = np.random.default_rng(0).normal(size=(2, count, 3, 2))
    return fit((left @ right.transpose(0, 2, 1)).reshape(count, 9), 3)


def conic(count):
    u = np.linspace(0, 6, count)
    return fit(noisy(np.c_[3 * cos(u), sin(u)], 0.001), 2)


def graph(function):
    u = uniform(400, -1.5, 1.5)
    return fit(noisy(np.c_[u, function(u)], 0.002), 2)


CASES = {
    "close to one plane": (wobbling_ring, lambda: fit(noisy(ellipsoid(uniform(300))), 2)),
    "far from the set": (ring_and_a_few, heavy_tails),
    "so thin a part": (lambda: ribbon(0.01), lambda: ribbon(0.5)),
    "too many for 150 points": (lambda: rank_two(150), lambda: rank_two(440)),
    "may be fitting noise": (lambda: conic(12), lambda: conic(40)),
    "only an approximation": (lambda: graph(lambda u: u**2 + 0.03 * sin(9 * u)), lambda: graph(np.square)),
}


@pytest.mark.parametrize("words", CASES)
def test_a_doubt_is_voiced_when_it_has_cause(words):
    assert [words in note for note in CASES[words][0]().notes].count(True) == 1


@pytest.mark.parametrize("words", CASES)
def test_no_doubt_is_voiced_without_cause(words):
    found = CASES[words][1]()
    assert found.degrees
    assert found.notes == ()


def test_a_surface_through_one_turn_of_a_helix_is_doubted():
    u = uniform(300)
    helix = fit(noisy(np.c_[3 * cos(np.pi * u), 2 * sin(np.pi * u), 0.4 * u]), 2, dimension=2)
    assert any("poorly determined" in note for note in helix.notes)


def test_an_untested_degree_is_named_whether_or_not_an_equation_was_found():
    points = np.random.default_rng(0).normal(size=(700, 24))
    assert ["2,925 terms, above the limit" in note for note in fit(points, 3).notes] == [True]
    sphere = fit(points / np.linalg.norm(points, axis=1, keepdims=True), 3)
    assert sphere.degrees == (2,)
    assert ["degree 3 were not tested" in note for note in sphere.notes] == [True]


def test_white_noise_is_no_misfit_however_dense_the_points():
    u = uniform(5000, 0, 2 * np.pi)
    assert fit(noisy(np.c_[cos(u), sin(u)], 0.05), 2).notes == ()


def test_a_trajectory_does_not_fill_the_surface_that_it_lies_on():
    u = uniform(1500, 0, 12)
    x, y = cos(u * 2**0.5), sin(u)
    assert ["do not fill" in note for note in fit(np.c_[x, y, x**3 - x * y**2], 3).notes] == [True]


def test_few_exact_points_are_not_doubted():
    u = np.linspace(0, 6, 9)
    circle = fit(np.c_[cos(u), sin(u)])
    assert (circle.degrees, circle.notes) == ((2,), ())


def test_good_fits_are_rarely_doubted():
    rng, doubted = np.random.default_rng(0), 0
    for count in rng.integers(40, 400, 50):
        doubted += bool(fit(ellipsoid(rng.uniform(-1, 1, count)) + rng.normal(0, 0.03, (count, 3)), 2).notes)
    assert doubted <= 1
