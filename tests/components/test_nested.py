"""Flats inside a component."""

import numpy as np
import pytest

import algset
from algset.components.nested import _widened


def test_the_flat_of_most_of_a_ball_is_found_though_the_rest_lies_close_by():
    rng = np.random.default_rng(0)
    points = np.c_[rng.normal(size=(1000, 4)), rng.normal(0, 1e-5, (1000, 6))]
    points[600:, 4:] = rng.normal(0, 0.01, (400, 6))
    ball = np.r_[0:42, 600:628]
    assert sorted(_widened(points, ball, 1e-5)) == list(range(600))


@pytest.mark.parametrize("noise", [0, 1e-5, 1e-3])
def test_a_plane_keeps_its_points_though_the_quadrics_of_a_surface_vanish_on_it(noise):
    """The surface is a cylinder over a quintic curve. A quadric through three points of a line holds all of it."""
    rng = np.random.default_rng(1)
    t, on_plane = rng.uniform(-1.2, 1.2, 900), np.arange(900) >= 600
    p = np.where(on_plane, 0, 2 * t * (t * t - 1))
    result = algset.decompose(rng.normal(np.c_[t, p, t * p, t * t * p, rng.uniform(-1, 1, 900)], noise), 2)
    assert [component.degrees for component in result] == [(2, 2, 2, 2), (1, 1, 1)]
    assert np.mean(result.labels == on_plane) > 0.98
