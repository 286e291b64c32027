import numpy as np
import pytest

from algset.data.quantisation import rounding_noise, single_precision_noise

POINTS = np.random.default_rng(0).uniform(-3, 3, (300, 3))


def test_the_noise_of_a_grid_is_that_of_its_step():
    assert rounding_noise(np.round(POINTS, 1)) == pytest.approx(0.1 / 12**0.5)
    assert rounding_noise(POINTS) == 0


def test_single_precision_is_seen_in_its_digits_and_bounds_the_error():
    single = POINTS.astype(np.float32).astype(float)
    assert (single - POINTS).std() < single_precision_noise(single) < 10 * (single - POINTS).std()
    assert single_precision_noise(POINTS) == single_precision_noise(np.rint(100 * POINTS) / 4) == 0
