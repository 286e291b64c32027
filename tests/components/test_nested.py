"""Flats inside a component."""

import numpy as np

from algset.components.nested import _widened


def test_the_flat_of_most_of_a_ball_is_found_though_the_rest_lies_close_by():
    rng = np.random.default_rng(0)
    points = np.c_[rng.normal(size=(1000, 4)), rng.normal(0, 1e-5, (1000, 6))]
    points[600:, 4:] = rng.normal(0, 0.01, (400, 6))
    ball = np.r_[0:42, 600:628]
    assert sorted(_widened(points, ball, 1e-5)) == list(range(600))
